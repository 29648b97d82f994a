#include "analyzer/scenario/read_hosts.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME, RANKS, SLOTS, MEMORY, DISK, CORES, HOST_KEYS };
static const char *const host_keys[] = { "name", "ranks", "slots", "memory", "disk", "cores", NULL };

struct cluster {
    struct scenario *scenario;
    void *names;          /* a tsearch() tree of the scenario's own strings */
    unsigned char *taken; /* a bit for each rank */
    int64_t next_rank;    /* above all so far */
};

/* One item of `hosts`, which may stand for many. */
struct host_item {
    struct field fields[HOST_KEYS];
    int64_t slots, cores, size[RESOURCE_COUNT];
};

/* "3" or "2-6", with any spaces. Moves `text` past it, or returns false. */
static bool scan_span(const char **text, struct rank_span *span, int *width)
{
    enum { MAX_DIGITS = 18 };
    const char *at = *text;

    for (int end = 0; end < 2; end++) {
        at += strspn(at, " ");
        size_t digits = strspn(at, "0123456789");
        if (!digits || digits > MAX_DIGITS)
            return false;
        span->last = strtoll(at, NULL, 10);
        at += digits + strspn(at + digits, " ");
        if (end == 0) {
            span->first = span->last;
            *width = (int)digits;
        }
        if (end == 1 || *at != '-')
            break;
        at++;
    }
    *text = at;
    return span->first <= span->last;
}

static int take_ranks(struct cluster *cluster, const struct field *field, struct rank_span span)
{
    if (span.last >= SCENARIO_MAX_RANKS)
        return field_error(field, "rank %" PRId64 " is past the limit of %" PRId64 " ranks", span.last,
                           SCENARIO_MAX_RANKS);
    for (int64_t rank = span.first; rank <= span.last; rank++) {
        unsigned char *byte = &cluster->taken[rank / CHAR_BIT], bit = (unsigned char)(1 << rank % CHAR_BIT);

        if (*byte & bit)
            return field_error(field, "rank %" PRId64 " is given twice", rank);
        *byte |= bit;
    }
    cluster->next_rank = larger(cluster->next_rank, span.last + 1);
    return 0;
}

/* Appends to `host` in the order typed. */
static int read_rank_text(struct cluster *cluster, const struct field *field, struct scenario_host *host)
{
    const char *text = "";

    if (field_text(field, &text) < 0)
        return -1;
    do {
        struct rank_span span;
        int width;

        if (!scan_span(&text, &span, &width) || (*text && *text != ','))
            return field_problem(field, "is not a list of ranks and rising ranges, such as \"0,2-6\"");
        if (take_ranks(cluster, field, span) < 0)
            return -1;
        scenario_host_add_ranks(host, span.first, span.last);
    } while (*text++);
    return 0;
}

