/* Call sites: whose code a path is, what was waiting, and who came late. The answers are worked by hand. */
#include "analyzer/code/sites.h"
#include "analyzer/ranklist.h"
#include "tests/support/call_paths.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 4, CALLS = 100 };

static struct sites *sites;

static void analyze(const struct run *run)
{
    struct balance *balance = balance_compute(run);

    sites_free(sites);
    sites = sites_gather(run);
    sites_measure(sites, run, balance);
    balance_free(balance);
}

static void check_late(const char *name, const struct run *run, const struct call_site *site,
                       const char *want)
{
    const struct lateness late = site_lateness(run, site);
    char *ranks = ranklist_of_processes(run, late.processes, late.count, RANKLIST_WHOLE);

    CHECK_TEXT(name, late.in_turn ? "in turn" : ranks, want);
    free(ranks);
    free(late.processes);
}

static const char *or_none(const char *text)
{
    return text ? text : "-";
}

static void test_a_path_belongs_to_the_program(void)
{
    /* The answer is: innermost function, origin, library, its function, frames, and whether a script called.
     */
    static const struct {
        const char *frames, *want;
    } cases[] = {
        { "solve main ?@libc.so.6 __libc_start_main@libc.so.6 _start", "solve solve - - 2 0" },
        { "?@libmpi_mpifh.so.40 solve MAIN__", "solve solve - - 2 0" },
        { "pmpi_allreduce_ mpi_allreduce_f08_ solve", "solve solve - - 1 0" },
        { "mpi_exchange main", "mpi_exchange mpi_exchange - - 2 0" },
        { "reduce_base_real mp::mp_sum calbec main", "reduce_base_real calbec - - 4 0" },
        { "VecNorm@libpetsc.so KSPSolve@libpetsc.so solve main", "solve solve PETSc KSPSolve 2 0" },
        { "VecNorm KSPSolve solve MatShell main", "solve solve PETSc KSPSolve 3 0" },
        { "VecDot@libpetsc.so residual SNESSolve@libpetsc.so main", "residual residual PETSc VecDot 2 0" },
        { "?@MPI.cpython-311.so _PyEval@python3.11 ?@_ctypes.so", "- - mpi4py - 0 1" },
        { "?@libmd.so ?@libmd.so do_force@libmd.so main", "- do_force - - 4 0" },
        { "?@libmd.so solve main", "- - - - 3 0" },
        { "? ? ?@libc.so.6 ?", "- - - - 2 0" },
        { "", "- - - - 0 0" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });
        char got[200];

        paths_add_time(run, 0, paths_add(run, "MPI_Allreduce", KIND_COLLECTIVE, cases[i].frames), 1, 0.5,
                       0.5);
        analyze(run);
        const struct call_site *site = sites->items;
        snprintf(got, sizeof got, "%s %s %s %s %zu %d",
                 or_none(site->frame_count ? site->frames->function : NULL), or_none(site_function(site)),
                 or_none(site->library), or_none(site->entry), site->frame_count, site->is_scripted);
        CHECK_TEXT(cases[i].frames, got, cases[i].want);
        run_free(run);
    }
}

static void test_paths_within_a_library_are_one_site(void)
{
    static const char *const paths[] = { "VecDot@libpetsc.so KSPSolve@libpetsc.so solve", "solve",
                                         "VecNorm@libpetsc.so KSPSolve@libpetsc.so solve", "unused" };
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });

    for (size_t i = 0; i < COUNT(paths); i++)
        paths_add(run, "MPI_Allreduce", KIND_COLLECTIVE, paths[i]);
    paths_add_time(run, 0, 0, 10, 0.2, 0.2);
    paths_add_time(run, 0, 1, 10, 0.3, 0.3);
    paths_add_time(run, 0, 2, 10, 0.2, 0.2)->before_ns = NS_PER_S;
    paths_add_time(run, 1, UNKNOWN, 7, 0.5, 0.5);
    analyze(run);
    REQUIRE(sites->count == 2);
    CHECK("the sum comes first", sites->items->count == 20 && sites->items->use_count == 1);
    CHECK_NEAR("a mean over both ranks", sites->items->mean_ns, 0.2e9, 1);
    CHECK_NEAR("the most", sites->items->max_ns, 0.4e9, 1);
    CHECK_NEAR("the work before", sites->items->before_ns, 0.5e9, 1);
    CHECK("other", sites->other_count == 7 && sites->other_ns == NS_PER_S / 4);
    run_free(run);
}

