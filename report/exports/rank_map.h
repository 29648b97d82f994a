#ifndef REPORT_EXPORTS_RANK_MAP_H
#define REPORT_EXPORTS_RANK_MAP_H

#include "analyzer/rank_map/launch/map_launch.h"
#include "base/error.h"

#include <stdio.h>

/* Writes the file that `launch` reads. `node_of` is a rank map's, and `hosts` has a name for each of the
 * run's nodes if the launch names hosts. */
int rank_map_write(FILE *out, const struct run *run, const uint32_t *node_of, const struct map_launch *launch,
                   const struct words *hosts, struct error *err);

#endif
