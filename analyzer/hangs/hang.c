#include "analyzer/hangs/hang.h"

#include "analyzer/hangs/members.h"
#include "analyzer/hangs/stalls.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How long ranks must have waited side by side. Nodes leave MPI_Init a little apart, which blurs that. */
#define DEADLOCK_NS (2 * NS_PER_S)
#define DEADLOCK_ACROSS_NODES_NS (3 * NS_PER_S)

/* A polling loop may have a way out, such as a timer, so it gets a tenth of the run before it, within these.
 */
#define LEAST_QUIET_NS (3 * NS_PER_S)
#define MOST_QUIET_NS (60 * NS_PER_S)

/* For how long a barrier that all ranks have reached, and anything else that may be under way, is believed.
 */
#define BARRIER_NS (30 * NS_PER_S)
#define UNDER_WAY_NS (600 * NS_PER_S)

const char *const hang_kind_names[] = { "suspected", "no-progress", "deadlock" };

enum { WEIGHT_MATCHED, WEIGHT_SEND, WEIGHT_RECEIVE, WEIGHT_CERTAIN = 2 * WEIGHT_RECEIVE };

/* One search for a hang of one kind. */
struct search {
    const struct stalls *stalls;
    enum hang_kind kind;
    struct graph graph; /* the first gates are the processes */
    struct members *members;
};

static int64_t deadlock_ns(const struct run *run)
{
    return run->node_count > 1 ? DEADLOCK_ACROSS_NODES_NS : DEADLOCK_NS;
}

static bool is_candidate(const struct search *search, const struct process *p)
{
    const enum other_threads tolerated = search->kind == HANG_DEADLOCK ? OTHERS_NONE : OTHERS_IDLE;

    if (stall_age_ns(search->stalls, p) < deadlock_ns(search->stalls->run))
        return false;
    return manner_of(p) == STALL_FINALIZED
           || (p->stalls->others <= tolerated
               && (manner_of(p) != STALL_POLLING || search->kind == HANG_NO_PROGRESS));
}

/* An edge from no gate yet. It leads to NO_GATE if the operation may complete by itself. */
static struct edge edge_of(struct search *search, const struct process *p, const struct wait *wait)
{
    const struct run *run = search->stalls->run;
    const struct process *peer = wait_peer(run, wait);
    const uint8_t evidence = *evidence_of(search->stalls, p, wait);
    struct edge edge = { NO_GATE, NO_GATE, wait, WEIGHT_MATCHED };

    if (!(evidence & MATCHED))
        edge.weight = wait->kind == WAIT_SEND ? WEIGHT_SEND : WEIGHT_RECEIVE;
    if (evidence & UNMET || wait->kind == WAIT_COLLECTIVE)
        edge.weight += WEIGHT_CERTAIN;
    if (evidence & UNMET || !(evidence & UNDER_WAY))
        edge.to = peer ? (size_t)(peer - run->processes) : members_gate(search->members, p, wait);
    return edge;
}

/* Of several operations, any may be complete already. So the process is stuck if one that is certainly
 * incomplete is, or else only if all are: that is a gate of its own. */
static void add_waits(struct search *search, const struct process *p, size_t gate)
{
    struct graph *graph = &search->graph;
    const size_t any = graph_add_gate(graph, 1);
    size_t operations = 0, free_ones = 0;

    for (const struct wait *wait = p->waits; wait < p->waits + p->wait_count; wait++) {
        struct edge edge =
            wait->awaited || manner_of(p) == STALL_POLLING ? edge_of(search, p, wait) : (struct edge){ 0 };

        operations += edge.wait != NULL;
        free_ones += edge.to == NO_GATE;
        if (!edge.wait || edge.to == NO_GATE)
            continue;
        edge.from = any;
        graph_add_edge(graph, edge);
        if (edge.weight >= WEIGHT_CERTAIN && manner_of(p) == STALL_ALL) {
            edge.from = gate;
            graph_add_edge(graph, edge);
            graph->needs[gate]++;
        }
    }
    graph_add_edge(graph, (struct edge){ gate, any, NULL, WEIGHT_MATCHED });
    if ((free_ones || !operations) && search->kind != HANG_NO_PROGRESS)
        graph->needs[any] = 0;
}

