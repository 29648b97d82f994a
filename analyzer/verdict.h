/* What to say first about a run. Every format shows these words as they are. */
#ifndef ANALYZER_VERDICT_H
#define ANALYZER_VERDICT_H

#include "analyzer/analysis.h"
#include "base/units.h"

struct finding;

enum outcome { OUTCOME_UNKNOWN, OUTCOME_HEALTHY, OUTCOME_WARNING, OUTCOME_CRITICAL };

struct verdict {
    enum outcome outcome;
    char *headline;     /* whole sentences: what happened, or the main cause and its cost */
    char *efficiencies; /* "Load balance 0.67, parallel efficiency 0.61."; NULL if they cannot be judged */
};

struct verdict *verdict_compute(const struct analysis *analysis); /* reads every other member */
void verdict_free(struct verdict *verdict);                       /* NULL is fine */

/* Why the efficiencies are unknown, as the end of a sentence; NULL if they are known. */
const char *why_no_balance(const struct analysis *analysis);
struct label finding_cost_words(const struct finding *finding); /* "costs 40% of the grant", or "" */

/* The caller frees it. */
char *activity_words(const struct status_group *group); /* "in MPI_Recv from rank 1" */

#endif
