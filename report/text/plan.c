#include "report/text/plan.h"

#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "base/units.h"
#include "report/table.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HOSTS_SHOWN = 20 };

static struct label bytes(int64_t amount)
{
    return as_bytes((double)amount);
}

static const char *master_host(const struct plan *plan)
{
    return plan->scenario->hosts[plan->master_host].name;
}

char *plan_outcome_sentence(const struct plan *plan)
{
    size_t hosts = plan->scenario->host_count;

    if (plan->mode == PLAN_REFUSED)
        return must_format("refused: %s needs %s more %s to run the task", master_host(plan),
                           as_bytes(plan->missing_bytes).text, resource_names[plan->missing_resource]);
    if (plan->mode == PLAN_SEQUENTIAL)
        return must_format("sequential: 1 process on %s is both master and worker", master_host(plan));
    return must_format("%" PRId64 " processes (the master and %s) on %s%s%s", plan->procs,
                       as_count((size_t)plan->procs - 1, "worker").text,
                       plan->hosts_used < hosts ? as_integer((int64_t)plan->hosts_used).text : "",
                       plan->hosts_used < hosts ? " of " : "", as_count(hosts, "host").text);
}

static char *shortage_sentence(const struct plan *plan)
{
    enum resource r =
        plan->bound == BOUND_MEMORY || plan->bound == BOUND_MEMORY_LIMIT ? RESOURCE_MEMORY : RESOURCE_DISK;
    bool limited = plan->bound == BOUND_MEMORY_LIMIT || plan->bound == BOUND_DISK_LIMIT;
    char *what = limited ? must_format("%s (%s a host)", bound_names[plan->bound], bytes(plan->limit[r]).text)
                         : must_format("%s", resource_names[r]);
    char *sentence;

    if (plan->mode == PLAN_REFUSED)
        sentence = must_format("%s: the %s available on the master's host cannot hold even one process as "
                               "both master and worker",
                               what, bytes(plan->hosts[plan->master_host].available[r]).text);
    else
        sentence = must_format("%s: it leaves no room for one more process on %s with free slots", what,
                               as_count(plan->bound_hosts, "host").text);
    free(what);
    return sentence;
}

char *plan_bound_sentence(const struct plan *plan)
{
    switch (plan->bound) {
    case BOUND_SLOTS:
        return must_format("slots: every one is in use");
    case BOUND_PROCS_LIMIT:
        return must_format("limits.procs: at most %s", as_count((size_t)plan->procs, "process").text);
    case BOUND_MAX_WORKERS:
        return must_format("task.max_workers: at most %s", as_count((size_t)plan->procs - 1, "worker").text);
    case BOUND_PREFER_SEQUENTIAL:
        return must_format("model.prefer_sequential: a master with only one worker could run, and a single "
                           "process replaces them");
    default:
        return shortage_sentence(plan);
    }
}

static void need_cell(struct table *table, struct amount_range need)
{
    if (need.max == UNLIMITED && !need.min)
        table_text(table, "any");
    else if (need.max == UNLIMITED)
        table_cell(table, "%s or more", bytes(need.min).text);
    else if (need.min == need.max)
        table_text(table, need.max ? bytes(need.min).text : "none");
    else
        table_cell(table, "%s to %s", bytes(need.min).text, bytes(need.max).text);
}

static bool is_needed(const struct scenario *scenario, enum need need)
{
    return scenario->needs[need][RESOURCE_MEMORY].max || scenario->needs[need][RESOURCE_DISK].max;
}

static bool uses(const struct scenario *scenario, enum resource r)
{
    for (int need = 0; need < NEED_COUNT; need++)
        if (scenario->needs[need][r].max)
            return true;
    return r == RESOURCE_MEMORY;
}

static void grant_row(struct table *table, const struct plan *plan, const char *title, enum need need)
{
    table_text(table, title);
    for (enum resource r = 0; r < RESOURCE_COUNT && uses(plan->scenario, r); r++) {
        const struct plan_grant *grant = &plan->grant[r];
        const int64_t granted[] = {
            [NEED_MASTER] = grant->master, [NEED_WORKER] = grant->worker, [NEED_SHARED] = grant->shared
        };

        need_cell(table, plan->scenario->needs[need][r]);
        if (need == NEED_GLOBAL)
            table_text(table, plan->mode == PLAN_REFUSED ? "" : "included");
        else
            table_text(table, plan->mode == PLAN_REFUSED ? "" : bytes(granted[need]).text);
    }
    table_end_row(table);
}

