/* The reader walks SQLite's pages by itself. SQLite writes them here, and says what is in them. */
#include "analyzer/analysis.h"
#include "schema/file/file.h"
#include "tests/support/call_paths.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGE_BYTES = 8 << 20, RANKS = 40 };

static struct error err;
static struct stamp stamp;

static struct run *saved_sample(const char *path)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 4, .ranks = RANKS, .threads = 2 });

    samples_fill(run, "relax");
    paths_fill(run);
    scratch_enter();
    REQUIRE(run_save(run, path, NULL, &err) == 0);
    return run;
}

static void change_file(const char *sql)
{
    sqlite3 *db;

    REQUIRE(sqlite3_open("run.db", &db) == SQLITE_OK && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
}

/* These cross every rule for how much of a row stays in its page, and need a tree three pages deep. */
static void test_texts_of_every_length(void)
{
    enum { LONGEST = 2100 };

    run_free(saved_sample("run.db"));
    change_file("PRAGMA synchronous = OFF; PRAGMA page_size = 512; VACUUM;"
                "WITH RECURSIVE t(n, text) AS (SELECT 0, '' UNION ALL"
                "  SELECT n + 1, text || char(33 + n % 89) FROM t WHERE n < 2100)"
                "INSERT INTO settings SELECT 'x', text FROM t");

    struct run *run = file_read("run.db", false, &err);
    REQUIRE(run && run->setting_count > LONGEST);
    const struct setting *added = run->settings + run->setting_count - (LONGEST + 1);
    char text[LONGEST + 2] = "";

    for (size_t length = 0; length <= LONGEST; length++) {
        CHECK_TEXT("a text", added[length].value, text);
        text[length] = (char)(33 + length % 89);
    }
    run_free(run);
}

static void test_numbers_of_every_width(void)
{
    run_free(saved_sample("run.db"));
    change_file(
        "DELETE FROM calls; WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n < 62)"
        "INSERT INTO calls(process, call, count, time_ns, bytes) SELECT 0, 0, 1 << n, 0, (1 << n) - 1 FROM "
        "t");

    struct run *run = file_read("run.db", false, &err);
    REQUIRE(run && run->processes->call_count == 63);
    for (int n = 0; n <= 62; n++) {
        const struct call *call = &run->processes->calls[n];

        CHECK("a number", call->count == INT64_C(1) << n && call->bytes == call->count - 1);
    }
    run_free(run);
    change_file("UPDATE calls SET bytes = -1 WHERE rowid = 9");
    CHECK("-1 is not unknown", !file_read("run.db", false, &err));
    CHECK_CONTAINS("its cause", err.text, "table calls, row 9: bad value of bytes");
}

static void test_a_computed_column_is_refused(void)
{
    run_free(saved_sample("run.db"));
    change_file(
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = "
        "'CREATE TABLE traffic(process, extra AS (1), to_rank, messages, bytes)' WHERE name = 'traffic'");
    CHECK("refused", !file_read("run.db", false, &err));
    CHECK_CONTAINS("its cause", err.text, "no such column: to_rank");
}

/* Half of the damage goes to the start of a page, where its structure is. */
static void test_damaged_pages_are_refused_alike(void)
{
    enum { PAGE = 4096, TRIALS = 300 };
    unsigned seed = 1, refused = 0;

    run_free(saved_sample("run.db"));
    const int fd = open("run.db", O_RDWR | O_CLOEXEC), pages = (int)(lseek(fd, 0, SEEK_END) / PAGE);
    REQUIRE(ftruncate(fd, LARGE_BYTES) == 0);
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
    struct run *run = saved_sample("run.db");

    REQUIRE(truncate("run.db", LARGE_BYTES) == 0);
    struct run *left = file_read_as("run.db", RUN_LEAVE_BULK, NULL, &stamp, &err);
    REQUIRE(left && unlink("run.db") == 0);
    for (size_t i = 0; i < RANKS; i++) {
        const struct process *p = &left->processes[i * 7 % RANKS], *was = &run->processes[i * 7 % RANKS];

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
    run_free(saved_sample("run.db"));
    change_file("UPDATE launch SET world_size = 20000");

    struct run *run = file_read_as("run.db", RUN_FOR_MERGE | RUN_FILE_STAYS, NULL, &stamp, &err);
    REQUIRE(run);
    change_file("UPDATE calls SET count = count + 1");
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
    struct run *run = saved_sample("run.db");
    struct sums whole = { 0 }, sliced = { 0 };

    add_up(run, &whole);
    CHECK("read", file_read_slices("run.db", 16, add_up, &sliced, &stamp, &err) == 0);
    CHECK("slices", sliced.slices == 3 && sliced.processes == RANKS && sliced.members == RANKS);
    CHECK("rows", sliced.threads == whole.threads && sliced.call_ns == whole.call_ns && whole.call_ns > 0);
    CHECK("counted", file_process_count("run.db") == RANKS && file_process_count("none.db") == UNKNOWN);
    run_free(run);
}

UNIT_MAIN(TEST(test_texts_of_every_length), TEST(test_numbers_of_every_width),
          TEST(test_a_computed_column_is_refused), TEST(test_damaged_pages_are_refused_alike),
          TEST(test_rows_stay_in_a_large_file), TEST(test_a_part_that_changes_stops_the_merge),
          TEST(test_slices_add_up_to_the_run))
