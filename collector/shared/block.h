/* The memory that a rank shares with its monitor. The rank writes all of it but `answers`. The monitor trusts
 * none of it, as a stray pointer of the program can land anywhere. Times in ns are on CLOCK_MONOTONIC. */
#ifndef COLLECTOR_SHARED_BLOCK_H
#define COLLECTOR_SHARED_BLOCK_H

#include "collector/shared/gpus.h"
#include "collector/shared/identity.h"
#include "collector/shared/lifeline.h"
#include "collector/shared/meter.h"
#include "collector/shared/regions.h"

enum {
    MAX_THREAD_SLOTS = 3072,
    MAX_METERS = 160, /* living threads that have called MPI */
    MASK_CPUS = 2048,
    THREAD_NAME_BYTES = 16,
    LIBRARY_NAME_BYTES = 200,
    NOTE_BYTES = 1200
};

struct cpu_mask {
    unsigned long words[MASK_CPUS / 64]; /* all zero if unknown */
};

/* What a thread can learn of itself without opening a file. In a row that folds many threads, their sum. */
struct thread_summary {
    int64_t started_ns, ended_ns;
    int64_t cpu_ns, voluntary_switches, forced_switches;
    uint64_t mpi_ticks, omp_ticks;
    uint32_t in_team; /* has ever worked in a parallel region */
    struct cpu_mask affinity, seen;
};

enum slot_state {
    SLOT_FREE,
    SLOT_CLAIMED, /* by the creator of a thread that has not started yet */
    SLOT_LIVING,
    SLOT_ENDING, /* `summary` is complete, and the thread waits for the monitor's last look */
    SLOT_ENDED,
};

struct thread_slot {
    struct stopwatch omp_work; /* on the thread's useful clock */
    uint32_t state, role;
    uint32_t meter; /* 1 + index into block.meters, or 0 */
    int32_t tid;
    char name[THREAD_NAME_BYTES];
    void *(*routine)(void *argument);
    void *argument;
    struct thread_summary summary; /* until the thread ends: started_ns, in_team and seen alone */
};

/* Threads that ended when too many others had. Each lived wholly before the window or wholly in it. */
struct folded_threads {
    int64_t count;
    struct thread_summary sum;
    int64_t early_cpu_ns, early_voluntary_switches, early_forced_switches; /* the part before the window */
};

struct thread_table {
    uint32_t used; /* slots from here on have never been taken */
    struct folded_threads folded[ROLE_COUNT];
    struct thread_slot slots[MAX_THREAD_SLOTS];
};

struct omp_account {
    uint32_t blind;     /* some work cannot be seen, so none is reported */
    uint32_t irregular; /* a team was nested, or led by another thread than the main one */
    uint64_t regions;
    struct stopwatch in_regions, useful_in_regions;
};

/* Of all the program's threads in the window, outside MPI calls. */
struct file_totals {
    uint64_t read_bytes, written_bytes;
    uint64_t unmetered_ticks; /* in file calls, of the threads that have no meter */
};

/* The fields that a stage names are set before the rank enters it. */
enum rank_stage {
    STAGE_STARTING,  /* in MPI_Init */
    STAGE_PLACED,    /* back from it, and waiting for the monitor: number, world_size, mpi_library, abi */
    STAGE_OPEN,      /* opened */
    STAGE_CLOSED,    /* in MPI_Finalize or past it: closed */
    STAGE_WITHDRAWN, /* the rank is not recorded, or not by this monitor */
};

/* An end of the window. */
struct edge {
    struct instant at;
    int64_t cpu_ns, children_cpu_ns; /* of the process, and of the children that it has waited for */
};

struct rank_record {
    struct identity identity;
    int64_t start_ticks, started_ns;
    uint32_t uses_counter; /* what its ticks are; see clock.h */
    struct instant clock_origin;
    uint32_t uses_papi; /* the program links PAPI itself */

    uint32_t stage;
    int64_t number, world_size;
    char mpi_library[LIBRARY_NAME_BYTES];
    uint32_t abi_known;
    uint64_t handle_mask, comm_world, request_null;
    uint32_t thread_multiple; /* any thread may call MPI at any time */
    struct edge opened, closed;

    uint32_t aborted, exited;
    int32_t abort_code, exit_status;
    int64_t largest_child_kib; /* RUSAGE_CHILDREN's high-water mark, as of the last request */
    uint32_t bytes_lost;       /* a persistent request could not be remembered */
    uint32_t calls_lost;       /* a thread found no meter */
    uint32_t meters_used;      /* meters from here on have never been taken */
    uint32_t unseen_call;      /* a call that the program looked up in the MPI library's own handle */
    struct omp_account omp;
    struct file_totals files;
    struct gpu_view gpus; /* read as it joins, and again for STAGE_CLOSED */
};

enum verdict {
    VERDICT_NONE, /* no monitor has taken the block yet */
    VERDICT_WATCHED,
    VERDICT_FOREIGN, /* another process holds this rank: they are of different launches */
    VERDICT_LAST,    /* the node's last rank to leave, which waits for the monitor to end */
};

struct answers {
    uint32_t verdict;
    uint32_t answered;      /* the last request that was served */
    uint32_t speaks;        /* this rank says so if the monitor is lost; one per node does */
    uint32_t wants_threads; /* a new thread waits for its counters to be attached */
    uint32_t samples;       /* the rank's threads are being sampled */
    uint32_t finished;      /* the monitor has done all that it could */
    uint32_t stalled;       /* a site's spool does not answer, and is not worth waiting for */
    uint32_t has_note;
    char note[NOTE_BYTES]; /* for the rank's stderr */
    struct lifeline monitor_lives;
};

/* A request is no message: the rank changes its state, raises `asked`, and rings its lifeline. */
struct block {
    uint32_t asked;
    struct lifeline rank_lives;
    struct answers answers;
    struct rank_record rank;
    struct thread_table threads;
    struct comm_table comms;
    struct site_table sites;
    struct region_table regions;
    struct meter meters[MAX_METERS]; /* the first is that of the thread that started MPI */
};

static inline void cpu_mask_set(struct cpu_mask *mask, int64_t cpu)
{
    if (cpu >= 0 && cpu < MASK_CPUS)
        mask->words[cpu / 64] |= 1UL << cpu % 64;
}

static inline void cpu_mask_add(struct cpu_mask *sum, const struct cpu_mask *mask)
{
    for (size_t i = 0; i < MASK_CPUS / 64; i++)
        sum->words[i] |= mask->words[i];
}

#endif
