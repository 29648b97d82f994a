#include "tests/support/damage.h"

#include "base/memory.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PICK(choices, seed) (choices)[below(sizeof(choices) / sizeof *(choices), seed)]

enum { MAX_BYTES = 4 << 20 };

struct bytes {
    char *data; /* ended by NUL */
    size_t size;
};

static size_t below(size_t limit, unsigned *seed)
{
    return limit ? (size_t)rand_r(seed) % limit : 0;
}

static void require(bool done, const char *path)
{
    if (!done) {
        perror(path);
        exit(1);
    }
}

static struct bytes load(const char *path)
{
    FILE *in = fopen(path, "re");
    struct bytes file = { must_resize(NULL, MAX_BYTES + 1, 1), 0 };

    require(in != NULL, path);
    file.size = fread(file.data, 1, MAX_BYTES, in);
    file.data[file.size] = '\0';
    fclose(in);
    return file;
}

/* Writes the file with `removed` bytes at `at` replaced, and frees it. */
static void splice(struct bytes file, const char *path, size_t at, size_t removed, const char *added,
                   size_t added_size)
{
    FILE *out = fopen(path, "we");

    require(out != NULL, path);
    removed = removed < file.size - at ? removed : file.size - at;
    fwrite(file.data, 1, at, out);
    fwrite(added, 1, added_size, out);
    fwrite(file.data + at + removed, 1, file.size - at - removed, out);
    require(fclose(out) == 0, path);
    free(file.data);
}

static size_t line_start(struct bytes file, size_t at)
{
    while (at > 0 && file.data[at - 1] != '\n')
        at--;
    return at;
}

void damage_text(const char *from, const char *to, unsigned *seed)
{
    static const char *const numbers[] = { "0",
                                           "1",
                                           "2",
                                           "3",
                                           "-1",
                                           "0.001",
                                           "1e308",
                                           "1e-320",
                                           "nan",
                                           "inf",
                                           "8191",
                                           "8192",
                                           "99999",
                                           "16777215",
                                           "2147483648",
                                           "1099511627776",
                                           "1152921504606846976",
                                           "9223372036854775807",
                                           "99999999999999999999",
                                           "0-99999",
                                           "5-2",
                                           "1,5" };
    static const char *const scraps[] = { "\n",       "\r",      "\t",         " ",         ":",    ",",
                                          "-",        "\"",      "'",          "(",         "[[[[", "{",
                                          "&a ",      "*a",      "!!binary ",  "---\n",     "#",    "%s%n",
                                          "\xff\xc3", "\033[2J", "\033]0;x\a", "</script>", "=1+1", "Hello",
                                          " of ",     " E9",     "+",          " GiB" };
    struct bytes file = load(from);
    size_t at = below(file.size, seed), digit = at + strcspn(file.data + at, "0123456789");
    size_t line = line_start(file, at), line_size = strcspn(file.data + line, "\n");
    const char *number = PICK(numbers, seed), *scrap = PICK(scraps, seed);
    size_t kind = below(20, seed);

    line_size += line + line_size < file.size;
    if (kind < 9)
        splice(file, to, digit, strspn(file.data + digit, "0123456789."), number, strlen(number));
    else if (kind < 14)
        splice(file, to, at, below(3, seed), scrap, strlen(scrap));
    else if (kind < 15)
        splice(file, to, line, line_size, "", 0);
    else if (kind < 17)
        splice(file, to, line_start(file, below(file.size, seed)), 0, file.data + line, line_size);
    else if (kind < 19)
        splice(file, to, at, 1, (char[]){ (char)below(256, seed) }, 1);
    else
        splice(file, to, file.size - below(file.size / 8, seed), SIZE_MAX, "", 0);
}

void damage_bytes(const char *from, const char *to, unsigned *seed)
{
    struct bytes file = load(from);
    size_t at = below(file.size, seed);

    /* Most of a small database is empty space. */
    for (int tries = 0; tries < 100 && file.data[at] == '\0'; tries++)
        at = below(file.size, seed);
    char flipped = (char)(file.data[at] ^ (1 << below(8, seed)));
    splice(file, to, at, below(50, seed) ? 1 : SIZE_MAX, &flipped, 1);
}

/* One of the texts in the first column of a query, or NULL. The caller frees it. */
static char *pick_row(sqlite3 *db, const char *query, unsigned *seed)
{
    sqlite3_stmt *rows = NULL;
    char *picked = NULL;

    sqlite3_prepare_v2(db, query, -1, &rows, NULL);
    for (size_t count = 1; sqlite3_step(rows) == SQLITE_ROW; count++)
        if (below(count, seed) == 0) {
            free(picked);
            picked = must_format("%s", sqlite3_column_text(rows, 0));
        }
    sqlite3_finalize(rows);
    return picked;
}

