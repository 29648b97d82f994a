/* Groups of ranks: which jobs have several, which only look so, and which group should get more ranks. */
#include "analyzer/analysis.h"
#include "analyzer/groups/groups.h"
#include "analyzer/ranklist.h"
#include "analyzer/topology/outliers.h"
#include "analyzer/verdict.h"
#include "tests/support/diagnosis.h"

#include <stdlib.h>
#include <string.h>

/* Ten seconds long. `useful` has a digit per rank, its useful seconds. */
static struct run *run_of(const char *useful, int64_t collectives)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = (int64_t)strlen(useful) });

    for (int64_t rank = 0; useful[rank]; rank++) {
        synthetic_set_useful(run, rank, useful[rank] - '0' + 0.01);
        synthetic_rank(run, rank)->calls->count = collectives;
        synthetic_rank(run, rank)->calls->bytes = collectives << 20;
    }
    return run;
}

static void add_calls(struct run *run, int64_t rank, const char *name, int64_t count)
{
    synthetic_add_call(run, rank, name, KIND_POINT, count, 0, 0);
}

/* "atmos 0-1, ocean 2-3" */
static const char *groups_of(struct run *run)
{
    const char *text = "";

    diagnose(run);
    const struct rank_groups *groups = diagnosed()->groups;

    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++) {
        char *ranks = ranklist_of_processes(run, g->processes, g->count, RANKLIST_SHORT);

        text = synthetic_text(run, "%s%s%s %s", text, *text ? ", " : "", g->name, ranks);
        free(ranks);
    }
    return text;
}

/* `programs` has a letter per rank. */
static struct run *coupled(const char *programs, const char *useful)
{
    struct run *run = run_of(useful, 1000);

    for (int64_t rank = 0; programs[rank]; rank++)
        synthetic_rank(run, rank)->program = programs[rank] == 'a'   ? "atmos"
                                             : programs[rank] == 'o' ? "ocean"
                                                                     : "ice";
    return run;
}

static void test_programs_are_groups(void)
{
    CHECK_TEXT("in blocks", groups_of(coupled("aaoo", "9933")), "atmos 0-1, ocean 2-3");
    CHECK_TEXT("title", diagnosed()->title, "atmos + ocean");
    CHECK_CONTAINS("headline", diagnosed()->verdict->headline, "For 60% of the run ocean waited for atmos.");
    CHECK_NEAR("9 s against a mean of 6", found("group-imbalance")->cost_s, 3, 1e-6);
    CHECK_NEAR("each is even", diagnosed()->groups->items[1].load_balance, 1, 1e-9);
    CHECK_TEXT("mixed", groups_of(coupled("aoiao", "99999")), "atmos 0,3, ocean 1,4, ice 2");

    struct run *run = run_of("999", 1000);

    for (int64_t rank = 0; rank < 3; rank++)
        synthetic_rank(run, rank)->program = "python3";
    run->processes[0].script = "a.py";
    run->processes[2].script = "b.py";
    CHECK_TEXT("scripts, of which one was not read", groups_of(run), "a.py 0-1, b.py 2");
}

