#include "analyzer/summary/jobs.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SAME_START_NS (2 * NS_PER_S)        /* schedulers give whole seconds */
#define LONGEST_PAUSE_NS (24 * NS_PER_HOUR) /* between launches of a job whose start is unknown */
#define NEGLIGIBLE_OVERLAP 0.05             /* of the time; the hosts of two steps have different clocks */
#define SAME_SHARE 1e-6

int compare_jobs(const struct digest *a, const struct digest *b)
{
    int order = compare_names(a->job, b->job);

    order = order ? order : compare_names(a->user, b->user);
    order = order ? order : compare_names(a->cluster, b->cluster);
    if (order || a->job)
        return order;
    order = strcmp(a->path, b->path);
    return order ? order : COMPARE(a->started_at, b->started_at);
}

static int by_job_and_time(const void *left, const void *right)
{
    const struct digest *a = *(struct digest *const *)left, *b = *(struct digest *const *)right;
    int order = compare_jobs(a, b);

    order = order ? order : COMPARE(a->started_at, b->started_at);
    return order ? order : strcmp(a->path, b->path);
}

/* An id comes again when a job is requeued, and when the scheduler's numbers start over. */
static bool continues(const struct job *job, const struct digest *last, const struct digest *next)
{
    if (compare_jobs(last, next) != 0 || last->started_at == UNKNOWN
        || MAX(last->job_restarts, 0) != MAX(next->job_restarts, 0))
        return false;
    if (next->job_started_at != UNKNOWN)
        return next->job_started_at <= job->started_at + SAME_START_NS;
    return next->started_at - job->ended_at <= MAX(job->time_limit_ns, LONGEST_PAUSE_NS);
}

static struct job gather(struct digest **runs, size_t count)
{
    struct job job = { runs[0]->started_at, UNKNOWN, UNKNOWN, NAN, NAN, ENDED_finished, 0 };

    do {
        const struct digest *run = runs[job.run_count++];

        if (run->job_started_at != UNKNOWN)
            job.started_at = MIN(job.started_at, run->job_started_at);
        job.ended_at = MAX(job.ended_at, run->ended_at);
        job.time_limit_ns = MAX(job.time_limit_ns, run->time_limit_ns);
        job.asked_bytes = fmax(job.asked_bytes, run->asked_bytes);
        job.ended = MAX(job.ended, run->ended);
    } while (job.run_count < count && continues(&job, runs[job.run_count - 1], runs[job.run_count]));
    return job;
}

static int by_end(const void *left, const void *right)
{
    return COMPARE((*(struct digest *const *)left)->ended_at, (*(struct digest *const *)right)->ended_at);
}

/* The largest sum of the peaks of launches that ran at one time. NAN if any peak is unknown. */
static double peak_bytes(struct digest **runs, size_t count)
{
    struct digest **ending = must_calloc(count, sizeof(struct digest *));
    double bytes = 0, most = 0;

    memcpy(ending, runs, count * sizeof(struct digest *));
    qsort(ending, count, sizeof(struct digest *), by_end);
    for (size_t started = 0, ended = 0; started < count; started++) {
        while (ended < started && ending[ended]->ended_at <= runs[started]->started_at)
            bytes -= ending[ended++]->peak_bytes;
        bytes += runs[started]->peak_bytes;
        most = fmax(most, bytes);
    }
    free(ending);
    return isnan(bytes) ? NAN : most;
}

/* Launches that overlap, directly or through others. */
struct stretch {
    size_t count;
    int64_t ended_at;
    double held_cores, held_gpus;
    double run_hours; /* the sum of their lengths */
    struct hours cores, gpus;
};

static double hours_between(int64_t from, int64_t to)
{
    return (double)(to - from) / (double)NS_PER_HOUR;
}

static struct stretch stretch_from(struct digest **runs, size_t count)
{
    struct stretch all = { .ended_at = UNKNOWN };

    do {
        const struct digest *run = runs[all.count++];

        all.ended_at = MAX(all.ended_at, run->ended_at);
        all.held_cores = fmax(all.held_cores, run->held_cores);
        all.held_gpus = fmax(all.held_gpus, run->held_gpus);
        all.run_hours += hours_between(run->started_at, run->ended_at);
        hours_add(&all.cores, run->cores, 1);
        hours_add(&all.gpus, run->gpus, 1);
    } while (all.count < count && runs[all.count]->started_at < all.ended_at);
    return all;
}

