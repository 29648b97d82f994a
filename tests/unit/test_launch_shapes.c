/* Corrected lines for jobs of several programs, with GPUs, or with one thread per core. */
#include "analyzer/findings/advice/recorded_line.h"
#include "tests/support/diagnosis.h"
#include "tests/support/synthetic_devices.h"

#include <stdlib.h>
#include <string.h>

#define GIB (INT64_C(1) << 30)

/* Each rank has all its threads on one CPU. */
static struct run *cramped(struct synthetic shape, const char *command)
{
    struct run *run = synthetic_run(shape);

    run->launcher_command = command;
    run->setting_count = 0;
    for (int64_t rank = 0; rank < shape.ranks; rank++)
        stage_crowd(run, rank, rank,
                    synthetic_text(run, "%d", (int)(rank % (shape.ranks / (int64_t)run->node_count))),
                    1.0 / (double)shape.threads);
    return run;
}

static const struct finding *crowding(struct run *run)
{
    diagnose(run);
    return found("threads-share-cpu");
}

static void test_every_program_is_corrected(void)
{
    static const struct {
        const char *launcher, *command, *line;
    } cases[] = {
        { "openmpi", "mpirun -n 1 --bind-to core ./app : --bind-to core -n 1 taskset -c 1 ./b 7",
          "mpirun --map-by slot:PE=2 --bind-to core -n 1 ./app : -n 1 ./b 7" },
        { "hydra", "mpiexec -n 1 ./app : -n 1 -env A 1 ./b",
          "mpiexec -bind-to core:2 -n 1 ./app : -n 1 -env A 1 ./b" },
        { "pals", "mpiexec -n 1 -d 1 ./app : -n 1 --depth=1 ./b",
          "mpiexec --depth 2 --cpu-bind depth -n 1 ./app : --depth 2 -n 1 ./b" },
        { "srun", "srun -n1 -c1 ./app : -n1 ./b",
          "srun --cpus-per-task=2 --cpu-bind=cores -n1 ./app : --cpus-per-task=2 --cpu-bind=cores -n1 ./b" },
        { "srun", "srun -n2 --multi-prog both.conf",
          "srun --cpus-per-task=2 --cpu-bind=cores -n2 --multi-prog both.conf" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct synthetic shape = {
            .ranks = 2, .threads = 2, .launcher = cases[i].launcher, .hardware = "pack:1 core:4 pu:1"
        };

        CHECK_TEXT(cases[i].command, crowding(cramped(shape, cases[i].command))->launch_line, cases[i].line);
    }
}

static void test_open_mpi_keeps_the_mapping_of_programs_on_several_hosts(void)
{
    struct synthetic shape = { .nodes = 2, .ranks = 4, .threads = 2, .hardware = "pack:1 core:4 pu:1" };

    CHECK_TEXT("teams", crowding(cramped(shape, "mpirun -N 2 -n 1 ./app : -n 3 ./b"))->launch_line,
               "mpirun --bind-to none -N 2 -n 1 /bin/sh -c 'exec taskset -c $(echo 0-1 2-3 | cut -d\" \" "
               "-f$((OMPI_COMM_WORLD_LOCAL_RANK + 1))) \"$@\"' sh ./app : -n 3 /bin/sh -c 'exec taskset -c "
               "$(echo 0-1 2-3 | cut -d\" \" -f$((OMPI_COMM_WORLD_LOCAL_RANK + 1))) \"$@\"' sh ./b");
    shape.hardware = "pack:1 core:2 pu:1";
    CHECK_TEXT("one thread each",
               crowding(cramped(shape, "mpirun --map-by socket -n 1 ./app : -x OMP_NUM_THREADS=2 -n 3 ./b"))
                   ->launch_line,
               "mpirun --map-by socket --bind-to core -x OMP_NUM_THREADS=1 -n 1 ./app : -x OMP_NUM_THREADS=1 "
               "-n 3 ./b");
}

static void test_programs_keep_their_unequal_teams(void)
{
    static const struct {
        const char *launcher, *command, *hardware, *line;
    } cases[] = {
        { "hydra", "mpiexec -n 1 ./app : -n 1 ./b", "pack:1 core:4 pu:1",
          "mpiexec -bind-to user:0+1+2,3 -n 1 ./app : -n 1 ./b" },
        { "hydra", "mpiexec -n 1 ./app : -n 1 ./b", "pack:1 core:6 pu:1",
          "mpiexec -bind-to core:3 -n 1 ./app : -n 1 ./b" },
        { "hydra", "mpiexec -n 1 ./app : -n 1 ./b", "pack:1 core:2 pu:1", NULL },
        { "intel", "mpiexec -n 1 ./app : -n 1 ./b", "pack:1 core:4 pu:1",
          "mpiexec -genv I_MPI_PIN_DOMAIN '[0x7,0x8]' -n 1 ./app : -n 1 ./b" },
        { "pals", "mpiexec -n 1 ./app : -n 1 ./b", "pack:1 core:4 pu:1",
          "mpiexec --depth 3 --cpu-bind depth -n 1 ./app : --depth 1 -n 1 ./b" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = cramped(
            (struct synthetic){
                .ranks = 2, .threads = 3, .launcher = cases[i].launcher, .hardware = cases[i].hardware },
            cases[i].command);

        synthetic_setting(run, "OMP_NUM_THREADS", "3");
        synthetic_rank(run, 1)->thread_count = 1;
        stage_load(run, 1, 0, 1, 0);
        const struct finding *finding = crowding(run);

        CHECK_TEXT(cases[i].hardware, finding->launch_line ? finding->launch_line : "none",
                   cases[i].line ? cases[i].line : "none");
        CHECK(cases[i].hardware, !strstr(finding->fix, "OMP_NUM_THREADS"));
    }
}

static void test_ranks_are_not_taken_from_a_program_or_a_gpu(void)
{
    for (int gpus = 0; gpus < 2; gpus++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 4, .hardware = "pack:1 core:2 pu:1" });

        stage_crowd(run, 0, 3, "0-1", 0.5);
        if (gpus)
            synthetic_gpus(run, (struct synthetic_gpus){ .count = 4 });
        else
            run->launcher_command = "mpirun -n 1 ./app : -n 3 ./b";
        diagnose(run);
        const struct finding *finding = found("ranks-share-cpu");

        CHECK(finding->fix, !finding->launch_line && !strstr(finding->fix, "-n 2"));
        CHECK_CONTAINS("more CPUs", finding->fix, "eep the job's size, and run it on 4 cores");
        CHECK(finding->fix, !gpus || !strstr(finding->fix, "Run 2 ranks"));
    }
}

