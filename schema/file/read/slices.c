/* A run that is too large to hold, a few processes at a time. */
#include "base/progress.h"
#include "schema/file/read/stored.h"
#include "schema/run/arena.h"

#include <sys/param.h>

static void *take_rows(const struct stored *stored, enum table_id id, size_t first, size_t count,
                       struct keeper *keeper)
{
    void *rows = arena_alloc(&keeper->arena, count * tables[id].row_size);

    if (!rows)
        error_set(&stored->library->failure, "%s: out of memory while reading it", stored->path);
    return rows && stored_decode(stored, id, first, count, rows, keeper) ? rows : NULL;
}

static bool take_owned(const struct stored *stored, enum table_id id, size_t owner, char *process,
                       struct keeper *keeper)
{
    if (!stored->tables[id])
        return true;
    const uint32_t *first = stored->tables[id]->first + owner;
    const size_t count = first[1] - first[0];
    const void *rows = take_rows(stored, id, *first, count, keeper);

    memcpy(process + tables[id].rows_offset, &rows, sizeof rows);
    memcpy(process + tables[id].count_offset, &count, sizeof count);
    return rows != NULL;
}

static bool fill(struct run *slice, size_t first, struct keeper *keeper)
{
    const struct stored *stored = slice->stored;

    if (!(slice->processes = take_rows(stored, TABLE_processes, first, slice->process_count, keeper)))
        return false;
    for (size_t i = 0; i < slice->process_count; i++)
        if (!take_owned(stored, TABLE_threads, first + i, (char *)&slice->processes[i], keeper)
            || !take_owned(stored, TABLE_calls, first + i, (char *)&slice->processes[i], keeper))
            return false;
    return true;
}

static int make_slice(struct run *slice, size_t first, struct error *err)
{
    struct keeper keeper = { 0 };
    const struct stored *stored = slice->stored;
    const bool filled = fill(slice, first, &keeper);

    slice->arena = keeper.arena;
    if (!filled)
        return error_set(err, "%s", stored->library->failure.text);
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
    run_free(outline);
    return rc;
}
