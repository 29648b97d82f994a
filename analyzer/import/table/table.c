#include "analyzer/import/table/table.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define WHOLE_TABLE "; expand every row of the table, then copy all of it"

/* Times are shown to 0.01 s, so each may be off by just under half of that. */
#define ROUNDING_NS INT64_C(4999999)

int topology_table_read_line(struct topology_table *table, struct source *source)
{
    struct table_row row;

    if (table->row_count == 0)
        table_header_read_line(&table->header, source);
    struct table_columns columns;
    if (table_columns_read(&columns, source->line)) {
        if (table->row_count == 0) /* a printed table repeats its titles on each page */
            table->columns = columns;
        table->begun = true;
        return 0;
    }
    enum row_reading reading = table_row_read(&row, &table->columns, source);
    if (reading != GOOD_ROW)
        return reading == BAD_ROW && table->begun ? -1 : 0;
    /* Without its titles a table shows by a node's row, as "Process 3 4 1.5" could be a program's output. */
    if (!table->begun && row.level != ROW_NODE)
        return 0;
    table->begun = true;

    int above = table->row_count > 0 ? (int)table->rows[table->row_count - 1].level : -1;
    if ((int)row.level > above + 1)
        return source_fail(source, row.line, "a %s row with no %s row above it" WHOLE_TABLE,
                           row_level_names[row.level], row_level_names[row.level - 1]);
    if (++table->of_level[row.level] > RUN_MAX_RANKS)
        return source_fail(source, row.line, "more than %" PRId64 " %s rows", RUN_MAX_RANKS,
                           row_level_names[row.level]);
    table->rows = must_grow(table->rows, table->row_count, sizeof row);
    table->rows[table->row_count++] = row;
    return 0;
}

static int check_count(struct source *source, const struct table_row *row, const char *what, int64_t stated,
                       int64_t listed)
{
    if (listed == stated && listed > 0)
        return 0;
    return source_fail(source, row->line,
                       "the %s row counts %" PRId64 " %s, but the file lists %" PRId64 "%s",
                       row_level_names[row->level], stated, what, listed, listed < stated ? WHOLE_TABLE : "");
}

/* A node or process states what lies below it, which shows rows that were lost. */
static int check_rows_below(struct source *source, const struct table_row *row, const struct table_row *end,
                            bool *doubted)
{
    int64_t listed[ROW_LEVELS] = { 0 }, longest_ns = 0;

    for (const struct table_row *below = row + 1; below < end && below->level > row->level; below++) {
        listed[below->level]++;
        if (below->level == ROW_THREAD && below->time_ns > longest_ns)
            longest_ns = below->time_ns;
    }
    if ((row->level == ROW_NODE
         && check_count(source, row, "processes", row->processes, listed[ROW_PROCESS]) < 0)
        || check_count(source, row, "threads", row->threads, listed[ROW_THREAD]) < 0)
        return -1;
    if (llabs(longest_ns - row->time_ns) > ROUNDING_NS && !*doubted) {
        source_doubt(
            source, row->line,
            "the row's time is not that of its busiest thread, which reports will show in its place");
        *doubted = true;
    }
    return 0;
}

static int check_header(struct source *source, const char *stated, const char *what, size_t listed)
{
    long long count = stated ? strtoll(stated, NULL, 10) : 0;

    if (count <= 0 || (size_t)count == listed)
        return 0;
    if ((size_t)count > listed)
        return source_fail(source, 0, "the header counts %lld %s, but the file lists %zu" WHOLE_TABLE, count,
                           what, listed);
    /* Launchers and wrapper scripts are observed too. */
    source_doubt(source, 0, "the header counts %lld %s; all %zu that the table lists are imported", count,
                 what, listed);
    return 0;
}

struct row_key {
    const char *host;
    int64_t pid; /* UNKNOWN for the node itself */
    size_t line;
};

static int compare_keys(const void *left, const void *right)
{
    const struct row_key *a = left, *b = right;
    return a->host != b->host ? strcmp(a->host, b->host) : (a->pid > b->pid) - (a->pid < b->pid);
}

static int check_repeats(const struct topology_table *table, struct source *source)
{
    struct row_key *keys = must_calloc(table->row_count, sizeof *keys);
    size_t count = 0;
    int rc = 0;

    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++)
        if (row->level != ROW_THREAD) {
            keys[count] =
                (struct row_key){ row->host ? row->host : keys[count - 1].host, row->id, row->line };
            count++;
        }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count && rc == 0; i++)
        if (compare_keys(&keys[i - 1], &keys[i]) == 0)
            rc = source_fail(source, keys[i].line, "the same %s as on line %zu; import one table at a time",
                             keys[i].pid == UNKNOWN ? "node" : "process", keys[i - 1].line);
    free(keys);
    return rc;
}

