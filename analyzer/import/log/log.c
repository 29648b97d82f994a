#include "analyzer/import/log/log.h"

#include "analyzer/import/log/ranks.h"
#include "analyzer/import/log/readers/phrases.h"
#include "analyzer/import/log/readers/values.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RANGED_THREADS (1 << 24)

static int check_statement(struct job_log *log, struct source *source, const struct statement *said)
{
    size_t line = source->line_number;

    if (said->rank >= RUN_MAX_RANKS || said->size > RUN_MAX_RANKS)
        return source_fail(source, line, "a run holds at most %" PRId64 " ranks", RUN_MAX_RANKS);
    if (said->size != UNKNOWN && said->rank >= said->size)
        return source_fail(source, line, "there is no rank %" PRId64 " of %" PRId64 ": ranks count from 0",
                           said->rank, said->size);
    if (said->host && strlen(said->host) > SOURCE_MAX_HOST)
        return source_fail(source, line, "the host name is longer than %d bytes", SOURCE_MAX_HOST);
    if (said->cpu >= MAX_CPUS || said->pid > INT32_MAX)
        return source_fail(source, line, "the %s is too large", said->pid > INT32_MAX ? "pid" : "CPU number");
    if (said->last_thread != UNKNOWN
        && (said->last_thread < said->thread || said->last_thread >= MAX_CPUS
            || (log->ranged_threads += said->last_thread - said->thread) > MAX_RANGED_THREADS))
        return source_fail(source, line, "the range of threads is reversed, or makes too many");
    if (said->affinity && !log->cpulists)
        log->cpulists = cpulists_new();
    if (said->affinity && !cpulists_get(log->cpulists, said->affinity))
        return source_fail(source, line, "affinity %.60s is not a list of CPUs below %d", said->affinity,
                           MAX_CPUS);
    return 0;
}

static int add_statement(struct job_log *log, struct source *source, struct statement said)
{
    if (check_statement(log, source, &said) < 0)
        return said.voice < VOICE_HOSTLESS ? -1 : 0;
    if (said.size == UNKNOWN && said.voice == VOICE_PROGRAM && said.rank < log->size && said.rank != UNKNOWN)
        said.size = log->size;
    said.line = source->line_number;
    said.open_ended &= !source->line_ended;
    if (said.rank == UNKNOWN) {
        log->numbered = must_grow(log->numbered, log->numbered_count, sizeof *log->numbered);
        log->numbered[log->numbered_count++] = said;
    } else {
        log->said = must_grow(log->said, log->count, sizeof *log->said);
        log->said[log->count++] = said;
    }
    return 0;
}

/* Some programs name a rank and its host, and give each thread or GPU a line below that. */
static int add_below(struct job_log *log, struct source *source, struct statement said)
{
    struct statement *heading = &log->said[log->heading - 1];

    heading->voice = VOICE_PROGRAM;
    if (said.gpu_names && heading->gpu_names && strlen(heading->gpu_names) < SOURCE_MAX_LINE) {
        char *all = must_format("%s,%s", heading->gpu_names, said.gpu_names);

        heading->gpu_names = source_text(source, all, strlen(all));
        free(all);
    } else if (said.gpu_names) {
        heading->gpu_names = said.gpu_names;
    }
    said.gpu_names = said.gpu_numbers = NULL;
    said.rank = heading->rank;
    said.host = heading->host;
    said.voice = VOICE_PROGRAM;
    return said.affinity ? add_statement(log, source, said) : 0;
}

static bool is_below(const struct job_log *log, const struct statement *said, int64_t label, const char *text)
{
    const struct statement *heading = log->heading ? &log->said[log->heading - 1] : NULL;

    return heading && said->rank == UNKNOWN && !said->host && said->pid == UNKNOWN
           && (said->affinity || said->gpu_names) && (label == UNKNOWN || label == heading->rank)
           && (strchr(BLANKS, *text) || scan_text(text, "thread") || scan_text(text, "cores")
               || scan_text(text, "gpu"));
}

/* `text` is a line without its label, or a part of one. Sets `*heading` if the next line may add to it. */
static int read_phrases(struct job_log *log, struct source *source, int64_t label, const char *text,
                        bool ends_line, size_t *heading)
{
    struct statement said;
    int rc = 0;

    for (const char *at = text; rc == 0 && phrases_next(source, &at, &said);) {
        size_t before = log->count;

        said.open_ended &= ends_line;
        if (said.maybe_pid && label != UNKNOWN && label != said.rank) {
            said.pid = said.rank;
            said.rank = label;
            said.maybe_pid = false;
        }
        if (said.voice == VOICE_PROGRAM && strstr(text, "cpubind:")) /* PALS's mpiexec */
            said.voice = VOICE_CRAY;
        if (is_below(log, &said, label, text)) {
            *heading = log->heading;
            rc = add_below(log, source, said);
            continue;
        }
        if (said.rank == UNKNOWN && said.voice == VOICE_HOSTLESS) {
            if (said.host && said.affinity && !log->rankless_line)
                log->rankless_line = source->line_number;
            if ((said.rank = label) == UNKNOWN)
                continue;
            said.voice = said.host && said.affinity ? VOICE_PROGRAM : VOICE_HOSTLESS;
        }
        rc = add_statement(log, source, said);
        *heading = log->count > before && said.host ? log->count : 0;
    }
    return rc;
}

