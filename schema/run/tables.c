/* Expands the rows of tables.h into descriptions and blank rows. */
#include "schema/run/columns.h"

const char *const run_source_names[] = { "collector", "topology-table", "placement-log", NULL };
const char *const ending_names[] = { "unseen", "finalized", "aborted", "exited", NULL };
const char *const thread_role_names[] = { "main", "openmp", "mpi", "other", NULL };
const char *const profile_kind_names[] = { "main", "main-in-team", "others", NULL };
const char *const place_kind_names[] = { "function", "call", NULL };
const char *const call_kind_names[] = { "point",     "wait",  "poll", "collective",
                                        "one-sided", "setup", "io",   NULL };

/* clang-format off */
#define IS_NUMBER(bound)          .type = COLUMN_NUMBER, .max = (bound)
#define IS_REQUIRED_NUMBER(bound) IS_NUMBER(bound), .required = true
#define IS_POSITIVE(bound)        IS_REQUIRED_NUMBER(bound), .min = 1
#define IS_INDEX(bound)           IS_NUMBER(INT64_MAX), .indexes = TABLE_##bound
#define IS_REQUIRED_INDEX(bound)  IS_INDEX(bound), .required = true
#define IS_TEXT(bound)            .type = COLUMN_TEXT, .max = (bound)
#define IS_REQUIRED_TEXT(bound)   IS_TEXT(bound), .required = true
#define IS_WORD(bound)            .type = COLUMN_WORD, .words = bound##_names, .required = true
#define IS_SERIES(bound)          .type = COLUMN_SERIES, .max = (bound)

#define BLANK_NUMBER          UNKNOWN
#define BLANK_REQUIRED_NUMBER 0
#define BLANK_POSITIVE        1
#define BLANK_INDEX           UNKNOWN
#define BLANK_REQUIRED_INDEX  0
#define BLANK_TEXT            NULL
#define BLANK_REQUIRED_TEXT   NULL
#define BLANK_WORD            0
#define BLANK_SERIES          { 0 }

#define AS_BLANK(field, type, ...) .field = BLANK_##type,
#define AS_COLUMN(field, type, bound, since, text)                                        \
    { .name = #field, .meaning = (text), .offset = offsetof(row_type, field),             \
      .size = sizeof(C_##type(bound)), .format = (since), IS_##type(bound) },

/* The list is inside a function so that each table can give row_type a meaning of its own. */
#define AS_DEFINITIONS(table, row, COLUMNS, ...)                                          \
    const struct row blank_##row = { COLUMNS(AS_BLANK) };                                 \
    static const struct column *columns_of_##table(void)                                  \
    {                                                                                     \
        typedef struct row row_type;                                                      \
        static const struct column list[] = { COLUMNS(AS_COLUMN) { 0 } };                 \
        return list;                                                                      \
    }
AS_DEFINITIONS(launch, run, LAUNCH_COLUMNS, )
OWNED_TABLES(AS_DEFINITIONS)

enum { NO_ID, WITH_ID };

#define DESCRIBE(table, row, COLUMNS, key, bound, since, text)                            \
    .name = #table, .meaning = (text), .columns = columns_of_##table, .blank = &blank_##row, \
    .row_size = sizeof(struct row), .format = (since), .has_id = (key), .max_rows = (bound)
#define OWNED(by, by_row, column, table, row, ...)                                        \
    [TABLE_##table] = { DESCRIBE(table, row, __VA_ARGS__), .owner = TABLE_##by, .owner_column = (column), \
                        .rows_offset = offsetof(struct by_row, table),                    \
                        .count_offset = offsetof(struct by_row, row##_count) },
#define OF_LAUNCH(...)   OWNED(launch, run, NULL, __VA_ARGS__)
#define OF_TOPOLOGY(...) OWNED(topologies, topology, "topology", __VA_ARGS__)
#define OF_NODE(...)     OWNED(nodes, node, "node", __VA_ARGS__)
#define OF_PLACE(...)    OWNED(code_places, code_place, "place", __VA_ARGS__)
#define OF_PROCESS(...)  OWNED(processes, process, "process", __VA_ARGS__)
#define OF_THREAD(...)   OWNED(threads, thread, "thread", __VA_ARGS__)

const struct table tables[TABLE_COUNT] = {
    { DESCRIBE(launch, run, LAUNCH_COLUMNS, NO_ID, 1, 1,
               "one row. In all tables NULL is unknown, and *_at is in nanoseconds since 1970"),
      .owner = TABLE_COUNT },
    LAUNCH_TABLES(OF_LAUNCH)
    TOPOLOGY_TABLES(OF_TOPOLOGY)
    NODE_TABLES(OF_NODE)
    PLACE_TABLES(OF_PLACE)
    PROCESS_TABLES(OF_PROCESS)
    THREAD_TABLES(OF_THREAD)
};
/* clang-format on */
