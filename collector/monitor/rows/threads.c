/* A member's threads as rows, the main thread's first. */
#include "collector/monitor/host/machine.h"
#include "collector/monitor/rows/describe.h"

#include <stdlib.h>

static const char *mask_text(struct run *run, const struct cpu_mask *mask)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    const char *text = cpus && hwloc_bitmap_from_ulongs(cpus, MASK_CPUS / 64, mask->words) == 0
                           ? machine_cpu_list(run, cpus)
                           : NULL;

    hwloc_bitmap_free(cpus);
    return text;
}

static int64_t since(int64_t before, int64_t now, int64_t most)
{
    return before < 0 || now < before ? UNKNOWN : within(now - before, 0, most);
}

/* The monitor may have read the baseline too late, or the rank may have died long after its last sample. */
static bool covers_window(const struct member *member, const struct seen_thread *from)
{
    const int64_t late_ns = member->threads.baseline_ns - member->opened.at.ns;

    return member->stage >= STAGE_OPEN && !is_stale(member, member_window_end(member).ns - late_ns)
           && (from->ended_ns != UNKNOWN || !is_stale(member, from->seen_ns));
}

static bool describe_counters(struct run *run, struct thread *row, const struct seen_thread *from)
{
    if (from->counter_set < 0)
        return true;
    row->counters = run_alloc(run, run->event_count, sizeof *row->counters);
    for (size_t i = 0; row->counters && i < run->event_count; i++)
        if (if_within(from->counts[i], RUN_MAX_AMOUNT) != UNKNOWN)
            row->counters[row->counter_count++] = (struct counter){ run->events[i].name, from->counts[i] };
    return row->counters != NULL;
}

static bool add_row(struct run *run, struct process *p, const struct member *member,
                    const struct seen_thread *from)
{
    struct thread *row = &p->threads[p->thread_count++];

    *row = blank_thread;
    row->tid = from->tid;
    row->folded = from->folded;
    row->role = from->role;
    row->name = from->name[0] ? run_text(run, from->name) : NULL;
    row->affinity = mask_text(run, &from->affinity);
    row->seen_cpus = mask_text(run, &from->seen);
    row->end_ns =
        from->ended_ns == UNKNOWN ? p->end_ns : within(from->ended_ns - member->started_ns, 0, p->end_ns);
    row->start_ns = within(from->started_ns - member->started_ns, 0, row->end_ns);

    /* Threads run on between the end of the window and their sampling. */
    const int64_t most_ns = from->folded == 1 ? row->end_ns - row->start_ns : RUN_MAX_NS;
    row->cpu_ns = since(0, from->usage.cpu_ns, most_ns);
    row->mpi_ns = member_ns(member, from->mpi_ticks, most_ns);
    row->omp_work_ns = from->in_team ? member_ns(member, from->omp_ticks, most_ns) : UNKNOWN;
    if (!covers_window(member, from))
        return true;
    const struct usage *before = &from->before_window, *now = &from->usage;
    row->window_cpu_ns = since(before->cpu_ns, now->cpu_ns, most_ns);
    row->cpu_wait_ns = since(before->wait_ns, now->wait_ns, RUN_MAX_NS);
    row->migrations = since(before->migrations, now->migrations, RUN_MAX_AMOUNT);
    row->voluntary_switches = since(before->voluntary_switches, now->voluntary_switches, RUN_MAX_AMOUNT);
    row->forced_switches = since(before->forced_switches, now->forced_switches, RUN_MAX_AMOUNT);
    return describe_counters(run, row, from);
}

static int compare_rows(const void *left, const void *right)
{
    const struct thread *a = left, *b = right;

    if ((a->role == ROLE_MAIN) != (b->role == ROLE_MAIN))
        return a->role == ROLE_MAIN ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

bool describe_threads(struct run *run, struct process *p, const struct member *member)
{
    const struct thread_list *list = &member->threads;
    bool whole = (p->threads = run_alloc(run, list->count + ROLE_COUNT, sizeof *p->threads)) != NULL;

    for (size_t i = 0; whole && i < list->count; i++)
        whole = add_row(run, p, member, &list->items[i]);
    if (whole)
        qsort(p->threads, p->thread_count, sizeof *p->threads, compare_rows);
    for (int role = 0; whole && role < ROLE_COUNT; role++)
        if (list->folded[role].folded)
            whole = add_row(run, p, member, &list->folded[role]);
    if (whole && p->thread_count && p->threads->role == ROLE_MAIN)
        p->affinity = p->threads->affinity;
    return whole;
}
