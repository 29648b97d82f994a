#include "analyzer/ranklist.h"
#include "base/progress.h"
#include "base/units.h"
#include "cli/input.h"

#include <stdlib.h>

static void tell_result(const struct run *run, const char *path)
{
    char *missing = ranklist_of_missing(run, RANKLIST_SHORT);

    cli_note("wrote %s: %s on %s, %s", path, as_count(run->process_count, "rank").text,
             as_count(run->node_count, "node").text, run_state_names[run->state]);
    if (*missing && run->world_size != UNKNOWN)
        cli_note("no part holds these ranks: %s", missing);
    free(missing);
}

static int run(const struct invocation *call)
{
    struct open_options options = input_options(0);
    struct error err;

    if (!call->output)
        return cli_misuse(call, "merge needs -o RUN, the file to write");

    progress_start();
    struct run *joined = run_join(call->operands, call->operand_count, &err);
    const bool saved = joined && run_save(joined, call->output, &options, &err) == 0;
    int status = EXIT_DONE;

    progress_clear();
    if (!saved)
        status = cli_fail("%s", err.text);
    else
        tell_result(joined, call->output);
    run_free(joined);
    return status;
}

const struct command merge_command = {
    .name = "merge",
    .summary = "join the parts that hosts without a shared directory left",
    .operands = "PART...",
    .description =
        "Joins the parts of one launch into a run. With a shared directory this happens by itself; "
        "without one, copy each host's RUN.parts directory here first. A PART is a part's file, a "
        "directory of parts, or a run. Parts of different launches are refused, and none is removed.\n\n"
        "  rankscope merge node*/run.db.parts -o run.db",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .output_run = "the run to write; one that is already there moves to a numbered name",
    .run = run,
};
