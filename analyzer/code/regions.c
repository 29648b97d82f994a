#include "analyzer/code/regions.h"

#include "analyzer/code/kernel_name.h"
#include "analyzer/groups/programs.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How much of a figure may be missing before it is no longer given. */
#define TOLERANCE 0.05

/* Over the ranks of one or more programs. */
struct peers {
    size_t count;
    double window_ns;
    double unlisted_ns; /* the most that one region can have in their sums of others */
};

/* NAN where a rank's part is unknown. */
struct sums {
    struct peers peers;
    size_t last_program; /* 1 + the one that was last added to the peers */
    double time_ns, self_ns, mpi_ns, thread_ns;
    int64_t max_useful_ns;
};

static double known(int64_t ns)
{
    return ns == UNKNOWN ? NAN : (double)ns;
}

static double unlisted_ns(const struct process *p)
{
    const struct region_time *last = p->region_time_count ? &p->regions[p->region_time_count - 1] : NULL;

    return last && last->name == UNKNOWN ? (double)MAX(last->longest_ns, 0) : 0;
}

static void add_times(struct region_total *total, struct sums *sums, const struct region_time *row,
                      size_t process)
{
    const int64_t mpi_ns = MIN(row->mpi_ns, row->time_ns);

    total->min_ns = total->ranks++ ? MIN(total->min_ns, row->time_ns) : row->time_ns;
    total->threads = MAX(total->threads, row->threads);
    sums->time_ns += (double)row->time_ns;
    sums->self_ns += known(row->self_ns);
    sums->mpi_ns += known(mpi_ns);
    sums->thread_ns += (double)MAX(row->thread_ns, row->time_ns);
    if (row->time_ns > total->max_ns) {
        total->max_ns = row->time_ns;
        total->max_process = process;
    }
    if (mpi_ns != UNKNOWN && row->time_ns - mpi_ns > sums->max_useful_ns) {
        sums->max_useful_ns = row->time_ns - mpi_ns;
        total->busiest = process;
    }
}

static void add_process(struct region_total *totals, struct sums *all_sums, const struct run *run,
                        size_t index, size_t program, const struct peers *peers)
{
    const struct process *p = &run->processes[index];

    for (size_t i = 0; i < p->region_time_count; i++) {
        const struct region_time *row = &p->regions[i];
        const size_t at = row->name == UNKNOWN ? run->region_name_count : (size_t)row->name;
        struct sums *sums = &all_sums[at];

        if (sums->last_program != program + 1) {
            sums->last_program = program + 1;
            sums->peers.count += peers->count;
            sums->peers.window_ns += peers->window_ns;
            sums->peers.unlisted_ns += peers->unlisted_ns;
        }
        sums->peers.unlisted_ns -= unlisted_ns(p);
        totals[at].count += (double)row->count;
        totals[at].unended += (double)row->unended;
        totals[at].unbegun += (double)row->unbegun;
        if (row->time_ns != UNKNOWN)
            add_times(&totals[at], sums, row, index);
    }
}

static int by_program(const void *left, const void *right, void *programs)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right, *of = programs;

    return of[a] != of[b] ? (of[a] > of[b]) - (of[a] < of[b]) : (a > b) - (a < b);
}

static void add_processes(struct region_total *totals, struct sums *sums, const struct run *run)
{
    size_t *programs = must_calloc(run->process_count, sizeof *programs), timed = 0;
    size_t *order = must_calloc(run->process_count, sizeof *order);
    struct peers *peers = must_calloc(number_programs(run, programs) + 1, sizeof *peers);

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        if (process_window_ns(p) == UNKNOWN)
            continue;
        order[timed++] = i;
        peers[programs[i]].count++;
        peers[programs[i]].window_ns += (double)process_window_ns(p);
        peers[programs[i]].unlisted_ns += unlisted_ns(p);
    }
    qsort_r(order, timed, sizeof *order, by_program, programs);
    for (size_t i = 0; i < timed; i++)
        add_process(totals, sums, run, order[i], programs[order[i]], &peers[programs[order[i]]]);
    free(peers);
    free(order);
    free(programs);
}

