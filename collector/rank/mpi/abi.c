#include "collector/rank/mpi/abi.h"

#include "collector/rank/loader/resolve.h"

#include <dlfcn.h>
#include <string.h>

struct abi abi;

/* Local, and not wrapped by us; serial stubs have no profiling interface. */
#define LANDMARK "PMPI_Comm_rank"

void *abi_library_of(const void *function)
{
    void *landmark = resolve_beside(function, LANDMARK);

    /* Another preloaded tool need not be linked with the MPI that it wraps. */
    return landmark || resolve_beside(function, "MPI_Comm_rank") ? landmark : resolve_for_all(LANDMARK);
}

/* A program that names one of Open MPI's objects holds the copy that everyone uses. */
static intptr_t open_mpi_object(const void *library, const char *name)
{
    void *own = resolve_beside(library, name), *global = resolve_quietly(RTLD_DEFAULT, name);

    return (intptr_t)(own && global ? global : own);
}

static bool is_standard_abi(const void *library)
{
    int (*get_version)(int *major, int *minor) = resolve_beside(library, "PMPI_Abi_get_version");
    int major = -1, minor = -1;

    return get_version && get_version(&major, &minor) == 0 && major == 1;
}

/* A library with its own ABI may also answer MPI_Abi_get_version, and a layer that translates between ABIs
 * repeats the version of what is under it. Their own symbols tell them apart. */
static bool choose_constants(const void *library, const char *version)
{
    struct object object;
    bool native = object_at(library, &object) && !strstr(basename(object.path), "mpi_abi");

    if (native && open_mpi_object(library, "ompi_mpi_comm_world")) {
        abi.is = (struct abi_constants)ABI_OPEN_MPI;
        abi.is.comm_world = open_mpi_object(library, "ompi_mpi_comm_world");
        abi.is.comm_null = open_mpi_object(library, "ompi_mpi_comm_null");
        abi.is.datatype_null = open_mpi_object(library, "ompi_mpi_datatype_null");
        abi.is.request_null = open_mpi_object(library, "ompi_request_null");
        return true;
    }
    if (native && resolve_beside(library, "MPIR_Dup_fn")) {
        abi.is = (struct abi_constants)ABI_MPICH;
        return strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
    }
    abi.is = (struct abi_constants)ABI_STANDARD;
    return is_standard_abi(library);
}

static bool find_functions(const void *library)
{
#define FIND(member, name) ((abi.member = resolve_beside(library, "PMPI_" name)) != NULL)
    return FIND(type_size, "Type_size_x") && FIND(query_thread, "Query_thread")
           && FIND(comm_rank, "Comm_rank") && FIND(comm_size, "Comm_size")
           && FIND(comm_remote_size, "Comm_remote_size") && FIND(comm_test_inter, "Comm_test_inter")
           && FIND(comm_get_parent, "Comm_get_parent") && FIND(comm_group, "Comm_group")
           && FIND(comm_remote_group, "Comm_remote_group") && FIND(group_free, "Group_free")
           && FIND(group_translate_ranks, "Group_translate_ranks") && FIND(topo_test, "Topo_test")
           && FIND(cartdim_get, "Cartdim_get") && FIND(graph_neighbors_count, "Graph_neighbors_count")
           && FIND(dist_graph_neighbors_count, "Dist_graph_neighbors_count");
#undef FIND
}

void abi_detect(const void *library, char *name, size_t size)
{
    static char version[8192]; /* the largest MPI_MAX_LIBRARY_VERSION_STRING */
    int (*get_version)(char *text, int *length) = resolve_beside(library, "PMPI_Get_library_version");
    int length = 0;
    size_t kept = 0;

    if (get_version)
        get_version(version, &length);
    /* MPICH pads its line with tabs and spaces. */
    for (const char *at = version; *at && *at != '\n' && kept + 1 < size; at++)
        if (!strchr(" \t", *at) || !strchr(" \t\n", at[1]))
            name[kept++] = (char)(*at == '\t' ? ' ' : *at);
    name[kept] = '\0';
    abi.known = choose_constants(library, version) && find_functions(library);
    abi.handle_mask = abi.is.handle_bytes == sizeof(int) ? UINT32_MAX : UINTPTR_MAX;
}
