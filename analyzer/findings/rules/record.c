/* Rules for a job that did not start, end or get recorded as it should. */
#include "analyzer/findings/rule_context.h"
#include "analyzer/ranklist.h"
#include "analyzer/resources/request.h"
#include "base/memory.h"
#include "base/shell.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAYS_TOLD = 4 };

void rule_singletons(struct rule_context *context)
{
    const struct run *run = context->run;

    if (run->world_size != 1 || run->launcher_size <= 1)
        return;
    struct finding *finding = finding_add(context, 1 - 1 / (double)run->launcher_size);
    const char *library = run->mpi_library ? run->mpi_library : "the program's MPI library";
    bool open_mpi = strstr(library, "Open MPI");

    finding->cost_core_hours =
        (double)(run->launcher_size - 1) * context->binding->widths[0] * context->seconds / 3600;
    finding_say(finding,
                "The launcher started %" PRId64
                " processes, but each was a job of one rank and did all the work: it does not speak to %s.",
                run->launcher_size,
                keep(context, must_format("%.*s", (int)strcspn(library, ",\n"), library)));
    struct launch_line line = line_open(run);

    if (line.launcher->offer_pmi) {
        line.launcher->offer_pmi(&line);
        finding_launch(finding, &line);
        return;
    }
    finding_advise(finding,
                   "Use the mpirun that came with the MPI which the program was built with; `ldd` on the "
                   "program shows which that is. On Debian and Ubuntu it is `mpirun.%s`.",
                   open_mpi ? "openmpi" : "mpich");
    line_close(&line);
}

static bool any_finalized(const struct run *run)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].ending == ENDING_FINALIZED)
            return true;
    return false;
}

static void explain_stray_parts(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;

    finding_say(finding, "RANKSCOPE_OUTPUT did not reach them, so they wrote to %s.", run->stray_parts);
    finding_advise(finding, "Join the two with `rankscope merge %s %s -o whole.db`.",
                   keep(context, shell_quote(run->path)), keep(context, shell_quote(run->stray_parts)));
    finding_advise(
        finding, "Next time pass the variable on (Open MPI: `-x RANKSCOPE_OUTPUT`), or use `rankscope run`.");
}

static void explain_unreadable(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;

    finding_say(finding, "%s was left out: %s.", run->unreadable->path, run->unreadable->cause);
    if (run->unreadable_count > 1)
        finding_say(finding, "%s could not be read either.", as_count(run->unreadable_count - 1, "other file").text);
    finding_advise(finding, "If the run was copied, copy that file again. Otherwise look for a full disk or quota.");
}

/* Returns whether the launch line shows that the preload was not passed on. */
static bool explain_preload(struct rule_context *context, struct finding *finding)
{
    struct launch_line line = line_open(context->run);
    bool several_programs = line.several_programs;
    bool forgotten = context->run->launcher_command && line.usable && line.launcher->pass_on
                     && !strstr(context->run->launcher_command, "LD_PRELOAD");

    if (forgotten) {
        finding_say(
            finding,
            "The preload did not reach them: Open MPI passes LD_PRELOAD to other hosts only when told to.");
        line.launcher->pass_on(&line, "LD_PRELOAD");
        if (run_setting(context->run, "RANKSCOPE_OUTPUT") && !line_forwards(&line, "RANKSCOPE_OUTPUT"))
            line.launcher->pass_on(&line, "RANKSCOPE_OUTPUT");
        finding_launch(finding, &line);
        return true;
    }
    if (several_programs) {
        finding_say(finding,
                    "The launch has several programs, and the preload most likely reached only some.");
        finding_advise(finding,
                       "Set LD_PRELOAD for each program between the colons, or use `rankscope run`.");
    }
    line_close(&line);
    return several_programs;
}

