#include "analyzer/import/log.h"

#include "analyzer/import/log_line.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ONE_LAUNCH "; if the file holds several launches, import each on its own"

struct log_entry {
    int64_t rank, size, thread, pid, cpu, node_number;
    const char *host, *affinity;
    size_t line;
    bool cut; /* the file stops right at the end of its last value */
};

struct numbered_node {
    int64_t number;
    const char *host;
    size_t line;
};

static int check_line(struct source *source, const struct log_line *seen)
{
    size_t line = source->line_number;

    if (seen->rank >= RUN_MAX_RANKS || seen->size > RUN_MAX_RANKS)
        return source_fail(source, line, "a run holds at most %" PRId64 " ranks", RUN_MAX_RANKS);
    if (seen->size != UNKNOWN && seen->rank >= seen->size)
        return source_fail(source, line, "there is no rank %" PRId64 " of %" PRId64 ": ranks count from 0",
                           seen->rank, seen->size);
    if (seen->host.length > SOURCE_MAX_HOST)
        return source_fail(source, line, "the host name is longer than %d bytes", SOURCE_MAX_HOST);
    if (seen->cpu >= MAX_CPUS || seen->pid > INT32_MAX)
        return source_fail(source, line, "the %s is too large", seen->pid > INT32_MAX ? "pid" : "CPU number");
    return 0;
}

static int add_line(struct job_log *log, struct source *source, const struct log_line *seen)
{
    if (seen->rank != UNKNOWN && log->deliberate && !seen->deliberate)
        return 0;
    if (check_line(source, seen) < 0)
        return seen->deliberate ? -1 : 0;

    const char *host = seen->host.text ? source_text(source, seen->host.text, seen->host.length) : NULL;
    if (seen->rank == UNKNOWN) {
        log->numbered = must_grow(log->numbered, log->numbered_count, sizeof *log->numbered);
        log->numbered[log->numbered_count++] =
            (struct numbered_node){ seen->node_number, host, source->line_number };
        return 0;
    }
    if (seen->deliberate && !log->deliberate)
        log->count = 0;
    log->deliberate = seen->deliberate;
    log->entries = must_grow(log->entries, log->count, sizeof *log->entries);
    log->entries[log->count++] = (struct log_entry){
        .rank = seen->rank,
        .size = seen->size,
        .thread = seen->thread,
        .pid = seen->pid,
        .cpu = seen->cpu,
        .node_number = seen->node_number,
        .host = host,
        .affinity =
            seen->affinity.text ? source_text(source, seen->affinity.text, seen->affinity.length) : NULL,
        .line = source->line_number,
        .cut = seen->open_ended && !source->line_ended,
    };
    const char *affinity = log->entries[log->count - 1].affinity;
    if (affinity && !log->cpulists)
        log->cpulists = cpulists_new();
    if (affinity && !cpulists_get(log->cpulists, affinity))
        return source_fail(source, source->line_number, "affinity %.60s is not a list of CPUs below %d",
                           affinity, MAX_CPUS);
    return 0;
}

/* A rank that prints no newline runs into the next: "...on node1Hello from...". */
int job_log_read_line(struct job_log *log, struct source *source)
{
    char *first = strstr(source->line, "Hello");
    int rc = 0;

    for (char *start = source->line, *next; start && rc == 0; start = first = next) {
        struct log_line seen;

        next = first ? strstr(first + 1, "Hello") : NULL;
        if (next)
            *next = '\0';
        for (const char *at = start; rc == 0 && log_line_next(&at, &seen);) {
            seen.open_ended &= !next;
            rc = add_line(log, source, &seen);
        }
        if (next)
            *next = 'H';
    }
    return rc;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_numbers(const void *a, const void *b)
{
    return order(((const struct numbered_node *)a)->number, ((const struct numbered_node *)b)->number);
}

static int name_numbered_nodes(struct job_log *log, struct source *source)
{
    log->numbered = must_grow(log->numbered, log->numbered_count, sizeof *log->numbered); /* never NULL */
    qsort(log->numbered, log->numbered_count, sizeof *log->numbered, compare_numbers);
    for (size_t i = 1; i < log->numbered_count; i++) {
        const struct numbered_node *a = &log->numbered[i - 1], *b = &log->numbered[i];
        if (a->number == b->number && a->host != b->host)
            return source_fail(source, b->line, "node %" PRId64 " is %s, but %s on line %zu" ONE_LAUNCH,
                               b->number, b->host, a->host, a->line);
    }
    for (struct log_entry *e = log->entries; e < log->entries + log->count; e++) {
        if (e->host)
            continue;
        const struct numbered_node key = { .number = e->node_number },
                                   *named = bsearch(&key, log->numbered, log->numbered_count, sizeof key,
                                                    compare_numbers);
        if (!named)
            return source_fail(source, e->line,
                               "no line gives the host name of node %" PRId64 "; keep xthi's node summary",
                               e->node_number);
        e->host = named->host;
    }
    return 0;
}

/* A file that stops inside "node12" would put a rank on "node1", or on CPU 1 for "CPU 12". */
static int check_last_line(const struct job_log *log, struct source *source)
{
    const struct log_entry *last = &log->entries[log->count - 1];
    bool met = false, longer = false;

    if (!last->cut)
        return 0;
    for (const struct log_entry *e = log->entries; e < last; e++) {
        met |= e->host == last->host;
        longer |= e->host != last->host && strncmp(e->host, last->host, strlen(last->host)) == 0;
    }
    const char *bracket = strrchr(source->line, '(');
    if ((longer && !met) || (bracket && !strchr(bracket, ')')))
        return source_fail(
            source, last->line,
            "the file seems cut short here; delete the line, or end it with a newline if it is whole");
    return 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct log_entry *a = left, *b = right;

    if (a->rank != b->rank)
        return order(a->rank, b->rank);
    return a->thread != b->thread ? order(a->thread, b->thread) : order((int64_t)a->line, (int64_t)b->line);
}

static int find_size(const struct job_log *log, struct source *source)
{
    const struct log_entry *stated = NULL, *highest = &log->entries[log->count - 1];

    for (const struct log_entry *e = log->entries; e <= highest; e++) {
        if (stated && e->size != UNKNOWN && e->size != stated->size)
            return source_fail(source, e->line,
                               "the job has %" PRId64 " ranks, but %" PRId64 " on line %zu" ONE_LAUNCH,
                               e->size, stated->size, stated->line);
        if (e->size != UNKNOWN)
            stated = e;
    }
    if (stated && highest->rank >= stated->size)
        return source_fail(source, highest->line,
                           "rank %" PRId64 ", but the job has %" PRId64 " ranks on line %zu" ONE_LAUNCH,
                           highest->rank, stated->size, stated->line);
    source->run->world_size = stated ? stated->size : highest->rank + 1;
    return 0;
}

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct node *)a)->host, ((const struct node *)b)->host);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Leaves the nodes in the order of their names. */
static void make_nodes(const struct job_log *log, struct source *source)
{
    const char **hosts = must_calloc(log->count, sizeof *hosts);
    struct run *run = source->run;

    for (size_t i = 0; i < log->count; i++)
        hosts[i] = log->entries[i].host;
    qsort(hosts, log->count, sizeof *hosts, compare_texts);
    for (size_t i = 0; i < log->count; i++)
        if (i == 0 || hosts[i] != hosts[run->node_count - 1])
            hosts[run->node_count++] = hosts[i];
    run->nodes = source_alloc(source, run->node_count, sizeof *run->nodes);
    for (size_t i = 0; i < run->node_count; i++) {
        run->nodes[i] = blank_node;
        run->nodes[i].host = hosts[i];
    }
    free(hosts);
}

