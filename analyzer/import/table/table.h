/* Reads the software-topology table of MAQAO ONE View: a header, then node > process > thread rows. */
#ifndef ANALYZER_IMPORT_TABLE_TABLE_H
#define ANALYZER_IMPORT_TABLE_TABLE_H

#include "analyzer/import/source.h"
#include "analyzer/import/table/header.h"
#include "analyzer/import/table/row.h"

/* Starts zeroed. */
struct topology_table {
    bool begun; /* the file is a table, so a row that cannot be read is an error */
    struct table_header header;
    struct table_columns columns;
    struct table_row *rows;
    size_t row_count, of_level[ROW_LEVELS];
};

int topology_table_read_line(struct topology_table *table, struct source *source);
int topology_table_finish(struct topology_table *table, struct source *source);
void topology_table_clear(struct topology_table *table);

#endif
