/* The rules about CPUs and binding: where each fires, and where it must not. */
#include "analyzer/analysis.h"
#include "tests/support/diagnosis.h"
#include "tests/support/samples.h"

#define SMT "pack:1 core:4 pu:2"
#define NUMA "pack:2 numa:1 core:4 pu:1"

static void test_healthy_runs_draw_nothing(void)
{
    static const struct synthetic shapes[] = {
        { .ranks = 1 },
        { .nodes = 3, .ranks = 12 },
        { .nodes = 2, .ranks = 8, .placement = SYNTHETIC_CYCLIC },
        { .ranks = 4, .hardware = SMT },
        { .nodes = 2, .ranks = 4, .threads = 4, .hardware = NUMA },
    };
    for (size_t i = 0; i < COUNT(shapes); i++) {
        diagnose(synthetic_run(shapes[i]));
        CHECK_TEXT("ids", found_ids(), "");
    }
}

static void test_ranks_share_cpu(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });

    stage_crowd(run, 0, 1, "0", 0.5);
    diagnose(run);
    CHECK_TEXT("cause first", found_ids(), "ranks-share-cpu idle-cpus");
    CHECK_CONTAINS("evidence", found("ranks-share-cpu")->message, "ranks 0-1 shared CPU 0");
    CHECK_NEAR("half the run", found("ranks-share-cpu")->cost_s, 5, 1e-6);
    CHECK("severity", found("ranks-share-cpu")->severity == SEVERITY_CRITICAL);
    CHECK_TEXT("symptom", found("idle-cpus")->explained_by, "ranks-share-cpu");
}

static void test_waiting_for_a_cpu_alone_is_not_sharing(void)
{
    static const struct {
        const char *name, *masks[2];
        double busy, waiting;
    } cases[] = {
        { "ranks that sleep", { "0", "0" }, 0.02, 0.01 },
        { "ranks that sleep on a loaded machine", { "0", "0" }, 0.02, 0.6 },
        { "ranks that take turns by choice", { "0", "0" }, 0.49, 0.02 },
        { "bound well on a loaded machine", { "0", "1" }, 0.3, 0.7 },
        { "unbound on a loaded machine", { "0-1", "0-1" }, 0.3, 0.7 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });

        for (int64_t rank = 0; rank < 2; rank++) {
            synthetic_bind(run, rank, cases[i].masks[rank]);
            stage_load(run, rank, 0, cases[i].busy, cases[i].waiting);
        }
        diagnose(run);
        CHECK(cases[i].name, !was_found("ranks-share-cpu"));
        CHECK(cases[i].name, was_found("cpu-contention") == (cases[i].waiting > 0.5));
    }
}

static void test_strangers_on_the_cpus_explain_slow_communication(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .useful = 0.3 });

    for (int64_t rank = 0; rank < 2; rank++) {
        synthetic_add_call(run, rank, "MPI_Sendrecv", KIND_POINT, 100, 7, 800);
        stage_load(run, rank, 0, 0.2, 0.8);
    }
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "cpu-contention communication-bound");
    CHECK_TEXT("symptom", found("communication-bound")->explained_by, "cpu-contention");
}

static void test_threads_share_cpu(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 4 });

    stage_crowd(run, 0, 0, "0", 0.25);
    diagnose(run);
    CHECK_NEAR("OpenMP", found("threads-share-cpu")->cost_share, 0.75, 1e-6);
    CHECK("one rank", !was_found("ranks-share-cpu"));

    run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 64, .hardware = "pack:1 core:64 pu:1" });
    stage_crowd(run, 0, 0, "0", 1.0 / 64);
    diagnose(run);
    CHECK_CONTAINS("starved threads still count", found("threads-share-cpu")->message,
                   "64 threads of rank 0");

    run = synthetic_run((struct synthetic){ .ranks = 2 });
    synthetic_add_thread(run, 1, ROLE_OTHER, 5);
    stage_crowd(run, 1, 1, "1", 0.5);
    diagnose(run);
    CHECK_CONTAINS("pthreads", found("threads-share-cpu")->message, "BLAS");
    CHECK_CONTAINS("no CPU to spare", found("threads-share-cpu")->launch_line, "-x OPENBLAS_NUM_THREADS=1");
}

static void test_openblas_is_kept_from_competing_with_a_team(void)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = 1, .threads = 2, .hardware = "pack:1 core:2 pu:1" });

    synthetic_add_thread(run, 0, ROLE_OTHER, 5);
    stage_crowd(run, 0, 0, "0-1", 2.0 / 3);
    diagnose(run);
    CHECK_CONTAINS("it did", found("threads-share-cpu")->launch_line,
                   "OMP_NUM_THREADS=2 -x OPENBLAS_NUM_THREADS=1 -n 1");

    run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 2 });
    samples_function(run, "/lib/libopenblasp-r0.3.21.so", "dgemm_kernel", NULL, 0);
    stage_crowd(run, 0, 0, "0", 0.5);
    diagnose(run);
    CHECK_CONTAINS("it would", found("threads-share-cpu")->launch_line, "-x OPENBLAS_NUM_THREADS=1");
}

