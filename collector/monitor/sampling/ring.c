#include "collector/monitor/sampling/ring.h"

#include "collector/shared/procfs.h"
#include "collector/shared/sampling.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

/* User mode alone, which needs no privilege up to perf_event_paranoid 2. */
static int open_event(int64_t tid, bool disabled)
{
    struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
                                     .size = PERF_ATTR_SIZE_VER3,
                                     .config = PERF_COUNT_SW_TASK_CLOCK,
                                     .sample_period = SAMPLE_PERIOD_NS,
                                     .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                     .disabled = disabled,
                                     .exclude_kernel = true,
                                     .exclude_hv = true,
                                     .mmap = true,
                                     .mmap2 = true,
                                     .sample_id_all = true,
                                     .use_clockid = true,
                                     .clockid = CLOCK_MONOTONIC };

    return (int)syscall(SYS_perf_event_open, &event, (pid_t)tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static const char *refusal(int cause)
{
    char level[32];

    if (cause == EMFILE || cause == ENFILE)
        return "the monitor ran out of descriptors; raise the hard limit of ulimit -n";
    if (cause != EACCES && cause != EPERM)
        return "this kernel cannot sample with perf_event_open";
    if (read_text("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) && strtol(level, NULL, 10) > 2)
        return "the kernel refuses sampling, as perf_event_paranoid is above 2; an administrator can allow "
               "it with "
               "sysctl kernel.perf_event_paranoid=2";
    return "perf_event_open was refused, by a container, a security policy or a change of user; it has to be "
           "allowed, with kernel.perf_event_paranoid at 2 or less";
}

const char *ring_open(struct ring *ring, int64_t tid, bool *is_gone)
{
    ring->periods = 1;
    ring->fd = open_event(tid, false);
    *is_gone = ring->fd < 0 && errno == ESRCH;
    if (ring->fd < 0)
        return refusal(errno);
    ring->page = mmap(NULL, ring_mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    if (ring->page != MAP_FAILED)
        return NULL;
    close(ring->fd);
    return "no locked memory was left for the samples; raise ulimit -l or kernel.perf_event_mlock_kb";
}

void ring_slow_down(struct ring *ring)
{
    if (ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &(int64_t){ SLOW_PERIODS * SAMPLE_PERIOD_NS }) == 0)
        ring->periods = SLOW_PERIODS;
}

void ring_close(struct ring *ring)
{
    munmap(ring->page, ring_mapping_bytes());
    close(ring->fd);
}

void ring_warm_up(void)
{
    static bool is_warm;

    if (!__atomic_exchange_n(&is_warm, true, __ATOMIC_RELAXED))
        open_event(0, true); /* it stays open, or the kernel would cool down within a second */
}

uint64_t ring_head(const struct ring *ring)
{
    return ACQUIRE(ring->page->data_head);
}

uint64_t ring_tail(const struct ring *ring)
{
    return ring->page->data_tail;
}

void ring_free_up_to(struct ring *ring, uint64_t position)
{
    RELEASE(ring->page->data_tail, position);
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    const size_t at = position % ring->page->data_size, to_end = ring->page->data_size - at;
    const size_t first = size < to_end ? size : to_end;

    memcpy(to, data + at, first);
    memcpy((char *)to + first, data, size - first);
}

uint64_t ring_read(const struct ring *ring, uint64_t position, union record *record)
{
    copy_out(ring, position, record, sizeof record->header);
    const size_t size = record->header.size;
    if (size < sizeof record->header || size > sizeof *record)
        return 0;
    copy_out(ring, position, record, size);
    return size;
}

int64_t ring_watched_ns(const struct ring *ring)
{
    int64_t ns;

    return read(ring->fd, &ns, sizeof ns) == sizeof ns ? ns : 0;
}
