/* Which launcher a rank's environment tells of. */
#include "launchers/signs.h"
#include "tests/support/unit.h"

static void test_the_innermost_launcher_is_found(void)
{
    static const struct {
        const char *name;
        char *environment[4];
        bool under_hydra;
    } cases[] = {
        { "none", { "SLURM_JOB_ID=7", "OMPI_COMM_WORLD_RANK=" }, false },
        { "srun", { "SLURM_STEP_ID=0" }, false },
        { "openmpi", { "SLURM_STEP_ID=0", "OMPI_COMM_WORLD_RANK=1" }, false },
        { "hydra", { "SLURM_STEP_ID=0" }, true },
        { "intel", { "I_MPI_HYDRA_UUID=a" }, true },
        { "mpirun_rsh", { "SLURM_STEP_ID=0", "MPIRUN_ID=9" }, false },
        { "flux", { "SLURM_STEP_ID=0", "FLUX_JOB_ID=f2" }, false },
        { "pals", { "PALS_APID=0b5c3e52-7a41-4c1e-9f0d-2a6b8c4d1e3f", "SLURM_STEP_ID=0" }, false },
        { "srun", { "PALS_APID=7.0", "SLURM_STEP_ID=0" }, false },
        { "flux", { "PALS_APID=58", "FLUX_JOB_ID=f2", "SLURM_STEP_ID=0" }, false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *const *environment = cases[i].environment;
        const struct launcher_signs *signs =
            signs_find(environment, cases[i].under_hydra ? &hydra_signs : NULL);
        const struct launcher_signs *imitator = signs->imitator ? signs->imitator(environment) : NULL;

        CHECK_TEXT(environment[0], (imitator ? imitator : signs)->name, cases[i].name);
    }
}

UNIT_MAIN(TEST(test_the_innermost_launcher_is_found))
