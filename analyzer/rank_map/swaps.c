/* Improves a placement by swapping two ranks at a time, which keeps each node's number of ranks. */
#include "analyzer/rank_map/problem.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Steps, not seconds, bound the search, so that every machine finds the same map. A step visits a link or a
 * rank. */
#define STEPS_PER_RANK 1000
#define LEAST_STEPS 10000000

struct swapper {
    const struct map_problem *problem;
    uint32_t *node_of;
    uint32_t *seated, *seat_of; /* ranks by seat, and the reverse */
    struct loads *held;         /* by node */
    double *to_rank, *to_node;  /* the bytes of the rank that is looking for a partner; else all 0 */
    int64_t steps;              /* that are left */
};

struct swap {
    uint32_t partner;
    double worth; /* bytes that it keeps on their nodes; for a repair, per overload that it removes */
};

/* By how much the node would be over its limits, as a share of them, if `leaving` made way for `coming`. */
static double overload_after(const struct swapper *s, uint32_t node, uint32_t leaving, uint32_t coming)
{
    const struct map_problem *problem = s->problem;
    double over = 0;

    for (int load = 0; load < LOAD_COUNT; load++) {
        double change = problem->loads[coming].of[load] - problem->loads[leaving].of[load];
        double limit = problem->limits[node].of[load], held = s->held[node].of[load] + change;

        over += held > limit ? held / limit - 1 : 0;
    }
    return over;
}

static double overload(const struct swapper *s, uint32_t node)
{
    return overload_after(s, node, 0, 0);
}

/* The bytes that the rank has with one node, less those with its own. */
static double pull(struct swapper *s, uint32_t rank, uint32_t node)
{
    double bytes = 0;

    for (const struct link *link = links_of(s->problem, rank); link < links_of(s->problem, rank + 1);
         link++) {
        uint32_t there = s->node_of[link->peer];

        bytes += there == node ? link->bytes : there == s->node_of[rank] ? -link->bytes : 0;
        s->steps--;
    }
    return bytes;
}

static void consider_node(struct swapper *s, uint32_t rank, uint32_t node, struct swap *best)
{
    uint32_t home = s->node_of[rank];
    double home_overload = overload(s, home), other_overload = overload(s, node);

    for (uint32_t seat = s->problem->first_seat[node]; seat < s->problem->first_seat[node + 1]; seat++) {
        uint32_t partner = s->seated[seat];
        double relief = home_overload - overload_after(s, home, rank, partner);

        s->steps--;
        if (overload_after(s, node, partner, rank) > other_overload
            || (home_overload > 0 ? relief <= 0 : relief < 0))
            continue;
        double gain = s->to_node[node] - s->to_node[home] + pull(s, partner, home) - 2 * s->to_rank[partner];
        double worth = home_overload > 0 ? (gain - 1) / relief : gain;

        if (worth > best->worth)
            *best = (struct swap){ partner, worth };
    }
}

static void move(struct swapper *s, uint32_t rank, uint32_t node, uint32_t seat)
{
    for (int load = 0; load < LOAD_COUNT; load++) {
        s->held[s->node_of[rank]].of[load] -= s->problem->loads[rank].of[load];
        s->held[node].of[load] += s->problem->loads[rank].of[load];
    }
    s->node_of[rank] = node;
    s->seated[s->seat_of[rank] = seat] = rank;
}

/* Looks for a partner on the nodes of the rank's peers, and on `spare`. From a node that is overloaded it
 * takes the cheapest swap that helps, and from another only one that gains. Returns whether it made one. */
static bool swap_out(struct swapper *s, uint32_t rank, uint32_t spare)
{
    uint32_t home = s->node_of[rank], seat = s->seat_of[rank];
    bool repairs = overload(s, home) > 0;
    struct swap best = { rank, repairs ? -INFINITY : 0 };

    for (const struct link *link = links_of(s->problem, rank); link < links_of(s->problem, rank + 1);
         link++) {
        s->to_rank[link->peer] = link->bytes;
        s->to_node[s->node_of[link->peer]] += link->bytes;
        s->steps--;
    }
    if (spare != home)
        consider_node(s, rank, spare, &best);
    for (const struct link *link = links_of(s->problem, rank); link < links_of(s->problem, rank + 1);
         link++) {
        uint32_t node = s->node_of[link->peer];

        /* Of two ranks that gain by a swap, one is drawn to the other's node more than to its own. */
        if (node != home && s->to_node[node] > (repairs ? 0 : s->to_node[home]))
            consider_node(s, rank, node, &best);
        if (node != home)
            s->to_node[node] = 0;
    }
    for (const struct link *link = links_of(s->problem, rank); link < links_of(s->problem, rank + 1); link++)
        s->to_rank[link->peer] = 0;
    s->to_node[home] = 0;
    move(s, rank, s->node_of[best.partner], s->seat_of[best.partner]);
    move(s, best.partner, home, seat);
    return best.partner != rank;
}