static void explain_missing(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;

    if (run->source != SOURCE_COLLECTOR) {
        finding_say(finding, "The imported file has no line for them.");
        finding_advise(finding, "Import the job's whole output.");
    } else if (run->unreadable_count) {
        explain_unreadable(context, finding);
    } else if (run->stray_parts) {
        explain_stray_parts(context, finding);
    } else if (!explain_preload(context, finding)) {
        if (run->state == RUN_RUNNING)
            finding_say(finding, "Their nodes may not have written yet.");
        else if (!any_finalized(run))
            finding_say(finding,
                        "No rank finished, so their node may have been lost before its first write.");
        finding_say(finding, "%s the preload did not load there, or their nodes do not share this directory.",
                    any_finalized(run) ? "Others finished, so either" : "Otherwise");
        finding_advise(finding, "Look in the job's error output for lines from rankscope or ld.so, and see "
                                "that libcollect.so has the same path on "
                                "every node. If nodes kept parts of their own, copy them here and join them "
                                "with `rankscope merge`.");
    }
}

void rule_missing_ranks(struct rule_context *context)
{
    int64_t missing = context->status->missing_ranks;

    if (missing <= 0)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity = SEVERITY_WARNING;
    finding_say(finding,
                "There is no record of %s (%" PRId64 " of %" PRId64
                "), so every figure covers only the rest.",
                ranks_phrase(context, (size_t)missing, ranklist_of_missing(context->run, RANKLIST_SHORT)),
                missing, context->run->world_size);
    explain_missing(context, finding);
}

typedef bool process_test(const struct process *p, const struct process *example);

/* "Rank 3" or "Ranks 0-2", for those that pass the test. NULL if none does. */
static const char *ranks_that(struct rule_context *context, process_test *test, const struct process *example)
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

