#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

struct team {
    const struct jobs *jobs;
    pthread_mutex_t lock;
    pthread_cond_t job_ended;
    uint64_t unstarted, unended;
    unsigned members;
};

static _Thread_local unsigned own_number;

unsigned parallel_thread(void)
{
    return own_number;
}

/* Returns MOST_JOBS if none is ready. */
static unsigned first_ready(const struct team *team)
{
    const uint64_t *needs = team->jobs->needs;
    unsigned job = 0;

    while (job < MOST_JOBS && (!(team->unstarted >> job & 1) || (needs && needs[job] & team->unended)))
        job++;
    return job;
}

static void work(struct team *team)
{
    pthread_mutex_lock(&team->lock);
    while (team->unstarted) {
        const unsigned job = first_ready(team);

        if (job == MOST_JOBS) {
            pthread_cond_wait(&team->job_ended, &team->lock);
            continue;
        }
        team->unstarted &= ~(UINT64_C(1) << job);
        pthread_mutex_unlock(&team->lock);
        team->jobs->run(team->jobs->context, job);
        pthread_mutex_lock(&team->lock);
        team->unended &= ~(UINT64_C(1) << job);
        pthread_cond_broadcast(&team->job_ended);
    }
    pthread_mutex_unlock(&team->lock);
}

static void *help(void *argument)
{
    struct team *team = argument;

    own_number = __atomic_add_fetch(&team->members, 1, __ATOMIC_RELAXED);
    work(team);
    return NULL;
}

/* The call fails where there are more CPUs than a cpu_set_t holds. */
static int usable_cpus(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof allowed, &allowed) < 0 ? MOST_THREADS : CPU_COUNT(&allowed);
}

void parallel_run(const struct jobs *jobs, bool shared)
{
    struct team team = {
        jobs, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, jobs->wanted, jobs->wanted, 0
    };
    pthread_t helpers[MOST_THREADS - 1];
    const int cpus = shared ? usable_cpus() : 1;
    const unsigned outer_number = own_number; /* a job may have jobs of its own */
    int count = 0;

    while (count + 1 < cpus && count + 1 < MOST_THREADS
           && pthread_create(&helpers[count], NULL, help, &team) == 0)
        count++;
    own_number = 0;
    work(&team);
    own_number = outer_number;
    while (count)
        pthread_join(helpers[--count], NULL);
}
