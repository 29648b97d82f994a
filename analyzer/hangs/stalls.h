/* The ranks' stalls at one moment, and what can be told of each operation that they have open. */
#ifndef ANALYZER_HANGS_STALLS_H
#define ANALYZER_HANGS_STALLS_H

#include "schema/run/run.h"

/* Bits of what is known about an operation. */
enum evidence {
    MATCHED = 1,   /* its peer has the counterpart open, so it is complete or under way */
    UNDER_WAY = 2, /* it may yet complete with no further call of any rank */
    UNMET = 4,     /* one of the awaited receives from its peer has had no message sent for it */
};

struct stalls {
    const struct run *run;
    int64_t now_ns;    /* in the windows: the latest moment that every stall's record reaches */
    size_t *first;     /* per process, an index into `evidence` */
    uint8_t *evidence; /* per row of waits */
};

/* False, with nothing to free, if no rank was waiting. */
bool stalls_examine(struct stalls *stalls, const struct run *run);
void stalls_free(struct stalls *stalls);

/* For how long the process had been waiting or finalized at `now_ns`; negative if it was not. */
int64_t stall_age_ns(const struct stalls *stalls, const struct process *p);

/* The peer of a send or receive, if that left a record. */
const struct process *wait_peer(const struct run *run, const struct wait *wait);

/* Messages that `from` had begun to send to `to`, or UNKNOWN. */
int64_t messages_sent(const struct process *from, const struct process *to);

static inline uint8_t *evidence_of(const struct stalls *stalls, const struct process *p,
                                   const struct wait *wait)
{
    return &stalls->evidence[stalls->first[p - stalls->run->processes] + (size_t)(wait - p->waits)];
}

static inline enum stall_manner manner_of(const struct process *p)
{
    return p->ending == ENDING_FINALIZED ? STALL_FINALIZED : p->stall_count ? p->stalls->manner : STALL_NONE;
}

#endif
