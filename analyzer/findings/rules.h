/* Every finding is a row here, a function rule_NAME() in rules/, and an entry in docs/findings.md. The rules
 * run in this order, so a cause stands above its symptoms. A rule adds at most one finding. */
#ifndef ANALYZER_FINDINGS_RULES_H
#define ANALYZER_FINDINGS_RULES_H

#include <stdint.h>

enum rule_kind {
    RULE_DATA,  /* the record is at fault, or the job failed: listed first */
    RULE_TIMED, /* needs a run long enough to judge */
    RULE_PLAIN,
};

/* Sets of rules. */
#define CAUSE(name) (UINT64_C(1) << ROW_##name)
#define HANGS (CAUSE(deadlock) | CAUSE(no_progress))
#define SHARED_CPUS (CAUSE(ranks_share_cpu) | CAUSE(threads_share_cpu))
#define CPU_SHORTAGES (CAUSE(cpu_quota) | CAUSE(uneven_nodes) | SHARED_CPUS | CAUSE(cpu_contention))

/* clang-format off */
#define RULES(X) /* name, id, title, kind, the findings that can cause it */ \
    X(singletons, "singletons", "The ranks ran as separate jobs", RULE_DATA, 0) \
    X(memory_near_limit, "memory-near-limit", "Memory is near its limit", RULE_PLAIN, 0) \
    X(missing_ranks, "missing-ranks", "Some ranks left no record", RULE_DATA, 0) \
    X(deadlock, "deadlock", "Ranks are deadlocked", RULE_DATA, 0) \
    X(no_progress, "no-progress", "The job makes no progress", RULE_DATA, 0) \
    X(incomplete_run, "incomplete-run", "The job did not finish", RULE_DATA, \
      HANGS | CAUSE(memory_near_limit)) \
    X(partial_record, "partial-record", "Part of the job was not recorded", RULE_PLAIN, 0) \
    X(unseen_calls, "unseen-calls", "Some MPI calls went unseen", RULE_DATA, 0) \
    X(idle_nodes, "idle-nodes", "Nodes sit idle", RULE_TIMED, 0) \
    X(gpu_shared, "gpu-shared", "Ranks pile on one GPU", RULE_PLAIN, 0) \
    X(gpu_idle, "gpu-idle", "GPUs sit idle", RULE_TIMED, CAUSE(gpu_shared)) \
    X(gpu_far, "gpu-far", "Ranks are far from their GPUs", RULE_PLAIN, CAUSE(gpu_shared)) \
    X(cpu_quota, "cpu-quota", "A CPU quota throttles the job", RULE_TIMED, 0) \
    X(uneven_nodes, "uneven-nodes", "Nodes carry unequal loads", RULE_PLAIN, 0) \
    X(ranks_share_cpu, "ranks-share-cpu", "Ranks share CPUs", RULE_TIMED, CAUSE(uneven_nodes)) \
    X(threads_share_cpu, "threads-share-cpu", "Threads share CPUs", RULE_TIMED, \
      CAUSE(uneven_nodes) | CAUSE(ranks_share_cpu)) \
    X(cpu_contention, "cpu-contention", "Other processes take the CPUs", RULE_TIMED, 0) \
    X(smt_sharing, "smt-sharing", "Cores are shared while others sit idle", RULE_TIMED, SHARED_CPUS) \
    X(idle_cpus, "idle-cpus", "CPUs sit idle", RULE_TIMED, \
      CAUSE(uneven_nodes) | SHARED_CPUS | CAUSE(smt_sharing)) \
    X(unbound, "unbound", "Ranks are not bound to CPUs", RULE_TIMED, SHARED_CPUS) \
    X(numa_span, "numa-span", "Ranks span NUMA domains", RULE_TIMED, CAUSE(unbound)) \
    X(slow_start, "slow-start", "Start-up takes much of the time", RULE_PLAIN, 0) \
    X(slow_finish, "slow-finish", "The job goes on after MPI_Finalize", RULE_PLAIN, 0) \
    X(io_bound, "io-bound", "File I/O takes much of the time", RULE_TIMED, 0) \
    X(blocked_outside_mpi, "blocked-outside-mpi", "Ranks are blocked outside MPI", RULE_TIMED, \
      CAUSE(memory_near_limit) | CAUSE(cpu_quota)) \
    X(slow_node, "slow-node", "A node is slow", RULE_TIMED, CPU_SHORTAGES) \
    X(serial_phase, "serial-phase", "Part of the run is serial", RULE_TIMED, CAUSE(incomplete_run)) \
    X(serial_rank, "serial-rank", "Every rank waits for one", RULE_TIMED, \
      CAUSE(incomplete_run) | CPU_SHORTAGES) \
    X(group_imbalance, "group-imbalance", "One group of ranks waits for another", RULE_TIMED, \
      CAUSE(incomplete_run) | CPU_SHORTAGES) \
    X(single_worker, "single-worker", "A master has only one worker", RULE_TIMED, 0) \
    X(load_imbalance, "load-imbalance", "Work is uneven between ranks", RULE_TIMED, \
      CAUSE(gpu_shared) | CPU_SHORTAGES | CAUSE(slow_node)) \
    X(openmp_imbalance, "openmp-imbalance", "Work is uneven between OpenMP threads", RULE_TIMED, \
      CPU_SHORTAGES) \
    X(openmp_serial, "openmp-serial", "OpenMP threads wait for serial code", RULE_TIMED, 0) \
    X(openmp_overhead, "openmp-overhead", "OpenMP threads lose time to synchronization", RULE_TIMED, \
      CPU_SHORTAGES) \
    X(nic_idle, "nic-idle", "The fast network is not used", RULE_PLAIN, 0) \
    X(nic_shared, "nic-shared", "Ranks pile on one network card", RULE_PLAIN, 0) \
    X(nic_far, "nic-far", "Ranks are far from their network cards", RULE_PLAIN, \
      CAUSE(gpu_far) | CAUSE(nic_shared)) \
    X(off_node_traffic, "off-node-traffic", "Traffic leaves the node needlessly", RULE_PLAIN, 0) \
    X(communication_bound, "communication-bound", "Communication takes much of the time", RULE_TIMED, \
      CAUSE(missing_ranks) | CAUSE(incomplete_run) | CPU_SHORTAGES | CAUSE(nic_idle) \
      | CAUSE(off_node_traffic)) \
    X(memory_overrequested, "memory-overrequested", "Far more memory was requested than used", RULE_TIMED, \
      0) \
    X(uncertain_polling, "uncertain-polling", "Polling blurs work and waiting", RULE_TIMED, 0) \
    X(counters_refused, "counters-refused", "Some counters were refused", RULE_PLAIN, 0) \
    X(too_short, "too-short", "Too short to judge", RULE_PLAIN, 0) \
    X(imported_run, "imported-run", "An import tells little about balance", RULE_PLAIN, 0)
/* clang-format on */

#define AS_ROW_NUMBER(name, ...) ROW_##name,
enum { RULES(AS_ROW_NUMBER) RULE_COUNT };

struct rule_context;

#define AS_PROTOTYPE(name, ...) void rule_##name(struct rule_context *context);
RULES(AS_PROTOTYPE)

struct rule {
    void (*apply)(struct rule_context *context);
    const char *id, *title;
    enum rule_kind kind;
    uint64_t causes;
};

extern const struct rule rules[RULE_COUNT];

#endif
