/* Marks between two failed polls would make the gap long enough to pass for work. So the gap is judged piece
 * by piece: one that is as short as an empty loop counts as waiting at once, and the gap starts again. */
#ifndef COLLECTOR_RANK_REGIONS_POLLS_H
#define COLLECTOR_RANK_REGIONS_POLLS_H

#include "collector/rank/mpi/meter.h"

/* Past this many in one gap, they are work that comes in tiny pieces. */
enum { PIECES_PER_GAP = 32 };

struct gap_pieces {
    uint64_t poll; /* when the one before the gap began */
    unsigned count;
};
INTERNAL THREAD_LOCAL struct gap_pieces gap_pieces;

/* Returns whether the thread was waiting: a poll has failed, and less than `limit` ticks have passed. */
HOT bool polls_go_on(uint64_t now, uint64_t limit)
{
    struct meter *meter = this_meter;

    if (!meter || !meter->poll_ended || meter->call != CALL_NONE || now - meter->poll_ended >= limit)
        return false;
    if (gap_pieces.poll != meter->entered)
        gap_pieces = (struct gap_pieces){ meter->entered, 0 };
    if (++gap_pieces.count > PIECES_PER_GAP)
        return false;
    stopwatch_add(&meter->mpi, now - meter->poll_ended);
    ADD(meter->gap_ticks, now - meter->poll_ended);
    STORE(meter->poll_ended, now);
    return true;
}

#endif
