/* The findings for GPUs, and the CPU findings of a job that has them. */
#include "analyzer/analysis.h"
#include "analyzer/resources/resources.h"
#include "analyzer/verdict.h"
#include "tests/support/diagnosis.h"
#include "tests/support/samples.h"
#include "tests/support/synthetic_devices.h"

#include <math.h>
#include <string.h>

#define TWO_SOCKETS "pack:2 numa:1 core:2 pu:1"

/* Four ranks per node, a core and a near GPU for each. */
static struct run *healthy(int64_t nodes)
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = nodes, .hardware = TWO_SOCKETS, .seconds = 60 });

    synthetic_gpus(run, (struct synthetic_gpus){ .count = 4 });
    return run;
}

/* The same four lists on every node. */
static struct run *using(struct run *run, const char *visible, const char *const used[4])
{
    for (int64_t rank = 0; rank < run->world_size; rank++)
        synthetic_use_gpus(run, rank, visible, used[rank % 4]);
    synthetic_settle_gpus(run, 0.8);
    return run;
}

static struct run *piled(int64_t nodes)
{
    return using(healthy(nodes), "0-3", (const char *[]){ "0", "0", "0", "0" });
}

#define EACH_GPU(gpu, run) \
    for (struct gpu *gpu = (run)->nodes->gpus; gpu < (run)->nodes->gpus + (run)->nodes->gpu_count; gpu++)

static void test_ranks_pile_on_one_gpu(void)
{
    diagnose(piled(2));
    CHECK_TEXT("causes first", found_ids(), "gpu-shared gpu-idle");
    CHECK_NEAR("three quarters of the busy time", found("gpu-shared")->cost_share, 0.6, 1e-6);
    CHECK_CONTAINS("evidence", found("gpu-shared")->message,
                   "ranks 0-3 shared GPU 0 and kept it 80% busy, while GPUs 1-3");
    CHECK_CONTAINS("line", found("gpu-shared")->launch_line, "CUDA_VISIBLE_DEVICES");
    CHECK_TEXT("one line for both", found("gpu-idle")->launch_line, found("gpu-shared")->launch_line);
    CHECK_TEXT("symptom", found("gpu-idle")->explained_by, "gpu-shared");
}

static void test_a_pile_shows_without_a_driver(void)
{
    struct run *run = using(healthy(1), "0", (const char *[]){ NULL, NULL, NULL, NULL });

    EACH_GPU(gpu, run)
    gpu->busy_ns = gpu->other_users = UNKNOWN;
    diagnose(run);
    CHECK("no cost",
          found("gpu-shared")->severity == SEVERITY_WARNING && isnan(found("gpu-shared")->cost_share));
    CHECK_CONTAINS("evidence", found("gpu-idle")->message, "No rank could see GPUs 1-3");
}

static void test_no_line_hides_gpus_from_a_program_that_chooses(void)
{
    diagnose(using(healthy(1), "0-3", (const char *[]){ "1", "1", "1", "1" }));
    CHECK("it asks for GPU 1", !found("gpu-shared")->launch_line);
    CHECK_CONTAINS("words", found("gpu-shared")->fix, "its own setting");
}

/* Of four GPUs the job has the last two, which a cgroup would renumber. */
static void test_a_line_counts_gpus_as_the_job_does(void)
{
    static const struct {
        const char *variable, *want;
    } cases[] = { { "2,3", "echo 2 3 2 3 " },
                  { "0,1", "LOCAL_RANK % 2" },
                  { "GPU-5ebe9f43,GPU-8932f937", "no line" } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = using(healthy(1), "2-3", (const char *[]){ "2", "2", "2", "2" });

        run->nodes->gpus[0].granted = run->nodes->gpus[1].granted = 0;
        synthetic_setting(run, "CUDA_VISIBLE_DEVICES", cases[i].variable);
        diagnose(run);

        const char *line = found("gpu-shared")->launch_line;
        CHECK_CONTAINS(cases[i].variable, line ? line : "no line", cases[i].want);
    }
}

