#include "analyzer/hangs/members.h"

#include "analyzer/hangs/stalls.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Ranks in the same collective share a gate. If a communicator has more different ones than this, as when
 * each rank names another root, the rest are compared with only a few ranks. Fewer edges invent no deadlock.
 */
enum { SHARED_GATES = 8, FEW_RANKS = 8 };

struct seat {
    const struct process *process;
    const struct membership *row;
};

struct collective {
    int64_t comm, number, root;
    struct label name;
    size_t gate;
};

struct comm {
    const struct seat *seats; /* by process */
    size_t count;
    bool is_ambiguous; /* several communicators have its id */
    size_t any_gate;
    struct collective *collectives;
    size_t collective_count;
};

struct members {
    const struct run *run;
    struct graph *graph;
    struct seat *seats;
    struct comm *comms; /* by id */
    size_t comm_count;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;

    return a->row->comm != b->row->comm ? ORDER(a->row->comm, b->row->comm) : ORDER(a->process, b->process);
}

static void take_seat(struct members *members, const struct seat *seat)
{
    if (seat == members->seats || seat[-1].row->comm != seat->row->comm) {
        members->comms = must_grow(members->comms, members->comm_count, sizeof *members->comms);
        members->comms[members->comm_count++] = (struct comm){ .seats = seat, .any_gate = NO_GATE };
    }
    struct comm *comm = &members->comms[members->comm_count - 1];

    if (comm->count++)
        comm->is_ambiguous |= seat[-1].process == seat->process || seat[-1].row->size != seat->row->size
                              || (int64_t)comm->count > seat->row->size;
}

struct members *members_list(const struct run *run, struct graph *graph)
{
    struct members *members = must_calloc(1, sizeof *members);
    size_t count = 0;

    *members = (struct members){ .run = run, .graph = graph };
    for (size_t i = 0; i < run->process_count; i++)
        count += run->processes[i].membership_count;
    members->seats = must_calloc(count, sizeof *members->seats);
    count = 0;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        for (size_t i = 0; i < p->membership_count; i++)
            members->seats[count++] = (struct seat){ p, &p->memberships[i] };
    qsort(members->seats, count, sizeof *members->seats, compare_seats);
    for (size_t i = 0; i < count; i++)
        take_seat(members, &members->seats[i]);
    return members;
}

void members_free(struct members *members)
{
    for (size_t i = 0; i < members->comm_count; i++)
        free(members->comms[i].collectives);
    free(members->comms);
    free(members->seats);
    free(members);
}

static int compare_id(const void *id, const void *comm)
{
    return ORDER(*(const int64_t *)id, ((const struct comm *)comm)->seats->row->comm);
}

static struct comm *find_comm(struct members *members, int64_t id)
{
    struct comm *comm = members->comm_count
                            ? bsearch(&id, members->comms, members->comm_count, sizeof *comm, compare_id)
                            : NULL;

    return comm && !comm->is_ambiguous ? comm : NULL;
}

static struct label recent_name(const struct membership *row, int64_t number)
{
    const char *name = number > row->collectives ? NULL : row->recent;

    for (int64_t later = row->collectives; name && later > number; later--)
        name = strchr(name, ' ') ? strchr(name, ' ') + 1 : NULL;
    return name ? as_label("MPI_%.*s", (int)strcspn(name, " "), name) : (struct label){ "" };
}

struct label collective_name(const struct process *p, int64_t comm, int64_t number)
{
    for (size_t i = 0; i < p->membership_count; i++)
        if (p->memberships[i].comm == comm)
            return recent_name(&p->memberships[i], number);
    return (struct label){ "" };
}

/* The root of the collective with that number, if the process still has it open. */
static int64_t root_of(const struct process *p, int64_t comm, int64_t number)
{
    for (const struct wait *wait = p->waits; wait < p->waits + p->wait_count; wait++)
        if (wait->kind == WAIT_COLLECTIVE && wait->comm == comm && wait->number == number)
            return wait->peer;
    return UNKNOWN;
}

static bool roots_differ(int64_t a, int64_t b)
{
    return a != b && a != UNKNOWN && b != UNKNOWN;
}