static bool has_regions(const struct run *run)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].region_time_count)
            return true;
    return false;
}

static bool were_seen_apart(const struct run *run)
{
    int64_t shortest_unfinished = INT64_MAX, longest = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        longest = MAX(longest, process_window_ns(p));
        if (p->ending != ENDING_FINALIZED && process_window_ns(p) != UNKNOWN)
            shortest_unfinished = MIN(shortest_unfinished, process_window_ns(p));
    }
    return (double)shortest_unfinished < (1 - TOLERANCE) * (double)longest;
}

static int64_t mean_of(double sum_ns, const struct region_total *total)
{
    return total->ranks && !isnan(sum_ns) ? llround(fmin(sum_ns / (double)total->peers, (double)RUN_MAX_NS))
                                          : UNKNOWN;
}

static void conclude(struct region_total *total, const struct sums *sums, bool seen_apart)
{
    if (total->name && (total->name->source == MARKED_BY_KERNEL || total->name->source == MARKED_BY_LAUNCH))
        total->plain_name = kernel_name(total->name->name);
    total->peers = sums->peers.count;
    total->mean_ns = mean_of(sums->time_ns, total);
    total->mean_self_ns = mean_of(sums->self_ns, total);
    total->mean_mpi_ns = mean_of(sums->mpi_ns, total);
    total->mean_thread_ns = total->name ? mean_of(sums->thread_ns, total) : UNKNOWN;
    total->share = total->ranks && sums->peers.window_ns > 0 ? sums->time_ns / sums->peers.window_ns : NAN;
    total->mpi_share = sums->time_ns > 0 ? sums->mpi_ns / sums->time_ns : NAN;
    total->is_partial = total->name && total->ranks && sums->peers.unlisted_ns > TOLERANCE * sums->time_ns;
    if (total->ranks && total->ranks < total->peers)
        total->min_ns = total->is_partial ? UNKNOWN : 0;

    const int64_t useful_ns = mean_of(sums->time_ns - sums->mpi_ns, total);
    /* The work in a region that is all MPI is too little to have a balance. */
    const bool judged = useful_ns != UNKNOWN
                        && (double)sums->max_useful_ns > TOLERANCE * (double)total->max_ns
                        && !total->is_partial && !seen_apart;
    total->load_balance = judged ? fmin((double)useful_ns / (double)sums->max_useful_ns, 1) : NAN;
    total->saving_ns = judged ? MAX(sums->max_useful_ns - useful_ns, 0) : UNKNOWN;
}

static int longest_first(const void *left, const void *right)
{
    const struct region_total *a = left, *b = right;

    if (!a->name || !b->name)
        return !a->name - !b->name;
    if (a->mean_ns != b->mean_ns)
        return a->mean_ns > b->mean_ns ? -1 : 1;
    const int order = strcmp(a->name->name, b->name->name);
    return order ? order : (int)a->name->source - (int)b->name->source;
}

struct region_totals regions_compute(const struct run *run)
{
    const size_t names = run->region_name_count;
    struct region_totals result = { must_calloc(names + 1, sizeof *result.items), 0, were_seen_apart(run) };
    struct sums *sums = must_calloc(names + 1, sizeof *sums);

    for (size_t i = 0; i <= names; i++)
        result.items[i] = (struct region_total){ .name = i < names ? &run->region_names[i] : NULL,
                                                 .min_ns = UNKNOWN,
                                                 .max_ns = UNKNOWN,
                                                 .threads = UNKNOWN };
    if (has_regions(run))
        add_processes(result.items, sums, run);
    for (size_t i = 0; i <= names; i++) {
        if (!sums[i].last_program)
            continue;
        conclude(&result.items[i], &sums[i], result.seen_apart);
        result.items[result.count++] = result.items[i];
    }
    qsort(result.items, result.count, sizeof *result.items, longest_first);
    free(sums);
    return result;
}

void regions_free(const struct region_totals *regions)
{
    for (size_t i = 0; i < regions->count; i++)
        free(regions->items[i].plain_name);
    free(regions->items);
}
