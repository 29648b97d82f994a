/* Which rank ran on which host, the equal-quota block model beside it, and the traffic that left a node. */
#ifndef ANALYZER_PLACEMENT_PLACEMENT_H
#define ANALYZER_PLACEMENT_PLACEMENT_H

#include "analyzer/rank_map/rank_map.h"

enum pattern { PATTERN_BLOCK, PATTERN_CYCLIC, PATTERN_PLANE, PATTERN_IRREGULAR, PATTERN_UNKNOWN };

/* "block", "cyclic", "plane", "irregular"; NULL for PATTERN_UNKNOWN, a run in which no rank is known. */
extern const char *const pattern_names[];

struct placement_host {
    int64_t model_first, model_count;  /* the ranks that the model puts here; UNKNOWN without a model */
    size_t moved;                      /* ranks that ran here and that the model puts elsewhere */
    bool differs;                      /* its ranks are not the model's */
    double sent_bytes, off_node_bytes; /* point-to-point payload that its ranks sent; NAN if unknown */
};

/* Point-to-point payload. All NAN if traffic was not measured. */
struct off_node {
    double total;         /* between recorded ranks: what the next three are shares of */
    double observed;      /* between ranks on different hosts */
    double block, cyclic; /* the same messages replayed on the same hosts; NAN without a model */
    double unlisted;      /* not in total: its destination, or that rank's host, is unknown */
};

struct placement {
    enum pattern pattern;
    int64_t plane_size; /* ranks dealt to a host at a time; UNKNOWN unless PATTERN_PLANE */

    /* The model needs every host, so there is none if ranks are missing or have no number. It gives each host
     * ranks / hosts, the first ranks % hosts one more, and fills a host before the next. */
    bool modelled;
    struct placement_host *hosts; /* one for each of run.nodes */
    size_t hosts_differing;
    int64_t *moved; /* increasing: the ranks that the model puts on another host */
    size_t moved_count;

    struct off_node off_node;
    struct rank_map *map; /* for placement_map() */
};

struct placement *placement_compute(const struct run *run);
void placement_free(struct placement *placement); /* NULL is fine */

enum map_effort { MAP_IF_QUICK /* it would not keep a report waiting */, MAP_AT_ANY_SIZE };

/* The rank map, which is looked for when it is first asked for. Borrowed from the placement. */
const struct rank_map *placement_map(const struct placement *placement, const struct run *run,
                                     enum map_effort effort);
/* Whether a map is worth offering, beside a placement under which `others` bytes leave their nodes. */
bool map_beats(const struct rank_map *map, const struct off_node *off, double others);

/* The index in run.nodes at which the model puts a rank; UNKNOWN without a model. */
int64_t placement_model_node(const struct placement *placement, const struct run *run, int64_t rank);
/* The ranks that it puts on a host, as in "0-9"; NULL without a model. The caller frees the text. */
char *placement_model_ranks(const struct placement_host *host);

#endif
