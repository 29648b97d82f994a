/* Rules for how ranks were placed on nodes. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/rule_context.h"

#define AVOIDABLE_TRAFFIC_SHARE 0.2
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

void rule_off_node_traffic(struct rule_context *context)
{
    const struct off_node *off = &context->placement->off_node;
    bool cyclic = off->cyclic < off->block;
    double best = cyclic ? off->cyclic : off->block, avoidable = off->observed - best;

    if (!(avoidable > 0 && avoidable >= AVOIDABLE_TRAFFIC_SHARE * off->total)
        || context->placement->pattern == (cyclic ? PATTERN_CYCLIC : PATTERN_BLOCK))
        return;
    struct finding *finding = finding_add(context, cost_of_bytes(context, avoidable));
    struct layout layout = layout_placed(context, 0);

    finding_lead(finding, "Ranks that talk to each other were placed on different nodes");
    finding_say(finding, "%s of the %s sent point to point left its node. Under %s placement %s would.",
                as_percent(off->observed / off->total).text, as_bytes(off->total).text,
                cyclic ? "cyclic" : "block", as_percent(best / off->total).text);
    finding_advise(finding, cyclic ? "Place the ranks round-robin across the nodes."
                                   : "Fill each node with consecutive ranks.");
    layout.cyclic = cyclic;
    layout.reorders = true;
    layout_advise(context, finding, &layout);
}
