/* Rules for a grant that does not suit the job. */
#include "analyzer/findings/advice/ask.h"
#include "analyzer/resources/cores.h"
#include "base/memory.h"

#include <stdlib.h>

#define IDLE_CORES_SHARE 0.25
#define MEMORY_NEAR_SHARE 0.9
#define MEMORY_FULL_SOON_SHARE 0.25
#define MEMORY_UNUSED_SHARE 0.75
#define MEMORY_UNUSED_BYTES (1024.0 * 1024 * 1024)

struct core_use {
    double granted, idle;
    bool confined; /* binding kept threads from cores that they could have used */
};

/* The CPUs that a node's ranks wanted, if some had work besides that of their threads in the window. */
static double cpus_with_other_work(const struct run *run, const struct node *node)
{
    double wanted = 0;
    bool any = false;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        any |= has_other_work(p);
        wanted += fmax(1, (double)cpus_wanted(p));
    }
    return any ? wanted : 0;
}

/* A core counts as used if a rank, working thread or child had it, and a spare hardware thread is not idle.
 */
static struct core_use count_idle(const struct rule_context *context)
{
    struct core_use use = { 0 };

    for (size_t i = 0; i < context->run->node_count; i++) {
        const struct node_binding *node = &context->binding->nodes[i];
        double granted = context->resources->nodes[i].grant.cores, workers = (double)node->workers;
        double used = node->seat_count ? fmin(workers, (double)node->seated.cores) : workers;

        used = fmax(used, cpus_with_other_work(context->run, &context->run->nodes[i]));
        double idle = isnan(granted) ? 0 : floor(fmax(granted - used, 0));

        use.granted += granted;
        use.idle += idle;
        use.confined |= idle > 0 && used < workers;
    }
    return use;
}

/* Most sites charge such a job for its GPUs, and more ranks would have to share those. */
static void say_cores_come_with_gpus(struct finding *finding)
{
    finding->severity = SEVERITY_NOTE;
    finding_say(finding, "That is usual where the work runs on GPUs.");
    finding_advise(
        finding, "Keep the ranks per GPU. If the program also has work for the CPUs, give it more threads.");
}

void rule_idle_cpus(struct rule_context *context)
{
    struct core_use use = count_idle(context);
    const struct resources *resources = context->resources;
    bool requested = resources->nodes[0].grant.cpus_requested;

    if (!context->placement->modelled || context->by_row[ROW_singletons] || use.idle < 1
        || !(use.idle >= IDLE_CORES_SHARE * use.granted)
        || (resources->uses_gpus && !requested && !use.confined))
        return;
    struct finding *finding = finding_add(context, use.idle / use.granted);

    finding->cost_s = NAN;
    finding_say(finding, "%.0f of the %g cores that the job %s had no rank or working thread.", use.idle,
                use.granted, requested ? "was granted" : "could have used");
    finding->severity = requested ? SEVERITY_WARNING : SEVERITY_NOTE;
    if (!requested) /* nobody was charged for them */
        finding->cost_share = finding->cost_core_hours = NAN;
    if (use.confined) {
        finding_advise(finding, "Bind ranks and threads so that they reach these cores.");
        return;
    }
    context->causes = 0;
    if (resources->uses_gpus)
        say_cores_come_with_gpus(finding);
    else
        finding_advise(finding, "If the program scales, start more ranks or threads: %g in all.",
                       floor(use.granted));
    const char *ask = requested ? ask_phrase(context, ASK_CPUS) : NULL;

    if (ask)
        finding_advise(finding, "Otherwise, unless other steps or the job's memory need the room, ask %s.",
                       ask);
    else if (requested)
        finding_advise(finding, "Otherwise ask for %g.", ceil(use.granted - use.idle));
}

/* Steps count from 0. Slurm's own, such as the batch script, have numbers near 2^32. */
static bool follows_a_step(const struct run *run)
{
    const char *step = run_setting(run, "SLURM_STEP_ID");
    const int64_t number = step ? strtoll(step, NULL, 10) : 0;

    return number > 0 && number < INT32_MAX;
}

void rule_idle_nodes(struct rule_context *context)
{
    const struct resources *resources = context->resources;
    const size_t used = context->run->node_count;

    if (resources->idle.count <= 0)
        return;
    const size_t idle = (size_t)resources->idle.count;
    struct finding *finding =
        finding_add(context, resources->idle_cores / (resources->idle_cores + resources->total.grant.cores));

    finding->cost_s = NAN;
    finding->cost_core_hours = finding->cost_share * resources->granted_core_hours;
    finding->severity = finding->severity == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING;
    finding->headline = must_format(
        "%zu of the allocation's %zu nodes ran no rank%s.", idle, idle + used,
        follows_a_step(context->run) ? " of this launch, though other job steps may have used them" : "");
    finding_say(finding, "The ranks ran on %zu of %zu nodes, which left %s without one.", used, idle + used,
                as_count((size_t)resources->idle.cpus, "CPU").text);
    finding_say(finding, "%s, so other job steps may have used them.",
                follows_a_step(context->run) ? "This was not the job's first step"
                                             : "Only this launch was recorded");
    const char *ask = ask_phrase(context, ASK_NODES);

    finding_advise(finding, "If none did, ask %s, or start ranks on every node.",
                   ask ? ask : as_label("for %s", as_count(used, "node").text).text);
}

