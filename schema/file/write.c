/* Structs to SQLite. */
#include "base/progress.h"
#include "schema/file/read/stored.h"
#include "schema/file/storage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

extern const char schema_views_sql[];

/* A large run is written and read faster in larger pages. */
enum { USUAL_PAGE_BYTES = 4096, LARGE_PAGE_BYTES = 16384, PROCESSES_PER_REPORT = 1024 };
/* It also takes several of an owner's rows in one statement. An old SQLite allows 999 values. */
enum { MOST_ROWS = 12 };

struct image {
    struct storage storage;
    sqlite3_stmt *inserts[TABLE_COUNT][MOST_ROWS]; /* by the number of rows, less one; NULL until needed */
    int64_t next_id[TABLE_COUNT];
    size_t process_count;
    bool lacks_rows; /* that were left in a file, and could not be had from it */
};

static void bind_series(sqlite3_stmt *insert, int at, const struct series *series)
{
    char text[TIMELINE_STEPS * sizeof "4294967295," + 2];
    char *end = text + sizeof text, *start = end;

    if (!series->count || series->count > TIMELINE_STEPS) {
        sqlite3_bind_null(insert, at);
        return;
    }
    /* Digits by hand, from the right: printf would take a third of a large merge. */
    *--start = ']';
    for (size_t i = series->count; i--;) {
        uint32_t value = series->values[i];
        do
            *--start = (char)('0' + value % 10);
        while (value /= 10);
        *--start = i ? ',' : '[';
    }
    sqlite3_bind_text(insert, at, start, (int)(end - start), SQLITE_TRANSIENT);
}

static bool bind_stored_series(struct image *image, sqlite3_stmt *insert, int at, const struct process *p,
                               const struct series *series)
{
    const struct series fetched = { (uint32_t *)stored_series(p, series), series->count };

    if (fetched.values)
        bind_series(insert, at, &fetched);
    else
        image->lacks_rows = true;
    return fetched.values != NULL;
}

static void bind_column(sqlite3_stmt *insert, int at, const struct column *column, const char *row)
{
    const void *field = row + column->offset;

    switch (column->type) {
    case COLUMN_NUMBER:
        if (*(const int64_t *)field == UNKNOWN)
            sqlite3_bind_null(insert, at);
        else
            sqlite3_bind_int64(insert, at, *(const int64_t *)field);
        break;
    case COLUMN_TEXT:
        sqlite3_bind_text(insert, at, *(const char *const *)field, -1, SQLITE_STATIC);
        break;
    case COLUMN_WORD:
        sqlite3_bind_text(insert, at, column->words[*(const unsigned *)field], -1, SQLITE_STATIC);
        break;
    case COLUMN_SERIES:
        bind_series(insert, at, field);
        break;
    }
}

/* Returns the place of the next row's first value, or 0 on failure. */
static int bind_row(struct image *image, sqlite3_stmt *insert, int at, enum table_id id, const char *row,
                    int64_t owner)
{
    const struct table *table = &tables[id];
    const int64_t number = image->next_id[id]++;

    if (table->has_id)
        sqlite3_bind_int64(insert, at++, number);
    if (table->owner_column)
        sqlite3_bind_int64(insert, at++, owner);
    for (const struct column *column = table->columns(); column->name; column++) {
        const struct series *series =
            column->type == COLUMN_SERIES ? (const void *)(row + column->offset) : NULL;

        if (!series || series->values || !series->count)
            bind_column(insert, at++, column, row);
        else if (!bind_stored_series(image, insert, at++, (const struct process *)row, series))
            return 0;
    }
    return at;
}

/* NULL on failure. */
static sqlite3_stmt *insert_of(struct image *image, enum table_id id, size_t rows)
{
    sqlite3_stmt **insert = &image->inserts[id][rows - 1];

    if (*insert)
        return *insert;
    sqlite3_str *sql = sqlite3_str_new(image->storage.db);

    /* OR FAIL spares SQLite a statement journal for each row. */
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s(", tables[id].name);
    const size_t width = (size_t)table_list_columns(&tables[id], sql);
    for (size_t i = 0; i < rows * width; i++)
        sqlite3_str_appendall(sql, i % width ? ",?" : i ? "),(?" : ") VALUES (?");
    sqlite3_str_appendall(sql, ")");

    char *text = sqlite3_str_finish(sql);
    if (text)
        sqlite3_prepare_v2(image->storage.db, text, -1, insert, NULL);
    sqlite3_free(text);
    return *insert;
}

/* Where a row lies in the file that it came from, if rows that it owns may have been left there. */
struct origin {
    const struct stored *stored;
    size_t row;
};

static bool insert_rows(struct image *image, enum table_id id, const char *rows, size_t count, int64_t owner,
                        struct origin first);

static bool insert_owned(struct image *image, enum table_id id, const char *row, int64_t number,
                         struct origin origin)
{
    if (id == TABLE_processes) {
        origin = (struct origin){ ((const struct process *)row)->stored,
                                  ((const struct process *)row)->stored_row };
        if ((number + 1) % PROCESSES_PER_REPORT == 0)
            progress_show("writing the run", (size_t)number, image->process_count);
    }
    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++) {
        if (tables[owned].owner != id)
            continue;
        const struct stored_table *left =
            origin.stored && owned != TABLE_processes ? origin.stored->tables[owned] : NULL;
        const struct origin first = { left ? origin.stored : NULL, left ? left->first[origin.row] : 0 };
        size_t count;
        const char *rows = table_rows(&tables[owned], row, &count);

        if (left && (count = left->first[origin.row + 1] - first.row) != 0) {
            rows = stored_rows(origin.stored, owned, origin.row);
            image->lacks_rows = !rows;
        }
        if (image->lacks_rows || !insert_rows(image, owned, rows, count, number, first))
            return false;
    }
    return true;
}

