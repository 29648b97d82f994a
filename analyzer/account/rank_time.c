/* One rank's account. */
#include "analyzer/account/account.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static int64_t take(int64_t *from, int64_t most)
{
    const int64_t taken = MIN(most, *from);

    *from -= taken;
    return taken;
}

struct rank_time rank_time_of(const struct process *p)
{
    struct rank_time time = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
    int64_t rest_ns = process_useful_ns(p);

    if (rest_ns == UNKNOWN || p->io_ns == UNKNOWN || p->blocked_ns == UNKNOWN || p->cpu_wait_ns == UNKNOWN)
        return time;
    time.startup_ns = p->init_end_ns;
    time.io_ns = take(&rest_ns, p->io_ns);
    time.blocked_ns = take(&rest_ns, p->blocked_ns);
    time.cpu_wait_ns = take(&rest_ns, p->cpu_wait_ns);
    time.compute_ns = rest_ns;
    time.after_ns = p->life_ns == UNKNOWN ? UNKNOWN : MAX(p->life_ns - p->end_ns, 0);
    return time;
}

struct rank_mpi_io rank_mpi_io_of(const struct run *run, const struct process *p)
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
