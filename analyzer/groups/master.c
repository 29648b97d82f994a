/* A master is the hub of all messages, and either idles while the others work or holds them all up. A root
 * that gathers output is not one: it works like the rest, and they also talk among themselves. */
#include "analyzer/groups/roles.h"

#include "analyzer/thresholds.h"

#include <string.h>

#define SETUP_COLLECTIVES 20     /* that starting and ending may take */
#define COLLECTIVES_PER_TASK 0.1 /* with more, the ranks move in step */
#define UNLIKE_WORK_RATIO 0.5
#define RARE_POLLS_RATIO 0.05
#define MANY_TASKS 10              /* per worker */
#define SLOWEST_POLL_LOOP_NS 100e3 /* of CPU time, in an interpreter */

struct star {
    double workers, replying;                       /* all the other ranks, and those that sent to the hub */
    double messages, collectives, polls, useful_ns; /* summed over the workers */
};

static bool is_spoke(const struct process *p, const struct process *hub)
{
    for (const struct traffic *t = p->traffic; t < p->traffic + p->traffic_count; t++)
        if (t->to_rank != hub->rank && t->to_rank != p->rank)
            return false;
    return p->unlisted_sent_bytes <= 0;
}

static bool measure_star(const struct run *run, const struct process *hub, struct star *star)
{
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (process_useful_ns(p) == UNKNOWN || (p != hub && !is_spoke(p, hub)))
            return false;
        if (p == hub)
            continue;
        star->workers++;
        star->replying += p->traffic_count > 0;
        star->messages += p->traffic_count ? (double)p->traffic->messages : 0;
        star->collectives += calls_of_kind(run, p, KIND_COLLECTIVE);
        star->polls += calls_of_kind(run, p, KIND_POLL);
        star->useful_ns += (double)process_useful_ns(p);
    }
    return 2 * star->replying >= star->workers
           && (2 * (double)hub->traffic_count >= star->workers || hub->unlisted_sent_bytes > 0)
           && star->collectives <= SETUP_COLLECTIVES * star->workers + COLLECTIVES_PER_TASK * star->messages;
}

static bool makes(const struct run *run, const struct process *p, const char *part_of_name)
{
    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        if (strcasestr(run->call_names[call->call].name, part_of_name))
            return true;
    return false;
}

static bool both_make(const struct run *run, const char *part_of_name)
{
    return makes(run, &run->processes[0], part_of_name) && makes(run, &run->processes[1], part_of_name);
}

static bool acts_as_master(const struct run *run, const struct process *hub, const struct star *star)
{
    double own = (double)process_useful_ns(hub), mean = star->useful_ns / star->workers;
    double polls = calls_of_kind(run, hub, KIND_POLL);
    /* Its sleep or its loop between probes may have been counted as work. Long use of a CPU there is work. */
    double computed = (double)(hub->cpu_ns - hub->mpi_ns);
    bool works = computed > UNLIKE_WORK_RATIO * mean && computed > SLOWEST_POLL_LOOP_NS * polls;
    bool listens = !works && makes(run, hub, "probe") && polls > star->messages
                   && (star->polls < RARE_POLLS_RATIO * polls || star->workers > 2);

    /* Any two ranks form a star, as do the three of a chain. Halos are exchanged, while tasks are awaited. */
    if (star->workers == 1)
        return hub == run->processes && !both_make(run, "Sendrecv") && !both_make(run, "Irecv")
               && (listens || own < IDLE_RANK_RATIO * mean);
    if (star->workers == 2 && hub->rank == 1)
        return false;
    return listens || own < UNLIKE_WORK_RATIO * mean
           || (mean < UNLIKE_WORK_RATIO * own && star->messages >= MANY_TASKS * star->workers);
}

const struct process *find_master(const struct run *run)
{
    const struct process *hub = run->processes;
    struct star star = { 0 };

    for (const struct process *p = hub; p < run->processes + run->process_count; p++)
        if (p->traffic_count > hub->traffic_count)
            hub = p;
    if (run->process_count < 2 || !hub->traffic_count || !measure_star(run, hub, &star))
        return NULL;
    return acts_as_master(run, hub, &star) ? hub : NULL;
}