/* As libgomp runs nested regions. The wait of every second thread was never read. */
static void test_threads_that_come_and_go_share_a_cpu(void)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = 1, .threads = 21, .hardware = "pack:1 core:32 pu:1" });
    struct process *p = synthetic_rank(run, 0);
    const int64_t life_ns = process_window_ns(p) / 20;

    stage_crowd(run, 0, 0, "0", 0.5);
    for (int64_t i = 1; i <= 20; i++) {
        struct thread *t = &p->threads[i];

        t->start_ns = p->init_end_ns + (i - 1) * life_ns;
        t->end_ns = t->start_ns + life_ns - 1;
        t->cpu_ns = t->window_cpu_ns = life_ns / 2;
        t->cpu_wait_ns = i % 2 ? life_ns / 2 : UNKNOWN;
    }
    diagnose(run);
    CHECK_CONTAINS("two at once", found("threads-share-cpu")->message, " 2 threads of rank 0");
    CHECK("nobody else is blamed", !was_found("cpu-contention"));
    CHECK("the team", diagnosed()->balance->openmp.most_threads == 2 && diagnosed()->account->cores == 2);
}

static void test_nested_threads_count_by_their_demand(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 3 });
    struct process *p = synthetic_rank(run, 0);

    stage_crowd(run, 0, 0, "0", 0.5);
    stage_load(run, 0, 1, 0.35, 0.35);
    stage_load(run, 0, 2, 0.15, 0.15);
    p->threads[2].end_ns = p->init_end_ns + process_window_ns(p) * 3 / 10;
    p->omp_irregular = 1;
    diagnose(run);
    CHECK_CONTAINS("the outer team slept meanwhile", found("threads-share-cpu")->launch_line, "PE=2 ");
}

static void test_idle_helpers_are_not_oversubscription(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

    synthetic_add_thread(run, 0, ROLE_OTHER, 0);
    synthetic_add_thread(run, 0, ROLE_MPI, 0);
    stage_load(run, 0, 2, 0.01, 0.6); /* wakes often, and queues behind the rank each time */
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "");
}

static void test_smt_sharing(void)
{
    static const struct {
        const char *name, *cpuset, *masks[2];
        bool fires;
    } cases[] = {
        { "siblings", "0-7", { "0", "1" }, true },
        { "one core for both", "0-7", { "0-1", "0-1" }, true },
        { "a core each", "0-7", { "0", "2" }, false },
        { "unbound", "0-7", { "0-7", "0-7" }, false },
        { "no other core was granted", "0-1", { "0", "1" }, false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .hardware = SMT });

        run->nodes[0].cpuset = cases[i].cpuset;
        synthetic_bind(run, 0, cases[i].masks[0]);
        synthetic_bind(run, 1, cases[i].masks[1]);
        diagnose(run);
        CHECK(cases[i].name, was_found("smt-sharing") == cases[i].fires && !was_found("ranks-share-cpu"));
    }
}

static void test_idle_cpus_warn_only_if_they_were_asked_for(void)
{
    struct synthetic shape = { .ranks = 2, .hardware = NUMA };
    struct run *run = synthetic_run(shape);

    diagnose(run);
    CHECK("a laptop", found("idle-cpus")->severity == SEVERITY_NOTE);

    run = synthetic_run(shape);
    synthetic_slurm(run, 8, SYNTHETIC_GIB);
    diagnose(run);
    CHECK("Slurm", found("idle-cpus")->severity == SEVERITY_WARNING);
    CHECK_NEAR("six cores for ten seconds", found("idle-cpus")->cost_core_hours, 60.0 / 3600, 1e-9);
    CHECK_CONTAINS("fix", found("idle-cpus")->fix, "--ntasks=2 --cpus-per-task=1");

    run = synthetic_run(shape);
    synthetic_slurm(run, 2, SYNTHETIC_GIB);
    diagnose(run);
    CHECK_TEXT("part of a node, all used", found_ids(), "");
}

static void test_unbound_needs_migrations(void)
{
    static const struct {
        const char *name, *masks[2];
        int64_t migrations;
        bool fires;
    } cases[] = {
        { "roaming", { "0-3", "0-3" }, 500, true },
        { "left in place", { "0-3", "0-3" }, 20, false },
        { "moving among its own cores", { "0-1", "2-3" }, 500, false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .hardware = "pack:1 core:4 pu:1" });

        for (int64_t rank = 0; rank < 2; rank++) {
            synthetic_bind(run, rank, cases[i].masks[rank]);
            synthetic_rank(run, rank)->threads->migrations = cases[i].migrations;
        }
        diagnose(run);
        CHECK(cases[i].name, was_found("unbound") == cases[i].fires);
    }
}