static bool insert_together(struct image *image, enum table_id id, const char *rows, size_t count,
                            int64_t owner)
{
    sqlite3_stmt *insert = insert_of(image, id, count);
    int at = insert ? 1 : 0;

    for (size_t i = 0; at && i < count; i++)
        at = bind_row(image, insert, at, id, rows + i * tables[id].row_size, owner);
    if (at)
        sqlite3_step(insert);
    return at && sqlite3_reset(insert) == SQLITE_OK;
}

/* Inserts an owner's rows, and everything that they own. */
static bool insert_rows(struct image *image, enum table_id id, const char *rows, size_t count, int64_t owner,
                        struct origin first)
{
    const struct table *table = &tables[id];
    const bool may_own = table->has_id || id == TABLE_launch;
    const size_t most = may_own || image->process_count <= LARGE_RUN_RANKS ? 1 : MOST_ROWS;

    for (size_t i = 0; i < count; i += most) {
        const char *row = rows + i * table->row_size;

        if (!insert_together(image, id, row, MIN(most, count - i), owner)
            || (may_own
                && !insert_owned(image, id, row, image->next_id[id] - 1,
                                 (struct origin){ first.stored, first.row + i })))
            return false;
    }
    return true;
}

static bool execute(struct image *image, const char *sql)
{
    return sqlite3_exec(image->storage.db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

/* Leaves a transaction open. */
static bool open_image(struct image *image, int fd, int page_bytes)
{
    if (!storage_open(&image->storage, fd, SQLITE_OPEN_READWRITE))
        return false;

    sqlite3_str *sql = sqlite3_str_new(image->storage.db);

    sqlite3_str_appendf(sql,
                        "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                        "PRAGMA auto_vacuum = NONE; BEGIN;"
                        "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                        page_bytes, RUN_APPLICATION_ID, RUN_FORMAT_VERSION);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        table_define(&tables[id], sql);

    char *text = sqlite3_str_finish(sql);
    bool created = text && execute(image, text) && execute(image, schema_views_sql);
    sqlite3_free(text);
    return created;
}

static bool insert_run(struct image *image, const struct run *run)
{
    memset(image->next_id, 0, sizeof image->next_id);
    image->process_count = run->process_count;
    return insert_rows(image, TABLE_launch, (const char *)run, 1, 0, (struct origin){ run->stored, 0 })
           && execute(image, "COMMIT");
}

static void close_image(struct image *image)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        for (size_t i = 0; i < MOST_ROWS; i++)
            sqlite3_finalize(image->inserts[id][i]);
    storage_close(&image->storage);
}

int file_write(const struct run *run, int fd, const char *path, struct error *err)
{
    struct image image = { 0 };
    int rc = 0;

    if (!open_image(&image, fd, run->process_count > LARGE_RUN_RANKS ? LARGE_PAGE_BYTES : USUAL_PAGE_BYTES)
        || !insert_run(&image, run))
        rc = image.lacks_rows ? error_set(err, "%s", stored_failure())
                              : error_set(err, "%s: cannot write: %s", path, storage_failure(&image.storage));
    close_image(&image);
    return rc;
}

struct image *image_new(struct error *err)
{
    struct image *image = calloc(1, sizeof *image);

    if (image && open_image(image, -1, USUAL_PAGE_BYTES) && execute(image, "COMMIT"))
        return image;
    error_set(err, "cannot set up SQLite: %s", image ? storage_failure(&image->storage) : "out of memory");
    image_free(image);
    return NULL;
}

void image_free(struct image *image)
{
    if (image)
        close_image(image);
    free(image);
}

static bool delete_rows(struct image *image)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        char sql[64];
        sqlite3_snprintf(sizeof sql, sql, "DELETE FROM %s", tables[id].name);
        if (image->next_id[id] && !execute(image, sql))
            return false;
    }
    return true;
}

const void *image_of(struct image *image, const struct run *run, size_t *size, struct error *err)
{
    bool ready = image->storage.db ? execute(image, "BEGIN") && delete_rows(image)
                                   : open_image(image, -1, USUAL_PAGE_BYTES);

    if (!ready || !insert_run(image, run)) {
        error_set(err, "cannot build a part: %s", storage_failure(&image->storage));
        /* Without a journal there is no rollback, so the next call starts from an empty buffer. */
        close_image(image);
        *image = (struct image){ 0 };
        return NULL;
    }
    *size = image->storage.size;
    return image->storage.bytes;
}
