/* Groups are ranks that do the same job: the programs of a coupled run, a master and its workers, or the
 * roles within one program. Ranks that only differ in how much work they have are one group. */
#ifndef ANALYZER_GROUPS_GROUPS_H
#define ANALYZER_GROUPS_GROUPS_H

#include "analyzer/balance/balance.h"

struct sites;

enum group_kind { GROUP_PROGRAM, GROUP_MASTER, GROUP_WORKERS, GROUP_ROLE, GROUP_PP, GROUP_PME };
extern const char *const group_kind_names[];

/* The figures cover what the balance judged, and are UNKNOWN or NAN if no member has times. */
struct rank_group {
    char *name; /* NULL if the program's name is unknown */
    enum group_kind kind;
    const size_t *processes; /* indexes into run.processes, increasing */
    size_t count, measured;
    size_t busiest; /* process, if measured > 0 */
    int64_t mean_useful_ns, max_useful_ns;
    double load_balance;        /* mean over max */
    double parallel_efficiency; /* mean over the run's time */
    bool stands_by;             /* a master that is less busy than its workers, as it should be */
    size_t fair_count;          /* its ranks if they were dealt by work; 0 if it is left as it is */
};

struct rank_groups {
    struct rank_group *items; /* by lowest rank; there is at least one */
    size_t count;
    size_t *of_process; /* as run.processes: an index into items */
    size_t *members;    /* holds the groups' lists of processes */

    bool has_master_standing_by; /* which the rest leaves out */
    size_t busiest, idlest;      /* the groups with the largest and smallest mean */
    double within;               /* the busiest group's mean over the busiest rank's useful time */
    double between;              /* the mean rank's useful time over that mean */
    int64_t between_saving_ns;   /* that mean less the mean rank's */
    int64_t fair_useful_ns;      /* the largest mean if each group had its fair_count, or UNKNOWN */
    bool take_turns;             /* there are two, and each waits for as long as the other works */
};

struct rank_groups *rank_groups_compute(const struct run *run, const struct balance *balance,
                                        const struct sites *sites);
void rank_groups_free(struct rank_groups *groups); /* NULL is fine */

#endif
