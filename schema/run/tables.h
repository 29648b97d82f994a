/* The tables of a run. The structs, the SQL, the reader, the writer and the join all come from these rows.
 *
 * A column is X(name, type, bound, format, meaning), where `format` is the version that brought it. In an
 * older file the column reads as unknown, so one that is newer than its table cannot be REQUIRED or POSITIVE.
 *
 *     Type       In C            Bound                            When unknown
 *     NUMBER     int64_t         the largest value                UNKNOWN
 *     POSITIVE   int64_t         the largest value                never; it is at least 1
 *     INDEX      int64_t         the earlier table that it names  UNKNOWN
 *     TEXT       const char *    the most bytes                   NULL
 *     WORD       enum BOUND      an enum with BOUND_names[]       the enum's first value
 *     SERIES     struct series   the largest value                empty
 *
 * REQUIRED_NUMBER, REQUIRED_INDEX and REQUIRED_TEXT are never unknown.
 *
 * A table is X(name, struct, columns, key, bound, format, meaning), in the list of the table that owns it.
 * The owner's struct gets the array `name` and its length `STRUCT_count`, and `bound` limits that length.
 * A table whose rows own others, or are named by an INDEX, is WITH_ID. In an older file it reads as empty.
 *
 * Names end in their unit. A name that ends in _at is in nanoseconds since 1970 on the host's clock. */
#ifndef SCHEMA_RUN_TABLES_H
#define SCHEMA_RUN_TABLES_H

#include "schema/run/tables/code.h"
#include "schema/run/tables/devices.h"
#include "schema/run/tables/job.h"
#include "schema/run/tables/regions.h"
#include "schema/run/tables/sites.h"
#include "schema/run/tables/waits.h"

#define RUN_FORMAT_VERSION 2

enum run_source { SOURCE_COLLECTOR, SOURCE_TOPOLOGY_TABLE, SOURCE_PLACEMENT_LOG };
enum ending { ENDING_UNSEEN, ENDING_FINALIZED, ENDING_ABORTED, ENDING_EXITED };
enum thread_role { ROLE_MAIN, ROLE_OPENMP, ROLE_MPI, ROLE_OTHER, ROLE_COUNT };
enum call_kind { KIND_POINT, KIND_WAIT, KIND_POLL, KIND_COLLECTIVE, KIND_ONE_SIDED, KIND_SETUP, KIND_IO };

/* The stored and printed words for these, indexed by value and ended by NULL. They are in tables.c. */
extern const char *const run_source_names[];
extern const char *const ending_names[];
extern const char *const thread_role_names[];
extern const char *const call_kind_names[];

/* clang-format off */
#define LAUNCH_TABLES(X)                                                                                     \
    X(settings, setting, SETTING_COLUMNS, NO_ID, 4096, 1,                                                    \
      "environment variables from an allow-list, as one rank saw them")                                      \
    X(events, event, EVENT_COLUMNS, NO_ID, RUN_MAX_EVENTS, 1,                                                \
      "the PAPI events that were asked for, or tried by default")                                            \
    X(topologies, topology, TOPOLOGY_COLUMNS, WITH_ID, RUN_MAX_RANKS, 1,                                     \
      "nodes with the same hardware share a row")                                                            \
    X(nodes, node, NODE_COLUMNS, WITH_ID, RUN_MAX_RANKS, 1,                                                  \
      "one row per host, ordered by lowest rank; each has at least one process")                             \
    X(call_names, call_name, CALL_NAME_COLUMNS, WITH_ID, RUN_MAX_CALLS, 1, "the MPI calls that were made")   \
    CODE_LAUNCH_TABLES(X) SITE_LAUNCH_TABLES(X) REGION_LAUNCH_TABLES(X)                                      \
    X(processes, process, PROCESS_COLUMNS, WITH_ID, RUN_MAX_RANKS, 1,                                        \
      "by rank; the window runs from the end of MPI_Init to MPI_Finalize, or to when it was last seen")

#define TOPOLOGY_TABLES(X)                                                                                   \
    X(cpus, cpu, CPU_COLUMNS, NO_ID, MAX_CPUS, 1, "one row per hardware thread, in hwloc's order")

