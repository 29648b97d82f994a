/* One run as C structs. tables.sql gives the unit and meaning of every stored field.
 *
 * An unknown number is UNKNOWN and unknown text is NULL. A run that was read from a file has passed
 * its checks: numbers are UNKNOWN or not negative, times and indexes are consistent. Its text is still
 * the user's: any bytes, and a CPU list may fail to parse. The run owns everything it points to. */
#ifndef SCHEMA_RUN_RUN_H
#define SCHEMA_RUN_RUN_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Limits on what a file may hold, far above real use. */
#define RUN_MAX_RANKS (INT64_C(1) << 24)
#define RUN_MAX_NS (INT64_C(1) << 56)     /* any duration: 2.3 years. Sum over ranks in double. */
#define RUN_MAX_AMOUNT (INT64_C(1) << 62) /* any count or size. Sum over ranks in double. */
#define RUN_MAX_EVENTS 256
#define RUN_MAX_CALLS 4096     /* different names */
#define RUN_MAX_TEXT (1 << 20) /* bytes */
#define RUN_MAX_XML (64 << 20)
#define TIMELINE_STEPS 64

enum run_source { SOURCE_COLLECTOR, SOURCE_TOPOLOGY_TABLE, SOURCE_PLACEMENT_LOG };
enum run_state { RUN_FINISHED, RUN_RUNNING, RUN_INCOMPLETE };
enum ending { ENDING_UNSEEN, ENDING_FINALIZED, ENDING_ABORTED, ENDING_EXITED };
enum thread_role { ROLE_MAIN, ROLE_OPENMP, ROLE_MPI, ROLE_OTHER, ROLE_COUNT };
enum call_kind { KIND_POINT, KIND_WAIT, KIND_POLL, KIND_COLLECTIVE, KIND_ONE_SIDED, KIND_SETUP, KIND_IO };

/* The stored and printed words for these, indexed by value and ended by NULL. */
extern const char *const run_source_names[],
    *const run_state_names[], *const ending_names[], *const thread_role_names[], *const call_kind_names[];

struct setting {
    const char *name, *value;
};

struct event {
    const char *name;
    int64_t requested;
    const char *refusal;
};

struct cpu {
    int64_t cpu, core, numa, socket;
};

struct topology {
    const char *xml; /* NULL unless the run was opened with RUN_WITH_XML */
    struct cpu *cpus;
    size_t cpu_count;
};

struct node {
    int64_t topology; /* index into run.topologies, or UNKNOWN */
    const char *host;
    int64_t memory_bytes, disk_bytes, disk_free_bytes;
    const char *cpuset;
    int64_t scheduler_cpus, scheduler_memory_bytes;
    int64_t cgroup_memory_bytes, cgroup_millicpus;
    int64_t cgroup_periods, cgroup_throttled_periods, cgroup_throttled_ns;
    const char *pid_space;
    int64_t written_at, write_interval_ns;

    size_t *processes; /* indexes into run.processes, increasing; set by run_index() */
    size_t process_count;
};

struct counter {
    const char *event;
    int64_t value;
};

struct thread {
    int64_t tid, folded;
    enum thread_role role;
    const char *name;
    int64_t start_ns, end_ns, cpu_ns;
    int64_t window_cpu_ns, cpu_wait_ns, migrations, voluntary_switches, forced_switches;
    int64_t mpi_ns, omp_work_ns;
    const char *affinity, *seen_cpus;
    struct counter *counters;
    size_t counter_count;
};

struct call_name {
    const char *name; /* "MPI_Barrier" */
    enum call_kind kind;
};

struct call {
    int64_t call; /* index into run.call_names */
    int64_t count, time_ns, bytes;
};

struct traffic {
    int64_t to_rank, messages, bytes;
};

struct series {
    uint32_t *values;
    size_t count; /* 0 to TIMELINE_STEPS */
};

struct process {
    int64_t node; /* index into run.nodes */
    int64_t rank, pid;
    const char *program;
    enum ending ending;
    int64_t started_at, start_ticks, init_end_ns, end_ns;
    int64_t mpi_ns, poll_gap_ns, slow_gap_ns, cpu_ns;
    int64_t peak_rss_bytes, peak_share_bytes, written_bytes;
    const char *affinity;
    const char *in_call;
    int64_t in_call_ns, in_call_peer, in_call_peer_is_world;
    int64_t unlisted_sent_bytes; /* UNKNOWN when traffic was not measured at all */
    int64_t omp_regions, omp_region_ns, omp_region_mpi_ns, omp_irregular;
    int64_t step_ns;                           /* differs between ranks only by a power of two */
    struct series useful_permille, memory_kib; /* equally long */

    struct thread *threads; /* the main thread first */
    size_t thread_count;
    struct call *calls;
    size_t call_count;
    struct traffic *traffic;
    size_t traffic_count;

    bool alive; /* not stored: unfinished, and not known to be gone when the run was opened */
};

struct run {
    const char *id;
    enum run_source source;
    const char *version;
    int64_t world_size, launcher_size;
    const char *command, *launcher, *launcher_command, *directory, *mpi_library;
    int64_t started_at;

    struct setting *settings;
    size_t setting_count;
    struct event *events;
    size_t event_count;
    struct topology *topologies;
    size_t topology_count;
    struct call_name *call_names;
    size_t call_name_count;
    struct node *nodes; /* by lowest rank; each has at least one process */
    size_t node_count;
    struct process *processes; /* by rank, then those without one in stored order; at least one */
    size_t process_count;

    /* Not stored; set by run_open(). */
    const char *path;
    enum run_state state;
    int64_t opened_at;
    const char
        *stray_parts; /* parts of this launch under the default name: RANKSCOPE_OUTPUT was not forwarded */

    struct arena *arena;
};

/* Starting values: every number UNKNOWN, all text NULL, `folded` 1. */
extern const struct node blank_node;
extern const struct process blank_process;
extern const struct thread blank_thread;

/* These return NULL when memory runs out. */
struct run *run_new(void);
void *run_alloc(struct run *run, size_t count, size_t size); /* zeroed; lives as long as the run */
const char *run_text(struct run *run, const char *text);     /* a copy; NULL gives NULL */
void run_free(struct run *run);                              /* NULL is fine */

/* Frees `from`, but keeps what it points to alive for as long as `run`. */
void run_adopt(struct run *run, struct run *from);

/* Call once the arrays are filled: orders processes and nodes, drops nodes without a process, and lists
 * each node's processes. Returns -1 when memory runs out. */
int run_index(struct run *run);

const char *run_setting(const struct run *run, const char *name); /* NULL if it was not set */
/* NULL if the rank left no record. */
const struct process *run_rank(const struct run *run, int64_t rank);
int64_t process_window_ns(const struct process *p); /* or UNKNOWN */
int64_t process_useful_ns(const struct process *p); /* or UNKNOWN */

int64_t process_seen_at(const struct process *p); /* when it was last seen, or UNKNOWN */

#endif
