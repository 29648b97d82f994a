#include "analyzer/resources/idle_nodes.h"

#include <stdlib.h>
#include <string.h>

static const struct idle_nodes unknown = { UNKNOWN, UNKNOWN };

/* From a list such as "72(x2),36". */
static struct idle_nodes whole_allocation(const char *list)
{
    struct idle_nodes all = { 0, 0 };

    for (char *at = (char *)list; at; at = *at ? at + 1 : NULL) {
        int64_t cpus = strtoll(at, &at, 10), nodes = 1;

        if (strncmp(at, "(x", 2) == 0) {
            nodes = strtoll(at + 2, &at, 10);
            at += *at == ')';
        }
        if (cpus < 1 || cpus > MAX_CPUS || nodes < 1 || nodes > RUN_MAX_RANKS || (*at && *at != ','))
            return unknown;
        all.count += nodes;
        all.cpus += cpus * nodes;
    }
    return list ? all : unknown;
}

struct idle_nodes idle_nodes_of(const struct run *run)
{
    struct idle_nodes idle = whole_allocation(run_setting(run, "SLURM_JOB_CPUS_PER_NODE"));
    const char *step_nodes = run_setting(run, "SLURM_STEP_NUM_NODES");

    if (idle.count == UNKNOWN || run->world_size != (int64_t)run->process_count
        || run->launcher_size > run->world_size)
        return unknown;
    /* Containers on several nodes may share one host name. */
    if (step_nodes && run->launcher && strcmp(run->launcher, "srun") == 0
        && strtoll(step_nodes, NULL, 10) > (int64_t)run->node_count)
        return unknown;
    for (size_t i = 0; i < run->node_count; i++) {
        if (run->nodes[i].scheduler_cpus == UNKNOWN)
            return unknown;
        idle.count--;
        idle.cpus -= run->nodes[i].scheduler_cpus;
    }
    return idle.count < 0 || idle.cpus < idle.count || (!idle.count && idle.cpus) ? unknown : idle;
}
