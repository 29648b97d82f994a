/* SQLite to structs. Every value is checked: the file may be damaged, or edited by hand. */
#include "schema/file/file.h"
#include "schema/file/storage.h"
#include "schema/run/columns.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef SQLITE_DIRECTONLY /* before SQLite 3.30 */
#define SQLITE_DIRECTONLY 0
#endif

enum { RECENT_TEXTS = 1024 };

struct reader {
    struct storage storage;
    struct run *run;
    int format;
    bool with_xml;
    char *rows[TABLE_COUNT];
    size_t counts[TABLE_COUNT];
    enum table_id table;
    int width;                        /* values in each of its rows */
    size_t taken;                     /* rows of that table so far */
    const char *recent[RECENT_TEXTS]; /* by hash: masks and names repeat in nearly every row */
    char fault[160];
};

/* Passes on the result of an allocation. A failed one must not be taken for damage. */
static bool allocated(struct reader *reader, const void *memory)
{
    if (!memory)
        reader->storage.cause = ENOMEM;
    return memory != NULL;
}

static const char *keep_text(struct reader *reader, const char *text, int length)
{
    unsigned hash = 0;

    if (length > 256)
        return run_text(reader->run, text);
    for (int i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    const char **slot = &reader->recent[hash % RECENT_TEXTS];
    if (!*slot || strcmp(*slot, text) != 0)
        *slot = run_text(reader->run, text);
    return *slot;
}

static bool take_word(const char *const *words, const char *text, unsigned *value)
{
    for (*value = 0; words[*value]; ++*value)
        if (strcmp(words[*value], text) == 0)
            return true;
    return false;
}

/* Only the form that the writer produces: [1,2,3]. */
static bool take_series(struct reader *reader, const char *text, int64_t max, struct series *series)
{
    uint32_t values[TIMELINE_STEPS];
    size_t count = 0;

    for (char before = '['; *text == before && count < TIMELINE_STEPS; before = ',') {
        const char *digits = ++text;
        int64_t value = 0;
        while (*text >= '0' && *text <= '9' && value <= max)
            value = value * 10 + (*text++ - '0');
        if (text == digits || value > max)
            return false;
        values[count++] = (uint32_t)value;
    }
    if (!count || strcmp(text, "]") != 0
        || !allocated(reader, series->values = run_alloc(reader->run, count, sizeof *values)))
        return false;
    memcpy(series->values, values, count * sizeof *values);
    series->count = count;
    return true;
}

static bool take_value(struct reader *reader, const struct column *column, sqlite3_value *value, void *field)
{
    int type = sqlite3_value_type(value);

    if (column->type == COLUMN_NUMBER) {
        int64_t number = type == SQLITE_NULL ? UNKNOWN : sqlite3_value_int64(value);
        *(int64_t *)field = number;
        if (type == SQLITE_NULL)
            return !column->required;
        return type == SQLITE_INTEGER && number >= column->min && number <= column->max
               && (column->indexes == TABLE_launch || (size_t)number < reader->counts[column->indexes]);
    }
    if (type == SQLITE_NULL)
        return !column->required;

    const char *text = (const char *)sqlite3_value_text(value);
    if (!allocated(reader, text))
        return false;
    if (column->type == COLUMN_WORD)
        return take_word(column->words, text, field);
    if (column->type == COLUMN_SERIES)
        return take_series(reader, text, column->max, field);
    if (reader->table == TABLE_topologies && !reader->with_xml)
        return true;
    int length = sqlite3_value_bytes(value);
    return length <= column->max
           && allocated(reader, *(const char **)field = keep_text(reader, text, length));
}

/* An owner's rows lie together, so that its array is a slice of the table's. */
static bool give_to_owner(struct reader *reader, const struct table *table, int64_t number, char *row)
{
    if (number < 0 || (size_t)number >= reader->counts[table->owner])
        return false;

    char *owner = reader->rows[table->owner] + (size_t)number * tables[table->owner].row_size, *first;
    size_t *count = (size_t *)(owner + table->count_offset);
    if (*count == 0)
        memcpy(owner + table->rows_offset, &row, sizeof row);
    memcpy(&first, owner + table->rows_offset, sizeof first);
    return first + *count * table->row_size == row && ++*count <= table->max_rows;
}

/* Returns the name of the column at fault, or NULL. */
static const char *take_row(struct reader *reader, sqlite3_value **values)
{
    const struct table *table = &tables[reader->table];

    if (reader->taken == reader->counts[reader->table]
        || (table->has_id && sqlite3_value_int64(*values++) != (int64_t)reader->taken))
        return "id";

    char *row = reader->rows[reader->table] + reader->taken * table->row_size;
    int64_t owner = table->owner_column ? sqlite3_value_int64(*values++) : 0;
    if (reader->table != TABLE_launch && !give_to_owner(reader, table, owner, row))
        return table->owner_column ? table->owner_column : "id";
    for (const struct column *column = table->columns(); column->name; column++) {
        if (column->format > reader->format)
            memcpy(row + column->offset, (const char *)table->blank + column->offset, column->size);
        else if (!take_value(reader, column, *values++, row + column->offset))
            return column->name;
    }
    reader->taken++;
    return NULL;
}

/* Rows come as calls of this SQL function, which is much quicker than stepping through them. */
static void on_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct reader *reader = sqlite3_user_data(context);
    const char *column = count == reader->width ? take_row(reader, values) : "a computed column";

    if (column) {
        snprintf(reader->fault, sizeof reader->fault, "table %s, row %zu: bad value of %s",
                 tables[reader->table].name, reader->taken + 1, column);
        sqlite3_result_error(context, reader->fault, -1);
    }
}

