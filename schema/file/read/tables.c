/* The walk over a file's tables. Those of a large file are shared among a few threads. Each thread writes
 * only its table's rows, and that table's array and count in the owning rows. */
#include "base/parallel.h"
#include "base/progress.h"
#include "schema/file/read/reader.h"
#include "schema/run/arena.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

_Static_assert((int)TABLE_COUNT <= (int)MOST_JOBS, "each table is a job");
enum { ROWS_PER_REPORT = 16384, OWNERS_AHEAD = 4 };

/* One thread's. */
struct worker {
    struct reader *reader;
    struct cursor *cursor, own_cursor;
    struct keeper *keeper, own_keeper, scratch;
    struct decoder decoder;
    char *left_row; /* where each row of a table that is left is checked */
    size_t owners;  /* of such a table: those whose first row is known */
    struct fault fault;
};

struct work {
    struct worker workers[MOST_THREADS];
    atomic_size_t fields_done;
    size_t fields;
};

bool reader_count_rows(struct reader *reader, enum table_id id)
{
    struct layout *layout = &reader->layouts[id];
    struct cursor *cursor = &reader->cursor;
    struct record row;

    if (!layout->root)
        return true;
    if (!cursor_open(cursor, reader->pages, layout->root) || !cursor_next(cursor, &row))
        return !cursor->cause || fault_of_cursor(&reader->fault, cursor, tables[id].name);
    layout->first_id = row.id;
    if (!cursor_last(cursor) || !cursor_next(cursor, &row))
        return fault_of_cursor(&reader->fault, cursor, tables[id].name);

    /* The ids tell it at once, unless they span more rows than the file has room for. */
    size_t *count = &reader->counts[id], span = (size_t)row.id - (size_t)layout->first_id;
    if (span < reader->pages.file_size / (layout->width + 4U))
        *count = span + 1;
    else if (cursor_seek(cursor, INT64_MIN))
        while (cursor_next(cursor, &row))
            ++*count;
    return !cursor->cause || fault_of_cursor(&reader->fault, cursor, tables[id].name);
}

static bool is_unheld(const struct reader *reader, const struct field *field)
{
    return reader->unheld >= (field->offset == offsetof(struct process, useful_permille) ? USEFUL_SERIES
                              : field->offset == offsetof(struct process, memory_kib)    ? BOTH_TIMELINES
                                                                                         : ALL_SERIES);
}

static void take_only_owner(struct decoder *decoder)
{
    size_t before = 0;

    while (before + 1 < decoder->width && decoder->fields[before].action != TAKE_OWNER)
        decoder->fields[before++].action = SKIP_FIELD;
    decoder->width = before + 1;
    decoder->is_older = false;
}

static void start_decoder(struct decoder *decoder, const struct reader *reader, enum table_id id)
{
    decoder_start(decoder, id, &reader->layouts[id], reader->format, reader->counts);
    for (struct field *field = decoder->fields; field < decoder->fields + decoder->width; field++) {
        if (id == TABLE_topologies && field->action == TAKE_TEXT && !reader->with_xml)
            field->action = SKIP_FIELD;
        if (id == TABLE_processes && field->action == TAKE_SERIES && is_unheld(reader, field))
            field->action = reader->checks_late ? COUNT_SERIES : CHECK_SERIES;
    }
    if (reader->checks_late && reader->uses[id] == TABLE_LEFT)
        take_only_owner(decoder);
}

/* NULL if the owner's table is not held. The next owners are asked for early, as each is a miss of the cache.
 */
static inline char *owner_row(const struct reader *reader, const struct table *table, size_t number)
{
    char *rows = reader->rows[table->owner];
    const size_t size = tables[table->owner].row_size;

    if (rows && number + OWNERS_AHEAD < reader->counts[table->owner])
        __builtin_prefetch(rows + (number + OWNERS_AHEAD) * size + table->count_offset, 1);
    return rows ? rows + number * size : NULL;
}

/* An owner's rows lie together, so that its array is a slice of the table's. */
static bool give_to_owner(char *owner, const struct table *table, char *row)
{
    size_t *count = (size_t *)(owner + table->count_offset);
    char *first;

    if (*count == 0)
        memcpy(owner + table->rows_offset, &row, sizeof row);
    memcpy(&first, owner + table->rows_offset, sizeof first);
    return first + *count * table->row_size == row && ++*count <= table->max_rows;
}

static bool leave_row(struct worker *worker, enum table_id id, size_t number, const char *row)
{
    struct reader *reader = worker->reader;
    const struct table *table = &tables[id];
    const size_t owner = (size_t)worker->decoder.owner;
    uint32_t *first = reader->run->stored->tables[id]->first;
    char *held = id == TABLE_processes ? NULL : owner_row(reader, table, owner);
    const char *fault =
        reader->checks_late ? NULL : stored_check(reader->run->stored, id, row, (const struct process *)held);

    if (fault)
        return fault_damage(&worker->fault, "%s", fault);
    if (owner + 1 < worker->owners)
        reader->is_scattered = true;
    while (worker->owners <= owner)
        first[worker->owners++] = (uint32_t)number;
    if (held)
        ++*(size_t *)(held + table->count_offset);
    return number - first[owner] < table->max_rows || reader->is_scattered
           || fault_in_row(&worker->fault, id, number, table->owner_column ? table->owner_column : "id");
}

