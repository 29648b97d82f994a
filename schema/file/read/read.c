/* A file to a run: what is held in memory, what is left in the file, and what is not read at all. */
#include "schema/file/read/reader.h"
#include "schema/run/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_OPEN_FILES = 16 };

#define FOR_OUTLINE (RUN_FILE_STAYS << 1)

static bool allocated(struct reader *reader, const void *memory)
{
    if (!memory)
        reader->fault.cause = ENOMEM;
    return memory != NULL;
}

static bool read_launch(struct reader *reader, enum table_id end)
{
    if (!allocated(reader, reader->run = run_new())
        || !allocated(reader, reader->library && library_lend(reader->library, reader->run) ? reader : NULL)
        || !layouts_read(reader->layouts, end, reader->format, &reader->cursor, reader->pages,
                         &reader->fault))
        return false;
    for (enum table_id id = 0; id < end; id++)
        if (!reader_count_rows(reader, id))
            return false;
    if (reader->counts[TABLE_launch] != 1)
        return fault_damage(&reader->fault, "table launch must have one row");
    reader->rows[TABLE_launch] = (char *)reader->run;
    return reader_take_tables(reader, TABLE_launch, TABLE_launch + 1);
}

static void use_as(struct reader *reader, enum table_use use, const enum table_id *ids)
{
    for (; *ids != TABLE_launch; ids++)
        reader->uses[*ids] = use;
}
#define USE_AS(reader, use, ...) use_as(reader, use, (enum table_id[]){ __VA_ARGS__, TABLE_launch })

/* Only a hang needs call sites, and only an import has its times in its threads. */
static void plan_status(struct reader *reader)
{
    USE_AS(reader, TABLE_SKIPPED, TABLE_calls, TABLE_profiles, TABLE_regions);
    if (!reader->counts[TABLE_stalls])
        USE_AS(reader, TABLE_SKIPPED, TABLE_path_times);
    if (reader->run->source == SOURCE_COLLECTOR)
        USE_AS(reader, TABLE_SKIPPED, TABLE_threads);
    reader->unheld = USEFUL_SERIES;
}

static void plan_outline(struct reader *reader)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (tables[id].owner == TABLE_processes || tables[id].owner == TABLE_threads)
            reader->uses[id] = TABLE_SKIPPED;
    USE_AS(reader, TABLE_LEFT, TABLE_processes, TABLE_threads, TABLE_calls);
    reader->unheld = ALL_SERIES;
}

/* Returns whether anything is left in the file. */
static bool plan(struct reader *reader, unsigned flags, bool can_return)
{
    if (flags & FOR_OUTLINE) {
        plan_outline(reader);
    } else if (flags & RUN_FOR_STATUS) {
        plan_status(reader);
        return false;
    } else if (!can_return || !(flags & (RUN_LEAVE_BULK | RUN_FOR_MERGE))) {
        return false;
    } else {
        USE_AS(reader, TABLE_LEFT, TABLE_profiles, TABLE_path_times, TABLE_calls);
        if (flags & RUN_FOR_MERGE)
            USE_AS(reader, TABLE_LEFT, TABLE_threads, TABLE_traffic, TABLE_regions, TABLE_code_places);
        reader->unheld = flags & RUN_FOR_MERGE ? ALL_SERIES : BOTH_TIMELINES;
        reader->checks_late = flags & RUN_CHECK_LATE && !(flags & RUN_FOR_MERGE);
    }
    return true;
}

static void close_kept(void *fd)
{
    if (*(const int *)fd >= 0)
        close(*(const int *)fd);
}

static bool keep_open(struct reader *reader, struct stored *stored)
{
    int *fd = run_alloc(reader->run, 1, sizeof *fd);

    if (!fd || !arena_on_free(&reader->run->arena, close_kept, fd))
        return allocated(reader, NULL);
    stored->pages.fd = *fd = fcntl(reader->pages.fd, F_DUPFD_CLOEXEC, 0);
    reader->library->open_files++;
    reader->fault.cause = *fd < 0 ? errno : 0;
    return *fd >= 0;
}

static bool start_stored(struct reader *reader, const char *path, const struct stamp *stamp, bool keeps_open)
{
    struct stored *stored = arena_alloc(&reader->library->keeper.arena, sizeof *stored);
    const char *name = run_text(reader->run, path);

    if (!allocated(reader, stored) || !allocated(reader, name))
        return false;
    *stored = (struct stored){ reader->library, name, *stamp, reader->pages,
                               .world_size = reader->run->world_size };
    memcpy(stored->counts, reader->counts, sizeof stored->counts);
    reader->run->stored = stored;
    stored->pages.fd = -1;
    return !keeps_open || keep_open(reader, stored);
}

/* In the library, as each of 10,000 parts would leave a block of its own half empty. A join gives the memory
 * of the processes back, so they lie apart. */
static void *room_for(struct reader *reader, size_t count, size_t size, bool apart)
{
    void *room = arena_alloc(apart ? &reader->run->arena : &reader->library->keeper.arena, count * size);

    return allocated(reader, room) ? room : NULL;
}

