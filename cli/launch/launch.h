/* A job's command line and environment, made ready to carry the collector to every rank. */
#ifndef CLI_LAUNCH_LAUNCH_H
#define CLI_LAUNCH_LAUNCH_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_OPEN_MPI_4,
    LAUNCHER_OPEN_MPI_5,
    LAUNCHER_HYDRA,
    LAUNCHER_SRUN,
    LAUNCHER_OTHER
};

struct launch {
    char **words; /* owned, and ended by NULL */
    size_t count;
    enum launcher launcher;
    size_t launcher_at; /* index into words: `time` or `salloc` may come first */
    char *program;      /* the path of what the ranks seem to run, or NULL */

    const char *collector;
    const char *variables[5]; /* the names to forward, ended by NULL; their values are in the environment */
    char id[13];              /* RANKSCOPE_RUN_ID */
    char *output;             /* RANKSCOPE_OUTPUT: absolute */
    bool output_chosen;       /* by -o or on the line, so nothing else may name it */
    bool had_preload;         /* LD_PRELOAD was set before */
    bool is_a_rank; /* a launcher started this command many times over: mpirun rankscope run ./app */
};

/* Sets the variables in this process's environment. `output` may be NULL. Call launch_clear() even on
 * failure. */
int launch_prepare(struct launch *launch, char *const *words, const char *collector, const char *output,
                   struct error *err);
void launch_clear(struct launch *launch);

#endif
