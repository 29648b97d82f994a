/* Every criterion has the form master(j) + the smallest figure(host, count) over the hosts with a worker,
 * where j is the master host's count and a figure never rises with the count. Asking for a floor under the
 * figures therefore only lowers capacities. One sweep, which gives up the worst seat until the rest cannot
 * hold the processes, finds the best floor for every j at once. */
#include "analyzer/model/score.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { CRITERIA = 2 * RESOURCE_COUNT }; /* each resource's lead, then each one's total */
enum { NO_PLACEMENT = -1 };

struct criterion {
    int64_t *master;  /* by j - 1 */
    int64_t *figures; /* see figure() */
};

struct search {
    const struct groups *groups;
    int64_t procs, other_hosts;
    size_t *first_figure; /* by group */
    struct criterion criteria[CRITERIA];
    int64_t score[CRITERIA], best_score[CRITERIA];
    int64_t *best_capacities;
};

static int64_t figure(const struct search *search, int criterion, size_t group, int64_t count)
{
    return search->criteria[criterion].figures[search->first_figure[group] + (size_t)count - 1];
}

static void tabulate_group(struct search *search, const struct task *task, enum resource resource,
                           size_t group, int64_t capacity)
{
    enum surplus_policy policy = task->scenario->surplus_policy[resource];
    struct criterion *lead = &search->criteria[resource],
                     *total = &search->criteria[RESOURCE_COUNT + resource];
    int64_t available =
        host_available(task->scenario, resource, search->groups->items[group].sizes.smallest[resource]);
    int64_t masters = group == 0, master = UNLIMITED, led = UNLIMITED, both = UNLIMITED;

    for (int64_t count = 1; count <= capacity; count++) {
        struct shares got =
            share_surplus(task, resource, available, (struct crew){ masters, count - masters });
        size_t at = search->first_figure[group] + (size_t)count - 1;

        if (count > masters) {
            const int64_t leads[] = { [POLICY_WORKER_FIRST] = got.worker,
                                      [POLICY_MASTER_FIRST] = 0,
                                      [POLICY_GLOBAL_FIRST] = got.global,
                                      [POLICY_BALANCED] = got.worker + got.global };
            led = smaller(led, leads[policy]);
            both = smaller(both, got.worker + got.global);
            master = smaller(master, got.master);
        }
        lead->figures[at] = led;
        total->figures[at] = both;
        if (masters) {
            total->master[at] = count == 1 ? got.master : master;
            lead->master[at] =
                policy == POLICY_MASTER_FIRST || policy == POLICY_BALANCED ? total->master[at] : 0;
        }
    }
}

static void tabulate(struct search *search, const struct task *task, const int64_t *capacities)
{
    size_t figure_count = 0;

    search->first_figure = must_calloc(search->groups->count, sizeof *search->first_figure);
    for (size_t g = 0; g < search->groups->count; g++) {
        search->first_figure[g] = figure_count;
        figure_count += (size_t)capacities[g];
    }
    for (int c = 0; c < CRITERIA; c++)
        search->criteria[c] = (struct criterion){ must_calloc((size_t)capacities[0], sizeof(int64_t)),
                                                  must_calloc(figure_count, sizeof(int64_t)) };
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        for (size_t g = 0; g < search->groups->count; g++)
            tabulate_group(search, task, r, g, capacities[g]);
}

/* The last seat on every host of one group. */
struct seat {
    int64_t figure, count;
    size_t group;
};

/* The seats that the hosts other than the master host still offer. */
struct sweep {
    struct seat *heap; /* the smallest figure first */
    size_t heap_size;
    int64_t *hosts_with; /* by k: hosts that have k seats or more */
    int64_t held;        /* seats on the `other_hosts` largest: the sum of min(hosts_with[k], other_hosts) */
};

static void sift_down(struct sweep *sweep, size_t at)
{
    struct seat moving = sweep->heap[at];

    for (size_t child = 2 * at + 1; child < sweep->heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < sweep->heap_size && sweep->heap[child + 1].figure < sweep->heap[child].figure;
        if (sweep->heap[child].figure >= moving.figure)
            break;
        sweep->heap[at] = sweep->heap[child];
    }
    sweep->heap[at] = moving;
}

static struct sweep sweep_start(const struct search *search, int criterion, const int64_t *capacities)
{
    int64_t most = 1;

    for (size_t g = 1; g < search->groups->count; g++)
        most = larger(most, capacities[g]);
    struct sweep sweep = { .heap = must_calloc(search->groups->count, sizeof *sweep.heap),
                           .hosts_with = must_calloc((size_t)most + 2, sizeof *sweep.hosts_with) };
    for (size_t g = 1; g < search->groups->count; g++) {
        if (capacities[g])
            sweep.heap[sweep.heap_size++] =
                (struct seat){ figure(search, criterion, g, capacities[g]), capacities[g], g };
        sweep.hosts_with[capacities[g]] += (int64_t)search->groups->items[g].sizes.host_count;
    }
    for (int64_t k = most; k >= 1; k--) {
        sweep.hosts_with[k] += sweep.hosts_with[k + 1];
        sweep.held += smaller(sweep.hosts_with[k], search->other_hosts);
    }
    for (size_t i = sweep.heap_size / 2; i-- > 0;)
        sift_down(&sweep, i);
    return sweep;
}