static void search_open(struct search *search, const struct stalls *stalls, enum hang_kind kind)
{
    const struct run *run = stalls->run;

    *search = (struct search){ .stalls = stalls, .kind = kind };
    search->members = members_list(run, &search->graph);
    for (size_t i = 0; i < run->process_count; i++)
        graph_add_gate(&search->graph, is_candidate(search, &run->processes[i]));
    for (size_t i = 0; i < run->process_count; i++)
        if (search->graph.needs[i] && manner_of(&run->processes[i]) != STALL_FINALIZED)
            add_waits(search, &run->processes[i], i);
}

static void search_close(struct search *search)
{
    members_free(search->members);
    graph_free(&search->graph);
}

/* Follows the heaviest edges to the next process. `next` is NULL if they lead to none. */
static struct hang_link link_from(const struct run *run, const struct exits *exits, size_t process)
{
    struct hang_link link = { .process = &run->processes[process],
                              .wait = &blank_wait,
                              .other_root = UNKNOWN };

    for (const struct edge *edge = exits[process].best; edge && !link.next;) {
        const struct exits *onward = &exits[edge->to];

        link.wait = edge->wait ? edge->wait : link.wait;
        if (edge->to < run->process_count)
            link.next = &run->processes[edge->to];
        /* A rank is among those that its own receive from any rank waits for. */
        edge = onward->second && onward->best->to == process && !onward->best->wait ? onward->second
                                                                                    : onward->best;
    }
    if (link.next && link.wait->kind == WAIT_COLLECTIVE)
        members_explain(&link);
    if (link.next && link.wait->kind == WAIT_RECEIVE && link.wait->number != UNKNOWN)
        link.was_sent_to = messages_sent(link.next, link.process) >= MAX(link.wait->number, 1);
    return link;
}

/* Keeps the cycle that the first stuck rank leads to, or else the last link of its chain. */
static void trace(struct hang *hang, const struct search *search)
{
    const struct run *run = search->stalls->run;
    struct exits *exits = graph_exits(&search->graph);
    size_t *position = must_calloc(run->process_count, sizeof *position); /* in the links, from 1 */
    size_t at = hang->processes[0], count = 0;

    for (struct hang_link link; !position[at] && (link = link_from(run, exits, at)).next;) {
        hang->links = must_grow(hang->links, count, sizeof link);
        hang->links[count++] = link;
        position[at] = count;
        at = (size_t)(link.next - run->processes);
    }
    hang->is_cycle = position[at] != 0;
    hang->link_count = hang->is_cycle ? count - position[at] + 1 : MIN(count, 1);
    if (count)
        memmove(hang->links, hang->links + count - hang->link_count, hang->link_count * sizeof *hang->links);
    free(position);
    free(exits);
}

/* NULL if no process is stuck. */
static struct hang *report_stuck(const struct search *search)
{
    const struct run *run = search->stalls->run;
    struct hang *hang = must_calloc(1, sizeof *hang);

    *hang = (struct hang){ .kind = search->kind, .for_ns = INT64_MAX };
    hang->processes = must_calloc(run->process_count, sizeof *hang->processes);
    for (size_t i = 0; i < run->process_count; i++)
        if (search->graph.needs[i] && manner_of(&run->processes[i]) != STALL_FINALIZED)
            hang->processes[hang->process_count++] = i;
    if (!hang->process_count) {
        hang_free(hang);
        return NULL;
    }
    trace(hang, search);
    for (size_t i = 0; hang->links && i < hang->link_count; i++)
        hang->for_ns = MIN(hang->for_ns, MIN(stall_age_ns(search->stalls, hang->links[i].process),
                                             stall_age_ns(search->stalls, hang->links[i].next)));
    return hang;
}

static struct hang *find_deadlock(const struct stalls *stalls, enum hang_kind kind)
{
    struct search search;

    search_open(&search, stalls, kind);
    graph_settle(&search.graph);
    struct hang *hang = report_stuck(&search);
    search_close(&search);
    return hang;
}

