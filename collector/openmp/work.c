#include "collector/openmp/work.h"

struct omp_account omp_account;

enum region_class omp_region_begin(void)
{
    const struct watched *self = this_thread;

    if (!LOAD(omp_account.recording))
        return REGION_IGNORED;
    if (self && stopwatch_running(&self->omp_work))
        return REGION_NESTED;
    if (!self || self->role != ROLE_MAIN || stopwatch_running(&omp_account.in_regions))
        return REGION_FOREIGN;

    uint64_t now = clock_ticks();
    ADD(omp_account.regions, 1);
    stopwatch_start(&omp_account.in_regions, now);
    stopwatch_start(&omp_account.useful_in_regions, meter_useful_clock(this_meter, now));
    return REGION_OUTERMOST;
}

void omp_region_end(enum region_class class)
{
    if (class != REGION_OUTERMOST)
        return;

    uint64_t now = clock_ticks();
    stopwatch_stop(&omp_account.in_regions, now);
    stopwatch_stop(&omp_account.useful_in_regions, meter_useful_clock(this_meter, now));
}

bool omp_join_team(enum region_class class, bool leader)
{
    struct watched *self = this_thread ? this_thread : registry_self();

    if (class == REGION_FOREIGN || (class == REGION_NESTED && !leader))
        STORE(omp_account.irregular, true);
    if (self)
        STORE(self->in_team, true);
    return omp_set_working(true);
}

bool omp_set_working(bool working)
{
    struct watched *self = this_thread;

    if (!self || !self->in_team)
        return false;
    bool was = stopwatch_running(&self->omp_work);
    if (was && !working)
        stopwatch_stop(&self->omp_work, meter_useful_clock(this_meter, clock_ticks()));
    else if (!was && working && (self->role != ROLE_MAIN || stopwatch_running(&omp_account.in_regions)))
        stopwatch_start(&self->omp_work, meter_useful_clock(this_meter, clock_ticks()));
    return was;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void omp_describe(struct process *process, const struct meter *main_meter, const struct moment *at)
{
    uint64_t all = stopwatch_read(&omp_account.in_regions, at->ticks);
    uint64_t useful =
        stopwatch_read(&omp_account.useful_in_regions, meter_useful_clock(main_meter, at->ticks));

    if (LOAD(omp_account.blind))
        return;
    process->omp_regions = (int64_t)LOAD(omp_account.regions);
    process->omp_irregular = LOAD(omp_account.irregular);
    process->omp_region_ns = least((int64_t)((double)all * at->ns_per_tick), process_window_ns(process));
    process->omp_region_mpi_ns =
        all > useful ? least((int64_t)((double)(all - useful) * at->ns_per_tick), process->mpi_ns) : 0;
}
