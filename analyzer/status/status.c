#include "analyzer/status/status.h"

#include "analyzer/status/memory_trend.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define PEERS_TOLD_APART 4 /* with more, the ranks in one call form one group */
#define STUCK_NS NS_PER_S  /* a shorter call is ordinary traffic */
#define MISSED_WRITES_SILENT 3

const char *const activity_names[] = { NULL,        "starting", "computing", "in-call",
                                       "finalized", "aborted",  "exited" };

struct member {
    size_t process;
    const char *call; /* "" unless in one */
    int64_t peer;
    enum activity activity;
    bool gone, peer_is_world;
};

enum activity process_activity(const struct run *run, const struct process *p)
{
    if (run->source != SOURCE_COLLECTOR)
        return ACTIVITY_UNKNOWN;
    switch (p->ending) {
    case ENDING_FINALIZED:
        return ACTIVITY_FINALIZED;
    case ENDING_ABORTED:
        return ACTIVITY_ABORTED;
    case ENDING_EXITED:
        return ACTIVITY_EXITED;
    default:
        return p->init_end_ns == UNKNOWN ? ACTIVITY_STARTING
               : p->in_call              ? ACTIVITY_IN_CALL
                                         : ACTIVITY_COMPUTING;
    }
}

bool process_is_gone(const struct run *run, const struct process *p)
{
    return run->source == SOURCE_COLLECTOR && p->ending == ENDING_UNSEEN && !p->alive;
}

int64_t process_world_peer(const struct process *p)
{
    return p->in_call && p->in_call_peer_is_world == 1 ? p->in_call_peer : UNKNOWN;
}

static struct member member_of(const struct run *run, size_t process)
{
    const struct process *p = &run->processes[process];
    struct member member = { process, "", UNKNOWN, process_activity(run, p), process_is_gone(run, p), false };

    if (member.activity == ACTIVITY_IN_CALL) {
        member.call = p->in_call;
        member.peer = p->in_call_peer;
        member.peer_is_world = process_world_peer(p) != UNKNOWN;
    }
    return member;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_call(const struct member *a, const struct member *b)
{
    if (a->activity != b->activity || a->gone != b->gone)
        return ORDER(2 * a->activity + a->gone, 2 * b->activity + b->gone);
    return a->call == b->call ? 0 : strcmp(a->call, b->call);
}

static int by_peer(const struct member *a, const struct member *b)
{
    int order = by_call(a, b);

    return order ? order : a->peer != b->peer ? ORDER(a->peer, b->peer) : a->peer_is_world - b->peer_is_world;
}

static int by_process(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = by_peer(a, b);

    return order ? order : ORDER(a->process, b->process);
}

/* `members` is sorted, and stays so. */
static void drop_scattered_peers(struct member *members, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        size_t peers = 1;

        for (end = first + 1; end < count && by_call(&members[first], &members[end]) == 0; end++)
            peers += by_peer(&members[end - 1], &members[end]) != 0;
        if (peers <= PEERS_TOLD_APART)
            continue;
        for (size_t i = first; i < end; i++) {
            members[i].peer = UNKNOWN;
            members[i].peer_is_world = false;
        }
        qsort(members + first, end - first, sizeof *members, by_process);
    }
}

static void join_group(struct status_group *group, const struct process *p)
{
    group->process_count++;
    if (group->activity != ACTIVITY_IN_CALL || p->in_call_ns == UNKNOWN)
        return;
    group->shortest_ns =
        group->shortest_ns == UNKNOWN ? p->in_call_ns : MIN(group->shortest_ns, p->in_call_ns);
    group->longest_ns = MAX(group->longest_ns, p->in_call_ns);
}

static int by_size(const void *left, const void *right)
{
    const struct status_group *a = left, *b = right;

    return a->process_count != b->process_count ? ORDER(b->process_count, a->process_count)
                                                : ORDER(a->processes[0], b->processes[0]);
}

