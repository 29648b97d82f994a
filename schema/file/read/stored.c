#include "schema/file/read/stored.h"

#include "schema/run/arena.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Reads one table of one file at a time. */
struct fetcher {
    const struct stored *stored; /* NULL before the first use, and after a failure */
    struct cursor cursor;
    struct decoder decoder;
    struct keeper scratch; /* holds `rows` */
    const char *rows;      /* NULL, or those of `owner` */
    size_t owner;
    uint32_t series[TIMELINE_STEPS];
};

static _Thread_local struct error failure;

static void fetcher_free(struct fetcher *fetcher)
{
    if (fetcher) {
        cursor_close(&fetcher->cursor);
        arena_free(fetcher->scratch.arena);
    }
    free(fetcher);
}

struct library *library_new(void)
{
    struct library *library = calloc(1, sizeof *library);

    if (!library)
        return NULL;
    library->users = 1;
    library->fd = -1;
    library->keeper.recent = arena_alloc(&library->keeper.arena, RECENT_TEXTS_BYTES);
    if (library->keeper.recent)
        return library;
    library_release(library);
    return NULL;
}

void library_release(struct library *library)
{
    if (!library || --library->users)
        return;
    for (size_t thread = 0; thread < MOST_THREADS; thread++)
        for (enum table_id id = 0; id < TABLE_COUNT; id++)
            fetcher_free(library->fetchers[thread][id]);
    if (library->fd >= 0)
        close(library->fd);
    arena_free(library->keeper.arena);
    free(library);
}

static void give_back(void *library)
{
    library_release(library);
}

bool library_lend(struct library *library, struct run *run)
{
    const bool lent = arena_on_free(&run->arena, give_back, library);

    library->users += lent;
    return lent;
}

const char *stored_failure(void)
{
    return failure.text;
}

static bool fail(const struct stored *stored, enum table_id id, int cause)
{
    struct fetcher *fetcher = stored->library->fetchers[parallel_thread()][id];

    if (fetcher)
        fetcher->stored = NULL;
    error_set(&failure, "%s: %s", stored->path,
              cause == ENOMEM            ? "out of memory while reading it"
              : cause && cause != EINVAL ? strerror(cause)
                                         : "it changed while it was read");
    return false;
}

static bool fail_for(const struct stored *stored, enum table_id id, const struct fault *fault)
{
    fail(stored, id, fault->cause);
    if (fault->cause == EINVAL)
        error_set(&failure, "%s: damaged run: %s", stored->path, fault->text);
    return false;
}

/* A merge has more parts than it may keep open. Returns -1, with errno, on failure. */
static int descriptor_of(const struct stored *stored)
{
    struct library *library = stored->library;
    struct stamp stamp;

    if (stored->pages.fd >= 0 || library->opened == stored)
        return stored->pages.fd >= 0 ? stored->pages.fd : library->fd;
    if (library->fd >= 0)
        close(library->fd);
    library->opened = NULL;
    library->fd = file_open(stored->path, &stamp, &failure);
    if (library->fd < 0)
        return -1;
    if (memcmp(&stamp, &stored->stamp, sizeof stamp) == 0)
        library->opened = stored;
    errno = EINVAL;
    return library->opened ? library->fd : -1;
}

static struct fetcher *fetcher_of(const struct stored *stored, enum table_id id)
{
    struct fetcher **fetcher = &stored->library->fetchers[parallel_thread()][id];
    const struct layout *layout = &stored->tables[id]->layout;
    struct pages pages = stored->pages;

    if ((pages.fd = descriptor_of(stored)) < 0 || (!*fetcher && !(*fetcher = calloc(1, sizeof **fetcher))))
        return fail(stored, id, errno), NULL;
    (*fetcher)->cursor.pages.fd = pages.fd;
    if ((*fetcher)->stored == stored)
        return *fetcher;
    if (!cursor_open(&(*fetcher)->cursor, pages, layout->root))
        return fail(stored, id, (*fetcher)->cursor.cause), NULL;
    struct decoder *decoder = &(*fetcher)->decoder;

    decoder_start(decoder, id, layout, (int)stored->stamp.format, stored->counts);
    for (size_t i = 0; id == TABLE_processes && i < decoder->width; i++)
        if (decoder->fields[i].action == TAKE_SERIES)
            decoder->fields[i].action = SKIP_FIELD;
    (*fetcher)->stored = stored;
    (*fetcher)->rows = NULL;
    return *fetcher;
}

static inline bool read_record(struct fetcher *fetcher, enum table_id id, size_t number,
                               struct record *record)
{
    struct cursor *cursor = &fetcher->cursor;
    const int64_t wanted = fetcher->stored->tables[id]->layout.first_id + (int64_t)number;

    return ((cursor->lowest_id == wanted || cursor_seek(cursor, wanted)) && cursor_next(cursor, record)
            && record->id == wanted)
           || fail(fetcher->stored, id, cursor->cause);
}

const char *stored_check(const struct stored *stored, enum table_id id, const void *row,
                         const struct process *owner)
{
    return id == TABLE_traffic            ? check_traffic(row, stored->world_size)
           : id == TABLE_profiles         ? check_profile(row, stored->counts[TABLE_code_places])
           : id == TABLE_threads && owner ? check_thread(row, owner)
                                          : NULL;
}

