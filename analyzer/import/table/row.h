/* One line of a topology table. Empty cells are lost when tabs become spaces, so figures count by order. */
#ifndef ANALYZER_IMPORT_TABLE_ROW_H
#define ANALYZER_IMPORT_TABLE_ROW_H

#include "analyzer/import/source.h"

enum row_level { ROW_NODE, ROW_PROCESS, ROW_THREAD, ROW_LEVELS };
extern const char *const row_level_names[ROW_LEVELS];

struct table_columns {
    bool commas;    /* a spreadsheet saved it, with commas between the cells */
    bool time_only; /* there is no Elapsed, Start or End */
};

/* What a level does not show is UNKNOWN. */
struct table_row {
    enum row_level level;
    size_t line;
    const char *host;
    int64_t id, processes, threads;
    int64_t time_ns, elapsed_ns, start_ns, before_end_ns;
};

/* Whether the line holds the column titles. */
bool table_columns_read(struct table_columns *columns, const char *line);

enum row_reading { NOT_A_ROW, BAD_ROW, GOOD_ROW }; /* for BAD_ROW, source->err says why */
enum row_reading table_row_read(struct table_row *row, const struct table_columns *columns,
                                struct source *source);

#endif