#define NODE_TABLES(X) DEVICE_NODE_TABLES(X)

#define PROCESS_TABLES(X)                                                                                    \
    X(threads, thread, THREAD_COLUMNS, WITH_ID, 1 << 20, 1, "a process's main thread comes first")           \
    X(calls, call, CALL_COLUMNS, NO_ID, RUN_MAX_CALLS, 1,                                                    \
      "summed over a process's threads; a call that is still open counts up to the end")                     \
    CODE_PROCESS_TABLES(X) SITE_PROCESS_TABLES(X) REGION_PROCESS_TABLES(X) WAIT_PROCESS_TABLES(X)            \
    X(traffic, traffic, TRAFFIC_COLUMNS, NO_ID, RUN_MAX_RANKS, 1, "point-to-point payload")

#define THREAD_TABLES(X)                                                                                     \
    X(counters, counter, COUNTER_COLUMNS, NO_ID, RUN_MAX_EVENTS, 1, "PAPI counts over the window")

#define LAUNCH_COLUMNS(X)                                                                                    \
    X(id, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "the same in all parts of one launch")                             \
    X(source, WORD, run_source, 1, "what recorded the run, or what was imported")                            \
    X(version, TEXT, RUN_MAX_TEXT, 1, "of the rankscope that recorded it")                                   \
    X(world_size, NUMBER, RUN_MAX_RANKS, 1, "ranks in MPI_COMM_WORLD, recorded or not")                      \
    X(launcher_size, NUMBER, INT32_MAX, 1, "processes that the launcher said it started")                    \
    X(command, TEXT, RUN_MAX_TEXT, 1, "of the lowest recorded rank, quoted for a shell")                     \
    X(launcher, TEXT, RUN_MAX_TEXT, 1,                                                                       \
      "'openmpi', 'hydra', 'intel', 'srun', 'mpirun_rsh', 'pals', 'flux' or 'none'")                         \
    X(launcher_command, TEXT, RUN_MAX_TEXT, 1,                                                               \
      "quoted for a shell; seen if a rank ran on the launcher's host, or by `rankscope run`")                \
    X(directory, TEXT, RUN_MAX_TEXT, 1, "the working directory at MPI_Init")                                 \
    X(mpi_library, TEXT, RUN_MAX_TEXT, 1, "the first line of MPI_Get_library_version")                       \
    X(started_at, NUMBER, RUN_MAX_AMOUNT, 1, "the start of the earliest process")                            \
    X(launcher_status, NUMBER, 255, 2,                                                                       \
      "as a shell gives it; `rankscope run` adds it unless every rank was seen to finish")                   \
    X(launcher_signal, NUMBER, 127, 2, "what `rankscope run` was told to stop with, as by Ctrl-C")           \
    X(time_limit_ns, NUMBER, RUN_MAX_NS, 2, "of the scheduler's whole job")                                  \
    X(deadline_at, NUMBER, RUN_MAX_AMOUNT, 2, "when the scheduler's time limit runs out")                    \
    X(pbs_select, TEXT, RUN_MAX_TEXT, 2, "the chunks that a PBS job asked for, if qstat told")               \
    JOB_COLUMNS(X)

#define SETTING_COLUMNS(X)                                                                                   \
    X(name, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "of the variable")                                               \
    X(value, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "of the variable")

#define EVENT_COLUMNS(X)                                                                                     \
    X(name, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "as PAPI spells it")                                             \
    X(requested, REQUIRED_NUMBER, 1, 1, "1 if RANKSCOPE_EVENTS names it")                                    \
    X(refusal, TEXT, RUN_MAX_TEXT, 1, "why it was not counted; NULL if it was")

#define TOPOLOGY_COLUMNS(X)                                                                                  \
    X(xml, TEXT, RUN_MAX_XML, 1, "hwloc's export, without I/O devices")

