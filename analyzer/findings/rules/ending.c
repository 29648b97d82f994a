/* The rule for a job that failed. */
#include "analyzer/findings/rules/ending.h"

#include "analyzer/findings/advice/ask.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_WAYS_TOLD = 4 };

const char *ranks_that(struct rule_context *context, process_test *test, const struct process *example)
{
    const struct run *run = context->run;
    size_t *processes = must_calloc(run->process_count, sizeof *processes), count = 0;

    for (size_t i = 0; i < run->process_count; i++)
        if (test(&run->processes[i], example))
            processes[count++] = i;
    const char *list = keep(context, ranklist_of_processes(run, processes, count, RANKLIST_SHORT));
    free(processes);
    return count ? keep(context, must_format("%s %s", count == 1 ? "Rank" : "Ranks", list)) : NULL;
}

double share_of_last_waits(const struct rule_context *context)
{
    const struct run *run = context->run;
    double longest_ns = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        longest_ns = fmax(longest_ns, (double)p->in_call_ns);
    return share_of_run(context, longest_ns);
}

/* Ranks with the same number are told of together. 0 is for one that ended well. */
static int64_t way_of_ending(const struct process *p)
{
    enum { ABORTED = 1, VANISHED, LAST_SEEN_ALIVE, EXITED, KILLED = EXITED + 257 };

    if (p->ending == ENDING_ABORTED)
        return ABORTED;
    if (p->ending == ENDING_EXITED || p->exit_status > 0)
        return EXITED + 1 + p->exit_status;
    if (p->exit_signal != UNKNOWN && p->exit_status == UNKNOWN)
        return KILLED + p->exit_signal;
    if (p->ended == 0 || p->alive)
        return LAST_SEEN_ALIVE;
    return p->ending == ENDING_UNSEEN ? VANISHED : 0;
}

static bool ended_alike(const struct process *p, const struct process *example)
{
    return way_of_ending(p) == way_of_ending(example);
}

static struct label how_it_ended(const struct process *p)
{
    if (p->ending == ENDING_ABORTED)
        return as_label("called MPI_Abort");
    if (p->exit_status != UNKNOWN)
        return as_label("exited with status %s", as_integer(p->exit_status).text);
    if (p->ending == ENDING_EXITED)
        return as_label("exited without MPI_Finalize");
    if (p->exit_signal != UNKNOWN)
        return as_label("died of %s", as_signal(p->exit_signal).text);
    if (p->ended == 0 || p->alive)
        return as_label("had not ended when last recorded");
    return as_label("vanished: killed, crashed or cut off");
}

/* The first to fail leads, and a few other ways follow. */
static void say_ways_of_ending(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;
    const struct process *told[MOST_WAYS_TOLD];
    size_t count = 0;

    for (size_t i = 0; i <= run->process_count && count < MOST_WAYS_TOLD; i++) {
        const struct process *p = i ? &run->processes[i - 1] : context->ending->process;
        bool is_new = p && way_of_ending(p);

        for (size_t k = 0; is_new && k < count; k++)
            is_new = !ended_alike(p, told[k]);
        if (!is_new)
            continue;
        told[count++] = p;
        finding_say(finding, "%s %s.", ranks_that(context, ended_alike, p), how_it_ended(p).text);
    }
}

void say_silent_nodes(struct rule_context *context, struct finding *finding)
{
    size_t first = 0, count = 0;

    for (size_t i = 0; i < context->run->node_count; i++)
        if (context->status->nodes[i].silent && !count++)
            first = i;
    if (count)
        finding_say(finding, "Writing stopped early on %s%s, which may have been lost.",
                    context->run->nodes[first].host, other_nodes_phrase(context, count));
}

