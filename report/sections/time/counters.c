/* PAPI counts, the events that were refused, and why the busiest rank took longer. */
#include "report/sections/shared.h"

/* That a machine lacks the default events is no news for a brief report or a page. */
static bool is_news(const struct doc *doc, const struct event_total *event)
{
    return event->requested || (doc->detail != DETAIL_BRIEF && (event->processes || !doc_is(doc, IN_PAGE)));
}

static void put_cause(struct doc *doc, const struct analysis *analysis)
{
    const struct counters *c = analysis->counters;
    const struct run *run = analysis->run;

    doc_put(doc, "slow_cause", NULL, value_text(slow_cause_names[c->slow_cause]));
    doc_put(doc, "typical_rank", NULL, rank_at(run, c->typical, !isnan(c->time_ratio)));
    doc_put(doc, "time_ratio", NULL, value_ratio(c->time_ratio));
    doc_put(doc, "work_ratio", NULL, value_ratio(c->work_ratio));
    doc_put(doc, "speed_ratio", NULL, value_ratio(c->speed_ratio));
    if (c->slow_cause == SLOW_UNKNOWN)
        return;
    doc_say(doc, "The busiest, %s, %s: ", as_process(&run->processes[analysis->balance->slowest]).text,
            c->slow_cause == SLOW_MORE_WORK ? "did more work" : "ran slower");
    if (c->slow_cause == SLOW_LACKED_CPU)
        doc_add(doc,
                "it took %.2f times as long as %s, and for half or more of the difference it was waiting for "
                "a CPU.",
                c->time_ratio, as_process(&run->processes[c->typical]).text);
    else
        doc_add(doc,
                "about %.2f times the instructions of %s, at %.2f times its speed. This is an estimate, as "
                "counts include spinning in MPI.",
                c->work_ratio, as_process(&run->processes[c->typical]).text, c->speed_ratio);
}

static void say_totals(struct doc *doc, const struct counters *counters)
{
    const char *separator = " ";

    doc_say(doc, "In all:");
    for (const struct event_total *e = counters->events; e < counters->events + counters->event_count; e++) {
        if (!e->processes)
            continue;
        doc_add(doc, "%s%s %s", separator, as_amount(e->total).text, e->name);
        separator = ", ";
    }
}

static void put_events(struct doc *doc, const struct run *run, const struct counters *counters)
{
    if (!doc_table(doc, "events", EVERYWHERE))
        return;
    for (const struct event_total *e = counters->events; e < counters->events + counters->event_count; e++) {
        if (!e->processes && doc_is(doc, FOR_PEOPLE))
            continue;
        doc_row(doc);
        doc_put(doc, "name", "Event", value_text(e->name));
        doc_put(doc, "requested", NULL, value_flag(e->requested));
        doc_put(doc, "refusal", NULL, value_text(e->refusal));
        doc_put(doc, "total", "Total", value_amount(e->total));
        doc_put(doc, "mean", "Per rank", value_amount(e->mean));
        doc_put(doc, "min", "Least", value_amount(e->min));
        doc_put(doc, "max", "Most", value_amount(e->max));
        doc_put(doc, "max_rank", "Most on", rank_at(run, e->max_process, e->processes));
        doc_put(doc, "counted_ranks", e->processes < run->process_count ? "Ranks counted" : NULL,
                value_count(e->processes));
    }
    doc_close(doc);
}

static void put_count(struct doc *doc, const struct run *run, const struct process *p, const struct thread *t,
                      const struct counter *counter)
{
    doc_row(doc);
    put_process(doc, run, p);
    doc_put(doc, "tid", NULL, value_integer(t->tid));
    doc_put(doc, "role", NULL, value_text(thread_role_names[t->role]));
    doc_put(doc, "event", NULL, value_text(counter->event));
    doc_put(doc, "value", NULL, value_integer(counter->value));
}

static void put_each_count(struct doc *doc, const struct run *run)
{
    if (!doc_table(doc, "counters", IN_CSV))
        return;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
            for (size_t i = 0; i < t->counter_count; i++)
                put_count(doc, run, p, t, &t->counters[i]);
    if (doc_needs_header(doc))
        put_count(doc, run, run->processes, &blank_thread, &(struct counter){ 0 });
    doc_close(doc);
}

void counters_section(struct doc *doc, const struct analysis *analysis)
{
    const struct counters *c = analysis->counters;
    bool counts = false, refusals = false;

    for (const struct event_total *e = c->events; e < c->events + c->event_count; e++) {
        counts |= e->processes && is_news(doc, e);
        refusals |= e->refusal && is_news(doc, e);
    }
    if (!counts && !refusals && isnan(c->ipc) && c->slow_cause == SLOW_UNKNOWN)
        doc_for(doc, FOR_SCRIPTS);
    doc_section(doc, "counters", "Counters");
    doc_put(doc, "ipc", "Instructions per cycle (IPC)", value_ratio(c->ipc));
    doc_add(doc, "by rank, %s to %s", as_ratio(c->min_ipc).text, as_ratio(c->max_ipc).text);
    doc_put(doc, "min_ipc", NULL, value_ratio(c->min_ipc));
    doc_put(doc, "max_ipc", NULL, value_ratio(c->max_ipc));
    put_cause(doc, analysis);
    if (doc->detail != DETAIL_BRIEF)
        put_events(doc, analysis->run, c);
    else if (counts)
        say_totals(doc, c);
    if (counts)
        doc_explain(doc, "Counts include the spinning of a rank that waits.");
    for (const struct event_total *e = c->events; e < c->events + c->event_count; e++)
        if (e->refusal && is_news(doc, e))
            doc_say(doc, "%s was not counted%s: %s", e->name, e->processes ? " everywhere" : "", e->refusal);
    put_each_count(doc, analysis->run);
}