#define CPU_COLUMNS(X)                                                                                       \
    X(cpu, REQUIRED_NUMBER, MAX_CPUS - 1, 1, "the kernel's number, as in CPU lists such as '0-3,8'")         \
    X(core, REQUIRED_NUMBER, MAX_CPUS - 1, 1, "counted from 0 across the node")                              \
    X(numa, REQUIRED_NUMBER, MAX_CPUS - 1, 1, "counted from 0 across the node")                              \
    X(socket, REQUIRED_NUMBER, MAX_CPUS - 1, 1, "counted from 0 across the node")

#define NODE_COLUMNS(X)                                                                                      \
    X(topology, INDEX, topologies, 1, "its hardware")                                                        \
    X(host, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "its name")                                                      \
    X(memory_bytes, NUMBER, RUN_MAX_AMOUNT, 1, "physical memory")                                            \
    X(disk_bytes, NUMBER, RUN_MAX_AMOUNT, 1,                                                                 \
      "the size of the working directory's file system, which nodes may share")                              \
    X(disk_free_bytes, NUMBER, RUN_MAX_AMOUNT, 1, "free there at the start")                                 \
    X(cpuset, TEXT, RUN_MAX_TEXT, 1,                                                                         \
      "the CPUs that the job's cpuset allows: all of them, if nothing restricts it")                         \
    X(scheduler_cpus, NUMBER, INT32_MAX, 1, "the allocation on this node, as the scheduler counts CPUs")     \
    X(scheduler_memory_bytes, NUMBER, RUN_MAX_AMOUNT, 1, "the allocation on this node")                      \
    X(cgroup_memory_bytes, NUMBER, RUN_MAX_AMOUNT, 1,                                                        \
      "the tightest cgroup limit; NULL if there is none below physical memory")                              \
    X(cgroup_millicpus, NUMBER, INT32_MAX, 1,                                                                \
      "the tightest cgroup CPU quota, in thousandths of a CPU; NULL if there is none")                       \
    X(cgroup_periods, NUMBER, RUN_MAX_AMOUNT, 1, "scheduling periods of that quota during the run")          \
    X(cgroup_throttled_periods, NUMBER, RUN_MAX_AMOUNT, 1, "those in which the quota ran out")               \
    X(cgroup_throttled_ns, NUMBER, RUN_MAX_NS, 1, "the time for which it stopped the job, summed over CPUs") \
    X(pid_space, TEXT, RUN_MAX_TEXT, 1,                                                                      \
      "the boot id and pid namespace in which this node's pids have meaning")                                \
    X(written_at, NUMBER, RUN_MAX_AMOUNT, 1, "when the node's part was last written")                        \
    X(write_interval_ns, NUMBER, RUN_MAX_NS, 1,                                                              \
      "how long after that the next write was due; NULL if none was")                                        \
    DEVICE_NODE_COLUMNS(X)                                                                                   \
    X(oom_kills, NUMBER, RUN_MAX_AMOUNT, 2,                                                                  \
      "processes of the job's cgroup that the kernel killed for lack of memory during the run")              \
    X(scheduler_gpus, NUMBER, INT32_MAX, 2, "how many GPUs the scheduler gave the job on this node")         \
    X(terminated_at, NUMBER, RUN_MAX_AMOUNT, 2,                                                              \
      "when the monitor got SIGTERM, which a scheduler sends to every process of a job that it ends")

#define CALL_NAME_COLUMNS(X)                                                                                 \
    X(name, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "such as 'MPI_Barrier'")                                         \
    X(kind, WORD, call_kind, 1, "what the call does")