static void test_advice_says_which_group_gets_ranks(void)
{
    static const struct {
        const char *programs, *useful, *ids, *fix;
    } cases[] = {
        { "aaoo", "9999", "", NULL },
        { "aaoo", "9933", "group-imbalance",
          "atmos more of the ranks: about 3 instead of 2, 1 for ocean. That saves about 2.99 s" },
        { "aaaaoooo", "33339999", "group-imbalance",
          "ocean more of the ranks: about 6 instead of 4, 2 for atmos." },
        { "aaoo", "9966", "group-imbalance",
          "no other group can spare one. About 3 instead of 2 would keep pace" },
        { "aaao", "9990", "group-imbalance", "Give atmos more ranks" },
        { "aaoo", "7733", "group-imbalance", "work at the same time" },
        { "aaoo", "5555", "group-imbalance", "work at the same time" },
        { "aaoo", "9577", "load-imbalance", "Divide the work more evenly" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct findings *findings = diagnose(coupled(cases[i].programs, cases[i].useful));

        CHECK_TEXT(cases[i].useful, found_ids(), cases[i].ids);
        if (findings->count)
            CHECK_CONTAINS(cases[i].useful, findings->items->fix, cases[i].fix);
    }
    CHECK_CONTAINS("the uneven group", diagnosed()->verdict->headline, "uneven within atmos: rank 0");
}

static void test_ranks_stand_out_only_within_their_group(void)
{
    diagnose(coupled("aaaaooo", "9999336"));
    uint8_t *marks = outliers_compute(diagnosed());

    for (size_t i = 0; i < 7; i++)
        CHECK_NEAR("marks", marks[i], i == 6 ? OUTLIER_MORE_WORK : 0, 0);
    free(marks);
}

static struct run *farm(const char *useful, int64_t master)
{
    struct run *run = run_of(useful, 2);

    for (int64_t rank = 0; useful[rank]; rank++) {
        int64_t tasks = rank == master ? 60 * (run->world_size - 1) : 60;

        add_calls(run, rank, "MPI_Send", tasks);
        add_calls(run, rank, rank == master ? "MPI_Irecv" : "MPI_Recv", tasks);
        if (rank != master) {
            synthetic_send(run, rank, master, 60, 480);
            synthetic_send(run, master, rank, 60, 480);
        }
    }
    return run;
}

static void test_a_master_and_its_workers(void)
{
    static const struct {
        const char *useful;
        int64_t master;
        const char *groups, *ids, *headline;
    } cases[] = {
        { "0999", 0, "master 0, workers 1-3", "", "no warnings. A master and 3 workers: load balance 1.00" },
        { "9990", 3, "workers 0-2, master 3", "", "There are no warnings" },
        { "099", 0, "master 0, workers 1-2", "", "There are no warnings" },
        { "09", 0, "master 0, workers 1", "single-worker", "more ranks would help" },
        { "0933", 0, "master 0, workers 1-3", "load-imbalance", "uneven within the workers: rank 1" },
        { "9222", 0, "master 0, workers 1-3", "group-imbalance", "the workers waited for the master" },
        { "9888", 0, "app 0-3", "load-imbalance", "There are no warnings" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_TEXT(cases[i].useful, groups_of(farm(cases[i].useful, cases[i].master)), cases[i].groups);
        CHECK_TEXT(cases[i].useful, found_ids(), cases[i].ids);
        CHECK_CONTAINS(cases[i].useful, diagnosed()->verdict->headline, cases[i].headline);
    }
}

static struct run *probing_farm(double cpu_s, int64_t probes)
{
    struct run *run = farm("99", 0);

    synthetic_add_call(run, 0, "MPI_Iprobe", KIND_POLL, probes, 0, 0);
    run->processes->cpu_ns = synthetic_ns(cpu_s);
    return run;
}

static void test_a_rank_that_computes_between_probes_is_no_master(void)
{
    CHECK_TEXT("asleep", groups_of(probing_farm(1.1, 2000)), "master 0, workers 1");
    CHECK_TEXT("in a slow loop", groups_of(probing_farm(10, 500000)), "master 0, workers 1");
    CHECK("computing", !strstr(groups_of(probing_farm(10, 2000)), "master") && !was_found("single-worker"));
}

static struct run *chain(const char *useful, int64_t collectives)
{
    struct run *run = run_of(useful, collectives);

    for (int64_t rank = 0; useful[rank]; rank++) {
        int64_t neighbours = (rank > 0) + (useful[rank + 1] != 0);

        add_calls(run, rank, "MPI_Isend", 500 * neighbours);
        add_calls(run, rank, "MPI_Irecv", 500 * neighbours);
        if (rank > 0) {
            synthetic_send(run, rank, rank - 1, 500, 4000);
            synthetic_send(run, rank - 1, rank, 500, 4000);
        }
    }
    return run;
}

static void test_ranks_that_only_differ_in_place_or_work_are_one_group(void)
{
    CHECK_TEXT("two, of which one is empty", groups_of(chain("09", 0)), "app 0-1");
    CHECK_TEXT("an idle middle", groups_of(chain("919", 0)), "app 0-2");
    CHECK_TEXT("a stencil", groups_of(chain("19999", 500)), "app 0-4");

    struct run *run = run_of("9999", 0);

    for (int64_t rank = 0; rank < 3; rank++) {
        add_calls(run, rank, "MPI_Send", 500);
        add_calls(run, rank + 1, "MPI_Recv", 500);
        synthetic_send(run, rank, rank + 1, 500, 4000);
    }
    CHECK_TEXT("a pipeline", groups_of(run), "app 0-3");

    run = run_of("3999", 500);
    add_calls(run, 0, "MPI_Recv", 1500);
    for (int64_t rank = 1; rank < 4; rank++) {
        add_calls(run, rank, "MPI_Send", 500);
        synthetic_send(run, rank, 0, 500, 4000);
    }
    CHECK_TEXT("a root that collects", groups_of(run), "app 0-3");
}

/* The counts are those of GROMACS 2022 over 800 steps. The last ranks do PME. */
static struct run *gromacs(const char *useful, int64_t pp)
{
    struct run *run = run_of(useful, 14);

    for (int64_t rank = 0; useful[rank]; rank++) {
        synthetic_rank(run, rank)->program = "gmx_mpi";
        add_calls(run, rank, "MPI_Isend", rank < pp ? 1623 : 1602);
        add_calls(run, rank, "MPI_Recv", rank < pp ? 1602 : 812);
        if (rank >= pp) {
            add_calls(run, rank, "MPI_Irecv", 811);
        } else if (pp > 1) {
            add_calls(run, rank, "MPI_Sendrecv", 1700);
            synthetic_rank(run, rank)->calls->count += 81;
            synthetic_send(run, rank, (rank + 1) % pp, 1700, 1 << 20);
        }
        synthetic_send(run, rank, rank < pp ? pp : 0, rank < pp ? 1623 : 1602, 1 << 20);
    }
    return run;
}

static void test_pme_ranks(void)
{
    CHECK_TEXT("two ranks", groups_of(gromacs("91", 1)), "PP 0, PME 1");
    CHECK_TEXT("ids", found_ids(), "group-imbalance");
    CHECK_CONTAINS("none", found("group-imbalance")->fix, "`-npme 0`");
    CHECK_TEXT("eight", groups_of(gromacs("99993333", 4)), "PP 0-3, PME 4-7");
    CHECK_CONTAINS("fewer", found("group-imbalance")->fix, "`-npme 2` instead of 4");
    diagnose(gromacs("22229999", 4));
    CHECK_CONTAINS("never more than half", found("group-imbalance")->fix, "`-npme 0`");
    diagnose(gromacs("9999", 3));
    CHECK_TEXT("matched", found_ids(), "");
}

static void test_a_busy_machine_is_not_blamed_on_the_program(void)
{
    static const struct {
        const char *name, *programs;
        double useful[2], waiting[2];
        const char *ids;
    } cases[] = {
        { "one rank waits", "aa", { 10, 7.6 }, { 0.24, 0 }, "cpu-contention" },
        { "a little", "aa", { 10, 9.1 }, { 0.09, 0 }, "" },
        { "one group waits", "ao", { 10, 7.6 }, { 0.24, 0 }, "cpu-contention" },
        { "and has more work", "aa", { 10, 3 }, { 0.24, 0 }, "cpu-contention load-imbalance" },
        { "only the idle rank waits", "aa", { 10, 5 }, { 0, 0.24 }, "load-imbalance" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = coupled(cases[i].programs, "99");

        for (int64_t rank = 0; rank < 2; rank++) {
            synthetic_set_useful(run, rank, cases[i].useful[rank]);
            stage_load(run, rank, 0, 1 - cases[i].waiting[rank], cases[i].waiting[rank]);
        }
        diagnose(run);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].ids);
    }

    struct run *run = synthetic_run((struct synthetic){ .useful = 0.75 }); /* all wait in MPI_Allreduce */

    for (int64_t rank = 0; rank < 4; rank++)
        stage_load(run, rank, 0, 0.93, 0.07);
    diagnose(run);
    CHECK_TEXT("each is late in turn", found_ids(), "cpu-contention");
}

UNIT_MAIN(TEST(test_ranks_stand_out_only_within_their_group), TEST(test_programs_are_groups),
          TEST(test_advice_says_which_group_gets_ranks), TEST(test_a_master_and_its_workers),
          TEST(test_a_rank_that_computes_between_probes_is_no_master),
          TEST(test_ranks_that_only_differ_in_place_or_work_are_one_group), TEST(test_pme_ranks),
          TEST(test_a_busy_machine_is_not_blamed_on_the_program))