static uint32_t emptiest_node(struct swapper *s, int load)
{
    uint32_t emptiest = 0;
    double most_room = -INFINITY;

    for (uint32_t node = 0; node < s->problem->nodes; node++, s->steps--) {
        double room = s->problem->limits[node].of[load] - s->held[node].of[load];

        if (room > most_room) {
            most_room = room;
            emptiest = node;
        }
    }
    return emptiest;
}

struct leaver {
    uint32_t rank;
    double cost; /* bytes with its own node, per load that it has above the mean there */
};

static int cheapest_first(const void *left, const void *right)
{
    const struct leaver *a = left, *b = right;

    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Returns whether it swapped any rank. */
static bool relieve(struct swapper *s, uint32_t node, int load)
{
    const struct map_problem *problem = s->problem;
    uint32_t first = problem->first_seat[node], count = problem->first_seat[node + 1] - first;
    struct leaver *leavers = must_calloc(count, sizeof *leavers);
    bool swapped = false;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = s->seated[first + i];
        double above = problem->loads[rank].of[load] - s->held[node].of[load] / count;

        leavers[i] = (struct leaver){ rank, (1 - pull(s, rank, problem->nodes)) / fmax(above, 1) };
    }
    qsort(leavers, count, sizeof *leavers, cheapest_first);
    for (uint32_t i = 0; i < count && s->steps > 0 && s->held[node].of[load] > problem->limits[node].of[load];
         i++)
        swapped |= swap_out(s, leavers[i].rank, emptiest_node(s, load));
    free(leavers);
    return swapped;
}

static bool repair(struct swapper *s)
{
    bool over = true;

    for (bool swapped = true; over && swapped;) {
        over = swapped = false;
        for (uint32_t node = 0; node < s->problem->nodes; node++)
            for (int load = 0; load < LOAD_COUNT; load++)
                if (s->held[node].of[load] > s->problem->limits[node].of[load]) {
                    over = true;
                    swapped |= relieve(s, node, load);
                }
    }
    return !over;
}

static void refine(struct swapper *s)
{
    for (bool swapped = true; swapped;) {
        swapped = false;
        for (uint32_t rank = 0; rank < s->problem->ranks && s->steps > 0; rank++)
            swapped |= swap_out(s, rank, s->node_of[rank]);
    }
}

static void take_seats(struct swapper *s)
{
    uint32_t *taken = must_calloc(s->problem->nodes, sizeof *taken);

    for (uint32_t rank = 0; rank < s->problem->ranks; rank++) {
        uint32_t node = s->node_of[rank];

        s->seated[s->seat_of[rank] = s->problem->first_seat[node] + taken[node]++] = rank;
        for (int load = 0; load < LOAD_COUNT; load++)
            s->held[node].of[load] += s->problem->loads[rank].of[load];
    }
    free(taken);
}

bool map_improve(const struct map_problem *problem, uint32_t *node_of)
{
    struct swapper s = {
        .problem = problem,
        .seated = must_calloc(problem->ranks, sizeof *s.seated),
        .seat_of = must_calloc(problem->ranks, sizeof *s.seat_of),
        .held = must_calloc(problem->nodes, sizeof *s.held),
        .to_rank = must_calloc(problem->ranks, sizeof *s.to_rank),
        .to_node = must_calloc(problem->nodes, sizeof *s.to_node),
        .steps = LEAST_STEPS + STEPS_PER_RANK * (int64_t)problem->ranks,
    };

    s.node_of = node_of;
    take_seats(&s);
    bool within_limits = repair(&s);
    if (within_limits)
        refine(&s);
    free(s.seated);
    free(s.seat_of);
    free(s.held);
    free(s.to_rank);
    free(s.to_node);
    return within_limits;
}
