#include "collector/rank/openmp/work.h"

#include "collector/rank/mpi/meter.h"
#include "collector/rank/sampling.h"
#include "collector/rank/threads.h"

bool omp_recording;

static void mark_samples(void)
{
    if (this_meter)
        sampling_leave(this_meter, this_meter->call != CALL_NONE);
}

enum region_class omp_region_begin(void)
{
    const struct thread_slot *self = this_slot();

    if (!LOAD(omp_recording))
        return REGION_IGNORED;
    if (self && stopwatch_running(&self->omp_work))
        return REGION_NESTED;
    if (!self || self->role != ROLE_MAIN || stopwatch_running(&record->omp.in_regions))
        return REGION_FOREIGN;

    uint64_t now = clock_ticks();
    mark_samples();
    ADD(record->omp.regions, 1);
    stopwatch_start(&record->omp.in_regions, now);
    stopwatch_start(&record->omp.useful_in_regions, meter_useful_clock(this_meter, now));
    return REGION_OUTERMOST;
}

void omp_region_end(enum region_class class)
{
    if (class != REGION_OUTERMOST)
        return;

    uint64_t now = clock_ticks();
    mark_samples();
    stopwatch_stop(&record->omp.in_regions, now);
    stopwatch_stop(&record->omp.useful_in_regions, meter_useful_clock(this_meter, now));
}

bool omp_join_team(enum region_class class, bool leader)
{
    struct thread_slot *self = threads_self();

    if (class == REGION_FOREIGN || (class == REGION_NESTED && !leader))
        STORE(record->omp.irregular, true);
    if (self)
        STORE(self->summary.in_team, true);
    return omp_set_working(true);
}

bool omp_set_working(bool working)
{
    struct thread_slot *self = this_slot();

    if (!self || !self->summary.in_team)
        return false;
    bool was = stopwatch_running(&self->omp_work);
    if (was && !working)
        stopwatch_stop(&self->omp_work, meter_useful_clock(this_meter, clock_ticks()));
    else if (!was && working && (self->role != ROLE_MAIN || stopwatch_running(&record->omp.in_regions)))
        stopwatch_start(&self->omp_work, meter_useful_clock(this_meter, clock_ticks()));
    return was;
}
