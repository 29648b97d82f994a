#include "analyzer/code/paths.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns are as in a shell, and parted by spaces. Functions are for a library that is linked statically. */
static const struct library {
    const char *name, *modules, *functions;
} libraries[] = {
    { "PETSc", "libpetsc* libcraypetsc*",
      "Petsc[A-Z]* Vec[A-Z]* Mat[A-Z]* KSP[A-Z]* PC[A-Z]* SNES[A-Z]* TS[A-Z]* DM[A-Z]* IS[A-Z][a-z]* "
      "MPIU_*" },
    { "SLEPc", "libslepc*", "" },
    { "hypre", "libHYPRE*", "hypre_* HYPRE_*" },
    { "Trilinos", "libtrilinos* libtpetra* libteuchos* libepetra*", "Teuchos::* Tpetra::* Epetra_*" },
    { "ScaLAPACK", "libscalapack* libblacs* libmkl_blacs* libmkl_scalapack* libsci_*",
      "BI_* Cblacs_* blacs_*" },
    { "ELPA", "libelpa*", "" },
    { "MUMPS", "lib[sdcz]mumps* libmumps*", "" },
    { "SuperLU", "libsuperlu_dist*", "" },
    { "ParMETIS", "libparmetis*", "" },
    { "Scotch", "libptscotch*", "" },
    { "FFTW", "libfftw3*", "fftw_mpi_*" },
    { "HDF5", "libhdf5*", "H5[A-Z_]*" },
    { "netCDF", "libnetcdf* libpnetcdf*", "ncmpi_* ncmpio_*" },
    { "ADIOS2", "libadios2*", "adios2::*" },
    { "Boost.MPI", "libboost_mpi*", "boost::mpi::*" },
    { "coarrays", "libcaf_*", "_gfortran_caf_*" },
    { "Pstream", "libPstream*", "" },
    { "mpi4py", "MPI.*.so", "" },
};

/* MPI's own bindings, and the runtimes that call back into a program. */
static const char PLUMBING[] =
    "libmpi.* libmpi_* libmpich* libmpifort* libmpicxx* libfmpich* libcollect.* libc.* "
    "libc-* ld-* libpthread* libgomp* libomp.* libomp-* libiomp* libstdc++* libffi*";
static const char INTERPRETERS[] = "python python[0-9]* libpython* libjulia* libR.*";

/* Names that say no more than the MPI call does. */
static const char WRAPPERS[] =
    "mp_* *::mp_* *mpi_* *_mpi *reduce* sum sum_* *_sum *::sum gmx_sum? *_to_all *bcast* "
    "*broadcast* *barrier* *gather *gatherv *alltoall* *sendrecv* *pstream::*";

static bool matches(const char *patterns, const char *name, int flags)
{
    char pattern[32];

    for (size_t length; name && (length = strcspn(patterns, " ")) != 0;
         patterns += length + !!patterns[length]) {
        *(char *)mempcpy(pattern, patterns, length) = '\0';
        if (fnmatch(pattern, name, flags) == 0)
            return true;
    }
    return false;
}

/* Such as pmpi_send_, ompi_send_f and MPI::Comm::Send, or another tool's MPI_Send. */
static bool is_binding(const char *function, const char *call)
{
    const char *at = function ? strcasestr(function, call) : NULL;

    return (at && at - function <= 1) || matches("MPI::* MPIR_*", function, 0);
}

/* A function's name counts only next to MPI, as the program may have such names too. */
static const struct library *library_of(const struct code_frame *frame, bool next_to_mpi)
{
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (matches(libraries[i].modules, frame->module, 0)
            || (next_to_mpi && matches(libraries[i].functions, frame->function, 0)))
            return &libraries[i];
    return NULL;
}

/* Returns whether the path goes on. */
static bool take_frame(struct call_site *site, struct code_frame frame)
{
    const bool next_to_mpi = !site->frame_count;

    if (matches(INTERPRETERS, frame.module, 0)) {
        site->is_scripted = next_to_mpi;
        return false;
    }
    if (matches(PLUMBING, frame.module, 0) || (next_to_mpi && is_binding(frame.function, site->call)))
        return true;

    const struct library *library = library_of(&frame, next_to_mpi);
    if (library && next_to_mpi) {
        site->library = library->name;
        site->entry = frame.function;
    } else if (!library) {
        site->frames = must_grow(site->frames, site->frame_count, sizeof frame);
        site->frames[site->frame_count++] = frame;
    }
    return !frame.function || strcmp(frame.function, "main") != 0;
}

