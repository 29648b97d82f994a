/* What a job was really given on one node: the tightest of the machine, the scheduler and the kernel. */
#ifndef ANALYZER_RESOURCES_GRANT_H
#define ANALYZER_RESOURCES_GRANT_H

#include "schema/run/run.h"

enum grant_source {
    GRANT_UNKNOWN,
    GRANT_MACHINE,
    GRANT_CPUSET,
    GRANT_CGROUP,
    GRANT_SLURM,
    GRANT_PBS,
    GRANT_LSF
};
extern const char *const grant_source_names[]; /* "machine"; NULL for GRANT_UNKNOWN */
extern const char *const grant_source_words[]; /* "granted by Slurm", to follow an amount */

enum grant_source run_scheduler(const struct run *run);    /* GRANT_UNKNOWN if it is none of those three */
bool run_asked_one_thread_per_core(const struct run *run); /* as by Slurm's --hint=nomultithread */

/* What the scheduler says that it gave on a node. Each is UNKNOWN if it does not. */
struct allotment {
    int64_t cpus;    /* as it counts them */
    int64_t threads; /* the hardware threads that those are */
    int64_t memory_bytes, gpus;
};

/* The job's cpuset there has this many hardware threads and cores. */
struct allotment allotment_of(const struct run *run, const struct node *node, int64_t threads, int64_t cores);

struct grant {
    int64_t machine_cpus;     /* hardware threads, or UNKNOWN */
    double cpus;              /* hardware threads; a cgroup quota may be a fraction; NAN if unknown */
    double cores;             /* the most physical cores that those can be: below `cpus` with SMT */
    int64_t memory_bytes;     /* or UNKNOWN */
    int64_t threads_per_core; /* of the hardware; 1 if unknown */
    struct allotment allotment;
    enum grant_source cpu_source, memory_source;
    /* Somebody chose this size, through a scheduler or a cgroup. False on a laptop. */
    bool cpus_requested, memory_requested;
};

struct grant grant_of_node(const struct run *run, const struct node *node);

/* UNKNOWN if either is, or if the sum is past RUN_MAX_AMOUNT. */
int64_t add_amounts(int64_t a, int64_t b);

/* Over its whole life and with its descendants, where that was recorded. Or UNKNOWN. */
int64_t process_peak_bytes(const struct process *p);
/* The sum of the ranks' peaks, with shared pages counted once. UNKNOWN if a rank has no figure. */
int64_t node_peak_memory_bytes(const struct run *run, const struct node *node);
/* The same with shared pages counted in every process, as Slurm's polling does. UNKNOWN in format 1. */
int64_t node_peak_rss_bytes(const struct run *run, const struct node *node);

#endif