static void test_rebound_ranks_stay_beside_their_gpus(void)
{
    struct run *run = cramped(
        (struct synthetic){
            .ranks = 2, .threads = 2, .launcher = "pals", .hardware = "pack:2 numa:1 core:2 pu:1" },
        "mpiexec -n 2 --cpu-bind core ./gpu.sh ./app");

    synthetic_gpus(run, (struct synthetic_gpus){ .count = 2, .numa = (const int[]){ 1, 0 } });
    CHECK_TEXT("line", crowding(run)->launch_line, "mpiexec --cpu-bind list:2-3:0-1 -n 2 ./gpu.sh ./app");
}

static void test_a_rank_with_a_gpu_is_not_split_among_domains(void)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .ranks = 1, .threads = 4, .hardware = "pack:2 numa:1 core:2 pu:1" });

    synthetic_gpus(run, (struct synthetic_gpus){ .count = 1 });
    synthetic_bind(run, 0, "0-3");
    diagnose(run);
    CHECK("no line", !found("numa-span")->launch_line);
    CHECK_CONTAINS("fix", found("numa-span")->fix, "Keep the ranks per GPU");
}

/* Two ranks of four threads, with four CPUs from Slurm on a node of 8 cores and 16 hardware threads. */
static void test_one_thread_per_core_is_kept(void)
{
    static const struct {
        const char *name, *step_cpus, *options;
    } cases[] = {
        { "the job asked, so Slurm counts cores", "8", "--cpus-per-task=2 --hint=nomultithread" },
        { "a run that does not tell", NULL, "--cpus-per-task=2 --hint=nomultithread" },
        { "only the step asked", "4", "--cpus-per-task=1 --hint=nomultithread" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = cramped(
            (struct synthetic){
                .ranks = 2, .threads = 4, .launcher = "srun", .hardware = "pack:1 core:8 pu:2" },
            "srun -n2 --hint=nomultithread ./app");

        synthetic_slurm(run, 4, 8 * GIB);
        run->nodes[0].cpuset = NULL;
        synthetic_setting(run, "SLURM_THREADS_PER_CORE", "1");
        if (cases[i].step_cpus)
            synthetic_setting(run, "SLURM_CPUS_ON_NODE", cases[i].step_cpus);
        CHECK_CONTAINS(cases[i].name, crowding(run)->launch_line, cases[i].options);
        CHECK(cases[i].name, !strstr(found("threads-share-cpu")->launch_line, "cpu-bind"));
        CHECK_CONTAINS(cases[i].name, found("threads-share-cpu")->fix,
                       "`--ntasks=2 --cpus-per-task=4 --hint=nomultithread`");
    }
}

static void test_each_rank_picks_its_gpu(void)
{
    static const struct {
        const char *gpus, *script;
    } cases[] = {
        { "0 1 2 3", "=$PALS_LOCAL_RANKID; exec" },
        { "0 1 0 1", "=$((PALS_LOCAL_RANKID % 2)); exec" },
        { "0 0 1 1", "=$((PALS_LOCAL_RANKID / 2)); exec" },
        { "3 2 1 0", "=$(echo 3 2 1 0 | cut -d\" \" -f$((PALS_LOCAL_RANKID + 1))); exec" },
        { "2 2 2 2", "mpiexec --env ZE_AFFINITY_MASK=2 -n 4 ./app" },
    };
    struct run *run = synthetic_run((struct synthetic){ .launcher = "pals" });

    run->setting_count = 0;
    run->launcher_command = "mpiexec -n 4 --gpu-bind list:0 /bin/sh -c 'export "
                            "ZE_AFFINITY_MASK=$((PALS_LOCAL_RANKID / 4)); exec \"$@\"' sh ./app";
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct launch_line line = line_open(run);
        struct words gpus = { 0 };

        words_split(&gpus, cases[i].gpus);
        line_give_gpus(&line, "ZE_AFFINITY_MASK", &gpus);
        char *text = line_finish(&line);

        CHECK_CONTAINS(cases[i].gpus, text, cases[i].script);
        CHECK(text, !strstr(text, "/ 4") && !strstr(text, "gpu-bind"));
        free(text);
        words_free(&gpus);
        line_close(&line);
    }
    run_free(run);
}

