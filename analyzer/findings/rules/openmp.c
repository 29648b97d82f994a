/* Rules for where the time of OpenMP teams went. */
#include "analyzer/findings/blame/blame.h"
#include "analyzer/findings/rule_context.h"
#include "analyzer/ranklist.h"

#define OPENMP_LOSS_SHARE 0.3

/* More ranks would have to share the GPUs. */
static void advise_more_ranks(const struct rule_context *context, struct finding *finding)
{
    if (!context->resources->uses_gpus)
        finding_advise(finding, "Or run more ranks with fewer threads each.");
}

void rule_openmp_imbalance(struct rule_context *context)
{
    const struct openmp_balance *openmp = &context->balance->openmp;
    double cost = share_of_run(context, (double)openmp->saving_ns);

    if (!openmp->used || cost < NOTE_COST)
        return;
    const struct rank_openmp *worst = &openmp->ranks[openmp->worst];
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_uneven_threads(context, openmp->worst);

    finding_lead(finding, "OpenMP threads waited for the busiest of their team, most of all in %s",
                 as_process(&context->run->processes[openmp->worst]).text);
    finding_say(finding,
                "OpenMP load balance is %s. In the parallel regions of %s, the busiest thread worked for %s "
                "and the mean thread for %s.",
                as_ratio(openmp->load_balance).text, as_process(&context->run->processes[openmp->worst]).text,
                as_duration(worst->max_work_ns).text, as_duration(worst->mean_work_ns).text);
    finding_blame(finding, &blame);
    if (advise_cause_first(context, finding))
        return;
    finding_advise(finding, "Give uneven loops `schedule(dynamic)` or `schedule(guided)`; "
                            "`OMP_SCHEDULE=dynamic` reaches only those marked `schedule(runtime)`.");
    advise_more_ranks(context, finding);
}

/* The other threads would take their share of the serial code. */
void rule_openmp_serial(struct rule_context *context)
{
    const struct openmp_balance *openmp = &context->balance->openmp;
    double gpu_wait_ns = context->account->gpu_wait_share * (double)context->balance->mean_useful_ns;
    double serial_ns = fmax((double)openmp->serial_ns - gpu_wait_ns, 0);
    double cost =
        openmp->mpi_efficiency * (1 - openmp->serial_efficiency) * serial_ns / (double)openmp->serial_ns;

    if (!openmp->used || !(cost >= OPENMP_LOSS_SHARE))
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_outside_regions(context);

    finding_lead(finding, "Outside parallel regions, only one thread per rank had work");
    finding_say(finding,
                "The mean rank worked for %s outside parallel regions, while the rest of its team of up to "
                "%s had nothing to do.",
                as_duration(llround(serial_ns)).text, as_count((size_t)openmp->most_threads, "thread").text);
    finding_blame(finding, &blame);
    if (context->account->unsampled_gpu_ranks) {
        finding->severity = SEVERITY_NOTE;
        finding_say(finding, "Much of that may have been waiting for a GPU.");
    }
    finding_advise(finding, "Move more of the work into parallel regions.");
    advise_more_ranks(context, finding);
}

void rule_openmp_overhead(struct rule_context *context)
{
    const struct openmp_balance *openmp = &context->balance->openmp;
    double cost = openmp->mpi_efficiency * openmp->serial_efficiency * openmp->imbalance_efficiency
                  * (1 - openmp->sync_efficiency);

    if (!openmp->used || !(cost >= OPENMP_LOSS_SHARE))
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_regions(context);

    finding_lead(finding, "OpenMP threads spent much of their time at barriers and locks");
    finding_say(finding,
                "Even the busiest threads spent %s of their parallel regions at barriers and locks, or "
                "starting and ending them.",
                as_percent(1 - openmp->sync_efficiency).text);
    finding_blame(finding, &blame);
    if (advise_cause_first(context, finding))
        return;
    finding_advise(finding, "Use fewer and larger regions, `nowait`, and less `critical`.");
    advise_more_ranks(context, finding);
}
