#include "analyzer/placement/placement.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define QUICK_MAP_SIZE 250000 /* ranks, and pairs of them with traffic: about half a second */
#define MAP_GAIN_OF_OFF_NODE 0.2
#define MAP_GAIN_OF_TOTAL 0.1

const char *const pattern_names[] = { "block", "cyclic", "plane", "irregular", NULL };

/* Ranks are distinct and sorted, so the last one tells whether they are 0 to n - 1. */
static bool has_every_rank(const struct run *run)
{
    int64_t count = (int64_t)run->process_count;
    return run->node_count > 0 && run->processes[count - 1].rank == count - 1 && run->world_size <= count;
}

static int64_t rank_on(const struct run *run, const struct node *node, size_t position)
{
    return run->processes[node->processes[position]].rank;
}

/* The distance between neighbouring ranks of a host, if it is the same on all; 0 if not, or if none has two.
 */
static int64_t common_stride(const struct run *run)
{
    int64_t stride = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        for (size_t i = 1; i < node->process_count; i++) {
            int64_t step = rank_on(run, node, i) - rank_on(run, node, i - 1);

            if (stride && step != stride)
                return 0;
            stride = step;
        }
    return stride;
}

/* Whether ranks went round the hosts `size` at a time, passing over those that were full. */
static bool was_dealt(const struct run *run, size_t size)
{
    size_t *open = must_calloc(run->node_count, sizeof *open);
    size_t open_count = run->node_count, rank = 0;
    bool matches = true;

    for (size_t i = 0; i < open_count; i++)
        open[i] = i;
    for (size_t dealt = 0; open_count && matches; dealt += size) {
        size_t kept = 0;

        for (size_t i = 0; i < open_count; i++) {
            size_t left = run->nodes[open[i]].process_count - dealt;

            for (size_t k = 0; k < size && k < left; k++)
                matches &= run->processes[rank++].node == (int64_t)open[i];
            if (left > size)
                open[kept++] = open[i];
        }
        open_count = kept;
    }
    free(open);
    return matches;
}

/* With ranks missing, only a stride that all hosts share says anything. */
static enum pattern partial_pattern(const struct run *run)
{
    if (run->processes[run->process_count - 1].rank == UNKNOWN)
        return PATTERN_UNKNOWN;
    int64_t stride = common_stride(run);

    if (stride == 1)
        return PATTERN_BLOCK;
    bool one_round = rank_on(run, &run->nodes[run->node_count - 1], 0) < stride;
    return run->node_count > 1 && one_round ? PATTERN_CYCLIC : PATTERN_UNKNOWN;
}

static void name_pattern(struct placement *placement, const struct run *run)
{
    size_t size = 1;

    while (size < run->process_count && run->processes[size].node == 0)
        size++;
    if (was_dealt(run, run->process_count)) {
        placement->pattern = PATTERN_BLOCK;
    } else if (!was_dealt(run, size)) {
        placement->pattern = PATTERN_IRREGULAR;
    } else if (size == 1) {
        placement->pattern = PATTERN_CYCLIC;
    } else {
        placement->pattern = PATTERN_PLANE;
        placement->plane_size = (int64_t)size;
    }
}

int64_t placement_model_node(const struct placement *placement, const struct run *run, int64_t rank)
{
    if (!placement->modelled)
        return UNKNOWN;
    int64_t quota = (int64_t)(run->process_count / run->node_count);
    int64_t larger = (int64_t)(run->process_count % run->node_count);

    return rank < larger * (quota + 1) ? rank / (quota + 1) : (rank - larger) / quota;
}

char *placement_model_ranks(const struct placement_host *host)
{
    if (host->model_count == UNKNOWN)
        return NULL;
    if (host->model_count == 1)
        return must_format("%" PRId64, host->model_first);
    return must_format("%" PRId64 "-%" PRId64, host->model_first, host->model_first + host->model_count - 1);
}

