#include "collector/monitor/schedule.h"

#include "schema/parts/merge.h"

enum { JOB_WRITES_PER_SECOND = 200, GROUP_NODES = 64 };
#define NODE_SHARE_NS (NS_PER_S / JOB_WRITES_PER_SECOND)

/* Writes come at this share of the run's age, between these bounds. */
#define AGE_SHARE 0.08
#define SHORTEST_NS (800 * NS_PER_MS)
#define LONGEST_NS (48 * NS_PER_S)
/* The monitor's budget is per rank, so a node with few ranks writes less often: this long for one rank. */
#define ONE_RANK_NS (3200 * NS_PER_MS)

/* A job that ends within these needs no part but the last. */
#define AFTER_INIT_NS (100 * NS_PER_MS)
#define AFTER_FINALIZE_NS (250 * NS_PER_MS)

#define BETWEEN_URGENT_NS (20 * NS_PER_MS) /* ranks fail in crowds */
#define FIRST_RANK_NS NS_PER_S             /* for how long a monitor with no rank waits for one */

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t sooner(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void schedule_join(struct schedule *schedule)
{
    schedule->ranks++;
    schedule->present++;
    schedule->working++;
}

void schedule_place(struct schedule *schedule, int64_t rank, int64_t world_size, int64_t now_ns)
{
    if (schedule->placed_ns)
        return;
    schedule->placed_ns = now_ns;
    schedule->first_rank = rank;
    schedule->world_size = world_size;
}

void schedule_finalize(struct schedule *schedule, int64_t now_ns)
{
    if (--schedule->working == 0)
        schedule->all_finalized_ns = now_ns;
}

void schedule_leave(struct schedule *schedule, bool finalized)
{
    schedule->present--;
    schedule->working -= !finalized;
}

void schedule_withdraw(struct schedule *schedule)
{
    schedule_leave(schedule, false);
    schedule->ranks--;
}

/* No rank tells how many nodes there are, so all are taken to be as full as this one is by now. */
int64_t schedule_nodes(const struct schedule *schedule)
{
    int64_t nodes = later(1, schedule->world_size / later(1, schedule->ranks));

    return schedule->granted_nodes > 0 ? sooner(nodes, schedule->granted_nodes) : nodes;
}

/* Nodes take turns, which stays even whether ranks are dealt out in blocks or one by one. */
int64_t schedule_group(const struct schedule *schedule)
{
    const int64_t nodes = schedule_nodes(schedule), ranks = later(1, schedule->ranks);
    const int64_t groups = (nodes + GROUP_NODES - 1) / GROUP_NODES;

    return nodes > MAX_PARTS_IN_JOB ? 1 + schedule->first_rank / ranks % groups : 0;
}

int64_t schedule_interval_ns(const struct schedule *schedule)
{
    int64_t age_ns =
        schedule->written_ns - (schedule->placed_ns ? schedule->placed_ns : schedule->started_ns);
    int64_t interval_ns = sooner(later((int64_t)(AGE_SHARE * (double)age_ns), SHORTEST_NS), LONGEST_NS);

    return later(later(interval_ns, ONE_RANK_NS / later(1, schedule->ranks)),
                 schedule_nodes(schedule) * NODE_SHARE_NS);
}

/* Nodes start together, so their first writes are spread out by rank. The later ones keep that distance. */
static int64_t first_write_ns(const struct schedule *schedule)
{
    int64_t nodes = schedule_nodes(schedule);
    int64_t turn = nodes > JOB_WRITES_PER_SECOND ? nodes * schedule->first_rank / schedule->world_size : 0;

    return schedule->placed_ns + AFTER_INIT_NS + turn * NODE_SHARE_NS;
}

static int64_t due_ns(const struct schedule *schedule)
{
    int64_t due = later(schedule->written_ns, schedule->started_ns) + schedule_interval_ns(schedule);

    if (schedule->urgent)
        return schedule->written_ns + BETWEEN_URGENT_NS;
    if (schedule->written_ns < schedule->placed_ns)
        due = first_write_ns(schedule);
    if (schedule->written_ns < schedule->all_finalized_ns
        && schedule_nodes(schedule) <= JOB_WRITES_PER_SECOND)
        due = sooner(due, schedule->all_finalized_ns + AFTER_FINALIZE_NS);
    return due;
}

enum step schedule_next(struct schedule *schedule, int64_t now_ns, int64_t *until_ns)
{
    if (!schedule->ranks) {
        *until_ns = schedule->started_ns + FIRST_RANK_NS;
        return now_ns < *until_ns ? STEP_WAIT : STEP_DISCARD;
    }
    if (!schedule->present)
        return STEP_FINISH;
    *until_ns = due_ns(schedule);
    if (now_ns < *until_ns)
        return STEP_WAIT;
    schedule->written_ns = now_ns;
    schedule->was_urgent = schedule->urgent;
    schedule->urgent = false;
    return STEP_WRITE;
}
