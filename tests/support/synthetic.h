/* Runs built in memory, with answers known in advance.
 *
 *     struct run *run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 8 });
 *     synthetic_set_useful(run, 3, 5.0);
 *     ...
 *     run_free(run);
 *
 * The run starts finished, even and healthy, without noise. Hosts are node1, node2...; each thread is bound
 * to a core of its own and spins while it waits; a rank holds 256 MiB of its node's 64 GiB; all MPI time is
 * in MPI_Allreduce; there is no traffic, scheduler or counter. Any field may be changed by hand: the setters
 * are for changes that touch several. All end the program if memory runs out or a rank does not exist. */
#ifndef TESTS_SUPPORT_SYNTHETIC_H
#define TESTS_SUPPORT_SYNTHETIC_H

#include "schema/run/run.h"

#define SYNTHETIC_MIB (INT64_C(1) << 20)
#define SYNTHETIC_GIB (INT64_C(1) << 30)
#define SYNTHETIC_INIT_NS (NS_PER_S / 10) /* from a process's start to its window */

enum { SYNTHETIC_BLOCK, SYNTHETIC_CYCLIC };

/* A member left at zero takes the default in brackets. */
struct synthetic {
    int64_t nodes;        /* [1] */
    int64_t ranks;        /* in all [4 per node] */
    int64_t threads;      /* per rank; those after the first are OpenMP threads [1] */
    const char *hardware; /* for hwloc, as in "pack:2 numa:1 core:4 pu:2" [one core per thread] */
    int64_t placement;    /* [SYNTHETIC_BLOCK], or the ranks dealt to each node in turn: 2 or more is plane */
    double seconds;       /* each rank's window [10] */
    double useful;        /* the share of it outside MPI [0.95] */
    const char *launcher; /* ["openmpi"] */
    size_t steps;         /* of the timeline [50] */
};

struct run *synthetic_run(struct synthetic shape);

int64_t synthetic_ns(double seconds);
void *synthetic_alloc(struct run *run, size_t count, size_t size);
const char *synthetic_text(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct process *synthetic_rank(struct run *run, int64_t rank);

/* Time. The rest of the window goes to the rank's first call, and OpenMP threads all work the useful time,
 * so set this before a thread's omp_work_ns. */
void synthetic_set_useful(struct run *run, int64_t rank, double seconds);
/* The same from one value per step, which replaces the flat timeline. */
void synthetic_set_timeline(struct run *run, int64_t rank, const uint32_t *useful_permille);
/* Takes its time from the rank's first call, so the rank's MPI time stays. */
void synthetic_add_call(struct run *run, int64_t rank, const char *name, enum call_kind kind, int64_t count,
                        double seconds, int64_t bytes);
int64_t synthetic_call_index(struct run *run, const char *name, enum call_kind kind); /* adds it if new */
void synthetic_send(struct run *run, int64_t rank, int64_t to_rank, int64_t messages, int64_t bytes);
/* Memory moves in a straight line over the timeline; the peaks are the larger end. */
void synthetic_set_memory(struct run *run, int64_t rank, int64_t first_bytes, int64_t last_bytes);

/* Gives the rank and all its threads this mask, and says that they were seen on all of it. */
void synthetic_bind(struct run *run, int64_t rank, const char *cpus);
void synthetic_bind_thread(struct run *run, int64_t rank, size_t thread, const char *cpus);
/* The thread has the rank's mask. The pointer holds until the rank gains another. */
struct thread *synthetic_add_thread(struct run *run, int64_t rank, enum thread_role role, double cpu_seconds);
void synthetic_count(struct run *run, int64_t rank, size_t thread, const char *event, int64_t value);

void synthetic_setting(struct run *run, const char *name, const char *value);
/* Makes it a Slurm job with this allocation on every node. The launcher stays. */
void synthetic_slurm(struct run *run, int64_t cpus, int64_t memory_bytes);

/* The rank was last seen `seconds` into `call` (NULL: outside MPI), naming world rank `peer` or UNKNOWN.
 * The run becomes incomplete. Its times stay, so give the rank at least that much MPI time. */
void synthetic_hang(struct run *run, int64_t rank, const char *call, double seconds, int64_t peer);
/* The rank left no record, and the run becomes incomplete. Pointers to processes and nodes go stale. */
void synthetic_drop(struct run *run, int64_t rank);

#endif
