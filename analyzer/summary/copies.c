#include "analyzer/summary/copies.h"

#include <stdlib.h>
#include <string.h>

static int compare_launches(const struct digest *a, const struct digest *b)
{
    int order = strcmp(a->launch, b->launch);

    order = order ? order : compare_names(a->user, b->user);
    return order ? order : compare_names(a->job, b->job);
}

/* An id can recur, so only records of the same time can be of one launch. Whole records are then alike. */
static bool are_one_launch(const struct digest *a, const struct digest *b)
{
    if (a->started_at > b->ended_at || b->started_at > a->ended_at)
        return false;
    if (a->is_partial || b->is_partial)
        return a->world_size == b->world_size || a->world_size == UNKNOWN || b->world_size == UNKNOWN;
    return a->started_at == b->started_at && a->ended_at == b->ended_at && a->ranks == b->ranks
           && a->cores.useful == b->cores.useful && compare_names(a->program, b->program) == 0;
}

/* Records of one launch come together, and equal ones next to each other. */
static int by_launch(const void *left, const void *right)
{
    const struct digest *a = *(struct digest *const *)left, *b = *(struct digest *const *)right;
    int order = compare_launches(a, b);

    order = order ? order : COMPARE(a->started_at, b->started_at);
    order = order ? order : COMPARE(a->ended_at, b->ended_at);
    order = order ? order : COMPARE(a->cores.useful, b->cores.useful);
    order = order ? order : compare_names(a->program, b->program);
    return order ? order : strcmp(a->path, b->path);
}

static bool is_fuller(const struct digest *a, const struct digest *b)
{
    if (a->is_partial != b->is_partial)
        return b->is_partial;
    return a->ranks != b->ranks ? a->ranks > b->ranks : a->ended_at > b->ended_at;
}

size_t copies_drop(struct digest **runs, size_t count)
{
    size_t kept = 0;

    qsort(runs, count, sizeof(struct digest *), by_launch);
    for (size_t i = 0; i < count; i++) {
        struct digest *run = runs[i];

        while (run && kept && compare_launches(runs[kept - 1], run) == 0
               && are_one_launch(runs[kept - 1], run)) {
            if (is_fuller(run, runs[kept - 1]))
                kept--;
            else
                run = NULL;
        }
        if (run)
            runs[kept++] = run;
    }
    return kept;
}
