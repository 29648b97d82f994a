#include "analyzer/ranklist.h"

#include "analyzer/memory.h"

#include <inttypes.h>
#include <stdio.h>

#define LONGEST_PIECE 48

struct ranklist {
    char *text;
    size_t length, size, limit;
    int64_t first, end; /* the range that is still growing; `end` is past it */
    int64_t left_out;
};

static char *room_for_piece(struct ranklist *list)
{
    if (list->length + LONGEST_PIECE > list->size) {
        list->size = 2 * (list->length + LONGEST_PIECE);
        list->text = must_resize(list->text, list->size, 1);
    }
    return list->text + list->length;
}

static void close_range(struct ranklist *list)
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

static void add_range(struct ranklist *list, int64_t first, int64_t end)
{
    if (first == UNKNOWN || end <= first)
        return;
    if (first > list->end) {
        close_range(list);
        list->first = first;
    }
    list->end = end;
}

static char *finish(struct ranklist *list)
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
    struct ranklist list = { .limit = limit };

    for (size_t i = 0; i < count; i++)
        add_range(&list, ranks[i], ranks[i] + 1);
    return finish(&list);
}

char *ranklist_of_processes(const struct run *run, const size_t *processes, size_t count, size_t limit)
{
    struct ranklist list = { .limit = limit };

    for (size_t i = 0; i < count; i++)
        add_range(&list, run->processes[processes[i]].rank, run->processes[processes[i]].rank + 1);
    return finish(&list);
}

char *ranklist_of_missing(const struct run *run, size_t limit)
{
    struct ranklist list = { .limit = limit };
    int64_t next = 0;

    for (size_t i = 0; i < run->process_count && run->processes[i].rank != UNKNOWN; i++) {
        add_range(&list, next, run->processes[i].rank);
        next = run->processes[i].rank + 1;
    }
    add_range(&list, next, run->world_size);
    return finish(&list);
}
