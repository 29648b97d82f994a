/* Calls MPI through the handle of its library, as Julia does: MPI_Barrier, with `all` every call, and
 * with `untimed` only one that the collector does not time. */
#include "samples/sample.h"

#include <dlfcn.h>

#define THROUGH(handle, name) ((__typeof__(&name))dlsym(handle, #name))

int main(int argc, char **argv)
{
    Dl_info library;

    dladdr((void *)MPI_Get_version, &library);
    void *handle = dlopen(library.dli_fname, RTLD_NOW);
    void *for_ends = has_word(argc, argv, "all") ? handle : RTLD_DEFAULT;
    void *for_barrier = has_word(argc, argv, "untimed") ? RTLD_DEFAULT : handle;
    int size;

    THROUGH(for_ends, MPI_Init)(&argc, &argv);
    THROUGH(handle, MPI_Comm_size)(MPI_COMM_WORLD, &size);
    THROUGH(for_barrier, MPI_Barrier)(MPI_COMM_WORLD);
    return THROUGH(for_ends, MPI_Finalize)();
}
