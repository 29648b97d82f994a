#include "schema/catalog/slices.h"

#include "schema/file/file.h"
#include "schema/parts/liveness.h"

#include <sys/param.h>

/* Reading and analysing a whole run takes about as much memory as its files have bytes. Small parts are
 * mostly empty pages, so up to the larger size the ranks decide. */
#define WHOLE_BYTES (INT64_C(64) << 20)
#define WHOLE_BYTES_OF_FEW_RANKS (4 * WHOLE_BYTES)
enum { FEW_RANKS = 20000, SLICE_RANKS = 2048, MISSED_WRITES = 3 };

bool entry_is_huge(const struct entry *entry)
{
    int64_t ranks = 0;

    if (entry->state.bytes <= WHOLE_BYTES || entry->state.bytes > WHOLE_BYTES_OF_FEW_RANKS)
        return entry->state.bytes > WHOLE_BYTES;
    for (size_t i = 0; i < entry->file_count && ranks <= FEW_RANKS; i++)
        ranks += MAX(file_process_count(entry->files[i].path), 0);
    return ranks > FEW_RANKS;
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
