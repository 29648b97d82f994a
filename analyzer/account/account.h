/* Where the time went: each rank's life by kind, and the same for the job. Unknown figures are UNKNOWN or
 * NAN. */
#ifndef ANALYZER_ACCOUNT_ACCOUNT_H
#define ANALYZER_ACCOUNT_ACCOUNT_H

#include "analyzer/balance/balance.h"

/* With the process's mpi_ns, these add up to its life. The middle four are its useful time. */
struct rank_time {
    int64_t startup_ns, compute_ns, io_ns, blocked_ns, cpu_wait_ns, after_ns;
};
struct rank_time rank_time_of(const struct process *p);

/* clang-format off */
#define TIME_PARTS(X) /* name, what people read, its mark in a bar of text */ \
    X(startup,       "start-up",                's') \
    X(compute,       "computing",               '#') \
    X(gpu_wait,      "waiting for a GPU",       'g') \
    X(idle_threads,  "idle OpenMP threads",     't') \
    X(io,            "file I/O",                'F') \
    X(blocked,       "blocked",                 'b') \
    X(cpu_wait,      "waiting for a CPU",       'c') \
    X(imbalance,     "waiting for other ranks", '.') \
    X(communication, "communication",           ':') \
    X(recording,     "recording the calls",     'r') \
    X(after,         "after MPI_Finalize",      'a')
/* clang-format on */

#define AS_PART(name, ...) PART_##name,
enum time_part { TIME_PARTS(AS_PART) PART_COUNT };
extern const char *const time_part_keys[], *const time_part_words[];

/* Time that ranks spent on something other than computing, outside MPI or in its file calls. */
struct detour {
    int64_t saving_ns; /* by how much the busiest rank would finish sooner without it */
    int64_t uneven_ns; /* of balance.saving_ns: what is due to some ranks having more of it */
    int64_t most_ns;
    size_t most; /* the process that has most_ns */
};

struct file_traffic {
    double read_bytes, written_bytes;
    int64_t longest_ns; /* of any rank */
    double bytes_per_s; /* all bytes over that */
    size_t ranks;       /* that moved any */
};

/* The parts of a rank's compute_ns and blocked_ns in which it waited for a GPU. */
struct gpu_wait {
    int64_t spinning_ns, asleep_ns;
    bool is_unsampled; /* the first is then 0, though it may have spun */
};

struct account {
    bool is_known;    /* every rank that is counted has MPI times */
    bool is_detailed; /* and the parts of its useful time. If not, PART_compute is all time outside MPI */

    /* For the mean core, where a rank counts once for each OpenMP thread. They add up to whole_ns: a rank
     * that ends early is taken to wait for the others. File I/O includes MPI-IO. */
    double part_ns[PART_COUNT], whole_ns;
    double cores;

    struct detour io, blocked;     /* the second leaves out sleep that was waiting for a GPU */
    int64_t mpi_io_saving_ns;      /* of the time that the busiest rank lost to MPI: file calls. 0 if none */
    int64_t recording_saving_ns;   /* likewise: our own timing of the calls. 0 if unknown */
    int64_t most_collective_io_ns; /* more than this in a rank's collective file calls is waiting */
    struct file_traffic posix, mpi_io;
    double kernel_written_bytes; /* sent to storage, over the ranks' whole lives */

    size_t gpu_ranks, unsampled_gpu_ranks; /* that used a GPU; and those whose spinning for it is unknown */
    double gpu_wait_share;                 /* of all ranks' useful time; a lower bound */
    bool waits_on_gpus;                    /* see run_waits_on_gpus() */

    /* As run.processes. */
    struct gpu_wait *gpu_waits;          /* in the account's own allocation; NULL without GPUs */
    const struct rank_calls *rank_calls; /* the balance's */
};

struct resources;
struct sites;

/* The caller frees the result with free(). */
struct account *account_compute(const struct run *run, const struct balance *balance,
                                const struct sites *sites);

/* NAN for a part that the run does not tell apart. */
double account_part_ns(const struct account *account, enum time_part part);

struct rank_mpi_io account_mpi_io(const struct account *account, const struct run *run,
                                  const struct process *p);
struct gpu_wait account_gpu_wait(const struct account *account, size_t process); /* all 0 without a GPU */

/* What a scheduler granted and no rank used. `resources` may be NULL. */
double account_unused_cores(const struct account *account, const struct resources *resources);

/* What the efficiencies hide of a job with GPUs, as a sentence; NULL if nothing. The caller frees it. */
char *account_gpu_caveat(const struct account *account);

/* A process's time on files, in MPI and outside it, without the waiting in collective calls. */
int64_t account_io_ns(const struct account *account, const struct run *run, const struct process *p);

#endif
