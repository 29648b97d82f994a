#include "analyzer/placement/cpu_masks.h"

#include "analyzer/placement/thread_load.h"
#include "analyzer/ranklist.h"
#include "analyzer/thresholds.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Comparing seats takes quadratic time at worst, and no launcher makes nearly this many on a node. */
#define MAX_SEATS MAX_CPUS

struct claim {
    hwloc_const_bitmap_t mask;
    const char *text;
    int first_cpu;
    bool leads;
    struct occupant occupant;
    struct load load;
};

static int compare_masks(const struct claim *a, const struct claim *b)
{
    if (a->first_cpu != b->first_cpu)
        return a->first_cpu - b->first_cpu;
    return a->mask == b->mask ? 0 : hwloc_bitmap_compare(a->mask, b->mask);
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    int order = compare_masks(a, b);

    if (order)
        return order;
    if (a->occupant.process != b->occupant.process)
        return a->occupant.process < b->occupant.process ? -1 : 1;
    return (a->occupant.thread > b->occupant.thread) - (a->occupant.thread < b->occupant.thread);
}

/* The main thread, unless it left the work to another. */
static size_t leading_thread(const struct process *p, const struct load *loads)
{
    size_t lead = 0;

    for (size_t i = 1; i < p->thread_count; i++)
        if (loads[i].working && loads[i].demand > 2 * loads[lead].demand)
            lead = i;
    return lead;
}

/* Returns how many claims it added. */
static size_t add_claims(struct claim *claims, struct binding *binding, const struct run *run, size_t process,
                         struct load *loads)
{
    const struct process *p = &run->processes[process];
    size_t count = 0;

    process_loads(p, loads);
    binding->widths[process] = (uint32_t)process_width(p, loads);
    size_t lead = leading_thread(p, loads);

    for (size_t i = 0; i < p->thread_count; i++) {
        if (i > 0 && !loads[i].working)
            continue;
        const char *text = p->threads[i].affinity ? p->threads[i].affinity : p->affinity;
        hwloc_const_bitmap_t mask = cpulists_get(binding->masks, text);

        if (mask)
            claims[count++] = (struct claim){ .mask = mask,
                                              .text = text,
                                              .first_cpu = hwloc_bitmap_first(mask),
                                              .leads = i == lead,
                                              .occupant = { (uint32_t)process, (uint32_t)i },
                                              .load = loads[i] };
    }
    return count;
}

static void take_seat(struct seat *seat, const struct claim *claim)
{
    double demand = claim->load.working ? claim->load.demand : claim->load.busy;

    if (!seat->occupant_count || seat->occupants[seat->occupant_count - 1].process != claim->occupant.process)
        seat->rank_count++;
    seat->occupants[seat->occupant_count++] = claim->occupant;
    seat->busy += claim->load.busy;
    seat->demand += demand;
    seat->rank_demand += claim->leads ? fmin(demand, 1) : 0;
    seat->longest_wait = fmax(seat->longest_wait, demand - claim->load.busy);
}

static void gather(struct node_binding *node, struct claim *claims, size_t count)
{
    size_t masks = count > 0;

    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < count; i++)
        masks += compare_masks(&claims[i - 1], &claims[i]) != 0;
    if (masks > MAX_SEATS)
        return;
    node->seats = must_calloc(masks, sizeof *node->seats);
    node->occupants = must_calloc(count, sizeof *node->occupants);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_masks(&claims[i - 1], &claims[i]))
            node->seats[node->seat_count++] =
                (struct seat){ .cpus = claims[i].text,
                               .mask = claims[i].mask,
                               .cpu_count = (size_t)hwloc_bitmap_weight(claims[i].mask),
                               .occupants = node->occupants + i };
        take_seat(&node->seats[node->seat_count - 1], &claims[i]);
    }
}

/* Threads that came and went count as no more than their process ran at once, besides its main thread. */
static void count_threads(struct seat *seat, const struct binding *binding, const struct run *run)
{
    const struct occupant *end = seat->occupants + seat->occupant_count;

    for (const struct occupant *o = seat->occupants; o < end;) {
        const uint32_t process = o->process;
        size_t count = 0;

        for (; o < end && o->process == process; o++)
            count += (size_t)MAX(run->processes[process].threads[o->thread].folded, 1);
        seat->thread_count += count > binding->widths[process] + 1 ? binding->widths[process] : count;
    }
}