static char *pick_value(const char *column, bool is_text, unsigned *seed)
{
    /* Each of the limits on a run's values is here, with its neighbours. */
    static const char *const numbers[] = { "NULL",
                                           "NULL",
                                           "0",
                                           "0",
                                           "1",
                                           "2",
                                           "-1",
                                           "-9223372036854775807",
                                           "8191",
                                           "8192",
                                           "(1 << 24) - 1",
                                           "1 << 24",
                                           "1 << 31",
                                           "1 << 32",
                                           "1 << 50",
                                           "1 << 56",
                                           "1 << 62",
                                           "9223372036854775807",
                                           "0.5",
                                           "1e999",
                                           "'7'",
                                           "x'01'" };
    static const char *const changes[] = { "+ 1", "- 1", "* 1000",  "/ 1000",
                                           "* 2", "/ 2", "+ rowid", "* (rowid % 2)" };
    static const char *const texts[] = { "NULL",
                                         "''",
                                         "'</script><img src=x>'",
                                         "'=1+1,\"'",
                                         "'%s%n'",
                                         "char(27) || '[2J' || char(10, 155)",
                                         "CAST(x'ffc3' AS TEXT)",
                                         "x'00ff'",
                                         "7",
                                         "hex(zeroblob(1500))",
                                         "'0'",
                                         "'0-8191'",
                                         "'0-'",
                                         "'5-2'",
                                         "'1,3,8191'",
                                         "'0-99999999999'",
                                         "'[]'",
                                         "'[1000]'",
                                         "'[-1,1e9]'",
                                         "'unseen'",
                                         "'aborted'",
                                         "'exited'",
                                         "'finalized'",
                                         "'main'",
                                         "'openmp'",
                                         "'mpi'",
                                         "'srun'",
                                         "'hydra'",
                                         "'intel'",
                                         "'none'",
                                         "'topology-table'",
                                         "'placement-log'",
                                         "'MPI_Barrier'",
                                         "'poll'",
                                         "'mpirun -x'",
                                         "'srun -n '' --mem'" };

    if (is_text)
        return must_format("%s", PICK(texts, seed));
    return below(3, seed) ? must_format("%s", PICK(numbers, seed))
                          : must_format("%s %s", column, PICK(changes, seed));
}

static char *pick_change(sqlite3 *db, unsigned *seed)
{
    char *cell = pick_row(db,
                          "SELECT t.name || ' ' || c.name || ' ' || c.type FROM sqlite_master t, "
                          "pragma_table_info(t.name) c WHERE t.type = 'table'",
                          seed);
    char *type = cell;
    const char *table = strsep(&type, " "), *column = strsep(&type, " ");

    require(type != NULL, "the database has no table");
    char *value = pick_value(column, strcmp(type, "TEXT") == 0, seed), *change;
    size_t kind = below(40, seed), every = 1 + below(5, seed), offset = below(every, seed);

    if (kind == 0)
        change = must_format("DELETE FROM %s WHERE rowid %% %zu = %zu", table, every, offset);
    else if (kind == 1)
        change = must_format("INSERT INTO %s SELECT * FROM %s LIMIT %zu", table, table, every);
    else if (kind == 2)
        change = must_format("ALTER TABLE %s RENAME COLUMN %s TO gone", table, column);
    else
        change = must_format("UPDATE %s SET %s = %s WHERE rowid %% %zu = %zu", table, column, value, every,
                             offset);
    free(value);
    free(cell);
    return change;
}

void damage_rows(const char *from, const char *to, unsigned *seed)
{
    sqlite3 *db = NULL;

    splice(load(from), to, 0, 0, "", 0);
    require(sqlite3_open(to, &db) == SQLITE_OK, to);
    /* A file from elsewhere need not keep the schema's constraints. */
    sqlite3_exec(db,
                 "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA writable_schema = ON;"
                 "UPDATE sqlite_master SET sql = replace(sql, ' NOT NULL', '') WHERE type = 'table'",
                 NULL, NULL, NULL);
    sqlite3_close(db);
    require(sqlite3_open(to, &db) == SQLITE_OK, to);
    sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    char *change = pick_change(db, seed);
    sqlite3_exec(db, change, NULL, NULL, NULL); /* one that SQLite refuses leaves a plain copy */
    free(change);
    sqlite3_close(db);
}
