/* MPI calls by call path. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_SITES_H
#define SCHEMA_RUN_TABLES_SITES_H

#include "schema/run/types.h"

/* clang-format off */
#define SITE_LAUNCH_TABLES(X)                                                                                \
    X(call_paths, call_path, CALL_PATH_COLUMNS, WITH_ID, RUN_MAX_PLACES, 2,                                  \
      "the ways in which the program reached MPI")

#define SITE_PROCESS_TABLES(X)                                                                               \
    X(path_times, path_time, PATH_TIME_COLUMNS, NO_ID, 4096, 2,                                              \
      "a process's costliest call paths, summed over its threads; a call that is still open counts too")

#define CALL_PATH_COLUMNS(X)                                                                                 \
    X(call, REQUIRED_TEXT, RUN_MAX_TEXT, 2, "a name in call_names")                                          \
    X(places, SERIES, RUN_MAX_PLACES - 1, 2,                                                                 \
      "the calls that led to it, innermost first and as far as they are known, as ids of code_places")

#define PATH_TIME_COLUMNS(X)                                                                                 \
    X(path, INDEX, call_paths, 2, "NULL in the row that sums all other paths")                               \
    X(count, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "calls")                                                    \
    X(incomplete, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2,                                                        \
      "of those: failed polls, starts of transfers that a later call completes, and calls still open")       \
    X(time_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "in them, and waiting between failed polls")                  \
    X(before_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "useful time between the previous call and each of them")   \
    X(unhindered_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2,                                                         \
      "of time_ns: what they would have taken at the pace of this process's quick ones of each size")        \
    X(bytes, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2,                                                             \
      "the sizes of those that took over 5 us; for a receive, the size of its buffer")                       \
    X(peer, NUMBER, RUN_MAX_RANKS - 1, 2, "the world rank with which most of their time was spent, if any")  \
    X(members, NUMBER, RUN_MAX_RANKS, 2, "for a blocking collective: the size of its communicator")          \
    X(comm, NUMBER, UINT32_MAX, 2, "and a number that all those ranks have here; 0 for the world")

struct call_path { CALL_PATH_COLUMNS(AS_FIELD) };
struct path_time { PATH_TIME_COLUMNS(AS_FIELD) };
/* clang-format on */

/* How many paths each rank lists. A row takes about 40 bytes in the file, and 170 in a report's memory. */
static inline size_t paths_listed(int64_t world_size)
{
    return world_size <= 8 ? 160 : world_size <= 32 ? 48 : world_size <= 32768 ? 24 : 8;
}

#endif
