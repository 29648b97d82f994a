/* MPI calls by call path. Each site and tally belongs to one meter, whose thread alone writes it. */
#ifndef COLLECTOR_SHARED_SITES_H
#define COLLECTOR_SHARED_SITES_H

#include "collector/shared/common.h"

enum {
    MAX_SITES = 2048,
    MAX_PATH_FRAMES = 24,
    MAX_SITE_FRAMES = 16384,
    MAX_TALLIES = 3072,
    SITE_BUCKET_BITS = 9
};

/* Arm signs a return address in the bits above these. */
#define CODE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* The calls of one site whose sizes are within a factor of two. The quick ones took at most `limit`, which
 * is about twice the shortest. They had next to nothing to wait for, so they show what the transfer takes. */
struct tally {
    uint64_t count, quick_count, quick_ticks, limit;
    uint32_t size_class;
    uint32_t next; /* an index into site_table.tallies, or 0 */
};

struct site {
    uint64_t caller;     /* the return address of the wrapper */
    uint64_t key;        /* the wrapper's frame, with the call's id; the id alone if the path is not known */
    uint64_t stack_top;  /* of the thread on whose stack the path was found */
    uint16_t next;       /* in its bucket, or 0 */
    uint16_t call;       /* enum call_id; set last */
    uint16_t first, depth; /* the return addresses above `caller`, in the table's frames */

    uint64_t count;         /* raised as a call begins */
    uint64_t ticks;         /* with the waiting between failed polls */
    uint64_t span_ticks;    /* from the end of the previous call to the end of this one */
    uint64_t settled_ticks; /* `ticks` when a call last completed, which a failed poll does not */
    uint64_t size;          /* summed over completed calls; see sites_leave() */
    struct tally tally;

    /* A majority vote, weighted by time, on the world rank that slow calls named. */
    int64_t peer;
    uint64_t peer_lead;
};

/* Index 0 of sites and tallies stands for none. The counts may pass the bounds. */
struct site_table {
    uint32_t site_count, frame_count, tally_count;
    struct site sites[MAX_SITES];
    struct site_frame {
        uint64_t returns_to;
        uint64_t offset; /* where the stack holds that, in words above the wrapper's frame */
    } frames[MAX_SITE_FRAMES];
    struct tally tallies[MAX_TALLIES];
};

struct meter_sites {
    uint32_t open;           /* the site of the call in progress, or 0 */
    uint64_t left, mpi_then; /* when the last call ended, and the meter's MPI time at that moment */
    uint64_t posted_bytes;   /* since a call last completed */
    uint64_t unplaced_caller; /* of the call in progress, if its path has no site */
    uint64_t unplaced_ticks; /* of calls whose paths have no site, since one was last given to such a path */
    uint16_t buckets[1 << SITE_BUCKET_BITS];
};

#endif
