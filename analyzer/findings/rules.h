/* The rules, causes before the symptoms that they can explain. A rule adds at most one finding. */
#ifndef ANALYZER_FINDINGS_RULES_H
#define ANALYZER_FINDINGS_RULES_H

#include "analyzer/findings/rule_context.h"

/* For finding_trace(): the rules that leave threads short of CPU time. */
#define CPU_SHORTAGES "cpu-quota uneven-nodes ranks-share-cpu threads-share-cpu cpu-contention"

enum rule_kind {
    RULE_DATA,  /* the record itself is at fault: listed first */
    RULE_TIMED, /* needs a run long enough to judge */
    RULE_PLAIN,
};

#define RULES(X) /* function, id, title, kind */                                                           \
    X(singletons, "singletons", "The ranks ran as separate jobs", RULE_DATA)                               \
    X(memory_near_limit, "memory-near-limit", "Memory is near its limit", RULE_PLAIN)                      \
    X(missing_ranks, "missing-ranks", "Some ranks left no record", RULE_DATA)                              \
    X(incomplete_run, "incomplete-run", "The job did not finish", RULE_DATA)                               \
    X(cpu_quota, "cpu-quota", "A CPU quota throttles the job", RULE_TIMED)                                 \
    X(uneven_nodes, "uneven-nodes", "Nodes carry unequal loads", RULE_PLAIN)                               \
    X(ranks_share_cpu, "ranks-share-cpu", "Ranks share CPUs", RULE_TIMED)                                  \
    X(threads_share_cpu, "threads-share-cpu", "Threads share CPUs", RULE_TIMED)                            \
    X(cpu_contention, "cpu-contention", "Other processes take the CPUs", RULE_TIMED)                       \
    X(smt_sharing, "smt-sharing", "Cores are shared while others sit idle", RULE_TIMED)                    \
    X(idle_cpus, "idle-cpus", "CPUs sit idle", RULE_TIMED)                                                 \
    X(unbound, "unbound", "Ranks are not bound to CPUs", RULE_TIMED)                                       \
    X(numa_span, "numa-span", "Ranks span NUMA domains", RULE_TIMED)                                       \
    X(slow_node, "slow-node", "A node is slow", RULE_TIMED)                                                \
    X(serial_rank, "serial-rank", "Every rank waits for one", RULE_TIMED)                                  \
    X(load_imbalance, "load-imbalance", "Work is uneven between ranks", RULE_TIMED)                        \
    X(openmp_imbalance, "openmp-imbalance", "Work is uneven between OpenMP threads", RULE_TIMED)           \
    X(openmp_serial, "openmp-serial", "OpenMP threads wait for serial code", RULE_TIMED)                   \
    X(openmp_overhead, "openmp-overhead", "OpenMP threads lose time to synchronization", RULE_TIMED)       \
    X(off_node_traffic, "off-node-traffic", "Traffic leaves the node needlessly", RULE_PLAIN)              \
    X(communication_bound, "communication-bound", "Communication takes much of the time", RULE_TIMED)      \
    X(memory_overrequested, "memory-overrequested", "Far more memory was requested than used", RULE_TIMED) \
    X(uncertain_polling, "uncertain-polling", "Polling blurs work and waiting", RULE_TIMED)                \
    X(counters_refused, "counters-refused", "Some counters were refused", RULE_PLAIN)                      \
    X(too_short, "too-short", "Too short to judge", RULE_PLAIN)                                            \
    X(imported_run, "imported-run", "An import tells little about balance", RULE_PLAIN)

#define AS_PROTOTYPE(name, id, title, kind) void rule_##name(struct inquiry *inquiry);
RULES(AS_PROTOTYPE)

#endif
