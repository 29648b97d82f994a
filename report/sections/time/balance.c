/* Efficiencies, a bar per rank, and balance over time. */
#include "analyzer/groups/groups.h"
#include "analyzer/verdict.h"
#include "report/sections/shared.h"
#include "report/sections/time/account.h"
#include "report/sections/time/brief.h"

#define POOR 0.8  /* the POP project's line for an efficiency that needs attention */
#define EVEN 0.98 /* from this load balance on, a brief report has no bars */
#define BRIEF_ROWS 4
#define USUAL_ROWS 64

static struct value efficiency(double figure)
{
    return styled(value_ratio(figure), figure < POOR ? STYLE_WARNING : STYLE_BOLD);
}

static void say_unknown(struct doc *doc, const struct analysis *analysis)
{
    doc_say(doc, "Load balance is unknown: %s.", why_no_balance(analysis));
    if (analysis->run->source != SOURCE_COLLECTOR && !isnan(analysis->balance->cpu_evenness))
        doc_say(doc,
                "The mean process has %s of the busiest one's CPU time. That evenness proves little: a rank "
                "that waits in MPI spins, and so uses as much CPU time as one that works.",
                as_percent(analysis->balance->cpu_evenness).text);
}

static void put_efficiencies(struct doc *doc, const struct run *run, const struct balance *b)
{
    bool by_node = run->node_count > 1 && b->measured, brief = doc->detail == DETAIL_BRIEF;

    doc_put(doc, "parallel_efficiency", "Parallel efficiency", efficiency(b->parallel_efficiency));
    doc_add(doc, "the mean rank was outside MPI for %s of %s", as_duration(b->mean_useful_ns).text,
            as_duration(b->elapsed_ns).text);
    doc_put(doc, "load_balance", "  Load balance", efficiency(b->load_balance));
    if (by_node && brief)
        doc_add(doc, "%s between nodes, %s within; ", as_ratio(b->between_nodes).text,
                as_ratio(b->within_nodes).text);
    doc_add(doc, "perfect balance saves %s", as_duration(b->saving_ns).text);
    doc_put(doc, "between_nodes", by_node && !brief ? "    between nodes" : NULL,
            efficiency(b->between_nodes));
    if (by_node && !brief)
        doc_add(doc, "the busiest is %s", run->nodes[b->slowest_node].host);
    doc_put(doc, "within_nodes", by_node && !brief ? "    within nodes" : NULL, efficiency(b->within_nodes));
    doc_put(doc, "communication_efficiency", "  Communication efficiency",
            efficiency(b->communication_efficiency));
    doc_add(doc, "even the busiest rank lost %s", as_duration(b->elapsed_ns - b->max_useful_ns).text);
}

static void put_basis(struct doc *doc, const struct run *run, const struct balance *b)
{
    doc_put(doc, "basis", NULL, value_text(balance_basis_names[b->basis]));
    doc_put(doc, "measured_ranks", NULL, value_count(b->measured));
    doc_put(doc, "elapsed_s", NULL, value_duration(b->elapsed_ns));
    doc_put(doc, "too_short", NULL, value_flag(b->too_short));
    doc_put(doc, "mean_useful_s", NULL, value_duration(b->mean_useful_ns));
    doc_put(doc, "median_useful_s", NULL, value_duration(b->median_useful_ns));
    doc_put(doc, "min_useful_s", NULL, value_duration(b->min_useful_ns));
    doc_put(doc, "max_useful_s", NULL, value_duration(b->max_useful_ns));
    doc_put(doc, "saving_s", NULL, value_duration(b->saving_ns));
    doc_put(doc, "slowest_rank", NULL, rank_at(run, b->slowest, b->measured));
    doc_put(doc, "fastest_rank", NULL, rank_at(run, b->fastest, b->measured));
    doc_put(doc, "uncertain", NULL, value_flag(b->uncertain));
    doc_put(doc, "polling_load_balance", NULL, value_ratio(b->polling_load_balance));
    doc_put(doc, "polling_parallel_efficiency", NULL, value_ratio(b->polling_parallel_efficiency));
    doc_put(doc, "mean_sync_wait_s", NULL, value_duration(b->mean_sync_wait_ns));
    doc_put(doc, "least_sync_wait_s", NULL, value_duration(b->least_sync_wait_ns));
    doc_put(doc, "cpu_wait_share", NULL, value_percent(b->cpu_wait_share));
    doc_put(doc, "cpu_evenness", NULL, value_percent(b->cpu_evenness));
}

