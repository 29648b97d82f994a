#include "analyzer/balance/rank_calls.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define REGULAR_SHARE 0.05 /* of a rank's calls, polls aside */

double calls_of_kind(const struct run *run, const struct process *p, enum call_kind kind)
{
    double count = 0;

    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        if (run->call_names[call->call].kind == kind)
            count += (double)call->count;
    return count;
}

double calls_regular_from(const struct run *run, const struct process *p)
{
    return fmax(REGULAR_COUNT,
                REGULAR_SHARE
                    * (calls_of_kind(run, p, KIND_POINT) + calls_of_kind(run, p, KIND_COLLECTIVE)
                       + calls_of_kind(run, p, KIND_ONE_SIDED)));
}

/* How often a rank waits or polls depends on timing. */
bool call_tells_role(const struct run *run, const struct call *call)
{
    enum call_kind kind = run->call_names[call->call].kind;

    return kind != KIND_WAIT && kind != KIND_POLL && kind != KIND_SETUP;
}

static struct rank_mpi_io mpi_io_of(const struct run *run, const struct process *p)
{
    struct rank_mpi_io io = { 0 };

    if (p->mpi_ns == UNKNOWN)
        return (struct rank_mpi_io){ UNKNOWN, UNKNOWN, NAN, NAN };
    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++) {
        const char *name = run->call_names[call->call].name;

        if (run->call_names[call->call].kind != KIND_IO)
            continue;
        const bool reads = strstr(name, "read"), writes = strstr(name, "write");
        const double bytes = call->bytes == UNKNOWN ? NAN : (double)call->bytes;
        const int64_t time_ns = MIN(call->time_ns, p->mpi_ns - io.time_ns); /* calls are of all threads */

        io.time_ns += time_ns;
        io.read_bytes += reads ? bytes : 0;
        io.written_bytes += writes ? bytes : 0;
        if (!(reads || writes) || strstr(name, "_all") || strstr(name, "_ordered"))
            io.collective_ns += time_ns;
    }
    return io;
}

struct rank_calls rank_calls_of(const struct run *run, const struct process *p)
{
    struct rank_calls sums = { .io = mpi_io_of(run, p),
                               .collectives_log2 = ilogb(calls_of_kind(run, p, KIND_COLLECTIVE) + 1) };
    const double regular = calls_regular_from(run, p);

    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++) {
        sums.bytes += call->bytes == UNKNOWN ? NAN : (double)call->bytes;
        if (call_tells_role(run, call) && (double)call->count >= regular)
            sums.regular_calls |= UINT64_C(1) << call->call % 64;
    }
    return sums;
}
