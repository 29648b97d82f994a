#include "collector/monitor/member.h"

#include <sys/param.h>

/* Less idleness than this is the clocks' noise, or time that a hypervisor took. */
#define IDLE_SHARE 0.1
#define FOLLOWED_SHARE 0.5

static uint64_t open_ticks(const struct member *member, const struct meter *meter, const struct span *span)
{
    const uint64_t began = LOAD(span->began), now = member_window_end(member).ticks;

    /* A later MPI call shows that the thread has jumped out of this one. */
    return began > LOAD(meter->entered) && began < now ? now - began : 0;
}

uint64_t lead_span_ticks(const struct member *member, const struct meter *meter, const struct span *span)
{
    const uint64_t returned = ACQUIRE(span->ticks);

    return returned + open_ticks(member, meter, span);
}

static int64_t window_ns(const struct member *member)
{
    return member_window_end(member).ns - member->opened.at.ns;
}

/* The rank counts a nap at its next poll, but it may outlast many steps of the timeline. */
static struct meter_reading read_meter(const struct member *member, const struct meter *meter)
{
    const uint64_t earlier = LOAD(meter->earlier_ticks), naps = LOAD(meter->pauses.nap_ticks);
    const uint64_t mpi = stopwatch_read(&meter->mpi, member_window_end(member).ticks);
    const uint64_t just_ended = member->stage == STAGE_OPEN ? LOAD(meter->slept) : 0;
    const uint64_t napping = LOAD(meter->naps_between_polls) && LOAD(meter->poll_ended)
                                 ? just_ended + open_ticks(member, meter, &meter->pauses.sleep)
                                 : 0;

    return (struct meter_reading){ member_ns(member, earlier + mpi + napping, window_ns(member)),
                                   member_ns(member, naps + napping, window_ns(member)) };
}

int64_t lead_mpi_ns(const struct member *member)
{
    const struct lead *lead = &member->lead;

    return within(read_meter(member, member->block->meters).mpi_ns + lead->gained_ns - lead->returned_ns, 0,
                  window_ns(member));
}

static double growth(int64_t *total, int64_t now, double length)
{
    const int64_t before = *total;

    *total = MAX(before, now);
    return MIN((double)(*total - before) / length, 1);
}

/* Shares of the stretch since the last sample. */
struct stretch {
    double mpi[MAX_METERS], naps[MAX_METERS];
    double first_idle;  /* the first thread was blocked, and not in MPI, on a file or in a sleep of its own */
    double others_work; /* other threads of the program computed */
};

/* A thread spins in MPI, but for its naps. */
static double callers_work(const struct stretch *stretch, const struct seen_thread *thread)
{
    const double mpi = stretch->mpi[thread->meter - 1];

    return MIN(thread->busy_share - (mpi - stretch->naps[thread->meter - 1]), 1 - mpi);
}

static void add_threads(const struct member *member, struct stretch *stretch)
{
    const struct thread_list *list = &member->threads;
    double unmetered = 0;

    for (const struct seen_thread *thread = list->items; thread < list->items + list->count; thread++) {
        const bool lives = thread->ended_ns == UNKNOWN;

        if (thread->role == ROLE_MAIN && thread->usage.cpu_ns != UNKNOWN)
            stretch->first_idle = lives ? 1 - thread->busy_share : 1;
        else if (lives && thread->meter > 1)
            stretch->others_work = MAX(stretch->others_work, callers_work(stretch, thread));
        else if (lives && thread->role == ROLE_OTHER)
            unmetered += thread->busy_share;
    }
    stretch->others_work = MIN(MAX(stretch->others_work, unmetered), 1);
}

void lead_sample(struct member *member)
{
    struct lead *lead = &member->lead;
    const struct meter *first = member->block->meters;
    const size_t meters = (size_t)within(ACQUIRE(member->block->rank.meters_used), 1, MAX_METERS);
    const double length = (double)(window_ns(member) - lead->elapsed_ns);
    struct stretch stretch;
    double others_mpi = 0;

    if (length <= 0)
        return;
    lead->elapsed_ns = window_ns(member);
    for (size_t i = 0; i < MAX_METERS; i++) {
        const struct meter_reading now = i < meters ? read_meter(member, first + i) : lead->meters[i];

        stretch.mpi[i] = growth(&lead->meters[i].mpi_ns, now.mpi_ns, length);
        stretch.naps[i] = growth(&lead->meters[i].nap_ns, now.nap_ns, length);
        others_mpi = i ? MAX(others_mpi, stretch.mpi[i]) : 0;
    }
    const uint64_t entered = LOAD(first->entered);
    const double on_files =
        growth(&lead->file_ns,
               member_ns(member, lead_span_ticks(member, first, &first->pauses.file), RUN_MAX_NS), length);
    const double asleep =
        growth(&lead->sleep_ns,
               member_ns(member, lead_span_ticks(member, first, &first->pauses.sleep), RUN_MAX_NS), length);
    /* A first thread that sleeps and calls no MPI is waiting for the others in a loop. */
    const double own_sleep = entered != lead->entered && lead->entered ? asleep : stretch.naps[0];

    lead->entered = entered;
    if (meters == 1 && stretch.naps[0] == 0)
        return;
    threads_sample_workers(member);
    stretch.first_idle = stretch.others_work = 0;
    add_threads(member, &stretch);

    const double idle = MIN(stretch.first_idle - own_sleep, 1 - stretch.mpi[0] - on_files);
    if (meters > 1 && idle >= IDLE_SHARE) {
        lead->gained_ns += (int64_t)(length * MIN(MIN(others_mpi, idle), 1 - stretch.others_work));
        lead->followed_ns += idle >= FOLLOWED_SHARE ? (int64_t)(length * idle) : 0;
    }
    if (stretch.others_work >= IDLE_SHARE)
        lead->returned_ns += (int64_t)(length * MIN(stretch.naps[0], stretch.others_work));
}
