/* Payloads of collective and one-sided calls. Argument positions follow the C bindings. */
#include "collector/rank/mpi/payload.h"

static int ask(int (*question)(word comm, int *answer), word comm)
{
    int answer = 0;

    question(comm, &answer);
    return answer;
}

/* How many ranks a rank sends to. */
static int receivers(word comm)
{
    return ask(ask(abi.comm_test_inter, comm) ? abi.comm_remote_size : abi.comm_size, comm);
}

static int neighbors(word comm)
{
    int topology = ask(abi.topo_test, comm), in = 0, out = 0, weighted = 0;

    if (topology == abi.is.cart)
        out = 2 * ask(abi.cartdim_get, comm);
    else if (topology == abi.is.graph)
        abi.graph_neighbors_count(comm, ask(abi.comm_rank, comm), &out);
    else if (topology == abi.is.dist_graph)
        abi.dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return out;
}

static bool is_root(word root, word comm)
{
    return word_int(root) == (ask(abi.comm_test_inter, comm) ? abi.is.root : ask(abi.comm_rank, comm));
}

/* On an intercommunicator, the root's whole group sends nothing to the root. */
static bool sends_to_root(word root)
{
    return word_int(root) != abi.is.root && word_int(root) != abi.is.proc_null;
}

static bool in_place(word buffer)
{
    return (intptr_t)buffer == abi.is.in_place;
}

static int64_t count_at(const void *counts, int index, unsigned form)
{
    return form & WIDE ? ((const int64_t *)counts)[index] : ((const int *)counts)[index];
}

static uint64_t times(int ranks, const word *count, unsigned form)
{
    return payload_bytes(ranks * payload_count(count[0], form), count[1]);
}

static uint64_t summed(int ranks, const void *counts, word type, unsigned form)
{
    int64_t count = 0;

    for (int i = 0; i < ranks; i++)
        count += count_at(counts, i, form);
    return payload_bytes(count, type);
}

static uint64_t summed_by_type(int ranks, const void *counts, const void *types, unsigned form)
{
    uint64_t bytes = 0;

    for (int i = 0; i < ranks; i++)
        if (count_at(counts, i, form) > 0)
            bytes += payload_bytes(count_at(counts, i, form), abi_handle_at(types, (size_t)i));
    return bytes;
}

/* In place, a rank's contribution is described by the receiving arguments. */
static uint64_t gathered(const word *a, unsigned form)
{
    return payload_buffer(in_place(a[0]) ? a + 4 : a + 1, form);
}

static uint64_t gathered_varying(const word *a, word comm, unsigned form)
{
    return in_place(a[0]) ? payload_bytes(count_at(a[4], ask(abi.comm_rank, comm), form), a[6])
                          : payload_buffer(a + 1, form);
}

static uint64_t remote(word target, int64_t count, word type)
{
    return word_int(target) == abi.is.proc_null ? 0 : payload_bytes(count, type);
}

uint64_t payload_by_rule(enum call_rule rule, unsigned form, const word *a)
{
    switch (rule) {
    case RULE_BCAST:
        return remote(a[3], payload_count(a[1], form), a[2]);
    case RULE_REDUCE:
        return sends_to_root(a[5]) ? payload_buffer(a + 2, form) : 0;
    case RULE_REDUCE_SCATTER:
        return summed(ask(abi.comm_size, a[5]), a[2], a[3], form);
    case RULE_REDUCE_SCATTER_BLOCK:
        return times(ask(abi.comm_size, a[5]), a + 2, form);
    case RULE_GATHER:
        return sends_to_root(a[6]) ? gathered(a, form) : 0;
    case RULE_GATHERV:
        return sends_to_root(a[7]) ? gathered_varying(a, a[8], form) : 0;
    case RULE_ALLGATHER:
        return gathered(a, form);
    case RULE_ALLGATHERV:
        return gathered_varying(a, a[7], form);
    case RULE_SCATTER:
        return is_root(a[6], a[7]) ? times(receivers(a[7]), a + 1, form) : 0;
    case RULE_SCATTERV:
        return is_root(a[7], a[8]) ? summed(receivers(a[8]), a[1], a[3], form) : 0;
    case RULE_ALLTOALL:
        return times(receivers(a[6]), in_place(a[0]) ? a + 4 : a + 1, form);
    case RULE_ALLTOALLV:
        return in_place(a[0]) ? summed(receivers(a[8]), a[5], a[7], form)
                              : summed(receivers(a[8]), a[1], a[3], form);
    case RULE_ALLTOALLW:
        return in_place(a[0]) ? summed_by_type(receivers(a[8]), a[5], a[7], form)
                              : summed_by_type(receivers(a[8]), a[1], a[3], form);
    case RULE_NEIGHBORS:
        return times(neighbors(a[6]), a + 1, form);
    case RULE_NEIGHBORSV:
        return summed(neighbors(a[8]), a[1], a[3], form);
    case RULE_NEIGHBORSW:
        return summed_by_type(neighbors(a[8]), a[1], a[3], form);
    case RULE_REMOTE:
        return remote(a[3], payload_count(a[1], form), a[2]);
    case RULE_GET_ACCUMULATE: /* the result buffer: under MPI_NO_OP the origin's is ignored */
        return remote(a[6], payload_count(a[4], form), a[5]);
    case RULE_FETCH_AND_OP:
        return remote(a[3], 1, a[2]);
    case RULE_COMPARE_AND_SWAP:
        return remote(a[4], 1, a[3]);
    default:
        return 0;
    }
}
