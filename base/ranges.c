#include "base/ranges.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>

#define LONGEST_PIECE 48

static char *room_for_piece(struct ranges *list)
{
    if (list->length + LONGEST_PIECE > list->size) {
        list->size = 2 * (list->length + LONGEST_PIECE);
        list->text = must_resize(list->text, list->size, 1);
    }
    return list->text + list->length;
}

static void close_range(struct ranges *list)
{
    if (list->end == list->first)
        return;
    if (!list->left_out) {
        char *piece = room_for_piece(list);
        size_t length = (size_t)sprintf(piece, "%s%" PRId64, list->length ? "," : "", list->first);

        if (list->end - list->first > 1)
            length += (size_t)sprintf(piece + length, "-%" PRId64, list->end - 1);
        if (!list->length || list->length + length <= list->limit) {
            list->length += length;
            return;
        }
    }
    list->left_out += list->end - list->first;
}

void ranges_add(struct ranges *list, int64_t first, int64_t end)
{
    if (first == UNKNOWN || end <= first)
        return;
    if (first > list->end) {
        close_range(list);
        list->first = first;
    }
    list->end = end;
}

char *ranges_finish(struct ranges *list)
{
    close_range(list);
    char *tail = room_for_piece(list);

    *tail = '\0';
    if (list->left_out)
        sprintf(tail, " and %" PRId64 " more", list->left_out);
    return list->text;
}

char *ranklist_format(const int64_t *ranks, size_t count, size_t limit)
{
    struct ranges list = { .limit = limit };

    for (size_t i = 0; i < count; i++)
        ranges_add(&list, ranks[i], ranks[i] + 1);
    return ranges_finish(&list);
}
