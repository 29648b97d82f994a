/* Turns the return addresses of a rank's call sites into paths that all ranks of the node share. */
#ifndef COLLECTOR_MONITOR_PROBES_SITES_H
#define COLLECTOR_MONITOR_PROBES_SITES_H

#include "collector/monitor/probes/depth.h"
#include "collector/shared/sites.h"
#include "schema/run/run.h"

typedef uint16_t path_id;
enum { NO_PATH = 0 };

/* Start it zeroed. */
struct site_paths {
    size_t settled; /* the sites up to here have been looked at */
    path_id of_site[MAX_SITES];
};

void sites_sample(struct member *member, enum depth depth);

/* How many of a block's sites are in use, with site 0. */
size_t sites_in_use(const struct site_table *table);

/* How much a path matters on the node. Ranks list the same paths by it, so that even the rank that came late,
 * and so spent no time there, has its row. */
uint64_t path_weight(path_id id);

/* For the writer, as places_begin_run() and place_index() are. */
bool paths_begin_run(struct run *run);
int64_t path_index(struct run *run, path_id id);

#endif
