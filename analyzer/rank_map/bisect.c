/* Halves the nodes again and again, and has METIS cut their ranks to match. METIS only comes close to the
 * sizes that it is asked for, so each cut is made exact before the next. */
#include "analyzer/rank_map/problem.h"
#include "base/memory.h"

#include <math.h>
#include <metis.h>
#include <stdlib.h>
#include <string.h>

#define TOTAL_LINK_WEIGHT 5e8 /* METIS adds weights up in 32 bits */
#define MAX_LOAD_WEIGHT 100
#define EXACT_BALANCE 1.001 /* the least that METIS takes */
#define LOOSE_BALANCE 2.0
#define LINKS_FOR_TRIES 400000 /* small graphs are cut several times, and the best cut is kept */
#define MAX_TRIES 16
#define WEIGHTS (1 + LOAD_COUNT) /* of a rank: itself, and its loads */

struct bisection {
    const struct map_problem *problem;
    uint32_t *node_of; /* the first node of the range that a rank has been narrowed down to */
    uint32_t *seated;  /* ranks by seat, so that those of a range of nodes are together */
    idx_t weight_count, options[METIS_NOPTIONS];

    /* The ranks of one range as METIS takes them. A vertex is a position among them. */
    idx_t vertices, *vertex_of, *first_edge, *edges, *edge_weights, *weights, *side;
};

static void make_graph(struct bisection *b, const uint32_t *ranks, uint32_t node)
{
    double total = 0;
    idx_t edges = 0;

    for (idx_t v = 0; v < b->vertices; v++) {
        b->vertex_of[ranks[v]] = v;
        for (const struct link *link = links_of(b->problem, ranks[v]);
             link < links_of(b->problem, ranks[v] + 1); link++)
            total += b->node_of[link->peer] == node ? link->bytes : 0;
    }
    for (idx_t v = 0; v < b->vertices; v++) {
        for (const struct link *link = links_of(b->problem, ranks[v]);
             link < links_of(b->problem, ranks[v] + 1); link++)
            if (b->node_of[link->peer] == node) {
                b->edges[edges] = b->vertex_of[link->peer];
                b->edge_weights[edges++] = 1 + (idx_t)(link->bytes / total * TOTAL_LINK_WEIGHT);
            }
        b->first_edge[v + 1] = edges;
        b->weights[v * b->weight_count] = 1;
    }
}

static double sum_of_limits(const struct map_problem *problem, int load, uint32_t first, uint32_t end)
{
    double sum = 0;

    for (uint32_t node = first; node < end; node++)
        sum += problem->limits[node].of[load];
    return sum;
}

/* Gives the vertices the weights of a load, and returns its sum. */
static double weigh(struct bisection *b, const uint32_t *ranks, int load)
{
    double sum = 0, most = 1;

    for (idx_t v = 0; v < b->vertices; v++) {
        sum += b->problem->loads[ranks[v]].of[load];
        most = fmax(most, b->problem->loads[ranks[v]].of[load]);
    }
    for (idx_t v = 0; v < b->vertices; v++)
        b->weights[v * WEIGHTS + 1 + load] =
            1 + (idx_t)(b->problem->loads[ranks[v]].of[load] / most * MAX_LOAD_WEIGHT);
    return sum;
}

static bool cut(struct bisection *b, uint32_t first, uint32_t middle, uint32_t end)
{
    const uint32_t *seats = b->problem->first_seat;
    real_t shares[2 * WEIGHTS] = { (real_t)(seats[middle] - seats[first]) / (real_t)b->vertices };
    real_t tolerances[WEIGHTS] = { (real_t)EXACT_BALANCE };
    idx_t parts = 2, weight_cut;

    for (int load = 0; load + 1 < b->weight_count; load++) {
        double room = sum_of_limits(b->problem, load, first, end),
               sum = weigh(b, b->seated + seats[first], load);
        /* What the limits leave is shared by the cuts still to come. */
        double tolerance = pow(room / fmax(sum, 1), 1 / ceil(log2(end - first)));

        shares[1 + load] =
            (real_t)fmin(fmax(sum_of_limits(b->problem, load, first, middle) / room, 0.01), 0.99);
        tolerances[1 + load] = (real_t)fmin(fmax(tolerance, EXACT_BALANCE), LOOSE_BALANCE);
    }
    for (idx_t i = 0; i < b->weight_count; i++)
        shares[b->weight_count + i] = 1 - shares[i];
    return METIS_PartGraphRecursive(&b->vertices, &b->weight_count, b->first_edge, b->edges, b->weights, NULL,
                                    b->edge_weights, &parts, shares, tolerances, b->options, &weight_cut,
                                    b->side)
           == METIS_OK;
}

