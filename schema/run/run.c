#include "schema/run/run.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

const char *const run_source_names[] = { "collector", "topology-table", "placement-log", NULL };
const char *const run_state_names[] = { "finished", "running", "incomplete", NULL };
const char *const ending_names[] = { "unseen", "finalized", "aborted", "exited", NULL };
const char *const thread_role_names[] = { "main", "openmp", "mpi", "other", NULL };
const char *const call_kind_names[] = { "point",     "wait",  "poll", "collective",
                                        "one-sided", "setup", "io",   NULL };

const struct node blank_node = {
    .topology = UNKNOWN,
    .memory_bytes = UNKNOWN,
    .disk_bytes = UNKNOWN,
    .disk_free_bytes = UNKNOWN,
    .scheduler_cpus = UNKNOWN,
    .scheduler_memory_bytes = UNKNOWN,
    .cgroup_memory_bytes = UNKNOWN,
    .cgroup_millicpus = UNKNOWN,
    .cgroup_periods = UNKNOWN,
    .cgroup_throttled_periods = UNKNOWN,
    .cgroup_throttled_ns = UNKNOWN,
    .written_at = UNKNOWN,
    .write_interval_ns = UNKNOWN,
};

const struct process blank_process = {
    .rank = UNKNOWN,
    .pid = UNKNOWN,
    .started_at = UNKNOWN,
    .start_ticks = UNKNOWN,
    .init_end_ns = UNKNOWN,
    .end_ns = UNKNOWN,
    .mpi_ns = UNKNOWN,
    .poll_gap_ns = UNKNOWN,
    .slow_gap_ns = UNKNOWN,
    .cpu_ns = UNKNOWN,
    .peak_rss_bytes = UNKNOWN,
    .peak_share_bytes = UNKNOWN,
    .written_bytes = UNKNOWN,
    .in_call_ns = UNKNOWN,
    .in_call_peer = UNKNOWN,
    .in_call_peer_is_world = UNKNOWN,
    .unlisted_sent_bytes = UNKNOWN,
    .omp_regions = UNKNOWN,
    .omp_region_ns = UNKNOWN,
    .omp_region_mpi_ns = UNKNOWN,
    .omp_irregular = UNKNOWN,
    .step_ns = UNKNOWN,
};

const struct thread blank_thread = {
    .tid = UNKNOWN,
    .folded = 1,
    .start_ns = UNKNOWN,
    .end_ns = UNKNOWN,
    .cpu_ns = UNKNOWN,
    .window_cpu_ns = UNKNOWN,
    .cpu_wait_ns = UNKNOWN,
    .migrations = UNKNOWN,
    .voluntary_switches = UNKNOWN,
    .forced_switches = UNKNOWN,
    .mpi_ns = UNKNOWN,
    .omp_work_ns = UNKNOWN,
};

enum { ARENA_BLOCK_BYTES = 32 * 1024 };

struct arena {
    struct arena *next;
    size_t used, size;
    alignas(int64_t) char bytes[];
};

struct run *run_new(void)
{
    struct run *run = calloc(1, sizeof *run);

    if (run)
        run->world_size = run->launcher_size = run->started_at = run->opened_at = UNKNOWN;
    return run;
}

void *run_alloc(struct run *run, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = (bytes + alignof(int64_t) - 1) & ~(alignof(int64_t) - 1);

    struct arena *block = run->arena;
    if (!block || block->size - block->used < bytes) {
        /* A large array gets a block of its own, behind the one that is being filled. */
        bool own = bytes > ARENA_BLOCK_BYTES / 4;
        struct arena **link = own && block ? &block->next : &run->arena;
        size_t room = own ? bytes : ARENA_BLOCK_BYTES;

        block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->size = room;
        block->next = *link;
        *link = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

const char *run_text(struct run *run, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = run_alloc(run, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    while (run->arena) {
        struct arena *next = run->arena->next;
        free(run->arena);
        run->arena = next;
    }
    free(run);
}

void run_adopt(struct run *run, struct run *from)
{
    struct arena **end = &from->arena;

    while (*end)
        end = &(*end)->next;
    *end = run->arena;
    run->arena = from->arena;
    free(from);
}

const char *run_setting(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->setting_count; i++)
        if (strcmp(run->settings[i].name, name) == 0)
            return run->settings[i].value;
    return NULL;
}

/* As unsigned, UNKNOWN sorts after every rank. */
static int compare_rank(const void *rank, const void *process)
{
    uint64_t a = (uint64_t)(*(const int64_t *)rank), b = (uint64_t)((const struct process *)process)->rank;
    return (a > b) - (a < b);
}

const struct process *run_rank(const struct run *run, int64_t rank)
{
    if (rank < 0)
        return NULL;
    if ((size_t)rank < run->process_count && run->processes[rank].rank == rank)
        return &run->processes[rank];
    return bsearch(&rank, run->processes, run->process_count, sizeof *run->processes, compare_rank);
}

int64_t process_window_ns(const struct process *p)
{
    return p->init_end_ns == UNKNOWN || p->end_ns == UNKNOWN ? UNKNOWN : p->end_ns - p->init_end_ns;
}

int64_t process_useful_ns(const struct process *p)
{
    int64_t window = process_window_ns(p);
    return window == UNKNOWN || p->mpi_ns == UNKNOWN ? UNKNOWN : window - p->mpi_ns;
}

int64_t process_seen_at(const struct process *p)
{
    return p->started_at == UNKNOWN || p->end_ns == UNKNOWN ? UNKNOWN : p->started_at + p->end_ns;
}