static const char *module_of(const struct run *run, const struct code_place *place)
{
    return basename(run->modules[place->module].path);
}

static bool take_place(struct call_site *site, const struct run *run, const struct code_place *place)
{
    const char *module = module_of(run, place);
    bool goes_on = take_frame(
        site, (struct code_frame){ place->function, place->file, place->line, module, place->address });

    for (const struct inliner *in = place->inliners; goes_on && in < place->inliners + place->inliner_count;
         in++)
        goes_on =
            take_frame(site, (struct code_frame){ in->function, in->file, in->line, module, place->address });
    return goes_on;
}

/* The next frame that has a name and is not main(), or 0. Past a module's edge it would be other code's. */
static size_t named_above(const struct call_site *site, size_t index)
{
    const struct code_frame *frames = site->frames;
    size_t next = index + 1;

    while (next < site->frame_count && !frames[next].function && frames[next].module == frames[index].module)
        next++;
    if (next == site->frame_count || !frames[next].function
        || matches("main MAIN*", frames[next].function, 0))
        return 0;
    return frames[index].function || frames[next].module == frames[index].module ? next : 0;
}

/* A stripped library's local functions have no names, so they are passed over as wrappers are. */
static size_t origin_of(const struct call_site *site)
{
    size_t origin = 0;

    while (
        origin < site->frame_count && named_above(site, origin)
        && (!site->frames[origin].function || matches(WRAPPERS, site->frames[origin].function, FNM_CASEFOLD)))
        origin = named_above(site, origin);
    return origin;
}

static enum call_kind kind_of(const struct run *run, const char *call)
{
    for (size_t i = 0; i < run->call_name_count; i++)
        if (strcmp(run->call_names[i].name, call) == 0)
            return run->call_names[i].kind;
    return KIND_SETUP;
}

/* MPI_Alltoallv is not among them, as a rank that has nothing to exchange need not stay. */
static bool synchronizes(const char *call)
{
    return matches(
               "MPI_Barrier MPI_Allreduce* MPI_Allgather* MPI_Alltoall MPI_Alltoall_c MPI_Reduce_scatter* "
               "MPI_Win_fence MPI_Win_create* MPI_Win_allocate* MPI_Win_free MPI_Comm_dup* MPI_Comm_split* "
               "MPI_Comm_create MPI_Cart_* MPI_*raph_create*",
               call, 0)
           && !strstr(call, "_init");
}

struct call_site site_of_path(const struct run *run, const struct call_path *path)
{
    struct call_site site = { .call = path->call,
                              .kind = kind_of(run, path->call),
                              .synchronizes = synchronizes(path->call) };
    const uint32_t *places = path->places.values;
    size_t count = path->places.count;

    /* A stripped program has no main() to stop at, and its _start lies above libc. */
    if (count > 2 && matches("libc.* libc-*", module_of(run, &run->code_places[places[count - 2]]), 0))
        count--;
    for (size_t i = 0; i < count && take_place(&site, run, &run->code_places[places[i]]); i++)
        ;
    if (site.is_scripted)
        site.entry = NULL;
    site.origin = origin_of(&site);
    return site;
}

const char *site_function(const struct call_site *site)
{
    return site->frame_count ? site->frames[site->origin].function : NULL;
}

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int compare_frames(const struct code_frame *a, const struct code_frame *b)
{
    const int64_t first = a->function ? a->line : a->address, second = b->function ? b->line : b->address;
    int order = compare_text(a->function, b->function);

    if (!order && !(order = compare_text(a->module, b->module)))
        order = compare_text(a->file, b->file);
    return order ? order : (first > second) - (first < second);
}

int site_compare_paths(const struct call_site *a, const struct call_site *b)
{
    int order = strcmp(a->call, b->call);

    if (!order && !(order = compare_text(a->library, b->library)))
        order = compare_text(a->entry, b->entry);
    for (size_t i = 0; !order && i < a->frame_count && i < b->frame_count; i++)
        order = compare_frames(&a->frames[i], &b->frames[i]);
    return order ? order : (a->frame_count > b->frame_count) - (a->frame_count < b->frame_count);
}
