/* `flux run` and `flux submit`, from flux-core's source. They forward the environment. */
#include "launchers/common/cpu_lists.h"
#include "launchers/launcher.h"

#include <stdlib.h>

const struct launcher_signs flux_signs = {
    .name = "flux",
    .sign = "FLUX_JOB_ID",
    .rank = "FLUX_TASK_RANK",
    .local_rank = "FLUX_TASK_LOCAL_ID",
    .size = "FLUX_JOB_SIZE",
    .keys = { "FLUX_JOB_ID" },
};

/* These size a job by its resources, and Flux refuses them beside -n, -c and -g. */
#define PER_RESOURCE "cores gpus-per-node tasks-per-core tasks-per-node"

static void place(struct launch_line *line, const struct layout *layout)
{
    const bool resizes = layout->ranks != line->job.ranks;

    if (line_value(line, PER_RESOURCE) && (resizes || layout->moves)) {
        line->usable &= !line_value(line, "gpus-per-node");
        line_drop(line, PER_RESOURCE);
        if (!resizes)
            line_add(line, "-n %zu", layout->ranks);
    }
    if (layout->moves) { /* Flux divides tasks evenly among a given number of nodes */
        line_drop(line, "N nodes");
        line_add(line, "-N %zu", line->job.nodes);
    }
    if (layout->reorders) {
        line_drop(line, "taskmap");
        line_add(line, "--taskmap=%s", layout->cyclic ? "cyclic" : "block");
    }
}

static void set_affinity(struct launch_line *line, const char *value)
{
    line_drop_with(line, "o setopt", "cpu-affinity");
    line_add(line, "-o");
    words_add(&line->added, "cpu-affinity=%s", value);
}

/* Flux hands out whole cores. A job that is sized by its resources keeps them, and divides them. */
static void bind_ranks(struct launch_line *line, const struct layout *layout)
{
    const size_t per_core = layout->hardware_threads && layout->smt ? layout->smt : 1;
    const size_t wanted = (layout->threads + per_core - 1) / per_core, room = layout->stride / per_core;
    const size_t cores = wanted < room ? wanted : room;

    if (cores && line_value(line, "cores tasks-per-core") && !line_value(line, "gpus-per-node")) {
        line_drop(line, PER_RESOURCE);
        line_add(line, "-n %zu", layout->ranks);
    }
    if (cores && !line_value(line, PER_RESOURCE))
        line_add(line, "--cores-per-task=%zu", cores);
    set_affinity(line, "per-task");
}

static void pin(struct launch_line *line, const struct words *cpus)
{
    char *map = cpus_joined("map:", cpus, ';');

    set_affinity(line, map);
    free(map);
}

static void show_all_gpus(struct launch_line *line)
{
    line_drop_with(line, "o setopt", "gpu-affinity");
}

/* The user's rules may filter the environment. */
static void set(struct launch_line *line, const char *name, const char *value)
{
    line->variables_last = line_value(line, "env env-file env-remove") != NULL;
    words_add(&line->variables, "%s=%s", name, value);
}

const struct launcher flux_launcher = {
    .signs = &flux_signs,
    .commands = "flux",
    .options = {
        .switches = "l u v x debug debug-emulate dry-run exclusive jps label-io progress quiet unbuffered verbose "
                    "wait watch",
        .variables = "env",
        .ranks = "n ntasks",
        .binding = "c cores-per-task",
    },
    .subcommands = "run submit",
    .place = place,
    .bind = bind_ranks,
    .pin = pin,
    .show_all_gpus = show_all_gpus,
    .set = set,
};
