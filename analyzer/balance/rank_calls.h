/* What the analyses need of each rank's MPI calls. A large run has those in its file, so they are read once.
 */
#ifndef ANALYZER_BALANCE_RANK_CALLS_H
#define ANALYZER_BALANCE_RANK_CALLS_H

#include "schema/run/run.h"

#define REGULAR_COUNT 20 /* fewer calls may be set-up */

struct rank_mpi_io {
    int64_t time_ns, collective_ns; /* the second is part of the first, and may be waiting for other ranks */
    double read_bytes, written_bytes;
};

struct rank_calls {
    struct rank_mpi_io io;
    double bytes;           /* the payload of all its calls; NAN if unknown */
    uint64_t regular_calls; /* a bit per call that it keeps making and that tells its role, modulo 64 */
    int collectives_log2;
};

struct rank_calls rank_calls_of(const struct run *run, const struct process *p);

/* How many calls of that kind the process made. */
double calls_of_kind(const struct run *run, const struct process *p, enum call_kind kind);

/* A call is regular if the process made it at least this often. */
double calls_regular_from(const struct run *run, const struct process *p);
bool call_tells_role(const struct run *run, const struct call *call);

#endif