/* A rank that prints no newline runs into the next: "...on node1Hello from...". */
static int read_free_text(struct job_log *log, struct source *source)
{
    const char *text = source->line;
    int64_t label = read_label(&text);
    char *start = source->line + (text - source->line), *first = strstr(start, "Hello");
    struct statement said;
    size_t heading = 0;
    int rc = 0;

    if (!text[strspn(text, BLANKS)])
        return 0;
    if (label != UNKNOWN && read_lone_host(source, text, &said)) {
        said.rank = label;
        return add_statement(log, source, said);
    }
    for (char *next; start && rc == 0; start = first = next) {
        next = first ? strstr(first + 1, "Hello") : NULL;
        if (next)
            *next = '\0';
        rc = read_phrases(log, source, label, start, !next, &heading);
        if (next)
            *next = 'H';
    }
    log->heading = heading;
    return rc;
}

/* The titles of xthi, acheck and CSCS's affinity give the size of the job, so that ranks lost from the top
 * are noticed. */
static void read_title(struct job_log *log, const struct source *source)
{
    static const char *const titles[][2] = { { "mpi summary:", "ranks" },
                                             { "affinity test for", "mpi ranks" },
                                             { "there are", "mpi processes on" } };
    struct span size;

    if (!log->acheck_line && strstr(source->line, "OpenMP Affinity Checker"))
        log->acheck_line = source->line_number;
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++) {
        const char *at = scan_text(strcasestr(source->line, titles[i][0]), titles[i][0]);

        if (scan_text(scan_number(at, &size), titles[i][1]) && number_of(size) <= RUN_MAX_RANKS)
            log->size = number_of(size);
    }
}

int job_log_read_line(struct job_log *log, struct source *source)
{
    struct statement said = no_statement;
    bool replaces = false;
    enum reading reading = read_intel_mpi(source, &log->intel, &said, &replaces);

    if (reading == NOT_MINE)
        reading = read_open_mpi(source, &log->map_host, &said);
    if (reading == NOT_MINE)
        reading = read_masks(source, &said);
    if (reading == NOT_MINE)
        reading = read_acheck(source, &log->acheck, &said);
    if (reading == NOT_MINE)
        reading = read_plain_table(source, &log->table, &said);
    if (reading == NOT_MINE) {
        read_title(log, source);
        return read_free_text(log, source);
    }
    log->count -= replaces;
    log->heading = 0;
    return reading == STATED ? add_statement(log, source, said) : 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return order(((const struct statement *)a)->node_number, ((const struct statement *)b)->node_number);
}

static int name_numbered_nodes(struct job_log *log, struct source *source)
{
    log->numbered = must_grow(log->numbered, log->numbered_count, sizeof *log->numbered); /* never NULL */
    qsort(log->numbered, log->numbered_count, sizeof *log->numbered, compare_numbers);
    for (size_t i = 1; i < log->numbered_count; i++) {
        const struct statement *a = &log->numbered[i - 1], *b = &log->numbered[i];

        if (a->node_number == b->node_number && a->host != b->host)
            return source_fail(source, b->line, "node %" PRId64 " is %s, but %s on line %zu" ONE_LAUNCH,
                               b->node_number, b->host, a->host, a->line);
    }
    for (struct statement *said = log->said; said < log->said + log->count; said++) {
        if (said->host || said->voice == VOICE_HOSTLESS)
            continue;
        const struct statement *named =
            bsearch(said, log->numbered, log->numbered_count, sizeof *said, compare_numbers);

        if (!named)
            return source_fail(source, said->line,
                               "no line gives the host name of node %" PRId64 "; keep xthi's node summary",
                               said->node_number);
        said->host = named->host;
    }
    return 0;
}

/* A file that stops inside "node12" would put a rank on "node1", or on CPU 1 for "CPU 12". */
static int check_last_line(const struct job_log *log, struct source *source)
{
    const struct statement *last = &log->said[log->count - 1];
    bool met = false, longer = false;

    if (!last->open_ended || !last->host)
        return 0;
    for (const struct statement *said = log->said; said < last; said++) {
        met |= said->host == last->host;
        longer |= said->host && said->host != last->host
                  && strncmp(said->host, last->host, strlen(last->host)) == 0;
    }
    const char *bracket = strrchr(source->line, '('), *square = strrchr(source->line, '[');
    if ((longer && !met) || (bracket && !strchr(bracket, ')')) || (square && !strchr(square, ']')))
        return source_fail(
            source, last->line,
            "the file seems cut short here; delete the line, or end it with a newline if it is whole");
    return 0;
}

/* For text that is about binding, but from which no rank's host can be told. */
static int say_what_lacks(const struct job_log *log, struct source *source)
{
    if (log->acheck_line)
        return source_fail(
            source, log->acheck_line,
            "acheck's table of ranks is missing, or its columns are out of line; run it with -v");
    for (const struct statement *said = log->said; said < log->said + log->count; said++)
        if (said->affinity)
            return source_fail(source, said->line,
                               "gives the CPUs of rank %" PRId64 ", but no line gives a rank's host; "
                               "add the output of `srun -l hostname`, or its like",
                               said->rank);
    if (log->rankless_line)
        return source_fail(
            source, log->rankless_line,
            "gives a host and CPUs, but no rank; have the launcher label its lines, as `srun -l` does");
    return 1;
}

int job_log_finish(struct job_log *log, struct source *source)
{
    size_t placed = 0;

    for (size_t i = 0; i < log->count; i++)
        placed += log->said[i].voice != VOICE_HOSTLESS;
    if (!placed)
        return say_what_lacks(log, source);
    if (name_numbered_nodes(log, source) < 0 || check_last_line(log, source) < 0
        || statements_reconcile(log->said, &log->count, source) < 0)
        return -1;
    return make_ranks(log->said, log->count, source);
}

void job_log_clear(struct job_log *log)
{
    free(log->said);
    free(log->numbered);
    free(log->intel.cpus);
    cpulists_free(log->cpulists);
}