/* One rank in a run of 10 s, in which it makes CALLS calls at one site and works for the rest. */
struct part {
    double seconds, unhindered_s;
    int64_t peer; /* or the communicator */
    int elsewhere;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are in the order of reading */
static const struct scene {
    const char *name, *call;
    enum call_kind kind;
    int64_t bytes, members;
    struct part ranks[RANKS];
    double wait_s; /* summed over the ranks at the site */
    const char *late;
    bool rough;
} scenes[] = {
    /* clang-format off */
    { "one rank is always last", "MPI_Allreduce", KIND_COLLECTIVE, 1 << 24, 4,
      { { 6, 6, 0, 0 }, { 5, 5, 0, 0 }, { 1, 1, 0, 0 }, { 6, 6, 0, 0 } }, 14, "2", false },
    { "each is last in turn", "MPI_Barrier", KIND_COLLECTIVE, 0, 4,
      { { 6, 0, 0, 0 }, { 5, 0, 0, 0 }, { 6, 0, 0, 0 }, { 6, 0, 0, 0 } }, 23, "in turn", false },
    { "all transfer", "MPI_Alltoall", KIND_COLLECTIVE, 1 << 24, 4,
      { { 6, 6, 0, 0 }, { 6, 6, 0, 0 }, { 6, 6, 0, 0 }, { 6, 6, 0, 0 } }, 0, "", false },
    { "an even communicator is not late for another", "MPI_Allreduce", KIND_COLLECTIVE, 8, 2,
      { { 0.1, 0.1, 7, 0 }, { 5, 5, 9, 0 }, { 0.1, 0.1, 7, 0 }, { 1, 1, 9, 0 } }, 4, "3", false },
    { "the late rank calls from elsewhere", "MPI_Barrier", KIND_COLLECTIVE, 0, 4,
      { { 5, 5, 0, 0 }, { 0.001, 0.001, 0, 1 }, { 5, 5, 0, 0 }, { 5, 5, 0, 0 } }, 15, "1", false },
    { "a late root", "MPI_Bcast", KIND_COLLECTIVE, 1 << 24, 4,
      { { 1, 1, 0, 0 }, { 5, 5, 0, 0 }, { 5, 5, 0, 0 }, { 5, 5, 0, 0 } }, 12, "0", false },
    { "waiting passes along a ring", "MPI_Sendrecv", KIND_POINT, 8, UNKNOWN,
      { { 5, 5, 3, 0 }, { 5, 5, 0, 0 }, { 0.001, 0.001, 1, 0 }, { 5, 5, 2, 0 } }, 15, "2", false },
    { "the sender knows the pace", "MPI_Recv", KIND_POINT, 1 << 24, UNKNOWN,
      { { 5, 5, 1, 0 }, { 2, 2, 0, 1 }, { 0, 0, -1, 1 }, { 0, 0, -1, 1 } }, 3, "1", false },
    { "a slow route is no waiting", "MPI_Sendrecv", KIND_POINT, 1 << 24, UNKNOWN,
      { { 1, 1, 1, 0 }, { 1, 1, 0, 0 }, { 6, 6, 3, 0 }, { 6, 6, 2, 0 } }, 0, "", false },
    { "the busiest sender, of several", "MPI_Waitall", KIND_WAIT, 8, UNKNOWN,
      { { 5, 5, -1, 0 }, { 5, 0, -1, 1 }, { 5, 0, -1, 1 }, { 0.1, 0.1, -1, 1 } }, 5, "3", false },
    { "never quick, and nobody worked longer", "MPI_Scatter", KIND_COLLECTIVE, 1 << 24, 4,
      { { 5, 5, 0, 0 }, { 5, 5, 0, 1 }, { 5, 5, 0, 1 }, { 5, 5, 0, 1 } }, 0, "", true },
    { "nobody works, so nobody waits", "MPI_Allreduce", KIND_COLLECTIVE, 1 << 24, 4,
      { { 10, 7, 0, 0 }, { 10, 7, 0, 0 }, { 10, 7, 0, 0 }, { 10, 7, 0, 0 } }, 0, "", false },
    /* clang-format on */
};

static struct run *stage(const struct scene *scene)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = RANKS });

    paths_add(run, scene->call, scene->kind, "here");
    paths_add(run, scene->call, scene->kind, "elsewhere");
    for (int64_t rank = 0; rank < RANKS; rank++) {
        const struct part *part = &scene->ranks[rank];
        struct path_time *row =
            paths_add_time(run, rank, part->elsewhere, CALLS, part->seconds, part->unhindered_s);

        synthetic_set_useful(run, rank, 10 - part->seconds);
        synthetic_rank(run, rank)->calls[0] =
            (struct call){ synthetic_call_index(run, scene->call, scene->kind), CALLS, row->time_ns,
                           CALLS * scene->bytes };
        row->bytes = CALLS * scene->bytes;
        row->members = scene->members;
        *(scene->members == UNKNOWN ? &row->peer : &row->comm) = part->peer;
        if (rank && scene->members == UNKNOWN)
            synthetic_send(run, rank, 0, CALLS, row->bytes);
    }
    return run;
}

