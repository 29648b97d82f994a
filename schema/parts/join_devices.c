#include "schema/parts/join_devices.h"

#include <string.h>

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b; /* UNKNOWN is below all */
}

/* A monitor whose ranks were denied a GPU says only that, while one that was granted it has the real reason.
 */
static bool knows_more(const struct gpu *a, const struct gpu *b)
{
    if (a->watched_ns != b->watched_ns)
        return a->watched_ns > b->watched_ns;
    return a->energy_ns != b->energy_ns ? a->energy_ns > b->energy_ns : a->granted > b->granted;
}

static void join_gpu(struct gpu *kept, const struct gpu *other)
{
    struct gpu joined = knows_more(other, kept) ? *other : *kept;

    joined.number = larger(kept->number, other->number);
    joined.granted = larger(kept->granted, other->granted);
    joined.partitioned = larger(kept->partitioned, other->partitioned);
    joined.peak_memory_bytes = larger(kept->peak_memory_bytes, other->peak_memory_bytes);
    /* Each of two monitors that both asked may have seen the other's ranks. */
    if (kept->other_users != UNKNOWN && other->other_users != UNKNOWN && joined.other_users)
        joined.other_users = UNKNOWN;
    *kept = joined;
}

void join_devices(struct node *kept, const struct node *other)
{
    if (!kept->gpu_count && !kept->nic_count) {
        kept->gpus = other->gpus;
        kept->gpu_count = other->gpu_count;
        kept->nics = other->nics;
        kept->nic_count = other->nic_count;
    }
    for (size_t i = 0; kept->gpus != other->gpus && i < kept->gpu_count && i < other->gpu_count; i++)
        if (strcmp(kept->gpus[i].address, other->gpus[i].address) == 0)
            join_gpu(&kept->gpus[i], &other->gpus[i]);
    if (other->energy_ns > kept->energy_ns) {
        kept->energy_ns = other->energy_ns;
        kept->cpu_energy_mj = other->cpu_energy_mj;
        kept->energy_mj = other->energy_mj;
    }
}
