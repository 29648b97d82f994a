/* MPI calls by call path. Each site and tally belongs to one meter, whose thread alone writes it.
 *
 * A call that is over within a few microseconds had nothing to wait for, and is only counted. The slow ones
 * leave evidence of how long the same transfer takes at best, and of whom they waited for. */
#ifndef COLLECTOR_SHARED_SITES_H
#define COLLECTOR_SHARED_SITES_H

#include "collector/shared/calls.h"

enum {
    MAX_SITES = 1536,
    MAX_PATH_FRAMES = TIMELINE_STEPS - 1, /* with the direct caller, they fill a series */
    MAX_SITE_FRAMES = 32768,
    MAX_TALLIES = 768,
    TALLY_BINS = 6,
    SITE_BUCKET_BITS = 9,
    SMALL_CALL_BYTES = 16384 /* up to this, a call's time hardly depends on its size */
};

/* Arm signs a return address in the bits above these. */
#define CODE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* The slow calls of one site whose sizes are large, and within a factor of two. */
struct tally {
    uint32_t size_class;
    uint32_t next; /* an index into site_table.tallies, or 0 */
    uint64_t bytes, ticks;
    /* The fast end of a histogram of their time per byte, in steps of about 1.4, fastest first. */
    struct pace_bin {
        uint64_t bytes, ticks;
    } bins[TALLY_BINS];
    uint8_t paces[TALLY_BINS]; /* 0 for a bin that is not in use */
};

struct site {
    uint64_t caller;    /* the return address of the wrapper */
    uint64_t key;       /* the wrapper's frame, with the call's id; the id alone if the path is not known */
    uint64_t stack_top; /* of the thread on whose stack the path was found */
    uint16_t next;      /* in its bucket, or 0 */
    uint16_t call;      /* enum call_id; set last */
    uint16_t first, depth; /* the return addresses above `caller`, in the table's frames */

    uint64_t count;      /* raised as a call begins */
    uint64_t ticks;      /* with the waiting between failed polls */
    uint64_t span_ticks; /* from the end of the previous call to the end of this one */

    /* For polls: how many succeeded, and `ticks` when one last did. The failures before it are its time. */
    uint64_t successes, settled_ticks;

    uint64_t slow_count, slow_ticks, slow_bytes;
    uint64_t small_count, small_ticks, least_small_ticks; /* the slow calls of small size */
    uint32_t tally;                                       /* the first of the others', or 0 */

    /* A majority vote, weighted by time, on a world rank, or for a collective on a communicator's size and
     * id, in the upper and lower half. The world's are 0. */
    int64_t partner;
    uint64_t partner_lead;
};

enum { NO_PARTNER = -1 };

/* Whether the call only starts a transfer, which a later one completes. */
HOT bool call_starts_transfer(const struct call_row *row)
{
    return row->form & (NONBLOCKING | PERSISTENT) || row->rule == RULE_START || row->rule == RULE_STARTALL
           || row->rule >= RULE_REMOTE || (row->kind == KIND_COLLECTIVE && row->form & IN_ORDER);
}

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
    uint32_t open;                       /* the site of the latest call, or 0 */
    uint32_t trust;                      /* how many more calls may go without a check of their whole path */
    uint32_t rapid_checks;               /* in a row: those that came before their deadline */
    uint32_t batch_is_over;              /* a wait has followed the latest start of a request */
    uint64_t left;                       /* when the last call ended */
    uint64_t gaps_then;                  /* the meter's gap_ticks when the last poll did */
    uint64_t batch_sent, batch_expected; /* bytes, of the requests that were started in a row */
    uint64_t deadline, random;
    uint64_t unplaced_ticks; /* of calls whose paths have no site, since such a path was last admitted */
    uint16_t buckets[1 << SITE_BUCKET_BITS];
};

#endif
