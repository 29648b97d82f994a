/* Blame for time that OpenMP teams lost. Samples tell a team's first thread from the sum of the others. */
#include "analyzer/findings/blame/evidence.h"
#include "base/memory.h"

#include <stdlib.h>

#define IN_TEAM (ON_ALL & ~ON_MAIN_ALONE)
#define DOMINANT_SHARE 0.6

/* Blames the function that took at least `share` of the times, and frees them. */
static struct blame blame_largest(struct rule_context *context, struct code_times times, double share,
                                  const char *work)
{
    size_t top = longest_time(&times, fmax(share * times.total_ns, sampling_noise_ns(context, 0)));
    struct blame blame = { 0 };

    if (top != SIZE_MAX)
        blame = (struct blame){ .function = context->functions->items[top].name,
                                .is_sampled = true,
                                .sentence =
                                    keep(context, must_format("Of the work %s, %s was in %s.", work,
                                                              as_percent(times.ns[top] / times.total_ns).text,
                                                              function_phrase(context, top))) };
    free(times.ns);
    return blame;
}

static struct process_set everyone(const struct rule_context *context)
{
    return (struct process_set){ NULL, context->run->process_count };
}

struct blame blame_outside_regions(struct rule_context *context)
{
    struct code_times times = function_times(context, everyone(context), ON_MAIN_ALONE);

    times.total_ns =
        fmax(times.total_ns, (double)context->balance->openmp.serial_ns); /* with I/O and sleep */
    return blame_largest(context, times, BLAMED_SHARE, "outside regions");
}

struct blame blame_regions(struct rule_context *context)
{
    return blame_largest(context, function_times(context, everyone(context), IN_TEAM), DOMINANT_SHARE,
                         "in regions");
}

/* An uneven loop shows as a gap between the first thread and the mean of the others. If the first happens to
 * be average, only a function that holds most of the work can be blamed. */
struct blame blame_uneven_threads(struct rule_context *context, size_t process)
{
    const struct rank_openmp *team = &context->balance->openmp.ranks[process];
    struct process_set set = { &process, 1 };
    struct code_times gaps = function_times(context, set, ON_MAIN & IN_TEAM),
                      others = function_times(context, set, ON_OTHERS);
    double helpers = fmax((double)team->threads - 1, 1);
    struct blame blame = { 0 };

    for (size_t i = 0; i < gaps.count; i++) {
        double first = gaps.ns[i], mean = others.ns[i] / helpers;

        gaps.ns[i] = fabs(first - mean) >= sampling_noise_ns(context, first + mean) ? fabs(first - mean) : 0;
    }
    size_t top = longest_time(&gaps, 2 * BLAMED_SHARE * (double)(team->max_work_ns - team->mean_work_ns));

    if (top != SIZE_MAX && !context->run->processes[process].unsampled)
        blame =
            (struct blame){ .function = context->functions->items[top].name,
                            .is_sampled = true,
                            .sentence = keep(context, must_format("The threads differed most in %s, by %s.",
                                                                  function_phrase(context, top),
                                                                  as_duration(llround(gaps.ns[top])).text)) };
    free(gaps.ns);
    free(others.ns);
    return blame.sentence ? blame
                          : blame_largest(context, function_times(context, set, IN_TEAM), DOMINANT_SHARE,
                                          "in its regions");
}
