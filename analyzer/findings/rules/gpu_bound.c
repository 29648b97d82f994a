#include "analyzer/findings/rules/gpu_bound.h"

double gpu_bound_saving(const struct rule_context *context, size_t row)
{
    const bool costs_window =
        row > ROW_gpu_far && row != ROW_idle_cpus && row != ROW_slow_start && row != ROW_slow_finish;

    return costs_window && context->resources->devices.uses_gpus ? 1 - context->resources->devices.mean_busy
                                                                 : NAN;
}

void say_gpu_bound(const struct rule_context *context, struct finding *finding)
{
    if (finding->cost_share == context->most_saved)
        finding_say(finding,
                    "The GPUs were busy for %s of the time even so, and no fix can save more than the rest.",
                    as_percent(1 - context->most_saved).text);
}
