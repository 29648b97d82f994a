#include "schema/run/columns.h"

#include <string.h>

int table_list_columns(const struct table *table, int format, sqlite3_str *sql)
{
    int count = 0;

    if (table->has_id)
        sqlite3_str_appendf(sql, "%sid", count++ ? "," : "");
    if (table->owner_column)
        sqlite3_str_appendf(sql, "%s%s", count++ ? "," : "", table->owner_column);
    for (const struct column *column = table->columns(); column->name; column++)
        if (column->format <= format)
            sqlite3_str_appendf(sql, "%s%s", count++ ? "," : "", column->name);
    return count;
}

static void define_column(const struct column *column, sqlite3_str *sql)
{
    sqlite3_str_appendf(sql, "  %s %s%s", column->name, column->type == COLUMN_NUMBER ? "INTEGER" : "TEXT",
                        column->required ? " NOT NULL" : "");
    if (column->indexes != TABLE_launch)
        sqlite3_str_appendf(sql, " REFERENCES %s", tables[column->indexes].name);
    sqlite3_str_appendf(sql, "%s -- %s%s", column[1].name ? "," : "",
                        column->type == COLUMN_SERIES ? "a JSON array: " : "", column->meaning);
    for (size_t i = 0; column->words && column->words[i]; i++)
        sqlite3_str_appendf(sql, "%s'%s'", i ? ", " : "; one of ", column->words[i]);
    sqlite3_str_appendall(sql, "\n");
}

void table_define(const struct table *table, sqlite3_str *sql)
{
    sqlite3_str_appendf(sql, "CREATE TABLE %s ( -- %s\n", table->name, table->meaning);
    if (table->has_id)
        sqlite3_str_appendall(sql, "  id INTEGER PRIMARY KEY,\n");
    if (table->owner_column)
        sqlite3_str_appendf(sql, "  %s INTEGER NOT NULL REFERENCES %s,\n", table->owner_column,
                            tables[table->owner].name);
    for (const struct column *column = table->columns(); column->name; column++)
        define_column(column, sql);
    sqlite3_str_appendall(sql, ");\n");
}

char *table_rows(const struct table *table, const void *owner, size_t *count)
{
    char *rows;

    memcpy(&rows, (const char *)owner + table->rows_offset, sizeof rows);
    memcpy(count, (const char *)owner + table->count_offset, sizeof *count);
    return rows;
}

void table_fill_unknown(enum table_id id, void *row, const void *from)
{
    for (const struct column *column = tables[id].columns(); column->name; column++) {
        char *field = (char *)row + column->offset;
        bool may_be_unknown = !column->required || column->format > tables[id].format;

        if (may_be_unknown
            && memcmp(field, (const char *)tables[id].blank + column->offset, column->size) == 0)
            memcpy(field, (const char *)from + column->offset, column->size);
    }
    for (const struct table *owned = tables; owned < tables + TABLE_COUNT; owned++) {
        size_t count;

        if (owned->owner != id)
            continue;
        table_rows(owned, row, &count);
        if (count == 0) {
            memcpy((char *)row + owned->rows_offset, (const char *)from + owned->rows_offset, sizeof(void *));
            memcpy((char *)row + owned->count_offset, (const char *)from + owned->count_offset, sizeof count);
        }
    }
}

static bool leads_to_index(enum table_id id, enum table_id indexed)
{
    for (const struct column *column = tables[id].columns(); column->name; column++)
        if (column->indexes == indexed)
            return true;
    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++)
        if (tables[owned].owner == id && leads_to_index(owned, indexed))
            return true;
    return false;
}

struct renumbering {
    enum table_id indexed;
    const int64_t *numbers;
    bool visits[TABLE_COUNT];
};

static void renumber_row(const struct renumbering *how, enum table_id id, char *row)
{
    for (const struct column *column = tables[id].columns(); column->name; column++) {
        int64_t *value = column->indexes == how->indexed ? (int64_t *)(row + column->offset) : NULL;

        if (value && *value != UNKNOWN)
            *value = how->numbers[*value];
    }
    for (enum table_id owned = id + 1; owned < TABLE_COUNT; owned++) {
        size_t count = 0;
        char *rows =
            tables[owned].owner == id && how->visits[owned] ? table_rows(&tables[owned], row, &count) : NULL;

        for (size_t i = 0; i < count; i++)
            renumber_row(how, owned, rows + i * tables[owned].row_size);
    }
}

void table_renumber(struct run *run, enum table_id indexed, const int64_t *numbers)
{
    struct renumbering how = { .indexed = indexed, .numbers = numbers };

    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        how.visits[id] = leads_to_index(id, indexed);
    renumber_row(&how, TABLE_launch, (char *)run);
}
