/* Whether a job that failed had run out of memory, and which rank grew. */
#include "analyzer/resources/grant.h"
#include "analyzer/status/ending.h"
#include "analyzer/status/first_failure.h"
#include "analyzer/status/memory_trend.h"

#include <signal.h>
#include <sys/param.h>

#define GREW_RATIO 1.2  /* over the next largest rank */
#define FULL_SHARE 0.75 /* of the grant; the last sample comes before the peak */
/* Slurm also counts the launcher and the job script, and by default looks every 30 s. */
#define POLLED_SHARE 0.9
#define POLLED_WITHIN_NS (120 * NS_PER_S)

static const struct process *who_grew(const struct run *run, const struct node *node)
{
    const struct process *largest = &run->processes[node->processes[0]];
    int64_t next = 0;

    for (size_t i = 1; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        next = MAX(next, MIN(process_peak_bytes(p), process_peak_bytes(largest)));
        largest = process_peak_bytes(p) > process_peak_bytes(largest) ? p : largest;
    }
    return (double)process_peak_bytes(largest) >= GREW_RATIO * (double)next ? largest : NULL;
}

static bool may_have_been_killed(const struct process *p)
{
    return process_is_cut_short(p) || process_signal(p) == SIGKILL || process_fate_is_lost(p);
}

static bool was_hit(const struct run *run, const struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++)
        if (may_have_been_killed(&run->processes[node->processes[i]]))
            return true;
    return false;
}

/* If so, Slurm does not enforce it. */
static bool lived_over_grant(const struct run *run, const struct node *node)
{
    const struct memory_series series = node_memory_series(run, node);
    int64_t over_ns = 0;

    for (size_t i = 0; i + 1 < series.count; i++)
        over_ns += series.bytes[i] > (double)node->scheduler_memory_bytes ? series.step_ns : 0;
    return over_ns > POLLED_WITHIN_NS;
}

/* Where no cgroup confines a job, Slurm can poll its RSS and kill the whole step, which leaves no mark. */
static bool was_over_polled_grant(const struct run *run, const struct node *node)
{
    const int64_t granted = node->scheduler_memory_bytes;
    const bool confined = node->cgroup_memory_bytes != UNKNOWN && node->cgroup_memory_bytes <= 2 * granted;

    return granted > 0 && !confined && (double)node_peak_rss_bytes(run, node) > POLLED_SHARE * (double)granted
           && !lived_over_grant(run, node);
}

/* A cgroup may hold other jobs, and a job may survive a child's death, so a counted kill is not enough. */
static bool ran_out_of_memory(const struct job_ending *ending, const struct run *run, const struct node *node)
{
    const bool killed = (ending->cause == END_UNKNOWN || ending->signal == SIGKILL) && was_hit(run, node);
    const bool here = !ending->process || &run->nodes[ending->process->node] == node;

    if (node->oom_kills <= 0)
        return killed && here && ending->failed && was_over_polled_grant(run, node);
    return killed
           || (here && !ending->from_outside
               && (double)node_peak_memory_bytes(run, node)
                      >= FULL_SHARE * (double)grant_of_node(run, node).memory_bytes);
}

bool ending_find_full_node(struct job_ending *ending, const struct run *run)
{
    const struct process *first = ending->process;
    const struct node *node = run->nodes;

    while (node < run->nodes + run->node_count && !ran_out_of_memory(ending, run, node))
        node++;
    if (node == run->nodes + run->node_count)
        return false;
    ending->cause = END_OUT_OF_MEMORY;
    ending->failed = true;
    ending->from_outside = false;
    ending->status = UNKNOWN;
    ending->full_node = node;
    ending->by_kernel = node->oom_kills > 0;
    /* The kernel picks the largest process, which may have grown since the last sample. */
    if (ending->by_kernel && first && &run->nodes[first->node] == node && process_signal(first) == SIGKILL)
        ending->process = first;
    else
        ending->process = who_grew(run, node);
    return true;
}
