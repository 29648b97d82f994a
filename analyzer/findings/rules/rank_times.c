/* Rules for a slow node and for communication. */
#include "analyzer/findings/rules/rank_times.h"
#include "analyzer/findings/blame/blame.h"

#include "analyzer/code/sites.h"
#include "analyzer/findings/rules/losses.h"
#include "base/memory.h"
#include "base/shell.h"

#include <stdlib.h>

#define OUTLIER_LEAD_RATIO 0.8
#define SLOW_NODE_RATIO 1.15
#define COMMUNICATION_SHARE 0.3
#define EMPTY_GAPS_RATIO 0.05 /* of the time in polls; a loop that only polls has more */

uint64_t explain_busiest(const struct rule_context *context, struct finding *finding)
{
    const struct counters *counters = context->counters;

    if (counters->slow_cause == SLOW_LACKED_CPU) {
        finding_say(finding, "It was often ready to run while its CPU was taken.");
        return 0;
    }
    if (counters->slow_cause == SLOW_MORE_WORK) {
        finding_say(finding, "It ran %s times the instructions of a typical rank.",
                    as_ratio(counters->work_ratio).text);
    } else if (counters->slow_cause == SLOW_RAN_SLOWER) {
        finding_say(finding, "It ran its instructions at %s of a typical rank's speed.",
                    as_percent(counters->speed_ratio).text);
    }
    return CPU_SHORTAGES;
}

void doubt_for_polling(struct finding *finding)
{
    finding->severity = SEVERITY_NOTE;
    finding_say(finding, "This is uncertain, as work and polling cannot be told apart.");
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

/* The lower median of the nodes' mean useful times; 0 with fewer than two nodes. */
static double typical_node_ns(const struct rule_context *context)
{
    int64_t *times = must_calloc(context->run->node_count, sizeof *times);
    size_t count = 0;

    for (size_t i = 0; i < context->run->node_count; i++)
        if (context->balance->nodes[i].mean_useful_ns != UNKNOWN)
            times[count++] = context->balance->nodes[i].mean_useful_ns;
    qsort(times, count, sizeof *times, compare_times);
    int64_t typical = count > 1 ? times[(count - 1) / 2] : 0;

    free(times);
    return (double)typical;
}

/* One slow rank is no sign of a slow node, and neither is work that grows with the rank. */
static bool is_slow_node(const struct rule_context *context, size_t index, double typical)
{
    const struct node *node = &context->run->nodes[index];
    double mean = (double)context->balance->nodes[index].mean_useful_ns;
    bool slow = node->process_count > 1 && mean >= SLOW_NODE_RATIO * typical;

    for (size_t i = 0; slow && i < node->process_count; i++)
        slow = useful_of(context, node->processes[i]) - typical >= OUTLIER_LEAD_RATIO * (mean - typical);
    return slow;
}

void rule_slow_node(struct rule_context *context)
{
    double typical = compares_ranks(context) ? typical_node_ns(context) : 0;
    size_t slow = 0;

    if (typical <= 0 || context->counters->slow_cause == SLOW_MORE_WORK)
        return;
    size_t index = (size_t)context->run->processes[context->balance->slowest].node;
    double mean = (double)context->balance->nodes[index].mean_useful_ns,
           cost = share_of_run(context, mean - typical);

    if (!is_slow_node(context, index, typical) || cost < NOTE_COST)
        return;
    const struct node *node = &context->run->nodes[index];
    struct finding *finding = finding_add(context, cost);

    for (size_t i = 0; i < context->run->node_count; i++)
        slow += is_slow_node(context, i, typical);
    finding_lead(finding, "The job waited for %s, where every rank was slower", node->host);
    finding_say(
        finding,
        "Every rank on %s%s took longer over its work: %s against %s on a typical node. The busiest was %s.",
        node->host, other_nodes_phrase(context, slow), as_duration((int64_t)mean).text,
        as_duration((int64_t)typical).text, name_of(context, context->balance->slowest).text);
    /* A fuller node is slower even if none of its ranks waits for a CPU. */
    context->causes &= ~explain_busiest(context, finding) | CAUSE(uneven_nodes);
    finding_advise(finding, "Look on %s for other processes and a lowered clock, and run once without it",
                   node->host);
    if (run_scheduler(context->run) == GRANT_SLURM)
        finding_advise(finding, "(`sbatch --exclude=%s`)", keep(context, shell_quote(node->host)));
    finding_advise(finding, "to see whether the same ranks stay slow: then they have more work.");
}

/* Whether most of its MPI time went to polls with work between them. */
static bool polls_while_working(const struct run *run, const struct process *p)
{
    double polling = 0;

    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        polling += run->call_names[call->call].kind == KIND_POLL ? (double)call->time_ns : 0;
    return 2 * polling > (double)p->mpi_ns && (double)p->poll_gap_ns < EMPTY_GAPS_RATIO * polling;
}

/* Whether the ranks lost more by waiting for each other's work than by moving data. */
static bool is_serialized(const struct rule_context *context)
{
    const struct sites *sites = context->sites;

    return !sites->is_rough
           && sites->serialization_efficiency + waiting_in_turn_share(context) < sites->transfer_efficiency;
}

static const char *communication_fix(const struct rule_context *context)
{
    const struct run *run = context->run;

    if (polls_while_working(run, &run->processes[context->balance->slowest])
        || polls_while_working(run, &run->processes[context->balance->fastest]))
        return "Poll less often: do more work between one probe or test and the next.";
    if (is_serialized(context))
        return "The ranks mostly wait for each other's work, so a faster network will not help. Send results "
               "sooner, or do other work while waiting.";
    if (context->groups->count > 1)
        return "If the groups work in turn, let them work at the same time. Otherwise send fewer and larger "
               "messages.";
    if (context->resources->uses_gpus)
        return "Run on fewer GPUs or give each more work, and overlap messages with kernels. Check that MPI "
               "sends straight from the GPUs' memory.";
    return "Run on fewer ranks or give each more work, send fewer and larger messages, or overlap them with "
           "work.";
}

void rule_communication_bound(struct rule_context *context)
{
    const struct balance *balance = context->balance;
    const struct call_total *call = balance->calls, *end = call + balance->call_count;
    double in_files = share_of_run(context, (double)context->account->mpi_io_saving_ns);
    double in_mpi = 1 - balance->communication_efficiency
                    - share_of_run(context, (double)context->account->recording_saving_ns),
           cost = in_mpi - in_files - waiting_in_turn_share(context);

    while (call < end && call->kind == KIND_IO)
        call++;
    if (!compares_ranks(context) || call == end || !(cost >= COMMUNICATION_SHARE))
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_call(context, call->name);

    finding_lead(finding, "Even the busiest rank is held up by communication, above all by %s", call->name);
    finding_say(
        finding,
        "Even the busiest rank spent %s of the run in MPI. %s took %s of all MPI time, at %s per call.",
        as_percent(in_mpi).text, call->name, as_percent(call->share).text,
        as_duration(call->per_call_ns).text);
    finding_blame(finding, &blame);
    if (context->groups->count > 1)
        finding_say(finding, "The job has several groups of ranks, and they may be waiting for each other.");
    if (balance->uncertain)
        doubt_for_polling(finding);
    if (!advise_cause_first(context, finding))
        finding_advise(finding, "%s", communication_fix(context));
}