#define PROCESS_COLUMNS(X)                                                                                   \
    X(node, REQUIRED_INDEX, nodes, 1, "where it ran")                                                        \
    X(rank, NUMBER, RUN_MAX_RANKS - 1, 1, "in MPI_COMM_WORLD")                                               \
    X(pid, NUMBER, INT32_MAX, 1, "in the node's pid_space")                                                  \
    X(program, TEXT, RUN_MAX_TEXT, 1, "the name of its executable")                                          \
    X(ending, WORD, ending, 1, "'aborted' is by MPI_Abort, and 'exited' is without MPI_Finalize")            \
    X(started_at, NUMBER, RUN_MAX_AMOUNT, 1, "when the process started")                                     \
    X(start_ticks, NUMBER, RUN_MAX_AMOUNT, 1,                                                                \
      "field 22 of /proc/PID/stat, which tells a reused pid apart; NULL if the pid was not visible")         \
    X(init_end_ns, NUMBER, RUN_MAX_NS, 1,                                                                    \
      "the start of the window, after started_at; NULL while in MPI_Init")                                   \
    X(end_ns, NUMBER, RUN_MAX_NS, 1, "the end of the window, after started_at")                              \
    X(mpi_ns, NUMBER, RUN_MAX_NS, 1,                                                                         \
      "of the window: the thread that leads the rank was in MPI calls or waiting between polls")             \
    X(poll_gap_ns, NUMBER, RUN_MAX_NS, 1, "of mpi_ns: empty loops and sleeps between failed polls")          \
    X(slow_gap_ns, NUMBER, RUN_MAX_NS, 1,                                                                    \
      "not in mpi_ns: longer gaps between failed polls, up to 5 us, which may be work or waiting")           \
    X(cpu_ns, NUMBER, RUN_MAX_NS, 1, "CPU time of all threads in the window")                                \
    X(peak_rss_bytes, NUMBER, RUN_MAX_AMOUNT, 1, "the kernel's high-water mark")                             \
    X(peak_share_bytes, NUMBER, RUN_MAX_AMOUNT, 1,                                                           \
      "the same with shared pages divided among their users, so that a node can be summed")                  \
    X(written_bytes, NUMBER, RUN_MAX_AMOUNT, 1, "sent to storage")                                           \
    X(affinity, TEXT, RUN_MAX_TEXT, 1, "the CPU mask of the thread that started MPI, when last seen")        \
    X(in_call, TEXT, RUN_MAX_TEXT, 1,                                                                        \
      "the MPI call that this thread was in, or polling, when last seen; NULL if none")                      \
    X(in_call_ns, NUMBER, RUN_MAX_NS, 1, "for how long")                                                     \
    X(in_call_peer, NUMBER, INT32_MAX, 1,                                                                    \
      "the source or destination that the call names; NULL if none or any")                                  \
    X(in_call_peer_is_world, NUMBER, 1, 1, "1 if that is a world rank, 0 if a rank of another communicator") \
    X(unlisted_sent_bytes, NUMBER, RUN_MAX_AMOUNT, 1,                                                        \
      "payload with no row in traffic: past its bound, or to another world; NULL if none was measured")      \
    X(omp_regions, NUMBER, RUN_MAX_AMOUNT, 1,                                                                \
      "outermost OpenMP parallel regions in the window; NULL if they could not be measured")                 \
    X(omp_region_ns, NUMBER, RUN_MAX_NS, 1, "the time that the thread that started MPI spent in them")       \
    X(omp_region_mpi_ns, NUMBER, RUN_MAX_NS, 1, "of mpi_ns: the part inside them")                           \
    X(omp_irregular, NUMBER, 1, 1,                                                                           \
      "1 if teams were nested or led by other threads, so that omp_region_ns misses work")                   \
    X(step_ns, NUMBER, RUN_MAX_NS, 1,                                                                        \
      "one step of the timeline, which starts with the window; ranks differ only by a power of two")         \
    X(useful_permille, SERIES, 1000, 1, "thousandths of each step spent outside MPI")                        \
    X(memory_kib, SERIES, UINT32_MAX, 1, "memory at each step's end, counted as in life_peak_bytes")         \
    X(life_ns, NUMBER, RUN_MAX_NS, 2, "when the process ended or was last seen, after started_at")           \
    X(ended, NUMBER, 1, 2, "1 if it was seen to end")                                                        \
    X(exit_status, NUMBER, 255, 2, "the status that it exited with")                                         \
    X(exit_signal, NUMBER, 127, 2, "the signal that killed it")                                              \
    X(died_alone, NUMBER, 1, 2,                                                                              \
      "1 if no other rank of its node had been sent a fatal signal when it was seen to die")                 \
    X(orphaned, NUMBER, 1, 2, "1 if its parent, usually the launcher, ended before it")                      \
    X(abort_code, NUMBER, INT32_MAX, 2, "what it passed to MPI_Abort, unless that was negative")             \
    X(abort_ns, NUMBER, RUN_MAX_NS, 2, "when it called MPI_Abort, after started_at")                         \
    X(progress_ns, NUMBER, RUN_MAX_NS, 2,                                                                    \
      "when one of its MPI calls last returned, failed polls aside, after started_at")                       \
    X(child_cpu_ns, NUMBER, RUN_MAX_NS, 2, "CPU time of its descendants in the window")                      \
    X(life_cpu_ns, NUMBER, RUN_MAX_NS, 2, "CPU time over its whole life, with its descendants")              \
    X(life_peak_bytes, NUMBER, RUN_MAX_AMOUNT, 2,                                                            \
      "peak_share_bytes over its whole life, with its descendants")                                          \
    X(life_peak_rss_bytes, NUMBER, RUN_MAX_AMOUNT, 2,                                                        \
      "the same with shared pages counted in full in each process, as Slurm's polling does")                 \
    X(reserved_bytes, NUMBER, RUN_MAX_AMOUNT, 2,                                                             \
      "the most private memory that it and its descendants had allocated, whether touched or not")           \
    X(child_millicpus, NUMBER, INT32_MAX, 2,                                                                 \
      "the most CPUs that its descendants kept busy for half a second, in thousandths")                      \
    X(last_bytes, NUMBER, RUN_MAX_AMOUNT, 2,                                                                 \
      "memory when it was last sampled, counted as in life_peak_bytes")                                      \
    X(script, TEXT, RUN_MAX_TEXT, 2, "the script or module that it ran, if its program is an interpreter")   \
    X(followed_ns, NUMBER, RUN_MAX_NS, 2,                                                                    \
      "of the window: the times are of another thread, which the first waited for")                          \
    X(io_ns, NUMBER, RUN_MAX_NS, 2, "of the window outside mpi_ns: in calls that open, read or write files") \
    X(blocked_ns, NUMBER, RUN_MAX_NS, 2,                                                                     \
      "likewise: asleep for another reason, while no thread or child of its own worked")                     \
    X(cpu_wait_ns, NUMBER, RUN_MAX_NS, 2, "likewise: ready to compute, but waiting for a CPU")               \
    X(sleep_ns, NUMBER, RUN_MAX_NS, 2,                                                                       \
      "of blocked_ns: in calls such as sleep(), whose length the program chose")                             \
    X(file_read_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "by all threads in the window, outside MPI calls")         \
    X(file_written_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "likewise")                                             \
    X(file_ns, NUMBER, RUN_MAX_NS, 2, "the time that all threads spent in those calls")                      \
    X(init_begin_ns, NUMBER, RUN_MAX_NS, 2, "when it entered MPI_Init, after started_at")                    \
    X(recording_ns, NUMBER, RUN_MAX_NS, 2, "of mpi_ns: the cost of timing the calls, which theirs leave out") \
    DEVICE_PROCESS_COLUMNS(X)                                                                                \
    X(unseen_call, TEXT, RUN_MAX_TEXT, 2,                                                                    \
      "an MPI call that it looked up in a dlopen handle, past the collector")                                \
    X(bound_to, TEXT, RUN_MAX_TEXT, 2, "in an import: where Open MPI said it was, by logical numbers")       \
    X(unsampled, TEXT, RUN_MAX_TEXT, 2, "why some or all of its threads were not sampled; NULL if all were") \
    X(unrecorded, TEXT, RUN_MAX_TEXT, 2, "what could not be recorded of it, and why; NULL if nothing")