static void form_groups(struct status *status, const struct run *run)
{
    size_t count = run->process_count, groups = 1;
    struct member *members = must_calloc(count, sizeof *members);
    bool is_sorted = true;

    for (size_t i = 0; i < count; i++) {
        members[i] = member_of(run, i);
        is_sorted = is_sorted && (!i || by_peer(&members[i - 1], &members[i]) <= 0);
    }
    if (!is_sorted)
        qsort(members, count, sizeof *members, by_process);
    drop_scattered_peers(members, count);
    for (size_t i = 1; i < count; i++)
        groups += by_peer(&members[i - 1], &members[i]) != 0;

    status->groups = must_calloc(groups, sizeof *status->groups);
    status->members = must_calloc(count, sizeof *status->members);
    for (size_t i = 0; i < count; i++) {
        const struct member *m = &members[i];

        if (!i || by_peer(m - 1, m) != 0)
            status->groups[status->group_count++] =
                (struct status_group){ .activity = m->activity,
                                       .gone = m->gone,
                                       .call = m->activity == ACTIVITY_IN_CALL ? m->call : NULL,
                                       .peer = m->peer,
                                       .peer_is_world = m->peer_is_world,
                                       .shortest_ns = UNKNOWN,
                                       .longest_ns = UNKNOWN,
                                       .processes = &status->members[i] };
        status->members[i] = m->process;
        join_group(&status->groups[status->group_count - 1], &run->processes[m->process]);
    }
    qsort(status->groups, status->group_count, sizeof *status->groups, by_size);
    free(members);
}

static bool is_waiting(const struct status_group *group)
{
    return group->longest_ns >= STUCK_NS || group->activity == ACTIVITY_FINALIZED;
}

/* How likely a group is to be what holds up the others; 0 if not at all. */
static int suspicion(const struct status_group *group, const struct run *run, size_t waiting)
{
    bool minority = 2 * group->process_count <= run->process_count;

    if (group->activity == ACTIVITY_ABORTED || group->activity == ACTIVITY_EXITED)
        return group->activity == ACTIVITY_ABORTED ? 7 : 6;
    if (!minority || 2 * waiting < run->process_count)
        return 0;
    if (!is_waiting(group))
        return group->activity == ACTIVITY_IN_CALL ? 3 : 4;
    return group->peer != UNKNOWN || group->activity == ACTIVITY_FINALIZED ? 2 : 1;
}

/* The most suspect group, then the smallest. A tie, as in a deadlock of two, singles out nobody. */
static const struct status_group *find_odd(const struct status *status, const struct run *run)
{
    const struct status_group *groups = status->groups, *odd = NULL;
    size_t waiting = 0, alive = 0, smallest = 0;
    int highest = 0;

    for (size_t i = 0; i < status->group_count; i++) {
        waiting += is_waiting(&groups[i]) ? groups[i].process_count : 0;
        alive += run->processes[groups[i].processes[0]].alive;
    }
    for (size_t i = 0; status->group_count > 1 && i < status->group_count; i++) {
        int level = groups[i].gone && alive ? 5 : suspicion(&groups[i], run, waiting);

        if (!level || level < highest)
            continue;
        odd = level > highest || groups[i].process_count < smallest ? &groups[i] : NULL;
        highest = level;
        smallest = groups[i].process_count;
    }
    return odd;
}

static bool has_unended_rank(const struct run *run, const struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++)
        if (run->processes[node->processes[i]].ending == ENDING_UNSEEN)
            return true;
    return false;
}

/* Each node stamps its writes with its own clock, which may be ahead of the reader's. */
static void add_freshness(struct status *status, const struct run *run)
{
    int64_t last_write = UNKNOWN;

    status->newest_age_ns = status->oldest_age_ns = UNKNOWN;
    for (size_t i = 0; i < run->node_count; i++)
        last_write = MAX(last_write, run->nodes[i].written_at);
    for (size_t i = 0; i < run->node_count; i++) {
        const struct node *node = &run->nodes[i];
        bool dated = node->written_at != UNKNOWN && run->opened_at > 0;

        status->nodes[i].age_ns = dated ? MAX(run->opened_at - node->written_at, 0) : UNKNOWN;
        status->nodes[i].silent =
            node->written_at != UNKNOWN && node->write_interval_ns != UNKNOWN && has_unended_rank(run, node)
            && last_write - node->written_at > MISSED_WRITES_SILENT * MAX(node->write_interval_ns, NS_PER_S);
        status->oldest_age_ns = MAX(status->oldest_age_ns, status->nodes[i].age_ns);
        if (dated && node->written_at == last_write)
            status->newest_age_ns = status->nodes[i].age_ns;
    }
}

struct status *status_compute(const struct run *run)
{
    struct status *status = must_calloc(1, sizeof *status);

    status->nodes = must_calloc(run->node_count, sizeof *status->nodes);
    status->missing_ranks =
        run->world_size == UNKNOWN ? UNKNOWN : MAX(run->world_size - (int64_t)run->process_count, 0);
    form_groups(status, run);
    status->odd = find_odd(status, run);
    status->hang = hang_find(run);
    add_freshness(status, run);
    status_add_memory_trend(status, run);
    return status;
}

void status_free(struct status *status)
{
    if (!status)
        return;
    hang_free(status->hang);
    free(status->groups);
    free(status->members);
    free(status->nodes);
    free(status);
}