/* Returns the figure of the seat that was given up. */
static int64_t give_up_worst_seat(const struct search *search, int criterion, struct sweep *sweep)
{
    struct seat worst = sweep->heap[0];
    int64_t *hosts = &sweep->hosts_with[worst.count];

    sweep->held -= smaller(*hosts, search->other_hosts);
    *hosts -= (int64_t)search->groups->items[worst.group].sizes.host_count;
    sweep->held += smaller(*hosts, search->other_hosts);
    if (worst.count > 1)
        sweep->heap[0] = (struct seat){ figure(search, criterion, worst.group, worst.count - 1),
                                        worst.count - 1, worst.group };
    else
        sweep->heap[0] = sweep->heap[--sweep->heap_size];
    sift_down(sweep, 0);
    return worst.figure;
}

/* For each j from `fewest` to capacities[0]: the highest floor under all figures, or NO_PLACEMENT. */
static int64_t *best_floors(const struct search *search, int criterion, const int64_t *capacities,
                            int64_t fewest)
{
    int64_t *floors = must_calloc((size_t)(capacities[0] - fewest + 1), sizeof *floors);
    struct sweep sweep = sweep_start(search, criterion, capacities);
    int64_t floor = NO_PLACEMENT;

    for (int64_t j = fewest; j <= capacities[0]; j++) {
        if (j == search->procs)
            floor = UNLIMITED; /* no other host is in use */
        else
            while (sweep.hosts_with[1] >= search->other_hosts && sweep.held >= search->procs - j)
                floor = give_up_worst_seat(search, criterion, &sweep);
        floors[j - fewest] = smaller(floor, figure(search, criterion, 0, j));
    }
    free(sweep.heap);
    free(sweep.hosts_with);
    return floors;
}

static int64_t *lowered_capacities(const struct search *search, int criterion, const int64_t *capacities,
                                   int64_t floor)
{
    int64_t *lowered = must_calloc(search->groups->count, sizeof *lowered);

    for (size_t g = 1; g < search->groups->count; g++) {
        lowered[g] = capacities[g];
        while (lowered[g] && figure(search, criterion, g, lowered[g]) < floor)
            lowered[g]--;
    }
    return lowered;
}

/* Applies this criterion and the later ones, with `fewest` to capacities[0] processes on the master host. */
static void refine(struct search *search, int criterion, const int64_t *capacities, int64_t fewest)
{
    if (compare_amount_lists(search->score, search->best_score, criterion) < 0)
        return;
    if (criterion == CRITERIA) { /* counts are tried in increasing order, so the largest wins a tie */
        memcpy(search->best_score, search->score, sizeof search->score);
        memcpy(search->best_capacities, capacities, search->groups->count * sizeof *capacities);
        return;
    }
    const int64_t *master = search->criteria[criterion].master + fewest - 1;
    int64_t *floors = best_floors(search, criterion, capacities, fewest);
    int64_t choices = capacities[0] - fewest + 1, best = NO_PLACEMENT;

    for (int64_t i = 0; i < choices; i++)
        if (floors[i] != NO_PLACEMENT)
            best = larger(best, master[i] + floors[i]);
    search->score[criterion] = best;

    /* Different floors can reach the same sum. Counts that share one leave the same capacities. */
    for (int64_t first = 0, end = 0; first < choices; first = end) {
        while (end < choices && floors[end] == floors[first] && master[end] == master[first])
            end++;
        if (floors[first] == NO_PLACEMENT || master[first] + floors[first] != best)
            continue;
        int64_t *lowered = lowered_capacities(search, criterion, capacities, floors[first]);
        lowered[0] = fewest + end - 1;
        refine(search, criterion + 1, lowered, fewest + first);
        free(lowered);
    }
    free(floors);
}

void keep_best_score(const struct task *task, const struct groups *groups, int64_t other_hosts,
                     int64_t *capacities)
{
    struct search search = { .groups = groups,
                             .procs = task->workers + 1,
                             .other_hosts = other_hosts,
                             .best_score = { NO_PLACEMENT },
                             .best_capacities = must_calloc(groups->count, sizeof *capacities) };

    for (size_t g = 0; g < groups->count; g++) /* every other host in use takes at least one */
        capacities[g] = smaller(capacities[g], search.procs - other_hosts);
    tabulate(&search, task, capacities);
    refine(&search, 0, capacities, 1);
    memcpy(capacities, search.best_capacities, groups->count * sizeof *capacities);

    for (int c = 0; c < CRITERIA; c++) {
        free(search.criteria[c].master);
        free(search.criteria[c].figures);
    }
    free(search.first_figure);
    free(search.best_capacities);
}
