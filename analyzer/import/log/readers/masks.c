/* Reports that give a rank's CPUs as a mask. */
#include "analyzer/import/log/readers/reports.h"
#include "analyzer/import/log/readers/values.h"
#include "base/ranges.h"

#include <stdlib.h>
#include <string.h>

static struct span word_at(const char *at)
{
    at += strspn(at, BLANKS);
    return (struct span){ at, strcspn(at, BLANKS ",") };
}

/* "cpu-bind=MASK - node1, task  3  1 [4102]: mask 0xf set": the second number is the local rank. Older
 * versions say "cpu_bind". A mask that was not set is 0x0. */
static bool read_srun(struct source *source, const char *at, struct statement *out)
{
    struct span rank, local_rank, pid, mask = { 0 };

    at += strcspn(at, "=");
    at = scan_text(at + strcspn(at, BLANKS), "-");
    struct span host = word_at(at ? at : "");

    at = scan_number(scan_number(scan_text(host.text + host.length, ", task"), &rank), &local_rank);
    at = scan_text(scan_number(at, &pid), "]: mask");
    if (!at || !host.length)
        return false;
    at = scan_cpus(at, &mask);
    out->rank = number_of(rank);
    out->pid = number_of(pid);
    out->host = text_of(source, host);
    /* A mask that is cut short would lose its lowest CPUs, and shift the rest. */
    out->affinity =
        at && (*at || source->line_ended) && !strcasestr(at, "FAILED") ? cpus_of(source, mask) : NULL;
    out->voice = VOICE_SRUN;
    return true;
}

/* "[PE_3]: cpumask set to 2 cpus on nid001, cpumask = 00001100", with CPU 0 last. */
static bool read_cray(struct source *source, const char *at, struct statement *out)
{
    struct ranges cpus = { .limit = RANKLIST_WHOLE };
    struct span rank, count, mask;

    at = scan_number(scan_text(scan_number(scan_text(at, "[pe_"), &rank), "]: cpumask set to"), &count);
    at = scan_text(at, "cpus on") ? scan_text(at, "cpus on") : scan_text(at, "cpu on");
    struct span host = word_at(at ? at : "");

    if (!scan_number(scan_text(host.text + host.length, ", cpumask"), &mask) || !host.length)
        return false;
    for (size_t cpu = 0; cpu < mask.length; cpu++)
        if (mask.text[mask.length - 1 - cpu] == '1')
            ranges_add(&cpus, (int64_t)cpu, (int64_t)cpu + 1);

    char *list = ranges_finish(&cpus);
    out->rank = number_of(rank);
    out->host = text_of(source, host);
    out->affinity = *list && source->line_ended ? source_text(source, list, strlen(list)) : NULL;
    out->voice = VOICE_CRAY;
    free(list);
    return true;
}

enum reading read_masks(struct source *source, struct statement *out)
{
    const char *bind = strcasestr(source->line, "bind"), *cray = strcasestr(source->line, "[PE_");
    const char *kind = bind && bind - source->line >= 4 && strchr("-_", bind[-1]) ? bind - 4 : "";
    struct statement memory = no_statement;

    if (scan_text(kind, "cpu") && read_srun(source, kind, out))
        return STATED;
    if (scan_text(kind, "mem") && read_srun(source, kind, &memory))
        return PASSED_OVER; /* that mask is of NUMA domains */
    return cray && read_cray(source, cray, out) ? STATED : NOT_MINE;
}
