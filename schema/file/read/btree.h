/* The rows of a SQLite table, straight from the file's pages (sqlite.org/fileformat.html). The library would
 * take three times as long for a large run, and nine times for a small one, as it first compiles the schema.
 * Nothing in a page is trusted. */
#ifndef SCHEMA_FILE_READ_BTREE_H
#define SCHEMA_FILE_READ_BTREE_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MAX_TREE_DEPTH = 20 }; /* as in SQLite */

struct pages {
    int fd;
    size_t size, usable; /* bytes per page */
    size_t file_size;
};

/* One row. Its bytes last until the cursor moves, and a few more may be read past their end. */
struct record {
    int64_t id;
    const unsigned char *types, *types_end, *values, *end;
};

/* Start it zeroed. */
struct cursor {
    struct pages pages;
    uint32_t root;
    struct tree_level {
        unsigned char *page;
        uint32_t number;                  /* of the page that is there, or 0 */
        size_t header, pointers, content; /* where those parts of the page begin, at the earliest */
        size_t cells, next;
        bool is_leaf;
    } levels[MAX_TREE_DEPTH], *level;
    int64_t lowest_id;      /* that the next row may have */
    unsigned char *spilled; /* a row that is longer than its page */
    int cause;              /* errno of a failure; EINVAL if the content is at fault */
};

/* These return false, with `cause` set, on failure. */
bool cursor_open(struct cursor *cursor, struct pages pages, uint32_t root); /* before the first row */
bool cursor_seek(struct cursor *cursor, int64_t id); /* before the first row with at least that id */
bool cursor_last(struct cursor *cursor);             /* before the last row */
bool cursor_next(struct cursor *cursor, struct record *record); /* also false after the last row */
void cursor_close(struct cursor *cursor);

static inline uint64_t take_varint(const unsigned char **at)
{
    uint64_t value = 0;

#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        const unsigned char byte = *(*at)++;

        value = value << 7 | (byte & 0x7f);
        if (byte < 0x80)
            return value;
    }
    return value << 8 | *(*at)++;
}

enum cell_type { CELL_NULL, CELL_INTEGER, CELL_TEXT, CELL_OTHER };

/* One value of a row. A blob counts as text, and neither ends in a NUL. */
struct cell {
    enum cell_type type;
    int64_t number;
    const char *text;
    size_t length;
};

/* A row gives the type of each value, and with that its length. Text has the types from FIRST_TEXT on. */
enum { TYPE_NULL, LAST_SIZED_INTEGER = 6, TYPE_REAL, TYPE_ZERO, TYPE_ONE, FIRST_TEXT = 12 };

static inline size_t length_of_type(uint64_t type)
{
    static const unsigned char lengths[FIRST_TEXT] = { 0, 1, 2, 3, 4, 6, 8, 8 };

    return type < FIRST_TEXT ? lengths[type] : (type - FIRST_TEXT) / 2;
}

static inline bool is_integer_type(uint64_t type)
{
    return type <= TYPE_ONE && type != TYPE_NULL && type != TYPE_REAL;
}

static inline int64_t integer_at(const unsigned char *bytes, uint64_t type)
{
    uint64_t word;

    if (type > LAST_SIZED_INTEGER)
        return type == TYPE_ONE;
    memcpy(&word, bytes, sizeof word);
    return (int64_t)be64toh(word) >> (64 - 8 * length_of_type(type));
}

static inline struct cell record_take(struct record *record)
{
    if (record->types >= record->types_end) /* the column was added after the row */
        return (struct cell){ .type = CELL_NULL };
    const uint64_t type = *record->types < 0x80 ? *record->types++ : take_varint(&record->types);
    const size_t length = length_of_type(type);
    const unsigned char *bytes = record->values;

    if (length > (size_t)(record->end - bytes))
        return (struct cell){ .type = CELL_OTHER };
    record->values += length;
    if (is_integer_type(type))
        return (struct cell){ .type = CELL_INTEGER, .number = integer_at(bytes, type) };
    if (type >= FIRST_TEXT)
        return (struct cell){ .type = CELL_TEXT, .text = (const char *)bytes, .length = length };
    return (struct cell){ .type = type == TYPE_NULL ? CELL_NULL : CELL_OTHER };
}

#endif
