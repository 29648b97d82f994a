/* One of the program's threads, and what the kernel says about it. */
#ifndef COLLECTOR_THREADS_WATCHED_H
#define COLLECTOR_THREADS_WATCHED_H

#include "collector/mpi/meter.h"
#include "collector/snapshot.h"

/* Since the thread started. Each may be UNKNOWN. */
struct usage {
    int64_t cpu_ns, wait_ns, migrations, voluntary_switches, forced_switches;
};

struct watched {
    /* Written by the thread itself, without the registry's lock. */
    struct stopwatch omp_work; /* on its useful clock */
    bool in_team;              /* has ever worked in a parallel region */

    bool discovered; /* found in /proc, so its end will go unannounced */
    enum thread_role role;
    int counter_set; /* -1 for none */
    struct watched *next, **link;
    void *(*routine)(void *argument);
    void *argument;

    int64_t tid, folded;
    int64_t started_ns, ended_ns, seen_ns; /* CLOCK_MONOTONIC; ended_ns is UNKNOWN while it lives */
    struct usage usage, before_window;
    char name[16];
    struct cpu_mask affinity, seen;
    struct meter *meter; /* NULL until it calls MPI, and once it has ended */
    uint64_t mpi_ticks;  /* of the meter that it had */
};

void watched_init(struct watched *thread, enum thread_role role);

/* For a thread that we did not see start. */
void watched_find_start(struct watched *thread, int64_t tid);

/* From any thread. False, with nothing changed, if it is gone. */
bool watched_sample(struct watched *thread);

/* By the thread itself, with no file read: waiting and migrations become unknown. */
void watched_sample_briefly(struct watched *self);
void watched_note_cpu(struct watched *thread, int64_t cpu);

/* Adds `thread` to a row that stands for many. */
void watched_fold(struct watched *sum, const struct watched *thread, uint64_t now);

uint64_t watched_mpi_ticks(const struct watched *thread, uint64_t now);
uint64_t watched_omp_ticks(const struct watched *thread, uint64_t now);
struct usage watched_in_window(const struct watched *thread);

#endif
