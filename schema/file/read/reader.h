/* One file while it is read. */
#ifndef SCHEMA_FILE_READ_READER_H
#define SCHEMA_FILE_READ_READER_H

#include "schema/file/read/stored.h"

enum table_use { TABLE_HELD, TABLE_LEFT, TABLE_SKIPPED };

struct reader {
    struct run *run;
    struct library *library;
    struct pages pages;
    int format;
    struct cursor cursor;
    struct layout layouts[TABLE_COUNT];
    size_t counts[TABLE_COUNT];
    char *rows[TABLE_COUNT]; /* of the tables that are held */

    enum table_use uses[TABLE_COUNT];
    bool with_xml;
    enum { NO_SERIES, USEFUL_SERIES, BOTH_TIMELINES, ALL_SERIES } unheld; /* of the processes */
    bool is_large_file;
    bool checks_late; /* of what is left, it notes only where each owner's rows lie */

    struct fault fault;
    _Atomic bool is_scattered; /* rows were deleted or moved by hand, so that none can be left */
};

/* These return false, with the reader's fault set, on failure. */
bool reader_count_rows(struct reader *reader, enum table_id id);
/* Reads the tables from `first` up to `end`, each as its use says. */
bool reader_take_tables(struct reader *reader, enum table_id first, enum table_id end);

#endif
