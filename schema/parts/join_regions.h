#ifndef SCHEMA_PARTS_JOIN_REGIONS_H
#define SCHEMA_PARTS_JOIN_REGIONS_H

#include "schema/parts/join.h"

/* A step of pieces_join(): gives `run` each region name and note of the pieces once, and renumbers the
 * pieces' regions to match. Returns -1 when memory runs out. */
int pieces_join_regions(struct run *run, const struct piece *pieces, size_t count);

#endif
