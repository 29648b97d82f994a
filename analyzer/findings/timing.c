/* Rules for where the ranks' time went. */
#include "analyzer/findings/rules.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "base/shell.h"

#include <stdlib.h>

static bool compares_ranks(const struct inquiry *inquiry)
{
    return inquiry->balance->measured > 1 && !isnan(inquiry->balance->load_balance);
}

static double useful_of(const struct inquiry *inquiry, size_t process)
{
    return (double)inquiry->balance->ranks[process].useful_ns;
}

static struct label slowest_name(const struct inquiry *inquiry)
{
    return as_process(&inquiry->run->processes[inquiry->balance->slowest]);
}

/* A shortage of CPUs explains a slow rank only if that rank was the one to go short. */
static void explain_slowest(struct inquiry *inquiry, struct finding *finding)
{
    const struct counters *counters = inquiry->counters;

    if (counters->slow_cause == SLOW_LACKED_CPU) {
        finding_say(finding, "It was often ready to run while its CPU was taken.");
        finding_trace(inquiry, finding, CPU_SHORTAGES);
    } else if (counters->slow_cause == SLOW_MORE_WORK) {
        finding_say(finding, "It ran %s times the instructions of a typical rank.",
                    as_ratio(counters->work_ratio).text);
    } else if (counters->slow_cause == SLOW_RAN_SLOWER) {
        finding_say(finding, "It ran its instructions at %s of a typical rank's speed.",
                    as_percent(counters->speed_ratio).text);
    }
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

/* The lower median of the nodes' mean useful times; 0 with fewer than two nodes. */
static double typical_node_ns(const struct inquiry *inquiry)
{
    int64_t *times = must_calloc(inquiry->run->node_count, sizeof *times);
    size_t count = 0;

    for (size_t i = 0; i < inquiry->run->node_count; i++)
        if (inquiry->balance->nodes[i].mean_useful_ns != UNKNOWN)
            times[count++] = inquiry->balance->nodes[i].mean_useful_ns;
    qsort(times, count, sizeof *times, compare_times);
    int64_t typical = count > 1 ? times[(count - 1) / 2] : 0;

    free(times);
    return (double)typical;
}

/* One slow rank is no sign of a slow node, and neither is work that grows with the rank. */
static bool is_slow_node(const struct inquiry *inquiry, size_t index, double typical)
{
    const struct node *node = &inquiry->run->nodes[index];
    double mean = (double)inquiry->balance->nodes[index].mean_useful_ns;
    bool slow = node->process_count > 1 && mean >= SLOW_NODE_RATIO * typical;

    for (size_t i = 0; slow && i < node->process_count; i++)
        slow = useful_of(inquiry, node->processes[i]) - typical >= OUTLIER_LEAD_RATIO * (mean - typical);
    return slow;
}

void rule_slow_node(struct inquiry *inquiry)
{
    double typical = compares_ranks(inquiry) ? typical_node_ns(inquiry) : 0;
    size_t slow = 0;

    if (typical <= 0 || inquiry->counters->slow_cause == SLOW_MORE_WORK)
        return;
    size_t index = (size_t)inquiry->run->processes[inquiry->balance->slowest].node;
    double mean = (double)inquiry->balance->nodes[index].mean_useful_ns,
           cost = share_of_run(inquiry, mean - typical);

    if (!is_slow_node(inquiry, index, typical) || cost < NOTE_COST)
        return;
    const struct node *node = &inquiry->run->nodes[index];
    struct finding *finding = finding_add(inquiry, cost);

    for (size_t i = 0; i < inquiry->run->node_count; i++)
        slow += is_slow_node(inquiry, i, typical);
    finding_say(
        finding,
        "Every rank on %s%s took longer over its work: %s against %s on a typical node. The slowest was %s.",
        node->host, other_nodes_phrase(inquiry, slow), as_duration((int64_t)mean).text,
        as_duration((int64_t)typical).text, slowest_name(inquiry).text);
    explain_slowest(inquiry, finding);
    finding_trace(inquiry, finding, "uneven-nodes");
    finding_advise(finding, "Look on %s for other processes and a lowered clock, and run once without it",
                   node->host);
    if (node->scheduler_cpus != UNKNOWN)
        finding_advise(finding, "(`sbatch --exclude=%s`)", keep(inquiry, shell_quote(node->host)));
    finding_advise(finding, "to see whether the same ranks stay slow: then they have more work.");
}

void rule_serial_rank(struct inquiry *inquiry)
{
    const struct balance *balance = inquiry->balance;

    if (!compares_ranks(inquiry))
        return;
    double most = (double)balance->max_useful_ns, others = (double)(balance->measured - 1);
    double rest = ((double)balance->mean_useful_ns * (double)balance->measured - most) / others;
    double lead = most - useful_of(inquiry, balance->order[1]);

    if (share_of_run(inquiry, lead) < (others > 1 ? SERIAL_LEAD_SHARE : SERIAL_LEAD_SHARE_OF_TWO)
        || lead < OUTLIER_LEAD_RATIO * (most - rest))
        return;
    struct finding *finding = finding_add(inquiry, share_of_run(inquiry, (double)balance->saving_ns));

    finding_say(finding,
                "Everyone waited for %s, which worked for %s while no other rank worked for more than %s.",
                slowest_name(inquiry).text, as_duration(balance->max_useful_ns).text,
                as_duration((int64_t)(most - lead)).text);
    explain_slowest(inquiry, finding);
    finding_trace(inquiry, finding, "incomplete-run");
    finding_advise(finding,
                   "Find what %s does alone, often input, output or set-up, and share it out or overlap it. "
                   "Until then more ranks will not help.",
                   slowest_name(inquiry).text);
}

/* Imbalance that moves between ranks, which the whole-run figures count as communication. */
static double moving_share(const struct inquiry *inquiry)
{
    const struct balance *balance = inquiry->balance;
    double by_steps = balance->timeline.moves ? (double)balance->timeline.moving_ns : 0;

    return share_of_run(inquiry,
                        fmax(by_steps, balance->waits_in_turn ? (double)balance->least_sync_wait_ns : 0));
}

void rule_load_imbalance(struct inquiry *inquiry)
{
    const struct balance *balance = inquiry->balance;
    double fixed = share_of_run(inquiry, (double)balance->saving_ns), moving = moving_share(inquiry);

    if (!compares_ranks(inquiry) || fixed + moving < NOTE_COST)
        return;
    struct finding *finding = finding_add(inquiry, fixed + moving);

    if (moving > fixed) {
        finding_say(
            finding,
            "The busiest rank kept changing: load balance is %s over the whole run, but %s step by step.",
            as_ratio(balance->load_balance).text, as_ratio(balance->timeline.load_balance).text);
        finding_advise(finding,
                       "Rebalance as the work moves, or synchronize less often so that it evens out.");
        finding_trace(inquiry, finding, CPU_SHORTAGES);
        return;
    }
    finding_say(finding, "Load balance is %s: the mean rank worked for %s, but %s on %s for %s.",
                as_ratio(balance->load_balance).text, as_duration(balance->mean_useful_ns).text,
                slowest_name(inquiry).text,
                inquiry->run->nodes[inquiry->run->processes[balance->slowest].node].host,
                as_duration(balance->max_useful_ns).text);
    finding_trace(inquiry, finding, "slow-node serial-rank");
    if (!finding->explained_by)
        explain_slowest(inquiry, finding);
    if (inquiry->counters->slow_cause == SLOW_LACKED_CPU)
        finding_advise(finding, "See that nothing else runs on the CPUs of %s.", slowest_name(inquiry).text);
    else
        finding_advise(finding, "Divide the work more evenly, or turn on the program's own load balancing. "
                                "`rankscope balance` shows each rank.");
}

static const char *communication_fix(const struct call_total *call)
{
    if (call->kind == KIND_IO)
        return "Write less often, in larger pieces and with collective calls, and check the file's striping.";
    return "Run on fewer ranks or give each more work, send fewer and larger messages, or overlap them with "
           "work.";
}

void rule_communication_bound(struct inquiry *inquiry)
{
    const struct balance *balance = inquiry->balance;
    double in_mpi = 1 - balance->communication_efficiency, cost = in_mpi - moving_share(inquiry);

    if (!compares_ranks(inquiry) || !balance->call_count || !(cost >= COMMUNICATION_SHARE))
        return;
    const struct call_total *call = &balance->calls[0];
    struct finding *finding = finding_add(inquiry, cost);

    finding_say(finding,
                "Even the busiest rank spent %s of the run in MPI. %s took %s of all MPI time, at %s a call.",
                as_percent(in_mpi).text, call->name, as_percent(call->share).text,
                as_duration(call->per_call_ns).text);
    finding_advise(finding, "%s", communication_fix(call));
    finding_trace(inquiry, finding, "missing-ranks incomplete-run off-node-traffic " CPU_SHORTAGES);
}
