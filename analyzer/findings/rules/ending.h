/* What the rule for a failed job shares with others. */
#ifndef ANALYZER_FINDINGS_RULES_ENDING_H
#define ANALYZER_FINDINGS_RULES_ENDING_H

#include "analyzer/findings/rule_context.h"

typedef bool process_test(const struct process *p, const struct process *example);

/* "Rank 3" or "Ranks 0-2", for those that pass the test. NULL if none does. */
const char *ranks_that(struct rule_context *context, process_test *test, const struct process *example);

void say_silent_nodes(struct rule_context *context, struct finding *finding);

/* Of the run: the longest that a rank had been in the MPI call in which it was last seen. */
double share_of_last_waits(const struct rule_context *context);

#endif