/* A line with no thread number speaks of the main thread. */
static int add_thread(struct source *source, struct process *p, const struct log_entry *e, bool new_thread)
{
    if (new_thread)
        p->threads[p->thread_count++] = blank_thread;

    struct thread *thread = &p->threads[p->thread_count - 1];
    thread->role = e->thread > 0 ? ROLE_OPENMP : ROLE_MAIN;
    if (e->affinity && thread->affinity && thread->affinity != e->affinity)
        return source_fail(source, e->line,
                           "rank %" PRId64 " has affinity %s, but %s on another line" ONE_LAUNCH, e->rank,
                           e->affinity, thread->affinity);
    if (e->affinity)
        thread->affinity = e->affinity;
    if (e->cpu != UNKNOWN) {
        char cpu[24];
        thread->seen_cpus = source_text(source, cpu, (size_t)snprintf(cpu, sizeof cpu, "%" PRId64, e->cpu));
    }
    if (thread->role == ROLE_MAIN)
        p->affinity = thread->affinity;
    return 0;
}

static int make_process(struct source *source, const struct log_entry *first, const struct log_entry *end)
{
    struct run *run = source->run;
    struct process *p = &run->processes[run->process_count++];
    const struct node key = { .host = first->host },
                      *node = bsearch(&key, run->nodes, run->node_count, sizeof key, compare_hosts);

    *p = blank_process;
    p->rank = first->rank;
    p->node = node - run->nodes;
    for (const struct log_entry *e = first; e < end; e++) {
        if (e->host != first->host)
            return source_fail(source, e->line, "rank %" PRId64 " is on %s, but on %s on line %zu" ONE_LAUNCH,
                               e->rank, e->host, first->host, first->line);
        if (e->pid != UNKNOWN)
            p->pid = e->pid;
        if (e->thread == UNKNOWN && !e->affinity && e->cpu == UNKNOWN)
            continue;
        if (!p->threads)
            p->threads = source_alloc(source, (size_t)(end - e), sizeof *p->threads);
        if (add_thread(source, p, e, p->thread_count == 0 || (e->thread > 0 && e->thread != e[-1].thread))
            < 0)
            return -1;
    }
    return 0;
}

int job_log_finish(struct job_log *log, struct source *source)
{
    struct run *run = source->run;
    const struct log_entry *end = log->entries + log->count;
    size_t ranks = 1;

    if (name_numbered_nodes(log, source) < 0 || check_last_line(log, source) < 0)
        return -1;
    qsort(log->entries, log->count, sizeof *log->entries, compare_entries);
    if (find_size(log, source) < 0)
        return -1;
    make_nodes(log, source);
    for (size_t i = 1; i < log->count; i++)
        ranks += log->entries[i].rank != log->entries[i - 1].rank;
    run->source = SOURCE_PLACEMENT_LOG;
    run->processes = source_alloc(source, ranks, sizeof *run->processes);
    for (const struct log_entry *first = log->entries, *next = first; first < end; first = next) {
        while (next < end && next->rank == first->rank)
            next++;
        if (make_process(source, first, next) < 0)
            return -1;
    }
    if ((int64_t)ranks < run->world_size)
        source_doubt(source, 0,
                     "only %zu of %" PRId64
                     " ranks say where they ran, so the run is incomplete; is the file cut short?",
                     ranks, run->world_size);
    return 0;
}

void job_log_clear(struct job_log *log)
{
    free(log->entries);
    free(log->numbered);
    cpulists_free(log->cpulists);
}
