/* Rules for the fast network cards: InfiniBand, RoCE and Slingshot. Ordinary Ethernet often leads to another
 * network, and which card TCP took does not show. */
#include "analyzer/devices/nics.h"
#include "analyzer/findings/rules/device_advice.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define PRESSING_COMMUNICATION 0.2         /* of the run; with less, a better network gains little */
#define TELLING_BYTES (64.0 * 1024 * 1024) /* sent by a node's ranks to other nodes */
#define BYPASSED_RATIO 0.1                 /* of those, that its fast cards carried */

static struct finding *add_network_finding(struct rule_context *context)
{
    struct finding *finding = finding_add(context, NAN);

    if (1 - context->balance->communication_efficiency >= PRESSING_COMMUNICATION)
        finding->severity = SEVERITY_WARNING;
    return finding;
}

/* A near card with the fewest ranks so far, or any if none is near. */
static size_t choose_nic(const struct nearness *near, const struct process *p, device_set usable,
                         size_t load[RUN_MAX_DEVICES])
{
    const device_set close = near_devices(near, p, usable);

    return take_least_loaded(close ? close : usable, load);
}

/* UCX wants a port too, and only cards of the mlx5 driver are known to have just one. */
static bool can_be_named(const struct nic *nic)
{
    const char *start = nic->kind == NIC_SLINGSHOT ? "cxi" : "mlx5_";

    return nic->name && strncmp(nic->name, start, strlen(start)) == 0;
}

static void list_choices(const struct run *run, const struct node *node, struct cpulists *lists,
                         struct words *names)
{
    const struct nearness near = nearness_of_nics(run, node, lists);
    const device_set usable = node_nics_of(run, node).usable;
    size_t load[RUN_MAX_DEVICES] = { 0 };

    for (size_t i = 0; usable && i < node->process_count; i++) {
        const struct nic *nic =
            &node->nics[choose_nic(&near, &run->processes[node->processes[i]], usable, load)];

        if (!can_be_named(nic)) {
            words_free(names);
            return;
        }
        words_add(names, "%s%s", nic->name, nic->kind == NIC_SLINGSHOT ? "" : ":1");
    }
}

/* Cray's MPI refuses to start under this policy if a rank spans NUMA domains. */
static bool ranks_keep_to_domains(const struct rule_context *context)
{
    for (size_t i = 0; i < context->binding->node_count; i++) {
        const struct node_binding *node = &context->binding->nodes[i];

        for (const struct seat *seat = node->seats; seat < node->seats + node->seat_count; seat++)
            if (seat->numa_count != 1)
                return false;
    }
    return true;
}

static bool every_rank_has_near_nic(const struct run *run, struct cpulists *lists)
{
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct nearness near = nearness_of_nics(run, node, lists);
        const device_set usable = node_nics_of(run, node).usable;

        for (size_t i = 0; i < node->process_count; i++)
            if (!near_devices(&near, &run->processes[node->processes[i]], usable))
                return false;
    }
    return true;
}

static void advise_cards(struct rule_context *context, struct finding *finding, enum nic_kind kind,
                         struct cpulists *lists)
{
    const struct run *run = context->run;
    struct launch_line line = line_open(run);
    struct common_list names = { 0 };

    finding_advise(finding,
                   "If the site confirms that these cards are on one network, give each rank a near one.");
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        struct words own = { 0 };

        list_choices(run, node, lists, &own);
        common_list_add(&names, &own);
    }
    if (strcasestr(line.job.mpi_library, "CRAY") && kind == NIC_SLINGSHOT) {
        line_set(&line, "MPICH_OFI_NIC_POLICY",
                 ranks_keep_to_domains(context) && every_rank_has_near_nic(run, lists) ? "NUMA" : "BLOCK");
        finding_launch(finding, &line);
    } else if (strstr(line.job.mpi_library, "Intel")) {
        line_set(&line, "I_MPI_MULTIRAIL", "true");
        finding_launch(finding, &line);
    } else if (common_list_holds(context, &names)) {
        line_set_per_rank(&line, kind == NIC_SLINGSHOT ? "FI_CXI_DEVICE_NAME" : "UCX_NET_DEVICES",
                          &names.entries);
        finding_launch(finding, &line);
    } else {
        line_close(&line);
    }
    words_free(&names.entries);
}

static char *nic_names(const struct node *node, device_set set)
{
    char *names = NULL;

    EACH_DEVICE (i, set)
        list_append(&names, ',', nic_name(&node->nics[i]));
    return names;
}

/* The unused cards that would get ranks, if the node's ranks all share one. */
static device_set cards_left_free(const struct run *run, const struct node *node, struct cpulists *lists)
{
    const struct node_nics nics = node_nics_of(run, node);
    size_t load[RUN_MAX_DEVICES] = { 0 };
    device_set wanted = 0;

    if (set_count(nics.used) != 1 || set_count(nics.usable) < 2)
        return 0;
    const struct nearness near = nearness_of_nics(run, node, lists);

    for (size_t i = 0; i < node->process_count; i++)
        wanted |= set_of(choose_nic(&near, &run->processes[node->processes[i]], nics.usable, load));
    return set_count(wanted) > 1 ? wanted & ~nics.used : 0;
}