static double weight_in(const struct stretch *all, const struct digest *run)
{
    return all->run_hours > 0 ? hours_between(run->started_at, run->ended_at) / all->run_hours
                              : 1 / (double)all->count;
}

/* Launches that take turns on a core do not leave it idle. As within one launch, as much waiting for a CPU as
 * that explains is no loss. */
static void drop_turns(struct digest **runs, struct stretch *all, double held)
{
    const double surplus = all->cores.useful + all->cores.lost - held;
    double waiting = 0;

    for (size_t i = 0; i < all->count; i++)
        waiting += runs[i]->lost[PART_cpu_wait];
    for (size_t i = 0; surplus > 0 && waiting > 0 && i < all->count; i++) {
        const double turns = runs[i]->lost[PART_cpu_wait] * fmin(surplus / waiting, 1);

        runs[i]->lost[PART_cpu_wait] -= turns;
        runs[i]->cores.lost -= turns;
        all->cores.lost -= turns;
    }
}

static void share_allocation(struct digest **runs, struct stretch *all)
{
    const double hours = hours_between(runs[0]->started_at, all->ended_at);

    drop_turns(runs, all, all->held_cores * hours);
    const struct hours cores = hours_fit(all->cores, all->held_cores * hours),
                       gpus = hours_fit(all->gpus, all->held_gpus * hours);
    const double lost_factor = all->cores.lost > 0 ? cores.lost / all->cores.lost : 1;

    for (size_t i = 0; i < all->count; i++) {
        struct digest *run = runs[i];
        const double held_alone = hours_held(run->cores);

        run->cores = hours_part(run->cores, all->cores, cores, weight_in(all, run));
        run->gpus = hours_part(run->gpus, all->gpus, gpus, weight_in(all, run));
        for (enum time_part part = 0; part < PART_COUNT; part++)
            run->lost[part] *= lost_factor;
        /* Its own report priced the finding by the whole allocation. */
        run->on_ranks.core_hours *= fmin(hours_held(run->cores) / held_alone, 1);
        if (all->run_hours > (1 + NEGLIGIBLE_OVERLAP) * hours)
            run->on_allocation = (struct advice){ 0 };
    }
}

static double unused_share(struct hours hours)
{
    return hours.unused / (hours_held(hours) - hours.unmeasured);
}

/* A launch's own report may advise a smaller allocation, which a larger launch of its job would not fit. */
static void protect_larger_launches(struct digest **runs, size_t count)
{
    double cores = 1, gpus = 1; /* the least unused shares */

    for (size_t i = 0; i < count; i++) {
        cores = fmin(cores, unused_share(runs[i]->cores));
        gpus = fmin(gpus, unused_share(runs[i]->gpus));
    }
    for (size_t i = 0; i < count; i++) {
        struct advice *advice = &runs[i]->on_allocation;

        if (advice->id
            && (unused_share(runs[i]->cores) > cores + SAME_SHARE
                || unused_share(runs[i]->gpus) > gpus + SAME_SHARE)) {
            advice->fix = "Another launch of this job uses more of the allocation. Run this one in a smaller "
                          "job of its own, or let it use the rest.";
            advice->launch_line = NULL;
        }
    }
}

static void settle(struct digest **runs, const struct job *job)
{
    int64_t counted_to = job->started_at;

    for (size_t left = job->run_count; left;) {
        struct stretch all = stretch_from(runs, left);
        const double pause_hours = hours_between(counted_to, runs[0]->started_at);

        if (all.count > 1)
            share_allocation(runs, &all);
        for (size_t i = 0; i < all.count; i++) {
            runs[i]->cores.unmeasured += weight_in(&all, runs[i]) * all.held_cores * pause_hours;
            runs[i]->gpus.unmeasured += weight_in(&all, runs[i]) * all.held_gpus * pause_hours;
        }
        counted_to = all.ended_at;
        runs += all.count;
        left -= all.count;
    }
}

struct job *jobs_settle(struct digest **runs, size_t count)
{
    struct job *jobs = must_calloc(count, sizeof *jobs), *job = jobs;

    qsort(runs, count, sizeof(struct digest *), by_job_and_time);
    for (size_t first = 0; first < count; first += job++->run_count) {
        *job = gather(runs + first, count - first);
        job->peak_bytes = peak_bytes(runs + first, job->run_count);
        protect_larger_launches(runs + first, job->run_count);
        settle(runs + first, job);
        for (size_t i = first; i < first + job->run_count; i++)
            runs[i]->job_number = (size_t)(job - jobs);
    }
    return jobs;
}
