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

#define RULES(X) /* function, id, kind */                       \
    X(singletons, "singletons", RULE_DATA)                      \
    X(memory_near_limit, "memory-near-limit", RULE_PLAIN)       \
    X(missing_ranks, "missing-ranks", RULE_DATA)                \
    X(incomplete_run, "incomplete-run", RULE_DATA)              \
    X(cpu_quota, "cpu-quota", RULE_TIMED)                       \
    X(uneven_nodes, "uneven-nodes", RULE_PLAIN)                 \
    X(ranks_share_cpu, "ranks-share-cpu", RULE_TIMED)           \
    X(threads_share_cpu, "threads-share-cpu", RULE_TIMED)       \
    X(cpu_contention, "cpu-contention", RULE_TIMED)             \
    X(smt_sharing, "smt-sharing", RULE_TIMED)                   \
    X(idle_cpus, "idle-cpus", RULE_TIMED)                       \
    X(unbound, "unbound", RULE_TIMED)                           \
    X(numa_span, "numa-span", RULE_TIMED)                       \
    X(slow_node, "slow-node", RULE_TIMED)                       \
    X(serial_rank, "serial-rank", RULE_TIMED)                   \
    X(load_imbalance, "load-imbalance", RULE_TIMED)             \
    X(openmp_imbalance, "openmp-imbalance", RULE_TIMED)         \
    X(openmp_serial, "openmp-serial", RULE_TIMED)               \
    X(openmp_overhead, "openmp-overhead", RULE_TIMED)           \
    X(off_node_traffic, "off-node-traffic", RULE_PLAIN)         \
    X(communication_bound, "communication-bound", RULE_TIMED)   \
    X(memory_overrequested, "memory-overrequested", RULE_TIMED) \
    X(uncertain_polling, "uncertain-polling", RULE_TIMED)       \
    X(counters_refused, "counters-refused", RULE_PLAIN)         \
    X(too_short, "too-short", RULE_PLAIN)                       \
    X(imported_run, "imported-run", RULE_PLAIN)

#define AS_PROTOTYPE(name, id, kind) void rule_##name(struct inquiry *inquiry);
RULES(AS_PROTOTYPE)

#endif