static void say_caveats(struct doc *doc, const struct balance *b, int64_t ranks)
{
    if (b->too_short)
        doc_say(doc, "Under 1 s is too short to judge: these figures are mostly noise.");
    if (b->basis == BASIS_COMMON_WINDOW)
        doc_say(doc,
                "Ranks were last seen at different moments, so this covers the first %s, which all of them "
                "reached.",
                as_duration(b->elapsed_ns).text);
    if ((int64_t)b->measured < ranks)
        doc_say(doc, "This covers only %zu of %s; the others left no times.", b->measured,
                as_count((size_t)ranks, "rank").text);
    if (b->contended && !b->too_short)
        doc_say(doc,
                "Ranks were waiting for a CPU for %s of their time, which inflates both their useful and "
                "their MPI times.",
                as_percent(b->cpu_wait_share).text);
    if (b->uncertain)
        doc_say(doc,
                "Uncertain: the program polls with pauses that may be work or waiting. They count as work "
                "here; as waiting, load balance would be %s and parallel efficiency %s.",
                as_ratio(b->polling_load_balance).text, as_ratio(b->polling_parallel_efficiency).text);
    if (b->timeline.moves && !b->too_short)
        doc_say(doc,
                "The busiest rank changes over time: step by step, load balance is %s. So %s of what reads "
                "as communication is waiting for other ranks.",
                as_ratio(b->timeline.load_balance).text, as_duration(b->timeline.moving_ns).text);
    else if (b->waits_in_turn && !b->too_short)
        doc_say(doc,
                "Every rank spent at least %s in barriers and small collectives. That is waiting for other "
                "ranks, not transfer, though it reads as communication.",
                as_duration(b->least_sync_wait_ns).text);
}

static struct value bar(const struct balance *b, int64_t useful_ns, int64_t mpi_ns)
{
    double whole = useful_ns != UNKNOWN && b->elapsed_ns > 0 ? (double)b->elapsed_ns : NAN;

    return value_bar((double)useful_ns / whole, (double)mpi_ns / whole);
}

static void put_rank_bar(struct doc *doc, const struct analysis *analysis, size_t process, const char *remark)
{
    const struct balance *b = analysis->balance;
    const struct process *p = &analysis->run->processes[process];
    struct rank_balance times = b->ranks[process];
    const struct rank_groups *groups = analysis->groups;

    if (groups->count > 1 && groups->items[groups->of_process[process]].name)
        remark = groups->items[groups->of_process[process]].name;
    else if (b->max_useful_ns > b->min_useful_ns && (process == b->slowest || process == b->fastest))
        remark = process == b->slowest ? "busiest" : "least busy";
    doc_row(doc);
    doc_put(doc, NULL, "Rank", value_integer(p->rank));
    doc_put(doc, NULL, "Host", value_text(analysis->run->nodes[p->node].host));
    doc_put(doc, NULL, "Useful (s)", value_seconds(times.useful_ns));
    doc_put(doc, NULL, "MPI (s)", value_seconds(times.mpi_ns));
    doc_put(doc, NULL, "IPC", value_ratio(analysis->counters->ranks[process].ipc));
    doc_put(doc, NULL, "# useful  . in MPI", bar(b, times.useful_ns, times.mpi_ns));
    doc_put(doc, NULL, "", value_text(remark));
}

/* Every rank, or if they are too many the busiest few, the median and half as many of the least busy. */
static void put_rank_bars(struct doc *doc, const struct analysis *analysis)
{
    const struct balance *b = analysis->balance;
    size_t count = analysis->run->process_count, busiest = doc->detail == DETAIL_BRIEF ? 2 : 10;
    bool all = doc_rows(doc, count, BRIEF_ROWS, USUAL_ROWS) == count;

    if ((doc->detail == DETAIL_BRIEF && b->load_balance >= EVEN) || !doc_table(doc, "bars", IN_TEXT))
        return;
    for (size_t i = 0; all && i < count; i++)
        put_rank_bar(doc, analysis, i, "");
    for (size_t i = 0; !all && i < b->measured; i++)
        if (i < busiest || i == b->measured / 2 || i + busiest / 2 >= b->measured)
            put_rank_bar(doc, analysis, b->order[i], i == b->measured / 2 ? "median" : "");
    doc_close(doc);
    if (!all)
        doc_explain(doc, "These are the extremes of %zu ranks; --all shows every one.", count);
}

void put_node_balance(struct doc *doc, const struct analysis *analysis, size_t node)
{
    struct node_balance times = analysis->balance->nodes[node];

    doc_put(doc, "host", "Node", value_text(analysis->run->nodes[node].host));
    doc_put(doc, "processes", "Ranks", value_count(analysis->run->nodes[node].process_count));
    doc_put(doc, "mean_useful_s", "Mean useful (s)", value_seconds(times.mean_useful_ns));
    doc_put(doc, "max_useful_s", "Most (s)", value_seconds(times.max_useful_ns));
    doc_put(doc, NULL, "", bar(analysis->balance, times.mean_useful_ns, 0));
}