static bool make_room(struct reader *reader, enum table_id id)
{
    struct stored *stored = reader->run->stored;
    const enum table_id owner = tables[id].owner;
    const size_t count = reader->counts[id];

    if (reader->uses[id] == TABLE_HELD)
        reader->uses[id] = reader->uses[owner];
    if (!count || reader->uses[id] == TABLE_SKIPPED)
        return true;
    if (reader->uses[id] == TABLE_HELD
        && !(reader->rows[id] = room_for(reader, count, tables[id].row_size, id == TABLE_processes)))
        return false;
    if (!stored || (reader->uses[id] == TABLE_HELD && id != TABLE_processes))
        return true;

    struct stored_table *table = stored->tables[id] = room_for(reader, 1, sizeof *table, false);
    if (!table)
        return false;
    table->layout = reader->layouts[id];
    if (count > UINT32_MAX)
        reader->is_scattered = true;
    if (reader->uses[id] == TABLE_HELD)
        return true;
    table->first = room_for(reader, reader->counts[owner] + 1, sizeof *table->first, false);
    return table->first != NULL;
}

static bool read_run(struct reader *reader, const char *path, const struct stamp *stamp, unsigned flags)
{
    if (!read_launch(reader, TABLE_COUNT))
        return false;
    reader->is_large_file = stamp->size >= LARGE_FILE_BYTES;
    const bool keeps_open =
        flags & FOR_OUTLINE || (reader->is_large_file && reader->library->open_files < MOST_OPEN_FILES);
    const bool is_large = keeps_open || reader->run->world_size > LARGE_RUN_RANKS;

    if (is_large && plan(reader, flags, keeps_open || flags & RUN_FILE_STAYS)
        && !start_stored(reader, path, stamp, keeps_open))
        return false;
    for (enum table_id id = TABLE_launch + 1; id < TABLE_COUNT; id++)
        if (!make_room(reader, id))
            return false;
    if (!reader_take_tables(reader, TABLE_launch + 1, TABLE_COUNT))
        return false;
    if (flags & FOR_OUTLINE)
        return !reader->is_scattered
               || fault_damage(&reader->fault, "rows were deleted or moved; `rankscope merge` mends that");
    if (!allocated(reader, run_index(reader->run) == 0 ? reader : NULL))
        return false;

    const char *fault = run_check(reader->run);
    return !fault || fault_damage(&reader->fault, "%s", fault);
}

static struct reader reader_of(int fd, const struct stamp *stamp, struct library *library)
{
    return (struct reader){ .library = library,
                            .format = (int)stamp->format,
                            .pages = { fd, (size_t)stamp->page_size, (size_t)stamp->usable_size,
                                       (size_t)stamp->size } };
}

/* Sets errno. */
static struct run *read_open_file(int fd, const char *path, const struct stamp *stamp, unsigned flags,
                                  struct library *library, struct error *err)
{
    struct reader reader = reader_of(fd, stamp, library);

    reader.with_xml = flags & RUN_WITH_XML;
    const bool sound = read_run(&reader, path, stamp, flags);
    const int cause = reader.fault.cause;

    cursor_close(&reader.cursor);
    if (sound && !reader.is_scattered)
        return reader.run;
    run_free(reader.run);
    if (sound)
        return read_open_file(fd, path, stamp, flags & RUN_WITH_XML, library, err);
    if (cause == EINVAL)
        error_set(err, "%s: damaged run: %s", path, reader.fault.text);
    else
        error_set(err, "%s: %s", path, cause == ENOMEM ? "out of memory while reading it" : strerror(cause));
    errno = cause;
    return NULL;
}

struct run *file_read_as(const char *path, unsigned flags, struct library *library, struct stamp *stamp,
                         struct error *err)
{
    const int fd = file_open(path, stamp, err);
    struct library *own = library || fd < 0 ? NULL : library_new();
    struct run *run = NULL;

    if (fd < 0)
        return NULL;
    int cause = EINVAL;

    if (stamp->format > RUN_FORMAT_VERSION) {
        error_set(err, "%s: format version %d is newer than this rankscope, which reads up to %d: upgrade it",
                  path, (int)stamp->format, RUN_FORMAT_VERSION);
    } else if (file_check_settled(path, stamp, err) == 0) {
        run = read_open_file(fd, path, stamp, flags, library ? library : own, err);
        cause = errno;
    }
    library_release(own);
    close(fd);
    errno = cause;
    return run;
}

struct run *file_read(const char *path, bool with_xml, struct error *err)
{
    struct stamp unused;
    return file_read_as(path, with_xml ? RUN_WITH_XML : 0, NULL, &unused, err);
}

struct run *file_read_outline(const char *path, struct stamp *stamp, struct error *err)
{
    return file_read_as(path, FOR_OUTLINE, NULL, stamp, err);
}

bool file_has_launch(const char *path, const char *launch)
{
    struct stamp stamp;
    struct error ignored;
    const int fd = file_open(path, &stamp, &ignored);

    if (fd < 0)
        return false;
    struct reader reader = reader_of(fd, &stamp, library_new());
    const bool same = read_launch(&reader, TABLE_launch + 1) && strcmp(reader.run->id, launch) == 0;

    cursor_close(&reader.cursor);
    library_release(reader.library);
    close(fd);
    run_free(reader.run);
    return same;
}