void cpu_masks_fill(struct binding *binding, const struct run *run, size_t node)
{
    const size_t *processes = run->nodes[node].processes;
    size_t process_count = run->nodes[node].process_count, threads = 0, count = 0;

    for (size_t i = 0; i < process_count; i++)
        threads += run->processes[processes[i]].thread_count;
    struct claim *claims = must_calloc(threads, sizeof *claims);
    struct load *loads = must_calloc(threads, sizeof *loads);

    for (size_t i = 0; i < process_count; i++) {
        count += add_claims(claims + count, binding, run, processes[i], loads);
        binding->nodes[node].workers += binding->widths[processes[i]];
    }
    gather(&binding->nodes[node], claims, count);
    for (size_t i = 0; i < binding->nodes[node].seat_count; i++)
        count_threads(&binding->nodes[node].seats[i], binding, run);
    free(claims);
    free(loads);
}

/* What some seats ask of the CPUs that they cover. */
struct pressure {
    double busy, demand, rank_demand;
};

/* What a narrower seat cannot get on its own CPUs is no burden on a wider one. */
static void add_narrower(struct pressure *sum, const struct seat *seat)
{
    sum->busy += seat->busy;
    sum->demand += seat->demand > (double)seat->cpu_count ? (double)seat->cpu_count : seat->demand;
    sum->rank_demand += fmin(seat->rank_demand, (double)seat->cpu_count);
}

/* More threads ready than CPUs, on average, is the job's own doing whatever else the machine runs. */
static void judge(struct seat *seat, struct pressure sum, size_t cpu_count)
{
    double cpus = (double)cpu_count, margin = fmin(CROWDED_EXCESS_SHARE * cpus, CROWDED_EXCESS_CPUS);

    seat->crowded =
        sum.demand >= cpus + margin && sum.busy >= CROWDED_BUSY_SHARE * cpus && seat->longest_wait > 0;
    if (!seat->crowded)
        return;
    seat->ranks_crowded = sum.rank_demand >= cpus + margin;
    seat->threads_crowded = !seat->ranks_crowded || sum.demand - sum.rank_demand >= margin;
    seat->lost = fmin(1 - cpus / sum.demand, seat->longest_wait);
}

/* Seats are sorted by lowest CPU, so those inside this one are close by. */
static struct pressure pressure_on(const struct node_binding *node, const struct seat *seat)
{
    struct pressure sum = { seat->busy, seat->demand, seat->rank_demand };
    int first = hwloc_bitmap_first(seat->mask), last = hwloc_bitmap_last(seat->mask);
    const struct seat *other = seat;

    while (other > node->seats && hwloc_bitmap_first(other[-1].mask) == first)
        other--;
    for (; other < node->seats + node->seat_count && hwloc_bitmap_first(other->mask) <= last; other++)
        if (other->cpu_count < seat->cpu_count && hwloc_bitmap_isincluded(other->mask, seat->mask))
            add_narrower(&sum, other);
    return sum;
}

void cpu_masks_judge(struct node_binding *node, size_t seated_cpus)
{
    struct pressure all = { 0 };
    size_t narrowest = SIZE_MAX;
    bool any = false;

    for (size_t i = 0; i < node->seat_count; i++)
        narrowest = node->seats[i].cpu_count < narrowest ? node->seats[i].cpu_count : narrowest;
    for (struct seat *seat = node->seats; seat < node->seats + node->seat_count; seat++) {
        struct pressure own = { seat->busy, seat->demand, seat->rank_demand };

        judge(seat, seat->cpu_count == narrowest ? own : pressure_on(node, seat), seat->cpu_count);
        add_narrower(&all, seat);
        any |= seat->crowded;
    }
    /* Masks that overlap in part can be too few together though none is alone. */
    for (size_t i = 0; !any && i < node->seat_count; i++)
        judge(&node->seats[i], all, seated_cpus);
}

char *seat_ranks(const struct run *run, const struct seat *seat, size_t limit)
{
    size_t *processes = must_calloc(seat->rank_count, sizeof *processes), count = 0;

    for (size_t i = 0; i < seat->occupant_count; i++)
        if (!count || processes[count - 1] != seat->occupants[i].process)
            processes[count++] = seat->occupants[i].process;
    char *text = ranklist_of_processes(run, processes, count, limit);

    free(processes);
    return text;
}
