/* Rules for how ranks were placed on nodes. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/rule_context.h"
#include "analyzer/rank_map/launch/map_launch.h"
#include "base/memory.h"
#include "launchers/common/secrets.h"

#include <stdlib.h>
#include <string.h>

#define AVOIDABLE_TRAFFIC_SHARE 0.2
#define LEAST_MAP_COST 0.02            /* a map is more trouble than an option */
#define SLOW_NETWORK_BYTES_PER_S 125e6 /* a rule of thumb */
#define SLOW_NETWORK_MESSAGE_S 50e-6   /* a rule of thumb */

/* Nodes whose grant is unknown count as equal. */
static double capacity_of(const struct rule_context *context, size_t node)
{
    return context->resources->total.grant.cpus > 0 ? context->resources->nodes[node].grant.cpus : 1;
}

/* What evening out would save: ranks beyond a node's CPUs take turns, and on a full node they work slower. */
static double cost_of_fullest(const struct rule_context *context, size_t node, double fair)
{
    const struct balance *balance = context->balance;
    const struct node_binding *bound = &context->binding->nodes[node];
    double ranks = (double)context->run->nodes[node].process_count, cost = 0;

    if (!(context->seconds >= 1) || balance->nodes[node].mean_useful_ns == UNKNOWN)
        return NAN;
    for (size_t i = 0; bound->workers > bound->room.cpus && i < bound->seat_count; i++)
        cost = fmax(cost, bound->seats[i].lost);
    cost = fmax(
        cost, share_of_run(context, (double)(balance->nodes[node].mean_useful_ns - balance->mean_useful_ns)));
    return fmin(cost, 1 - fair / ranks);
}

void rule_uneven_nodes(struct rule_context *context)
{
    const struct run *run = context->run;
    size_t fullest = 0, emptiest = 0;
    double capacity = 0;

    for (size_t i = 0; i < run->node_count; i++) {
        double filling = (double)run->nodes[i].process_count / capacity_of(context, i);

        capacity += capacity_of(context, i);
        if (filling > (double)run->nodes[fullest].process_count / capacity_of(context, fullest))
            fullest = i;
        if (filling < (double)run->nodes[emptiest].process_count / capacity_of(context, emptiest))
            emptiest = i;
    }
    size_t most = run->nodes[fullest].process_count, fewest = run->nodes[emptiest].process_count;
    double fair = ceil((double)run->process_count * capacity_of(context, fullest) / capacity);
    double equal = ceil((double)run->process_count / (double)run->node_count);

    if (!context->placement->modelled || (double)most <= fmax(fair, equal))
        return;
    struct finding *finding = finding_add(context, cost_of_fullest(context, fullest, fair));
    struct layout layout = layout_placed(context, (size_t)equal);

    finding_lead(finding, "The ranks were spread unevenly, with %zu on one node and %zu on another", most,
                 fewest);
    finding_say(finding,
                "%s ran on %s but %zu on %s, and the fuller node's ranks have less CPU, cache and memory "
                "bandwidth each.",
                as_count(most, "rank").text, run->nodes[fullest].host, fewest, run->nodes[emptiest].host);
    finding_advise(finding, "Start no more than %s on each node.", as_count(layout.per_node, "rank").text);
    layout_advise(context, finding, &layout);
}

static double point_to_point_share(const struct balance *balance)
{
    double share = 0;

    for (const struct call_total *call = balance->calls; call < balance->calls + balance->call_count; call++)
        if (call->kind == KIND_POINT || call->kind == KIND_WAIT || call->kind == KIND_POLL)
            share += call->share;
    return share;
}

static double messages_sent(const struct run *run)
{
    double messages = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        for (size_t i = 0; i < p->traffic_count; i++)
            messages += fmax((double)p->traffic[i].messages, 0);
    return messages;
}

/* Their part of the time lost in point-to-point calls, but no more than a slow network would take for them.
 */
static double cost_of_bytes(const struct rule_context *context, double avoidable)
{
    const struct run *run = context->run;
    const struct off_node *off = &context->placement->off_node;
    double lost = (1 - context->balance->communication_efficiency) * point_to_point_share(context->balance);
    double network_s =
        avoidable / (double)run->node_count / SLOW_NETWORK_BYTES_PER_S
        + messages_sent(run) * avoidable / off->total / (double)run->process_count * SLOW_NETWORK_MESSAGE_S;

    return context->seconds >= 1 && !isnan(lost)
               ? fmin(lost * avoidable / off->observed, network_s / context->seconds)
               : NAN;
}

