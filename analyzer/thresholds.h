/* Thresholds that several files share; a rule's own are in its file. docs/findings.md gives the reasons. */
#ifndef ANALYZER_THRESHOLDS_H
#define ANALYZER_THRESHOLDS_H

/* Severity, by cost as a share of the run. */
#define NOTE_COST 0.05 /* for rules that every run would otherwise meet */
#define WARNING_COST 0.10
#define CRITICAL_COST 0.40
#define EXPLAINING_RATIO 0.5 /* of a symptom's cost that its cause must account for */

/* A rank has no work to speak of below this share of the busiest rank's. */
#define IDLE_RANK_RATIO 0.05

/* Working threads. */
#define WORKING_CPU_SHARE 0.05
#define STARVED_READY_SHARE 0.5
#define STARVED_CPU_RATIO 0.1
#define LASTING_SHARE 0.1

/* CPUs. */
#define CROWDED_EXCESS_SHARE 0.15
#define CROWDED_EXCESS_CPUS 0.5
#define CROWDED_BUSY_SHARE 0.1

#endif
