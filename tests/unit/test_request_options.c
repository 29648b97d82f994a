/* Grants and next requests under each scheduler, with and without GPUs. */
#include "analyzer/analysis.h"
#include "analyzer/resources/resources.h"
#include "tests/support/diagnosis.h"
#include "tests/support/synthetic_devices.h"

#include <string.h>

#define GIB (INT64_C(1) << 30)

/* Two nodes of 16 cores. Each rank has two threads and 1 GiB, and runs for ten minutes. */
static struct run *job(const char *id_variable, int64_t ranks, const char *hardware)
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = 2,
                                          .ranks = ranks,
                                          .threads = 2,
                                          .seconds = 590,
                                          .hardware = hardware ? hardware : "pack:1 core:16 pu:1" });

    run->setting_count = 0;
    synthetic_setting(run, id_variable, "7");
    for (int64_t rank = 0; rank < ranks; rank++)
        synthetic_set_memory(run, rank, GIB, GIB);
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].scheduler_cpus = 16;
    return run;
}

static void give_gpus(struct run *run, size_t count)
{
    synthetic_gpus(run, (struct synthetic_gpus){ .count = count });
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].scheduler_gpus = (int64_t)count;
}

static void give_uncounted_gpus(struct run *run)
{
    give_gpus(run, 2);
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].scheduler_gpus = UNKNOWN;
}

static const char *directives(struct run *run)
{
    diagnose(run);
    return diagnosed()->resources->request.directives;
}

static void test_pbs(void)
{
    struct run *run = job("PBS_JOBID", 4, NULL);

    give_gpus(run, 2);
    run->pbs_select = "2:ncpus=16:model=milan:ngpus=2:note=$(x):mem=9gb";
    CHECK_TEXT("chunks", directives(run),
               "#PBS -l select=2:ncpus=4:mpiprocs=2:ompthreads=2:mem=2816mb:ngpus=2:model=milan\n"
               "#PBS -l place=scatter\n#PBS -l walltime=00:15:00\n");
    CHECK("not Slurm's key", !diagnosed()->resources->request.sbatch);
    CHECK_CONTAINS("a finding", found("idle-cpus")->fix, "PBS for `-l select=2:ncpus=4:");
    CHECK_CONTAINS("no rank too many", directives(job("PBS_JOBID", 5, NULL)),
                   "select=1:ncpus=6:mpiprocs=3:ompthreads=2:mem=4gb+1:ncpus=4:mpiprocs=2:");

    run = job("PBS_JOBID", 4, "pack:1 core:8 pu:2");
    synthetic_setting(run, "OMP_NUM_THREADS", "1");
    CHECK_CONTAINS("a site that counts hardware threads", directives(run),
                   "ncpus=8:mpiprocs=2:ompthreads=1:");

    run = job("PBS_JOBID", 4, NULL);
    give_uncounted_gpus(run);
    run->pbs_select = "2:ncpus=16";
    CHECK("a site that does not count GPUs", !strstr(directives(run), "ngpus"));
}

static void test_the_first_node_speaks_for_equal_ones(void)
{
    static const struct {
        const char *select;
        int64_t all_cpus;
        enum grant_source source;
    } cases[] = { { "2:ncpus=8", 16, GRANT_PBS },
                  { "1:ncpus=8+1:ncpus=8:mem=1gb", 16, GRANT_MACHINE },
                  { "3:ncpus=4", 12, GRANT_MACHINE } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job("PBS_JOBID", 4, NULL);

        run->nodes[0].scheduler_cpus = 8;
        run->nodes[1].scheduler_cpus = UNKNOWN;
        run->pbs_select = cases[i].select;
        run->job_nodes = 2;
        run->job_cpus = cases[i].all_cpus;
        CHECK(cases[i].select, grant_of_node(run, &run->nodes[0]).cpu_source == GRANT_PBS);
        CHECK(cases[i].select, grant_of_node(run, &run->nodes[1]).cpu_source == cases[i].source);
        run_free(run);
    }
}

