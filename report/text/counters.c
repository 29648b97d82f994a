/* PAPI counts, the events that were refused, and why the slowest rank was slow. */
#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/table.h"
#include "report/text/balance.h"

#include <math.h>

/* That a machine lacks the default events is no news for a brief report. */
static bool shows_refusal(const struct event_total *event, enum detail detail)
{
    return event->refusal && (event->requested || detail != DETAIL_BRIEF);
}

static void print_cause(FILE *out, const struct analysis *analysis)
{
    const struct counters *counters = analysis->counters;
    struct label slow = as_process(&analysis->run->processes[analysis->balance->slowest]);
    struct label typical = as_process(&analysis->run->processes[counters->typical]);

    if (counters->slow_cause == SLOW_LACKED_CPU)
        text_wrap(out, "  ",
                  "The slowest, %s, ran slower: it took %.2f times as long as %s, and for half or more of "
                  "the difference it was waiting for a CPU.",
                  slow.text, counters->time_ratio, typical.text);
    else if (counters->slow_cause != SLOW_UNKNOWN)
        text_wrap(
            out, "  ",
            "The slowest, %s, %s: about %.2f times the instructions of %s, at %.2f times its speed. This is "
            "an estimate, as counts include spinning in MPI.",
            slow.text, counters->slow_cause == SLOW_MORE_WORK ? "did more work" : "ran slower",
            counters->work_ratio, typical.text, counters->speed_ratio);
}

static void print_totals(FILE *out, const struct counters *counters)
{
    const char *lead = "  In all: ";

    for (size_t i = 0; i < counters->event_count; i++) {
        if (!counters->events[i].processes)
            continue;
        text_put(out, "%s%s %s", lead, as_amount(counters->events[i].total).text, counters->events[i].name);
        lead = ", ";
    }
    fputc('\n', out);
}

static void print_counts(FILE *out, const struct run *run, const struct counters *counters)
{
    struct table *table = table_new("<Event|Total|Mean rank|Least|Most|<|?<");

    for (const struct event_total *event = counters->events; event < counters->events + counters->event_count;
         event++) {
        if (!event->processes)
            continue;
        table_text(table, event->name);
        table_text(table, as_amount(event->total).text);
        table_text(table, as_amount(event->mean).text);
        table_text(table, as_amount(event->min).text);
        table_text(table, as_amount(event->max).text);
        table_text(table, as_process(&run->processes[event->max_process]).text);
        if (event->processes < run->process_count)
            table_cell(table, "counted on %s", as_count(event->processes, "rank").text);
        table_end_row(table);
    }
    table_print(table, out, 2);
}

void text_counters(FILE *out, const struct analysis *analysis, enum detail detail)
{
    const struct counters *counters = analysis->counters;
    bool counts = false, refusals = false;

    for (size_t i = 0; i < counters->event_count; i++) {
        counts |= counters->events[i].processes && (counters->events[i].requested || detail != DETAIL_BRIEF);
        refusals |= shows_refusal(&counters->events[i], detail);
    }
    if (!counts && !refusals && isnan(counters->ipc) && counters->slow_cause == SLOW_UNKNOWN)
        return;
    text_heading(out, "Counters");
    if (!isnan(counters->ipc))
        text_line(out, "  Instructions a cycle (IPC): %s; by rank, %s to %s", as_ratio(counters->ipc).text,
                  as_ratio(counters->min_ipc).text, as_ratio(counters->max_ipc).text);
    print_cause(out, analysis);
    if (counts && detail == DETAIL_BRIEF)
        print_totals(out, counters);
    else if (counts)
        print_counts(out, analysis->run, counters);
    for (const struct event_total *event = counters->events; event < counters->events + counters->event_count;
         event++)
        if (shows_refusal(event, detail))
            text_wrap(out, "  ", "%s was not counted%s: %s", event->name,
                      event->processes ? " everywhere" : "", event->refusal);
}
