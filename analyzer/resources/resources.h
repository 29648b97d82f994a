/* Granted against used: what the machines have, what the job was given, what the allocation model would
 * give it, and what it used. Unknown integers are UNKNOWN and unknown doubles NAN. */
#ifndef ANALYZER_RESOURCES_RESOURCES_H
#define ANALYZER_RESOURCES_RESOURCES_H

#include "analyzer/balance/rank_calls.h"
#include "analyzer/devices/totals.h"
#include "analyzer/model/plan.h"
#include "analyzer/resources/grant.h"
#include "analyzer/resources/idle_nodes.h"

/* One node, or the sum of all. A sum is unknown if any node's figure is, and its sources are GRANT_UNKNOWN
 * unless all nodes agree. */
struct node_resources {
    int64_t ranks; /* recorded processes */
    struct grant grant;

    double
        busy_cores; /* CPU time, with descendants', over the time that the node was held; spinning counts */
    double useful_cores;  /* of those: in the window, and outside MPI, OpenMP's waits and GPU drivers */
    double outside_cores; /* of those: before the window and after it */

    /* Where nobody granted GPUs, the job holds those that it used. All are 0 on a node that has none. */
    int64_t granted_gpus, used_gpus;
    double busy_gpus; /* the sum of their utilizations */

    int64_t machine_memory_bytes;
    int64_t used_memory_bytes;     /* sum of the ranks' peaks, shared pages counted once */
    int64_t headroom_memory_bytes; /* granted less used, and 0 if that is negative */
    double used_memory_share;      /* of the grant; above 1 if the grant was not enforced */
    int64_t worker_peak_bytes;     /* the largest peak of a rank other than 0; UNKNOWN if there is none */

    int64_t disk_bytes, disk_free_bytes; /* the working directory's file system; see `disk_shared` */
    int64_t written_bytes;

    int64_t model_procs; /* these three are UNKNOWN without a plan */
    int64_t model_memory_bytes, model_disk_bytes;
};

/* A request that would hold the same job, with margins. */
struct request {
    bool slurm;                        /* the job ran under Slurm */
    const struct scheduler *scheduler; /* NULL if it ran under none */
    int64_t gpus_per_node;             /* 0 if it needs none */
    int64_t nodes, ranks, ranks_per_node, cpus_per_rank;
    bool whole_cores;             /* the nodes have SMT, and the job had a core for each thread */
    int64_t memory_bytes;         /* per node; whole MiB */
    int64_t memory_per_cpu_bytes; /* the same need; UNKNOWN unless the job asked for memory that way */
    bool needs_whole_node;        /* memory_bytes is about all that a node has, or more */
    bool sized_by_rss; /* memory_bytes is larger, for a Slurm that counts shared pages in every process */
    bool guessed;      /* the job ran out of memory or time, so what it needs is not known */
    int64_t minutes;   /* UNKNOWN if it ran out of memory, and its time limit is not known */
    char *sbatch;      /* "#SBATCH --nodes=2\n...", or NULL unless `slurm` */
    char *directives;  /* the same for any scheduler, or NULL */
};

struct resources {
    struct node_resources *nodes; /* as in the run */
    size_t node_count;
    struct node_resources total;
    /* All nodes report a file system of the same size, which is taken to be one: it counts once in the
     * total, and the model divides its free space among them by their ranks. */
    bool disk_shared;
    bool requested;     /* a scheduler or a cgroup set the size of some node's grant */
    bool ranks_missing; /* use is then that of the recorded ranks alone, and headroom is unknown */

    int64_t master_peak_bytes; /* rank 0; counted like used_memory_bytes */
    int64_t worker_peak_rank;  /* who has total.worker_peak_bytes */
    int64_t fullest_node;      /* index of the largest used_memory_share, or UNKNOWN */

    struct device_totals devices;
    bool uses_gpus; /* some rank did, or may have: advice must then keep the ranks per node */

    struct idle_nodes idle;
    double idle_cores; /* their CPUs as physical cores; 0 if there are none, or that is not known */

    /* Over the ranks' lives (in format 1, their windows), in physical cores, with the idle nodes. Unused =
     * granted - busy; waiting = busy - useful - outside. Unknown if ranks are missing, since their use is. */
    double granted_core_hours, unused_core_hours, waiting_core_hours, outside_core_hours;
    double window_core_hours; /* of those granted: on the nodes with ranks, and in the window */
    /* Over the same time, and 0 for a job without GPUs. Unused GPUs are those that no rank used, and wasted
     * = granted - busy. */
    double granted_gpu_hours, busy_gpu_hours, unused_gpu_hours, wasted_gpu_hours;
    /* How many ranks like these the granted memory, and the granted CPUs, would hold. */
    int64_t ranks_fit_memory, ranks_fit_cpus;

    struct scenario *scenario; /* the run as a scenario; host i is node i. NULL if no_model is set */
    struct plan *plan;         /* likewise */
    const char *no_model;      /* why the model could not be run: "ranks are missing" */
    bool measured_needs;       /* no requirements file was given */
    int64_t *over_grant;       /* ranks whose peak is above the model's grant for their role, increasing */
    size_t over_grant_count;   /* the list is NULL if there is no grant, or peaks are unknown */

    struct request request; /* valid unless no_request is set */
    const char *no_request; /* why none is advised: "the run did not finish" */
};

/* `calls` are the balance's. `requirements` (see SCENARIO_REQUIREMENTS) is copied;
 * NULL stands for the measured peaks. */
struct resources *resources_compute(const struct run *run, const struct rank_calls *calls,
                                    const struct scenario *requirements);
void resources_free(struct resources *resources); /* NULL is fine */

#endif
