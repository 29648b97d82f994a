/* Where a file has each table, and in which order the table's columns are stored. */
#ifndef SCHEMA_FILE_READ_LAYOUT_H
#define SCHEMA_FILE_READ_LAYOUT_H

#include "schema/file/read/btree.h"
#include "schema/run/columns.h"

enum { MAX_FIELDS = 128, FIELD_ID = MAX_FIELDS, FIELD_OWNER, FIELD_UNKNOWN };

struct layout {
    uint32_t root;              /* its first page; 0 if the file's format has no such table */
    uint8_t width;              /* up to the last column that we know */
    uint8_t fields[MAX_FIELDS]; /* an index into the table's columns, or one of the above */
    int64_t first_id;           /* of its rows; set by the reader */
};

/* Why a file cannot be read. */
struct fault {
    int cause; /* an errno, or 0; with EINVAL, the text says what is damaged */
    char text[160];
};

/* These return false. */
bool fault_damage(struct fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool fault_of_cursor(struct fault *fault, const struct cursor *cursor, const char *table);

/* Fills zeroed layouts for the tables before `end`. */
bool layouts_read(struct layout *layouts, enum table_id end, int format, struct cursor *cursor,
                  struct pages pages, struct fault *fault);

#endif
