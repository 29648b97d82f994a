/* The reader walks SQLite's pages by itself. SQLite writes them here, and says what is in them. */
#include "schema/file/file.h"
#include "tests/support/saved_run.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct error err;
static struct stamp stamp;

static void change_file(const char *sql)
{
    sqlite3 *db;

    REQUIRE(sqlite3_open("run.db", &db) == SQLITE_OK && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
}

static bool is_same_value(const struct column *column, const void *field, sqlite3_stmt *rows, int at)
{
    const struct series *series = field;
    char listed[TIMELINE_STEPS * 12] = "";
    const char *text = listed;

    if (column->type == COLUMN_NUMBER)
        return *(const int64_t *)field
               == (sqlite3_column_type(rows, at) == SQLITE_NULL ? UNKNOWN : sqlite3_column_int64(rows, at));
    if (column->type != COLUMN_SERIES)
        text = column->words ? column->words[*(const unsigned *)field] : *(const char *const *)field;
    else if (!series->count)
        text = NULL;
    for (size_t i = 0, length = 0; text == listed && i < series->count; i++)
        length += (size_t)snprintf(listed + length, sizeof listed - length, "%c%u%s", i ? ',' : '[',
                                   series->values[i], i + 1 < series->count ? "" : "]");

    const char *stored = (const char *)sqlite3_column_text(rows, at);
    return text && stored ? strcmp(text, stored) == 0 : text == stored;
}

/* Whether the row, and all that it owns, are the next that SQLite gives. */
static bool is_next(sqlite3_stmt **rows, enum table_id id, const char *row, int64_t owner)
{
    const struct table *table = &tables[id];
    bool same = sqlite3_step(rows[id]) == SQLITE_ROW;
    int at = table->has_id;
    const int64_t number = sqlite3_column_int64(rows[id], 0);

    same &= !table->owner_column || sqlite3_column_int64(rows[id], at++) == owner;
    for (const struct column *column = table->columns(); same && column->name; column++)
        same = is_same_value(column, row + column->offset, rows[id], at++);
    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++) {
        size_t count = 0;
        const char *first = tables[owned].owner == id ? table_rows(&tables[owned], row, &count) : NULL;

        for (size_t i = 0; same && i < count; i++)
            same = is_next(rows, owned, first + i * tables[owned].row_size, number);
    }
    return same;
}

static bool sqlite_agrees_with(const char *path)
{
    struct run *run = file_read(path, true, &err);
    sqlite3_stmt *rows[TABLE_COUNT];
    sqlite3 *db;

    REQUIRE(run && sqlite3_open("run.db", &db) == SQLITE_OK);
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        sqlite3_str *sql = sqlite3_str_new(db);

        sqlite3_str_appendall(sql, "SELECT ");
        table_list_columns(&tables[id], sql);
        sqlite3_str_appendf(sql, " FROM %s ORDER BY rowid", tables[id].name);
        REQUIRE(sqlite3_prepare_v2(db, sqlite3_str_value(sql), -1, &rows[id], NULL) == SQLITE_OK);
        sqlite3_free(sqlite3_str_finish(sql));
    }
    bool same = is_next(rows, TABLE_launch, (const char *)run, 0);

    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        same &= sqlite3_step(rows[id]) == SQLITE_DONE;
        sqlite3_finalize(rows[id]);
    }
    sqlite3_close(db);
    run_free(run);
    return same;
}

/* The merge reads rows where they were left. */
static void check_agreement(const char *row)
{
    CHECK(row, sqlite_agrees_with("run.db"));
    REQUIRE(truncate("run.db", LARGE_FILE_BYTES) == 0);

    struct run *left = file_read_as("run.db", RUN_WITH_XML | RUN_FOR_MERGE, NULL, &stamp, &err);
    REQUIRE(left && run_save(left, "merged.db", NULL, &err) == 0);
    CHECK(row, sqlite_agrees_with("merged.db"));
    run_free(left);
}

