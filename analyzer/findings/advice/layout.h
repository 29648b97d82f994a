/* The layout that a run should have had: ranks per node, threads per rank and CPUs for them. */
#ifndef ANALYZER_FINDINGS_ADVICE_LAYOUT_H
#define ANALYZER_FINDINGS_ADVICE_LAYOUT_H

#include "analyzer/findings/rule_context.h"

/* What the run had, as far as its CPUs hold it: else fewer threads, else ranks spread, else fewer ranks. A
 * job with GPUs keeps its ranks, and one of several programs its unequal teams; the stride is then too small.
 */
struct layout layout_fitted(const struct rule_context *context);
/* The job and its binding as they were, but `per_node` ranks on each node, or with 0 as many as each had. */
struct layout layout_placed(const struct rule_context *context, size_t per_node);
/* The same cores with one rank in each NUMA domain. */
struct layout layout_by_numa(const struct rule_context *context);

/* The layout's CPUs for each of a node's ranks, in whole cores. Returns whether one set serves every node. */
bool layout_cpu_lists(const struct rule_context *context, const struct layout *layout, struct words *lists);

/* Says how to get the layout from the launcher that was used, and gives the finding its launch line. */
void layout_advise(struct rule_context *context, struct finding *finding, const struct layout *layout);

#endif