void text_plan_grant(FILE *out, const struct plan *plan)
{
    struct table *table = table_new("<|Memory needed|?Granted|?Disk needed|?Granted");

    grant_row(table, plan, "master", NEED_MASTER);
    grant_row(table, plan, "each worker", NEED_WORKER);
    if (is_needed(plan->scenario, NEED_GLOBAL))
        grant_row(table, plan, "  global, divided among them", NEED_GLOBAL);
    if (is_needed(plan->scenario, NEED_SHARED))
        grant_row(table, plan, "shared, a copy in each process", NEED_SHARED);
    table_print(table, out, 2);
}

static void print_notes(FILE *out, const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    const struct plan_grant *memory = &plan->grant[RESOURCE_MEMORY];

    for (enum resource r = 0; r < RESOURCE_COUNT && plan->hosts_used > 1; r++)
        if (!plan->grant[r].worker_at_max)
            text_wrap(out, "  ", "All workers get the same %s, and %s has the least to give them.",
                      resource_names[r], scenario->hosts[plan->grant[r].tightest_host].name);
    if (plan->mode == PLAN_SEQUENTIAL && memory->master_overhead)
        text_wrap(out, "  ", "Start-up and reserves take another %s of memory.",
                  bytes(memory->master_overhead).text);
    else if (memory->master_overhead || memory->worker_overhead)
        text_wrap(out, "  ",
                  "Start-up and reserves take another %s of memory for the master and %s for a worker.",
                  bytes(memory->master_overhead).text, bytes(memory->worker_overhead).text);
    if (scenario->model.logical_ratio < 1)
        text_wrap(out, "  ",
                  "Only %g%% of a host's memory counts as available (model.logical_ratio). `model: neutral` "
                  "counts all of it, and sets nothing aside.",
                  100 * scenario->model.logical_ratio);
}

static char *format_ranks(const struct rank_span *spans, int64_t count, size_t limit)
{
    int64_t *ranks = rank_spans_list(spans, count);
    char *text = ranklist_format(ranks, (size_t)count, limit);

    free(ranks);
    return text;
}

static void host_row(struct table *table, const struct plan *plan, size_t index)
{
    const struct scenario_host *host = &plan->scenario->hosts[index];
    const struct plan_host *planned = &plan->hosts[index];
    char *ranks = format_ranks(host->ranks, planned->procs, RANKLIST_SHORT);

    table_text(table, host->name);
    table_cell(table, "%" PRId64 " of %" PRId64, planned->procs, host->slots);
    table_cell(table, "%" PRId64 " (%s)", planned->capacity, bound_names[planned->bound]);
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        if (uses(plan->scenario, r))
            table_cell(table, "%s of %s", bytes(planned->committed[r]).text,
                       bytes(planned->available[r]).text);
        else
            table_text(table, "");
    }
    table_text(table, ranks);
    free(ranks);
}

static void print_hosts(FILE *out, const struct plan *plan, bool all)
{
    struct table *table = table_new("<Host|Slots used|<Room for|Memory taken|?Disk taken|?<Ranks");
    size_t count = plan->scenario->host_count, shown = all || count <= HOSTS_SHOWN ? count : HOSTS_SHOWN;

    text_heading(out, "Hosts");
    for (size_t i = 0; i < shown; i++)
        host_row(table, plan, i);
    table_print(table, out, 2);
    if (shown < count)
        text_line(out, "  and %s; --all lists them", as_count(count - shown, "more host").text);
}

void text_plan_ranks(FILE *out, const struct plan *plan, const char *lead)
{
    char *ranks = format_ranks(plan->involved, plan->procs, 2 * RANKLIST_SHORT);

    text_line(out, "%s%s", lead, ranks);
    free(ranks);
}

void text_plan(FILE *out, const struct plan *plan, bool all_hosts)
{
    char *outcome = plan_outcome_sentence(plan), *bound = plan_bound_sentence(plan);
    bool refused = plan->mode == PLAN_REFUSED;

    text_styled(out, STYLE_BOLD, "%s", plan->scenario->name);
    fputc('\n', out);
    text_item(out, refused ? STYLE_CRITICAL : STYLE_PLAIN, "  Plan        ", "%s", outcome);
    text_wrap(out, "  Limited by  ", "%s", bound);
    if (!refused)
        text_plan_ranks(out, plan, "  Ranks       ");
    free(outcome);
    free(bound);

    text_heading(out, refused ? "Needs" : "Grant");
    text_plan_grant(out, plan);
    print_notes(out, plan);
    print_hosts(out, plan, all_hosts);
}
