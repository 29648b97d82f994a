#include "collector/rank/pauses.h"

#include <sys/param.h>
#include <sys/resource.h>

/* A look takes a system call of about 0.3 us. Less time off the CPU than NOISE_NS is not worth a second one.
 */
enum { LOOK_EVERY_NS = 500000, NOISE_NS = 5000 };
enum { WAKING_NS = 500000 }; /* a thread that wakes queues for a busy CPU as if it had run for this long */

static double ticks_per_ns = 1;

void pauses_calibrate(double ns_per_tick)
{
    ticks_per_ns = 1 / ns_per_tick;
}

static uint64_t as_ticks(int64_t ns)
{
    return ns > 0 ? (uint64_t)((double)ns * ticks_per_ns) : 0;
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount > part ? amount - part : 0;
}

/* The time since the last look that has yet to be explained. */
struct interval {
    uint64_t off_cpu, room[PLACE_COUNT];
    uint64_t charged[PLACE_COUNT];
};

static void charge(struct interval *interval, enum place place, uint64_t most)
{
    const uint64_t ticks = MIN(MIN(interval->off_cpu, interval->room[place]), most);

    interval->charged[place] += ticks;
    interval->room[place] -= ticks;
    interval->off_cpu -= ticks;
}

static uint64_t entered_place(const struct meter *meter, enum place place)
{
    if (place == PLACE_FILE)
        return meter->pauses.file_began;
    if (place == PLACE_MPI)
        return meter->entered;
    return MAX(MAX(meter->poll_ended, meter->progressed), meter->pauses.file_ended);
}

/* A pause makes its stretch long, so it most likely lay in the one that ends now. If that is short or was
 * mostly spent running, file calls are the likeliest to have blocked, and MPI, which spins, the least. */
static void explain(struct meter *meter, enum place place, struct look *now)
{
    struct pauses *pauses = &meter->pauses;
    const struct look *last = &pauses->last;
    const uint64_t length = less(now->at, last->at);
    const uint64_t stretch = MIN(less(now->at, entered_place(meter, place)), length);
    const uint64_t napped = less(now->nap_ticks, last->nap_ticks);
    const uint64_t slept = less(now->sleep_ticks - last->sleep_ticks, napped);
    const uint64_t off_cpu = less(length, as_ticks(now->cpu_ns - last->cpu_ns));
    struct interval interval = { .off_cpu = off_cpu,
                                 .room = { [PLACE_MPI] = less(now->mpi_ticks, last->mpi_ticks),
                                           [PLACE_FILE] = less(now->file_ticks, last->file_ticks) } };
    struct rusage usage;

    if (interval.off_cpu < as_ticks(NOISE_NS) || getrusage(RUSAGE_THREAD, &usage) != 0)
        return;
    now->voluntary_switches = usage.ru_nvcsw;
    const bool blocked = usage.ru_nvcsw != last->voluntary_switches;
    const uint64_t exposure =
        length - off_cpu + as_ticks((usage.ru_nvcsw - last->voluntary_switches) * WAKING_NS);

    interval.room[PLACE_PROGRAM] = less(length, interval.room[PLACE_MPI] + interval.room[PLACE_FILE]);
    charge(&interval, PLACE_MPI, napped);
    charge(&interval, PLACE_PROGRAM, slept);
    if (!blocked || (stretch > length / 2 && interval.off_cpu > stretch / 2))
        charge(&interval, place, stretch);
    charge(&interval, PLACE_FILE, length);
    charge(&interval, PLACE_PROGRAM, length);
    charge(&interval, PLACE_MPI, length);
    for (enum place each = 0; each < PLACE_COUNT; each++) {
        if (!blocked) {
            ADD(pauses->preempted[each], interval.charged[each]);
            continue;
        }
        ADD(pauses->blocked[each], interval.charged[each]);
        ADD(pauses->exposure[each],
            (uint64_t)((double)exposure * (double)interval.charged[each] / (double)off_cpu));
    }
}

void pauses_look(struct meter *meter, enum place place, uint64_t now)
{
    struct pauses *pauses = &meter->pauses;
    struct look look = { .at = now,
                         .mpi_ticks = stopwatch_read(&meter->mpi, now),
                         .file_ticks = pauses->file.ticks,
                         .sleep_ticks = pauses->sleep.ticks,
                         .nap_ticks = pauses->nap_ticks,
                         .cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID),
                         .voluntary_switches = pauses->last.voluntary_switches };
    struct rusage usage;

    pauses->look_due = now + as_ticks(LOOK_EVERY_NS);
    if (pauses->last.at)
        explain(meter, place, &look);
    else if (getrusage(RUSAGE_THREAD, &usage) == 0)
        look.voluntary_switches = usage.ru_nvcsw;
    pauses->last = look;
}

void pauses_recount_as_nap(struct pauses *pauses, uint64_t ticks)
{
    if (pauses->last.sleep_ticks != pauses->sleep.ticks)
        return; /* no look has seen it yet */
    const uint64_t moved = MIN(ticks, pauses->blocked[PLACE_PROGRAM]);

    STORE(pauses->blocked[PLACE_PROGRAM], pauses->blocked[PLACE_PROGRAM] - moved);
    ADD(pauses->blocked[PLACE_MPI], moved);
    pauses->last.nap_ticks += ticks;
}

void pauses_hand_over(struct pauses *pauses)
{
    pauses->last = (struct look){ 0 };
    pauses->look_due = pauses->file.began = pauses->sleep.began = 0;
}
