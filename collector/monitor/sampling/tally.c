#include "collector/monitor/sampling/tally.h"

#include <stdlib.h>

enum { GROWTH = 64 };
#define PERIODS_MASK ((UINT64_C(1) << 48) - 1)

static int by_place(const void *left, const void *right)
{
    return (int)((const struct function_samples *)left)->place
           - (int)((const struct function_samples *)right)->place;
}

static int by_time(const void *left, const void *right)
{
    const struct function_samples *a = left, *b = right;

    return a->periods != b->periods ? (a->periods < b->periods) - (a->periods > b->periods) : by_place(a, b);
}

static bool make_room(struct sample_tally *tally)
{
    if (tally->count == TALLY_FUNCTIONS) {
        qsort(tally->functions, tally->count, sizeof *tally->functions, by_time);
        tally->count /= 2;
        qsort(tally->functions, tally->count, sizeof *tally->functions, by_place);
    }
    if (tally->count % GROWTH)
        return true;
    struct function_samples *grown = reallocarray(tally->functions, tally->count + GROWTH, sizeof *grown);
    tally->functions = grown ? grown : tally->functions;
    return grown != NULL;
}

void tally_add(struct sample_tally *tally, place_id place, unsigned periods)
{
    const struct function_samples first = { place, periods };
    struct function_samples *found =
        tally->count ? bsearch(&first, tally->functions, tally->count, sizeof first, by_place) : NULL;

    tally->samples++;
    tally->periods += periods;
    if (found) {
        found->periods = (found->periods + (uint64_t)periods) & PERIODS_MASK;
    } else if (place != NO_PLACE && make_room(tally)) {
        size_t at = tally->count++;

        for (; at && tally->functions[at - 1].place > place; at--)
            tally->functions[at] = tally->functions[at - 1];
        tally->functions[at] = first;
    }
}

size_t tally_hottest(const struct sample_tally *tally, struct function_samples hottest[LISTED_FUNCTIONS])
{
    size_t count = 0;

    for (const struct function_samples *next = tally->functions; next < tally->functions + tally->count;
         next++) {
        if (count == LISTED_FUNCTIONS && by_time(next, &hottest[count - 1]) > 0)
            continue;
        size_t at = count < LISTED_FUNCTIONS ? count++ : count - 1;
        for (; at && by_time(next, &hottest[at - 1]) < 0; at--)
            hottest[at] = hottest[at - 1];
        hottest[at] = *next;
    }
    return count;
}
