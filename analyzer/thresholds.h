/* Where binding and the findings draw their lines. docs/findings.md gives the reason for each. */
#ifndef ANALYZER_THRESHOLDS_H
#define ANALYZER_THRESHOLDS_H

/* Severity, by cost as a share of the run. */
#define NOTE_COST 0.05 /* for rules that every run would otherwise meet */
#define WARNING_COST 0.10
#define CRITICAL_COST 0.40
#define EXPLAINING_RATIO 0.5 /* of a symptom's cost that its cause must account for */

/* Working threads. */
#define WORKING_CPU_SHARE 0.05
#define STARVED_READY_SHARE 0.5
#define STARVED_CPU_RATIO 0.1
#define LASTING_SHARE 0.1

/* CPUs. */
#define CROWDED_EXCESS_SHARE 0.15
#define CROWDED_EXCESS_CPUS 0.5
#define CROWDED_BUSY_SHARE 0.1
#define CONTENDED_WAIT_SHARE 0.25
#define DOUBLED_CORE_DEMAND 1.5
#define IDLE_CORE_DEMAND 0.1
#define IDLE_CORES_SHARE 0.25
#define UNBOUND_MIGRATIONS_PER_S 10.0
#define THROTTLED_PERIODS_SHARE 0.05

/* Time. */
#define SERIAL_LEAD_SHARE 0.3
#define SERIAL_LEAD_SHARE_OF_TWO 0.7
#define OUTLIER_LEAD_RATIO 0.8
#define SLOW_NODE_RATIO 1.15
#define COMMUNICATION_SHARE 0.3
#define OPENMP_LOSS_SHARE 0.3
#define AVOIDABLE_TRAFFIC_SHARE 0.2

/* Memory. */
#define MEMORY_NEAR_SHARE 0.9
#define MEMORY_FULL_SOON_SHARE 0.25
#define MEMORY_UNUSED_SHARE 0.75
#define MEMORY_UNUSED_BYTES (1024.0 * 1024 * 1024)

/* Rules of thumb, for costs that one run cannot measure. */
#define SMT_SLOWDOWN 0.3
#define NUMA_SLOWDOWN 0.05
#define MIGRATION_S 100e-6
#define SLOW_NETWORK_BYTES_PER_S 125e6
#define SLOW_NETWORK_MESSAGE_S 50e-6

#endif
