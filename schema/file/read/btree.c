/* A walk always ends: it is at most MAX_TREE_DEPTH deep, each leaf has a row, and the rows' ids increase. */
#include "schema/file/read/btree.h"

#include "schema/run/types.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    FILE_HEADER_BYTES = 100,
    LEAF_HEADER_BYTES = 8,
    AT_CELL_COUNT = 3,
    AT_LAST_CHILD = 8,
    PAGE_NUMBER_BYTES = 4,
    SLACK_BYTES = 32, /* after each buffer, so that a number is read before its end is checked */
    MAX_RECORD_BYTES = 2 * RUN_MAX_XML
};

static bool fail(struct cursor *cursor, int cause)
{
    cursor->cause = cause;
    return false;
}

static size_t two_bytes(const unsigned char *at)
{
    return (size_t)at[0] << 8 | at[1];
}

static uint32_t page_number(const unsigned char *at)
{
    return (uint32_t)(two_bytes(at) << 16 | two_bytes(at + 2));
}

static bool read_page(struct cursor *cursor, uint32_t number, unsigned char *into, size_t size)
{
    const off_t at = ((off_t)number - 1) * (off_t)cursor->pages.size;
    const ssize_t got = number ? pread(cursor->pages.fd, into, size, at) : 0;

    return got == (ssize_t)size || fail(cursor, got < 0 ? errno : EINVAL);
}

/* Makes `level` the current one, at the start of that page. */
static bool enter(struct cursor *cursor, struct tree_level *level, uint32_t number)
{
    if (level == cursor->levels + MAX_TREE_DEPTH || !number)
        return fail(cursor, EINVAL);
    cursor->level = level;
    level->next = 0;
    if (level->number == number)
        return true;
    level->number = 0;
    if (!level->page && !(level->page = calloc(1, cursor->pages.size + SLACK_BYTES)))
        return fail(cursor, ENOMEM);
    if (!read_page(cursor, number, level->page, cursor->pages.size))
        return false;

    level->header = number == 1 ? FILE_HEADER_BYTES : 0;
    level->is_leaf = level->page[level->header] == LEAF_PAGE;
    level->cells = two_bytes(level->page + level->header + AT_CELL_COUNT);
    level->pointers = level->header + LEAF_HEADER_BYTES + (level->is_leaf ? 0 : PAGE_NUMBER_BYTES);
    level->content = level->pointers + 2 * level->cells;
    if ((!level->is_leaf && level->page[level->header] != INTERIOR_PAGE)
        || (!level->cells && level != cursor->levels) || level->content > cursor->pages.usable)
        return fail(cursor, EINVAL);
    level->number = number;
    return true;
}

/* Its place in the current page, or 0 if it lies outside. */
static inline size_t cell_at(const struct cursor *cursor, size_t index)
{
    const struct tree_level *level = cursor->level;
    const size_t at = two_bytes(level->page + level->pointers + 2 * index);

    return at >= level->content && at < cursor->pages.usable ? at : 0;
}

/* An interior page has one child more than it has cells. */
static bool enter_next_child(struct cursor *cursor)
{
    struct tree_level *level = cursor->level;
    const size_t index = level->next++;
    const size_t child = index == level->cells ? level->header + AT_LAST_CHILD : cell_at(cursor, index);

    return enter(cursor, level + 1, child ? page_number(level->page + child) : 0);
}

