#include "report/text/balance.h"

#include "base/units.h"
#include "report/table.h"

#include <math.h>
#include <string.h>

#define BAR_WIDTH 40
#define POOR 0.8 /* the POP project's line for an efficiency that needs attention */

/* Rows of a table of ranks or nodes, by enum detail. */
static const size_t most_rows[] = { 4, 64, SIZE_MAX };

const char *text_why_no_balance(const struct run *run, const struct balance *balance)
{
    if (run->source != SOURCE_COLLECTOR)
        return "an imported run has no MPI times";
    if (balance->basis == BASIS_NO_TIMES)
        return "no rank had left MPI_Init";
    if (balance->basis == BASIS_NO_OVERLAP)
        return "the ranks were last seen too far apart to be compared";
    return isnan(balance->load_balance) ? "no rank spent any time outside MPI" : NULL;
}

static void print_unknown(FILE *out, const struct run *run, const struct balance *balance)
{
    text_wrap(out, "  ", "Load balance is unknown: %s.", text_why_no_balance(run, balance));
    if (run->source != SOURCE_COLLECTOR && !isnan(balance->cpu_evenness))
        text_wrap(
            out, "  ",
            "The mean process has %s of the busiest one's CPU time. That evenness proves little: a rank "
            "that waits in MPI spins, and so uses as much CPU time as one that works.",
            as_percent(balance->cpu_evenness).text);
}

static void add_figure(struct table *table, const char *name, double figure)
{
    table_text(table, name);
    table_text(table, as_ratio(figure).text);
    table_style(table, figure < POOR ? STYLE_WARNING : STYLE_BOLD);
}

static void print_efficiencies(FILE *out, const struct run *run, const struct balance *balance, bool brief)
{
    struct table *table = table_new("<||<");

    add_figure(table, "Parallel efficiency", balance->parallel_efficiency);
    table_cell(table, "the mean rank was outside MPI for %s of %s", as_duration(balance->mean_useful_ns).text,
               as_duration(balance->elapsed_ns).text);
    add_figure(table, "  Load balance", balance->load_balance);
    if (brief && run->node_count > 1)
        table_cell(table, "%s between nodes, %s within; perfect balance saves %s",
                   as_ratio(balance->between_nodes).text, as_ratio(balance->within_nodes).text,
                   as_duration(balance->saving_ns).text);
    else
        table_cell(table, "perfect balance would save %s", as_duration(balance->saving_ns).text);
    if (!brief && run->node_count > 1) {
        add_figure(table, "    between nodes", balance->between_nodes);
        table_cell(table, "the busiest is %s", run->nodes[balance->slowest_node].host);
        add_figure(table, "    within nodes", balance->within_nodes);
        table_end_row(table);
    }
    add_figure(table, "  Communication efficiency", balance->communication_efficiency);
    table_cell(table, "even the busiest rank lost %s",
               as_duration(balance->elapsed_ns - balance->max_useful_ns).text);
    table_print(table, out, 2);
}

static void print_caveats(FILE *out, const struct analysis *analysis)
{
    const struct balance *balance = analysis->balance;

    if (balance->too_short)
        text_wrap(out, "  ", "Under 1 s is too short to judge: these figures are mostly noise.");
    if (balance->basis == BASIS_COMMON_WINDOW)
        text_wrap(out, "  ",
                  "Ranks were last seen at different moments, so this covers the first %s, which all "
                  "of them reached.",
                  as_duration(balance->elapsed_ns).text);
    if ((int64_t)balance->measured < analysis->tree->ranks)
        text_wrap(out, "  ", "This covers only %zu of %s; the others left no times.", balance->measured,
                  as_count((size_t)analysis->tree->ranks, "rank").text);
    if (balance->contended && !balance->too_short)
        text_wrap(out, "  ",
                  "Ranks were waiting for a CPU for %s of their time, which inflates both their useful and "
                  "their MPI times.",
                  as_percent(balance->cpu_wait_share).text);
    if (balance->uncertain)
        text_wrap(out, "  ",
                  "Uncertain: the program polls with pauses that may be work or waiting. They count as work "
                  "here; as waiting, load balance would be %s and parallel efficiency %s.",
                  as_ratio(balance->polling_load_balance).text,
                  as_ratio(balance->polling_parallel_efficiency).text);
}

static void print_moving(FILE *out, const struct balance *balance)
{
    const struct balance_timeline *timeline = &balance->timeline;

    if (balance->too_short)
        return;
    if (timeline->moves)
        text_wrap(out, "  ",
                  "The busiest rank changes over time: step by step, load balance is %s. So %s of what reads "
                  "as communication is waiting for other ranks.",
                  as_ratio(timeline->load_balance).text, as_duration(timeline->moving_ns).text);
    else if (balance->waits_in_turn)
        text_wrap(out, "  ",
                  "Every rank spent at least %s in barriers and small collectives. That is waiting for other "
                  "ranks, not transfer, though it reads as communication.",
                  as_duration(balance->least_sync_wait_ns).text);
}

