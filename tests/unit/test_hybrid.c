/* OpenMP balance and the hybrid efficiencies. */
#include "analyzer/balance/balance.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>

#define EXACT 1e-8

struct shape {
    double useful, region, region_mpi, work[2];
};

static void set_rank(struct run *run, int64_t rank, struct shape shape)
{
    struct process *p = synthetic_rank(run, rank);

    synthetic_set_useful(run, rank, shape.useful);
    p->omp_region_ns = synthetic_ns(shape.region);
    p->omp_region_mpi_ns = synthetic_ns(shape.region_mpi);
    for (size_t i = 0; i < 2; i++)
        p->threads[i].omp_work_ns = synthetic_ns(shape.work[i]);
}

static void test_factors(void)
{
    static const struct {
        const char *name;
        struct shape shape;
        double load_balance, mpi, serial, imbalance, sync, second_waits_s;
    } cases[] = {
        { "perfect", { 10, 10, 0, { 10, 10 } }, 1, 1, 1, 1, 1, 0 },
        { "uneven threads", { 10, 10, 0, { 10, 5 } }, 0.75, 1, 1, 0.75, 1, 5 },
        { "half serial", { 10, 5, 0, { 5, 5 } }, 1, 1, 0.75, 1, 1, 0 },
        { "both wait at barriers", { 10, 10, 0, { 8, 8 } }, 1, 1, 1, 1, 0.8, 2 },
        { "MPI between regions", { 6, 6, 0, { 6, 6 } }, 1, 0.6, 1, 1, 1, 0 },
        { "MPI hidden behind a worker", { 6, 10, 4, { 6, 10 } }, 0.8, 1, 1, 0.8, 1, 0 },
        { "all at once", { 8, 6, 0, { 5, 3 } }, 0.8, 0.8, 14.0 / 16, 10.0 / 12, 12.0 / 14, 3 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 2 });
        const char *name = cases[i].name;

        set_rank(run, 0, cases[i].shape);
        struct balance *balance = balance_compute(run);
        CHECK_NEAR(name, balance->openmp.load_balance, cases[i].load_balance, EXACT);
        CHECK_NEAR(name, balance->openmp.mpi_efficiency, cases[i].mpi, EXACT);
        CHECK_NEAR(name, balance->openmp.serial_efficiency, cases[i].serial, EXACT);
        CHECK_NEAR(name, balance->openmp.imbalance_efficiency, cases[i].imbalance, EXACT);
        CHECK_NEAR(name, balance->openmp.sync_efficiency, cases[i].sync, EXACT);
        CHECK_NEAR(name, thread_omp_wait_ns(run->processes, &run->processes->threads[1]),
                   cases[i].second_waits_s * 1e9, 1);
        balance_free(balance);
        run_free(run);
    }
}

static void test_factors_multiply_to_the_share_of_work(void)
{
    unsigned short seed[3] = { 1, 2, 3 };

    for (int round = 0; round < 100; round++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 3, .threads = 2 });
        double work = 0;

        for (int64_t rank = 0; rank < 3; rank++) {
            double useful = 1 + 9 * erand48(seed), region = useful * erand48(seed);
            struct shape shape = { useful, region, 0, { region * erand48(seed), region * erand48(seed) } };

            set_rank(run, rank, shape);
            work += useful - region + shape.work[0] + shape.work[1];
        }
        struct balance *balance = balance_compute(run);
        const struct openmp_balance *openmp = &balance->openmp;

        CHECK_NEAR("total", openmp->hybrid_efficiency, work / 60, EXACT);
        CHECK_NEAR("MPI", openmp->mpi_efficiency, balance->parallel_efficiency, EXACT);
        CHECK_NEAR("two factors", openmp->mpi_efficiency * openmp->efficiency, work / 60, EXACT);
        CHECK_NEAR("three factors",
                   openmp->serial_efficiency * openmp->imbalance_efficiency * openmp->sync_efficiency,
                   openmp->efficiency, EXACT);
        balance_free(balance);
        run_free(run);
    }
}

static void test_irregular_teams_have_no_factors(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 2 });
    struct process *p = run->processes;

    p->omp_irregular = 1;
    struct balance *balance = balance_compute(run);
    CHECK("nested", balance->openmp.irregular && isnan(balance->openmp.hybrid_efficiency));
    CHECK("nested", balance->openmp.serial_ns == UNKNOWN && thread_omp_wait_ns(p, p->threads) == UNKNOWN);
    balance_free(balance);

    p->omp_irregular = 0;
    p->threads[1].folded = 1000;
    balance = balance_compute(run);
    CHECK("folded", balance->openmp.irregular && isnan(balance->openmp.load_balance));
    balance_free(balance);
    run_free(run);
}

static void test_one_thread_is_not_openmp(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });

    run->processes->threads->omp_work_ns = run->processes->omp_region_ns = NS_PER_S;
    struct balance *balance = balance_compute(run);
    CHECK("unused", !balance->openmp.used && isnan(balance->openmp.load_balance));
    balance_free(balance);
    run_free(run);
}

UNIT_MAIN(TEST(test_factors), TEST(test_factors_multiply_to_the_share_of_work),
          TEST(test_irregular_teams_have_no_factors), TEST(test_one_thread_is_not_openmp))
