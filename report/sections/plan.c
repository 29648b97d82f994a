#include "report/sections/plan.h"

#include "base/memory.h"
#include "base/ranges.h"

#include <inttypes.h>
#include <stdlib.h>

#define USUAL_HOSTS 20
#define CRUMBS_BYTES (1 << 20) /* less than this is only what rounding left over */

static struct label bytes(int64_t amount)
{
    return as_bytes((double)amount);
}

static const char *master_host(const struct plan *plan)
{
    return plan->scenario->hosts[plan->master_host].name;
}

char *plan_summary(const struct plan *plan)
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
    char *what = limited
                     ? must_format("%s (%s per host)", bound_names[plan->bound], bytes(plan->limit[r]).text)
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

static char *bound_sentence(const struct plan *plan)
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

static char *format_ranks(const struct rank_span *spans, int64_t count, size_t limit)
{
    int64_t *ranks = rank_spans_list(spans, count);
    char *text = ranklist_format(ranks, (size_t)count, limit);

    free(ranks);
    return text;
}

/* `inf`, or a limit that is not set, is unknown. */
static int64_t limit_of(int64_t limit)
{
    return limit == UNLIMITED ? UNKNOWN : limit;
}

static struct value limit(struct value value)
{
    return shown_as(value, value_is_known(&value) ? NULL : "no limit");
}

static void put_involved(struct doc *doc, const struct plan *plan)
{
    if (plan->procs && doc_is(doc, FOR_PEOPLE))
        doc_put(doc, NULL, "Ranks",
                value_taken(format_ranks(plan->involved, plan->procs, 2 * RANKLIST_SHORT)));
    if (!doc_list(doc, "ranks_involved", true))
        return;
    for (size_t i = 0; i < plan->involved_count; i++)
        for (int64_t rank = plan->involved[i].first; rank <= plan->involved[i].last; rank++)
            doc_element(doc, value_rank(rank));
    doc_close(doc);
}

void put_plan_outcome(struct doc *doc, const struct plan *plan, const char *label)
{
    doc_put(doc, "mode", NULL, value_text(plan_mode_names[plan->mode]));
    doc_put(doc, "summary", label, value_taken(plan_summary(plan)));
    doc_put(doc, "limited_by", NULL, value_text(bound_names[plan->bound]));
    doc_put(doc, "reason", "Limited by", value_taken(bound_sentence(plan)));
    doc_put(doc, "procs", NULL, value_integer(plan->procs));
    doc_put(doc, "hosts_used", NULL, value_count(plan->hosts_used));
    doc_object(doc, "procs_per_host", true);
    for (size_t i = 0; i < plan->scenario->host_count; i++)
        if (plan->hosts[i].procs)
            doc_put(doc, plan->scenario->hosts[i].name, NULL, value_integer(plan->hosts[i].procs));
    doc_close(doc);
    put_involved(doc, plan);
    if (doc_object(doc, "missing", plan->mode == PLAN_REFUSED)) {
        doc_put(doc, "resource", NULL, value_text(resource_names[plan->missing_resource]));
        doc_put(doc, "bytes", NULL, value_byte_sum(plan->missing_bytes));
        doc_close(doc);
    }
}

static struct label need_words(struct amount_range need)
{
    if (need.max == UNLIMITED)
        return need.min ? as_label("%s or more", bytes(need.min).text) : as_label("any");
    if (need.min == need.max)
        return need.max ? bytes(need.min) : as_label("none");
    return as_label("%s to %s", bytes(need.min).text, bytes(need.max).text);
}

static bool uses(const struct scenario *scenario, enum resource r)
{
    for (int need = 0; need < NEED_COUNT; need++)
        if (scenario->needs[need][r].max)
            return true;
    return r == RESOURCE_MEMORY;
}

/* UNKNOWN for a need that has no grant of its own. */
static int64_t granted(const struct plan *plan, enum need need, enum resource r)
{
    const struct plan_grant *grant = &plan->grant[r];
    const int64_t amounts[] = {
        [NEED_MASTER] = grant->master, [NEED_WORKER] = grant->worker, [NEED_SHARED] = grant->shared
    };

    return plan->mode == PLAN_REFUSED || need > NEED_SHARED ? UNKNOWN : amounts[need];
}

