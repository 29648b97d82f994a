/* Open MPI counts cores in hwloc's logical order, and its output does not say how the kernel numbers them. So
 * they are kept as words, and never as a list of CPUs. The pid in "[host:pid]" is that of its daemon. */
#include "analyzer/import/log/readers/reports.h"
#include "analyzer/import/log/readers/values.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "launchers/common/words.h"

#include <stdlib.h>
#include <string.h>

#define NOT_BOUND "not bound"

static void add_socket(char **words, int64_t socket, const char *unit, const char *list)
{
    char *more = must_format("%ssocket %d, %s%s %s", *words ? " " : "", (int)socket, unit,
                             list[strspn(list, DIGITS)] ? "s" : "", list);

    list_append(words, ';', more);
    free(more);
}

/* Up to version 4 there is a drawing, "[BB/..][../..]", which is whole even where the list before it was cut
 * short. Returns NULL if there is none. */
static char *read_drawing(const char *at)
{
    const char *start = strchr(at, ':') ? strchr(strchr(at, ':'), '[') : NULL;
    size_t length = start ? strspn(start, "[]Bb./~ ") : 0;
    bool threads = start && (memmem(start, length, "B.", 2) || memmem(start, length, ".B", 2));
    struct ranges slots = { .limit = RANKLIST_WHOLE };
    int64_t socket = 0, slot = 0;
    char *words = NULL;

    while (length && start[length - 1] == ' ')
        length--;
    if (!length || start[length - 1] != ']')
        return NULL;
    for (at = start; at < start + length; at++) {
        if (!strchr("Bb.~", *at) && *at != ']')
            continue;
        if (*at == ']') {
            char *list = ranges_finish(&slots);

            if (*list)
                add_socket(&words, socket, threads ? "hardware thread" : "core", list);
            free(list);
            slots = (struct ranges){ .limit = RANKLIST_WHOLE };
            socket++;
        } else if (threads || !strchr("Bb.~", at[1])) {
            if (strchr("Bb", *at))
                ranges_add(&slots, slot, slot + 1);
            slot++;
        }
    }
    return words;
}

/* Version 5 has "package[0][core:L0-3]" for each socket. Only "hwt:P" gives the kernel's numbers. */
static char *read_packages(struct source *source, const char *at, struct statement *out)
{
    char *words = NULL, *cpus = NULL;
    struct span socket, list;

    while ((at = scan_text(scan_number(scan_text(at, "package"), &socket), "]["))) {
        const char *threads = scan_text(at, "hwt:"), *kernel = scan_text(threads, "p");

        at = threads ? threads : scan_text(at, "core:");
        if (!at || !(at = scan_text(scan_cpus(at + strspn(at, "LPlp"), &list), "]")))
            break;
        const char *plain = cpus_of(source, list);

        add_socket(&words, number_of(socket), threads ? "hardware thread" : "core", plain ? plain : "");
        if (kernel && plain)
            list_append(&cpus, ',', plain);
    }
    out->affinity = cpus ? cpus_of(source, (struct span){ cpus, strlen(cpus) }) : NULL;
    free(cpus);
    return words;
}

static void read_binding(struct source *source, const char *at, struct statement *out)
{
    char *words = scan_text(at, "package") ? read_packages(source, at, out) : read_drawing(at);
    const char *text = scan_text(at, "unbound") ? NOT_BOUND : words;

    out->bound_to = text ? source_text(source, text, strlen(text)) : NULL;
    free(words);
}

/* "[node1:4101] MCW rank 0 bound to ...", or "... is not bound". Version 5 leaves out "MCW". */
static bool read_report(struct source *source, const char *open, struct statement *out)
{
    struct span host = { open + 1, strcspn(open + 1, ":[] \t") }, rank;
    const char *at = host.text + host.length;

    at = scan_text(at + (*at == ':' ? 1 + strspn(at + 1, DIGITS) : 0), "]");
    at = scan_text(at, "mcw") ? scan_text(at, "mcw") : at;
    at = scan_number(scan_text(at, "rank"), &rank);
    if (strspn(host.text, DIGITS ",") >= host.length)
        return false;
    if (scan_text(at, "bound to"))
        read_binding(source, scan_text(at, "bound to"), out);
    else if (scan_text(at, "is not bound"))
        read_binding(source, "unbound", out);
    else
        return false;
    out->rank = number_of(rank);
    out->host = text_of(source, host);
    out->voice = VOICE_OPEN_MPI;
    return true;
}

enum reading read_open_mpi(struct source *source, const char **map_host, struct statement *out)
{
    const char *line = source->line, *at = scan_text(strcasestr(line, "data for node:"), "data for node:");
    struct span rank;

    if (at) {
        at += strspn(at, BLANKS);
        *map_host = *at ? source_text(source, at, strcspn(at, BLANKS)) : NULL;
        return PASSED_OVER;
    }
    at = *map_host ? strcasestr(line, "process rank:") : NULL;
    if (at && strcasestr(line, "jobid:") && (at = scan_number(scan_text(at, "process rank"), &rank))) {
        if (scan_text(at, "bound:"))
            read_binding(source, scan_text(at, "bound:"), out);
        out->rank = number_of(rank);
        out->host = *map_host;
        out->voice = VOICE_OPEN_MPI_MAP;
        return STATED;
    }
    for (at = strchr(line, '['); at; at = strchr(at + 1, '['))
        if (read_report(source, at, out))
            return STATED;
    return NOT_MINE;
}
