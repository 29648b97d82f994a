/* The regions that a program marks. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_REGIONS_H
#define SCHEMA_RUN_TABLES_REGIONS_H

#include "schema/run/types.h"

#define RUN_MAX_REGIONS 64 /* per process */

enum region_source {
    MARKED_BY_HEADER,
    MARKED_BY_PCONTROL,
    MARKED_BY_NVTX,
    MARKED_BY_KOKKOS,
    MARKED_BY_KERNEL,
    MARKED_BY_LAUNCH, /* a kernel that runs on while the host goes ahead */
    REGION_SOURCE_COUNT
};
extern const char *const region_source_names[];

/* clang-format off */
#define REGION_LAUNCH_TABLES(X)                                                                              \
    X(region_names, region_name, REGION_NAME_COLUMNS, WITH_ID, RUN_MAX_REGIONS * RUN_MAX_RANKS, 2,           \
      "the regions that the program marked")                                                                 \
    X(region_notes, region_note, REGION_NOTE_COLUMNS, NO_ID, 64, 2, "marks that could not be recorded")

#define REGION_PROCESS_TABLES(X)                                                                             \
    X(regions, region_time, REGION_COLUMNS, NO_ID, RUN_MAX_REGIONS, 2,                                       \
      "a process's longest regions; times are within the window, and of the thread that spent most in each")

#define REGION_NAME_COLUMNS(X)                                                                               \
    X(name, REQUIRED_TEXT, RUN_MAX_TEXT, 2, "as the program gave it; a long one ends in a hash of the rest") \
    X(source, WORD, region_source, 2, "how it was marked")

#define REGION_NOTE_COLUMNS(X)                                                                               \
    X(note, REQUIRED_TEXT, RUN_MAX_TEXT, 2, "what is missing, and why")

#define REGION_COLUMNS(X)                                                                                    \
    X(name, INDEX, region_names, 2, "NULL in the row that sums all regions without a row of their own")      \
    X(count, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "how often any thread began it")                            \
    X(time_ns, NUMBER, RUN_MAX_NS, 2, "with the regions inside it; NULL if it lay outside the window")       \
    X(self_ns, NUMBER, RUN_MAX_NS, 2, "without them; NULL if its kind does not nest, or it nested too deep") \
    X(mpi_ns, NUMBER, RUN_MAX_NS, 2, "of time_ns: in MPI calls or waiting between polls")                    \
    X(threads, NUMBER, INT32_MAX, 2, "that were in it; one that took the place of another counts with that") \
    X(thread_ns, NUMBER, RUN_MAX_NS, 2, "time_ns summed over those threads; NULL if there was only one")     \
    X(unended, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "beginnings that had no end, and count up to the last")   \
    X(unbegun, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "ends that had no beginning, and were ignored")           \
    X(longest_ns, NUMBER, RUN_MAX_NS, 2, "in the row of sums: none of its regions took longer than this")

struct region_name { REGION_NAME_COLUMNS(AS_FIELD) };
struct region_note { REGION_NOTE_COLUMNS(AS_FIELD) };
struct region_time { REGION_COLUMNS(AS_FIELD) };
/* clang-format on */

#endif
