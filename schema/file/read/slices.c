/* A run that is too large to hold, a few processes at a time. */
#include "base/progress.h"
#include "schema/file/read/stored.h"
#include "schema/run/arena.h"

#include <sys/param.h>

static int make_slice(struct run *slice, size_t first, struct error *err)
{
    struct keeper keeper = { 0 };
    const struct stored *stored = slice->stored;

    slice->processes = stored_decode(stored, TABLE_processes, first, slice->process_count, &keeper);
    slice->arena = keeper.arena;
    if (!slice->processes)
        return error_set(err, "%s", stored_failure());
    if (run_list_members(slice) < 0)
        return error_set(err, "%s: out of memory while reading it", stored->path);
    const char *fault = run_check(slice);
    return fault ? error_set(err, "%s: damaged run: %s", stored->path, fault) : 0;
}

int file_read_slices(const char *path, size_t most_processes, void (*visit)(struct run *slice, void *context),
                     void *context, struct stamp *stamp, struct error *err)
{
    struct run *outline = file_read_outline(path, stamp, err);
    const size_t count = outline ? outline->stored->counts[TABLE_processes] : 0;
    int rc = !outline ? -1 : count ? 0 : error_set(err, "%s: damaged run: it holds no process", path);

    for (size_t first = 0; rc == 0 && first < count; first += most_processes) {
        struct run slice = *outline;

        slice.process_count = MIN(most_processes, count - first);
        if ((rc = make_slice(&slice, first, err)) == 0)
            visit(&slice, context);
        arena_free(slice.arena);
        progress_show("adding up the run", first, count);
    }
    progress_clear();
    run_free(outline);
    return rc;
}