static void put_need_row(struct doc *doc, const struct plan *plan, enum need need, const char *title)
{
    static const char *const labels[][2] = { { "Memory needed", "Memory granted" },
                                             { "Disk needed", "Disk granted" } };
    const struct amount_range *ranges = plan->scenario->needs[need];
    bool included = need == NEED_GLOBAL && plan->mode != PLAN_REFUSED;

    if (need > NEED_MASTER && !ranges[RESOURCE_MEMORY].max && !ranges[RESOURCE_DISK].max)
        return;
    doc_row(doc);
    doc_put(doc, NULL, "", value_text(title));
    for (enum resource r = 0; r < RESOURCE_COUNT && uses(plan->scenario, r); r++) {
        doc_put(doc, NULL, labels[r][0], shown_as(value_bytes(ranges[r].min), need_words(ranges[r]).text));
        doc_put(doc, NULL, labels[r][1],
                shown_as(value_bytes(granted(plan, need, r)), included ? "included" : NULL));
    }
}

/* The scenario's own words, which only the plan's page repeats to people. */
static void put_task(struct doc *doc, const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;

    doc_object(doc, "task", true);
    for (int need = 0; need < NEED_COUNT; need++) {
        doc_object(doc, need_names[need], true);
        for (int r = 0; r < RESOURCE_COUNT; r++) {
            doc_object(doc, resource_names[r], true);
            doc_put(doc, "min_bytes", NULL, value_bytes(scenario->needs[need][r].min));
            doc_put(doc, "max_bytes", NULL, value_bytes(limit_of(scenario->needs[need][r].max)));
            doc_close(doc);
        }
        doc_close(doc);
    }
    doc_put(doc, "max_workers", "Most workers", limit(value_integer(limit_of(scenario->max_workers))));
    doc_put(doc, "memory_policy", "Spare memory",
            value_text(surplus_policy_names[scenario->surplus_policy[RESOURCE_MEMORY]]));
    doc_put(doc, "disk_policy", "Spare disk",
            value_text(surplus_policy_names[scenario->surplus_policy[RESOURCE_DISK]]));
    doc_put(doc, "parallel_policy", "Parallel policy",
            value_text(parallel_policy_names[scenario->parallel_policy]));
    doc_close(doc);
    doc_object(doc, "limits", true);
    doc_put(doc, "procs", "Most processes", limit(value_integer(limit_of(scenario->max_procs))));
    doc_put(doc, "memory_bytes", "Most memory per host",
            limit(value_bytes(limit_of(plan->limit[RESOURCE_MEMORY]))));
    doc_put(doc, "disk_bytes", "Most disk per host",
            limit(value_bytes(limit_of(plan->limit[RESOURCE_DISK]))));
    doc_close(doc);
    doc_put(doc, "logical_ratio", "Memory that counts",
            shown_as(value_percent(scenario->model.logical_ratio),
                     as_label("%g%%", 100 * scenario->model.logical_ratio).text));
}

void put_plan_grant(struct doc *doc, const struct plan *plan)
{
    if (doc_table(doc, "grant", FOR_PEOPLE)) {
        put_need_row(doc, plan, NEED_MASTER, "master");
        put_need_row(doc, plan, NEED_WORKER, "each worker");
        put_need_row(doc, plan, NEED_GLOBAL, "  global, divided among them");
        put_need_row(doc, plan, NEED_SHARED, "shared, a copy in each process");
        put_need_row(doc, plan, NEED_MASTER_STARTUP, "master's start-up");
        put_need_row(doc, plan, NEED_WORKER_STARTUP, "each worker's start-up");
        doc_close(doc);
    }
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        for (enum need need = 0; need <= NEED_SHARED; need++)
            doc_put(doc, as_label("%s_%s_bytes", need_names[need], resource_names[r]).text, NULL,
                    value_bytes(granted(plan, need, r)));
    if (doc_is(doc, IN_JSON))
        put_task(doc, plan);
}

/* A grant such as "2 B" looks like a mistake. */
static void say_master_starved(struct doc *doc, const struct plan *plan, enum resource r)
{
    const struct amount_range need = plan->scenario->needs[NEED_MASTER][r];
    const enum surplus_policy policy = plan->scenario->surplus_policy[r];

    if (need.min == 0 && need.max >= CRUMBS_BYTES && plan->grant[r].master < CRUMBS_BYTES
        && (policy == POLICY_WORKER_FIRST || policy == POLICY_GLOBAL_FIRST) && plan->grant[r].worker > 0)
        doc_say(doc,
                "The master gets %s of %s because it has no minimum, and `%s` serves the workers before it. "
                "Set `task.master.%s.min` if it needs more.",
                bytes(plan->grant[r].master).text, resource_names[r], surplus_policy_names[policy],
                resource_names[r]);
}

