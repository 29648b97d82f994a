/* `flux run` and `flux submit`. They forward the environment. */
#include "launchers/launcher.h"

const struct launcher_signs flux_signs = {
    .name = "flux",
    .sign = "FLUX_JOB_ID",
    .rank = "FLUX_TASK_RANK",
    .local_rank = "FLUX_TASK_LOCAL_ID",
    .size = "FLUX_JOB_SIZE",
    .keys = { "FLUX_JOB_ID" },
};

const struct launcher flux_launcher = {
    .signs = &flux_signs,
    .commands = "flux",
    .options = { .variables = "env" },
};
