#include "collector/monitor/host/settings.h"

#include "launchers/common/secrets.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SETTINGS = 256, MOST_VALUE_BYTES = 16384 };

/* clang-format off */
static const char *const allowed[] = {
    "OMP_*", "GOMP_*", "KMP_*", "MKL_NUM_THREADS", "MKL_DYNAMIC", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS",
    "GOTO_NUM_THREADS",
    "OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl", "OMPI_MCA_osc", "OMPI_MCA_coll", "OMPI_MCA_hwloc_base_*",
    "OMPI_MCA_rmaps_*", "OMPI_MCA_mpi_yield_when_idle", "OMPI_MCA_mpi_oversubscribe", "PRTE_MCA_rmaps_*",
    "PRTE_MCA_hwloc_default_*",
    "I_MPI_PIN*", "I_MPI_FABRICS", "I_MPI_OFI_PROVIDER", "I_MPI_WAIT_MODE", "I_MPI_JOB_RESPECT_*",
    "HYDRA_BINDING", "HYDRA_MAPPING",
    "MPICH_RANK_REORDER_*", "MPI*_ASYNC_PROGRESS", "MV[2P]_CPU_*", "MV[2P]_ENABLE_AFFINITY",
    "FI_PROVIDER", "FI_CXI_DEVICE_NAME", "UCX_TLS", "UCX_NET_DEVICES",
    "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_JOB_NAME", "SLURM_JOB_PARTITION", "SLURM_CLUSTER_NAME",
    "SLURM_JOB_NUM_NODES", "SLURM_JOB_NODELIST", "SLURM_JOB_CPUS_PER_NODE", "SLURM_NTASKS", "SLURM_NTASKS_PER_*",
    "SLURM_TASKS_PER_NODE", "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_MEM_PER_*", "SLURM_DISTRIBUTION",
    "SLURM_CPU_BIND_TYPE", "SLURM_HINT", "SLURM_THREADS_PER_CORE", "SLURM_OVERCOMMIT", "SLURM_MPI_TYPE",
    "SLURM_STEP_NUM_NODES", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_END_TIME",
    "SLURM_CPUS_ON_NODE", "SLURM_HOSTFILE", "SLURM_GPUS", "SLURM_GPUS_*", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS",
    "SLURM_GPU_BIND", "PBS_JOBID", "PBS_VERSION", "LSB_JOBID", "LSB_EFFECTIVE_RSRCREQ", "FLUX_JOB_ID",
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MPS_PIPE_DIRECTORY", "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY",
    "ZE_ENABLE_PCI_ID_DEVICE_ORDER", "MPICH_GPU_SUPPORT_ENABLED", "MPICH_OFI_NIC_*",
    "APPTAINER_NAME", "SINGULARITY_NAME",
    "HWLOC_SYNTHETIC", "HWLOC_XMLFILE", "RANKSCOPE_OUTPUT", "RANKSCOPE_EVENTS", "RANKSCOPE_RUN_ID",
    "RANKSCOPE_REGIONS", "RANKSCOPE_SAMPLING", "RANKSCOPE_MIN_SECONDS", "RANKSCOPE_DEVICES",
};
/* clang-format on */

/* A site may keep a secret under an allowed prefix. */
bool settings_allow(const char *name, size_t length)
{
    char plain[128];

    if (snprintf(plain, sizeof plain, "%.*s", (int)length, name) >= (int)sizeof plain)
        return false;

    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        if (allowed[i][0] == plain[0] && fnmatch(allowed[i], plain, 0) == 0)
            return !strcasestr(plain, "KEY") && !strcasestr(plain, "TOKEN")
                   && !name_looks_secret(name, length);
    return false;
}

static int compare_settings(const void *left, const void *right)
{
    return strcmp(((const struct setting *)left)->name, ((const struct setting *)right)->name);
}

int settings_describe(struct run *run, char *const *environment)
{
    run->settings = run_alloc(run, MOST_SETTINGS, sizeof *run->settings);
    if (!run->settings)
        return -1;
    for (char *const *entry = environment; *entry && run->setting_count < MOST_SETTINGS; entry++) {
        size_t length = strcspn(*entry, "=");
        if (!(*entry)[length] || !settings_allow(*entry, length) || strlen(*entry) > MOST_VALUE_BYTES
            || text_holds_secret(*entry))
            continue;
        char *name = run_alloc(run, length + 1, 1);
        if (!name)
            return -1;
        run->settings[run->setting_count++] =
            (struct setting){ memcpy(name, *entry, length), *entry + length + 1 };
    }
    qsort(run->settings, run->setting_count, sizeof *run->settings, compare_settings);
    return 0;
}