static void test_healthy_ways_to_use_gpus(void)
{
    static const struct {
        const char *name, *used[4];
    } cases[] = {
        { "one each", { "0", "1", "2", "3" } },
        { "in another order, on the same sockets", { "1", "0", "3", "2" } },
        { "all share all", { "0-3", "0-3", "0-3", "0-3" } },
        { "stray contexts on the first", { "0", "0-1", "0,2", "0,3" } },
        { "two ranks drive two each", { "0-1", "", "2-3", "" } },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        diagnose(using(healthy(2), "0-3", cases[i].used));
        CHECK_TEXT(cases[i].name, found_ids(), "");
    }
}

static void test_no_alarm_over_gpus_that_are_not_free(void)
{
    static const struct {
        const char *name;
        int64_t granted, other_users, partitioned;
        const char *visible;
    } cases[] = {
        { "not granted", 0, 0, 0, "0" },
        { "other jobs on a workstation", UNKNOWN, 1, 0, "0-3" },
        { "left to others on a workstation", UNKNOWN, 0, 0, "0" },
        { "an MPS server", 1, 1, 0, "0-3" },
        { "instances of one GPU", 0, 0, 1, "0" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = using(healthy(1), cases[i].visible, (const char *[]){ "0", "0", "0", "0" });

        EACH_GPU(gpu, run)
        {
            const bool first = gpu == run->nodes->gpus;

            gpu->granted = first && !cases[i].granted ? 1 : cases[i].granted;
            gpu->other_users = !first && cases[i].other_users;
            gpu->busy_ns = gpu->other_users ? gpu->watched_ns : gpu->busy_ns;
            gpu->partitioned = cases[i].partitioned;
        }
        diagnose(run);
        CHECK_TEXT(cases[i].name, found_ids(), "");
    }
}

static void test_granted_gpus_sit_idle(void)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = 2, .hardware = TWO_SOCKETS, .launcher = "srun" });

    synthetic_slurm(run, 4, SYNTHETIC_GIB);
    synthetic_gpus(run, (struct synthetic_gpus){ .count = 4 });
    diagnose(run);
    CHECK_NEAR("half", found("gpu-idle")->cost_share, 0.5, 1e-9);
    CHECK_CONTAINS("verdict", diagnosed()->verdict->headline, "2 of the job's 4 GPUs sat idle");
    CHECK_CONTAINS("request", found("gpu-idle")->fix, "`--gres=gpu:2`");
    CHECK_CONTAINS("a rank for each", found("gpu-idle")->launch_line, "-n 4 ");

    diagnose(using(healthy(1), "0-3", (const char *[]){ "", "", "", "" }));
    CHECK_TEXT("a program for CPUs", found_ids(), "gpu-idle");
    CHECK_CONTAINS("a program for CPUs", found("gpu-idle")->fix, "nodes without GPUs");
}

static void test_gpus_that_are_opened_and_barely_used(void)
{
    static const struct {
        const char *name, *want;
        double busy;
        bool running;
    } cases[] = {
        { "2% busy", "gpu-idle", 0.02, false },
        { "8% busy", "", 0.08, false },
        { "still reading its input", "", 0.02, true },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = healthy(1);

        synthetic_settle_gpus(run, cases[i].busy);
        run->state = cases[i].running ? RUN_RUNNING : run->state;
        diagnose(run);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].want);
    }
}

/* As on Frontier: GPUs 4 and 5 are beside the first cores, and GPUs 0 and 1 beside the last. */
static struct run *frontier(const char *const gpus[8])
{
    struct run *run = synthetic_run((struct synthetic){
        .ranks = 8, .threads = 8, .hardware = "pack:1 numa:4 core:16 pu:1", .launcher = "srun" });

    synthetic_slurm(run, 64, 4 * SYNTHETIC_GIB);
    synthetic_gpus(run, (struct synthetic_gpus){
                            .count = 8, .vendor = GPU_AMD, .numa = (int[]){ 3, 3, 1, 1, 0, 0, 2, 2 } });
    for (int64_t rank = 0; rank < 8; rank++) {
        struct gpu *gpu = &run->nodes->gpus[rank];
        const int64_t first = 16 * gpu->numa + 8 * (rank % 2);

        gpu->cpus = synthetic_text(run, "%d-%d", (int)first, (int)first + 7); /* they share a cache */
        synthetic_use_gpus(run, rank, gpus[rank], gpus[rank]);
    }
    return run;
}