void rule_nic_shared(struct rule_context *context)
{
    const struct run *run = context->run;
    struct cpulists *lists = cpulists_new();
    const struct node *first = NULL;
    size_t nodes = 0;

    for (const struct node *node = run->nodes; run->node_count > 1 && node < run->nodes + run->node_count;
         node++)
        if (cards_left_free(run, node, lists) && !nodes++)
            first = node;
    if (first) {
        const struct nic *used = &first->nics[set_first(node_nics_of(run, first).used)];
        struct finding *finding = add_network_finding(context);

        finding_lead(finding, "All ranks of a node share one network card while others are free");
        finding_say(finding, "On %s%s, all ranks used %s, and none used %s.", first->host,
                    other_nodes_phrase(context, nodes), nic_name(used),
                    keep(context, nic_names(first, cards_left_free(run, first, lists))));
        advise_cards(context, finding, used->kind, lists);
    }
    cpulists_free(lists);
}

static void find_far_ranks(const struct run *run, const struct node *node, struct cpulists *lists,
                           struct culprits *far)
{
    const device_set usable = node_nics_of(run, node).usable;

    if (set_count(usable) < 2)
        return;
    const struct nearness near = nearness_of_nics(run, node, lists);

    for (const size_t *i = node->processes; i < node->processes + node->process_count; i++) {
        const struct process *p = &run->processes[*i];

        if (is_far(&near, p, rank_nics_of(node, p)) && near_devices(&near, p, usable))
            culprits_add(far, run, *i);
    }
}

void rule_nic_far(struct rule_context *context)
{
    const struct run *run = context->run;
    struct cpulists *lists = cpulists_new();
    struct culprits far = { 0 };

    for (const struct node *node = run->nodes; run->node_count > 1 && node < run->nodes + run->node_count;
         node++)
        find_far_ranks(run, node, lists, &far);
    if (far.count) {
        const struct process *p = &run->processes[far.processes[0]];
        const struct node *node = &run->nodes[p->node];
        const struct nic *nic = &node->nics[set_first(rank_nics_of(node, p))];
        struct finding *finding = add_network_finding(context);

        finding_lead(finding, "%s used a network card in another NUMA domain",
                     as_count(far.count, "rank").text);
        finding_say(finding, "On %s, %s was bound to CPUs %s, but used %s, which is beside CPUs %s.",
                    node->host, as_process(p).text, p->affinity, nic_name(nic), nic->cpus);
        if (far.count > 1)
            finding_say(finding, "In all, %s had a nearer card.", culprits_phrase(context, &far));
        if (!advise_cause_first(context, finding))
            advise_cards(context, finding, nic->kind, lists);
    }
    free(far.processes);
    cpulists_free(lists);
}

/* What the node's fast cards sent, if they are up and that is far less than its ranks sent; otherwise NAN. */
static double bypassed_bytes(const struct rule_context *context, size_t index)
{
    const struct node *node = &context->run->nodes[index];
    const struct node_nics nics = node_nics_of(context->run, node);
    const double wanted = context->placement->hosts[index].off_node_bytes;
    double sent = 0;

    EACH_DEVICE (i, nics.fast)
        sent += node->nics[i].sent_bytes == UNKNOWN ? NAN : (double)node->nics[i].sent_bytes;
    return nics.fast && !nics.used && wanted >= TELLING_BYTES && sent < BYPASSED_RATIO * wanted ? sent : NAN;
}

void rule_nic_idle(struct rule_context *context)
{
    const struct run *run = context->run;
    size_t first = 0, nodes = 0;

    for (size_t i = 0; i < run->node_count; i++)
        if (!isnan(bypassed_bytes(context, i)) && !nodes++)
            first = i;
    if (!nodes)
        return;
    const struct node *node = &run->nodes[first];
    struct finding *finding = add_network_finding(context);

    finding_lead(finding, "Messages went past the fast network, most likely over TCP");
    finding_say(finding, "The ranks on %s sent %s to other nodes, but %s carried only %s.", node->host,
                as_bytes(context->placement->hosts[first].off_node_bytes).text,
                keep(context, nic_names(node, node_nics_of(run, node).fast)),
                as_bytes(bypassed_bytes(context, first)).text);
    if (nodes > 1)
        finding_say(finding, "The same is true of %s.", as_count(nodes - 1, "other node").text);
    finding_advise(finding,
                   "Use the site's MPI, or one built with UCX or libfabric for this network. Remove any "
                   "setting that asks for TCP, and give a container the network's devices.");
}
