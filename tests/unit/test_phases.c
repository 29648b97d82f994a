/* Phases: where they are told apart, where a run must stay one, and what is said of a serial one. */
#include "analyzer/analysis.h"
#include "analyzer/phases/phases.h"
#include "analyzer/verdict.h"
#include "tests/support/diagnosis.h"

#include <math.h>
#include <stdlib.h>

#define STEPS 50
#define MAX_RANKS 32

/* Until `to_s` of a run of ten seconds, one rank has the useful share `own` and the others `rest`. */
struct stage {
    double to_s;
    int64_t rank;
    double own, rest;
};

static struct run *staged(int64_t ranks, const struct stage *stages)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = ranks });

    for (int64_t rank = 0; rank < ranks; rank++) {
        uint32_t permille[STEPS];

        for (size_t i = 0; i < STEPS; i++) {
            double from = 0, useful = 0;

            for (const struct stage *s = stages; s == stages || s[-1].to_s < 10; s++) {
                useful += fmax(fmin(s->to_s * 5, (double)i + 1) - fmax(from * 5, (double)i), 0)
                          * (rank == s->rank ? s->own : s->rest);
                from = s->to_s;
            }
            permille[i] = (uint32_t)lround(1000 * useful);
        }
        synthetic_set_timeline(run, rank, permille);
        synthetic_rank(run, rank)->calls->count = 10000000;
    }
    return run;
}

static void test_setup_solve_and_output_are_told_apart(void)
{
    static const struct stage stages[] = { { 3.07, 0, 1, 0 }, { 8.5, 0, 0.95, 0.95 }, { 10, 0, 1, 0 } };
    static const double efficiencies[] = { 0.25, 0.95, 0.25 };

    diagnose(staged(4, stages));
    const struct phases *phases = diagnosed()->phases;

    REQUIRE(phases->count == 3);
    for (size_t i = 0; i < 3; i++) {
        CHECK_NEAR("end", phases->items[i].to_ns, synthetic_ns(stages[i].to_s), 1e7);
        CHECK_NEAR("efficiency", phases->items[i].parallel_efficiency, efficiencies[i], 0.005);
        CHECK_NEAR("balance", phases->items[i].load_balance, i == 1 ? 1 : 0.25, 0.005);
        CHECK("serial", phases->items[i].serial == (i != 1));
    }
    CHECK_TEXT("one finding", found_ids(), "serial-phase");
    CHECK_NEAR("three quarters of 4.57 s", found("serial-phase")->cost_s, 3.43, 0.02);
    CHECK_CONTAINS("both", found("serial-phase")->message, "for the last 1.50 s only rank 0 worked");
}