/* These calls wait for a file system or for processes outside the job. */
static bool waits_for_outside(const char *call)
{
    static const char *const prefixes[] = { "MPI_File_",        "MPI_Comm_spawn", "MPI_Comm_accept",
                                            "MPI_Comm_connect", "MPI_Comm_join",  "MPI_Comm_disconnect",
                                            "MPI_Lookup_name" };

    for (size_t i = 0; call && i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(call, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* For how long one operation may stand still in a job that is alive. */
static int64_t patience_ns(struct search *search, const struct process *p, const struct wait *wait)
{
    const struct run *run = search->stalls->run;
    const bool is_gated = edge_of(search, p, wait).to != NO_GATE;

    if (wait->kind == WAIT_COLLECTIVE && !is_gated && !members_are_lacking(search->members, wait))
        return strcasestr(collective_name(p, wait->comm, wait->number).text, "barrier") ? BARRIER_NS
                                                                                        : UNDER_WAY_NS;
    if (wait->kind == WAIT_OTHER || wait->kind == WAIT_COLLECTIVE)
        return wait->kind == WAIT_OTHER ? UNDER_WAY_NS : 0;
    if (wait->kind == WAIT_RECEIVE_ANY ? members_are_lacking(search->members, wait) : !wait_peer(run, wait))
        return INT64_MAX; /* it may be from another world */
    return is_gated ? 0 : UNDER_WAY_NS;
}

static int64_t longest_patience_ns(struct search *search)
{
    const struct run *run = search->stalls->run;
    int64_t longest = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (waits_for_outside(p->in_call))
            return INT64_MAX;
        if (p->stall_count && (p->stalls->others != OTHERS_NONE || p->stalls->unlisted))
            longest = MAX(longest, UNDER_WAY_NS);
        for (size_t i = 0; i < p->wait_count; i++)
            longest = MAX(longest, patience_ns(search, p, &p->waits[i]));
    }
    return longest;
}

/* For how long every rank has been waiting; negative if some have not. */
static int64_t quiet_ns(const struct stalls *stalls)
{
    const struct run *run = stalls->run;
    const struct search search = { .stalls = stalls, .kind = HANG_NO_PROGRESS };
    int64_t quiet = run->world_size == (int64_t)run->process_count ? INT64_MAX : UNKNOWN;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        quiet = MIN(quiet, is_candidate(&search, p) ? stall_age_ns(stalls, p) : UNKNOWN);
    return quiet;
}

static struct hang *find_standstill(const struct stalls *stalls)
{
    const int64_t quiet = quiet_ns(stalls);
    struct search search;

    if (quiet < MAX(LEAST_QUIET_NS, MIN((stalls->now_ns - quiet) / 10, MOST_QUIET_NS)))
        return NULL;
    search_open(&search, stalls, HANG_NO_PROGRESS);
    const int64_t patience = longest_patience_ns(&search);
    struct hang *hang = quiet >= patience ? report_stuck(&search) : NULL;

    if (hang) {
        hang->for_ns = quiet;
        hang->is_doubtful = patience == UNDER_WAY_NS;
    }
    search_close(&search);
    return hang;
}

/* A monitor that was killed leaves its last record behind, however the job went on. */
static bool outlived_its_record(const struct run *run)
{
    return run->launcher_status == 0 && run->launcher_signal == UNKNOWN;
}

struct hang *hang_find(const struct run *run)
{
    struct stalls stalls;

    if (outlived_its_record(run) || !stalls_examine(&stalls, run))
        return NULL;
    struct hang *hang = find_deadlock(&stalls, HANG_DEADLOCK);

    hang = hang ? hang : find_standstill(&stalls);
    hang = hang ? hang : find_deadlock(&stalls, HANG_SUSPECTED);
    stalls_free(&stalls);
    return hang;
}

void hang_free(struct hang *hang)
{
    if (!hang)
        return;
    free(hang->processes);
    free(hang->links);
    free(hang);
}

bool run_is_hung(const struct run *run)
{
    struct hang *hang = hang_find(run);
    const bool hung = hang_is_certain(hang);

    hang_free(hang);
    return hung;
}
