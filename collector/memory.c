#include "collector/memory.h"

#include "collector/base/clock.h"
#include "collector/base/procfs.h"

#include <stdlib.h>
#include <unistd.h>

/* Asking the kernel how pages are shared walks them all, about 10 ms a GiB. So it is asked rarely: at most
 * this share of the time, or a larger one once the shared memory has changed by a tenth, and at the end. */
enum { ROUTINE_COST_SHARE = 10000, URGENT_COST_SHARE = 200 };

static struct {
    double own_fraction; /* of the resident pages that are not anonymous */
    int64_t shared_kib, measured_ns, cost_ns;
    bool unsettled;
    int64_t most_resident_kib, others_at_peak_kib;
} memory = { .own_fraction = 1 };

int64_t own_written_bytes;

struct resident {
    int64_t all_kib, shared_kib;
};

static struct resident read_resident(void)
{
    char text[128], *at = text;
    int64_t page_kib = sysconf(_SC_PAGESIZE) / 1024, pages[3];

    read_text("/proc/self/statm", text, sizeof text);
    for (int i = 0; i < 3; i++)
        pages[i] = strtoll(at, &at, 10);
    return (struct resident){ pages[1] * page_kib, pages[2] * page_kib };
}

static void measure_sharing(int64_t shared_kib, int64_t now_ns, bool last)
{
    char text[2048];
    bool changed = llabs(shared_kib - memory.shared_kib) > memory.shared_kib / 10;

    /* Other ranks may map the same pages a little later, so a change is measured twice. */
    bool urgent = changed || memory.unsettled || last;
    if (now_ns - memory.measured_ns < memory.cost_ns * (urgent ? URGENT_COST_SHARE : ROUTINE_COST_SHARE))
        return;
    int64_t before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    read_text("/proc/self/smaps_rollup", text, sizeof text);
    int64_t rss = labelled_number(text, "Rss:"), pss = labelled_number(text, "Pss:"),
            anonymous = labelled_number(text, "Anonymous:");
    if (anonymous != UNKNOWN && rss > anonymous && pss > anonymous)
        memory.own_fraction = (double)(pss - anonymous) / (double)(rss - anonymous);
    memory.unsettled = changed;
    memory.shared_kib = shared_kib;
    memory.measured_ns = now_ns;
    memory.cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
}

/* Returns the share. Near the largest size yet seen, it also notes how much was others', for the peak. */
static int64_t note(struct resident resident)
{
    int64_t others_kib = (int64_t)((1 - memory.own_fraction) * (double)resident.shared_kib);

    if (resident.all_kib > memory.most_resident_kib)
        memory.most_resident_kib = resident.all_kib;
    if (resident.all_kib >= memory.most_resident_kib - memory.most_resident_kib / 50)
        memory.others_at_peak_kib = others_kib;
    return resident.all_kib - others_kib;
}

uint32_t memory_now_kib(void)
{
    int64_t share = note(read_resident());
    return share < 0 ? 0 : share > UINT32_MAX ? UINT32_MAX : (uint32_t)share;
}

void memory_describe(struct process *process, int64_t now_ns)
{
    char text[4096];
    struct resident resident = read_resident();

    measure_sharing(resident.shared_kib, now_ns, process->ending != ENDING_UNSEEN);
    note(resident);
    read_text("/proc/self/status", text, sizeof text);
    int64_t peak_kib = labelled_number(text, "VmHWM:");
    if (peak_kib != UNKNOWN) {
        int64_t share_kib = peak_kib - memory.others_at_peak_kib;
        process->peak_rss_bytes = peak_kib * 1024;
        process->peak_share_bytes = share_kib > 0 ? share_kib * 1024 : UNKNOWN;
    }

    read_text("/proc/self/io", text, sizeof text);
    int64_t written = labelled_number(text, "write_bytes:"), ours = LOAD(own_written_bytes);
    process->written_bytes = written == UNKNOWN ? UNKNOWN : written > ours ? written - ours : 0;
}
