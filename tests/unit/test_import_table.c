#include "tests/support/imported.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>

#define TITLES                                                                                             \
    "ID\tObserved Processes\tObserved Threads\tTime(s)\tElapsed Time (s)\tStart (after process) (s)\tEnd " \
    "(before process) (s)\n"
#define NODE "\u25baNode n1+\t1\t1\t15.56\n"
#define PROCESS "\u25baProcess 70+\t\t1\t15.56\n"
#define THREAD "\u25cbThread 70\t\t\t15.56\t17.69\t0.25\t0.50\n"

static void test_a_table_reads_alike_however_it_was_saved(void)
{
    static const struct {
        const char *name, *text;
    } cases[] = {
        { "pasted", "Software Topology\n\n" TITLES NODE PROCESS THREAD "\nReport Configuration" },
        { "no titles", NODE PROCESS THREAD },
        { "spaces and CRLF",
          "\xef\xbb\xbfNode n1  1 1 15.56\r\n\r\n  Process 70  1 15.56\r\n    Thread 70\xc2\xa0"
          "15.56 17.69 0.25 0.50" },
        { "open rows", "\u25bcNode n1\u2013\t1\t1\t15.56\n\u25bcProcess 70 \u2013\t\t1\t15.56\n" THREAD },
        { "letter case", "NODE n1 1 1 15.56\nprocess 70 1 15.56\nTHREAD 70 15.56 17.69 0.25 0.50\n" },
        { "commas",
          "ID,Observed Processes,Observed Threads,Time(s),Elapsed,Start,End\n\"Node n1+\",1,1,15.56,,,\n"
          "Process 70+,,1,15.56,,,\nThread 70,,,15.56,17.69,0.25,0.5\n" },
        { "decimal commas", "Node n1;1;1;15,56\nProcess 70;;1;15,56\nThread 70;;;15,56;17,69;0,25;0,5\n" },
        { "exponents", NODE PROCESS "Thread 70 1.556 E1 1.769E1 0.25 0.50\n" },
        { "titles on each page", TITLES NODE PROCESS TITLES THREAD },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *row = cases[i].name;
        struct imported got = imported_from(cases[i].text);

        CHECK_TEXT(row, got.run ? got.run->nodes[0].host : got.err.text, "n1");
        REQUIRE(got.run && got.run->process_count == 1 && got.run->processes[0].thread_count == 1);
        const struct process *p = got.run->processes;
        CHECK(row, p->pid == 70 && p->rank == UNKNOWN && p->mpi_ns == UNKNOWN && p->init_end_ns == UNKNOWN);
        CHECK(row, p->threads->role == ROLE_MAIN && p->threads->cpu_ns == 15560000000);
        CHECK(row, p->threads->start_ns == 250000000 && p->threads->end_ns == 17940000000
                       && p->end_ns == 18440000000);
        CHECK_TEXT(row, got.notice.text, "");
        run_free(got.run);
    }
}

static void test_the_header_has_no_breaks(void)
{
    struct imported got = imported_from(
        "Number processes: 1 Number nodes: 1 Number processes per node: 1 Run Command: <executable> -n 5"
        "MPI Command: mpirun -genv I_MPI_FABRICS=shm -n <number_processes>"
        "Run Directory: .OMP_NUM_THREADS: 1I_MPI_PIN_DOMAIN: auto:scatter\n" TITLES NODE PROCESS THREAD);

    REQUIRE(got.run && got.run->setting_count == 2);
    CHECK_TEXT("command", got.run->command, "<executable> -n 5");
    CHECK_TEXT("launcher", got.run->launcher_command, "mpirun -genv I_MPI_FABRICS=shm -n <number_processes>");
    CHECK_TEXT("directory", got.run->directory, ".");
    CHECK_TEXT("setting", run_setting(got.run, "OMP_NUM_THREADS"), "1");
    CHECK_TEXT("last setting", run_setting(got.run, "I_MPI_PIN_DOMAIN"), "auto:scatter");
    run_free(got.run);
}

