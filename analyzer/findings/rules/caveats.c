/* Notes on how far the figures can be trusted. */
#include "analyzer/findings/rule_context.h"

#define MAX_EVENTS_NAMED 4

void rule_too_short(struct rule_context *context)
{
    if (!context->balance->too_short || context->run->source != SOURCE_COLLECTOR)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding_say(finding, "The record covers %s after MPI_Init, too short to judge timing or binding.",
                as_duration(context->balance->elapsed_ns).text);
    finding_advise(finding, context->run->state == RUN_RUNNING ? "Read it again in a while."
                                                               : "Profile a run of some seconds or more.");
}

void rule_uncertain_polling(struct rule_context *context)
{
    const struct balance *balance = context->balance;

    if (!balance->uncertain)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding_say(finding,
                "Ranks polled with short gaps that may be work or waiting, and are counted as work. If they "
                "were waiting, "
                "load balance is %s, not %s, and parallel efficiency %s, not %s.",
                as_ratio(balance->polling_load_balance).text, as_ratio(balance->load_balance).text,
                as_ratio(balance->polling_parallel_efficiency).text,
                as_ratio(balance->parallel_efficiency).text);
    finding_advise(
        finding,
        "Where a rank has nothing else to do, wait in a blocking call such as MPI_Wait or MPI_Probe.");
}

/* Default events are refused on most virtual machines, and nobody asked for them. */
void rule_counters_refused(struct rule_context *context)
{
    const struct counters *counters = context->counters;
    struct finding *finding = NULL;
    size_t refused = 0;

    for (const struct event_total *event = counters->events; event < counters->events + counters->event_count;
         event++) {
        if (!event->requested || !event->refusal || ++refused > MAX_EVENTS_NAMED)
            continue;
        if (!finding)
            finding = finding_add(context, NAN);
        finding_say(finding, "%s was not counted: %s.", event->name, event->refusal);
    }
    if (refused > MAX_EVENTS_NAMED)
        finding_say(finding, "Nor %s %s.", refused == MAX_EVENTS_NAMED + 1 ? "was" : "were",
                    as_count(refused - MAX_EVENTS_NAMED, "other event").text);
    if (finding)
        finding_advise(
            finding,
            "Check RANKSCOPE_EVENTS against `papi_avail` and `papi_native_avail` on a compute node, and "
            "that kernel.perf_event_paranoid is 2 or less.");
}

void rule_imported_run(struct rule_context *context)
{
    if (context->run->source == SOURCE_COLLECTOR)
        return;
    struct finding *finding = finding_add(context, NAN);

    if (context->run->source == SOURCE_TOPOLOGY_TABLE)
        finding_say(finding, "The imported table has CPU time but no MPI time. Ranks spin while they wait, "
                             "so its evenness proves little.");
    else
        finding_say(finding, "The imported output says where ranks ran, but nothing about their time.");
    finding_advise(finding, "Record the job with `rankscope run` to measure its balance.");
}
