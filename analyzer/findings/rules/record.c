/* Rules for a job that did not start or get recorded as it should. */
#include "analyzer/findings/rules/ending.h"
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

static void explain_unreadable(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;

    finding_say(finding, "%s was left out: %s.", run->unreadable->path, run->unreadable->cause);
    if (run->unreadable_count > 1)
        finding_say(finding, "%s could not be read either.",
                    as_count(run->unreadable_count - 1, "other file").text);
    finding_advise(finding,
                   "If the run was copied, copy that file again. Otherwise look for a full disk or quota.");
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

    finding->severity =
        finished || ending->running || ending->after_finalize ? SEVERITY_WARNING : SEVERITY_CRITICAL;
    finding->headline = must_format(
        "%s", finished                 ? "The job finished, but its record stops early."
              : ending->running        ? "The job is running, but the record of some ranks has stopped."
              : ending->after_finalize ? "The job reached MPI_Finalize, but how it ended is not known."
                                       : "The record stops early, so how the job ended is not known.");
    finding_say(finding, "%s had not ended when last recorded, and the figures stop there.",
                ranks_that(context, is_cut_short, NULL));
    finding_say(finding,
                finished
                    ? "The launcher returned 0, so either the monitor was killed or it could no longer write."
                    : "The monitor was killed, alone or with the job, or it could no longer write.");
    say_silent_nodes(context, finding);
    finding_advise(finding,
                   "Look in the job's error output for a line from rankscope, and for a full disk or quota.");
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
