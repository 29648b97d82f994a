/* The "Label: value" pairs above a topology table. Copied from the page they lose the breaks between them:
 * "Run Command: ./app -vMPI Command: mpirun -n 4Run Directory: .OMP_NUM_THREADS: 1". */
#ifndef ANALYZER_IMPORT_TABLE_HEADER_H
#define ANALYZER_IMPORT_TABLE_HEADER_H

#include "analyzer/import/source.h"

enum header_field {
    HEADER_PROCESSES,
    HEADER_NODES,
    HEADER_PER_NODE,
    HEADER_COMMAND,
    HEADER_LAUNCHER,
    HEADER_DIRECTORY,
    HEADER_DATASET,
    HEADER_FIELDS
};
enum { HEADER_MAX_SETTINGS = 64 };

/* Starts zeroed. The text belongs to the run. */
struct table_header {
    const char *fields[HEADER_FIELDS];
    struct setting settings[HEADER_MAX_SETTINGS];
    size_t setting_count;
};

void table_header_read_line(struct table_header *header, struct source *source);
void table_header_store(const struct table_header *header, struct source *source);

#endif