static void test_nearness_does_not_follow_the_numbers(void)
{
    diagnose(frontier((const char *[]){ "4", "5", "2", "3", "6", "7", "0", "1" }));
    CHECK_TEXT("closest", found_ids(), "");
    diagnose(frontier((const char *[]){ "5", "4", "3", "2", "7", "6", "1", "0" }));
    CHECK_TEXT("in the same domains", found_ids(), "");

    diagnose(frontier((const char *[]){ "0", "1", "2", "3", "4", "5", "6", "7" }));
    CHECK_TEXT("by number", found_ids(), "gpu-far");
    CHECK_CONTAINS("who", found("gpu-far")->message, "ranks 0-1,4-7 were far");
    CHECK_CONTAINS("cores 48-55, 56-63, 16-23", found("gpu-far")->launch_line,
                   "0xff000000000000,0xff00000000000000,0xff0000,");
}

static void test_far_only_where_it_can_be_helped(void)
{
    diagnose(using(healthy(2), "0-3", (const char *[]){ "2", "3", "0", "1" }));
    CHECK("crossed sockets", found("gpu-far")->severity == SEVERITY_WARNING && found("gpu-far")->launch_line);

    struct run *run = synthetic_run((struct synthetic){ .hardware = TWO_SOCKETS });
    synthetic_gpus(run, (struct synthetic_gpus){ .count = 2, .numa = (int[]){ 0, 0 } });
    diagnose(run);
    CHECK_TEXT("both GPUs on one socket, which is full", found_ids(), "");

    run = using(healthy(1), "0-3", (const char *[]){ "2", "3", "0", "1" });
    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_bind(run, rank, "0-3");
    diagnose(run);
    CHECK("unbound", !was_found("gpu-far"));

    run = synthetic_run((struct synthetic){ .ranks = 2, .hardware = TWO_SOCKETS });
    synthetic_slurm(run, 2, SYNTHETIC_GIB);
    synthetic_gpus(run, (struct synthetic_gpus){ .count = 1, .numa = (int[]){ 1 } });
    diagnose(run);
    CHECK("no line takes another job's CPUs", !found("gpu-far")->launch_line);
    CHECK_CONTAINS("the grant is at fault", found("gpu-far")->fix, "--gres-flags=enforce-binding");

    run = healthy(2);
    synthetic_use_gpus(run, 4, "0-3", "3");
    synthetic_use_gpus(run, 7, "0-3", "0");
    diagnose(run);
    CHECK("no one line suits both nodes", !found("gpu-far")->launch_line);
}

static void test_one_rank_with_a_gpu_and_16_cores(void)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .ranks = 1, .hardware = "pack:1 core:16 pu:1", .launcher = "srun" });

    synthetic_slurm(run, 16, SYNTHETIC_GIB);
    synthetic_gpus(run, (struct synthetic_gpus){ .count = 1 });
    diagnose(run);
    CHECK("healthy", diagnosed()->verdict->outcome == OUTCOME_HEALTHY);
    CHECK("keeps its ranks", !strstr(found("idle-cpus")->fix, "more ranks"));
    CHECK_CONTAINS("keeps its GPU", diagnosed()->resources->request.sbatch, "#SBATCH --gres=gpu:1\n");
}

/* Each rank is in parallel regions for 1 s of its 9.5 s outside MPI. */
static void test_threads_that_idle_while_the_gpu_works(void)
{
    static const struct {
        const char *name;
        double driver_s;
        int want; /* a severity, or none */
    } cases[] = { { "in the driver", 8, -1 },
                  { "no samples", NAN, SEVERITY_NOTE },
                  { "really serial", 0.5, SEVERITY_CRITICAL } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .threads = 4 });

        synthetic_gpus(run, (struct synthetic_gpus){ .busy = 0.1 });
        for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
            p->omp_region_ns = NS_PER_S;
            for (size_t t = 0; t < p->thread_count; t++)
                p->threads[t].omp_work_ns = NS_PER_S;
            if (!isnan(cases[i].driver_s))
                synthetic_spin_for_gpu(run, p->rank, cases[i].driver_s);
        }
        diagnose(run);
        CHECK(cases[i].name,
              (was_found("openmp-serial") ? (int)found("openmp-serial")->severity : -1) == cases[i].want);
        CHECK(cases[i].name, cases[i].want < 0 || !strstr(found("openmp-serial")->fix, "more ranks"));
    }
}

