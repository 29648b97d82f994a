/* What the rules for GPUs and for network cards share: a choice for each rank of a node, as a launch line. */
#ifndef ANALYZER_FINDINGS_RULES_DEVICE_ADVICE_H
#define ANALYZER_FINDINGS_RULES_DEVICE_ADVICE_H

#include "analyzer/devices/nearness.h"
#include "analyzer/findings/rule_context.h"

/* A line holds one list for all nodes, with an entry per rank of a node. Start it zeroed. */
struct common_list {
    struct words entries;
    bool differs; /* some node needs another list, or has none */
};

/* Takes over a node's list. An empty one stands for a node that has none. */
void common_list_add(struct common_list *common, struct words *own);

/* Whether one line can hold the list: all nodes agree, and no rank is missing. */
bool common_list_holds(const struct rule_context *context, const struct common_list *common);

/* The device of `devices` with the least `load`, which it adds to. The set must not be empty. */
size_t take_least_loaded(device_set devices, size_t load[RUN_MAX_DEVICES]);

/* Ranks of the run, gathered in any order. Start it zeroed. */
struct culprits {
    size_t *processes, count;
    size_t nodes; /* that they are on, if they are added node by node */
};

void culprits_add(struct culprits *culprits, const struct run *run, size_t process);
const char *culprits_phrase(struct rule_context *context, struct culprits *culprits); /* "ranks 0-3" */

/* For each rank of a node, CPUs of its own beside its GPU, and at least that many cores. Returns false if no
 * rank is known to have a GPU on a node with several NUMA domains, if the cores are too few, or if nodes need
 * different lists. */
bool near_cpu_lists(const struct rule_context *context, size_t least_cores, struct words *cpus);

#endif
