#include "collector/monitor/probes/memory.h"

#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The walk takes at most one part in this many of the time: routinely, and once the shared memory has
 * changed by a tenth. It holds up the rank's own mmap() meanwhile. */
enum { ROUTINE_WALK_SHARE = 20000, URGENT_WALK_SHARE = 200 };
enum { WALK_NS_PER_KIB = 10, WALK_BASE_NS = 300000 };
enum { SURGE_KIB_PER_MS = 128 };

const struct memory blank_memory = { .statm = -1, .own_fraction = 1 };

struct resident memory_parse_statm(const char *text)
{
    char *at = (char *)text;
    int64_t page_kib = sysconf(_SC_PAGESIZE) / 1024, pages[6];

    for (int i = 0; i < 6; i++)
        pages[i] = strtoll(at, &at, 10);
    return (struct resident){ pages[1] * page_kib, pages[2] * page_kib, pages[5] * page_kib };
}

int64_t memory_walk_ns(int64_t resident_kib)
{
    return WALK_BASE_NS + WALK_NS_PER_KIB * resident_kib;
}

static struct resident read_resident(struct member *member)
{
    char text[128] = "";

    if (member->memory.statm < 0)
        member->memory.statm = openat(member->directory, "statm", O_RDONLY | O_CLOEXEC);
    return memory_parse_statm(pread(member->memory.statm, text, sizeof text - 1, 0) > 0 ? text : "");
}

static void measure_sharing(struct member *member, struct resident resident)
{
    struct memory *memory = &member->memory;
    char text[2048];
    bool changed = llabs(resident.shared_kib - memory->shared_kib) > memory->shared_kib / 10;

    /* Other ranks may map the same pages a little later, so a change is measured twice. */
    int64_t share = changed || memory->unsettled ? URGENT_WALK_SHARE : ROUTINE_WALK_SHARE;
    if (memory->measured_ns
        && member->seen.ns - memory->measured_ns < share * memory_walk_ns(resident.all_kib))
        return;
    read_text_at(member->directory, "smaps_rollup", text, sizeof text);
    int64_t rss = labelled_number(text, "Rss:"), pss = labelled_number(text, "Pss:"),
            anonymous = labelled_number(text, "Anonymous:");
    if (anonymous != UNKNOWN && rss > anonymous && pss > anonymous)
        memory->own_fraction = (double)(pss - anonymous) / (double)(rss - anonymous);
    memory->unsettled = changed;
    memory->shared_kib = resident.shared_kib;
    memory->measured_ns = member->seen.ns;
}

static int64_t read_peak_kib(const struct member *member)
{
    char text[4096];

    read_text_at(member->directory, "status", text, sizeof text);
    return labelled_number(text, "VmHWM:");
}

void memory_open(struct member *member)
{
    member->memory.early_peak_kib = read_peak_kib(member) - read_resident(member).shared_kib;
}

static void read_totals(struct member *member)
{
    const int64_t peak_kib = read_peak_kib(member);
    char text[4096];

    if (peak_kib > member->memory.peak_kib)
        member->memory.peak_kib = peak_kib;
    if (read_text_at(member->directory, "io", text, sizeof text)) {
        member->row.written_bytes = if_within(labelled_number(text, "write_bytes:"), RUN_MAX_AMOUNT);
    } else if (errno == EACCES && !member->has_died) {
        member->was_hidden = true;
        member->row.written_bytes = UNKNOWN;
    }
}

static void raise_to(int64_t *figure, int64_t value)
{
    if (value > *figure)
        *figure = value;
}

/* A child that came and went between two samples still shows in the kernel's mark for waited-for children.
 * That mark starts at the parent's own size, so it says nothing unless it is larger. */
static int64_t brief_child_kib(struct member *member)
{
    int64_t kib = if_within(LOAD(member->block->rank.largest_child_kib), INT32_MAX * INT64_C(1024));
    bool is_news = kib != member->memory.largest_child_kib;

    member->memory.largest_child_kib = kib;
    return is_news && kib > member->memory.peak_kib + member->memory.peak_kib / 10 ? kib : 0;
}

/* Only a new peak counts, so a rank cannot surge for longer than it takes to fill the node. */
static void note_surge(struct memory *memory, int64_t kib, int64_t now_ns)
{
    if (now_ns - memory->surge_ns < SURGE_TICK_NS / 2)
        return;
    memory->surges = memory->surge_ns
                     && kib - memory->surge_kib >= (now_ns - memory->surge_ns) / NS_PER_MS * SURGE_KIB_PER_MS;
    raise_to(&memory->surge_kib, kib);
    memory->surge_ns = now_ns;
}

void memory_sample(struct member *member, enum depth depth)
{
    struct memory *memory = &member->memory;
    struct process *row = &member->row;
    const struct resident resident = read_resident(member);

    if (!resident.all_kib)
        return;
    /* Sharing changes as the other ranks leave, and their share of it has been counted. */
    if (depth == DEPTH_FULL && !memory->window_closed)
        measure_sharing(member, resident);
    if (depth == DEPTH_FULL)
        read_totals(member);

    int64_t others_kib = (int64_t)((1 - memory->own_fraction) * (double)resident.shared_kib);
    raise_to(&memory->most_sampled_kib, resident.all_kib);
    raise_to(&memory->peak_kib, resident.all_kib);
    /* Near the largest size yet seen, note how much was others', for the peak. */
    if (resident.all_kib >= memory->most_sampled_kib - memory->most_sampled_kib / 50)
        memory->others_at_peak_kib = others_kib;

    int64_t own_kib = resident.all_kib - others_kib,
            peak_share_kib = memory->peak_kib - memory->others_at_peak_kib;
    int64_t children_kib = member->family.kib;
    raise_to(&children_kib, brief_child_kib(member));
    raise_to(&row->life_peak_rss_bytes, memory->peak_kib * 1024);
    raise_to(&row->life_peak_rss_bytes,
             (resident.all_kib + children_kib + member->family.borrowed_kib) * 1024);
    raise_to(&row->reserved_bytes,
             if_within((resident.reserved_kib + member->family.reserved_kib) * 1024, RUN_MAX_AMOUNT));
    note_surge(memory, resident.all_kib + member->family.kib, member->seen.ns);
    if (children_kib)
        raise_to(&memory->with_children_kib, own_kib + children_kib);
    row->last_bytes = (own_kib + member->family.kib) * 1024;
    row->life_peak_bytes = peak_share_kib * 1024;
    raise_to(&row->life_peak_bytes, memory->early_peak_kib * 1024);
    raise_to(&row->life_peak_bytes, memory->with_children_kib * 1024);
    if (!memory->window_closed) {
        row->peak_rss_bytes = memory->peak_kib * 1024;
        row->peak_share_bytes = peak_share_kib * 1024;
    }
    raise_to(&row->life_peak_bytes, row->peak_share_bytes);
}

void memory_close_window(struct member *member)
{
    member->memory.window_closed = true;
}