static void test_a_lone_unbound_team_is_told_to_bind_its_threads(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 4 });

    synthetic_bind(run, 0, "0-3");
    synthetic_rank(run, 0)->threads->migrations = 5000;
    diagnose(run);
    CHECK_CONTAINS("line", found("unbound")->launch_line, "-x OMP_PLACES=cores -x OMP_PROC_BIND=close");
}

static void test_numa_span(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .threads = 3, .hardware = NUMA });

    diagnose(run); /* rank 1 has cores 3 to 5 */
    CHECK_CONTAINS("straddles", found("numa-span")->message, "rank 1 ran");
    CHECK_CONTAINS("a domain each", found("numa-span")->launch_line, "--map-by ppr:1:numa:PE=3");

    diagnose(synthetic_run((struct synthetic){ .ranks = 1, .threads = 8, .hardware = NUMA }));
    CHECK_TEXT("wider than a domain", found("numa-span")->launch_line,
               "mpirun -n 2 --map-by ppr:1:numa:PE=4 --bind-to core -x OMP_NUM_THREADS=4 ./app");

    run = synthetic_run((struct synthetic){ .ranks = 8, .hardware = NUMA });
    for (int64_t rank = 0; rank < 8; rank++)
        synthetic_rank(run, rank)->threads->affinity = "0-7";
    diagnose(run);
    CHECK_TEXT("free to move, but stayed", found_ids(), "");
}

static void test_cpu_quota(void)
{
    static const struct {
        const char *name;
        int64_t throttled;
        bool fires;
    } cases[] = { { "throttled", 100, true }, { "touched now and then", 2, false } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 4 });

        run->nodes[0].cgroup_millicpus = 1000;
        run->nodes[0].cgroup_periods = 100;
        run->nodes[0].cgroup_throttled_periods = cases[i].throttled;
        run->nodes[0].cgroup_throttled_ns = cases[i].throttled * synthetic_ns(0.3);
        diagnose(run);
        CHECK(cases[i].name, was_found("cpu-quota") == cases[i].fires);
        if (cases[i].fires) {
            CHECK_NEAR("one CPU for four", found("cpu-quota")->cost_share, 0.75, 1e-9);
            CHECK_CONTAINS("fix", found("cpu-quota")->fix, "--cpus=4");
        }
    }
}

static void test_a_short_wait_for_a_cpu_is_not_contention(void)
{
    for (int percent = 8; percent <= 24; percent += 4) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

        stage_load(run, 0, 0, 1 - percent / 100.0, percent / 100.0);
        diagnose(run);
        CHECK("a tenth of the run", was_found("cpu-contention") == (percent > 10));
    }
}

static void test_any_roaming_explains_a_numa_span(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 8, .hardware = NUMA });

    synthetic_bind(run, 0, "0-7");
    synthetic_rank(run, 0)->threads->migrations = 1000;
    diagnose(run);
    CHECK("far cheaper", found("unbound")->cost_share < 0.1 * found("numa-span")->cost_share);
    CHECK_TEXT("cause", found("numa-span")->explained_by, "unbound");
}

static void test_sharing_explains_idle_cpus_only_if_it_kept_threads_from_them(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .hardware = NUMA });

    stage_crowd(run, 0, 1, "0", 0.5);
    diagnose(run);
    CHECK_TEXT("confined", found("idle-cpus")->explained_by, "ranks-share-cpu");

    run = synthetic_run((struct synthetic){ .ranks = 3, .hardware = NUMA });
    stage_crowd(run, 0, 1, "0", 0.5);
    synthetic_bind(run, 2, "1-2");
    diagnose(run);
    CHECK("too few ranks", was_found("ranks-share-cpu") && !found("idle-cpus")->explained_by);
}

UNIT_MAIN(TEST(test_a_short_wait_for_a_cpu_is_not_contention), TEST(test_any_roaming_explains_a_numa_span),
          TEST(test_sharing_explains_idle_cpus_only_if_it_kept_threads_from_them),
          TEST(test_healthy_runs_draw_nothing), TEST(test_ranks_share_cpu),
          TEST(test_waiting_for_a_cpu_alone_is_not_sharing),
          TEST(test_strangers_on_the_cpus_explain_slow_communication), TEST(test_threads_share_cpu),
          TEST(test_idle_helpers_are_not_oversubscription), TEST(test_smt_sharing),
          TEST(test_idle_cpus_warn_only_if_they_were_asked_for), TEST(test_unbound_needs_migrations),
          TEST(test_a_lone_unbound_team_is_told_to_bind_its_threads), TEST(test_numa_span),
          TEST(test_cpu_quota), TEST(test_nested_threads_count_by_their_demand),
          TEST(test_openblas_is_kept_from_competing_with_a_team),
          TEST(test_threads_that_come_and_go_share_a_cpu))