static bool take_row(struct worker *worker, enum table_id id, size_t number, const struct record *record)
{
    struct reader *reader = worker->reader;
    const struct table *table = &tables[id];
    const struct decoder *decoder = &worker->decoder;
    const bool is_left = reader->uses[id] == TABLE_LEFT;

    if (number == reader->counts[id])
        return fault_in_row(&worker->fault, id, number, "id");
    if (is_left && worker->scratch.arena)
        arena_reuse(&worker->scratch.arena);
    char *row = is_left ? worker->left_row : reader->rows[id] + number * table->row_size;
    if (!decode_row(&worker->decoder, record, number, row, is_left ? &worker->scratch : worker->keeper,
                    &worker->fault))
        return false;
    if (table->has_id && decoder->id != (int64_t)number)
        return fault_in_row(&worker->fault, id, number, "id");
    if (id == TABLE_launch)
        return true;
    if (reader->run->stored && reader->run->stored->tables[id]
        && (uint64_t)record->id - (uint64_t)reader->layouts[id].first_id != number)
        reader->is_scattered = true;
    if (id == TABLE_processes) {
        ((struct process *)row)->stored = reader->run->stored;
        ((struct process *)row)->stored_row = (uint32_t)number;
    }

    const bool has_owner = (uint64_t)decoder->owner < reader->counts[table->owner];
    if (has_owner && is_left)
        return leave_row(worker, id, number, row);
    return (has_owner && give_to_owner(owner_row(reader, table, (size_t)decoder->owner), table, row))
           || fault_in_row(&worker->fault, id, number, table->owner_column ? table->owner_column : "id");
}

static bool take_rows(struct work *work, struct worker *worker, enum table_id id)
{
    const struct reader *reader = worker->reader;
    const size_t per_report = (size_t)ROWS_PER_REPORT * reader->layouts[id].width;
    struct record record;
    size_t taken = 0;

    start_decoder(&worker->decoder, reader, id);
    worker->owners = 0;
    if (cursor_open(worker->cursor, reader->pages, reader->layouts[id].root))
        while (cursor_next(worker->cursor, &record)) {
            if (!take_row(worker, id, taken, &record))
                return false;
            if (++taken % ROWS_PER_REPORT == 0)
                progress_show("reading the run", atomic_fetch_add(&work->fields_done, per_report),
                              work->fields);
        }
    if (worker->cursor->cause)
        return fault_of_cursor(&worker->fault, worker->cursor, tables[id].name);
    while (reader->uses[id] == TABLE_LEFT && worker->owners <= reader->counts[tables[id].owner])
        reader->run->stored->tables[id]->first[worker->owners++] = (uint32_t)taken;
    return !tables[id].has_id || taken == reader->counts[id]
           || fault_damage(&worker->fault, "table %s: rows are missing", tables[id].name);
}

static void take_table(void *context, unsigned id)
{
    struct work *work = context;
    struct worker *worker = &work->workers[parallel_thread()];
    struct keeper *keeper = worker->keeper;

    if (worker->fault.cause)
        return;
    if (!keeper->recent)
        keeper->recent = arena_alloc(&keeper->arena, RECENT_TEXTS_BYTES);
    worker->decoder.table = id;
    worker->left_row = calloc(1, tables[id].row_size);
    if (worker->left_row)
        take_rows(work, worker, id);
    else
        worker->fault.cause = ENOMEM;
    free(worker->left_row);
    arena_free(worker->scratch.arena);
    worker->scratch.arena = NULL;
}

bool reader_take_tables(struct reader *reader, enum table_id first, enum table_id end)
{
    struct work work = { 0 };
    struct jobs jobs = { .run = take_table, .context = &work };
    const struct worker *failed = NULL;

    for (enum table_id id = first; id < end; id++)
        if (reader->counts[id] && reader->uses[id] != TABLE_SKIPPED) {
            jobs.wanted |= UINT64_C(1) << id;
            work.fields += reader->counts[id] * reader->layouts[id].width;
        }
    for (struct worker *worker = work.workers; worker < work.workers + MOST_THREADS; worker++) {
        worker->reader = reader;
        worker->cursor = worker == work.workers ? &reader->cursor : &worker->own_cursor;
        worker->keeper = worker == work.workers ? &reader->library->keeper : &worker->own_keeper;
    }
    /* A thread that is left is checked against its process, which must then have been read. */
    parallel_run(&jobs, reader->is_large_file && reader->uses[TABLE_threads] != TABLE_LEFT);
    for (struct worker *worker = work.workers; worker < work.workers + MOST_THREADS; worker++) {
        cursor_close(&worker->own_cursor);
        arena_adopt(&reader->run->arena, worker->own_keeper.arena);
        if (worker->fault.cause && (!failed || worker->decoder.table < failed->decoder.table))
            failed = worker;
    }
    if (failed)
        reader->fault = failed->fault;
    return !failed;
}
