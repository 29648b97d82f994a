/* The tables of Intel MPI and of acheck. */
#include "analyzer/import/log/readers/phrases.h"
#include "analyzer/import/log/readers/reports.h"
#include "analyzer/import/log/readers/values.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define INTEL_LIST DIGITS ",-{}"
#define INTEL_WRAP 80 /* characters of a list on one line */
#define INTEL_MAX_LIST (6 * MAX_CPUS)

/* Takes the next piece of a row's list of CPUs. Until a brace is closed, the CPUs are unknown. */
static void add_to_list(struct source *source, struct intel_table *table, const char *piece)
{
    size_t length = strspn(piece, INTEL_LIST);
    char *list = must_format("%s%.*s", table->cpus ? table->cpus : "", (int)length, piece);
    bool open = *list == '{' ? !strchr(list, '}') : length && piece[length - 1] == ',';
    struct span cpus = { 0 };

    scan_cpus(list, &cpus);
    table->row.affinity = open ? NULL : cpus_of(source, cpus);
    free(table->cpus);
    table->cpus = list;
    if ((!open && (*list == '{' || length < INTEL_WRAP)) || strlen(list) > INTEL_MAX_LIST) {
        free(list);
        table->cpus = NULL;
    }
}

/* "[0] MPI startup(): 3  4102  node1  {4,5,6,7}". Other tables follow the same prefix, and one of them, of
 * network cards, has the same form as this has for ranks that are not pinned. */
enum reading read_intel_mpi(struct source *source, struct intel_table *table, struct statement *out,
                            bool *replaces)
{
    const char *at = source->line;
    struct span rank, pid;

    read_label(&at);
    at += strspn(at, BLANKS);
    if (table->cpus && !at[strspn(at, INTEL_LIST BLANKS)]) {
        if (!*at)
            return PASSED_OVER;
        add_to_list(source, table, at);
        *out = table->row;
        *replaces = true;
        return STATED;
    }
    free(table->cpus);
    table->cpus = NULL;
    if (!(at = scan_text(strcasestr(source->line, "startup():"), "startup():")))
        return NOT_MINE;
    if (scan_text(at, "rank"))
        table->has_pids = scan_text(at, "rank pid node");
    at = scan_number(scan_number(at, &rank), &pid);
    if (!at || !strchr(BLANKS, *at) || !strchr(BLANKS, pid.text[-1]))
        return PASSED_OVER;
    at += strspn(at, BLANKS);

    struct span host = { at, strcspn(at, BLANKS) };
    at += host.length + strspn(at + host.length, BLANKS);
    if (!host.length || !in_word(*host.text)
        || !(table->has_pids || (*at && strchr(DIGITS "{", *at) && number_of(pid) > 1)))
        return PASSED_OVER;
    table->row = no_statement;
    table->row.rank = number_of(rank);
    table->row.pid = number_of(pid);
    table->row.host = text_of(source, host);
    table->row.voice = VOICE_INTEL_MPI;
    add_to_list(source, table, at);
    *out = table->row;
    return STATED;
}

/* Where a title ends, or 0. */
static size_t title_end(const char *line, const char *title)
{
    for (const char *at = line; (at = strcasestr(at, title)); at++)
        if ((at == line || at[-1] == ' ') && strchr(" ", at[strlen(title)]))
            return (size_t)(at - line) + strlen(title);
    return 0;
}

static bool read_acheck_titles(const char *line, struct acheck_table *table)
{
    const char *at = line;

    read_label(&at);
    if (!scan_text(at, "host rank") || !title_end(line, "thr") || !title_end(line, "mask"))
        return false;
    *table = (struct acheck_table){ .host_end = title_end(line, "host"),
                                    .rank_end = title_end(line, "rank"),
                                    .thread_end = title_end(line, "thr"),
                                    .cpu_end = title_end(line, "on-cpu"),
                                    .above = no_statement };
    if (title_end(line, "busid"))
        table->bus_start = title_end(line, "busid") - strlen("busid");
    return true;
}

/* The word that ends at a column, if one does. */
static struct span cell(const char *line, size_t end)
{
    size_t start = end;

    while (start && line[start - 1] != ' ')
        start--;
    return start < end && line[end] == ' ' ? (struct span){ line + start, end - start } : (struct span){ 0 };
}

/* "4 cpus 0-3", "1 cpu 7", or "cpu 7" in early versions. The count tells a list from a drawing of the mask.
 */
static const char *acheck_cpus(struct source *source, const char *line, const char *word)
{
    struct span list = { 0 },
                count = word[4] == 's' ? cell(line, (size_t)(word - line)) : (struct span){ "1", 1 };

    scan_cpus(word + 1 + strcspn(word + 1, BLANKS), &list);

    const char *text = cpus_of(source, list);
    hwloc_bitmap_t cpus = cpulist_parse(text);
    bool agrees = cpus && hwloc_bitmap_weight(cpus) == number_of(count);

    hwloc_bitmap_free(cpus);
    return agrees ? text : NULL;
}

enum reading read_acheck(struct source *source, struct acheck_table *table, struct statement *out)
{
    const char *line = source->line, *word;
    struct span buses = { 0 };

    if (read_acheck_titles(line, table))
        return PASSED_OVER;
    if (!table->thread_end || strlen(line) <= table->thread_end
        || !(word = strcasestr(line + table->thread_end, " cpu")))
        return NOT_MINE;

    struct span host = cell(line, table->host_end), rank = cell(line, table->rank_end),
                thread = cell(line, table->thread_end);
    if (!thread.text || strspn(thread.text, DIGITS) < thread.length
        || (rank.text && strspn(rank.text, DIGITS) < rank.length)
        || (!rank.text && (host.text || line[table->rank_end - 1] != ' ' || !table->above.host))
        || (!host.text && (line[table->host_end - 1] != ' ' || !table->above.host)))
        return NOT_MINE;
    out->host = host.text ? text_of(source, host) : table->above.host;
    out->rank = rank.text ? number_of(rank) : table->above.rank;
    out->thread = number_of(thread);
    out->affinity = acheck_cpus(source, line, word);
    if (table->cpu_end && line + table->cpu_end < word && has_digit(cell(line, table->cpu_end)))
        out->cpu = number_of(cell(line, table->cpu_end));
    if (table->bus_start && line + table->bus_start < word && line[table->bus_start] != ' '
        && scan_gpus(line + table->bus_start, true, &buses))
        out->gpu_names = gpus_of(source, (struct span){ buses.text, strcspn(buses.text, BLANKS) });
    table->above = *out;
    return STATED;
}
