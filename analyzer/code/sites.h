/* MPI time by call site. A site is a call path through the program's own code: paths that differ only inside
 * a library, or that the compiler made of one source line, are one site. Times are summed over a rank's
 * threads, and means are over all ranks that have times. */
#ifndef ANALYZER_CODE_SITES_H
#define ANALYZER_CODE_SITES_H

#include "analyzer/balance/balance.h"

/* The text is the run's. */
struct code_frame {
    const char *function, *file; /* NULL if unknown */
    int64_t line;
    const char *module; /* its file's name */
    int64_t address;    /* in the module */
};

#define OTHER_SITE UINT32_MAX

/* One rank at one site. */
struct site_use {
    uint32_t site, process; /* the site is OTHER_SITE for the calls whose path found no room */
    int64_t count, time_ns;
    int64_t before_ns; /* useful time between the previous MPI call and this one */
    int64_t wait_ns;   /* of time_ns; the rest is transfer */
    int64_t doubt_ns;  /* how far wait_ns may be off */

    /* What the estimate rests on; see path_times in the schema. */
    int64_t unhindered_ns;
    float completed, bytes;
    int32_t peer;    /* a process, or UNKNOWN */
    int32_t members; /* or UNKNOWN */
    int64_t comm;
};

struct call_site {
    const char *call;
    enum call_kind kind;
    bool synchronizes;         /* no rank leaves the call before all have entered it */
    struct code_frame *frames; /* the program's own, innermost first; there may be none */
    size_t frame_count;
    size_t origin;       /* the first of them that is no small wrapper around MPI */
    const char *library; /* through which the program made the call, such as "PETSc", or NULL */
    const char *entry;   /* the function of that library that it called, or NULL */
    bool is_scripted;    /* an interpreter made the call, and its script cannot be seen */

    struct site_use **uses; /* ordered by communicator, and then by process */
    size_t use_count;
    double count;
    int64_t mean_ns, max_ns, before_ns; /* before_ns is a mean too */
    size_t max_process;
    int64_t wait_ns; /* of mean_ns; UNKNOWN for file calls */
    bool is_rough;   /* a fifth or more of its time could be either waiting or transfer */
};

struct sites {
    struct call_site *items; /* largest mean first; none if the run has no sites */
    size_t count;
    struct site_use *uses; /* by process: those of process i are from first_use[i] up to first_use[i + 1] */
    size_t *first_use;

    size_t ranks;                    /* that have times */
    int64_t other_ns, other_wait_ns; /* per rank, in calls whose path found no room */
    double other_count;
    int64_t wait_ns, transfer_ns; /* per rank, over all sites */

    /* Their product is the communication efficiency. NAN if unknown. */
    double serialization_efficiency, transfer_efficiency;
    bool is_rough;    /* they could be off by 0.05 or more */
    bool lacked_cpus; /* one cause of that: a transfer that lost its CPU looks like waiting */

    struct site_use **listed; /* holds the sites' lists */
};

/* Two steps. The first gives only the sites' places, and each process's counts and times there. */
struct sites *sites_gather(const struct run *run);
void sites_measure(struct sites *sites, const struct run *run, const struct balance *balance);
void sites_free(struct sites *sites); /* NULL is fine */

/* The function to name for a site, or NULL. */
const char *site_function(const struct call_site *site);

/* Whom the ranks at a site waited for. With no late process, and not in turn, there was next to no waiting,
 * or its cause is not known. The caller frees `processes`, which are increasing indexes into run.processes.
 */
struct lateness {
    size_t *processes;
    size_t count;
    bool in_turn; /* all waited much, so no rank was always late */
};
struct lateness site_lateness(const struct run *run, const struct call_site *site);

#endif
