/* Splits a member's time outside MPI. The kernel knows how long a thread was off its CPU, and the rank knows
 * where that was; see rank/pauses.h. */
#include "collector/monitor/rows/describe.h"

#include <sys/param.h>

struct off_cpu {
    int64_t blocked[PLACE_COUNT], preempted[PLACE_COUNT];
};

static int64_t total(const int64_t by_place[PLACE_COUNT])
{
    return by_place[PLACE_PROGRAM] + by_place[PLACE_MPI] + by_place[PLACE_FILE];
}

static int64_t part_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole > 0 ? within((int64_t)((double)amount * (double)part / (double)whole), 0, amount) : 0;
}

static int64_t take(int64_t *from, int64_t most)
{
    const int64_t taken = within(most, 0, *from);

    *from -= taken;
    return taken;
}

static enum place current_place(const struct meter *meter)
{
    const uint32_t call = LOAD(meter->call);

    if ((call != CALL_NONE && call < CALL_Init)
        || (LOAD(meter->naps_between_polls) && LOAD(meter->poll_ended) && LOAD(meter->pauses.sleep.began)))
        return PLACE_MPI;
    return LOAD(meter->pauses.file.began) > LOAD(meter->entered) ? PLACE_FILE : PLACE_PROGRAM;
}

/* Moves waits for the CPU that only the kernel knows of out of the blocked time. What one place cannot hold
 * goes to the others. */
static void find_hidden_waits(struct off_cpu *off, int64_t hidden_ns, const struct member *member)
{
    for (int round = 0; round < PLACE_COUNT && hidden_ns > 0; round++) {
        const int64_t amount_ns = hidden_ns;
        int64_t weights[PLACE_COUNT];

        for (enum place place = 0; place < PLACE_COUNT; place++)
            weights[place] =
                off->blocked[place]
                    ? 1 + member_ns(member, LOAD(member->block->meters->pauses.exposure[place]), RUN_MAX_NS)
                    : 0;
        for (enum place place = 0; place < PLACE_COUNT; place++) {
            const int64_t moved_ns =
                take(&off->blocked[place], part_of(amount_ns, weights[place], total(weights)));

            off->preempted[place] += moved_ns;
            hidden_ns -= moved_ns;
        }
    }
}

/* The rank has yet to place the time since its last look. */
static struct off_cpu first_thread_off_cpu(const struct process *p, const struct member *member)
{
    const struct meter *meter = member->block->meters;
    const int64_t window_ns = process_window_ns(p);
    const uint64_t looked = LOAD(meter->pauses.last.at), now = member_window_end(member).ticks;
    struct off_cpu off;

    for (enum place place = 0; place < PLACE_COUNT; place++) {
        off.blocked[place] = member_ns(member, LOAD(meter->pauses.blocked[place]), window_ns);
        off.preempted[place] = member_ns(member, LOAD(meter->pauses.preempted[place]), window_ns);
    }
    if (!p->thread_count || p->threads->role != ROLE_MAIN || p->threads->window_cpu_ns == UNKNOWN)
        return off;
    const int64_t unplaced_ns =
        window_ns - p->threads->window_cpu_ns - total(off.blocked) - total(off.preempted);

    off.blocked[current_place(meter)] +=
        within(unplaced_ns, 0, member_ns(member, looked < now ? now - looked : 0, window_ns));

    find_hidden_waits(&off, p->threads->cpu_wait_ns - total(off.preempted), member);
    return off;
}

static int64_t other_threads_file_ns(const struct member *member)
{
    const struct block *block = member->block;
    uint64_t ticks = LOAD(block->rank.files.unmetered_ticks);

    for (int64_t i = 1; i < within(ACQUIRE(block->rank.meters_used), 1, MAX_METERS); i++)
        ticks += lead_span_ticks(member, &block->meters[i], &block->meters[i].pauses.file);
    return member_ns(member, ticks, RUN_MAX_NS / 2);
}

/* What the first thread may have been waiting for while it was blocked. */
struct delegated {
    int64_t work_ns, cpu_wait_ns;
};

