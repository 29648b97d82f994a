#include "schema/run/run.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

const char *const run_state_names[] = { "finished", "running", "incomplete", NULL };

enum { ARENA_BLOCK_BYTES = 32 * 1024 };

struct arena {
    struct arena *next;
    size_t used, size;
    alignas(int64_t) char bytes[];
};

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
