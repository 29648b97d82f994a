#include "schema/catalog/slices.h"

#include "schema/file/file.h"
#include "schema/parts/liveness.h"

#include <sys/param.h>

/* With these sizes a whole run and its analysis stay under 200 MB. Parts are all held in memory, while a
 * large file keeps most of its rows. */
#define MOST_FILE_BYTES (INT64_C(136) << 20)
#define MOST_PART_BYTES (INT64_C(64) << 20)
enum { EMPTY_PAGE_BYTES = 128 << 10 /* of a small part */, LEAST_PART_BYTES = 32 << 10 };
enum { SLICE_RANKS = 2048, MISSED_WRITES = 3 };

bool entry_is_huge(const struct entry *entry)
{
    int64_t bytes = 0;

    if (entry->file_count == 1)
        return entry->state.bytes > MOST_FILE_BYTES;
    for (size_t i = 0; i < entry->file_count && bytes <= MOST_PART_BYTES; i++)
        bytes += MAX(MIN(entry->files[i].state.bytes, MOST_FILE_BYTES) - EMPTY_PAGE_BYTES, LEAST_PART_BYTES);
    return bytes > MOST_PART_BYTES;
}

struct reading {
    const struct launch_visitor *visitor;
    const char *name;
    enum slice_place place;
    bool may_run, lasts;
};

/* The hosts of so large a job are out of sight, so only their last writes tell whether it still runs. */
static void visit(struct run *slice, void *context)
{
    struct reading *reading = context;

    slice->path = reading->name;
    slice->opened_at = wall_clock_ns();
    for (size_t i = 0; reading->may_run && i < slice->process_count; i++) {
        struct process *p = &slice->processes[i];
        const struct node *node = &slice->nodes[p->node];

        p->alive =
            p->ending == ENDING_UNSEEN && p->ended != 1 && slice->launcher_status == UNKNOWN
            && slice->opened_at - node->written_at <= MISSED_WRITES * node->write_interval_ns + CLOCK_SKEW_NS;
        reading->lasts &= !p->alive;
    }
    reading->visitor->slice(slice, reading->place, reading->visitor->context);
    reading->place = SLICE_NEXT;
}

bool entry_read_slices(const struct entry *entry, const struct launch_visitor *visitor)
{
    struct reading reading = { .visitor = visitor, .lasts = true };
    char output[PATH_MAX];
    struct stamp stamp;
    struct error err;

    for (const struct found_file *file = entry->files; file < entry->files + entry->file_count; file++) {
        reading.name = part_output(file->path, output) ? output : file->path;
        reading.may_run = !part_is_final(file->path);
        reading.place = SLICE_FIRST;
        int rc = file_read_slices(file->path, SLICE_RANKS, visit, &reading, &stamp, &err);

        if (rc == 0 && stamp.owner != file->owner)
            rc = error_set(&err, "%s: " OWNER_CHANGED, file->path);
        if (rc < 0 && reading.place == SLICE_NEXT)
            visitor->slice(NULL, SLICE_VOID, visitor->context);
        if (rc < 0)
            reading.lasts &= refuse_file(visitor, file->path, err.text);
    }
    return reading.lasts;
}
