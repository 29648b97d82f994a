#include "collector/monitor/rows/describe.h"

#include "collector/monitor/rows/regions.h"

bool is_stale(const struct member *member, int64_t sampled_ns)
{
    const int64_t end_ns = member_window_end(member).ns;

    return end_ns - sampled_ns > (end_ns - member->opened.at.ns) / 8 + 20 * NS_PER_MS;
}

static void describe_ending(struct process *p, const struct member *member)
{
    const struct rank_record *record = &member->block->rank;

    if (member->stage == STAGE_CLOSED) {
        p->ending = ENDING_FINALIZED;
    } else if (ACQUIRE(record->aborted)) {
        p->ending = ENDING_ABORTED;
        p->abort_code = if_within(record->abort_code, INT32_MAX);
    } else if (p->exit_status != UNKNOWN) {
        p->ending = ENDING_EXITED;
    }
    if (member->was_replaced)
        p->unrecorded = "it replaced itself with another program, which was not followed";
    else if (member->was_hidden)
        p->unrecorded =
            "/proc did not show all of it, as after setuid, so some of its use of resources is unknown";
    else if (LOAD(record->calls_lost))
        p->unrecorded = "too many of its threads called MPI at once, so the calls of some are missing";
}

static void describe_openmp(struct process *p, const struct member *member)
{
    const struct omp_account *omp = &member->block->rank.omp;
    const uint64_t now = member_window_end(member).ticks, all = stopwatch_read(&omp->in_regions, now);
    const uint64_t useful =
        stopwatch_read(&omp->useful_in_regions, meter_useful_clock(member->block->meters, now));

    if (LOAD(omp->blind))
        return;
    p->omp_regions = within((int64_t)LOAD(omp->regions), 0, RUN_MAX_AMOUNT);
    p->omp_irregular = LOAD(omp->irregular) != 0;
    p->omp_region_ns = member_ns(member, all, process_window_ns(p));
    p->omp_region_mpi_ns = all > useful ? member_ns(member, all - useful, p->mpi_ns) : 0;
}

/* Work that one runtime hid would pass for idleness, so a partial account is no account. */
static void drop_partial_openmp(struct process *p)
{
    for (size_t i = 0; i < p->thread_count && p->omp_regions == 0 && !p->omp_irregular; i++)
        if (p->threads[i].role == ROLE_OPENMP && p->threads[i].window_cpu_ns > 0)
            p->omp_regions = p->omp_region_ns = p->omp_region_mpi_ns = p->omp_irregular = UNKNOWN;
    for (size_t i = 0; i < p->thread_count && p->omp_regions == UNKNOWN; i++)
        p->threads[i].omp_work_ns = UNKNOWN;
}

static void describe_cpu(struct process *p, const struct member *member)
{
    const struct family *family = &member->family;

    if (member->stage == STAGE_CLOSED)
        p->cpu_ns = if_within(member->closed.cpu_ns - member->opened.cpu_ns, RUN_MAX_NS);
    else if (member->cpu_ns != UNKNOWN && !is_stale(member, member->cpu_seen_ns))
        p->cpu_ns = within(member->cpu_ns - member->opened.cpu_ns, 0, RUN_MAX_NS);
    if (member->directory >= 0)
        p->child_cpu_ns = within(
            family->window_end_cpu_ns - family->early_cpu_ns - member->opened.children_cpu_ns, 0, RUN_MAX_NS);
}

static bool describe_window(struct run *run, struct process *p, const struct member *member)
{
    const struct meter *meter = member->block->meters;

    p->init_end_ns = member->opened.at.ns - member->started_ns;
    p->mpi_ns = lead_mpi_ns(member);
    p->poll_gap_ns = member_ns(member, LOAD(meter->gap_ticks), p->mpi_ns);
    p->recording_ns = member_ns(member, LOAD(meter->own_ticks), p->mpi_ns - p->poll_gap_ns);
    p->slow_gap_ns = member_ns(member, LOAD(meter->slow_gap_ticks), process_useful_ns(p));
    describe_cpu(p, member);
    describe_openmp(p, member);

    p->useful_permille.values = run_alloc(run, TIMELINE_STEPS, sizeof(uint32_t));
    p->memory_kib.values = run_alloc(run, TIMELINE_STEPS, sizeof(uint32_t));
    if (!p->useful_permille.values || !p->memory_kib.values)
        return false;
    p->useful_permille.count = p->memory_kib.count =
        timeline_export(&member->timeline, p->useful_permille.values, p->memory_kib.values);
    p->step_ns = timeline_step_ns(&member->timeline);
    return describe_calls(run, p, member) && describe_sites(run, p, member)
           && describe_regions(run, p, member);
}

bool describe_member(struct run *run, const struct member *member)
{
    struct process *p = &run->processes[run->process_count++];

    *p = member->row;
    p->node = 0;
    p->program = member->program;
    p->end_ns = member_window_end(member).ns - member->started_ns;
    p->life_ns = member->seen.ns - member->started_ns;
    if (member->cpu_ns != UNKNOWN)
        p->life_cpu_ns = within(member->cpu_ns + member->family.cpu_ns, 0, RUN_MAX_NS);
    describe_ending(p, member);
    if ((member->stage >= STAGE_OPEN && !describe_window(run, p, member)) || !describe_waits(run, p, member)
        || !describe_threads(run, p, member) || !describe_samples(run, p, member))
        return false;
    describe_open_call(p, member);
    drop_partial_openmp(p);
    describe_account(p, member);
    devices_describe_process(run, p, member);
    if (run->started_at == UNKNOWN || p->started_at < run->started_at)
        run->started_at = p->started_at;
    return true;
}