static void test_each_shape_has_its_findings(void)
{
    static const struct {
        int64_t ranks;
        struct stage stages[3];
        const char *ids, *headline;
    } cases[] = {
        { 2,
          { { 6, 0, 1, 0 }, { 10, 0, 1, 1 } },
          "serial-phase",
          "For the first 6.00 s only rank 0 worked." },
        { 32,
          { { 1.2, 5, 1, 0 }, { 10, 0, 1, 1 } },
          "serial-phase",
          "For the first 1.20 s only rank 5 worked." },
        { 4,
          { { 4, 0, 1, 1 }, { 7, 2, 1, 0 }, { 10, 0, 1, 1 } },
          "serial-phase",
          "From 4.00 s to 7.00 s only rank 2" },
        { 4, { { 3, 0, 1, 1 }, { 10, 0, 1, 0 } }, "serial-phase", "For the last 7.00 s only rank 0" },
        { 4, { { 4, 0, 1, 0 }, { 10, 3, 1, 0.5 } }, "serial-phase load-imbalance", "For the first 4.00 s" },
        { 4,
          { { 7, 0, 1, 1 }, { 10, 1, 1, 0.4 } },
          "load-imbalance",
          "From 7.00 s to 10.0 s the others waited for rank 1" },
        { 2, { { 1, 0, 1, 1 }, { 10, 1, 1, 0.1 } }, "load-imbalance", "Work is uneven: rank 1" },
        { 2, { { 10, 1, 1, 0.2 } }, "load-imbalance", "Work is uneven: rank 1 worked 1.67 times" },
        { 4, { { 10, 0, 0, 1 } }, "load-imbalance", "Work is uneven: rank 0 had under half as much" },
        { 4, { { 10, 0, 1, 0 } }, "serial-rank", "Rank 0 did nearly all the work alone" },
        { 4, { { 0.4, 0, 1, 0 }, { 10, 0, 1, 1 } }, "", "There are no warnings" },
        { 4, { { 5, 0, 1, 1 }, { 10, 0, 0.8, 0.8 } }, "", "There are no warnings" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        diagnose(staged(cases[i].ranks, cases[i].stages));
        CHECK_TEXT(cases[i].headline, found_ids(), cases[i].ids);
        CHECK_CONTAINS("headline", diagnosed()->verdict->headline, cases[i].headline);
    }
}

static void test_a_setup_may_follow_the_loading_of_modules(void)
{
    diagnose(staged(2, (struct stage[]){ { 1, 0, 1, 1 }, { 7, 0, 1, 0.1 }, { 10, 0, 1, 1 } }));
    CHECK_TEXT("ids", found_ids(), "serial-phase");
    CHECK_CONTAINS("not output", found("serial-phase")->fix, "setting up");
}

static void test_output_that_is_file_io_is_left_to_that_finding(void)
{
    struct run *run = staged(4, (struct stage[]){ { 2, 0, 1, 0 }, { 6, 0, 1, 1 }, { 10, 0, 1, 0 } });

    run->processes->io_ns = synthetic_ns(4);
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "io-bound serial-phase");
    CHECK_NEAR("only the set-up", found("serial-phase")->cost_s, 1.5, 0.01);
}

static void test_a_rank_that_finishes_last_is_no_serial_phase(void)
{
    struct run *run = staged(4, (struct stage[]){ { 6, 0, 1, 1 }, { 10, 2, 1, 0 } });

    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_rank(run, rank)->calls->count = 1;
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "load-imbalance");
}

static void test_a_busy_machine_makes_no_phase_and_hides_no_serial_one(void)
{
    static const struct {
        const char *name;
        struct stage stages[4];
        double waiting;
        size_t count;
    } cases[] = {
        { "slower by itself", { { 4, 0, 0.9, 0.9 }, { 7, 0, 0.5, 0.5 }, { 10, 0, 0.9, 0.9 } }, 0, 3 },
        { "slowed by others", { { 4, 0, 0.9, 0.9 }, { 7, 0, 0.5, 0.5 }, { 10, 0, 0.9, 0.9 } }, 0.15, 1 },
        { "serial, and then slowed",
          { { 0.6, 0, 1, 1 }, { 4.8, 1, 1, 0 }, { 7, 0, 0.95, 0.95 }, { 10, 0, 0.45, 0.45 } },
          0.3,
          3 },
        { "serial", { { 3, 0, 1, 0 }, { 10, 0, 0.9, 0.9 } }, 0.3, 2 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = staged(2, cases[i].stages);

        for (int64_t rank = 0; rank < 2; rank++)
            stage_load(run, rank, 0, 1 - cases[i].waiting, cases[i].waiting);
        diagnose(run);
        CHECK_NEAR(cases[i].name, diagnosed()->phases->count, (double)cases[i].count, 0);
    }
}

/* A solver whose ranks meet after each iteration. Times are in steps of the timeline. */
struct solver {
    size_t ranks, steps;
    double iteration, jitter, skew, communication;
    size_t checkpoint_every; /* iterations; rank 0 then works alone for one more. 0 for never */
};

static struct solver random_solver(unsigned short *seed)
{
    struct solver solver = { .ranks = (size_t)2 << nrand48(seed) % 5,
                             .steps = 32 + (size_t)nrand48(seed) % 33 };
    double iterations = 8 * pow(100, erand48(seed));

    solver.iteration = (double)solver.steps / iterations;
    solver.jitter = 0.5 * erand48(seed);
    solver.skew = nrand48(seed) % 2 ? 0.8 * erand48(seed) : 0;
    solver.communication = 0.5 * erand48(seed);
    solver.checkpoint_every = nrand48(seed) % 3 ? 0 : 1 + (size_t)(iterations / (6 + 10 * erand48(seed)));
    return solver;
}

static void add_work(double *shares, size_t steps, double from, double length)
{
    for (size_t i = (size_t)from; i < steps && (double)i < from + length; i++)
        shares[i] += fmin(from + length, (double)i + 1) - fmax(from, (double)i);
}

/* Rank 0 first works alone for `setup` steps. */
static struct run *simulated(const struct solver *s, double setup, unsigned short *seed)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = (int64_t)s->ranks, .steps = s->steps });
    double shares[MAX_RANKS][TIMELINE_STEPS] = { 0 }, now = setup;
    uint32_t permille[TIMELINE_STEPS];

    add_work(shares[0], s->steps, 0, setup);
    for (size_t iteration = 1; now < (double)s->steps; iteration++) {
        double longest = 0;

        for (size_t rank = 0; rank < s->ranks; rank++) {
            double work = s->iteration * (1 - s->communication)
                          * (1 - s->skew * (double)rank / (double)s->ranks)
                          * (1 + s->jitter * (erand48(seed) - 0.5));

            add_work(shares[rank], s->steps, now, work);
            longest = fmax(longest, work);
        }
        now += longest + s->iteration * s->communication;
        if (s->checkpoint_every && iteration % s->checkpoint_every == 0) {
            add_work(shares[0], s->steps, now, s->iteration);
            now += s->iteration;
        }
    }
    for (size_t rank = 0; rank < s->ranks; rank++) {
        for (size_t i = 0; i < s->steps; i++)
            permille[i] = (uint32_t)(1000 * fmin(shares[rank][i], 1));
        synthetic_set_timeline(run, (int64_t)rank, permille);
    }
    return run;
}

