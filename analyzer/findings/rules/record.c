/* Rules for a job that did not start, end or get recorded as it should. */
#include "analyzer/findings/rule_context.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "base/shell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

/* Says who ended this way, if any rank did. */
static bool say_ending(struct rule_context *context, struct finding *finding, enum ending ending,
                       const char *how)
{
    const struct run *run = context->run;
    size_t *processes = must_calloc(run->process_count, sizeof *processes), count = 0;

    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].ending == ending && !run->processes[i].alive)
            processes[count++] = i;
    if (count)
        finding_say(finding, "%s %s %s.", count == 1 ? "Rank" : "Ranks",
                    keep(context, ranklist_of_processes(run, processes, count, RANKLIST_SHORT)), how);
    free(processes);
    return count > 0;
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

void rule_incomplete_run(struct rule_context *context)
{
    const struct run *run = context->run;
    bool died = false;

    for (size_t i = 0; i < run->process_count; i++)
        died |= run->processes[i].ending != ENDING_FINALIZED && !run->processes[i].alive;
    if (run->source != SOURCE_COLLECTOR || run->state != RUN_INCOMPLETE || !died)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity = SEVERITY_CRITICAL;
    finding_say(finding, "The job did not finish, and the figures end at its last record.");
    bool by_itself = say_ending(context, finding, ENDING_ABORTED, "called MPI_Abort");

    by_itself |= say_ending(context, finding, ENDING_EXITED, "exited without MPI_Finalize");
    say_ending(context, finding, ENDING_UNSEEN, "vanished: killed, crashed or cut off");
    say_silent_nodes(context, finding);
    finding_advise(finding,
                   by_itself
                       ? "Look for that rank's last messages in the job's output."
                       : "Look in the job's output for a signal, a time limit or the out-of-memory killer.");
    finding_advise(finding, "`rankscope status` shows which MPI call each rank was in.");
}
