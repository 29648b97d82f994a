/* What the rules about the ranks' time share. */
#ifndef ANALYZER_FINDINGS_RULES_RANK_TIMES_H
#define ANALYZER_FINDINGS_RULES_RANK_TIMES_H

#include "analyzer/findings/rule_context.h"
#include "analyzer/ranklist.h"

static inline bool compares_ranks(const struct rule_context *context)
{
    return context->balance->measured > 1 && !isnan(context->balance->load_balance);
}

static inline double useful_of(const struct rule_context *context, size_t process)
{
    return (double)context->balance->ranks[process].useful_ns;
}

static inline struct label name_of(const struct rule_context *context, size_t process)
{
    return as_process(&context->run->processes[process]);
}

static inline const struct rank_group *group_of(const struct rule_context *context, size_t process)
{
    return &context->groups->items[context->groups->of_process[process]];
}

/* Says what the counters know of the busiest rank. A shortage of CPUs explains a slow rank only if that rank
 * was the one to go short, so this returns the causes that are ruled out. */
uint64_t explain_busiest(const struct rule_context *context, struct finding *finding);

/* Makes it a note, and says that work and polling cannot be told apart. */
void doubt_for_polling(struct finding *finding);

/* "ocean", "the workers" */
const char *group_phrase(struct rule_context *context, const struct rank_group *group);

#endif
