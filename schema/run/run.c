#include "schema/run/run.h"

#include "schema/run/arena.h"

#include <stdlib.h>
#include <string.h>

const char *const run_state_names[] = { "finished", "running", "incomplete", NULL };

struct run *run_new(void)
{
    struct run *run = malloc(sizeof *run);

    if (run) {
        *run = blank_run;
        run->opened_at = UNKNOWN;
    }
    return run;
}

void *run_alloc(struct run *run, size_t count, size_t size)
{
    size_t bytes;

    return __builtin_mul_overflow(count, size, &bytes) ? NULL : arena_alloc(&run->arena, bytes);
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
    if (run)
        arena_free(run->arena);
    free(run);
}

void run_adopt(struct run *run, struct run *from)
{
    arena_adopt(&run->arena, from->arena);
    free(from);
}

bool run_is_large(const struct run *run)
{
    return run->stored || run->process_count > LARGE_RUN_RANKS;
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
    /* If none is missing, the process itself need not be touched. */
    if ((size_t)rank < run->process_count
        && run->processes[run->process_count - 1].rank == (int64_t)run->process_count - 1)
        return &run->processes[rank];
    return bsearch(&rank, run->processes, run->process_count, sizeof *run->processes, compare_rank);
}

int64_t process_seen_at(const struct process *p)
{
    return p->started_at == UNKNOWN || p->end_ns == UNKNOWN ? UNKNOWN : p->started_at + p->end_ns;
}
