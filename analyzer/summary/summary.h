/* Many runs together: who wasted most, and why. docs/summary.md gives the rules. */
#ifndef ANALYZER_SUMMARY_SUMMARY_H
#define ANALYZER_SUMMARY_SUMMARY_H

#include "analyzer/summary/owners.h"
#include "analyzer/summary/rows.h"

struct question {
    enum grouping by;
    bool gpus_first;
    int64_t since_at, until_at;       /* a run counts if it was last seen in between; either may be UNKNOWN */
    const char *only[GROUPING_COUNT]; /* the key that a run must have, or NULL */
    bool any_owner;
};

struct summary {
    struct question question;
    struct row total;
    struct rows rows;
    struct job *jobs;

    struct digest **skipped; /* by path */
    size_t skipped_count;
    size_t copies;              /* further records of a launch */
    size_t not_asked;           /* runs that the question leaves out */
    size_t without_hours;       /* of the runs that count: imports and the like */
    size_t coarse, unexplained; /* likewise; see digest.h */

    struct owners owners;
};

/* Changes the digests, which must outlive the result. */
struct summary *summary_compute(struct digest *const *digests, size_t count, const struct question *question);
void summary_free(struct summary *summary); /* NULL is fine */

/* The jobs of one of its rows. Free them with rows_clear(). */
struct rows summary_jobs(const struct summary *summary, const struct row *row);

#endif
