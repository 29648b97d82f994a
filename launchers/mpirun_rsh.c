/* MVAPICH's mpirun_rsh. Its variables stand before the program as NAME=VALUE, with no option. */
#include "launchers/launcher.h"

const struct launcher_signs mpirun_rsh_signs = {
    .name = "mpirun_rsh",
    .sign = "MPIRUN_ID",
    .rank = "MPIRUN_RANK",
    .local_rank = "MV2_COMM_WORLD_LOCAL_RANK",
    .size = "MPIRUN_NPROCS",
    .keys = { "MPIRUN_ID" },
    .commands = { "mpirun" },
};

const struct launcher mpirun_rsh_launcher = {
    .signs = &mpirun_rsh_signs,
    .commands = "mpirun_rsh",
    .options = { .bare_assignments = true },
};
