#include "analyzer/findings/rules/devices/gpu_bound.h"

double gpu_bound_saving(const struct rule_context *context, size_t row)
{
    const bool costs_window =
        row > ROW_gpu_far && row != ROW_idle_cpus && row != ROW_slow_start && row != ROW_slow_finish;
    /* A GPU that spins for another rank reads as busy, and only samples show that a job's can. */
    const bool is_work = !context->account->waits_on_gpus
                         && (!context->account->unsampled_gpu_ranks || row == ROW_communication_bound);
    const struct device_totals *devices = &context->resources->devices;

    return costs_window && is_work && devices->uses_gpus ? 1 - devices->least_busy : NAN;
}

void say_gpu_bound(const struct rule_context *context, struct finding *finding)
{
    if (finding->cost_share == context->most_saved)
        finding_say(
            finding,
            "Every GPU in use was busy for %s of the time even so, and no fix can save more than the rest.",
            as_percent(1 - context->most_saved).text);
}
