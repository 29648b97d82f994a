/* What went wrong in a run, what it cost and what to change. docs/findings.md lists the rules. */
#ifndef ANALYZER_FINDINGS_FINDINGS_H
#define ANALYZER_FINDINGS_FINDINGS_H

#include <stddef.h>

struct analysis;

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_CRITICAL };

extern const char *const severity_names[]; /* "note", "warning", "critical", NULL */

/* The text may hold the user's host names and commands: any bytes. */
struct finding {
    const char *id;    /* "ranks-share-cpu"; a run has at most one finding of an id */
    const char *title; /* "Ranks share CPUs" */
    enum severity severity;
    char *headline;           /* the verdict if this finding comes first; NULL leaves it to title and cost */
    char *message;            /* what happened, with the evidence, in whole sentences */
    char *fix;                /* what to change, in whole sentences */
    char *where;              /* the function that it blames, or NULL */
    char *launch_line;        /* the corrected command, quoted for a shell; NULL if none can be built */
    const char *explained_by; /* the id of the finding that this is a symptom of, or NULL */
    /* Estimates, NAN if there is none. They overlap between findings, so do not add them up. */
    double cost_share;      /* of the run's time, or of its CPUs: 0 to 1 */
    double cost_s;          /* time that the fix would save */
    double cost_core_hours; /* the same share of the CPU time that the job held */
};

struct findings {
    struct finding *items; /* missing data first, then by severity and cost; a symptom follows its cause */
    size_t count;
};

/* Reads every other member of the analysis. */
struct findings *findings_compute(const struct analysis *analysis);
void findings_free(struct findings *findings); /* NULL is fine */

const struct finding *findings_find(const struct findings *findings, const char *id); /* or NULL */
size_t findings_at_least(const struct findings *findings, enum severity severity);    /* how many */

#endif