static int check_table(const struct topology_table *table, struct source *source)
{
    const struct table_row *end = table->rows + table->row_count;
    bool doubted = false;

    for (const struct table_row *row = table->rows; row < end; row++)
        if (row->level != ROW_THREAD && check_rows_below(source, row, end, &doubted) < 0)
            return -1;
    if (check_repeats(table, source) < 0
        || check_header(source, table->header.fields[HEADER_NODES], "nodes", table->of_level[ROW_NODE]) < 0)
        return -1;
    return check_header(source, table->header.fields[HEADER_PROCESSES], "processes",
                        table->of_level[ROW_PROCESS]);
}

static int64_t process_span_ns(const struct table_row *thread)
{
    return thread->start_ns + thread->elapsed_ns + thread->before_end_ns;
}

/* How many of a thread's three figures may have been rounded up: none that reads 0. */
static int64_t roundable(const struct table_row *thread)
{
    return (thread->start_ns > ROUNDING_NS) + (thread->elapsed_ns > ROUNDING_NS)
           + (thread->before_end_ns > ROUNDING_NS);
}

/* Each thread's Start + Elapsed + End is its process's life, but for rounding. Finds a life that fits all. */
static int64_t fit_process_end(const struct table_row *threads, size_t count, bool *fits)
{
    int64_t low = 0, high = INT64_MAX, first = process_span_ns(threads), longest = 0;

    for (const struct table_row *t = threads; t < threads + count; t++) {
        int64_t span = process_span_ns(t);
        low = MAX(low, span - roundable(t) * ROUNDING_NS);
        high = MIN(high, span + 3 * ROUNDING_NS);
        longest = MAX(longest, span);
    }
    *fits = low <= high;
    if (!*fits)
        return longest;
    return low <= first && first <= high ? first : low + (high - low) / 2;
}

/* Spreads the thread's distance from the process's life over its figures, so each rounds to what was read. */
static void place_thread(struct thread *thread, const struct table_row *row, int64_t process_end_ns,
                         bool fits)
{
    int64_t gap = fits ? process_end_ns - process_span_ns(row) : 0;
    int64_t share = gap >= 0 ? gap / 3 : gap / MAX(roundable(row), 1);

    thread->start_ns = row->start_ns + (share > 0 || row->start_ns > ROUNDING_NS ? share : 0);
    thread->end_ns =
        thread->start_ns + row->elapsed_ns + (share > 0 || row->elapsed_ns > ROUNDING_NS ? share : 0);
    thread->end_ns = MIN(thread->end_ns, process_end_ns);
    thread->start_ns = MIN(thread->start_ns, thread->end_ns);
}

/* Returns false if the threads disagree on how long the process lived. */
static bool fill_process(struct process *p, struct source *source, const struct table_row *row)
{
    const struct table_row *rows = row + 1;
    bool fits = true;

    p->pid = row->id;
    p->thread_count = (size_t)row->threads;
    p->threads = source_alloc(source, p->thread_count, sizeof *p->threads);
    if (rows->elapsed_ns != UNKNOWN)
        p->end_ns = fit_process_end(rows, p->thread_count, &fits);
    for (size_t i = 0; i < p->thread_count; i++) {
        struct thread thread = blank_thread;

        thread.tid = rows[i].id;
        thread.role = ROLE_OTHER;
        thread.cpu_ns = rows[i].time_ns;
        if (p->end_ns != UNKNOWN)
            place_thread(&thread, &rows[i], p->end_ns, fits);
        p->threads[i] = thread;
        if (thread.tid == p->pid && p->threads[0].role != ROLE_MAIN) {
            memmove(p->threads + 1, p->threads, i * sizeof thread);
            p->threads[0] = thread;
            p->threads[0].role = ROLE_MAIN;
        }
    }
    return fits;
}

int topology_table_finish(struct topology_table *table, struct source *source)
{
    struct run *run = source->run;
    bool doubted = false;

    if (table->row_count == 0)
        return source_fail(source, 0, "the table has its titles but no rows" WHOLE_TABLE);
    if (check_table(table, source) < 0)
        return -1;
    table_header_store(&table->header, source);
    run->source = SOURCE_TOPOLOGY_TABLE;
    run->world_size = (int64_t)table->of_level[ROW_PROCESS];
    run->nodes = source_alloc(source, table->of_level[ROW_NODE], sizeof *run->nodes);
    run->processes = source_alloc(source, table->of_level[ROW_PROCESS], sizeof *run->processes);
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->level == ROW_NODE) {
            run->nodes[run->node_count] = blank_node;
            run->nodes[run->node_count++].host = row->host;
        } else if (row->level == ROW_PROCESS) {
            struct process *p = &run->processes[run->process_count++];

            *p = blank_process;
            p->node = (int64_t)run->node_count - 1;
            if (!fill_process(p, source, row) && !doubted) {
                source_doubt(source, row->line,
                             "Start + Elapsed + End differs between the threads of this process; reports "
                             "measure End from the largest");
                doubted = true;
            }
        }
    }
    return 0;
}

void topology_table_clear(struct topology_table *table)
{
    free(table->rows);
}