static struct phases phases_of(struct run *run)
{
    struct balance *balance = balance_compute(run);
    struct phases *computed = phases_compute(run, balance), phases = *computed;

    free(computed);
    balance_free(balance);
    run_free(run);
    return phases;
}

static void test_random_steady_runs_have_one_phase(void)
{
    unsigned short seed[3] = { 1, 2, 3 };
    size_t split = 0;

    for (int i = 0; i < 500; i++) {
        struct solver solver = random_solver(seed);
        struct phases phases = phases_of(simulated(&solver, 0, seed));

        split += phases.count != 1;
    }
    CHECK_NEAR("runs that were split", split, 0, 0);
}

static void test_a_setup_is_found_before_random_solvers(void)
{
    unsigned short seed[3] = { 4, 5, 6 };
    size_t missed = 0;

    for (int i = 0; i < 200; i++) {
        struct solver solver = random_solver(seed);
        double share = 0.15 + 0.5 * erand48(seed);

        solver.iteration = fmin(solver.iteration, 0.5);
        /* Two ranks would otherwise be nearly serial throughout. */
        solver.skew /= 2;
        solver.checkpoint_every *= 4;
        struct phases phases = phases_of(simulated(&solver, share * (double)solver.steps, seed));

        bool miss = phases.count != 2 || !phases.items->serial
                    || fabs((double)phases.items->to_ns / 1e10 / share - 1) > 0.1;
        missed += miss;
    }
    CHECK_NEAR("set-ups missed, or off by a tenth", missed, 0, 0);
}

UNIT_MAIN(TEST(test_output_that_is_file_io_is_left_to_that_finding),
          TEST(test_a_setup_may_follow_the_loading_of_modules),
          TEST(test_setup_solve_and_output_are_told_apart), TEST(test_each_shape_has_its_findings),
          TEST(test_a_rank_that_finishes_last_is_no_serial_phase),
          TEST(test_a_busy_machine_makes_no_phase_and_hides_no_serial_one),
          TEST(test_random_steady_runs_have_one_phase), TEST(test_a_setup_is_found_before_random_solvers))
