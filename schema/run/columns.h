/* The rows of tables.h as data, for the code that reads, writes or joins any table. Private to schema/. */
#ifndef SCHEMA_RUN_COLUMNS_H
#define SCHEMA_RUN_COLUMNS_H

#include "schema/run/run.h"

#include <sqlite3.h>

#define AS_TABLE_ID(name, ...) TABLE_##name,
enum table_id { TABLE_launch, OWNED_TABLES(AS_TABLE_ID) TABLE_COUNT };

enum column_type {
    COLUMN_NUMBER, /* int64_t */
    COLUMN_TEXT,   /* const char * */
    COLUMN_WORD,   /* an enum, stored as its word */
    COLUMN_SERIES, /* struct series, stored as a JSON array */
};

struct column {
    const char *name; /* NULL ends a table's columns */
    const char *meaning;
    size_t offset, size;
    int format; /* the version that brought it */
    enum column_type type;
    bool required;
    enum table_id indexes; /* the table whose rows it numbers; TABLE_launch if none */
    int64_t min, max;      /* of a number or a series' values; max is also the longest text */
    const char *const *words;
};

struct table {
    const char *name, *meaning;
    const struct column *(*columns)(void);
    const void *blank; /* a row in which nothing is known */
    size_t row_size;
    int format;  /* the version that brought it */
    bool has_id; /* ids count from 0 */
    enum table_id owner;
    const char *owner_column;         /* NULL when the launch is the owner */
    size_t rows_offset, count_offset; /* of the array and its length, in the owner's struct */
    size_t max_rows;                  /* per owning row */
};

extern const struct table tables[TABLE_COUNT];

/* Appends the names of the columns, in the order in which they are written: id, owner, the rest. Returns
 * their number. */
int table_list_columns(const struct table *table, sqlite3_str *sql);

/* Appends CREATE TABLE, with each meaning as a comment. */
void table_define(const struct table *table, sqlite3_str *sql);

/* The rows of `table` that belong to one row of its owner; NULL if they were left in the file. */
char *table_rows(const struct table *table, const void *owner, size_t *count);

/* Copies from `from` each value that `row` does not know, and each table in which it has no rows. */
void table_fill_unknown(enum table_id id, void *row, const void *from);

/* Replaces each value v by numbers[v], in every column of the run that names rows of `indexed`. */
void table_renumber(struct run *run, enum table_id indexed, const int64_t *numbers);
/* The same for one row, with numbers for each table, or NULL. */
void table_renumber_row(enum table_id id, char *row, const int64_t *const *numbers);

#endif
