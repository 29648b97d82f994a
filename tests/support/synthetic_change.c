/* The setters of synthetic.h. */
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <string.h>

/* Arrays live in the run's arena, so one more item means a copy. Evaluates to the new item. */
#define APPEND(run, items, count) ((items) = grown(run, items, count, sizeof *(items)), &(items)[(count)++])

static void *grown(struct run *run, const void *items, size_t count, size_t size)
{
    void *copy = synthetic_alloc(run, count + 1, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

static void set_useful_ns(struct process *p, int64_t useful_ns)
{
    p->mpi_ns = process_window_ns(p) - useful_ns;
    p->calls[0].time_ns = p->mpi_ns;
    for (size_t i = 1; i < p->call_count; i++)
        p->calls[0].time_ns -= p->calls[i].time_ns;
    REQUIRE(useful_ns >= 0 && p->calls[0].time_ns >= 0);
    p->threads[0].mpi_ns = p->mpi_ns;
    if (p->omp_regions <= 0)
        return;
    p->omp_region_ns = useful_ns;
    for (size_t i = 0; i < p->thread_count; i++)
        if (p->threads[i].role == ROLE_MAIN || p->threads[i].role == ROLE_OPENMP)
            p->threads[i].omp_work_ns = useful_ns;
}

void synthetic_set_useful(struct run *run, int64_t rank, double seconds)
{
    struct process *p = synthetic_rank(run, rank);
    int64_t window = process_window_ns(p);

    set_useful_ns(p, synthetic_ns(seconds));
    for (size_t i = 0; i < p->useful_permille.count; i++)
        p->useful_permille.values[i] = (uint32_t)((synthetic_ns(seconds) * 1000 + window / 2) / window);
}

void synthetic_set_timeline(struct run *run, int64_t rank, const uint32_t *useful_permille)
{
    struct process *p = synthetic_rank(run, rank);
    int64_t sum = 0;

    for (size_t i = 0; i < p->useful_permille.count; i++)
        sum += p->useful_permille.values[i] = useful_permille[i];
    set_useful_ns(p, sum * p->step_ns / 1000);
}

int64_t synthetic_call_index(struct run *run, const char *name, enum call_kind kind)
{
    for (size_t i = 0; i < run->call_name_count; i++)
        if (strcmp(run->call_names[i].name, name) == 0)
            return (int64_t)i;
    *APPEND(run, run->call_names, run->call_name_count) =
        (struct call_name){ synthetic_text(run, "%s", name), kind };
    return (int64_t)run->call_name_count - 1;
}

void synthetic_add_call(struct run *run, int64_t rank, const char *name, enum call_kind kind, int64_t count,
                        double seconds, int64_t bytes)
{
    struct process *p = synthetic_rank(run, rank);
    struct call call = { synthetic_call_index(run, name, kind), count, synthetic_ns(seconds), bytes };

    REQUIRE(call.time_ns <= p->calls[0].time_ns);
    p->calls[0].time_ns -= call.time_ns;
    *APPEND(run, p->calls, p->call_count) = call;
}

void synthetic_send(struct run *run, int64_t rank, int64_t to_rank, int64_t messages, int64_t bytes)
{
    struct process *p = synthetic_rank(run, rank);

    for (size_t i = 0; i < p->traffic_count; i++)
        if (p->traffic[i].to_rank == to_rank) {
            p->traffic[i].messages += messages;
            p->traffic[i].bytes += bytes;
            return;
        }
    *APPEND(run, p->traffic, p->traffic_count) = (struct traffic){ to_rank, messages, bytes };
}

void synthetic_set_memory(struct run *run, int64_t rank, int64_t first_bytes, int64_t last_bytes)
{
    struct process *p = synthetic_rank(run, rank);
    int64_t steps = (int64_t)p->memory_kib.count, rise = last_bytes - first_bytes;

    p->peak_rss_bytes = p->peak_share_bytes = rise > 0 ? last_bytes : first_bytes;
    for (int64_t i = 0; i < steps; i++)
        p->memory_kib.values[i] = (uint32_t)((first_bytes + rise * (i + 1) / steps) / 1024);
}

void synthetic_bind_thread(struct run *run, int64_t rank, size_t thread, const char *cpus)
{
    struct process *p = synthetic_rank(run, rank);

    REQUIRE(thread < p->thread_count);
    p->threads[thread].affinity = p->threads[thread].seen_cpus = synthetic_text(run, "%s", cpus);
}

void synthetic_bind(struct run *run, int64_t rank, const char *cpus)
{
    struct process *p = synthetic_rank(run, rank);

    p->affinity = synthetic_text(run, "%s", cpus);
    for (size_t i = 0; i < p->thread_count; i++)
        p->threads[i].affinity = p->threads[i].seen_cpus = p->affinity;
}

struct thread *synthetic_add_thread(struct run *run, int64_t rank, enum thread_role role, double cpu_seconds)
{
    struct process *p = synthetic_rank(run, rank);
    struct thread thread = p->threads[0];

    thread.tid = p->pid + (int64_t)p->thread_count;
    thread.role = role;
    thread.start_ns = p->init_end_ns;
    thread.cpu_ns = thread.window_cpu_ns = synthetic_ns(cpu_seconds);
    thread.mpi_ns = 0;
    thread.omp_work_ns = UNKNOWN;
    thread.affinity = p->affinity;
    thread.counters = NULL;
    thread.counter_count = 0;
    p->cpu_ns += thread.cpu_ns;
    *APPEND(run, p->threads, p->thread_count) = thread;
    return &p->threads[p->thread_count - 1];
}

static const char *event_named(struct run *run, const char *name)
{
    for (size_t i = 0; i < run->event_count; i++)
        if (strcmp(run->events[i].name, name) == 0)
            return run->events[i].name;
    name = synthetic_text(run, "%s", name);
    *APPEND(run, run->events, run->event_count) = (struct event){ .name = name, .requested = 1 };
    return name;
}

void synthetic_count(struct run *run, int64_t rank, size_t thread, const char *event, int64_t value)
{
    struct process *p = synthetic_rank(run, rank);

    REQUIRE(thread < p->thread_count);
    struct thread *counted = &p->threads[thread];
    *APPEND(run, counted->counters, counted->counter_count) =
        (struct counter){ event_named(run, event), value };
}

void synthetic_setting(struct run *run, const char *name, const char *value)
{
    struct setting setting = { synthetic_text(run, "%s", name), synthetic_text(run, "%s", value) };

    for (size_t i = 0; i < run->setting_count; i++)
        if (strcmp(run->settings[i].name, name) == 0) {
            run->settings[i] = setting;
            return;
        }
    *APPEND(run, run->settings, run->setting_count) = setting;
}

void synthetic_slurm(struct run *run, int64_t cpus, int64_t memory_bytes)
{
    synthetic_setting(run, "SLURM_JOB_ID", "4711");
    for (size_t i = 0; i < run->node_count; i++) {
        run->nodes[i].scheduler_cpus = cpus;
        run->nodes[i].scheduler_memory_bytes = memory_bytes;
    }
}

void synthetic_hang(struct run *run, int64_t rank, const char *call, double seconds, int64_t peer)
{
    struct process *p = synthetic_rank(run, rank);

    run->state = RUN_INCOMPLETE;
    p->ending = ENDING_UNSEEN;
    if (!call)
        return;
    p->in_call = synthetic_text(run, "%s", call);
    p->in_call_ns = synthetic_ns(seconds);
    p->in_call_peer = peer;
    p->in_call_peer_is_world = peer == UNKNOWN ? UNKNOWN : 1;
}

void synthetic_drop(struct run *run, int64_t rank)
{
    struct process *p = synthetic_rank(run, rank);
    size_t after = --run->process_count - (size_t)(p - run->processes);

    memmove(p, p + 1, after * sizeof *p);
    run->state = RUN_INCOMPLETE;
    REQUIRE(run->process_count > 0 && run_index(run) == 0);
}
