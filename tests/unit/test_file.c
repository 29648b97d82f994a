/* A run survives its file, and a file that is not a sound run is refused with the cause. */
#include "schema/file/file.h"
#include "schema/run/columns.h"
#include "schema/store.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <string.h>
#include <unistd.h>

static struct error err;

static struct run *saved_sample(void)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .nodes = 2, .ranks = 4, .threads = 2, .placement = SYNTHETIC_CYCLIC });

    synthetic_send(run, 1, 3, 10, 80000);
    synthetic_count(run, 2, 1, "PAPI_TOT_INS", 12345);
    synthetic_setting(run, "OMP_NUM_THREADS", "2'); DROP TABLE launch; --\xff");
    synthetic_hang(run, 3, "MPI_Recv", 0.25, 1);
    run->nodes[1].oom_kills = 3;
    scratch_enter();
    REQUIRE(run_save(run, "run.db", NULL, &err) == 0);
    return run;
}

static void check_same_field(const struct column *column, const void *a, const void *b)
{
    if (column->type == COLUMN_TEXT) {
        const char *first = *(const char *const *)a, *second = *(const char *const *)b;
        CHECK(column->name, first && second ? strcmp(first, second) == 0 : first == second);
    } else if (column->type == COLUMN_SERIES) {
        const struct series *first = a, *second = b;
        CHECK(column->name,
              first->count == second->count
                  && (!first->count || memcmp(first->values, second->values, first->count * 4) == 0));
    } else {
        CHECK(column->name, memcmp(a, b, column->type == COLUMN_WORD ? sizeof(int) : sizeof(int64_t)) == 0);
    }
}

static void check_same_row(enum table_id id, const char *a, const char *b)
{
    for (const struct column *column = tables[id].columns(); column->name; column++)
        check_same_field(column, a + column->offset, b + column->offset);
    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++) {
        const struct table *table = &tables[owned];
        if (table->owner != id)
            continue;
        size_t count = *(const size_t *)(a + table->count_offset);
        REQUIRE(count == *(const size_t *)(b + table->count_offset));
        for (size_t i = 0; i < count; i++)
            check_same_row(owned, *(char *const *)(a + table->rows_offset) + i * table->row_size,
                           *(char *const *)(b + table->rows_offset) + i * table->row_size);
    }
}

static void test_a_run_reads_back_as_it_was_written(void)
{
    struct run *run = saved_sample(), *back = file_read("run.db", true, &err);

    REQUIRE(back);
    check_same_row(TABLE_launch, (const char *)run, (const char *)back);
    run_free(run);
    run_free(back);
}

static void change_file(const char *sql)
{
    sqlite3 *db;

    REQUIRE(sqlite3_open("run.db", &db) == SQLITE_OK && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
}

static void test_a_column_newer_than_the_file_is_unknown(void)
{
    run_free(saved_sample());
    change_file("ALTER TABLE nodes RENAME COLUMN oom_kills TO gone; PRAGMA user_version = 1");

    struct run *run = run_open("run.db", NULL, &err);
    REQUIRE(run);
    CHECK("unknown", run->nodes[0].oom_kills == UNKNOWN && run->nodes[1].oom_kills == UNKNOWN);
    CHECK("not rewritten", file_version("run.db", &err) == 1);
    run_free(run);
}

static void test_the_rows_keep_their_own_rules(void)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        const struct table *table = &tables[id];

        CHECK(table->name, table->format <= RUN_FORMAT_VERSION && table->columns()->name);
        CHECK(table->name, !table->owner_column || (table->owner < id && tables[table->owner].has_id));
        for (const struct column *column = table->columns(); column->name; column++) {
            CHECK(column->name, column->format >= table->format && column->format <= RUN_FORMAT_VERSION);
            CHECK(column->name, column->format == table->format || !column->required || column->words);
            CHECK(column->name, column->indexes == TABLE_launch
                                    || (column->indexes < id && tables[column->indexes].has_id));
            CHECK(column->name, column->type != COLUMN_SERIES || column->max <= UINT32_MAX);
        }
    }
}

static void check_refused(const char *row, const char *path, const char *cause)
{
    struct run *run = run_open(path, NULL, &err);

    CHECK(row, !run);
    CHECK_CONTAINS(row, err.text, path);
    CHECK_CONTAINS(row, err.text, cause);
    run_free(run);
}

