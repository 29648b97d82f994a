/* Runs side by side: what changed from the first, and how the job scales when their sizes differ.
 *
 * Every array marked "per run" has comparison.run_count entries, in the order the runs were added.
 * An unknown number is NAN and unknown text is NULL. Text is the user's: any bytes. */
#ifndef ANALYZER_COMPARE_COMPARE_H
#define ANALYZER_COMPARE_COMPARE_H

#include "analyzer/account/account.h"
#include "analyzer/findings/findings.h"

enum compare_section {
    COMPARE_LAUNCH,
    COMPARE_SETTINGS, /* environment variables; NULL text means unset */
    COMPARE_PLACEMENT,
    COMPARE_BALANCE,
    COMPARE_ACCOUNT, /* the mean core's time by kind */
    COMPARE_CALLS,   /* the mean time per rank in each MPI call, costliest first */
    COMPARE_MEMORY,
    COMPARE_SECTION_COUNT
};
extern const char *const compare_section_keys[], *const compare_section_titles[]; /* "calls", "MPI calls" */

enum compare_unit { COMPARE_TEXT, COMPARE_COUNT, COMPARE_SECONDS, COMPARE_BYTES, COMPARE_SHARE /* 0 to 1 */ };

struct compare_cell {
    char *text;    /* in a COMPARE_TEXT row */
    double value;  /* in any other */
    double change; /* value / the first run's - 1; NAN in the first run, or if either is partial */
};

struct compare_row {
    enum compare_section section;
    char *key, *label; /* "load_balance", "Load balance" */
    enum compare_unit unit;
    bool differs;               /* between runs, by more than noise */
    bool comparable;            /* at least two runs hold it, counting a setting that is known to be unset */
    struct compare_cell *cells; /* per run */
};

enum finding_fate { FATE_GONE, FATE_NEW, FATE_KEPT, FATE_BETWEEN, FATE_UNKNOWN }; /* first run against last */
extern const char *const finding_fate_names[]; /* "gone", "new", "kept", "between", "unknown" */

struct compared_finding {
    char *id;
    const char *title;
    enum finding_fate fate; /* FATE_UNKNOWN: one of the two runs holds too little to tell */
    size_t silent_run;      /* if so: which of them, and why, as in "was imported" */
    const char *silence;
    enum severity severity;  /* in the last run that has it */
    const char **severities; /* per run: "note", "warning", "critical", or NULL where it was not found */
    char *message, *fix;     /* from the last run that has it */
};

struct compared_run {
    char *path;
    const char *name; /* the end of the path, after comparison.directory */
    enum run_state state;
    enum run_source source;
    bool timed;       /* finished and measured, so that its time may be set against another's */
    double elapsed_s; /* so far, unless timed */
    double speedup;   /* the first run's time over this one's; NAN unless both are timed */
};

struct scaling_part {
    double core_hours, added_core_hours; /* the second is against the smallest timed run */
    double
        share_of_loss; /* those of the window add up to 1; NAN for the others, or if no speed-up was lost */
};

/* A core is a thread that computes: each rank's main and OpenMP threads. */
struct scaling_point {
    size_t run; /* index into comparison.runs */
    int64_t ranks, nodes, cores;
    double elapsed_s, core_hours; /* this line and the next: NAN unless the run is timed */
    double speedup, efficiency; /* against the smallest timed run; efficiency = speed-up / growth in cores */
    double step_speedup;        /* against the largest timed run with fewer cores; NAN if there is none */
    double lost_speedup;        /* the growth in cores less the speed-up */
    struct scaling_part parts[PART_COUNT];
    enum time_part grew_most; /* PART_COUNT if no speed-up was lost, or parts are unknown */
};

struct comparison {
    struct compared_run *runs;
    size_t run_count;
    char *directory; /* that all paths start with, or NULL */
    char *headline;  /* one run's time against another's, or why they cannot be compared */
    char **caveats;  /* sentences to show before any figure: commands differ, a run is incomplete... */
    size_t caveat_count;
    struct compare_row *rows; /* by section */
    size_t row_count;
    struct compared_finding *findings; /* by fate */
    size_t finding_count;
    char **odd_hosts; /* that findings name, and that have a backtick, which elsewhere marks code */
    size_t odd_host_count;
    struct scaling_point *scaling; /* per run, fewest cores first; NULL when all have the same size */
    size_t timed_sizes;            /* different counts of cores among the timed runs; a study takes two */
    size_t smallest, largest;      /* of those, as indexes into runs */
    char *scaling_loss;            /* a sentence on what cost the largest run its speed-up, or NULL */
};

struct analysis;

/* Add exactly `run_count` runs, then finish. Nothing points into a run, so each can be freed once added. */
struct comparison *comparison_new(size_t run_count);
void comparison_add(struct comparison *comparison, const struct analysis *analysis);
void comparison_finish(struct comparison *comparison);
void comparison_free(struct comparison *comparison); /* NULL is fine */

/* A row that every comparison has: not a setting or a call. */
const struct compare_row *comparison_row(const struct comparison *comparison, const char *key);

#endif