/* The first cell of the current page whose key is at least `id`. An interior key is its child's highest. */
static size_t find_cell(const struct cursor *cursor, int64_t id)
{
    size_t low = 0, high = cursor->level->cells;

    while (low < high) {
        const size_t middle = (low + high) / 2, cell = cell_at(cursor, middle);
        const unsigned char *at = cursor->level->page + cell;

        if (cursor->level->is_leaf)
            take_varint(&at);
        else
            at += PAGE_NUMBER_BYTES;
        if (cell && (int64_t)take_varint(&at) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool cursor_seek(struct cursor *cursor, int64_t id)
{
    cursor->cause = 0;
    cursor->lowest_id = id;
    for (bool entered = enter(cursor, cursor->levels, cursor->root); entered;
         entered = enter_next_child(cursor)) {
        cursor->level->next = find_cell(cursor, id);
        if (cursor->level->is_leaf)
            return true;
    }
    return false;
}

bool cursor_last(struct cursor *cursor)
{
    if (!cursor_seek(cursor, INT64_MAX))
        return false;
    cursor->lowest_id = INT64_MIN;
    cursor->level->next = MAX(cursor->level->cells, 1) - 1;
    return true;
}

bool cursor_open(struct cursor *cursor, struct pages pages, uint32_t root)
{
    if (pages.size != cursor->pages.size)
        cursor_close(cursor);
    for (struct tree_level *level = cursor->levels; level < cursor->levels + MAX_TREE_DEPTH; level++)
        level->number = 0;
    cursor->pages = pages;
    cursor->root = root;
    return cursor_seek(cursor, INT64_MIN);
}

/* A long row begins in its cell, and goes on in a chain of pages. Returns the whole, or NULL. */
__attribute__((noinline)) static const unsigned char *gather(struct cursor *cursor,
                                                             const unsigned char *start, size_t size)
{
    const size_t usable = cursor->pages.usable, per_page = usable - PAGE_NUMBER_BYTES;
    const size_t least = (usable - 12) * 32 / 255 - 23, even = least + (size - least) % per_page;
    size_t done = even <= usable - 35 ? even : least;

    if (size > MIN(MAX_RECORD_BYTES, cursor->pages.file_size)
        || start + done + PAGE_NUMBER_BYTES > cursor->level->page + usable)
        return fail(cursor, EINVAL), NULL;
    free(cursor->spilled);
    if (!(cursor->spilled = calloc(1, size + SLACK_BYTES)))
        return fail(cursor, ENOMEM), NULL;
    memcpy(cursor->spilled, start, done);
    for (uint32_t next = page_number(start + done); done < size; done += per_page) {
        /* Each page starts with the number of the next, which lands on bytes that are already there. */
        unsigned char *into = cursor->spilled + done - PAGE_NUMBER_BYTES, covered[PAGE_NUMBER_BYTES];

        memcpy(covered, into, sizeof covered);
        if (!read_page(cursor, next, into, PAGE_NUMBER_BYTES + MIN(per_page, size - done)))
            return NULL;
        next = page_number(into);
        memcpy(into, covered, sizeof covered);
    }
    return cursor->spilled;
}

__attribute__((noinline)) static bool reach_row(struct cursor *cursor)
{
    for (;;) {
        const struct tree_level *level = cursor->level;

        if (level->next < level->cells + !level->is_leaf) {
            if (level->is_leaf)
                return true;
            if (!enter_next_child(cursor))
                return false;
        } else if (level == cursor->levels) {
            return false;
        } else {
            cursor->level--;
        }
    }
}

bool cursor_next(struct cursor *cursor, struct record *record)
{
    if ((!cursor->level->is_leaf || cursor->level->next >= cursor->level->cells) && !reach_row(cursor))
        return false;
    const size_t cell = cell_at(cursor, cursor->level->next++);
    const unsigned char *at = cursor->level->page + cell;
    if (!cell)
        return fail(cursor, EINVAL);

    const size_t size = take_varint(&at), usable = cursor->pages.usable;
    const int64_t id = (int64_t)take_varint(&at);
    if (id < cursor->lowest_id || id == INT64_MAX)
        return fail(cursor, EINVAL);
    cursor->lowest_id = id + 1;
    if (size > usable - 35) {
        if (!(at = gather(cursor, at, size)))
            return false;
    } else if (at + size > cursor->level->page + usable) {
        return fail(cursor, EINVAL);
    }

    const unsigned char *types = at;
    const size_t header = take_varint(&types);
    if (header > size)
        return fail(cursor, EINVAL);
    *record = (struct record){ id, types, at + header, at + header, at + size };
    return true;
}

void cursor_close(struct cursor *cursor)
{
    for (struct tree_level *level = cursor->levels; level < cursor->levels + MAX_TREE_DEPTH; level++)
        free(level->page);
    free(cursor->spilled);
    *cursor = (struct cursor){ 0 };
}