static bool decode_rows(struct fetcher *fetcher, enum table_id id, size_t first, size_t count, char *row,
                        struct keeper *keeper)
{
    const struct stored *stored = fetcher->stored;
    struct record record;
    struct fault fault;

    for (size_t number = first; number < first + count; number++, row += tables[id].row_size) {
        if (!read_record(fetcher, id, number, &record))
            return false;
        if (!decode_row(&fetcher->decoder, &record, number, row, keeper, &fault))
            return fail_for(stored, id, &fault);
        const char *reason = stored_check(stored, id, row, NULL);
        if (reason) {
            fault_damage(&fault, "%s", reason);
            return fail_for(stored, id, &fault);
        }
        if (stored->is_renumbered)
            table_renumber_row(id, row, stored->numbers);
    }
    return true;
}

static void *fetch(struct fetcher *fetcher, enum table_id id, size_t first, size_t count,
                   struct keeper *keeper)
{
    char *rows = arena_alloc(&keeper->arena, count * tables[id].row_size);

    if (!rows)
        fail(fetcher->stored, id, ENOMEM);
    return rows && decode_rows(fetcher, id, first, count, rows, keeper) ? rows : NULL;
}

static bool decode_owned(const struct stored *stored, enum table_id id, size_t owner, char *row,
                         struct keeper *keeper)
{
    const uint32_t *first = stored->tables[id]->first + owner;
    const size_t count = first[1] - first[0];
    const void *rows = stored_decode(stored, id, *first, count, keeper);

    memcpy(row + tables[id].rows_offset, &rows, sizeof rows);
    memcpy(row + tables[id].count_offset, &count, sizeof count);
    return rows != NULL;
}

void *stored_decode(const struct stored *stored, enum table_id id, size_t first, size_t count,
                    struct keeper *keeper)
{
    struct fetcher *fetcher = fetcher_of(stored, id);
    char *rows = fetcher ? fetch(fetcher, id, first, count, keeper) : NULL;

    for (enum table_id owned = id + 1; rows && tables[id].has_id && owned < TABLE_COUNT; owned++)
        for (size_t i = 0; tables[owned].owner == id && stored->tables[owned] && i < count; i++)
            if (!decode_owned(stored, owned, first + i, rows + i * tables[id].row_size, keeper))
                return NULL;
    return rows;
}

const void *stored_rows(const struct stored *stored, enum table_id id, size_t owner)
{
    const uint32_t *first = stored->tables[id]->first + owner;
    struct fetcher *fetcher = fetcher_of(stored, id);

    if (fetcher && (!fetcher->rows || fetcher->owner != owner)) {
        arena_reuse(&fetcher->scratch.arena);
        fetcher->rows = fetch(fetcher, id, first[0], first[1] - first[0], &fetcher->scratch);
        fetcher->owner = owner;
    }
    return fetcher ? fetcher->rows : NULL;
}

const uint32_t *stored_series(const struct process *p, const struct series *series)
{
    const size_t offset = (size_t)((const char *)series - (const char *)p);
    struct fetcher *fetcher = fetcher_of(p->stored, TABLE_processes);
    struct record record;

    if (!fetcher || !read_record(fetcher, TABLE_processes, p->stored_row, &record))
        return NULL;
    const struct field *field = fetcher->decoder.fields;
    for (; !field->column || field->offset != offset; field++)
        record_take(&record);
    if (decode_series(record_take(&record), (uint64_t)field->max, fetcher->series) == series->count)
        return fetcher->series;
    struct fault fault;

    fault_in_row(&fault, TABLE_processes, p->stored_row, field->column->name);
    return fail_for(p->stored, TABLE_processes, &fault), NULL;
}

/* An analysis cannot go on without the rows, as it cannot without memory. */
static const void *or_exit(const void *fetched)
{
    if (!fetched) {
        fprintf(stderr, "rankscope: %s\n", failure.text);
        exit(2);
    }
    return fetched;
}

static const void *rows_of(const struct process *p, enum table_id id, const void *held, size_t count)
{
    return held || !count ? held : or_exit(stored_rows(p->stored, id, p->stored_row));
}

const struct call *process_calls(const struct process *p)
{
    return rows_of(p, TABLE_calls, p->calls, p->call_count);
}

const struct path_time *process_path_times(const struct process *p)
{
    return rows_of(p, TABLE_path_times, p->path_times, p->path_time_count);
}

const struct profile *process_profiles(const struct process *p)
{
    return rows_of(p, TABLE_profiles, p->profiles, p->profile_count);
}

const uint32_t *process_series(const struct process *p, const struct series *series)
{
    return series->values || !series->count ? series->values : or_exit(stored_series(p, series));
}

bool run_renumber(struct run *run, enum table_id indexed, const int64_t *numbers)
{
    struct stored *stored = run->stored;

    table_renumber(run, indexed, numbers);
    if (!stored)
        return true;
    int64_t *kept = run_alloc(run, stored->counts[indexed], sizeof *kept);
    if (kept)
        stored->numbers[indexed] = memcpy(kept, numbers, stored->counts[indexed] * sizeof *kept);
    stored->is_renumbered = true;
    return kept != NULL;
}
