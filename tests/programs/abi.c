/* Compares our constants for one ABI, given as -DOURS=ABI_..., with those of the header it is built with. */
#include "collector/rank/mpi/abi.h"

#include <mpi.h>
#include <stdio.h>

#ifndef OURS
#define OURS ABI_OPEN_MPI
#endif

static int differs(const char *name, intptr_t ours, intptr_t theirs)
{
    if (ours != theirs)
        printf("%s is %ld, not %ld\n", name, (long)theirs, (long)ours);
    return ours != theirs;
}

#define DIFFERS(field, theirs) differs(#theirs, (intptr_t)is.field, (intptr_t)(theirs))

int main(void)
{
    const struct abi_constants is = OURS;
    int wrong = DIFFERS(handle_bytes, sizeof(MPI_Datatype)) + DIFFERS(handle_bytes, sizeof(MPI_Request))
                + DIFFERS(in_place, MPI_IN_PLACE) + DIFFERS(proc_null, MPI_PROC_NULL)
                + DIFFERS(root, MPI_ROOT) + DIFFERS(cart, MPI_CART) + DIFFERS(graph, MPI_GRAPH)
                + DIFFERS(dist_graph, MPI_DIST_GRAPH) + differs("MPI_UNDEFINED < 0", 1, MPI_UNDEFINED < 0)
                + differs("MPI_ANY_SOURCE < 0", 1, MPI_ANY_SOURCE < 0)
                + differs("MPI_ANY_TAG < 0", 1, MPI_ANY_TAG < 0)
                + DIFFERS(thread_multiple, MPI_THREAD_MULTIPLE)
                + differs("the version fits", 1, MPI_MAX_LIBRARY_VERSION_STRING <= 8192);

    if (is.comm_world)
        wrong += DIFFERS(comm_world, MPI_COMM_WORLD) + DIFFERS(comm_null, MPI_COMM_NULL)
                 + DIFFERS(datatype_null, MPI_DATATYPE_NULL) + DIFFERS(request_null, MPI_REQUEST_NULL);
    return wrong;
}