#define THREAD_COLUMNS(X)                                                                                    \
    X(tid, NUMBER, INT32_MAX, 1, "NULL in a row that folds several threads")                                 \
    X(folded, POSITIVE, INT32_MAX, 1, "threads summed in this row; 1 unless the process made very many")     \
    X(role, WORD, thread_role, 1, "'mpi' is a helper of the MPI library")                                    \
    X(name, TEXT, RUN_MAX_TEXT, 1, "as the kernel has it")                                                   \
    X(start_ns, NUMBER, RUN_MAX_NS, 1, "after the process's started_at")                                     \
    X(end_ns, NUMBER, RUN_MAX_NS, 1, "likewise; the process's end_ns if the thread outlived the window")     \
    X(cpu_ns, NUMBER, RUN_MAX_NS, 1, "CPU time over its whole life")                                         \
    X(window_cpu_ns, NUMBER, RUN_MAX_NS, 1, "CPU time in the window")                                        \
    X(cpu_wait_ns, NUMBER, RUN_MAX_NS, 1, "of the window: ready to run, but waiting for a CPU")              \
    X(migrations, NUMBER, RUN_MAX_AMOUNT, 1, "moves between CPUs in the window")                             \
    X(voluntary_switches, NUMBER, RUN_MAX_AMOUNT, 1, "in the window")                                        \
    X(forced_switches, NUMBER, RUN_MAX_AMOUNT, 1, "in the window")                                           \
    X(mpi_ns, NUMBER, RUN_MAX_NS, 1, "of the window: in MPI calls and empty poll gaps")                      \
    X(omp_work_ns, NUMBER, RUN_MAX_NS, 1,                                                                    \
      "in parallel regions, less barriers, locks and MPI; NULL if it was never in one")                      \
    X(affinity, TEXT, RUN_MAX_TEXT, 1, "its CPU mask when last seen")                                        \
    X(seen_cpus, TEXT, RUN_MAX_TEXT, 1, "the CPUs on which samples found it")

