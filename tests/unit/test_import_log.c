#include "base/memory.h"
#include "tests/support/imported.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static void test_each_wording_places_rank_3(void)
{
    static const struct {
        const char *line, *host;
        int64_t size;
    } cases[] = {
        { "Hello world! I am process number: 3 on host c1-7.example.org", "c1-7.example.org", 4 },
        { "Hello world from processor n7, rank 3 out of 8 processors", "n7", 8 },
        { "Hello world: rank 3 of 8 running on n7", "n7", 8 },
        { "Process 3 of 8 is on alpha", "alpha", 8 },
        { "Process 3 on alpha out of 8", "alpha", 8 },
        { "Hello from task 3 on n7!", "n7", 4 },
        { "Hello, World! I am process 3 of 8 on n7.", "n7", 8 },
        { "Hello, world, I am 3 of 8 on n7", "n7", 8 },
        { "Hello from rank 3/8 on node-7", "node-7", 8 },
        { "Hello from n7, rank 3 of 8", "n7", 8 },
        { "Hello from rank 3 on node n7 with 4 threads", "n7", 4 },
        { "Hello from rank 3 on 10.0.0.7", "10.0.0.7", 4 },
        { "Hello from rank 3 on host 'n7'", "n7", 4 },
        { "Hello from rank 3 on host1", "host1", 4 },
        { "Hello from process 4711, rank 3 on n7", "n7", 4 },
        { "HELLO FROM RANK 3 ON N7", "N7", 4 },
        { "MPI rank=   3 of    8 host=n7", "n7", 8 },
        { "[PE_0]: rank 3 is on nid000007", "nid000007", 4 },
        { "[1,3]<stdout>:Hello from rank 3 on n7", "n7", 4 },
        { " 3: Hello from rank 3 (local rank 1) on n7", "n7", 4 },
        { "\033[32mHello from rank 3 on alpha\033[0m", "alpha", 4 },
        { "Hello from rank 3 on <b>x</b>", "<b>x</b>", 4 },
        { " 3: n7", "n7", 4 },
        { "[3] n7", "n7", 4 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct imported got = imported_from(cases[i].line);

        CHECK_TEXT(cases[i].line, got.run ? got.run->nodes[0].host : got.err.text, cases[i].host);
        if (got.run) {
            CHECK(cases[i].line, got.run->process_count == 1 && got.run->processes[0].rank == 3);
            CHECK_NEAR(cases[i].line, got.run->world_size, cases[i].size, 0);
            CHECK(cases[i].line, got.run->processes[0].thread_count == 0);
        }
        run_free(got.run);
    }
}

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

static void test_threads_and_their_cpus(void)
{
    static const struct {
        const char *text, *affinity, *seen;
        enum thread_role role;
    } cases[] = {
        { "Hello from rank 0, thread 1, on n7. (core affinity = 4-7,36)", "4-7,36", "none", ROLE_OPENMP },
        { "Hello from rank 0, on n7. (core affinity = 2)", "2", "none", ROLE_MAIN },
        { "Node    5, hostname n7, mpi   4, omp   2, executable xthi\n"
          "Node    5, rank    0, thread   1, (affinity =  0-7)",
          "0-7", "none", ROLE_OPENMP },
        { "Node    5, rank    0, thread   0, (cpu   3, set  0-7)\nNode    5, hostname n7", "0-7", "3",
          ROLE_MAIN },
        { "Host=n7  MPI Rank=0  OMP Thread=2  CPU=12  NUMA Node=1  CPU Affinity=12,40", "12,40", "12",
          ROLE_OPENMP },
        { "MPI 000 - OMP 001 - HWT 009 - Node n7 - RT_GPU_ID 0 - GPU_ID 4", "none", "9", ROLE_OPENMP },
        { "Rank 00: Thread 00 is running on CPU 08 on node n7", "none", "8", ROLE_MAIN },
        { "Hello from thread 2 out of 4 from process 0 out of 1 on n7", "none", "none", ROLE_OPENMP },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *row = cases[i].text;
        struct imported got = imported_from(row);

        CHECK_TEXT(row, got.run ? got.run->nodes[0].host : got.err.text, "n7");
        REQUIRE(got.run && got.run->world_size == 1 && got.run->processes[0].thread_count == 1);
        const struct thread *thread = got.run->processes[0].threads;
        CHECK_TEXT(row, or_none(thread->affinity), cases[i].affinity);
        CHECK_TEXT(row, or_none(thread->seen_cpus), cases[i].seen);
        CHECK(row, thread->role == cases[i].role && thread->cpu_ns == UNKNOWN && thread->tid == UNKNOWN);
        run_free(got.run);
    }
}

static void test_shuffled_lines_among_others(void)
{
    struct imported got = imported_from("Process 1 on standby\n"
                                        "Hello from rank 1, thread 1, on b. (core affinity = 3)\r"
                                        "Hello from rank 0, thread 1, on a. (core affinity = 1)\r\n"
                                        "step 5: rank 0 on schedule\n"
                                        "Hello from rank 1, thread 0, on b. (core affinity = 2)"
                                        "Hello from rank 0, thread 0, on a. (core affinity = 0)\n"
                                        "Hello from rank 0, thread 0, on a. (core affinity = 0)\n"
                                        "mpirun noticed that process rank 1 with PID 0 on node c exited\n");

    REQUIRE(got.run && got.run->process_count == 2 && got.run->processes[1].thread_count == 2);
    CHECK("hosts", got.run->node_count == 2 && strcmp(got.run->nodes[1].host, "b") == 0);
    CHECK("a repeated line is one thread", got.run->processes[0].thread_count == 2);
    CHECK_TEXT("the rank's CPUs are its first thread's", got.run->processes[1].affinity, "2");
    CHECK_TEXT("second thread", got.run->processes[1].threads[1].affinity, "3");
    CHECK("no times", process_window_ns(&got.run->processes[0]) == UNKNOWN);
    CHECK_TEXT("nothing to doubt", got.notice.text, "");
    run_free(got.run);
}

static void test_missing_ranks_are_told(void)
{
    struct imported got = imported_from("Process 0 of 4 is on a\nProcess 2 of 4 is on b\n");

    CHECK("imported", got.run && got.run->world_size == 4 && got.run->process_count == 2);
    CHECK_CONTAINS("notice", got.notice.text, "only 2 of 4 ranks");
    run_free(got.run);
}

static void test_what_is_refused(void)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        { "", "is empty" },
        { "Rank 0 on iteration 5\nrank 1 waiting on barrier\nHello from rank 2 on MPI_COMM_WORLD\n"
          "Hello from rank 0 on GPU 1\nHello from rank 1 of 4\n1: done\nrank 0 from rank 1 on n1\n",
          "holds no topology table" },
        { "Hello from rank 0 on a\nHello from rank 0 on b\n", "line 2: rank 0 is on b, but on a on line 1" },
        { "Process 0 of 2 on a\nProcess 1 of 4 on a\n", "line 2: the job has 4 ranks, but 2 on line 1" },
        { "Process 0 of 2 on a\nHello from rank 2 on a\n", "line 2: rank 2, but the job has 2 ranks" },
        { "Process 4 of 4 on a\n", "ranks count from 0" },
        { "Hello from rank 99999999999999999999 on a\n", "at most 16777216 ranks" },
        { "Hello from rank 0 on a (affinity = 1)\nHello from rank 0 on a (affinity = 2)\n",
          "affinity 2, but 1" },
        { "Hello from rank 0 on a (affinity = 0-9999999)\n", "not a list of CPUs" },
        { "Node 0, rank 0, thread 0, (affinity = 1)\n", "host name of node 0" },
        { "Node 0, hostname a\nNode 0, hostname b\nNode 0, rank 0, thread 0\n", "node 0 is b, but a" },
        { "Hello from rank 0 on node12\nHello from rank 1 on node1", "line 2: the file seems cut short" },
        { "Hello from rank 0, thread 0, on a. (core affinity = 0-1", "line 1: the file seems cut short" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct imported got = imported_from(cases[i].text);

        CHECK_CONTAINS(cases[i].text, got.run ? "imported" : got.err.text, cases[i].message);
        run_free(got.run);
    }
}

static void test_a_huge_line_is_passed_over(void)
{
    char *text = must_format("%*s\nHello from rank 0 on a\n", 1 << 20, "Hello from rank 1 on b");
    struct imported got = imported_from(text);

    CHECK("the next line is read", got.run && got.run->process_count == 1 && got.run->processes[0].rank == 0);
    run_free(got.run);
    free(text);
}

UNIT_MAIN(TEST(test_each_wording_places_rank_3), TEST(test_threads_and_their_cpus),
          TEST(test_shuffled_lines_among_others), TEST(test_missing_ranks_are_told),
          TEST(test_what_is_refused), TEST(test_a_huge_line_is_passed_over))
