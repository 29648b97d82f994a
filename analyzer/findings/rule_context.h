/* What a rule is given, and how it states a finding. */
#ifndef ANALYZER_FINDINGS_RULE_CONTEXT_H
#define ANALYZER_FINDINGS_RULE_CONTEXT_H

#include "analyzer/analysis.h"
#include "analyzer/findings/advice/recorded_line.h"
#include "analyzer/findings/findings.h"
#include "analyzer/findings/rules.h"
#include "analyzer/groups/groups.h"
#include "analyzer/phases/phases.h"
#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "analyzer/resources/resources.h"
#include "analyzer/thresholds.h"
#include "base/units.h"

#include <math.h>

struct rule_context {
    const struct run *run;
    const struct balance *balance;
    const struct account *account;
    const struct functions *functions;
    const struct sites *sites;
    const struct rank_groups *groups;
    const struct phases *phases;
    const struct status *status;
    const struct job_ending *ending;
    const struct counters *counters;
    const struct placement *placement;
    const struct binding *binding;
    const struct resources *resources;

    double seconds;                           /* the run's length; NAN if unknown */
    const struct finding *by_row[RULE_COUNT]; /* what the rules above found, or NULL */

    /* Set afresh for each rule, which may then change them. */
    uint64_t causes;         /* those of its row; it takes out any that the evidence rules out */
    double explaining_ratio; /* the share of its cost that a cause must account for */
    double most_saved;       /* of the run, by any fix of its kind; NAN if there is no limit */

    struct findings *found;
    char **kept;
    size_t kept_count;
};

/* Adds the finding of the rule that is running. `cost_share` may be NAN, and sets the severity. */
struct finding *finding_add(struct rule_context *context, double cost_share);

/* Each adds sentences: to the message, and to the fix. */
void finding_say(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void finding_advise(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes a headline of a clause that does not start with the user's text, and of the finding's cost. */
void finding_lead(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Names the line's changes in the fix, makes it the finding's launch line, and closes it. */
void finding_launch(struct finding *finding, struct launch_line *line);

/* The id of the first of context->causes that was found and costs enough to account for the finding, or NULL.
 * A cause without a cost always does. This becomes `explained_by` when the rule returns. */
const char *finding_cause(const struct rule_context *context, const struct finding *finding);

/* If the finding is a symptom, says in its fix not to change the program yet. Returns whether it is. */
bool advise_cause_first(const struct rule_context *context, struct finding *finding);

/* Texts that last until the rules have run. The first takes over one that was allocated. */
const char *keep(struct rule_context *context, char *text);
const char *ranks_phrase(struct rule_context *context, size_t count,
                         char *list); /* "rank 3", "ranks 0-3"; takes list */
const char *seat_phrase(struct rule_context *context, const struct seat *seat); /* its ranks, likewise */
const char *other_nodes_phrase(struct rule_context *context,
                               size_t nodes); /* " and 2 other nodes" for 3; "" for 1 */

static inline double share_of_run(const struct rule_context *context, double ns)
{
    return ns / (double)NS_PER_S / context->seconds;
}

#endif
