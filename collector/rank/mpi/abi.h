/* The MPI library's constants and the few of its functions that we call, without mpi.h. */
#ifndef COLLECTOR_RANK_MPI_ABI_H
#define COLLECTOR_RANK_MPI_ABI_H

#include "collector/shared/common.h"

/* Tests compare these with each installed header. */
struct abi_constants {
    size_t handle_bytes;
    intptr_t comm_world, comm_null, datatype_null, request_null; /* Open MPI's are addresses, found by name */
    intptr_t in_place;
    int thread_multiple, proc_null, root, cart, graph, dist_graph;
};

/* clang-format off */
#define ABI_OPEN_MPI { 8, 0,          0,          0,          0,           1, 3,    -2, -4,   1,   2,   3 }
#define ABI_MPICH    { 4, 0x44000000, 0x04000000, 0x0c000000, 0x2c000000, -1, 3,    -1, -3,   2,   1,   3 }
#define ABI_STANDARD { 8, 0x101,      0x100,      0x200,      0x180,       1, 4096, -3, -4, 211, 212, 213 }
/* clang-format on */

struct abi {
    bool known; /* if not, calls are timed but nothing else here may be used */
    uintptr_t handle_mask;
    struct abi_constants is;
    int (*type_size)(word type, int64_t *size);
    int (*query_thread)(int *level);
    int (*comm_rank)(word comm, int *rank);
    int (*comm_size)(word comm, int *size);
    int (*comm_remote_size)(word comm, int *size);
    int (*comm_test_inter)(word comm, int *inter);
    int (*comm_get_parent)(word *parent);
    int (*comm_group)(word comm, word *group);
    int (*comm_remote_group)(word comm, word *group);
    int (*group_translate_ranks)(word from, int count, const int *ranks, word to, int *translated);
    int (*group_free)(word *group);
    int (*topo_test)(word comm, int *topology);
    int (*cartdim_get)(word comm, int *dimensions);
    int (*graph_neighbors_count)(word comm, int rank, int *count);
    int (*dist_graph_neighbors_count)(word comm, int *in, int *out, int *weighted);
};

INTERNAL struct abi abi;

/* The MPI that a function such as MPI_Init leads to, as an address within it. NULL for serial stubs. */
void *abi_library_of(const void *function);

/* Call after MPI_Init has succeeded. Fills `abi`, and `name` with the version's first line. */
void abi_detect(const void *library, char *name, size_t size);

HOT intptr_t abi_handle(word handle)
{
    return (intptr_t)((uintptr_t)handle & abi.handle_mask);
}

HOT word abi_handle_at(const void *handles, size_t index)
{
    return abi.is.handle_bytes == sizeof(int) ? int_word(((const int *)handles)[index])
                                              : ((const word *)handles)[index];
}

#endif
