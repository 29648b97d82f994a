/* HPE's Parallel Application Launch Service: mpiexec and aprun on a Cray EX. It forwards the environment. */
#include "launchers/launcher.h"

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

const struct launcher pals_launcher = {
    .signs = &pals_signs,
    .options = { .variables = "env environment-override" },
};
