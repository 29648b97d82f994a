/* Call paths for the runs of synthetic.h. */
#ifndef TESTS_SUPPORT_CALL_PATHS_H
#define TESTS_SUPPORT_CALL_PATHS_H

#include "schema/run/run.h"

/* A new path, as an index into run->call_paths. `frames` are innermost first and parted by spaces. Each is
 * FUNCTION or FUNCTION@MODULE, where "?" has no name and the module is "app" unless given. */
int64_t paths_add(struct run *run, const char *call, enum call_kind kind, const char *frames);

/* A row for that rank, which names no peer or communicator. It holds until the rank gains another. */
struct path_time *paths_add_time(struct run *run, int64_t rank, int64_t path, int64_t count, double seconds,
                                 double unhindered_s);

/* Divides each of a rank's calls between two paths. The rank with the least time in a call had no waiting. */
void paths_fill(struct run *run);

#endif