static void test_every_value_is_what_sqlite_reads(void)
{
    static const char *const changes[] = {
        "",
        "VACUUM",
        "PRAGMA page_size = 512; PRAGMA auto_vacuum = FULL; VACUUM",
        "PRAGMA page_size = 65536; VACUUM",
        "PRAGMA journal_mode = WAL; UPDATE calls SET count = 5",
        "PRAGMA journal_mode = PERSIST; UPDATE calls SET count = 5",
        "CREATE INDEX by_time ON calls(time_ns); ANALYZE",
        "CREATE TABLE notes(calls); INSERT INTO notes VALUES (1)",
        "ALTER TABLE threads ADD COLUMN note; UPDATE threads SET note = 1.5 WHERE id % 2",
        "ALTER TABLE calls RENAME COLUMN bytes TO old; ALTER TABLE calls ADD COLUMN bytes",
        "DELETE FROM path_times WHERE rowid % 3 = 0 OR process > 30; DELETE FROM profiles",
        "UPDATE processes SET program = printf('%.*c', 1000 * id, 'x'), written_bytes = 1 << id",
        "UPDATE calls SET rowid = rowid + 1000000000000 WHERE process > 20",
    };

    for (size_t i = 0; i < COUNT(changes); i++) {
        run_free(saved_run());
        change_file(changes[i]);
        check_agreement(changes[i]);
    }
    change_file("UPDATE calls SET count = count + 1 WHERE process = 39");
    CHECK("a difference is seen", !sqlite_agrees_with("merged.db"));
}

static void test_pages_with_reserved_bytes(void)
{
#ifdef SQLITE_FCNTL_RESERVE_BYTES
    sqlite3 *db;

    run_free(saved_run());
    REQUIRE(sqlite3_open("run.db", &db) == SQLITE_OK
            && sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){ 40 }) == SQLITE_OK
            && sqlite3_exec(db, "VACUUM", NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
    check_agreement("reserved");
    CHECK("they were", stamp.usable_size == stamp.page_size - 40);
#else
    printf("skipped: this SQLite cannot reserve bytes ");
#endif
}

static void test_changes_that_are_not_in_the_file_are_refused(void)
{
    static const struct {
        const char *change, *cause;
    } cases[] = {
        { "PRAGMA journal_mode = WAL; UPDATE calls SET count = 5", "run.db-wal" },
        { "PRAGMA cache_size = 1; BEGIN; UPDATE processes SET program = printf('%.*c', 9000, 'x')",
          "run.db-journal" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        sqlite3 *db;

        run_free(saved_run());
        REQUIRE(symlink("run.db", "link.db") == 0 && sqlite3_open("run.db", &db) == SQLITE_OK
                && sqlite3_exec(db, cases[i].change, NULL, NULL, NULL) == SQLITE_OK);
        CHECK(cases[i].cause, !file_read("run.db", false, &err) && !file_read("link.db", false, &err));
        CHECK_CONTAINS("its cause", err.text, cases[i].cause);
        sqlite3_close(db);
        check_agreement(cases[i].cause);
    }
}

static void test_utf16_is_refused(void)
{
    scratch_enter();
    change_file("PRAGMA encoding = 'UTF-16'; CREATE TABLE launch(id); PRAGMA application_id = 0x524B5350");
    CHECK("refused", !file_read("run.db", false, &err));
    CHECK_CONTAINS("its cause", err.text, "UTF-16");
}

/* These cross every rule for how much of a row stays in its page, and need a tree three pages deep. */
static void test_texts_of_every_length(void)
{
    enum { LONGEST = 2100 };

    run_free(saved_run());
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
    run_free(saved_run());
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
    run_free(saved_run());
    change_file(
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = "
        "'CREATE TABLE traffic(process, extra AS (1), to_rank, messages, bytes)' WHERE name = 'traffic'");
    CHECK("refused", !file_read("run.db", false, &err));
    CHECK_CONTAINS("its cause", err.text, "no such column: to_rank");

    run_free(saved_run());
    change_file("ALTER TABLE calls RENAME COLUMN bytes TO old; ALTER TABLE calls ADD COLUMN bytes DEFAULT 7");
    CHECK("so is a default", !file_read("run.db", false, &err));
    CHECK_CONTAINS("its cause", err.text, "no such column: bytes");
}

UNIT_MAIN(TEST(test_every_value_is_what_sqlite_reads), TEST(test_pages_with_reserved_bytes),
          TEST(test_changes_that_are_not_in_the_file_are_refused), TEST(test_utf16_is_refused),
          TEST(test_texts_of_every_length), TEST(test_numbers_of_every_width),
          TEST(test_a_computed_column_is_refused))
