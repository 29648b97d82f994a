/* A large run leaves rows in its file, or is read in slices. */
#include "analyzer/analysis.h"
#include "schema/file/file.h"
#include "tests/support/saved_run.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct error err;
static struct stamp stamp;

/* Half of the damage goes to the start of a page, where its structure is. */
static void test_damaged_pages_are_refused_alike(void)
{
    enum { PAGE = 4096, TRIALS = 300 };
    unsigned seed = 1, refused = 0;

    run_free(saved_run());
    const int fd = open("run.db", O_RDWR | O_CLOEXEC), pages = (int)(lseek(fd, 0, SEEK_END) / PAGE);
    REQUIRE(ftruncate(fd, LARGE_FILE_BYTES) == 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        const off_t at = (off_t)(rand_r(&seed) % pages) * PAGE + rand_r(&seed) % (trial % 2 ? 24 : PAGE);
        const unsigned char bad = (unsigned char)rand_r(&seed);
        unsigned char good;

        REQUIRE(pread(fd, &good, 1, at) == 1 && pwrite(fd, &bad, 1, at) == 1);
        struct run *held = file_read("run.db", false, &err);
        struct run *left = file_read_as("run.db", RUN_LEAVE_BULK, NULL, &stamp, &err);

        CHECK("either way", !held == !left);
        refused += !left;
        if (left)
            analysis_free(analysis_of_times(left));
        else
            CHECK_CONTAINS("the message", err.text, "run.db: ");
        run_free(held);
        run_free(left);
        REQUIRE(pwrite(fd, &good, 1, at) == 1);
    }
    close(fd);
    CHECK("some of each", refused > TRIALS / 20 && refused < TRIALS);
}

static void test_rows_stay_in_a_large_file(void)
{
    struct run *run = saved_run();

    REQUIRE(truncate("run.db", LARGE_FILE_BYTES) == 0);
    struct run *left = file_read_as("run.db", RUN_LEAVE_BULK, NULL, &stamp, &err);
    REQUIRE(left && unlink("run.db") == 0);
    for (size_t i = 0; i < SAVED_RANKS; i++) {
        const struct process *p = &left->processes[i * 7 % SAVED_RANKS],
                             *was = &run->processes[i * 7 % SAVED_RANKS];

        CHECK("not held", !p->calls && !p->path_times && !p->profiles && !p->memory_kib.values);
        REQUIRE(p->call_count && p->call_count == was->call_count
                && p->path_time_count == was->path_time_count);
        CHECK("calls", memcmp(process_calls(p), was->calls, p->call_count * sizeof *p->calls) == 0);
        CHECK("paths",
              memcmp(process_path_times(p), was->path_times, p->path_time_count * sizeof *p->path_times)
                  == 0);
        CHECK("memory",
              memcmp(process_series(p, &p->memory_kib), was->memory_kib.values, 4 * was->memory_kib.count)
                  == 0);
    }
    run_free(left);
    run_free(run);
}

static void test_a_part_that_changes_stops_the_merge(void)
{
    struct run *part = saved_run();

    part->world_size = LARGE_RUN_RANKS + 1;
    REQUIRE(unlink("run.db") == 0 && run_save(part, "run.db", NULL, &err) == 0);

    struct run *run = file_read_as("run.db", RUN_FOR_MERGE | RUN_FILE_STAYS, NULL, &stamp, &err);
    REQUIRE(run);
    REQUIRE(run_save(part, "next.db", NULL, &err) == 0 && rename("next.db", "run.db") == 0);
    run_free(part);
    CHECK("not saved", run_save(run, "merged.db", NULL, &err) < 0);
    CHECK_TEXT("the cause", err.text, "run.db: it changed while it was read");
    CHECK_TEXT("nothing is left", scratch_list(), "run.db");
    run_free(run);
}

struct sums {
    size_t slices, processes, threads, members;
    int64_t call_ns;
};

static void add_up(struct run *run, void *context)
{
    struct sums *sums = context;

    sums->slices++;
    for (size_t i = 0; i < run->node_count; i++)
        sums->members += run->nodes[i].process_count;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        CHECK("in order", p->rank == (int64_t)sums->processes++);
        sums->threads += p->thread_count;
        for (size_t i = 0; i < p->call_count; i++)
            sums->call_ns += p->calls[i].time_ns;
    }
}

static void test_slices_add_up_to_the_run(void)
{
    struct run *run = saved_run();
    struct sums whole = { 0 }, sliced = { 0 };

    add_up(run, &whole);
    CHECK("read", file_read_slices("run.db", 16, add_up, &sliced, &stamp, &err) == 0);
    CHECK("slices", sliced.slices == 3 && sliced.processes == SAVED_RANKS && sliced.members == SAVED_RANKS);
    CHECK("rows", sliced.threads == whole.threads && sliced.call_ns == whole.call_ns && whole.call_ns > 0);
    run_free(run);
}

UNIT_MAIN(TEST(test_damaged_pages_are_refused_alike), TEST(test_rows_stay_in_a_large_file),
          TEST(test_a_part_that_changes_stops_the_merge), TEST(test_slices_add_up_to_the_run))