static const struct call_site *site_here(void)
{
    return &sites->items[strcmp(sites->items->frames->function, "here") != 0];
}

static void test_waiting_and_late_ranks(void)
{
    for (const struct scene *scene = scenes; scene < scenes + COUNT(scenes); scene++) {
        struct run *run = stage(scene);

        analyze(run);
        CHECK_NEAR(scene->name, (double)site_here()->wait_ns * RANKS / 1e9, scene->wait_s, 0.01);
        CHECK(scene->name, site_here()->is_rough == scene->rough && sites->is_rough == scene->rough);
        check_late(scene->name, run, site_here(), scene->late);
        run_free(run);
    }
}

static void test_efficiencies(void)
{
    static const double want[][2] = { { 1, 0.9 }, { 0.5, 1 }, { 1, 0.4 } }; /* of the first scenes */

    for (size_t i = 0; i < COUNT(want); i++) {
        struct run *run = stage(&scenes[i]);

        analyze(run);
        CHECK_NEAR(scenes[i].name, sites->serialization_efficiency, want[i][0], 1e-6);
        CHECK_NEAR(scenes[i].name, sites->transfer_efficiency, want[i][1], 1e-6);
        synthetic_rank(run, 1)->path_time_count = 0;
        analyze(run);
        CHECK("a rank has no sites",
              isnan(sites->serialization_efficiency) && isnan(sites->transfer_efficiency));
        run_free(run);
    }
}

static void test_what_is_not_waiting(void)
{
    static const struct scene copying = { "", "MPI_Irecv", KIND_POINT, 0, UNKNOWN, { { 5, 5, -1, 0 } },
                                          0,  "",          0 };
    static const struct scene writing = {
        .call = "MPI_File_write",
        .kind = KIND_IO,
        .ranks = { { .seconds = 5 }, { .seconds = 5 }, { .seconds = 5 }, { .seconds = 5 } }
    };
    struct run *run = stage(&copying);

    run->processes->path_times->incomplete = CALLS;
    analyze(run);
    CHECK("a copy as a request starts", sites->items->wait_ns == 0);
    run_free(run);
    analyze(run = stage(&scenes[0]));
    CHECK("with CPUs", !sites->is_rough);
    run->processes->threads->cpu_wait_ns = 3 * NS_PER_S;
    analyze(run);
    CHECK("without", sites->is_rough && sites->lacked_cpus);
    run_free(run);
    analyze(run = stage(&writing));
    CHECK("a file call", sites->items->wait_ns == UNKNOWN && sites->is_rough);
    run_free(run);
}

static void test_a_buffer_is_no_larger_than_what_was_sent(void)
{
    static const struct scene small = {
        "", "MPI_Recv", KIND_POINT, 8, UNKNOWN, { { 5, 5, 1, 0 } }, 0, "", 0
    };
    struct run *run = stage(&small);

    run->processes->path_times->bytes = CALLS * SYNTHETIC_GIB;
    analyze(run);
    CHECK_NEAR("all is waiting", sites->items->wait_ns * RANKS, 5e9, 1e7);
    run_free(run);
}

UNIT_MAIN(TEST(test_a_path_belongs_to_the_program), TEST(test_paths_within_a_library_are_one_site),
          TEST(test_waiting_and_late_ranks), TEST(test_efficiencies), TEST(test_what_is_not_waiting),
          TEST(test_a_buffer_is_no_larger_than_what_was_sent))