struct move {
    idx_t vertex, gain;
};

static int best_first(const void *left, const void *right)
{
    const struct move *a = left, *b = right;

    return a->gain != b->gain ? (a->gain < b->gain) - (a->gain > b->gain)
                              : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

/* Moves the least attached ranks off the side that has too many: half of them at a time, as each move changes
 * what its neighbours would gain. */
static void make_exact(struct bisection *b, idx_t second_size)
{
    struct move *moves = must_calloc((size_t)b->vertices, sizeof *moves);
    idx_t surplus = -second_size;

    for (idx_t v = 0; v < b->vertices; v++)
        surplus += b->side[v];

    idx_t full = surplus > 0;
    for (idx_t left = full ? surplus : -surplus; left > 0; left /= 2) {
        size_t count = 0;

        for (idx_t v = 0; v < b->vertices; v++) {
            idx_t gain = 0;

            if (b->side[v] != full)
                continue;
            for (idx_t e = b->first_edge[v]; e < b->first_edge[v + 1]; e++)
                gain += b->side[b->edges[e]] == full ? -b->edge_weights[e] : b->edge_weights[e];
            moves[count++] = (struct move){ v, gain };
        }
        qsort(moves, count, sizeof *moves, best_first);
        for (idx_t i = 0; i < left - left / 2; i++)
            b->side[moves[i].vertex] = !full;
    }
    free(moves);
}

static void seat_sides(struct bisection *b, uint32_t *ranks, uint32_t middle)
{
    uint32_t *second = must_calloc((size_t)b->vertices, sizeof *second);
    size_t first_count = 0, second_count = 0;

    for (idx_t v = 0; v < b->vertices; v++)
        if (b->side[v]) {
            b->node_of[ranks[v]] = middle;
            second[second_count++] = ranks[v];
        } else {
            ranks[first_count++] = ranks[v];
        }
    memcpy(ranks + first_count, second, second_count * sizeof *second);
    free(second);
}

static bool divide(struct bisection *b, uint32_t first, uint32_t end)
{
    const uint32_t *seats = b->problem->first_seat;
    uint32_t middle = first + (end - first) / 2, *ranks = b->seated + seats[first];

    if (middle == first)
        return true;
    b->vertices = (idx_t)(seats[end] - seats[first]);
    make_graph(b, ranks, first);
    if (!cut(b, first, middle, end))
        return false;
    make_exact(b, (idx_t)(seats[end] - seats[middle]));
    seat_sides(b, ranks, middle);
    return divide(b, first, middle) && divide(b, middle, end);
}

bool map_bisect(const struct map_problem *problem, bool weighed, uint32_t *node_of)
{
    size_t ranks = problem->ranks, links = problem->first_link[ranks];
    idx_t *storage = must_calloc((3 + WEIGHTS) * ranks + 1 + 2 * links, sizeof *storage);
    struct bisection b = {
        .problem = problem,
        .node_of = memset(node_of, 0, ranks * sizeof *node_of),
        .seated = must_calloc(ranks, sizeof *b.seated),
        .weight_count = weighed ? WEIGHTS : 1,
        .edges = storage,
        .edge_weights = storage + links,
        .vertex_of = storage + 2 * links,
    };

    b.side = b.vertex_of + ranks;
    b.weights = b.side + ranks;
    b.first_edge = b.weights + WEIGHTS * ranks;
    for (uint32_t rank = 0; rank < ranks; rank++)
        b.seated[rank] = rank;
    METIS_SetDefaultOptions(b.options);
    b.options[METIS_OPTION_SEED] = 1;
    b.options[METIS_OPTION_NCUTS] = (idx_t)fmin(1 + LINKS_FOR_TRIES / (double)(links + 8 * ranks), MAX_TRIES);

    bool done = links < INT32_MAX / 2 && divide(&b, 0, problem->nodes);
    free(b.seated);
    free(storage);
    return done;
}