/* Runs and frees `sql`. */
static bool query(struct reader *reader, sqlite3_str *sql, size_t *answer)
{
    char *text = sqlite3_str_finish(sql);
    sqlite3_stmt *statement = NULL;

    if (!allocated(reader, text))
        return false;
    int rc = sqlite3_prepare_v2(reader->storage.db, text, -1, &statement, NULL);
    if (rc == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW && answer)
        *answer = (size_t)sqlite3_column_int64(statement, 0);
    sqlite3_free(text);
    return rc == SQLITE_OK && sqlite3_finalize(statement) == SQLITE_OK;
}

/* Returns the cause of a failure, or NULL. */
static const char *read_table(struct reader *reader, enum table_id id)
{
    const struct table *table = &tables[id];
    size_t *count = &reader->counts[id];

    if (table->format > reader->format)
        return NULL;
    /* This also refuses a view of that name, which could run for ever. */
    if (sqlite3_table_column_metadata(reader->storage.db, NULL, table->name, NULL, NULL, NULL, NULL, NULL,
                                      NULL)
        != SQLITE_OK) {
        if (sqlite3_errcode(reader->storage.db) != SQLITE_ERROR)
            return sqlite3_errmsg(reader->storage.db);
        snprintf(reader->fault, sizeof reader->fault, "table %s is missing", table->name);
        return reader->fault;
    }
    sqlite3_str *sql = sqlite3_str_new(reader->storage.db);
    sqlite3_str_appendf(sql, "SELECT count(*) FROM %s", table->name);
    if (!query(reader, sql, count))
        return sqlite3_errmsg(reader->storage.db);
    if (id == TABLE_launch && *count != 1)
        return "table launch must have one row";
    if (*count == 0)
        return NULL;
    reader->rows[id] =
        id == TABLE_launch ? (char *)reader->run : run_alloc(reader->run, *count, table->row_size);
    if (!allocated(reader, reader->rows[id]))
        return "out of memory";

    reader->table = id;
    reader->taken = 0;
    sql = sqlite3_str_new(reader->storage.db);
    sqlite3_str_appendf(sql, "SELECT 1 FROM %s NOT INDEXED WHERE take_row(", table->name);
    reader->width = table_list_columns(table, reader->format, sql);
    sqlite3_str_appendall(sql, ")");
    if (!query(reader, sql, NULL))
        return sqlite3_errmsg(reader->storage.db);
    return reader->taken == *count ? NULL : "rows are missing";
}

static const char *read_tables(struct reader *reader, int fd, enum table_id end)
{
    const char *fault = NULL;

    if (!storage_open(&reader->storage, fd, SQLITE_OPEN_READONLY) || !allocated(reader, reader->run)
        || sqlite3_exec(reader->storage.db, "BEGIN", NULL, NULL, NULL) != SQLITE_OK
        || sqlite3_create_function(reader->storage.db, "take_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   reader, on_row, NULL, NULL)
               != SQLITE_OK)
        return sqlite3_errmsg(reader->storage.db);
    for (enum table_id id = 0; id < end && !fault; id++)
        fault = read_table(reader, id);
    return fault;
}

static const char *read_run(struct reader *reader, int fd)
{
    const char *fault = read_tables(reader, fd, TABLE_COUNT);

    if (fault)
        return fault;
    return allocated(reader, run_index(reader->run) == 0 ? reader->run : NULL) ? run_check(reader->run)
                                                                               : "out of memory";
}

/* Returns the errno that goes with the message. */
static int explain(const struct reader *reader, const char *path, const char *fault, struct error *err)
{
    int cause = sqlite3_errcode(reader->storage.db) == SQLITE_NOMEM ? ENOMEM : reader->storage.cause;

    if (cause == ENOMEM)
        error_set(err, "%s: out of memory while reading it", path);
    else if (cause)
        error_set(err, "%s: %s", path, strerror(cause));
    else
        error_set(err, "%s: damaged run: %s", path, fault);
    return cause ? cause : EINVAL;
}

struct run *file_read_stamped(const char *path, bool with_xml, struct stamp *stamp, struct error *err)
{
    int fd = file_open(path, stamp, err), cause = EINVAL;
    struct reader reader = { .format = (int)stamp->format, .with_xml = with_xml };

    if (fd < 0)
        return NULL;
    if (reader.format > RUN_FORMAT_VERSION) {
        error_set(err, "%s: format version %d is newer than this rankscope, which reads up to %d: upgrade it",
                  path, reader.format, RUN_FORMAT_VERSION);
    } else {
        reader.run = run_new();
        const char *fault = read_run(&reader, fd);
        if (fault) {
            cause = explain(&reader, path, fault, err);
            run_free(reader.run);
            reader.run = NULL;
        }
        storage_close(&reader.storage);
    }
    close(fd);
    errno = cause;
    return reader.run;
}

struct run *file_read(const char *path, bool with_xml, struct error *err)
{
    struct stamp unused;
    return file_read_stamped(path, with_xml, &unused, err);
}

bool file_has_launch(const char *path, const char *launch)
{
    struct stamp stamp;
    struct error ignored;
    int fd = file_open(path, &stamp, &ignored);

    if (fd < 0)
        return false;
    struct reader reader = { .run = run_new(), .format = (int)stamp.format };
    bool same = !read_tables(&reader, fd, TABLE_launch + 1) && strcmp(reader.run->id, launch) == 0;
    run_free(reader.run);
    storage_close(&reader.storage);
    close(fd);
    return same;
}
