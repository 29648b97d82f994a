/* How evenly the ranks worked. With U a rank's useful time and T the longest window:
 * load balance = mean U / max U, communication efficiency = max U / T, parallel efficiency = their product.
 * Unknown figures are UNKNOWN or NAN. */
#ifndef ANALYZER_BALANCE_BALANCE_H
#define ANALYZER_BALANCE_BALANCE_H

#include "analyzer/balance/rank_calls.h"

#define SHORTEST_JUDGED_NS NS_PER_S

enum balance_basis {
    BASIS_NO_TIMES,      /* no rank has a useful time: an import, or a job still in MPI_Init */
    BASIS_NO_OVERLAP,    /* ranks were last seen too far apart to be compared */
    BASIS_WHOLE_RUN,     /* each rank's whole window */
    BASIS_COMMON_WINDOW, /* unfinished: the first elapsed_ns of each window, which all ranks cover */
};
extern const char *const balance_basis_names[];

struct rank_balance {
    int64_t useful_ns, mpi_ns; /* within what was judged */
};

struct node_balance {
    int64_t mean_useful_ns, max_useful_ns;
};

/* One MPI call over all ranks and threads, and their whole windows. */
struct call_total {
    const char *name;
    enum call_kind kind;
    double count, time_ns, bytes;
    double share;    /* of the time in all calls */
    int64_t mean_ns; /* per rank */
    int64_t min_ns, max_ns;
    size_t max_process; /* the one that spent max_ns */
    int64_t per_call_ns;
    bool synchronizes; /* a collective with next to no payload: a long time in it is waiting */
};

struct balance_step {
    double mean_useful, max_useful, min_useful; /* shares of the step */
    double load_balance;
    size_t busiest; /* process */
};

/* Balance over time. Imbalance that moves between ranks within a step is invisible here. */
struct balance_timeline {
    int64_t step_ns;
    size_t step_count; /* 0 if there is no timeline */
    struct balance_step steps[TIMELINE_STEPS];
    double rest_steps; /* the part of a step that the run goes on for after those; 0 if it has no figures */
    struct balance_step rest; /* its mean and most alone */
    double load_balance;      /* sum of the steps' means over the sum of their maxima */
    int64_t moving_ns; /* lost because the busiest rank changes; whole-run figures call it communication */
    bool moves;        /* that is a twentieth of the run or more */
};

struct rank_openmp {
    int64_t threads;   /* that worked in parallel regions; UNKNOWN if there were no regions */
    int64_t serial_ns; /* the main thread's useful time outside regions */
    int64_t mean_work_ns, max_work_ns;
    double load_balance;
};

/* hybrid_efficiency = mpi_efficiency * efficiency, and
 * efficiency = serial_efficiency * imbalance_efficiency * sync_efficiency. All count every thread's time. */
struct openmp_balance {
    bool used;      /* some rank had a team of two or more; otherwise all below is unknown */
    bool irregular; /* teams were nested, led by other threads or replaced, so there are no factors */
    int64_t most_threads;
    double load_balance; /* threads' mean work over their rank's busiest thread's, inside regions */
    size_t worst;        /* the process that loses most time to it */
    int64_t saving_ns;   /* max_work_ns - mean_work_ns, for the mean rank */
    int64_t serial_ns;   /* for the mean rank */
    double hybrid_efficiency, mpi_efficiency, efficiency;
    double serial_efficiency, imbalance_efficiency, sync_efficiency;
    struct rank_openmp *ranks; /* as run.processes; NULL unless used */
};

struct balance {
    enum balance_basis basis;
    bool too_short;     /* elapsed_ns is known, and under SHORTEST_JUDGED_NS */
    bool uncertain;     /* a polling_ figure is 0.03 or more from the plain one */
    bool waits_in_turn; /* least_sync_wait_ns is a tenth of the run or more */
    bool contended;     /* cpu_wait_share is a tenth or more: the figures show that more than the program */

    size_t measured;    /* processes that the figures cover */
    int64_t elapsed_ns; /* T */

    double load_balance, communication_efficiency, parallel_efficiency;
    double between_nodes, within_nodes; /* their product is load_balance */
    int64_t mean_useful_ns, median_useful_ns, min_useful_ns, max_useful_ns;
    int64_t saving_ns;                     /* what perfect balance would save: max U - mean U */
    size_t *order;                         /* the `measured` processes, most useful time first */
    size_t slowest, fastest, slowest_node; /* indexes, if measured > 0; the slowest has most useful time */

    /* If slow gaps between polls were all waiting. */
    double polling_load_balance, polling_parallel_efficiency;

    /* Time in calls that synchronize, beyond what such a call can take by itself. Waiting that even the
     * least waiting rank has is imbalance that moves, however fast. Over whole windows. */
    int64_t mean_sync_wait_ns, least_sync_wait_ns;

    /* Of their time, the share that main threads were ready to run but had no CPU. */
    double cpu_wait_share;

    double cpu_evenness; /* mean over max of the processes' CPU time; proves little, as waiting ranks spin */

    struct rank_balance *ranks;    /* as run.processes */
    struct rank_calls *rank_calls; /* likewise */
    struct node_balance *nodes;    /* as run.nodes */
    struct call_total *calls;      /* costliest first */
    size_t call_count;
    struct balance_timeline timeline;
    struct openmp_balance openmp;
};

struct balance *balance_compute(const struct run *run);
void balance_free(struct balance *balance); /* NULL is fine */

/* A timed rank's useful share of each step of balance.timeline, which may be longer than its own. */
void process_useful_shares(const struct process *p, int64_t step_ns, double shares[TIMELINE_STEPS + 1]);

/* A thread's time in parallel regions that was neither work nor MPI, or UNKNOWN. */
int64_t thread_omp_wait_ns(const struct process *p, const struct thread *t);

#endif
