/* The layout that a run should have had: ranks a node, threads a rank and CPUs for them. */
#ifndef ANALYZER_FINDINGS_ADVICE_LAYOUT_H
#define ANALYZER_FINDINGS_ADVICE_LAYOUT_H

#include "analyzer/findings/rule_context.h"

struct layout {
    size_t ranks, threads; /* in all, and a rank */
    size_t had_threads;    /* the most that a rank worked with */
    bool openmp;           /* that rank's further threads were all OpenMP's */

    size_t per_node; /* the most ranks on a node */
    bool regular;    /* every node but the last has that many */
    bool moves;      /* nodes get other numbers of ranks than they had */
    bool cyclic;     /* ranks go round the nodes */
    bool deals;      /* in another order than they had */

    bool binds;            /* if not, the rest is unused */
    bool hardware_threads; /* a thread gets one of those, as there are too few cores */
    bool smt;              /* cores have several */
    size_t stride;         /* cores, or hardware threads, that there are for each rank */
    size_t per_numa;       /* ranks a NUMA domain, if there are several and ranks divide among them; or 0 */
};

/* What the run had, as far as its CPUs hold it: else fewer threads, else ranks spread, else fewer ranks. */
struct layout layout_fitted(const struct rule_context *context);
/* The job and its binding as they were, but `per_node` ranks on each node, or with 0 as many as each had. */
struct layout layout_dealt(const struct rule_context *context, size_t per_node);
/* The same cores with one rank in each NUMA domain. */
struct layout layout_by_numa(const struct rule_context *context);

/* Says how to get the layout from the launcher that was used, and gives the finding its launch line. */
void layout_advise(struct rule_context *context, struct finding *finding, const struct layout *layout);

#endif
