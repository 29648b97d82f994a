/* The rule for GPUs that were granted and not used. */
#include "analyzer/findings/advice/ask.h"
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/rules/devices/gpu_shared.h"
#include "base/memory.h"

#include <sys/param.h>

#define BARELY_BUSY_SHARE 0.05
#define LONG_ENOUGH_S 10 /* to judge utilization: a driver's start alone takes seconds */
#define PAST_SETUP_S 600 /* a job that has not finished may only be reading its input */

struct idleness {
    size_t granted, unused, barely_used;
    double most_busy;       /* of the barely used */
    struct node_gpus first; /* the first node that has unused ones */
    size_t nodes;           /* with unused ones */
};

/* Of the window, if that is shorter than the watch: a long start-up has a finding of its own. */
static double busy_share(const struct rule_context *context, const struct node_gpus *gpus,
                         const struct gpu *gpu)
{
    const double busy = gpu_utilization(gpus, gpu);

    return isnan(busy) ? NAN : fmax(busy, share_of_run(context, (double)gpu->busy_ns));
}

static struct idleness idleness_of(const struct rule_context *context)
{
    const struct run *run = context->run;
    struct idleness idleness = { 0 };

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct node_gpus gpus = node_gpus_of(run, node);
        const device_set unused = gpus.granted & gpus.idle;

        idleness.granted += set_count(gpus.granted);
        idleness.unused += set_count(unused);
        if (unused && !idleness.nodes++)
            idleness.first = gpus;
        EACH_DEVICE (i, context->seconds >= LONG_ENOUGH_S ? gpus.granted & ~unused : 0) {
            const double busy = busy_share(context, &gpus, &node->gpus[i]);

            idleness.barely_used += busy < BARELY_BUSY_SHARE;
            idleness.most_busy =
                busy < BARELY_BUSY_SHARE ? fmax(idleness.most_busy, busy) : idleness.most_busy;
        }
    }
    return idleness;
}

static bool ranks_see_none_of(const struct run *run, const struct node_gpus *gpus, device_set set)
{
    for (size_t i = 0; i < gpus->node->process_count; i++)
        if (rank_gpus_of(gpus, &run->processes[gpus->node->processes[i]]).visible & set)
            return false;
    return true;
}

static void say_unused(struct rule_context *context, struct finding *finding, const struct idleness *idleness)
{
    const struct node_gpus *gpus = &idleness->first;
    const device_set unused = gpus->granted & gpus->idle;
    const bool one = set_count(unused) == 1;

    finding_say(finding, "No rank %s %s %s on %s.",
                ranks_see_none_of(context->run, gpus, unused) ? "could see" : "used", one ? "GPU" : "GPUs",
                keep(context, gpu_numbers(gpus->node, unused)), gpus->node->host);
    if (idleness->nodes > 1)
        finding_say(finding, "GPUs went unused on %s too.", as_count(idleness->nodes - 1, "other node").text);
}

/* Whether each of the node's ranks had a GPU to itself, chosen in a way that would serve more ranks too. */
static bool has_gpu_per_rank(const struct run *run, const struct node *node, size_t per_node)
{
    const struct node_gpus gpus = node_gpus_of(run, node);
    device_set visible = 0, first_visible = rank_gpus_of(&gpus, &run->processes[node->processes[0]]).visible;
    size_t ranks[RUN_MAX_DEVICES];

    for (size_t i = 0; i < node->process_count; i++)
        visible |= rank_gpus_of(&gpus, &run->processes[node->processes[i]]).visible;
    return set_count(gpus.granted) == per_node && !gpus.partitioned
           && count_ranks_on_gpus(run, &gpus, ranks) == 1
           && set_count(gpus.granted & ~gpus.idle) == node->process_count
           && (visible != first_visible || !(gpus.granted & ~visible));
}

/* How ranks choose their GPUs is left alone: hiding GPUs would break a program that counts on seeing all. */
static void advise_rank_per_gpu(struct rule_context *context, struct finding *finding, size_t per_node)
{
    const struct run *run = context->run;
    size_t cores = SIZE_MAX;
    bool possible = context->placement->modelled && context->groups->count == 1;

    for (size_t i = 0; possible && i < run->node_count; i++) {
        possible = has_gpu_per_rank(run, &run->nodes[i], per_node);
        cores = MIN(cores, context->binding->nodes[i].room.cores / per_node);
    }
    struct layout layout = layout_fitted(context);

    if (!possible || cores < layout.had_threads) {
        finding_advise(finding, "To use them, start a rank for each GPU and let it see that GPU.");
        return;
    }
    struct launch_line line = line_open(run);

    layout.ranks = per_node * run->node_count;
    layout.per_node = per_node;
    layout.regular = layout.moves = true;
    layout.hardware_threads = false;
    layout.stride = cores;
    layout.per_numa = 0;
    finding_advise(finding,
                   "To use them, start a rank for each GPU, %zu in all, if the program can run on that many.",
                   layout.ranks);
    line_lay_out(&line, &layout);
    finding_launch(finding, &line);
}

static void advise(struct rule_context *context, struct finding *finding, const struct idleness *idleness)
{
    const struct resources *resources = context->resources;

    if (context->by_row[ROW_gpu_shared]) {
        advise_spreading_gpus(context, finding);
    } else if (idleness->unused + idleness->barely_used == idleness->granted) {
        finding_advise(finding,
                       "Check that the program was built for GPUs and is told to use them. If it has "
                       "little work for them, run it on nodes without GPUs.");
    } else if (!idleness->unused) {
        finding_advise(finding, "Check that each rank works on a GPU of its own, and not only opens it.");
    } else {
        const char *ask = ask_phrase(context, ASK_GPUS);

        if (ask && resources->request.gpus_per_node < (int64_t)set_count(idleness->first.granted))
            finding_advise(finding, "Unless other job steps use them, ask %s.", ask);
        else
            finding_advise(finding, "Unless other job steps use them, ask for fewer GPUs.");
        advise_rank_per_gpu(context, finding, set_count(idleness->first.granted));
    }
}

static struct label which_gpus(size_t some, size_t all)
{
    if (some < all)
        return as_label("%zu of the job's %zu GPUs", some, all);
    return all == 1 ? as_label("The job's GPU") : as_label("All %zu of the job's GPUs", all);
}

void rule_gpu_idle(struct rule_context *context)
{
    const struct run *run = context->run;
    const struct idleness idleness = idleness_of(context);
    const size_t wasted = idleness.unused + idleness.barely_used;

    if (!wasted || context->resources->ranks_missing || context->by_row[ROW_singletons]
        || (run->state != RUN_FINISHED && context->seconds < PAST_SETUP_S))
        return;
    struct finding *finding = finding_add(context, (double)wasted / (double)idleness.granted);

    finding->cost_s = finding->cost_core_hours = NAN;
    finding->severity = finding->severity == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING;
    finding->headline = must_format("%s %s.", which_gpus(wasted, idleness.granted).text,
                                    idleness.barely_used ? "did next to no work" : "sat idle");
    if (idleness.first.node)
        say_unused(context, finding, &idleness);
    if (idleness.barely_used)
        finding_say(finding, "%s ran kernels for at most %s of the run.",
                    as_count(idleness.barely_used, idleness.unused ? "other GPU" : "GPU").text,
                    as_percent(idleness.most_busy).text);
    advise(context, finding, &idleness);
    context->explaining_ratio = 0; /* its cost is of the grant, and that of its cause is of the time */
}
