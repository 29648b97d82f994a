#include "cli/command.h"
#include "cli/launch/collector_path.h"
#include "cli/launch/launch.h"
#include "cli/launch/outcome.h"
#include "cli/launch/supervise.h"

#include <stdlib.h>
#include <string.h>

/* A corrected launch line may already start with `rankscope run --`, and get pasted after another. */
static char *const *without_own_prefix(char *const *words)
{
    bool prefixed = strcmp(basename(words[0]), "rankscope") == 0 && words[1] && strcmp(words[1], "run") == 0
                    && words[2] && strcmp(words[2], "--") == 0 && words[3];
    return prefixed ? words + 3 : words;
}

static int run_job(const struct invocation *call)
{
    struct error err;
    struct launch launch;
    char *collector = collector_path(&err);
    int status = EXIT_BAD, ending = 0;

    if (!collector)
        return cli_fail("%s", err.text);
    if (launch_prepare(&launch, without_own_prefix(call->operands), collector, call->output, &err) < 0) {
        cli_fail("%s", err.text);
    } else if (launch.is_a_rank) {
        status = supervise_become(launch.command.items, &err);
        cli_fail("%s", err.text);
    } else if (supervise_job(launch.command.items, &ending, &err) < 0) {
        cli_fail("%s", err.text);
        status = supervise_exit_as(ending);
    } else {
        supervise_afterwards(outcome_print, &launch, ending);
        status = supervise_exit_as(ending);
    }
    launch_clear(&launch);
    free(collector);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "record a job, and end with the verdict",
    .operands = "-- LAUNCHER ARGS...",
    .description =
        "Starts the job with the collector preloaded, and forwards the collector and its settings as "
        "the launcher needs: Open MPI, MPICH, MVAPICH, Intel MPI or srun. A bare program or a script "
        "gets them in its environment.\n"
        "  rankscope run -- mpirun -n 4 ./app\n"
        "  rankscope run -o before.db -- srun ./app\n"
        "Input, output, signals and the exit status are the job's. The verdict goes to standard error.",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .wraps_command = true,
    .output_run = "the run to create, or a pattern; by default RANKSCOPE_OUTPUT, or rankscope-PROGRAM-ID.db",
    .run = run_job,
};