static void advise_more_memory(struct rule_context *context, struct finding *finding,
                               const struct node_resources *node)
{
    const struct resources *resources = context->resources;
    const struct scheduler *scheduler = scheduler_of(context->run);
    const char *ask = ask_phrase(context, ASK_MEMORY);

    if (!node->grant.memory_requested || (!resources->no_request && resources->request.needs_whole_node))
        finding_advise(finding, "Spread the ranks over more nodes, or use nodes with more memory.");
    else if (ask)
        finding_advise(finding, "Ask %s, or spread the ranks over more nodes.", ask);
    else if (scheduler)
        finding_advise(finding, "Ask %s for more memory, or spread the ranks over more nodes.",
                       scheduler->name);
    else
        finding_advise(finding, "Raise the cgroup's limit (`docker run --memory`, Kubernetes "
                                "`limits.memory`), or run fewer ranks per node.");
}

/* A job that is killed for its memory can grow much between its last record and its end. */
void rule_memory_near_limit(struct rule_context *context)
{
    const struct resources *resources = context->resources;
    const struct node_status *trend = &context->status->nodes[context->status->tightest_node];
    bool filling = context->run->state != RUN_FINISHED && trend->full_in_ns != UNKNOWN
                   && share_of_run(context, (double)trend->full_in_ns) <= MEMORY_FULL_SOON_SHARE;
    int64_t index = filling ? (int64_t)context->status->tightest_node : resources->fullest_node;
    size_t nodes = 0;

    if (context->ending->cause == END_OUT_OF_MEMORY) /* incomplete-run says so */
        return;
    if (index == UNKNOWN || !(filling || resources->nodes[index].used_memory_share >= MEMORY_NEAR_SHARE))
        return;
    const struct node_resources *node = &resources->nodes[index];
    struct finding *finding = finding_add(context, NAN);

    for (size_t i = 0; i < resources->node_count; i++)
        nodes += i != (size_t)index && resources->nodes[i].used_memory_share >= MEMORY_NEAR_SHARE;
    finding->severity = context->run->state == RUN_INCOMPLETE && context->ending->cause == END_UNKNOWN
                            ? SEVERITY_CRITICAL
                            : SEVERITY_WARNING;
    finding_say(finding, "On %s, the ranks' peaks add up to %s, %s of the %s that %s.",
                context->run->nodes[index].host, as_bytes((double)node->used_memory_bytes).text,
                as_percent(node->used_memory_share).text, as_bytes((double)node->grant.memory_bytes).text,
                node->grant.memory_requested ? "the job was granted" : "the node has");
    if (filling)
        finding_say(finding, "Memory was climbing by %s per second, enough to reach that in %s.",
                    as_bytes(trend->growth_bytes_per_s).text, as_duration(trend->full_in_ns).text);
    if (nodes)
        finding_say(finding, "The same is true of %s.", as_count(nodes, "other node").text);
    advise_more_memory(context, finding, node);
}

/* A note: it delays the job in the queue and may be billed, but does not slow it. */
void rule_memory_overrequested(struct rule_context *context)
{
    const struct resources *resources = context->resources;

    if (resources->no_request || resources->fullest_node == UNKNOWN)
        return;
    const struct node_resources *node = &resources->nodes[resources->fullest_node];
    const struct request *request = &resources->request;
    const char *ask = ask_phrase(context, ASK_MEMORY);

    if (!node->grant.memory_requested || !ask || node->used_memory_share > 1 - MEMORY_UNUSED_SHARE
        || (double)node->headroom_memory_bytes < MEMORY_UNUSED_BYTES || request->guessed
        || request->memory_bytes >= node->grant.memory_bytes)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding_say(finding, "The fullest node, %s, used %s of the %s that it was granted.",
                context->run->nodes[resources->fullest_node].host,
                as_bytes((double)node->used_memory_bytes).text,
                as_bytes((double)node->grant.memory_bytes).text);
    if (resources->total.headroom_memory_bytes != UNKNOWN)
        finding_say(finding, "The job held %s for %s without using it.",
                    as_bytes((double)resources->total.headroom_memory_bytes).text,
                    as_duration(context->balance->elapsed_ns).text);
    finding_advise(finding, "Ask %s: a smaller request starts sooner.", ask);
}
