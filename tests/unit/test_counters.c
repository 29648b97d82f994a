#include "analyzer/analysis.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>

#define BILLION INT64_C(1000000000)

static void test_why_the_slowest_rank_was_slow(void)
{
    static const struct {
        const char *name;
        double useful_s, cpu_s, cpu_wait_s; /* of rank 2; the others work for 5 s and spin for 5 s */
        int64_t instructions;               /* the others run 20 billion */
        enum slow_cause cause;
    } cases[] = {
        { "the same speed", 10, 10, 0, 20 * BILLION, SLOW_MORE_WORK },
        { "half the speed", 10, 10, 0, 10 * BILLION, SLOW_RAN_SLOWER },
        { "a shared CPU", 10, 5, 5, 10 * BILLION, SLOW_LACKED_CPU },
        { "asleep in I/O", 10, 5, 0, 10 * BILLION, SLOW_UNKNOWN },
        { "no counters", 10, 10, 0, UNKNOWN, SLOW_UNKNOWN },
        { "not slow", 5.1, 10, 0, 10 * BILLION, SLOW_UNKNOWN },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 3, .useful = 0.5 });
        struct thread *slow = synthetic_rank(run, 2)->threads;

        synthetic_set_useful(run, 2, cases[i].useful_s);
        slow->window_cpu_ns = synthetic_ns(cases[i].cpu_s);
        slow->cpu_wait_ns = synthetic_ns(cases[i].cpu_wait_s);
        for (int64_t rank = 0; cases[i].instructions != UNKNOWN && rank < 3; rank++)
            synthetic_count(run, rank, 0, "PAPI_TOT_INS", rank == 2 ? cases[i].instructions : 20 * BILLION);

        struct analysis *analysis = analysis_of_times(run);
        CHECK(cases[i].name, analysis->counters->slow_cause == cases[i].cause);
        analysis_free(analysis);
        run_free(run);
    }
}

static void test_ipc_leaves_out_helper_threads(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 3 });

    for (int64_t rank = 0; rank < 2; rank++) {
        synthetic_count(run, rank, 0, "PAPI_TOT_CYC", 1000);
        synthetic_count(run, rank, 0, "PAPI_TOT_INS", 1000 + 2000 * rank);
    }
    synthetic_add_thread(run, 0, ROLE_MPI, 0.1);
    synthetic_count(run, 0, run->processes->thread_count - 1, "PAPI_TOT_CYC", 5000);

    struct analysis *analysis = analysis_of_times(run);
    const struct counters *counters = analysis->counters;

    CHECK("IPC", counters->ipc == 2 && counters->min_ipc == 1 && counters->max_ipc == 3);
    CHECK("uncounted rank", isnan(counters->ranks[2].ipc));
    REQUIRE(counters->event_count == 2);
    CHECK("cycles", counters->events[0].total == 2000 && counters->events[0].processes == 2);
    CHECK("instructions", counters->events[1].mean == 2000 && counters->events[1].max_process == 1);
    analysis_free(analysis);
    run_free(run);
}

static void test_a_refused_event_has_no_count(void)
{
    struct run *run = synthetic_run((struct synthetic){ 0 });
    struct event events[] = { { "PAPI_L9_TCM", 1, NULL }, { "PAPI_L9_TCM", 1, "no such event" } };

    run->events = events;
    run->event_count = COUNT(events);
    struct analysis *analysis = analysis_of_times(run);

    REQUIRE(analysis->counters->event_count == 1);
    CHECK_TEXT("reason", analysis->counters->events->refusal, "no such event");
    CHECK("unknown", isnan(analysis->counters->events->total) && isnan(analysis->counters->ipc));
    analysis_free(analysis);
    run_free(run);
}

UNIT_MAIN(TEST(test_why_the_slowest_rank_was_slow), TEST(test_ipc_leaves_out_helper_threads),
          TEST(test_a_refused_event_has_no_count))
