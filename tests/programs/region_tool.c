/* Another tool for MPI_Pcontrol, Kokkos and NVTX. Its entry points call each other by their exported names.
 */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

int PMPI_Pcontrol(int level, ...);

int MPI_Pcontrol(int level, ...)
{
    va_list more;

    va_start(more, level);
    if (level == 77) {
        fprintf(stderr, "tool saw %s", va_arg(more, const char *));
        for (int i = 0; i < 6; i++)
            fprintf(stderr, " %ld", va_arg(more, long));
        fprintf(stderr, " %.1f\n", va_arg(more, double));
    }
    va_end(more);
    return PMPI_Pcontrol(level);
}

void kokkosp_push_profile_region(const char *name)
{
    fprintf(stderr, "tool saw %s\n", name);
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id)
{
    *id = device;
    kokkosp_push_profile_region(name);
}

int InitializeInjectionNvtx2(void *tables)
{
    return fprintf(stderr, "tool saw NVTX\n") > 0 && tables;
}