/* The masks are those of a node with 128 hardware threads, which pass a machine word. */
static void test_srun_gets_masks_only_if_the_step_has_every_cpu(void)
{
    static const struct {
        int64_t granted;
        const char *options;
    } cases[] = {
        { 128, "srun --cpus-per-task=64 --cpu-bind=mask_cpu:0xf0000000000000000f0,0x1 -n2 ./app" },
        { 127,
          "srun --cpus-per-task=63 --cpu-bind=none -n2 /bin/sh -c 'exec taskset -c $(echo 4-7,72-75 0 |" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run(
            (struct synthetic){ .ranks = 2, .launcher = "srun", .hardware = "pack:2 core:64 pu:1" });
        struct words cpus = { 0 };

        synthetic_slurm(run, cases[i].granted, GIB);
        run->launcher_command = "srun -n2 -c1 ./app";
        struct launch_line line = line_open(run);

        words_split(&cpus, "4-7,72-75 0");
        line_pin_ranks(&line, &cpus);
        char *text = line_finish(&line);

        CHECK_CONTAINS(cases[i].options, text, cases[i].options);
        free(text);
        words_free(&cpus);
        line_close(&line);
        run_free(run);
    }
}

UNIT_MAIN(TEST(test_a_rank_with_a_gpu_is_not_split_among_domains), TEST(test_every_program_is_corrected),
          TEST(test_open_mpi_keeps_the_mapping_of_programs_on_several_hosts),
          TEST(test_programs_keep_their_unequal_teams),
          TEST(test_ranks_are_not_taken_from_a_program_or_a_gpu),
          TEST(test_rebound_ranks_stay_beside_their_gpus), TEST(test_one_thread_per_core_is_kept),
          TEST(test_each_rank_picks_its_gpu), TEST(test_srun_gets_masks_only_if_the_step_has_every_cpu))
