/* Uses SQLite, hwloc and PAPI itself, in ways that fail if their state is shared with ours. */
#include "samples/sample.h"

#include <hwloc.h>
#include <papi.h>
#include <sqlite3.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    hwloc_topology_t topology;
    int set = PAPI_NULL;
    long long nanoseconds = 0;

    MPI_Init(&argc, &argv);
    rest(0.2);                                                          /* the first part is written by now */
    printf("sqlite: %d\n", sqlite3_config(SQLITE_CONFIG_SINGLETHREAD)); /* only before its first use */
    printf("hwloc: %d\n", hwloc_topology_init(&topology) || hwloc_topology_load(topology));
    printf("papi was: %d\n", PAPI_is_initialized());
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    PAPI_add_named_event(set, "perf::TASK-CLOCK");
    printf("papi: %d\n", PAPI_start(set));
    spin(0.05);
    PAPI_stop(set, &nanoseconds);
    printf("counted: %d\n", nanoseconds > 0);
    PAPI_shutdown();
    return MPI_Finalize();
}