static int read_ranks(struct cluster *cluster, const struct field *field, struct scenario_host *host)
{
    struct field item = *field;
    bool listed = field->value && field->value->kind == VALUE_LIST;

    for (item.value = listed ? field->value->first : field->value; item.value;
         item.value = listed ? item.value->next : NULL)
        if (read_rank_text(cluster, &item, host) < 0)
            return -1;
    if (!host->slots)
        return field_error(field, "a host needs at least one rank");
    qsort(host->ranks, host->span_count, sizeof *host->ranks, rank_span_compare);
    return 0;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static int add_host(struct cluster *cluster, const struct host_item *typed, const char *name)
{
    if (cluster->scenario->host_count == SCENARIO_MAX_HOSTS)
        return field_error(&typed->fields[NAME], "past the limit of %d hosts", SCENARIO_MAX_HOSTS);
    struct scenario_host *host = scenario_add_host(cluster->scenario, name);
    char **known = tsearch(host->name, &cluster->names, compare_names);

    if (known && *known != host->name)
        return field_error(&typed->fields[NAME], "host \"%s\" is given twice", name);
    if (typed->slots) {
        struct rank_span span = { cluster->next_rank, cluster->next_rank + typed->slots - 1 };

        if (take_ranks(cluster, &typed->fields[SLOTS], span) < 0)
            return -1;
        scenario_host_add_ranks(host, span.first, span.last);
    } else if (read_ranks(cluster, &typed->fields[RANKS], host) < 0) {
        return -1;
    }
    memcpy(host->size, typed->size, sizeof host->size);
    host->cores = typed->fields[CORES].value ? typed->cores : host->slots;
    return 0;
}

/* "node[01-16]", or "node[1,4-6]" as Slurm writes it. */
static int add_hosts_in_range(struct cluster *cluster, const struct host_item *typed, const char *name)
{
    static const char problem[] =
        "may hold one pair of brackets with a rising range of numbers, such as node[01-16]";
    const char *open = strchr(name, '['), *close = strchr(name, ']');

    if (!open || !close || close < open || strchr(open + 1, '[') || strchr(close + 1, ']'))
        return field_problem(&typed->fields[NAME], problem);
    if (!typed->slots)
        return field_error(&typed->fields[RANKS], "not allowed with a range of names; give slots instead");
    for (const char *at = open; at != close;) {
        struct rank_span span;
        int width;

        at++;
        if (!scan_span(&at, &span, &width) || (*at != ',' && at != close))
            return field_problem(&typed->fields[NAME], problem);
        for (int64_t number = span.first; number <= span.last; number++) {
            char expanded[SCENARIO_MAX_NAME + 1]; /* a number is never longer than the range that it is in */

            snprintf(expanded, sizeof expanded, "%.*s%0*" PRId64 "%s", (int)(open - name), name, width,
                     number, close + 1);
            if (add_host(cluster, typed, expanded) < 0)
                return -1;
        }
    }
    return 0;
}

static int read_item(struct cluster *cluster, const struct field *item)
{
    struct host_item typed = { .slots = 0 };
    const struct field *fields = typed.fields;
    const char *name = NULL;

    if (field_members(item, host_keys, typed.fields) < 0 || field_name(&fields[NAME], &name) < 0
        || field_count(&fields[SLOTS], 1, SCENARIO_MAX_RANKS, &typed.slots) < 0
        || field_count(&fields[CORES], 0, INT32_MAX, &typed.cores) < 0
        || field_size(&fields[MEMORY], &typed.size[RESOURCE_MEMORY]) < 0
        || field_size(&fields[DISK], &typed.size[RESOURCE_DISK]) < 0)
        return -1;
    if (!name)
        return field_error(item, "a host needs a name");
    if (!fields[MEMORY].value)
        return field_error(item, "host \"%s\" needs its memory", name);
    if (!fields[RANKS].value == !fields[SLOTS].value)
        return field_error(item, "host \"%s\" needs either ranks or slots%s", name,
                           typed.slots ? ", not both" : "");
    return strpbrk(name, "[]") ? add_hosts_in_range(cluster, &typed, name) : add_host(cluster, &typed, name);
}

static void keep(void *name)
{
    (void)name;
}

int read_hosts(const struct field *hosts, struct scenario *scenario)
{
    if (field_is_empty(hosts) || hosts->value->kind != VALUE_LIST || !hosts->value->first)
        return field_error(
            hosts, "a scenario needs a list of hosts, each like - {name: node1, slots: 4, memory: 16GB}");

    struct cluster cluster = { .scenario = scenario, .taken = must_calloc(SCENARIO_MAX_RANKS / CHAR_BIT, 1) };
    struct field item = *hosts;
    int rc = 0;

    for (item.value = hosts->value->first; item.value && rc == 0; item.value = item.value->next)
        rc = read_item(&cluster, &item);
    if (rc == 0 && !(cluster.taken[0] & 1))
        rc = field_error(hosts, "no host has rank 0, the master");
    tdestroy(cluster.names, keep);
    free(cluster.taken);
    return rc;
}
