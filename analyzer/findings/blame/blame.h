/* Where in the code a finding's loss arose. Samples name the function, and call sites tell where the others
 * waited, or place the work if there are no samples. Without evidence, a blame is empty and says nothing. */
#ifndef ANALYZER_FINDINGS_BLAME_BLAME_H
#define ANALYZER_FINDINGS_BLAME_BLAME_H

#include "analyzer/findings/rule_context.h"

/* The text lasts until the rules have run. */
struct blame {
    const char *function; /* NULL if none is to blame, or its name is not known */
    const char *library;  /* of that function, if the loss is spread over it */
    const char *sentence; /* or NULL */
    bool is_sampled; /* the time was spent in `function` itself, and not only on the way to its MPI call */
    bool is_alone;   /* no other rank of the group ran it */
};

/* A process's work beyond the mean of its group. */
struct blame blame_rank(struct rule_context *context, size_t process);
/* What the busiest process of a serial phase did alone. */
struct blame blame_serial_phase(struct rule_context *context, const struct phase *phase);
/* The work of the group for which another waits. */
struct blame blame_group(struct rule_context *context, const struct rank_group *busy,
                         const struct rank_group *idle);
/* The costliest site of an MPI call. */
struct blame blame_call(struct rule_context *context, const char *call);
/* Where ranks wait for each other most. It blames no function. */
struct blame blame_waiting(struct rule_context *context);

struct blame blame_uneven_threads(struct rule_context *context, size_t process);
struct blame blame_outside_regions(struct rule_context *context);
struct blame blame_regions(struct rule_context *context);

/* ", above all in `dense`" for a headline, or "". */
const char *blame_clause(struct rule_context *context, const struct blame *blame);

/* Adds the sentence to the message, and sets `where`. */
void finding_blame(struct finding *finding, const struct blame *blame);

#endif