static void say_notes(struct doc *doc, const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    const struct plan_grant *memory = &plan->grant[RESOURCE_MEMORY];

    for (enum resource r = 0; r < RESOURCE_COUNT && plan->hosts_used > 1; r++)
        if (!plan->grant[r].worker_at_max)
            doc_say(doc, "All workers get the same %s, and %s has the least to give them.", resource_names[r],
                    scenario->hosts[plan->grant[r].tightest_host].name);
    for (enum resource r = 0; r < RESOURCE_COUNT && plan->mode != PLAN_REFUSED; r++)
        say_master_starved(doc, plan, r);
    if (plan->mode == PLAN_SEQUENTIAL)
        doc_say(doc, "The one process holds both the master's grant and the worker's.");
    if (plan->mode == PLAN_SEQUENTIAL && memory->master_overhead)
        doc_say(doc, "Start-up and reserves take another %s of memory.", bytes(memory->master_overhead).text);
    else if (memory->master_overhead || memory->worker_overhead)
        doc_say(doc, "Start-up and reserves take another %s of memory for the master and %s for a worker.",
                bytes(memory->master_overhead).text, bytes(memory->worker_overhead).text);
    if (scenario->model.logical_ratio < 1)
        doc_say(doc,
                "Only %g%% of a host's memory counts as available (model.logical_ratio). `model: neutral` "
                "counts all of it, and sets nothing aside.",
                100 * scenario->model.logical_ratio);
}

static void put_host(struct doc *doc, const struct plan *plan, size_t index)
{
    static const char *const labels[] = { "Memory taken", "Disk taken" };
    static const char *const keys[][3] = { { "memory_bytes", "available_memory_bytes",
                                             "committed_memory_bytes" },
                                           { "disk_bytes", "available_disk_bytes", "committed_disk_bytes" } };
    const struct scenario_host *host = &plan->scenario->hosts[index];
    const struct plan_host *planned = &plan->hosts[index];
    /* The capacity counts parallel processes, and a refused master's host cannot run even one alone. */
    int64_t room = plan->mode == PLAN_REFUSED && index == plan->master_host ? 0 : planned->capacity;

    doc_row(doc);
    doc_put(doc, "name", "Host", value_text(host->name));
    doc_put(doc, "master", doc_is(doc, IN_PAGE) ? "Master" : NULL,
            shown_as(value_flag(index == plan->master_host), index == plan->master_host ? NULL : ""));
    doc_put(doc, "slots", NULL, value_integer(host->slots));
    doc_put(doc, "cores", NULL, value_integer(host->cores));
    doc_put(doc, "procs", "Slots used",
            shown_as(value_integer(planned->procs),
                     as_label("%" PRId64 " of %" PRId64, planned->procs, host->slots).text));
    doc_put(doc, "capacity", "Room for", shown_as(value_integer(planned->capacity), as_integer(room).text));
    doc_put(doc, "limited_by", "Set by", value_text(bound_names[planned->bound]));
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        struct label taken =
            as_label("%s of %s", bytes(planned->committed[r]).text, bytes(planned->available[r]).text);
        bool used = uses(plan->scenario, r);

        doc_put(doc, keys[r][0], used && doc_is(doc, IN_PAGE) ? (r ? "Disk" : "Memory") : NULL,
                value_bytes(host->size[r]));
        doc_put(doc, keys[r][1], NULL, value_bytes(planned->available[r]));
        doc_put(doc, keys[r][2], used ? labels[r] : NULL,
                shown_as(value_bytes(planned->committed[r]), taken.text));
    }
    if (doc_is(doc, FOR_PEOPLE))
        doc_put(doc, NULL, "Ranks", value_taken(format_ranks(host->ranks, planned->procs, RANKLIST_SHORT)));
}

void put_plan(struct doc *doc, const struct plan *plan)
{
    size_t count = plan->scenario->host_count, shown = doc_rows(doc, count, 0, USUAL_HOSTS);
    bool refused = plan->mode == PLAN_REFUSED;
    char *summary = plan_summary(plan);

    doc_title(doc, plan->scenario->name);
    doc_put(doc, "name", NULL, value_text(plan->scenario->name));
    doc_put(doc, "slots", NULL, value_integer(plan->slots));
    doc_headline(doc, refused ? STYLE_CRITICAL : STYLE_PLAIN, summary);
    free(summary);
    put_plan_outcome(doc, plan, NULL);

    doc_section(doc, "grant", refused ? "Needs" : "Grant");
    put_plan_grant(doc, plan);
    say_notes(doc, plan);

    doc_section(doc, "hosts", "Hosts");
    doc_table(doc, "hosts", EVERYWHERE);
    for (size_t i = 0; i < shown; i++)
        put_host(doc, plan, i);
    doc_close(doc);
    doc_left_out(doc, count - shown, "host");
    doc_explain(doc, "What is taken includes overheads, and is set against what the host has available.");

    if (doc_is(doc, IN_PAGE)) {
        doc_section(doc, "task", "Policies and limits");
        put_task(doc, plan);
    }
}
