#include "analyzer/scenario/scenario.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const resource_names[] = { "memory", "disk", NULL };
const char *const need_names[] = { "worker",         "master",         "shared", "global",
                                   "worker_startup", "master_startup", NULL };
const char *const surplus_policy_names[] = { "worker-first", "master-first", "global-first", "balanced",
                                             NULL };
const char *const parallel_policy_names[] = { "horizontal", "vertical", NULL };
const char *const preset_names[] = { "classic", "neutral", NULL };

const struct model_constants preset_constants[] = {
    [PRESET_CLASSIC] = { .logical_ratio = 0.625,
                         .memory_margin = 1.15,
                         .disk_margin = 1.1,
                         .worker_reserve = 58718336,
                         .master_reserve = 58718336,
                         .message_buffers = 128 * 1024,
                         .memory_margin_extra = MIB,
                         .prefer_sequential = true,
                         .host_classes = true },
    [PRESET_NEUTRAL] = { .logical_ratio = 1, .memory_margin = 1, .disk_margin = 1 },
};

struct scenario *scenario_new(enum preset preset)
{
    struct scenario *scenario = must_calloc(1, sizeof *scenario);
    int64_t startup = preset == PRESET_CLASSIC ? 8 * MIB : 0;

    scenario->name = must_format("scenario");
    scenario->max_procs = scenario->max_workers = UNLIMITED;
    scenario->limit[RESOURCE_MEMORY] = scenario->limit[RESOURCE_DISK] = UNLIMITED;
    scenario->needs[NEED_WORKER_STARTUP][RESOURCE_MEMORY] = (struct amount_range){ startup, startup };
    scenario->needs[NEED_MASTER_STARTUP][RESOURCE_MEMORY] = (struct amount_range){ startup, startup };
    scenario->model = preset_constants[preset];
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    if (!scenario)
        return;
    for (size_t i = 0; i < scenario->host_count; i++) {
        free(scenario->hosts[i].name);
        free(scenario->hosts[i].ranks);
    }
    free(scenario->hosts);
    free(scenario->name);
    free(scenario);
}

/* Room for one more item, in an array whose capacity is its count rounded up to a power of two. */
static void *grown(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : must_resize(items, 2 * count, size);
}

struct scenario_host *scenario_add_host(struct scenario *scenario, const char *name)
{
    scenario->hosts = grown(scenario->hosts, scenario->host_count, sizeof *scenario->hosts);
    struct scenario_host *host = &scenario->hosts[scenario->host_count++];

    *host = (struct scenario_host){ .name = must_format("%s", name) };
    return host;
}

void scenario_host_add_ranks(struct scenario_host *host, int64_t first, int64_t last)
{
    host->slots += last - first + 1;
    if (host->span_count && host->ranks[host->span_count - 1].last + 1 == first) {
        host->ranks[host->span_count - 1].last = last;
        return;
    }
    host->ranks = grown(host->ranks, host->span_count, sizeof *host->ranks);
    host->ranks[host->span_count++] = (struct rank_span){ first, last };
}

int rank_span_compare(const void *left, const void *right)
{
    return compare_amounts(((const struct rank_span *)left)->first, ((const struct rank_span *)right)->first);
}

int64_t *rank_spans_list(const struct rank_span *spans, int64_t count)
{
    int64_t *ranks = must_calloc((size_t)count, sizeof *ranks);

    for (int64_t listed = 0; listed < count; spans++)
        for (int64_t rank = spans->first; rank <= spans->last && listed < count; rank++)
            ranks[listed++] = rank;
    return ranks;
}

static int compare_host_names(const void *left, const void *right, void *hosts)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order =
        strcmp(((const struct scenario_host *)hosts)[a].name, ((const struct scenario_host *)hosts)[b].name);

    return order ? order : (a > b) - (a < b);
}

size_t *scenario_hosts_by_name(const struct scenario *scenario)
{
    size_t *order = must_calloc(scenario->host_count, sizeof *order);

    for (size_t i = 0; i < scenario->host_count; i++)
        order[i] = i;
    qsort_r(order, scenario->host_count, sizeof *order, compare_host_names, scenario->hosts);
    return order;
}
