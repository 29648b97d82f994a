#include "collector/monitor/probes/family.h"

#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DESCENDANTS = 1024 };
enum { FORKED_WITHOUT_EXEC = 0x40 }; /* PF_FORKNOEXEC in linux/sched.h */
enum { WALK_SHARE = 2000 };

/* Younger than this, a child that has not called exec may still be borrowing its parent's memory. */
#define ABOUT_TO_EXEC_NS (50 * NS_PER_MS)
#define LOAD_SPAN_NS (500 * NS_PER_MS) /* CPU times come in ticks of 10 ms */

struct descendant {
    struct birth birth;
    int64_t cpu_ns;                   /* its own, when last seen; UNKNOWN before that */
    int64_t inherited_kib, walked_ns; /* of its anonymous memory, what it still shares with its parent */
};

static void hear_birth(void *listener, struct birth birth)
{
    struct member *member = listener;
    struct family *family = &member->family;
    bool related = birth.parent == member->pid;

    for (size_t i = 0; i < family->count && !related; i++)
        related = family->living[i].birth.pid == birth.parent;
    if (related && family->count < MAX_DESCENDANTS
        && (family->living || (family->living = calloc(MAX_DESCENDANTS, sizeof *family->living)) != NULL))
        family->living[family->count++] = (struct descendant){ .birth = birth, .cpu_ns = UNKNOWN };
}

/* Files and shared memory that it maps are left out: the rank or the page cache has them anyway. */
static int64_t own_kib(struct descendant *child, const char *stat, struct resident resident, int64_t now_ns)
{
    char text[2048];

    if (!(stat_number(stat, STAT_FLAGS) & FORKED_WITHOUT_EXEC))
        return resident.all_kib - resident.shared_kib;
    if (!child->walked_ns || now_ns - child->walked_ns > WALK_SHARE * memory_walk_ns(resident.all_kib)) {
        read_process_file(child->birth.pid, "smaps_rollup", text, sizeof text);
        child->inherited_kib = within(
            labelled_number(text, "Anonymous:") - labelled_number(text, "Private_Dirty:"), 0, INT64_MAX);
        child->walked_ns = now_ns;
    }
    return within(resident.all_kib - resident.shared_kib - child->inherited_kib, 0, INT64_MAX);
}

static void add_memory(struct family *family, struct descendant *child, const char *stat, int64_t now_ns)
{
    char text[128];

    if (stat_number(stat, STAT_FLAGS) & FORKED_WITHOUT_EXEC
        && now_ns - stat_started_ns(stat) < ABOUT_TO_EXEC_NS)
        return;
    read_process_file(child->birth.pid, "statm", text, sizeof text);
    const struct resident resident = memory_parse_statm(text);
    const int64_t kib = own_kib(child, stat, resident, now_ns);

    family->kib += kib;
    family->borrowed_kib += resident.all_kib - kib;
    family->reserved_kib += stat_number(stat, STAT_FLAGS) & FORKED_WITHOUT_EXEC ? kib : resident.reserved_kib;
}

static void note_load(struct member *member)
{
    struct family *family = &member->family;
    const int64_t span_ns = member->seen.ns - (family->span_ns ? family->span_ns : member->started_ns);

    if (span_ns < LOAD_SPAN_NS)
        return;
    int64_t millicpus = within((family->cpu_ns - family->span_cpu_ns) / (span_ns / 1000), 0, INT32_MAX);
    if (millicpus > member->row.child_millicpus)
        member->row.child_millicpus = millicpus;
    family->span_ns = member->seen.ns;
    family->span_cpu_ns = family->cpu_ns;
}

/* Returns its CPU time with that of the children that it has waited for, or UNKNOWN if it is gone. */
static int64_t sample_child(struct member *member, struct descendant *child)
{
    struct family *family = &member->family;
    char stat[1024];

    read_process_file(child->birth.pid, "stat", stat, sizeof stat);
    if (stat_number(stat, STAT_START_TICKS) != child->birth.start_ticks)
        return UNKNOWN;
    int64_t own_ns = stat_cpu_ns(stat, STAT_USER_TICKS),
            all_ns = own_ns + stat_cpu_ns(stat, STAT_CHILDREN_USER_TICKS);
    int64_t gained_ns = own_ns - (child->cpu_ns == UNKNOWN ? 0 : child->cpu_ns);
    if (member->stage < STAGE_OPEN
        || (child->cpu_ns == UNKNOWN && stat_started_ns(stat) + 10 * NS_PER_MS < member->opened.at.ns))
        family->early_cpu_ns += gained_ns;
    family->sampled_cpu_ns += gained_ns;
    child->cpu_ns = own_ns;
    add_memory(family, child, stat, member->seen.ns);
    return all_ns;
}

static void note_parent(struct member *member, int64_t parent)
{
    /* A program that runs without a launcher may well outlive its shell. */
    if (parent <= 0 || strncmp(member->block->rank.identity.launcher, "none", sizeof "none") == 0)
        return;
    if (!member->family.parent)
        member->family.parent = parent;
    member->row.orphaned = parent != member->family.parent;
}

void family_sample(struct member *member, enum depth depth)
{
    struct family *family = &member->family;
    char stat[1024];
    size_t kept = 0;

    if (member->directory < 0)
        return;
    census_read(member->pid, &family->census_cursor, hear_birth, member);
    if (!family->count && depth != DEPTH_FULL)
        return;
    /* Parents are read first, so that a child that is reaped meanwhile is not counted twice. */
    read_text_at(member->directory, "stat", stat, sizeof stat);
    note_parent(member, stat_number(stat, STAT_PARENT));
    int64_t cpu_ns = within(stat_cpu_ns(stat, STAT_CHILDREN_USER_TICKS), 0, RUN_MAX_NS);
    family->kib = family->borrowed_kib = family->reserved_kib = 0;
    for (size_t i = 0; i < family->count; i++) {
        int64_t child_ns = sample_child(member, &family->living[i]);
        if (child_ns != UNKNOWN) {
            cpu_ns += child_ns;
            family->living[kept++] = family->living[i];
        }
    }
    family->count = kept;
    cpu_ns = cpu_ns > family->sampled_cpu_ns ? cpu_ns : family->sampled_cpu_ns;
    family->cpu_ns = cpu_ns > family->cpu_ns ? cpu_ns : family->cpu_ns;
    if (!family->window_closed)
        family->window_end_cpu_ns = family->cpu_ns;
    note_load(member);
}

void family_close_window(struct member *member)
{
    member->family.window_closed = true;
}

int64_t family_pid(const struct family *family, size_t position)
{
    return family->living[position].birth.pid;
}
