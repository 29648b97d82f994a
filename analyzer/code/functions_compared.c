#include "analyzer/code/functions_compared.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a run's useful time: a smaller difference is noise, and a smaller function is left out. */
#define NOISE_SHARE 0.01
#define NEGLIGIBLE_SHARE 0.002
#define NOISE_RATIO 0.05 /* of the function's own time */
#define DEVIATIONS 3     /* of a count of samples */

struct function_changes *function_changes_new(size_t run_count)
{
    struct function_changes *changes = must_calloc(1, sizeof *changes);

    changes->run_count = run_count;
    changes->runs = must_calloc(run_count, sizeof *changes->runs);
    return changes;
}

static int by_name(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;

    if (!a->name != !b->name)
        return a->name ? -1 : 1;
    return a->name ? strcmp(a->name, b->name) : strcmp(a->module, b->module);
}

static void free_change(struct function_change *change)
{
    free(change->name);
    free(change->module);
    free(change->mean_ns);
}

static void unite_namesakes(struct function_changes *changes)
{
    size_t kept = 0;

    qsort(changes->items, changes->count, sizeof *changes->items, by_name);
    for (size_t i = 0; i < changes->count; i++) {
        struct function_change *next = &changes->items[i];

        if (!kept || by_name(&changes->items[kept - 1], next) != 0) {
            changes->items[kept++] = *next;
            continue;
        }
        for (size_t run = 0; run < changes->run_count; run++)
            changes->items[kept - 1].mean_ns[run] += next->mean_ns[run];
        free_change(next);
    }
    changes->count = kept;
}

/* Returns whether it is worth listing. */
static bool judge(struct function_change *change, const struct function_changes *changes)
{
    const size_t last = changes->run_count - 1;
    double least_ns = INFINITY, most_ns = 0, total_ns = 0, sample_ns = 0;
    bool matters = false;

    for (size_t i = 0; i <= last; i++) {
        const struct sampled_run *run = &changes->runs[i];

        if (isnan(run->total_ns))
            change->mean_ns[i] = NAN;
        matters |= change->mean_ns[i] > NEGLIGIBLE_SHARE * run->total_ns;
        if (!run->is_whole)
            continue;
        least_ns = fmin(least_ns, change->mean_ns[i]);
        most_ns = fmax(most_ns, change->mean_ns[i]);
        total_ns = fmax(total_ns, run->total_ns);
        sample_ns = fmax(sample_ns, run->sample_ns);
    }
    change->spread_ns = fmax(0, most_ns - least_ns);
    change->differs = change->spread_ns > fmax(NOISE_SHARE * total_ns, NOISE_RATIO * most_ns)
                      && change->spread_ns > DEVIATIONS * sqrt((most_ns + least_ns) * sample_ns);
    change->change_ns = changes->runs[0].is_whole && changes->runs[last].is_whole
                            ? change->mean_ns[last] - change->mean_ns[0]
                            : NAN;
    return matters;
}

static int by_spread(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;

    return a->spread_ns != b->spread_ns ? (a->spread_ns < b->spread_ns) - (a->spread_ns > b->spread_ns)
                                        : by_name(a, b);
}

static void finish(struct function_changes *changes)
{
    size_t kept = 0;

    for (size_t i = 0; i < changes->count; i++) {
        if (judge(&changes->items[i], changes))
            changes->items[kept++] = changes->items[i];
        else
            free_change(&changes->items[i]);
    }
    changes->count = kept;
    qsort(changes->items, changes->count, sizeof *changes->items, by_spread);
}

void function_changes_add(struct function_changes *changes, const struct run *run,
                          const struct functions *functions)
{
    const size_t index = changes->added++;

    changes->runs[index] =
        functions->sampled
            ? (struct sampled_run){ (double)functions->total_ns,
                                    fmax(0, (double)functions->period_ns) / (double)functions->sampled,
                                    run->state == RUN_FINISHED && !functions->incomplete }
            : (struct sampled_run){ NAN, NAN, false };
    changes->items =
        must_resize(changes->items, changes->count + functions->count + 1, sizeof *changes->items);
    for (const struct hot_function *function = functions->items;
         function < functions->items + functions->count; function++) {
        struct function_change *change = &changes->items[changes->count++];

        *change = (struct function_change){ .name = function->name ? must_format("%s", function->name) : NULL,
                                            .module = must_format("%s", function->module),
                                            .mean_ns = must_calloc(changes->run_count, sizeof(double)) };
        change->mean_ns[index] = (double)function->time.mean_ns;
    }
    unite_namesakes(changes);
    if (changes->added == changes->run_count)
        finish(changes);
}

void function_changes_free(struct function_changes *changes)
{
    if (!changes)
        return;
    for (size_t i = 0; i < changes->count; i++)
        free_change(&changes->items[i]);
    free(changes->items);
    free(changes->runs);
    free(changes);
}
