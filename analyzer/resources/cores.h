/* How much CPU one rank used, used well, and wanted. */
#ifndef ANALYZER_RESOURCES_CORES_H
#define ANALYZER_RESOURCES_CORES_H

#include "schema/run/run.h"

/* CPU time outside MPI, its helper threads and OpenMP's waits: at most cpu_ns. NAN if unknown. */
double useful_cpu_ns(const struct run *run, const struct process *p);
/* CPUs that would let its threads run whenever they were ready; at least 1. UNKNOWN if not measured. */
int64_t cpus_wanted(const struct process *p);

#endif