static struct finding *add_off_node_traffic(struct rule_context *context, const char *better, double bytes)
{
    const struct off_node *off = &context->placement->off_node;
    struct finding *finding = finding_add(context, cost_of_bytes(context, off->observed - bytes));

    finding_lead(finding, "Ranks that talk to each other were placed on different nodes");
    finding_say(finding, "%s of the %s sent point to point left its node. Under %s %s would.",
                as_percent(off->observed / off->total).text, as_bytes(off->total).text, better,
                as_percent(bytes / off->total).text);
    return finding;
}

/* The line writes the map first, so that it names the hosts of whichever allocation it runs in. */
static void advise_map(struct rule_context *context, const char *format, const struct map_launch *launch,
                       double bytes)
{
    struct finding *finding = add_off_node_traffic(context, "a rank map that follows the traffic,", bytes);
    const char *command = keep(context, map_command(context->run, format, USUAL_MAP_PATH));

    finding_advise(finding,
                   "Launch with a rank map. It holds for this input, and for as many ranks on each node.");
    for (size_t i = 0; i < launch->notes.count; i++)
        finding_advise(finding, "%s", launch->notes.items[i]);
    if (launch->whole && !strstr(launch->line, HIDDEN_VALUE))
        finding->launch_line = must_format("%s >/dev/null && %s", command, launch->line);
    else
        finding_advise(finding, "In the job script, run `%s`, and then `%s`.", command, launch->line);
}

/* Returns whether it made the finding. */
static bool offer_map(struct rule_context *context, double to_beat)
{
    const struct off_node *off = &context->placement->off_node;
    const char *format = map_format_of(context->run);

    if (!format || !(off->observed > 0) || cost_of_bytes(context, off->observed) < LEAST_MAP_COST)
        return false; /* which spares the search */
    const struct rank_map *map = placement_map(context->placement, context->run, MAP_IF_QUICK);

    if (!map_beats(map, off, to_beat)
        || cost_of_bytes(context, off->observed - map->off_node_bytes) < LEAST_MAP_COST)
        return false;
    struct map_launch launch =
        map_launch_of(context->run, &(struct map_request){ .format = format, .path = USUAL_MAP_PATH });
    bool sound = !launch.refusal && !launch.drawback;

    if (sound)
        advise_map(context, format, &launch, map->off_node_bytes);
    map_launch_clear(&launch);
    return sound;
}

/* Whether block or cyclic placement would put more memory on a node than it has. */
static bool overfills_a_node(const struct rule_context *context, bool cyclic)
{
    const struct run *run = context->run;
    double *held = must_calloc(run->node_count, sizeof *held);
    bool overfills = false;

    for (size_t rank = 0; rank < run->process_count; rank++)
        held[cyclic ? rank % run->node_count
                    : (size_t)placement_model_node(context->placement, run, (int64_t)rank)] +=
            fmax((double)process_peak_bytes(&run->processes[rank]), 0);
    for (size_t i = 0; i < run->node_count; i++) {
        const struct node_resources *node = &context->resources->nodes[i];

        overfills |= node->grant.memory_bytes != UNKNOWN && held[i] > (double)node->grant.memory_bytes
                     && held[i] > (double)node->used_memory_bytes;
    }
    free(held);
    return overfills;
}

void rule_off_node_traffic(struct rule_context *context)
{
    const struct off_node *off = &context->placement->off_node;
    bool cyclic = off->cyclic < off->block;
    double best = cyclic ? off->cyclic : off->block, avoidable = off->observed - best;
    bool option_helps = avoidable > 0 && avoidable >= AVOIDABLE_TRAFFIC_SHARE * off->total
                        && context->placement->pattern != (cyclic ? PATTERN_CYCLIC : PATTERN_BLOCK)
                        && !overfills_a_node(context, cyclic);

    if (offer_map(context, option_helps ? best : off->observed) || !option_helps)
        return;
    struct finding *finding =
        add_off_node_traffic(context, cyclic ? "cyclic placement" : "block placement", best);
    struct layout layout = layout_placed(context, 0);

    finding_advise(finding, cyclic ? "Place the ranks round-robin across the nodes."
                                   : "Fill each node with consecutive ranks.");
    layout.cyclic = cyclic;
    layout.reorders = true;
    layout_advise(context, finding, &layout);
}
