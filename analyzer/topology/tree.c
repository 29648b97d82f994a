#include "analyzer/topology/tree.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct branch empty_branch = { UNKNOWN, UNKNOWN };

static int64_t distance(int64_t from, int64_t to)
{
    return from == UNKNOWN || to == UNKNOWN ? UNKNOWN : MAX(to - from, 0);
}

int64_t thread_elapsed_ns(const struct thread *t)
{
    return distance(t->start_ns, t->end_ns);
}

int64_t thread_end_before_ns(const struct process *p, const struct thread *t)
{
    return distance(t->end_ns, p->end_ns);
}

static int64_t add_threads(int64_t sum, int64_t more)
{
    return more == UNKNOWN ? sum : MAX(sum, 0) + MIN(more, RUN_MAX_AMOUNT - MAX(sum, 0));
}

static void grow(struct branch *branch, struct branch below)
{
    branch->threads = add_threads(branch->threads, below.threads);
    branch->time_ns = MAX(branch->time_ns, below.time_ns);
}

static struct branch add_process(struct tree *tree, const struct run *run, const struct process *p)
{
    struct branch branch = empty_branch;

    tree->elapsed_ns = MAX(tree->elapsed_ns, process_window_ns(p));
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        /* A folded row's time is a sum, and so no thread's. */
        grow(&branch, (struct branch){ t->folded, t->folded > 1 ? UNKNOWN : t->cpu_ns });
        tree->threads_by_role[t->role] = add_threads(tree->threads_by_role[t->role], t->folded);
        if (t->folded > 1)
            tree->folded_threads = add_threads(tree->folded_threads, t->folded);
        if (run->source != SOURCE_COLLECTOR)
            tree->elapsed_ns = MAX(tree->elapsed_ns, thread_elapsed_ns(t));
    }
    return branch;
}

struct tree *tree_compute(const struct run *run)
{
    struct tree *tree = must_calloc(1, sizeof *tree);

    tree->ranks = run->world_size == UNKNOWN ? (int64_t)run->process_count : run->world_size;
    tree->elapsed_ns = tree->threads = UNKNOWN;
    tree->fewest_per_node = run->process_count;
    tree->nodes = must_calloc(run->node_count, sizeof *tree->nodes);
    tree->processes = must_calloc(run->process_count, sizeof *tree->processes);
    for (size_t i = 0; i < run->node_count; i++) {
        tree->nodes[i] = empty_branch;
        tree->fewest_per_node = MIN(tree->fewest_per_node, run->nodes[i].process_count);
        tree->most_per_node = MAX(tree->most_per_node, run->nodes[i].process_count);
    }
    for (size_t i = 0; i < run->process_count; i++) {
        tree->processes[i] = add_process(tree, run, &run->processes[i]);
        grow(&tree->nodes[run->processes[i].node], tree->processes[i]);
        tree->threads = add_threads(tree->threads, tree->processes[i].threads);
    }
    return tree;
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    free(tree->nodes);
    free(tree->processes);
    free(tree);
}