static void replay_model(struct placement *placement, const struct run *run)
{
    placement->moved = must_calloc(run->process_count, sizeof *placement->moved);
    for (int64_t rank = 0; rank < (int64_t)run->process_count; rank++) {
        struct placement_host *ran = &placement->hosts[run->processes[rank].node];
        struct placement_host *model = &placement->hosts[placement_model_node(placement, run, rank)];

        if (model->model_first == UNKNOWN)
            model->model_first = rank;
        model->model_count = rank - model->model_first + 1;
        if (ran != model) {
            placement->moved[placement->moved_count++] = rank;
            ran->moved++;
            ran->differs = model->differs = true;
        }
    }
    for (size_t i = 0; i < run->node_count; i++)
        placement->hosts_differing += placement->hosts[i].differs;
}

static void add_traffic(struct placement *placement, const struct run *run, const struct process *from)
{
    struct off_node *off = &placement->off_node;
    struct placement_host *host = &placement->hosts[from->node];
    int64_t hosts = (int64_t)run->node_count, block_node = placement_model_node(placement, run, from->rank);

    off->unlisted += (double)from->unlisted_sent_bytes;
    for (const struct traffic *sent = from->traffic; sent < from->traffic + from->traffic_count; sent++) {
        const struct process *to = run_rank(run, sent->to_rank);
        double bytes = fmax((double)sent->bytes, 0);

        if (!to) {
            off->unlisted += bytes;
            continue;
        }
        off->total += bytes;
        host->sent_bytes += bytes;
        if (to->node != from->node) {
            off->observed += bytes;
            host->off_node_bytes += bytes;
        }
        if (placement_model_node(placement, run, sent->to_rank) != block_node)
            off->block += bytes;
        if (hosts > 1 && (sent->to_rank - from->rank) % hosts)
            off->cyclic += bytes;
    }
}

static bool traffic_measured(const struct run *run)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].unlisted_sent_bytes != UNKNOWN)
            return true;
    return false;
}

static bool is_quick_to_map(const struct run *run)
{
    size_t size = run->process_count;

    for (size_t i = 0; i < run->process_count && size <= QUICK_MAP_SIZE; i++)
        size += run->processes[i].traffic_count;
    return size <= QUICK_MAP_SIZE;
}

const struct rank_map *placement_map(const struct placement *placement, const struct run *run,
                                     enum map_effort effort)
{
    struct rank_map *map = placement->map;

    if (map->node_of || map->why_none)
        return map;
    if (isnan(placement->off_node.total))
        map->why_none = "the run has no measured traffic";
    else if (!placement->modelled)
        map->why_none = "ranks are missing";
    else if (effort == MAP_AT_ANY_SIZE || is_quick_to_map(run))
        *map = rank_map_compute(run);
    return map;
}

/* Bytes whose destination is unknown may all be made worse. */
bool map_beats(const struct rank_map *map, const struct off_node *off, double others)
{
    double gain = others - map->off_node_bytes - off->unlisted;

    return gain > 0 && gain >= MAP_GAIN_OF_OFF_NODE * others && gain >= MAP_GAIN_OF_TOTAL * off->total;
}

struct placement *placement_compute(const struct run *run)
{
    struct placement *placement = must_calloc(1, sizeof *placement);
    double none = traffic_measured(run) ? 0 : NAN; /* a sum that starts unknown stays so */

    placement->map = must_calloc(1, sizeof *placement->map);
    placement->map->off_node_bytes = NAN;
    placement->plane_size = UNKNOWN;
    placement->modelled = has_every_rank(run);
    placement->hosts = must_calloc(run->node_count, sizeof *placement->hosts);
    for (size_t i = 0; i < run->node_count; i++)
        placement->hosts[i] = (struct placement_host){
            .model_first = UNKNOWN, .model_count = UNKNOWN, .sent_bytes = none, .off_node_bytes = none
        };
    placement->off_node = (struct off_node){ none, none, none, none, none };
    if (placement->modelled) {
        name_pattern(placement, run);
        replay_model(placement, run);
    } else {
        placement->pattern = partial_pattern(run);
        placement->off_node.block = placement->off_node.cyclic = NAN;
    }
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].unlisted_sent_bytes != UNKNOWN)
            add_traffic(placement, run, &run->processes[i]);
    return placement;
}

void placement_free(struct placement *placement)
{
    if (!placement)
        return;
    free(placement->hosts);
    free(placement->moved);
    free(placement->map->node_of);
    free(placement->map);
    free(placement);
}
