/* How the tables of tables.sql map onto the structs of run.h. Private to the reader and the writer. */
#ifndef SCHEMA_RUN_COLUMNS_H
#define SCHEMA_RUN_COLUMNS_H

#include "schema/run/run.h"

#include <sqlite3.h>

enum column_type {
    COLUMN_NUMBER, /* int64_t */
    COLUMN_TEXT,   /* const char * */
    COLUMN_WORD,   /* an enum, stored as its word */
    COLUMN_SERIES, /* struct series, stored as a JSON array */
};

struct column {
    const char *name; /* NULL ends a table's columns */
    size_t offset;
    enum column_type type;
    bool required;
    int64_t most; /* the largest number or series value; the longest text */
    const char *const *words;
};

/* Owners come before the rows that they own. */
enum table_id {
    TABLE_LAUNCH,
    TABLE_SETTINGS,
    TABLE_EVENTS,
    TABLE_TOPOLOGIES,
    TABLE_CPUS,
    TABLE_NODES,
    TABLE_CALL_NAMES,
    TABLE_PROCESSES,
    TABLE_THREADS,
    TABLE_COUNTERS,
    TABLE_CALLS,
    TABLE_TRAFFIC,
    TABLE_COUNT
};

struct table {
    const char *name;
    const struct column *columns;
    size_t row_size;
    enum table_id owner;
    bool has_id;                      /* ids count from 0 */
    size_t rows_offset, count_offset; /* of the array and its length, in the owner's struct */
    size_t most_rows;                 /* an owner */
    const char *owner_column;         /* NULL when the launch is the owner */
};

extern const struct table tables[TABLE_COUNT];

/* Appends the column names in the order that rows are read and written: id, owner, the rest.
 * Returns their number. */
int table_list_columns(const struct table *table, sqlite3_str *sql);

#endif
