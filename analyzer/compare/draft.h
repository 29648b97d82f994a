/* A comparison while runs are being added. */
#ifndef ANALYZER_COMPARE_DRAFT_H
#define ANALYZER_COMPARE_DRAFT_H

#include "analyzer/compare/compare.h"

struct draft_run {
    int64_t ranks, nodes, cores;
    double part_s[PART_COUNT]; /* for the mean core */
    bool too_short;
    bool has_account; /* of its time outside MPI, which format 1 lacks */
    bool asked_counters, has_gpus, has_nics;
    bool lists_calls; /* so a call that is absent was never made */
};

struct draft {
    struct comparison result; /* first, so that either pointer gives the other */
    size_t added;
    struct draft_run *runs;
    void *row_index;     /* tsearch() tree of the rows by section and key */
    bool *rests_on_time; /* as result.findings: its cost was estimated, which a short run cannot do */
};

void figures_add(struct draft *draft, const struct analysis *analysis);
void scaling_study(struct draft *draft);
void comparison_words(struct draft *draft);                /* the runs' names, the headline and the caveats */
const char *why_not_timed(const struct compared_run *run); /* "was imported"; NULL if it is timed */

struct row_place {
    struct draft *draft;
    enum compare_section section;
};

/* The cell of the run that is being added, in a row that is made if it is new. */
struct compare_cell *rows_cell(struct row_place in, const char *key, const char *label,
                               enum compare_unit unit);
void rows_finish(struct draft *draft);
void rows_free(struct draft *draft);

void finding_changes_add(struct draft *draft, const struct analysis *analysis);
void finding_changes_finish(struct draft *draft);
void finding_changes_free(struct draft *draft);

#endif
