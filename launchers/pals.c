/* HPE's Parallel Application Launch Service: mpiexec on a Cray EX, from the option table in HPE's craycli.
 * It forwards the environment. Its aprun has other options, so that line is not corrected. */
#include "launchers/common/cpu_lists.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

/* Cray's MPI starts only through PALS's variables, so Slurm sets them with JOB.STEP for an id, and Flux with
 * its job's number. PALS's own id is a UUID. */
static const struct launcher_signs *imitator(char *const *environment)
{
    const char *id = signs_variable(environment, pals_signs.sign);
    const struct launcher_signs *other = strchr(id, '.') ? &srun_signs : &flux_signs;

    return !id[strspn(id, "0123456789.")] && signs_variable(environment, other->sign) ? other : NULL;
}

const struct launcher_signs pals_signs = {
    .name = "pals",
    .sign = "PALS_APID",
    .rank = "PALS_RANKID",
    .local_rank = "PALS_LOCAL_RANKID",
    .size = "PMI_SIZE",
    .keys = { "PALS_APID" },
    .imitator = imitator,
    .commands = { "mpirun", "mpiexec" },
};

/* PALS fills each node in turn, and Cray's MPI can number the ranks otherwise. */
static void place(struct launch_line *line, const struct layout *layout)
{
    if (line->job.nodes < 2 || (!layout->moves && !layout->reorders))
        return;
    line_drop(line, line->launcher->options.per_node);
    line_add(line, "--ppn %zu", layout->per_node);
    if (layout->reorders && layout->cyclic)
        line_set(line, "MPICH_RANK_REORDER_METHOD", "0");
    else if (layout->reorders)
        line_unset(line, "MPICH_RANK_REORDER_METHOD");
}

/* A later program takes only --depth, and lists of NUMA domains were meant for the old CPUs. */
static void bind_ranks(struct launch_line *line, const struct layout *layout)
{
    line_drop_with(line, "mem-bind", ":");
    line_add(line, "--depth %zu %s", layout->per_numa ? layout->stride : layout->threads,
             line->follows_colon ? "" : "--cpu-bind depth");
}

static void pin(struct launch_line *line, const struct words *cpus)
{
    char *list = cpus_joined("list:", cpus, ':');

    line_drop(line, "cpu-bind");
    line_drop_with(line, "mem-bind", ":");
    line_add(line, "--cpu-bind");
    words_add(&line->added, "%s", list);
    free(list);
}

static void show_all_gpus(struct launch_line *line)
{
    line_drop(line, "gpu-bind");
}

static void set(struct launch_line *line, const char *name, const char *value)
{
    line_add(line, "--env");
    words_add(&line->added, "%s=%s", name, value);
}

const struct launcher pals_launcher = {
    .signs = &pals_signs,
    .options = {
        .one_value = "arch cpu-bind d depth envlist exclude-tasks f file genvlist gpu-bind host hostfile hostlist "
                     "hosts include-tasks mem-bind n np path pmi ppn procinfo-file rankfile rlimits soft umask wdir",
        .two_values = "env genv",
        .variables = "env genv environment-override",
        .program_files = "configfile",
        .ranks = "n np",
        .per_node = "ppn",
        .binding = "cpu-bind d depth",
        .hosts = "host hostlist hosts",
        .host_files = "f hostfile",
    },
    .binds_each_program = true,
    .place = place,
    .bind = bind_ranks,
    .pin = pin,
    .show_all_gpus = show_all_gpus,
    .set = set,
};
