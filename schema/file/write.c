/* Structs to SQLite. */
#include "schema/file/file.h"
#include "schema/run/columns.h"

#include <stdlib.h>
#include <string.h>

extern const char schema_views_sql[];

struct image {
    sqlite3 *db;
    sqlite3_stmt *insert[TABLE_COUNT];
    int64_t next_id[TABLE_COUNT];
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

/* Inserts a row and everything that it owns. */
static bool insert_row(struct image *image, enum table_id id, const char *row, int64_t owner)
{
    const struct table *table = &tables[id];
    sqlite3_stmt *insert = image->insert[id];
    int64_t number = image->next_id[id]++;
    int at = 1;

    if (table->has_id)
        sqlite3_bind_int64(insert, at++, number);
    if (table->owner_column)
        sqlite3_bind_int64(insert, at++, owner);
    for (const struct column *column = table->columns(); column->name; column++)
        bind_column(insert, at++, column, row);
    sqlite3_step(insert);
    if (sqlite3_reset(insert) != SQLITE_OK)
        return false;

    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++) {
        if (tables[owned].owner != id)
            continue;
        size_t count;
        const char *rows = table_rows(&tables[owned], row, &count);
        for (size_t i = 0; i < count; i++)
            if (!insert_row(image, owned, rows + i * tables[owned].row_size, number))
                return false;
    }
    return true;
}

static bool execute(struct image *image, const char *sql)
{
    return sqlite3_exec(image->db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool prepare_insert(struct image *image, enum table_id id)
{
    sqlite3_str *sql = sqlite3_str_new(image->db);

    /* OR FAIL spares SQLite a statement journal for each row. */
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s(", tables[id].name);
    int count = table_list_columns(&tables[id], RUN_FORMAT_VERSION, sql);
    for (int i = 0; i < count; i++)
        sqlite3_str_appendall(sql, i ? ",?" : ") VALUES (?");
    sqlite3_str_appendall(sql, ")");

    char *text = sqlite3_str_finish(sql);
    int rc = sqlite3_prepare_v2(image->db, text, -1, &image->insert[id], NULL);
    sqlite3_free(text);
    return rc == SQLITE_OK;
}

/* Leaves a transaction open. */
static bool create_tables(struct image *image)
{
    sqlite3_str *sql = sqlite3_str_new(image->db);

    sqlite3_str_appendf(sql,
                        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                        "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                        RUN_APPLICATION_ID, RUN_FORMAT_VERSION);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        table_define(&tables[id], sql);

    char *text = sqlite3_str_finish(sql);
    bool created = text && execute(image, text);
    sqlite3_free(text);
    if (!created)
        return false;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (!prepare_insert(image, id))
            return false;
    return true;
}

static bool insert_run(struct image *image, const struct run *run)
{
    memset(image->next_id, 0, sizeof image->next_id);
    return insert_row(image, TABLE_launch, (const char *)run, 0) && execute(image, "COMMIT");
}

static void close_image(struct image *image)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        sqlite3_finalize(image->insert[id]);
    sqlite3_close(image->db);
}

int file_write(const struct run *run, const char *path, struct error *err)
{
    struct image image = { 0 };
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path); /* never a "file:" URI */
    int rc = 0;

    if (!plain
        || sqlite3_open_v2(plain, &image.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none")
               != SQLITE_OK
        || !create_tables(&image) || !execute(&image, schema_views_sql) || !insert_run(&image, run))
        rc = error_set(err, "%s: cannot write: %s", path, sqlite3_errmsg(image.db));
    close_image(&image);
    sqlite3_free(plain);
    return rc;
}

struct image *image_new(struct error *err)
{
    struct image *image = calloc(1, sizeof *image);

    /* Deserializing nothing selects the storage that sqlite3_serialize() can lend without a copy. */
    if (image
        && sqlite3_open_v2(":memory:", &image->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
               == SQLITE_OK
        && sqlite3_deserialize(image->db, "main", NULL, 0, 0,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE)
               == SQLITE_OK
        && create_tables(image) && execute(image, schema_views_sql) && execute(image, "COMMIT"))
        return image;
    error_set(err, "cannot set up SQLite: %s", sqlite3_errmsg(image ? image->db : NULL));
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
    const void *bytes = NULL;
    sqlite3_int64 length = 0;

    if (execute(image, "BEGIN") && delete_rows(image) && insert_run(image, run))
        bytes = sqlite3_serialize(image->db, "main", &length, SQLITE_SERIALIZE_NOCOPY);
    if (!bytes) {
        error_set(err, "cannot build a part: %s", sqlite3_errmsg(image->db));
        execute(image, "COMMIT"); /* without a journal there is no rollback; the next call starts afresh */
    }
    *size = (size_t)length;
    return bytes;
}