#define COUNTER_COLUMNS(X)                                                                                   \
    X(event, REQUIRED_TEXT, RUN_MAX_TEXT, 1, "a name in events")                                             \
    X(value, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 1, "the count")

#define CALL_COLUMNS(X)                                                                                      \
    X(call, REQUIRED_INDEX, call_names, 1, "which call")                                                     \
    X(count, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 1, "how often it was made")                                    \
    X(time_ns, REQUIRED_NUMBER, RUN_MAX_NS, 1, "the time spent in it")                                       \
    X(bytes, NUMBER, RUN_MAX_AMOUNT, 1,                                                                      \
      "payload sent, contributed, put, got, written or asked to be read; 0 for a receive")

#define TRAFFIC_COLUMNS(X)                                                                                   \
    X(to_rank, REQUIRED_NUMBER, RUN_MAX_RANKS - 1, 1, "in MPI_COMM_WORLD")                                   \
    X(messages, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 1, "sent to that rank")                                     \
    X(bytes, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 1, "sent to that rank")

/* struct run, which holds the launch's row, is in run.h. What is spelled out here is not stored. */
struct setting { SETTING_COLUMNS(AS_FIELD) };
struct event { EVENT_COLUMNS(AS_FIELD) };
struct cpu { CPU_COLUMNS(AS_FIELD) };
struct call_name { CALL_NAME_COLUMNS(AS_FIELD) };
struct counter { COUNTER_COLUMNS(AS_FIELD) };
struct call { CALL_COLUMNS(AS_FIELD) };
struct traffic { TRAFFIC_COLUMNS(AS_FIELD) };
struct topology { TOPOLOGY_COLUMNS(AS_FIELD) TOPOLOGY_TABLES(AS_ARRAY) };
struct thread { THREAD_COLUMNS(AS_FIELD) THREAD_TABLES(AS_ARRAY) };

struct node {
    NODE_COLUMNS(AS_FIELD) NODE_TABLES(AS_ARRAY)
    size_t *processes; /* indexes into run.processes, increasing; set by run_index() */
    size_t process_count;
};

struct process {
    PROCESS_COLUMNS(AS_FIELD) PROCESS_TABLES(AS_ARRAY)
    bool alive; /* unfinished, and not known to be gone when the run was opened */
    bool lingers; /* likewise, but past MPI_Finalize */
    uint32_t stored_row;         /* its place in `stored` */
    const struct stored *stored; /* the file in which some of its rows were left, or NULL; see run.h */
};
/* clang-format on */

/* Owners come before the tables that they own. A new owner also needs a line in tables.c. */
#define OWNED_TABLES(X) \
    LAUNCH_TABLES(X) TOPOLOGY_TABLES(X) NODE_TABLES(X) PLACE_TABLES(X) PROCESS_TABLES(X) THREAD_TABLES(X)

#endif
