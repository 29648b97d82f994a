/* Rules for where the time of OpenMP teams went. */
#include "analyzer/findings/blame/blame.h"
#include "analyzer/findings/rule_context.h"
#include "analyzer/ranklist.h"

#define OPENMP_LOSS_SHARE 0.3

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
                            "`OMP_SCHEDULE=dynamic` reaches only those marked `schedule(runtime)`. "
                            "Or run more ranks with fewer threads each.");
}

/* The other threads would take their share of the serial code. */
void rule_openmp_serial(struct rule_context *context)
{
    const struct openmp_balance *openmp = &context->balance->openmp;
    double cost = openmp->mpi_efficiency * (1 - openmp->serial_efficiency);

    if (!openmp->used || !(cost >= OPENMP_LOSS_SHARE))
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_outside_regions(context);

    finding_lead(finding, "Outside parallel regions, only one thread per rank had work");
    finding_say(finding,
                "The mean rank worked for %s outside parallel regions, while the rest of its team of up to "
                "%s had nothing to do.",
                as_duration(openmp->serial_ns).text, as_count((size_t)openmp->most_threads, "thread").text);
    finding_blame(finding, &blame);
    finding_advise(finding,
                   "Run more ranks with fewer threads each, or move more of the work into parallel regions.");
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
    finding_advise(finding, "Run more ranks with fewer threads each, or use fewer and larger regions, "
                            "`nowait`, and less `critical`.");
}