static void put_nodes(struct doc *doc, const struct analysis *analysis)
{
    size_t count = analysis->run->node_count;
    bool telling =
        count > 1 && count < analysis->run->process_count && doc_rows(doc, count, 0, USUAL_ROWS) == count;

    if (!doc_table(doc, "nodes", telling ? IN_TEXT | IN_CSV : IN_CSV))
        return;
    for (size_t i = 0; i < count; i++) {
        doc_row(doc);
        put_node_balance(doc, analysis, i);
    }
    doc_close(doc);
}

static void put_step(struct doc *doc, const struct run *run, const struct balance_timeline *timeline,
                     int64_t i)
{
    const struct balance_step *step = &timeline->steps[i];

    doc_row(doc);
    doc_put(doc, "from_s", NULL, value_duration(i * timeline->step_ns));
    doc_put(doc, "to_s", NULL, value_duration((i + 1) * timeline->step_ns));
    doc_put(doc, "mean_useful", NULL, value_percent(step->mean_useful));
    doc_put(doc, "min_useful", NULL, value_percent(step->min_useful));
    doc_put(doc, "max_useful", NULL, value_percent(step->max_useful));
    doc_put(doc, "load_balance", NULL, value_ratio(step->load_balance));
    doc_put(doc, "busiest_rank", NULL, rank_at(run, step->busiest, step->max_useful > 0));
}

static void put_timeline(struct doc *doc, const struct run *run, const struct balance_timeline *timeline)
{
    if (!doc_object(doc, "timeline",
                    timeline->step_count || doc_is(doc, IN_CSV))) /* a CSV keeps its header */
        return;
    doc_put(doc, "step_s", NULL, value_duration(timeline->step_ns));
    doc_put(doc, "load_balance", NULL, value_ratio(timeline->load_balance));
    doc_put(doc, "moving_s", NULL, value_duration(timeline->moving_ns));
    doc_put(doc, "moves", NULL, value_flag(timeline->moves));
    if (doc_table(doc, "steps", IN_JSON) || doc_table(doc, "timeline", IN_CSV)) {
        for (size_t i = 0; i < timeline->step_count || doc_needs_header(doc); i++)
            put_step(doc, run, timeline, (int64_t)i);
        doc_close(doc);
    }
    doc_close(doc);
}

static char tenths(double share)
{
    return isnan(share) ? '-' : "0123456789"[(int)fmin(10 * share + 1e-9, 9)];
}

static void draw_timeline(struct doc *doc, const struct balance_timeline *timeline)
{
    char useful[TIMELINE_STEPS + 1] = { 0 }, even[TIMELINE_STEPS + 1] = { 0 };

    for (size_t i = 0; i < timeline->step_count; i++) {
        useful[i] = tenths(timeline->steps[i].mean_useful);
        even[i] = tenths(timeline->steps[i].load_balance);
    }
    doc_heading(doc, "Over time");
    doc_put(doc, NULL, "Useful share", value_code(useful));
    doc_put(doc, NULL, "Load balance", value_code(even));
    doc_say(doc, "A digit is a step of %s, in tenths: 9 is 0.9 or more. Step by step, load balance is %s.",
            as_duration(timeline->step_ns).text, as_ratio(timeline->load_balance).text);
}

void balance_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct balance *b = analysis->balance;

    doc_section(doc, "balance", "Balance");
    if (why_no_balance(analysis)) {
        say_unknown(doc, analysis);
        doc_chart(doc, "rank-times");
        doc_for(doc, FOR_SCRIPTS);
    }
    put_efficiencies(doc, run, b);
    doc_explain(
        doc, "Load balance is the mean rank's useful time over the busiest's, and communication efficiency "
             "the busiest's over the run's. Parallel efficiency is their product.");
    put_basis(doc, run, b);
    say_caveats(doc, b, analysis->tree->ranks);
    say_efficiency_caveats(doc, analysis);
    doc_chart(doc, "rank-times");
    put_rank_bars(doc, analysis);
    put_nodes(doc, analysis);
    put_timeline(doc, run, &b->timeline);
    if (doc_is(doc, IN_TEXT) && doc->detail != DETAIL_BRIEF && b->timeline.step_count > 1 && b->measured > 1)
        draw_timeline(doc, &b->timeline);
    if (doc->detail == DETAIL_BRIEF) {
        say_phases_in_brief(doc, analysis);
        say_groups_in_brief(doc, analysis);
    }
}
