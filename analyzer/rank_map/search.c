/* Tries several placements and keeps the best. That happens in a child process, because METIS prints, aborts
 * and takes over signals when memory runs out. */
#include "analyzer/rank_map/problem.h"
#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORTH_IMPROVING 1.25 /* times the bytes of the best placement so far; swaps seldom gain more */

struct result {
    bool complete;
    double bytes;
    uint32_t node_of[];
};

static uint32_t ranks_of(const struct map_problem *problem, uint32_t node)
{
    return problem->first_seat[node + 1] - problem->first_seat[node];
}

/* Gives each node that has room `size` ranks in turn: block placement for all at once, and cyclic for 1. */
static void deal(const struct map_problem *problem, uint32_t size, uint32_t *node_of)
{
    for (uint32_t rank = 0, dealt = 0; rank < problem->ranks; dealt += size)
        for (uint32_t node = 0; node < problem->nodes; node++)
            for (uint32_t i = dealt; i < dealt + size && i < ranks_of(problem, node); i++)
                node_of[rank++] = node;
}

/* Rank 0 reads the standard input, and often files that only the job's first node has. */
static void return_rank_0(const struct map_problem *problem, uint32_t *node_of)
{
    uint32_t other = node_of[0];

    if (ranks_of(problem, other) != ranks_of(problem, 0))
        return;
    for (uint32_t rank = 0; rank < problem->ranks; rank++)
        node_of[rank] = node_of[rank] == other ? 0 : node_of[rank] == 0 ? other : node_of[rank];
}

/* Returns the placement's bytes before the limits had their say. */
static double consider(const struct map_problem *problem, uint32_t *node_of, struct result *best)
{
    double before = map_off_node_bytes(problem, node_of);

    return_rank_0(problem, node_of);
    if (before < WORTH_IMPROVING * best->bytes && map_improve(problem, node_of)) {
        double bytes = map_off_node_bytes(problem, node_of);

        if (bytes < best->bytes) {
            best->bytes = bytes;
            memcpy(best->node_of, node_of, problem->ranks * sizeof *node_of);
        }
    }
    return before;
}

static bool search(const struct map_problem *problem, uint32_t *observed, struct result *best)
{
    uint32_t *node_of = must_calloc(problem->ranks, sizeof *node_of);

    if (!map_bisect(problem, false, node_of))
        return false;
    double unlimited = consider(problem, node_of, best);

    if (best->bytes > unlimited) {
        if (!map_bisect(problem, true, node_of))
            return false;
        consider(problem, node_of, best);
    }
    deal(problem, problem->ranks, node_of);
    consider(problem, node_of, best);
    deal(problem, 1, node_of);
    consider(problem, node_of, best);
    consider(problem, observed, best);
    return true;
}

/* So that running out of memory flushes none of the parent's files. */
static void leave_at_once(void)
{
    _exit(0);
}

static _Noreturn void be_the_child(const struct map_problem *problem, uint32_t *observed, struct result *best)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    best->complete = atexit(leave_at_once) == 0 && search(problem, observed, best);
    _exit(0);
}

bool map_search(const struct map_problem *problem, uint32_t *node_of)
{
    size_t map_size = problem->ranks * sizeof *node_of, size = sizeof(struct result) + map_size;
    struct result *best = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (best == MAP_FAILED)
        return false;
    best->bytes = map_off_node_bytes(problem, node_of);
    memcpy(best->node_of, node_of, map_size);

    pid_t child = fork();
    if (child == 0)
        be_the_child(problem, node_of, best);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }

    bool complete = best->complete;
    if (complete)
        memcpy(node_of, best->node_of, map_size);
    munmap(best, size);
    return complete;
}