static void add_bar(struct table *table, int64_t useful_ns, int64_t mpi_ns, int64_t elapsed_ns)
{
    char bar[BAR_WIDTH + 1] = { 0 };

    if (useful_ns != UNKNOWN && elapsed_ns > 0) {
        double scale = BAR_WIDTH / (double)elapsed_ns;

        memset(bar, '.', (size_t)lround(fmin(scale * (double)(useful_ns + mpi_ns), BAR_WIDTH)));
        memset(bar, '#', (size_t)lround(fmin(scale * (double)useful_ns, BAR_WIDTH)));
    }
    table_text(table, bar);
}

static void add_rank(struct table *table, const struct analysis *analysis, size_t process, const char *remark)
{
    const struct balance *balance = analysis->balance;
    const struct process *p = &analysis->run->processes[process];
    struct rank_balance times = balance->ranks[process];
    bool differ = balance->max_useful_ns > balance->min_useful_ns;

    table_text(table, as_integer(p->rank).text);
    table_text(table, analysis->run->nodes[p->node].host);
    table_text(table, as_seconds(times.useful_ns).text);
    table_text(table, as_seconds(times.mpi_ns).text);
    table_text(table, as_ratio(analysis->counters->ranks[process].ipc).text);
    add_bar(table, times.useful_ns, times.mpi_ns, balance->elapsed_ns);
    if (differ && (process == balance->slowest || process == balance->fastest))
        remark = process == balance->slowest ? "slowest" : "fastest";
    table_text(table, remark);
}

/* So many of the slowest and of the fastest, and the median between them. */
static void add_extremes(struct table *table, const struct analysis *analysis, size_t slowest, size_t fastest)
{
    const struct balance *balance = analysis->balance;

    for (size_t i = 0; i < balance->measured; i++)
        if (i < slowest || i == balance->measured / 2 || i + fastest >= balance->measured)
            add_rank(table, analysis, balance->order[i], i == balance->measured / 2 ? "median" : "");
}

static void print_ranks(FILE *out, const struct analysis *analysis, enum detail detail)
{
    struct table *table = table_new("Rank|<Host|Useful (s)|MPI (s)|?IPC|<# useful  . in MPI|<");
    size_t count = analysis->run->process_count, slowest = detail == DETAIL_BRIEF ? 2 : 10;

    if (detail != DETAIL_BRIEF)
        fputc('\n', out);
    if (count > most_rows[detail])
        add_extremes(table, analysis, slowest, slowest / 2);
    for (size_t i = 0; count <= most_rows[detail] && i < count; i++)
        add_rank(table, analysis, i, "");
    table_print(table, out, 2);
    if (count > most_rows[detail] && detail == DETAIL_USUAL)
        text_line(out, "  These are the extremes of %zu ranks; --all shows every one.", count);
}

static void print_nodes(FILE *out, const struct analysis *analysis)
{
    struct table *table = table_new("<Node|Ranks|Mean useful (s)|Most (s)|<");

    for (size_t i = 0; i < analysis->run->node_count; i++) {
        struct node_balance times = analysis->balance->nodes[i];

        table_text(table, analysis->run->nodes[i].host);
        table_cell(table, "%zu", analysis->run->nodes[i].process_count);
        table_text(table, as_seconds(times.mean_useful_ns).text);
        table_text(table, as_seconds(times.max_useful_ns).text);
        add_bar(table, times.mean_useful_ns, 0, analysis->balance->elapsed_ns);
    }
    fputc('\n', out);
    table_print(table, out, 2);
}

static char tenths(double share)
{
    return isnan(share) ? '-' : "0123456789"[(int)fmin(10 * share + 1e-9, 9)];
}

static void print_timeline(FILE *out, const struct balance_timeline *timeline)
{
    char useful[TIMELINE_STEPS + 1] = { 0 }, even[TIMELINE_STEPS + 1] = { 0 };

    for (size_t i = 0; i < timeline->step_count; i++) {
        useful[i] = tenths(timeline->steps[i].mean_useful);
        even[i] = tenths(timeline->steps[i].load_balance);
    }
    text_heading(out, "Over time");
    text_line(out, "  Useful share  %s", useful);
    text_line(out, "  Load balance  %s", even);
    text_wrap(out, "  ",
              "A digit is a step of %s, in tenths: 9 is 0.9 or more. Step by step, load balance is %s.",
              as_duration(timeline->step_ns).text, as_ratio(timeline->load_balance).text);
}

void text_balance(FILE *out, const struct analysis *analysis, enum detail detail)
{
    const struct run *run = analysis->run;
    const struct balance *balance = analysis->balance;

    text_heading(out, "Balance");
    if (text_why_no_balance(run, balance)) {
        print_unknown(out, run, balance);
        return;
    }
    print_efficiencies(out, run, balance, detail == DETAIL_BRIEF);
    print_caveats(out, analysis);
    print_moving(out, balance);
    print_ranks(out, analysis, detail);
    if (detail == DETAIL_BRIEF)
        return;
    if (run->node_count > 1 && run->node_count < run->process_count && run->node_count <= most_rows[detail])
        print_nodes(out, analysis);
    if (balance->timeline.step_count > 1 && balance->measured > 1)
        print_timeline(out, &balance->timeline);
}
