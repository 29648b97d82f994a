#include "schema/run/columns.h"

#include <string.h>

int table_list_columns(const struct table *table, sqlite3_str *sql)
{
    int count = 0;

    if (table->has_id)
        sqlite3_str_appendf(sql, "%sid", count++ ? "," : "");
    if (table->owner_column)
        sqlite3_str_appendf(sql, "%s%s", count++ ? "," : "", table->owner_column);
    for (const struct column *column = table->columns(); column->name; column++)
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

static bool holds_places(enum table_id id)
{
    return id == TABLE_profiles || id == TABLE_call_paths;
}

void table_renumber_row(enum table_id id, char *row, const int64_t *const *numbers)
{
    for (const struct column *column = tables[id].columns(); column->name; column++) {
        int64_t *value = numbers[column->indexes] ? (int64_t *)(row + column->offset) : NULL;

        if (value && *value != UNKNOWN)
            *value = numbers[column->indexes][*value];
    }
    if (!holds_places(id) || !numbers[TABLE_code_places])
        return;
    const struct series *places =
        id == TABLE_profiles ? &((struct profile *)row)->places : &((struct call_path *)row)->places;

    for (size_t i = 0; i < places->count; i++)
        places->values[i] = (uint32_t)numbers[TABLE_code_places][places->values[i]];
}

static bool names_rows_of(enum table_id id, enum table_id indexed)
{
    for (const struct column *column = tables[id].columns(); column->name; column++)
        if (column->indexes == indexed)
            return true;
    return indexed == TABLE_code_places && holds_places(id);
}

/* Visits the rows of `id` under one row of `from`, which owns them or their owners. */
static void renumber_under(enum table_id from, char *row, enum table_id id, const int64_t *const *numbers)
{
    enum table_id next = id;
    size_t count;

    while (tables[next].owner != from)
        next = tables[next].owner;
    char *rows = table_rows(&tables[next], row, &count);
    for (size_t i = 0; rows && i < count; i++) {
        if (next == id)
            table_renumber_row(id, rows + i * tables[id].row_size, numbers);
        else
            renumber_under(next, rows + i * tables[next].row_size, id, numbers);
    }
}

void table_renumber(struct run *run, enum table_id indexed, const int64_t *numbers)
{
    const int64_t *by_table[TABLE_COUNT] = { 0 };

    by_table[indexed] = numbers;
    for (enum table_id id = indexed + 1; id < TABLE_COUNT; id++)
        if (names_rows_of(id, indexed))
            renumber_under(TABLE_launch, (char *)run, id, by_table);
}
