/* What a rule is given, and how it states a finding. */
#ifndef ANALYZER_FINDINGS_RULE_CONTEXT_H
#define ANALYZER_FINDINGS_RULE_CONTEXT_H

#include "analyzer/analysis.h"
#include "analyzer/findings/findings.h"
#include "analyzer/findings/launch_line.h"
#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "analyzer/resources/resources.h"
#include "analyzer/thresholds.h"
#include "base/units.h"

#include <math.h>

struct inquiry {
    const struct run *run;
    const struct balance *balance;
    const struct status *status;
    const struct counters *counters;
    const struct placement *placement;
    const struct binding *binding;
    const struct resources *resources;

    double seconds; /* the run's length; NAN if unknown */
    struct findings *found;
    char **kept;
    size_t kept_count;
};

/* Adds the finding of the rule that is running. `cost_share` may be NAN, and sets the severity. */
struct finding *finding_add(struct inquiry *inquiry, double cost_share);

/* Each adds sentences: to the message, and to the fix. */
void finding_say(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void finding_advise(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Names the line's changes in the fix, makes it the finding's launch line, and closes it. */
void finding_launch(struct finding *finding, struct launch_line *line);

/* Marks the finding as a symptom of the first of the space-separated `causes` that was found and costs enough
 * to account for it. A cause without a cost always does. */
void finding_trace(struct inquiry *inquiry, struct finding *finding, const char *causes);

/* Texts that last until the rules have run. The first takes over one that was allocated. */
const char *keep(struct inquiry *inquiry, char *text);
const char *ranks_phrase(struct inquiry *inquiry, size_t count,
                         char *list); /* "rank 3", "ranks 0-3"; takes list */
const char *seat_phrase(struct inquiry *inquiry, const struct seat *seat); /* its ranks, likewise */
const char *other_nodes_phrase(struct inquiry *inquiry,
                               size_t nodes); /* " and 2 other nodes" for 3; "" for 1 */

static inline double share_of_run(const struct inquiry *inquiry, double ns)
{
    return ns / (double)NS_PER_S / inquiry->seconds;
}

#endif
