/* A stored row to its struct. Every value is checked: the file may be damaged, or edited by hand. */
#ifndef SCHEMA_FILE_READ_DECODE_H
#define SCHEMA_FILE_READ_DECODE_H

#include "schema/file/read/layout.h"

enum { SHORT_TEXTS = 2048, LONG_TEXTS = 64 };

/* Where decoded texts and series go. Start it zeroed. */
struct keeper {
    struct arena *arena;
    /* By hash, or NULL to copy every text: masks and names repeat in each row, and the XML in each part. */
    struct recent_text {
        const char *text;
        size_t length;
    } * recent;
};
#define RECENT_TEXTS_BYTES ((SHORT_TEXTS + LONG_TEXTS) * sizeof(struct recent_text))

enum field_action {
    TAKE_NUMBER,
    TAKE_OWNER,
    TAKE_TEXT,
    TAKE_WORD,
    TAKE_SERIES,
    CHECK_SERIES, /* leaves its values NULL */
    COUNT_SERIES, /* likewise, and does not look at them */
    TAKE_ID,
    SKIP_FIELD
};

/* How to decode the rows of one table of one file. The caller may change the actions. */
struct decoder {
    enum table_id table;
    size_t width;
    bool is_older; /* than some column, which then stays blank */
    struct field {
        enum field_action action;
        bool required;
        size_t offset;
        int64_t min, max;
        const struct column *column; /* NULL for an id, an owner, and a column that we do not know */
    } fields[MAX_FIELDS];
    int format;
    int64_t id, owner; /* of the last row; 0 if the table has none */
};

/* `counts` has the number of rows of each table, to which an INDEX is held. */
void decoder_start(struct decoder *decoder, enum table_id id, const struct layout *layout, int format,
                   const size_t *counts);
/* Sets only the columns of `row`, and leaves an unknown text as it was. `number` counts from 0, and is for
 * the message. */
bool decode_row(struct decoder *decoder, const struct record *record, size_t number, char *row,
                struct keeper *keeper, struct fault *fault);
/* Only the form that the writer produces: [1,2,3]. Returns the number of values, or 0. */
size_t decode_series(struct cell cell, uint64_t max, uint32_t values[TIMELINE_STEPS]);
bool fault_in_row(struct fault *fault, enum table_id id, size_t number, const char *column); /* false */

#endif
