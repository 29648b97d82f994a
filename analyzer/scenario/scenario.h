/* The allocation model's input: a cluster, the user's limits and a task's needs. Amounts are bytes.
 * docs/allocation-model.md gives the meaning of every field. */
#ifndef ANALYZER_SCENARIO_SCENARIO_H
#define ANALYZER_SCENARIO_SCENARIO_H

#include "base/error.h"
#include "schema/run/run.h"

#define UNLIMITED INT64_MAX /* `inf`, or a limit that was not set */
#define MIB (INT64_C(1) << 20)

/* Limits on a scenario, far above real use. */
#define SCENARIO_MAX_HOSTS 200000
#define SCENARIO_MAX_RANKS RUN_MAX_RANKS     /* every rank is below it */
#define SCENARIO_MAX_SIZE (INT64_C(1) << 60) /* any amount */
#define SCENARIO_MAX_NAME 255                /* bytes */

enum resource { RESOURCE_MEMORY, RESOURCE_DISK, RESOURCE_COUNT };
enum need {
    NEED_WORKER,
    NEED_MASTER,
    NEED_SHARED,
    NEED_GLOBAL,
    NEED_WORKER_STARTUP,
    NEED_MASTER_STARTUP,
    NEED_COUNT
};
enum surplus_policy { POLICY_WORKER_FIRST, POLICY_MASTER_FIRST, POLICY_GLOBAL_FIRST, POLICY_BALANCED };
enum parallel_policy { POLICY_HORIZONTAL, POLICY_VERTICAL };

/* A scenario file's words for these, indexed by value and ended by NULL. */
extern const char *const resource_names[];
extern const char *const need_names[];
extern const char *const surplus_policy_names[];
extern const char *const parallel_policy_names[];

struct amount_range {
    int64_t min, max; /* max may be UNLIMITED */
};

struct rank_span {
    int64_t first, last;
};

int rank_span_compare(const void *left, const void *right); /* for qsort(), by first rank */
/* The first `count` ranks, which the spans must hold. The caller frees the result. */
int64_t *rank_spans_list(const struct rank_span *spans, int64_t count);

struct scenario_host {
    char *name;
    int64_t size[RESOURCE_COUNT]; /* physical */
    int64_t cores, slots;
    struct rank_span *ranks; /* increasing and disjoint; `slots` ranks in all */
    size_t span_count;
};

struct model_constants {
    double logical_ratio, memory_margin, disk_margin;
    int64_t worker_reserve, master_reserve, message_buffers, memory_margin_extra;
    bool prefer_sequential, host_classes;
};

enum preset { PRESET_CLASSIC, PRESET_NEUTRAL };
extern const char *const preset_names[];
extern const struct model_constants preset_constants[];

struct scenario {
    char *name;
    struct scenario_host *hosts; /* in input order; none in a requirements file */
    size_t host_count;

    int64_t max_procs, limit[RESOURCE_COUNT]; /* or UNLIMITED; `limit` is for each host */

    struct amount_range needs[NEED_COUNT][RESOURCE_COUNT];
    int64_t max_workers; /* or UNLIMITED */
    enum surplus_policy surplus_policy[RESOURCE_COUNT];
    enum parallel_policy parallel_policy;

    struct model_constants model;
};

/* No hosts, needs or limits. Free every scenario with scenario_free(). */
struct scenario *scenario_new(enum preset preset);
void scenario_free(struct scenario *scenario); /* NULL is fine */

/* Appends a host with no ranks yet. The result is valid until the next one is added. */
struct scenario_host *scenario_add_host(struct scenario *scenario, const char *name);
/* Appends ranks above all that the host has. */
void scenario_host_add_ranks(struct scenario_host *host, int64_t first, int64_t last);
/* Indexes of the hosts, sorted bytewise by name. The caller frees the result. */
size_t *scenario_hosts_by_name(const struct scenario *scenario);

/* A requirements file is a scenario without hosts, whose constants default to the neutral ones. */
enum scenario_kind { SCENARIO_WITH_HOSTS, SCENARIO_REQUIREMENTS };

/* Reads YAML or JSON; the path "-" is standard input. On failure: NULL, and err names the line. */
struct scenario *scenario_read(const char *path, enum scenario_kind kind, struct error *err);
/* The same from memory; `path` is only for messages. */
struct scenario *scenario_parse(const char *text, size_t length, const char *path, enum scenario_kind kind,
                                struct error *err);

#endif