/* OpenMP threads spin when idle, so theirs is the first thread's own idle time in parallel regions. */
static struct delegated delegated_of(const struct process *p, int64_t others_file_ns)
{
    struct delegated sum = { 0 };
    int64_t in_regions_ns = 0;
    const bool knows_regions = p->omp_region_ns != UNKNOWN && p->omp_irregular != 1;

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        if (t->role == ROLE_MAIN && knows_regions && t->omp_work_ns != UNKNOWN)
            in_regions_ns = MAX(p->omp_region_ns - p->omp_region_mpi_ns - t->omp_work_ns, 0);
        if (t->window_cpu_ns > 0 && (t->role == ROLE_OTHER || (t->role == ROLE_OPENMP && !knows_regions))) {
            const int64_t waited_ns = MAX(t->cpu_wait_ns, 0), ready_ns = t->window_cpu_ns + waited_ns;
            const int64_t outside_ns = MAX(ready_ns - t->mpi_ns, 0);

            sum.work_ns += part_of(outside_ns, t->window_cpu_ns, ready_ns);
            sum.cpu_wait_ns += part_of(outside_ns, waited_ns, ready_ns);
        }
        sum = (struct delegated){ MIN(sum.work_ns, RUN_MAX_NS), MIN(sum.cpu_wait_ns, RUN_MAX_NS) };
    }
    const int64_t ready_ns = sum.work_ns + sum.cpu_wait_ns, off_files_ns = MAX(ready_ns - others_file_ns, 0);

    return (struct delegated){ part_of(off_files_ns, sum.work_ns, ready_ns) + in_regions_ns
                                   + MAX(p->child_cpu_ns, 0),
                               part_of(off_files_ns, sum.cpu_wait_ns, ready_ns) };
}

static int64_t sleep_ns(const struct member *member, int64_t meters)
{
    uint64_t ticks = 0;

    for (const struct meter *meter = member->block->meters; meter < member->block->meters + meters; meter++) {
        const uint64_t naps = LOAD(meter->pauses.nap_ticks),
                       all = lead_span_ticks(member, meter, &meter->pauses.sleep);

        ticks += all > naps ? all - naps : 0;
    }
    return member_ns(member, ticks, RUN_MAX_NS);
}

static void split_useful_time(struct process *p, const struct member *member)
{
    const struct meter *first = member->block->meters;
    const struct off_cpu off = first_thread_off_cpu(p, member);
    const int64_t own_file_ns = member_ns(member, lead_span_ticks(member, first, &first->pauses.file),
                                          process_window_ns(p)),
                  others_file_ns = other_threads_file_ns(member);
    const struct delegated delegated = delegated_of(p, others_file_ns);
    int64_t useful_ns = process_useful_ns(p), idle_ns = off.blocked[PLACE_PROGRAM];

    take(&idle_ns, member->lead.gained_ns);
    const int64_t awaited_io_ns = take(&idle_ns, others_file_ns),
                  awaited_ns = take(&idle_ns, delegated.work_ns + delegated.cpu_wait_ns);

    p->file_ns = MIN(own_file_ns + others_file_ns, RUN_MAX_NS);
    p->io_ns = take(&useful_ns, own_file_ns + awaited_io_ns);
    p->cpu_wait_ns = take(&useful_ns, off.preempted[PLACE_PROGRAM]
                                          + part_of(awaited_ns, delegated.cpu_wait_ns,
                                                    delegated.work_ns + delegated.cpu_wait_ns));
    p->blocked_ns = take(&useful_ns, idle_ns);
    p->sleep_ns =
        MIN(sleep_ns(member, within(ACQUIRE(member->block->rank.meters_used), 1, MAX_METERS)), p->blocked_ns);
}

void describe_account(struct process *p, const struct member *member)
{
    const struct rank_record *record = &member->block->rank;
    const uint32_t unseen = LOAD(record->unseen_call);

    p->init_begin_ns =
        within(record->clock_origin.ns, member->started_ns, member->seen.ns) - member->started_ns;
    p->unseen_call = unseen != CALL_NONE && unseen < CALL_COUNT ? call_name(unseen) : NULL;
    if (member->stage < STAGE_OPEN)
        return;
    p->init_begin_ns = MIN(p->init_begin_ns, p->init_end_ns);
    p->followed_ns = MIN(member->lead.followed_ns, process_window_ns(p));
    p->file_read_bytes = if_within((int64_t)LOAD(record->files.read_bytes), RUN_MAX_AMOUNT);
    p->file_written_bytes = if_within((int64_t)LOAD(record->files.written_bytes), RUN_MAX_AMOUNT);
    split_useful_time(p, member);
}
