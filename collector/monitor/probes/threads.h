/* A rank's threads: those in its block's table, and any others that /proc shows. */
#ifndef COLLECTOR_MONITOR_PROBES_THREADS_H
#define COLLECTOR_MONITOR_PROBES_THREADS_H

#include "collector/monitor/counters/counters.h"
#include "collector/monitor/probes/depth.h"
#include "collector/shared/block.h"

/* Since the thread started. Each may be UNKNOWN. */
struct usage {
    int64_t cpu_ns, wait_ns, migrations, voluntary_switches, forced_switches;
};

struct seen_thread {
    int64_t tid, folded;
    int slot;       /* -1 if it was found in /proc */
    unsigned meter; /* 1 + index into block.meters, or 0 */
    enum thread_role role;
    bool in_team;
    bool start_is_late;                    /* started_ns is when it announced itself, so /proc knows better */
    bool needs_last_look;                  /* it has ended, and may be waiting for that look */
    int64_t slot_started_ns;               /* tells it from the slot's next thread */
    int64_t started_ns, ended_ns, seen_ns; /* ended_ns is UNKNOWN while it lives */
    struct usage usage, before_window;
    int64_t detailed_cpu_ns;     /* usage.cpu_ns when its name, CPU and switches were last read */
    double busy_share;           /* between its last two samples, it ran or was ready to */
    int64_t weighed_ns, idle_ns; /* when that was set, and the time that it had been blocked until then */
    uint64_t mpi_ticks, omp_ticks;
    char name[THREAD_NAME_BYTES];
    struct cpu_mask affinity, seen;
    bool was_offered_counters;
    int counter_set; /* -1 for none */
    int64_t counts[MAX_EVENTS];
};

/* Start it zeroed. */
struct thread_list {
    struct seen_thread *items;
    size_t count, room;
    struct seen_thread folded[ROLE_COUNT]; /* the block's; `folded` is 0 in those that hold no thread */
    int64_t baseline_ns;                   /* when before_window was read; 0 until then */
    int64_t surveyed_ns;
    int counter_sets;
};

void threads_survey(struct member *member, enum depth depth);

/* Brings busy_share up to date for the threads that call MPI, and for the program's others if they are few.
 */
void threads_sample_workers(struct member *member);

/* Notes what each thread has used so far, and starts their counters. */
void threads_open_window(struct member *member);

/* The half of a survey that reads the block alone. */
void threads_read_table(struct member *member);

/* Adds a living thread to the list. NULL if it is full. */
struct seen_thread *threads_add(struct thread_list *list, int64_t tid);

#endif