/* The host waits in MPI for 60% of the time, with or without kernels running meanwhile. */
static void test_mpi_time_that_overlaps_kernels_is_no_loss(void)
{
    static const struct {
        const char *name;
        double busy, want_cost;
        enum outcome want;
    } cases[] = { { "overlapped", 0.95, 0.05, OUTCOME_HEALTHY }, { "in turn", 0.3, 0.6, OUTCOME_CRITICAL } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .useful = 0.4 });

        synthetic_gpus(run, (struct synthetic_gpus){ .busy = cases[i].busy });
        for (struct process *p = run->processes; p < run->processes + run->process_count; p++)
            p->calls->bytes = SYNTHETIC_GIB;
        diagnose(run);
        CHECK_NEAR(cases[i].name, found("communication-bound")->cost_share, cases[i].want_cost, 1e-6);
        CHECK(cases[i].name, diagnosed()->verdict->outcome == cases[i].want);
        CHECK(cases[i].name, !strstr(found("communication-bound")->message, "Every GPU in use") == (i == 1));
    }
}

/* Rank 0 works for 9.5 s and the others for 4 s, yet GPUs read 95% busy. */
static void test_busy_gpus_hide_no_waiting(void)
{
    static const struct {
        const char *name, *library;
        double first_busy;
        bool sampled;
        enum outcome want;
    } cases[] = {
        { "the hosts' work is hidden behind kernels", NULL, 0.95, true, OUTCOME_HEALTHY },
        { "GPUs spin in NCCL", "/opt/lib/libnccl.so.2", 0.95, true, OUTCOME_CRITICAL },
        { "they may, as there are no samples", NULL, 0.95, false, OUTCOME_CRITICAL },
        { "the late rank's GPU is idle", NULL, 0.3, true, OUTCOME_CRITICAL },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ 0 });

        synthetic_gpus(run, (struct synthetic_gpus){ .busy = 0.95 });
        run->nodes->gpus->busy_ns = synthetic_ns(10 * cases[i].first_busy);
        if (cases[i].library)
            samples_function(run, cases[i].library, "ncclProxyProgress", NULL, 0);
        for (int64_t rank = 0; rank < 4; rank++) {
            synthetic_set_useful(run, rank, rank ? 4 : 9.5);
            if (cases[i].sampled)
                synthetic_spin_for_gpu(run, rank, 1);
        }
        diagnose(run);
        CHECK(cases[i].name, diagnosed()->verdict->outcome == cases[i].want);
        CHECK(cases[i].name, !strstr(diagnosed()->verdict->efficiencies, "NCCL") == !cases[i].library);
    }
}

UNIT_MAIN(TEST(test_busy_gpus_hide_no_waiting), TEST(test_mpi_time_that_overlaps_kernels_is_no_loss),
          TEST(test_ranks_pile_on_one_gpu), TEST(test_a_pile_shows_without_a_driver),
          TEST(test_no_line_hides_gpus_from_a_program_that_chooses),
          TEST(test_a_line_counts_gpus_as_the_job_does), TEST(test_healthy_ways_to_use_gpus),
          TEST(test_no_alarm_over_gpus_that_are_not_free), TEST(test_granted_gpus_sit_idle),
          TEST(test_gpus_that_are_opened_and_barely_used), TEST(test_nearness_does_not_follow_the_numbers),
          TEST(test_far_only_where_it_can_be_helped), TEST(test_one_rank_with_a_gpu_and_16_cores),
          TEST(test_threads_that_idle_while_the_gpu_works))