static void explain_memory(struct rule_context *context, struct finding *finding)
{
    const struct resources *resources = context->resources;
    const struct node *node = context->ending->full_node;

    if (context->ending->by_kernel)
        finding_say(finding, "The kernel's out-of-memory killer ended %s on %s.",
                    as_count((size_t)node->oom_kills, "process").text, node->host);
    else
        finding_say(finding, "The RSS on %s added up to %s, and %s for that without leaving a mark.",
                    node->host, as_bytes((double)node_peak_rss_bytes(context->run, node)).text,
                    run_scheduler(context->run) == GRANT_SLURM ? "Slurm kills a step"
                                                               : "the scheduler kills a job");
    if (context->status->nodes[node - context->run->nodes].climbing)
        finding_advise(finding, "Memory was climbing steadily, so look for a leak first.");
    if (resources->no_request || resources->request.needs_whole_node
        || !resources->total.grant.memory_requested) {
        finding_advise(finding, "Give the job more memory per node, or spread the ranks over more nodes.");
        return;
    }
    if (resources->request.scheduler)
        finding_advise(finding, "Ask %s.", ask_phrase(context, ASK_MEMORY));
    else
        finding_advise(finding, "Raise the cgroup's limit to %s.",
                       as_bytes((double)resources->request.memory_bytes).text);
    finding_advise(finding, "That is a guess, as the job never reached its peak.");
}

static void explain_time_limit(struct rule_context *context, struct finding *finding)
{
    const struct job_ending *ending = context->ending;

    if (ending->cut_short && ending->signal == UNKNOWN)
        finding_say(finding, "The record stops at the time limit, when the monitor is killed with the job.");
    if (ending->progress == END_STALLED)
        finding_advise(finding, "Fix the hang: more time will not help.");
    else if (!ask_phrase(context, ASK_TIME))
        finding_advise(finding, "Ask for more time.");
    else
        finding_advise(finding, "Ask %s. That is a guess, as the job never reached its end.",
                       ask_phrase(context, ASK_TIME));
}

static void advise_on_failure(const struct job_ending *ending, struct finding *finding)
{
    if (ending->from_outside && ending->signal == SIGTERM)
        finding_advise(finding, "If you did not stop it, look in the job's output for the scheduler's "
                                "reason, such as preemption or a step's own time limit.");
    else if (ending->from_outside)
        finding_advise(finding, "Let it run to its end for a whole report.");
    else if (ending->process && ending->signal != SIGKILL)
        finding_advise(finding, "Look for the last messages of %s in the job's output.",
                       as_process(ending->process).text);
    else
        finding_advise(finding,
                       "Look in the job's output for a signal, a time limit or the out-of-memory killer.");
    if (!ending->after_finalize)
        finding_advise(finding, "`rankscope status` shows which MPI call each rank was in.");
}

/* Format 1 cannot tell a rank's end from that of its record. */
static bool vanished_in_format_1(const struct run *run)
{
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (p->ended == UNKNOWN && p->ending != ENDING_FINALIZED && !p->alive)
            return run->state == RUN_INCOMPLETE;
    return false;
}

void rule_incomplete_run(struct rule_context *context)
{
    const struct run *run = context->run;
    const struct job_ending *ending = context->ending;

    if (run->source != SOURCE_COLLECTOR || !(ending->failed || vanished_in_format_1(run)))
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity =
        ending->after_finalize && ending->cause == END_EXIT ? SEVERITY_WARNING : SEVERITY_CRITICAL;
    finding->headline = job_ending_words(ending, run);
    if (ending->cause != END_UNKNOWN && (ending->signal != SIGKILL || ending->cause != END_SIGNAL))
        context->causes &= ~CAUSE(memory_near_limit);
    finding_say(finding, ending->after_finalize
                             ? "Every rank reached MPI_Finalize, but the job then failed."
                             : "The job did not finish, and the figures end at its last record.");
    say_ways_of_ending(context, finding);
    if (ending->cause == END_UNKNOWN && run->launcher_status > 0)
        finding_say(finding, "The launcher returned status %" PRId64 ".", run->launcher_status);
    say_silent_nodes(context, finding);
    if (ending->cause == END_OUT_OF_MEMORY)
        explain_memory(context, finding);
    else if (ending->cause == END_TIME_LIMIT)
        explain_time_limit(context, finding);
    else if (ending->from_outside && hang_is_certain(context->status->hang))
        finding_advise(finding, "Fix the hang.");
    else
        advise_on_failure(ending, finding);
}