static void test_a_damaged_run_is_refused(void)
{
    static const struct {
        const char *change, *cause;
    } cases[] = {
        { "PRAGMA user_version = 99", "version 99 is newer" },
        { "ALTER TABLE nodes RENAME COLUMN oom_kills TO gone", "damaged run: no such column: oom_kills" },
        { "UPDATE threads SET folded = 0", "bad value of folded" },
        { "UPDATE nodes SET topology = 7", "bad value of topology" },
        { "PRAGMA application_id = 7", "another program" },
        { "DROP TABLE traffic", "traffic is missing" },
        { "DROP TABLE calls; CREATE VIEW calls AS SELECT 1", "calls is missing" },
        { "DELETE FROM launch", "one row" },
        { "UPDATE processes SET mpi_ns = -5", "bad value of mpi_ns" },
        { "UPDATE processes SET mpi_ns = 'much'", "bad value of mpi_ns" },
        { "UPDATE processes SET mpi_ns = end_ns + 1", "more MPI or OpenMP time than elapsed" },
        { "UPDATE processes SET rank = 0", "appears twice" },
        { "UPDATE processes SET rank = 4 WHERE rank = 3", "outside its world" },
        { "UPDATE processes SET node = 2", "bad value of node" },
        { "UPDATE processes SET useful_permille = '[1001]'", "bad value of useful_permille" },
        { "UPDATE processes SET memory_kib = '[1]'", "timeline" },
        { "UPDATE threads SET role = 'boss'", "bad value of role" },
        { "UPDATE threads SET process = 0 WHERE id = 5", "bad value of process" },
        { "UPDATE calls SET call = 99", "bad value of call" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        run_free(saved_sample());
        change_file(cases[i].change);
        check_refused(cases[i].change, "run.db", cases[i].cause);
    }
}

static void test_other_files_are_refused(void)
{
    run_free(saved_sample());
    REQUIRE(truncate("run.db", 9000) == 0);
    check_refused("cut", "run.db", "truncated: 9000 of");
    scratch_write("notes.txt", "hello\n");
    check_refused("text", "notes.txt", "not a rankscope run");
    scratch_write("empty.db", "");
    check_refused("empty", "empty.db", "empty");
    check_refused("missing", "none.db", "No such file");
    check_refused("device", "/dev/zero", "not a regular file");
}

static void test_an_image_holds_only_its_latest_run(void)
{
    struct run *large = synthetic_run((struct synthetic){ .ranks = 300 }), *small = saved_sample();
    struct image *image = image_new(&err);
    size_t size;

    REQUIRE(image && image_of(image, large, &size, &err));
    large->nodes->host = NULL;
    CHECK("a run that breaks the schema", !image_of(image, large, &size, &err));
    CHECK_CONTAINS("its cause", err.text, "nodes.host");
    large->nodes->host = "back";
    REQUIRE(image_of(image, large, &size, &err));

    const void *bytes = image_of(image, small, &size, &err);
    FILE *file = fopen("image.db", "we");
    REQUIRE(bytes && file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0);
    struct run *back = file_read("image.db", true, &err);
    REQUIRE(back);
    check_same_row(TABLE_launch, (const char *)small, (const char *)back);
    image_free(image);
    run_free(large);
    run_free(small);
    run_free(back);
}

static void test_saving_overwrites_nothing(void)
{
    struct run *run = saved_sample();

    scratch_write("run.1.db", "mine");
    CHECK("saved again", run_save(run, "run.db", NULL, &err) == 0);
    CHECK("a name like a URI", run_save(run, "file:x?mode=memory", NULL, &err) == 0
                                   && file_version("file:x?mode=memory", &err) == RUN_FORMAT_VERSION);
    CHECK("no directory", run_save(run, "none/run.db", NULL, &err) < 0);
    CHECK_TEXT("files", scratch_list(), "file:x?mode=memory run.1.db run.2.db run.db");
    run_free(run);
}

UNIT_MAIN(TEST(test_a_run_reads_back_as_it_was_written), TEST(test_a_column_newer_than_the_file_is_unknown),
          TEST(test_the_rows_keep_their_own_rules), TEST(test_a_damaged_run_is_refused),
          TEST(test_other_files_are_refused), TEST(test_an_image_holds_only_its_latest_run),
          TEST(test_saving_overwrites_nothing))