/* Ranks with the same number are told of together. 0 is for one that is running, or ended well. */
static int64_t way_of_ending(const struct process *p)
{
    enum { ABORTED = 1, VANISHED, EXITED, KILLED = EXITED + 257 };

    if (p->ending == ENDING_ABORTED)
        return ABORTED;
    if (p->ending == ENDING_EXITED || p->exit_status > 0)
        return EXITED + 1 + p->exit_status;
    if (p->exit_signal != UNKNOWN && p->exit_status == UNKNOWN)
        return KILLED + p->exit_signal;
    return p->ending == ENDING_UNSEEN && !p->alive ? VANISHED : 0;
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

static void say_silent_nodes(struct rule_context *context, struct finding *finding)
{
    size_t first = 0, count = 0;

    for (size_t i = 0; i < context->run->node_count; i++)
        if (context->status->nodes[i].silent && !count++)
            first = i;
    if (count)
        finding_say(finding, "Writing stopped early on %s%s, which may have been lost.",
                    context->run->nodes[first].host, other_nodes_phrase(context, count));
}

static void advise_memory(struct rule_context *context, struct finding *finding)
{
    const struct resources *resources = context->resources;
    const struct node *node = context->ending->full_node;

    if (context->ending->by_kernel)
        finding_say(finding, "The kernel's out-of-memory killer ended %s on %s.", as_count((size_t)node->oom_kills, "process").text, node->host);
    else
        finding_say(finding, "The RSS on %s added up to %s, and Slurm kills a step for that without leaving a mark.",
                    node->host, as_bytes((double)node_peak_rss_bytes(context->run, node)).text);
    if (resources->no_request || resources->request.needs_whole_node || !resources->requested)
        finding_advise(finding, "Give the job more memory per node, or spread the ranks over more nodes.");
    else if (resources->request.slurm)
        finding_advise(finding, "Ask Slurm for `%s` or more: that is a lower bound, as the job never reached its peak.",
                       keep(context, request_memory_option(&resources->request)));
    else
        finding_advise(finding, "Raise the cgroup's limit to %s or more: that is a lower bound, as the job never reached its peak.",
                       as_bytes((double)resources->request.memory_bytes).text);
    if (context->status->nodes[node - context->run->nodes].climbing)
        finding_advise(finding, "Memory was climbing steadily, so look for a leak first.");
}

static void advise_on_ending(struct rule_context *context, struct finding *finding)
{
    const struct job_ending *ending = context->ending;

    if (ending->cause == END_OUT_OF_MEMORY) {
        advise_memory(context, finding);
        return;
    }
    if (ending->cause == END_TIME_LIMIT && !context->resources->no_request)
        finding_advise(finding, "Ask for `--time=%" PRId64 "` (minutes) or more: that is a lower bound, as the job never reached its end.",
                       context->resources->request.minutes);
    else if (ending->cause == END_TIME_LIMIT)
        finding_advise(finding, ending->progress == END_STALLED ? "More time is unlikely to help." : "Ask for more time.");
    else if (ending->from_outside)
        finding_advise(finding, "If you did not stop it, look in the job's output for the scheduler's reason.");
    else if (ending->process && ending->signal != SIGKILL)
        finding_advise(finding, "Look for the last messages of %s in the job's output.", as_process(ending->process).text);
    else
        finding_advise(finding, "Look in the job's output for a signal, a time limit or the out-of-memory killer.");
    if (!ending->after_finalize)
        finding_advise(finding, "`rankscope status` shows which MPI call each rank was in.");
}

void rule_incomplete_run(struct rule_context *context)
{
    const struct run *run = context->run;
    const struct job_ending *ending = context->ending;
    bool died = ending->failed;

    /* Format 1 cannot tell a rank's end from that of its record. */
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        died |= run->state == RUN_INCOMPLETE && p->ended == UNKNOWN && p->ending != ENDING_FINALIZED && !p->alive;
    if (run->source != SOURCE_COLLECTOR || !died)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity = ending->after_finalize && ending->cause == END_EXIT ? SEVERITY_WARNING : SEVERITY_CRITICAL;
    finding->headline = job_ending_words(ending, run);
    if (ending->cause != END_UNKNOWN && (ending->signal != SIGKILL || ending->cause != END_SIGNAL))
        context->causes &= ~CAUSE(memory_near_limit);
    finding_say(finding, ending->after_finalize ? "Every rank reached MPI_Finalize, but the job then failed."
                                                : "The job did not finish, and the figures end at its last record.");
    say_ways_of_ending(context, finding);
    if (ending->running)
        finding_say(finding, "Other ranks are still there.");
    if (ending->cause == END_UNKNOWN && run->launcher_status > 0)
        finding_say(finding, "The launcher returned status %" PRId64 ".", run->launcher_status);
    say_silent_nodes(context, finding);
    advise_on_ending(context, finding);
}

static bool is_cut_short(const struct process *p, const struct process *unused)
{
    (void)unused;
    return process_is_cut_short(p);
}

static bool lacks_the_same(const struct process *p, const struct process *example)
{
    return p->unrecorded && strcmp(p->unrecorded, example->unrecorded) == 0;
}

static void say_cut_short(struct rule_context *context, struct finding *finding)
{
    const struct job_ending *ending = context->ending;
    const bool finished = ending->cause == END_FINISHED;

    finding->severity = finished || ending->running || ending->after_finalize ? SEVERITY_WARNING : SEVERITY_CRITICAL;
    finding->headline = must_format("%s", finished ? "The job finished, but its record stops early."
                                          : ending->running ? "The job is running, but the record of some ranks has stopped."
                                          : ending->after_finalize ? "The job reached MPI_Finalize, but how it ended is not known."
                                          : "The record stops early, so how the job ended is not known.");
    finding_say(finding, "%s had not ended when last recorded, and the figures stop there.", ranks_that(context, is_cut_short, NULL));
    finding_say(finding, finished ? "The launcher returned 0, so either the monitor was killed or it could no longer write."
                                  : "The monitor was killed, alone or with the job, or it could no longer write.");
    say_silent_nodes(context, finding);
    finding_advise(finding, "Look in the job's error output for a line from rankscope, and for a full disk or quota.");
}

void rule_partial_record(struct rule_context *context)
{
    const struct run *run = context->run;
    const bool cut_short = context->ending->cut_short && !context->ending->failed;
    const bool unreadable = run->unreadable_count && !context->by_row[ROW_missing_ranks];
    const struct process *lacking = NULL;

    for (size_t i = run->process_count; i-- > 0;)
        lacking = run->processes[i].unrecorded ? &run->processes[i] : lacking;
    if (!cut_short && !unreadable && !lacking)
        return;
    struct finding *finding = finding_add(context, NAN);

    if (cut_short)
        say_cut_short(context, finding);
    if (unreadable)
        explain_unreadable(context, finding);
    if (lacking) {
        finding_say(finding, "%s: %s.", ranks_that(context, lacks_the_same, lacking), lacking->unrecorded);
        finding_advise(finding, "Read the figures of those ranks with that in mind.");
    }
}
