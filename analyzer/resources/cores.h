/* How much CPU one rank used, used well, and wanted. */
#ifndef ANALYZER_RESOURCES_CORES_H
#define ANALYZER_RESOURCES_CORES_H

#include "schema/run/run.h"

/* Its own and its descendants' CPU time: in the window, and before and after it. In format 1, the first is
 * its own and the second is 0. NAN if unknown. */
double window_cpu_ns(const struct process *p);
double outside_cpu_ns(const struct process *p);
/* Of window_cpu_ns(): outside MPI, its helper threads and OpenMP's waits. NAN if unknown. */
double useful_cpu_ns(const struct process *p, int64_t mpi_io_ns);
/* Whether its descendants, or its threads outside the window, needed CPUs that its threads in the window
 * do not account for. */
bool has_other_work(const struct process *p);
/* CPUs that would let its threads and descendants run whenever they were ready; at least 1. UNKNOWN if not
 * measured. */
int64_t cpus_wanted(const struct process *p);

#endif
