#include "cli/launch/launch.h"

#include "base/memory.h"
#include "cli/launch/forward.h"
#include "cli/launch/identify.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* As the collector would name it. The name travels in lists split at commas, so it keeps plain characters. */
static char *default_name(const struct launch *launch)
{
    char *name =
        must_format("rankscope-%.40s-%s.db", launch->program ? basename(launch->program) : "job", launch->id);

    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-_.+", *c))
            *c = '_';
    return name;
}

static void set_variables(struct launch *launch, const char *output)
{
    const char *preload = getenv("LD_PRELOAD"), *named = output ? output : getenv("RANKSCOPE_OUTPUT");
    char *with_collector = forward_value(launch, "LD_PRELOAD", preload ? preload : ""),
         *name = default_name(launch);

    launch->had_preload = preload != NULL;
    launch->output_chosen = output != NULL;
    setenv("LD_PRELOAD", with_collector, 1);
    /* An id or name of each rank's own would split the job into as many runs. */
    if (!launch->is_a_rank)
        setenv("RANKSCOPE_RUN_ID", launch->id, 1);
    if (named && *named)
        forward_set_output(launch, named);
    else if (!launch->is_a_rank)
        forward_set_output(launch, name);
    free(with_collector);
    free(name);
}

int launch_prepare(struct launch *launch, char *const *words, const char *collector, const char *output,
                   struct error *err)
{
    uint64_t random;

    *launch = (struct launch){
        .collector = collector,
        .variables = { "LD_PRELOAD", "RANKSCOPE_OUTPUT", "RANKSCOPE_RUN_ID",
                       getenv("RANKSCOPE_EVENTS") ? "RANKSCOPE_EVENTS" : NULL },
    };
    if (strpbrk(collector, " :"))
        return error_set(
            err, "%s: LD_PRELOAD cannot hold a path with a space or colon; move the installation", collector);
    if (getrandom(&random, sizeof random, 0) < 0)
        return error_set(err, "cannot make a run id: %s", strerror(errno));
    snprintf(launch->id, sizeof launch->id, "%012" PRIx64, random >> 16);
    for (; *words; words++)
        forward_insert(launch, launch->count, *words);

    identify_launch(launch);
    set_variables(launch, output);
    forward_adopt_assignments(launch);
    if (launch->launcher == LAUNCHER_SRUN)
        forward_srun(launch);
    else if (launch->launcher == LAUNCHER_HYDRA)
        forward_hydra(launch);
    else if (launch->launcher == LAUNCHER_OPEN_MPI_4 || launch->launcher == LAUNCHER_OPEN_MPI_5)
        forward_open_mpi(launch);
    return 0;
}

void launch_clear(struct launch *launch)
{
    for (size_t i = 0; i < launch->count; i++)
        free(launch->words[i]);
    free(launch->words);
    free(launch->program);
    free(launch->output);
}
