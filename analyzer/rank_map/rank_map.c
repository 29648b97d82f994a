#include "analyzer/rank_map/rank_map.h"

#include "analyzer/placement/thread_load.h"
#include "analyzer/rank_map/problem.h"
#include "analyzer/rank_map/seats.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* What a rank needs of the place that it runs in, and what it had there. */
struct needs {
    size_t threads;
    int cpus;
};

static struct needs needs_of(const struct process *p)
{
    hwloc_bitmap_t cpus = rank_cpus(p);
    struct needs needs = { threads_at_once(p), hwloc_bitmap_weight(cpus) };

    hwloc_bitmap_free(cpus);
    return needs;
}

/* CPUs and GPUs go with a place on a node, not with a rank. So each rank must fit every place. */
static const char *why_ranks_cannot_move(const struct run *run)
{
    struct needs first = needs_of(&run->processes[0]);
    bool threads_differ = false, cpus_differ = false, with_gpu = false, without_gpu = false;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        struct needs needs = needs_of(p);

        threads_differ |= needs.threads != first.threads;
        cpus_differ |= needs.cpus != first.cpus;
        with_gpu |= p->used_gpus && *p->used_gpus;
        without_gpu |= p->used_gpus && !*p->used_gpus;
    }
    if (with_gpu && without_gpu)
        return "only some of the ranks use a GPU, so they cannot trade places";
    return threads_differ && cpus_differ
               ? "the ranks differ in their threads and CPUs, so they cannot trade places"
               : NULL;
}

struct rank_map rank_map_compute(const struct run *run)
{
    struct map_problem problem = map_problem_of(run);
    struct rank_map map = { .node_of = must_calloc(run->process_count, sizeof *map.node_of) };

    for (size_t rank = 0; rank < run->process_count; rank++)
        map.node_of[rank] = (uint32_t)run->processes[rank].node;
    if (run->process_count > run->node_count && map_off_node_bytes(&problem, map.node_of) > 0) {
        map.why_none = why_ranks_cannot_move(run);
        if (!map.why_none && !map_search(&problem, map.node_of))
            map.why_none = "the search for one could not start, or ran out of memory";
    }
    map.off_node_bytes = map.why_none ? NAN : map_off_node_bytes(&problem, map.node_of);
    if (map.why_none) {
        free(map.node_of);
        map.node_of = NULL;
    }
    map_problem_clear(&problem);
    return map;
}