/* Libraries match collectives by kind, so a program can run on although its ranks have made different numbers
 * of them. Ranks that are in the same call are therefore taken to meet. */
static bool is_in_the_same(const struct seat *seat, const struct collective *collective)
{
    const struct process *p = seat->process;

    return p->wait_count && p->waits->awaited && p->waits->kind == WAIT_COLLECTIVE
           && p->waits->comm == collective->comm && !roots_differ(p->waits->peer, collective->root)
           && strcmp(recent_name(seat->row, p->waits->number).text, collective->name.text) == 0;
}

static bool is_absent(const struct seat *seat, const struct collective *collective)
{
    const struct label theirs = recent_name(seat->row, collective->number);

    if (is_in_the_same(seat, collective))
        return false;
    return seat->row->collectives < collective->number
           || (*theirs.text && *collective->name.text && strcmp(theirs.text, collective->name.text) != 0)
           || roots_differ(root_of(seat->process, collective->comm, collective->number), collective->root);
}

static struct edge edge_to(const struct members *members, size_t gate, const struct seat *seat)
{
    return (struct edge){ gate, (size_t)(seat->process - members->run->processes), NULL,
                          manner_of(seat->process) != STALL_FINALIZED };
}

static size_t add_collective(struct members *members, const struct comm *comm,
                             const struct collective *collective, size_t most_ranks)
{
    size_t gate = NO_GATE;

    for (size_t i = 0; i < comm->count && i < most_ranks; i++) {
        if (!is_absent(&comm->seats[i], collective))
            continue;
        gate = gate == NO_GATE ? graph_add_gate(members->graph, 0) : gate;
        members->graph->needs[gate]++;
        graph_add_edge(members->graph, edge_to(members, gate, &comm->seats[i]));
    }
    return gate;
}

static size_t collective_gate(struct members *members, struct comm *comm, struct collective wanted)
{
    for (size_t i = 0; i < comm->collective_count; i++) {
        const struct collective *known = &comm->collectives[i];

        if (known->number == wanted.number && known->root == wanted.root
            && strcmp(known->name.text, wanted.name.text) == 0)
            return known->gate;
    }
    if (comm->collective_count == SHARED_GATES)
        return add_collective(members, comm, &wanted, FEW_RANKS);
    wanted.gate = add_collective(members, comm, &wanted, SIZE_MAX);
    comm->collectives = must_grow(comm->collectives, comm->collective_count, sizeof wanted);
    comm->collectives[comm->collective_count++] = wanted;
    return wanted.gate;
}

static bool is_whole(const struct comm *comm)
{
    return (int64_t)comm->count == comm->seats->row->size;
}

static size_t any_gate(struct members *members, struct comm *comm)
{
    if (comm->any_gate != NO_GATE || !is_whole(comm))
        return comm->any_gate;
    comm->any_gate = graph_add_gate(members->graph, 1);
    for (size_t i = 0; i < comm->count; i++)
        graph_add_edge(members->graph, edge_to(members, comm->any_gate, &comm->seats[i]));
    return comm->any_gate;
}

size_t members_gate(struct members *members, const struct process *p, const struct wait *wait)
{
    struct comm *comm = find_comm(members, wait->comm);

    if (comm && wait->kind == WAIT_RECEIVE_ANY)
        return any_gate(members, comm);
    if (!comm || wait->kind != WAIT_COLLECTIVE || wait->number == UNKNOWN)
        return NO_GATE;
    return collective_gate(members, comm,
                           (struct collective){ wait->comm, wait->number, wait->peer,
                                                collective_name(p, wait->comm, wait->number), NO_GATE });
}

bool members_are_lacking(struct members *members, const struct wait *wait)
{
    const struct comm *comm = find_comm(members, wait->comm);

    return comm && !is_whole(comm);
}

void members_explain(struct hang_link *link)
{
    const struct wait *wait = link->wait;
    const struct label ours = collective_name(link->process, wait->comm, wait->number);
    const struct label theirs = collective_name(link->next, wait->comm, wait->number);
    const int64_t root = root_of(link->next, wait->comm, wait->number);

    if (strcmp(ours.text, theirs.text) != 0)
        link->instead = theirs;
    else if (roots_differ(root, wait->peer))
        link->other_root = root;
}
