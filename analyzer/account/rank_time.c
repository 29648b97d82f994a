/* One rank's account. */
#include "analyzer/account/account.h"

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