static void test_a_table_of_times_alone(void)
{
    struct imported got = imported_from(
        "ID Processes Threads Time(s)\nNode n1 1 2 3.5\nProcess 7 2 3.5\nThread 9 3.5\nThread 7 1\n");

    REQUIRE(got.run);
    const struct thread *threads = got.run->processes[0].threads;
    CHECK("the main thread is first",
          threads[0].tid == 7 && threads[0].role == ROLE_MAIN && threads[1].role == ROLE_OTHER);
    CHECK("no life", threads[0].end_ns == UNKNOWN && got.run->processes[0].end_ns == UNKNOWN);
    run_free(got.run);
}

static long hundredths(int64_t ns)
{
    return lround((double)ns / 1e7);
}

/* Each figure is rounded on its own, so a process's threads do not quite agree on its life. */
static void test_rounded_figures_print_back(void)
{
    enum { THREADS = 6 };
    unsigned seed = 3;

    for (int round = 0; round < 500; round++) {
        int64_t life_ns = 1 + rand_r(&seed) % 100000000;
        long want[THREADS][3];
        char text[1024];
        int length = snprintf(text, sizeof text, "Node n1 1 %d 0\nProcess 1 %d 0\n", THREADS, THREADS);

        for (int i = 0; i < THREADS; i++) {
            int64_t start_ns = i ? rand_r(&seed) % life_ns : 0,
                    elapsed_ns = i ? rand_r(&seed) % (life_ns - start_ns) : life_ns;

            want[i][0] = hundredths(elapsed_ns);
            want[i][1] = hundredths(start_ns);
            want[i][2] = hundredths(life_ns - start_ns - elapsed_ns);
            length +=
                snprintf(text + length, sizeof text - (size_t)length, "Thread %d 0 0.%02ld 0.%02ld 0.%02ld\n",
                         i + 1, want[i][0], want[i][1], want[i][2]);
        }
        struct imported got = imported_from(text);
        REQUIRE(got.run);
        for (int i = 0; i < THREADS; i++) {
            const struct thread *t = &got.run->processes[0].threads[i];
            CHECK(text, hundredths(t->end_ns - t->start_ns) == want[i][0]
                            && hundredths(t->start_ns) == want[i][1]
                            && hundredths(got.run->processes[0].end_ns - t->end_ns) == want[i][2]);
        }
        run_free(got.run);
    }
}

static void test_what_is_refused_or_doubted(void)
{
    static const struct {
        const char *text, *message;
        bool refused;
    } cases[] = {
        { TITLES, "titles but no rows", true },
        { TITLES NODE, "line 2: the Node row counts 1 processes, but the file lists 0; expand", true },
        { TITLES NODE PROCESS, "counts 1 threads, but the file lists 0", true },
        { TITLES NODE PROCESS "Thread 70 15.56 17.69", "line 4: the row is cut short", true },
        { TITLES NODE PROCESS "Thread 70 15.56 -1 0 0", "line 4: cannot read \"-1\"", true },
        { TITLES NODE PROCESS "Thread 70 1,556 17 0 0", "cannot read \"1,556\"", true },
        { TITLES NODE PROCESS "Thread 70 1e300 17 0 0", "cannot read \"1e300\"", true },
        { TITLES NODE THREAD, "line 3: a Thread row with no Process row above it", true },
        { NODE PROCESS THREAD NODE PROCESS THREAD, "line 4: the same node as on line 1", true },
        { "Node n1 2 2 15.56\n" PROCESS THREAD PROCESS THREAD, "line 4: the same process as on line 2",
          true },
        { "Number nodes: 2\n" NODE PROCESS THREAD, "the header counts 2 nodes, but the file lists 1", true },
        { NODE PROCESS "Thread 70 3 17.69 0 0\n", "not that of its busiest thread", false },
        { "Node n1 1 2 1\nProcess 7 2 1\nThread 7 1 5 0 0\nThread 8 1 3 0 0\n", "differs between the threads",
          false },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct imported got = imported_from(cases[i].text);

        CHECK(cases[i].message, !got.run == cases[i].refused);
        CHECK_CONTAINS(cases[i].text, got.run ? got.notice.text : got.err.text, cases[i].message);
        run_free(got.run);
    }
}

UNIT_MAIN(TEST(test_a_table_reads_alike_however_it_was_saved), TEST(test_the_header_has_no_breaks),
          TEST(test_a_table_of_times_alone), TEST(test_rounded_figures_print_back),
          TEST(test_what_is_refused_or_doubted))
