#include "analyzer/rank_map/problem.h"

#include "analyzer/resources/grant.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define WORK_SLACK 0.05         /* of the time of a node's ranks, so that noise does not decide the map */
#define LEAST_WINDOW_NS 2e9     /* in a shorter run, one preemption would count as much work */
#define MEMORY_SLACK 1.1        /* within the margin of the request that the report advises */
#define USABLE_MEMORY_SHARE 0.9 /* of a node's grant; the rest is for daemons, and for peaks that vary */

static bool is_link(const struct run *run, size_t from, const struct traffic *sent)
{
    return sent->bytes > 0 && sent->to_rank != (int64_t)from && sent->to_rank < (int64_t)run->process_count;
}

static void list_links(struct map_problem *problem, const struct run *run)
{
    size_t *first = problem->first_link = must_calloc(run->process_count + 1, sizeof *first);

    for (size_t rank = 0; rank < run->process_count; rank++)
        for (size_t i = 0; i < run->processes[rank].traffic_count; i++)
            if (is_link(run, rank, &run->processes[rank].traffic[i])) {
                first[rank]++;
                first[run->processes[rank].traffic[i].to_rank]++;
            }
    for (size_t rank = 0; rank < run->process_count; rank++)
        first[rank + 1] += first[rank];
    problem->links = must_calloc(first[run->process_count], sizeof *problem->links);
    /* Each list is filled from its end, which leaves `first` at its start. */
    for (uint32_t rank = 0; rank < run->process_count; rank++)
        for (size_t i = 0; i < run->processes[rank].traffic_count; i++) {
            const struct traffic *sent = &run->processes[rank].traffic[i];

            if (!is_link(run, rank, sent))
                continue;
            problem->links[--first[rank]] = (struct link){ (uint32_t)sent->to_rank, (double)sent->bytes };
            problem->links[--first[sent->to_rank]] = (struct link){ rank, (double)sent->bytes };
        }
}

/* Two ranks that both send have listed each other twice. */
static void join_directions(struct map_problem *problem)
{
    size_t *after = must_calloc(problem->ranks, sizeof *after), kept = 0; /* past a peer's latest link */

    for (uint32_t rank = 0; rank < problem->ranks; rank++) {
        size_t start = kept;

        for (const struct link *link = links_of(problem, rank); link < links_of(problem, rank + 1); link++) {
            if (after[link->peer] > start) {
                problem->links[after[link->peer] - 1].bytes += link->bytes;
            } else {
                after[link->peer] = kept + 1;
                problem->links[kept++] = *link;
            }
        }
        problem->first_link[rank] = start;
    }
    problem->first_link[problem->ranks] = kept;
    free(after);
}

static double known(int64_t value)
{
    return fmax((double)value, 0);
}

static double cpus_of(const struct process *p)
{
    return process_window_ns(p) > 0 ? fmax(round(known(p->cpu_ns) / (double)process_window_ns(p)), 1) : 1;
}

static struct loads loads_of(const struct process *p)
{
    double computing = known(process_useful_ns(p)) - known(p->cpu_wait_ns) - known(p->blocked_ns);

    return (struct loads){ { fmax(computing, 0) * cpus_of(p), known(process_peak_bytes(p)) } };
}

/* No node gets much more work or memory than the fullest one had, nor more memory than it can hold. */
static void set_limits(struct map_problem *problem, const struct run *run)
{
    struct loads *had = problem->limits = must_calloc(run->node_count, sizeof *had), most = { { 0 } };
    double most_work_per_rank = 0, time_per_rank = 0;

    for (size_t rank = 0; rank < run->process_count; rank++) {
        const struct process *p = &run->processes[rank];

        time_per_rank +=
            fmax(known(process_window_ns(p)), LEAST_WINDOW_NS) * cpus_of(p) / (double)run->process_count;
        for (int load = 0; load < LOAD_COUNT; load++) {
            had[p->node].of[load] += problem->loads[rank].of[load];
            most.of[load] = fmax(most.of[load], had[p->node].of[load]);
        }
    }
    for (size_t i = 0; i < run->node_count; i++)
        most_work_per_rank =
            fmax(most_work_per_rank, had[i].of[LOAD_WORK] / (double)run->nodes[i].process_count);
    for (size_t i = 0; i < run->node_count; i++) {
        double ranks = (double)run->nodes[i].process_count, memory = MEMORY_SLACK * most.of[LOAD_MEMORY];
        int64_t granted = grant_of_node(run, &run->nodes[i]).memory_bytes;

        if (granted != UNKNOWN)
            memory = fmin(memory, USABLE_MEMORY_SHARE * (double)granted);
        problem->limits[i] = (struct loads){ {
            1 + fmin(most.of[LOAD_WORK], ranks * most_work_per_rank) + WORK_SLACK * ranks * time_per_rank,
            1 + fmax(memory, had[i].of[LOAD_MEMORY]),
        } };
    }
}

struct map_problem map_problem_of(const struct run *run)
{
    struct map_problem problem = { .ranks = (uint32_t)run->process_count,
                                   .nodes = (uint32_t)run->node_count };

    list_links(&problem, run);
    join_directions(&problem);
    problem.loads = must_calloc(run->process_count, sizeof *problem.loads);
    for (size_t rank = 0; rank < run->process_count; rank++)
        problem.loads[rank] = loads_of(&run->processes[rank]);
    problem.first_seat = must_calloc(run->node_count + 1, sizeof *problem.first_seat);
    for (size_t i = 0; i < run->node_count; i++)
        problem.first_seat[i + 1] = problem.first_seat[i] + (uint32_t)run->nodes[i].process_count;
    set_limits(&problem, run);
    return problem;
}

void map_problem_clear(struct map_problem *problem)
{
    free(problem->links);
    free(problem->first_link);
    free(problem->loads);
    free(problem->first_seat);
    free(problem->limits);
}

double map_off_node_bytes(const struct map_problem *problem, const uint32_t *node_of)
{
    double bytes = 0;

    for (uint32_t rank = 0; rank < problem->ranks; rank++)
        for (const struct link *link = links_of(problem, rank); link < links_of(problem, rank + 1); link++)
            if (link->peer > rank && node_of[link->peer] != node_of[rank])
                bytes += link->bytes;
    return bytes;
}
