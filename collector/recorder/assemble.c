#include "collector/recorder/assemble.h"

#include "collector/mpi/calls.h"
#include "collector/recorder/machine.h"

#include <string.h>

static bool is_placed(const struct snapshot *snapshot)
{
    return snapshot->process.rank != UNKNOWN;
}

const struct member *assemble_lowest(const struct members *members)
{
    const struct member *lowest = NULL;

    for (const struct member *member = members->items; member < members->items + members->count; member++)
        if (is_placed(member->snapshot)
            && (!lowest || member->snapshot->process.rank < lowest->snapshot->process.rank))
            lowest = member;
    return lowest;
}

static const char *text_or_null(const char *text)
{
    return text[0] ? text : NULL;
}

static const char *mask_text(struct run *run, const struct cpu_mask *mask)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    const char *text = cpus && hwloc_bitmap_from_ulongs(cpus, MASK_CPUS / 64, mask->words) == 0
                           ? machine_cpu_list(run, cpus)
                           : NULL;

    hwloc_bitmap_free(cpus);
    return text;
}

static bool add_threads(struct run *run, struct process *p, const struct snapshot *snapshot)
{
    p->threads = run_alloc(run, p->thread_count, sizeof *p->threads);
    for (size_t i = 0; p->threads && i < p->thread_count; i++) {
        const struct thread_record *record = &snapshot_threads(snapshot)[i];
        struct thread *thread = &p->threads[i];

        *thread = record->thread;
        thread->name = text_or_null(record->name);
        thread->affinity = mask_text(run, &record->affinity);
        thread->seen_cpus = mask_text(run, &record->seen);
        thread->counters = run_alloc(run, snapshot->event_count, sizeof *thread->counters);
        for (size_t e = 0; thread->counters && e < snapshot->event_count; e++)
            if (record->counts[e] >= 0 && record->counts[e] <= RUN_MAX_AMOUNT)
                thread->counters[thread->counter_count++] =
                    (struct counter){ snapshot->events[e].name, record->counts[e] };
        if (thread->role == ROLE_MAIN)
            p->affinity = thread->affinity;
    }
    return p->threads != NULL;
}

static bool add_calls(struct run *run, struct process *p, const struct snapshot *snapshot)
{
    p->calls = run_alloc(run, p->call_count, sizeof *p->calls);
    for (size_t i = 0; p->calls && i < p->call_count; i++) {
        const struct call_record *record = &snapshot_calls(snapshot)[i];
        size_t id = 0;

        while (id < run->call_name_count && strcmp(run->call_names[id].name, record->name) != 0)
            id++;
        if (id == CALL_COUNT)
            return false;
        if (id == run->call_name_count)
            run->call_names[run->call_name_count++] = (struct call_name){ record->name, record->kind };
        p->calls[i] = (struct call){ (int64_t)id, record->count, record->time_ns, record->bytes };
    }
    return p->calls != NULL;
}

static bool add_process(struct run *run, struct snapshot *snapshot)
{
    struct process *p = &run->processes[run->process_count++];

    *p = snapshot->process;
    p->program = snapshot->program;
    p->in_call = text_or_null(snapshot->in_call);
    p->useful_permille.values = snapshot->useful_permille;
    p->memory_kib.values = snapshot->memory_kib;
    p->traffic = snapshot_traffic(snapshot);
    if (run->started_at == UNKNOWN || p->started_at < run->started_at)
        run->started_at = p->started_at;
    return add_threads(run, p, snapshot) && add_calls(run, p, snapshot);
}

/* As a rank that is past MPI_Init sees it, if there is one: before that, the world's size is hearsay. */
static bool describe_world(struct run *run, const struct members *members)
{
    const struct snapshot *witness = assemble_lowest(members)->snapshot;

    for (size_t i = 0; i < members->count && witness->process.init_end_ns == UNKNOWN; i++)
        if (members->items[i].snapshot->process.init_end_ns != UNKNOWN)
            witness = members->items[i].snapshot;
    run->world_size = witness->world_size;
    run->mpi_library = text_or_null(witness->mpi_library);
    run->event_count = witness->event_count;
    run->events = run_alloc(run, run->event_count, sizeof *run->events);
    for (size_t i = 0; run->events && i < run->event_count; i++) {
        const struct event_record *event = &witness->events[i];
        run->events[i] = (struct event){ event->name, event->requested, text_or_null(event->refusal) };
    }
    return run->events != NULL;
}

struct run *assemble(const struct run *fixed, const struct members *members)
{
    struct run *run = run_new();

    if (!run)
        return NULL;
    *run = *fixed;
    run->arena = NULL;
    run->processes = run_alloc(run, members->count, sizeof *run->processes);
    run->call_names = run_alloc(run, CALL_COUNT, sizeof *run->call_names);

    bool whole = run->processes && run->call_names && describe_world(run, members);
    for (size_t i = 0; whole && i < members->count; i++) {
        struct snapshot *snapshot = members->items[i].snapshot;
        if (is_placed(snapshot) && snapshot->process.rank < run->world_size)
            whole = add_process(run, snapshot);
    }
    if (whole && run_index(run) == 0)
        return run;
    run_free(run);
    return NULL;
}