static void test_torque(void)
{
    struct run *run = job("PBS_JOBID", 4, NULL);

    synthetic_setting(run, "PBS_VERSION", "TORQUE-6.1.3");
    give_gpus(run, 1);
    CHECK_TEXT("lines", directives(run),
               "#PBS -l nodes=2:ppn=4:gpus=1\n#PBS -l mem=5632mb\n#PBS -l walltime=00:15:00\n");
}

static void test_lsf(void)
{
    struct run *run = job("LSB_JOBID", 4, NULL);

    give_gpus(run, 2);
    CHECK_TEXT("slots", directives(run),
               "#BSUB -n 8\n#BSUB -R \"span[ptile=4]\"\n#BSUB -gpu \"num=2/host\"\n"
               "#BSUB -R \"rusage[mem=2816MB/host]\"\n#BSUB -M 2816MB\n#BSUB -W 00:15\n");
    CHECK("its name", diagnosed()->resources->total.grant.cpu_source == GRANT_LSF);
    run = job("LSB_JOBID", 4, NULL);
    synthetic_setting(run, "LSB_EFFECTIVE_RSRCREQ",
                      "select[type == local] span[ptile=2] affinity[core(8)*1]");
    CHECK_CONTAINS("affinity", directives(run),
                   "#BSUB -n 4\n#BSUB -R \"span[ptile=2]\"\n#BSUB -R \"affinity[core(2)]\"\n");
}

static void test_slurm_keeps_the_form_of_its_gpus(void)
{
    static const struct {
        const char *variable, *value;
        size_t granted;
        const char *used; /* by every rank; NULL for a GPU of its own */
        const char *line;
    } cases[] = {
        { "SLURM_GPUS_ON_NODE", "2", 2, NULL, "#SBATCH --gres=gpu:2\n" },
        { "SLURM_GPUS_PER_TASK", "1", 2, NULL, "#SBATCH --gpus-per-task=1\n" },
        { "SLURM_GPUS_PER_NODE", "a100:4", 4, NULL, "#SBATCH --gpus-per-node=a100:2\n" },
        { "SLURM_GPUS", "x\ny:4", 2, NULL, "#SBATCH --gpus-per-node=2\n" },
        { "SLURM_GPUS_ON_NODE", "2", 2, "0", "#SBATCH --gres=gpu:2\n" }, /* they should spread */
        { "SLURM_GPUS_ON_NODE", "4", 4, "0-3", "#SBATCH --gres=gpu:4\n" },
        { "SLURM_GPUS_ON_NODE", "4", 4, "", "#SBATCH --gres=gpu:4\n" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job("SLURM_JOB_ID", 4, NULL);

        give_gpus(run, cases[i].granted);
        synthetic_setting(run, cases[i].variable, cases[i].value);
        for (int64_t rank = 0; cases[i].used && rank < 4; rank++)
            synthetic_use_gpus(run, rank, "0-1", cases[i].used);
        synthetic_settle_gpus(run, 0.8);
        CHECK_CONTAINS(cases[i].value, directives(run), cases[i].line);
    }
    struct run *run = job("SLURM_JOB_ID", 4, NULL);

    give_uncounted_gpus(run);
    CHECK("a Slurm that does not count GPUs", !strstr(directives(run), "gpu"));
}

static void test_one_rank_with_a_gpu_and_sixteen_cores(void)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .ranks = 1, .launcher = "srun", .hardware = "pack:1 core:16 pu:1" });

    synthetic_slurm(run, 16, 8 * GIB);
    give_gpus(run, 1);
    CHECK_CONTAINS("its GPU", directives(run),
                   "--ntasks-per-node=1\n#SBATCH --cpus-per-task=1\n#SBATCH --gres=gpu:1\n");
    CHECK("no more ranks", !was_found("idle-cpus") || !strstr(found("idle-cpus")->fix, "more ranks"));
}

UNIT_MAIN(TEST(test_pbs), TEST(test_the_first_node_speaks_for_equal_ones), TEST(test_torque), TEST(test_lsf),
          TEST(test_slurm_keeps_the_form_of_its_gpus), TEST(test_one_rank_with_a_gpu_and_sixteen_cores))
