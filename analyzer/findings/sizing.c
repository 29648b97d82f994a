/* Rules for a grant that does not suit the job. */
#include "analyzer/findings/rules.h"

#include <inttypes.h>

struct core_use {
    double granted, idle;
    bool confined; /* binding kept threads from cores that they could have used */
};

/* A core counts as used if a rank or working thread had it, and a spare hardware thread is not idle. */
static struct core_use count_idle(const struct inquiry *inquiry)
{
    struct core_use use = { 0 };

    for (size_t i = 0; i < inquiry->run->node_count; i++) {
        const struct node_binding *node = &inquiry->binding->nodes[i];
        double granted = inquiry->resources->nodes[i].grant.cores, workers = (double)node->workers;
        double used = node->seat_count ? fmin(workers, (double)node->seated.cores) : workers;
        double idle = isnan(granted) ? 0 : floor(fmax(granted - used, 0));

        use.granted += granted;
        use.idle += idle;
        use.confined |= idle > 0 && used < workers;
    }
    return use;
}

void rule_idle_cpus(struct inquiry *inquiry)
{
    struct core_use use = count_idle(inquiry);
    const struct resources *resources = inquiry->resources;
    bool requested = resources->nodes[0].grant.cpus_requested;

    if (!inquiry->placement->modelled || findings_find(inquiry->found, "singletons") || use.idle < 1
        || !(use.idle >= IDLE_CORES_SHARE * use.granted))
        return;
    struct finding *finding = finding_add(inquiry, use.idle / use.granted);

    finding->cost_s = NAN;
    finding_say(finding, "%.0f of the %g cores that the job %s had no rank or working thread.", use.idle,
                use.granted, requested ? "was granted" : "could have used");
    finding->severity = requested ? SEVERITY_WARNING : SEVERITY_NOTE;
    if (!requested) /* nobody was charged for them */
        finding->cost_share = finding->cost_core_hours = NAN;
    if (use.confined) {
        finding_advise(finding, "Bind ranks and threads so that they reach these cores.");
        finding_trace(inquiry, finding, "uneven-nodes ranks-share-cpu threads-share-cpu smt-sharing");
        return;
    }
    finding_advise(finding, "If the program scales, start more ranks or threads: %g in all.",
                   floor(use.granted));
    if (requested && !resources->no_request && resources->request.slurm)
        finding_advise(finding,
                       "Otherwise, unless other steps or the job's memory need the room, ask Slurm for "
                       "`--ntasks=%" PRId64 " --cpus-per-task=%" PRId64 "`.",
                       resources->request.ranks, resources->request.cpus_per_rank);
    else if (requested)
        finding_advise(finding, "Otherwise ask for %g.", ceil(use.granted - use.idle));
}

static void advise_more_memory(const struct inquiry *inquiry, struct finding *finding,
                               const struct node_resources *node)
{
    const struct resources *resources = inquiry->resources;
    bool slurm = inquiry->run->nodes[0].scheduler_cpus != UNKNOWN;

    if (!node->grant.memory_requested || (!resources->no_request && resources->request.needs_whole_node))
        finding_advise(finding, "Spread the ranks over more nodes, or use nodes with more memory.");
    else if (slurm && !resources->no_request)
        finding_advise(finding, "Ask Slurm for `--mem=%" PRId64 "M`, or spread the ranks over more nodes.",
                       resources->request.memory_bytes >> 20);
    else if (slurm)
        finding_advise(finding, "Ask Slurm for more with `--mem`, or spread the ranks over more nodes.");
    else
        finding_advise(finding, "Raise the cgroup's limit (`docker run --memory`, Kubernetes "
                                "`limits.memory`), or run fewer ranks a node.");
}

/* A job that is killed for its memory can grow much between its last record and its end. */
void rule_memory_near_limit(struct inquiry *inquiry)
{
    const struct resources *resources = inquiry->resources;
    const struct node_status *trend = &inquiry->status->nodes[inquiry->status->tightest_node];
    bool filling = inquiry->run->state != RUN_FINISHED && trend->full_in_ns != UNKNOWN
                   && share_of_run(inquiry, (double)trend->full_in_ns) <= MEMORY_FULL_SOON_SHARE;
    int64_t index = filling ? (int64_t)inquiry->status->tightest_node : resources->fullest_node;
    size_t nodes = 0;

    if (index == UNKNOWN || !(filling || resources->nodes[index].used_memory_share >= MEMORY_NEAR_SHARE))
        return;
    const struct node_resources *node = &resources->nodes[index];
    struct finding *finding = finding_add(inquiry, NAN);

    for (size_t i = 0; i < resources->node_count; i++)
        nodes += i != (size_t)index && resources->nodes[i].used_memory_share >= MEMORY_NEAR_SHARE;
    finding->severity = inquiry->run->state == RUN_INCOMPLETE ? SEVERITY_CRITICAL : SEVERITY_WARNING;
    finding_say(finding, "On %s, the ranks' peaks add up to %s, %s of the %s that %s.",
                inquiry->run->nodes[index].host, as_bytes((double)node->used_memory_bytes).text,
                as_percent(node->used_memory_share).text, as_bytes((double)node->grant.memory_bytes).text,
                node->grant.memory_requested ? "the job was granted" : "the node has");
    if (filling)
        finding_say(finding, "Memory was climbing by %s a second, enough to reach that in %s.",
                    as_bytes(trend->growth_bytes_per_s).text, as_duration(trend->full_in_ns).text);
    if (nodes)
        finding_say(finding, "So it is on %s.", as_count(nodes, "other node").text);
    advise_more_memory(inquiry, finding, node);
}

/* A note: it delays the job in the queue and may be billed, but does not slow it. */
void rule_memory_overrequested(struct inquiry *inquiry)
{
    const struct resources *resources = inquiry->resources;

    if (resources->no_request || resources->fullest_node == UNKNOWN)
        return;
    const struct node_resources *node = &resources->nodes[resources->fullest_node];
    const struct request *request = &resources->request;

    if (!node->grant.memory_requested || !request->slurm || node->used_memory_share > 1 - MEMORY_UNUSED_SHARE
        || (double)node->headroom_memory_bytes < MEMORY_UNUSED_BYTES)
        return;
    struct finding *finding = finding_add(inquiry, NAN);
    bool per_cpu = request->memory_per_cpu_bytes != UNKNOWN;

    finding_say(finding, "The fullest node, %s, used %s of the %s that it was granted.",
                inquiry->run->nodes[resources->fullest_node].host,
                as_bytes((double)node->used_memory_bytes).text,
                as_bytes((double)node->grant.memory_bytes).text);
    if (resources->total.headroom_memory_bytes != UNKNOWN)
        finding_say(finding, "The job held %s for %s without using it.",
                    as_bytes((double)resources->total.headroom_memory_bytes).text,
                    as_duration(inquiry->balance->elapsed_ns).text);
    finding_advise(finding, "Ask Slurm for `%s=%" PRId64 "M`: a smaller request starts sooner.",
                   per_cpu ? "--mem-per-cpu" : "--mem",
                   (per_cpu ? request->memory_per_cpu_bytes : request->memory_bytes) >> 20);
}
