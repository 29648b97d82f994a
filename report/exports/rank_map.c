#include "report/exports/rank_map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SLOT_LIST 63 /* characters that Open MPI keeps of one */

struct file {
    FILE *out;
    const struct run *run;
    const uint32_t *node_of;
    const size_t *replaced; /* see ranks_replaced() */
    const struct words *hosts;
};

static int write_rankfile(const struct file *f, const struct map_launch *launch, struct error *err)
{
    int rc = 0;

    for (size_t rank = 0; rc == 0 && rank < f->run->process_count; rank++) {
        char *slots =
            rank_slots(f->run, &f->run->processes[f->replaced[rank]], launch->seating.hardware_threads);

        if (strlen(slots) > MAX_SLOT_LIST)
            rc = error_set(err, "%s: the CPUs of rank %zu are too scattered for a rankfile", f->run->path,
                           f->replaced[rank]);
        else if (launch->names_hosts)
            fprintf(f->out, "rank %zu=%s slot=%s\n", rank, f->hosts->items[f->node_of[rank]], slots);
        else
            fprintf(f->out, "rank %zu=+n%u slot=%s\n", rank, f->node_of[rank], slots);
        free(slots);
    }
    return rc;
}

/* Hydra joins the kernel's numbers of one rank's CPUs with "+". */
static void write_binding(const struct file *f, size_t rank)
{
    hwloc_bitmap_t cpus = rank_cpus(&f->run->processes[f->replaced[rank]]);

    for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu))
        fprintf(f->out, "%s%d", cpu == hwloc_bitmap_first(cpus) ? "" : "+", cpu);
    hwloc_bitmap_free(cpus);
}

static void write_bound_blocks(const struct file *f)
{
    for (size_t rank = 0, end = 0; rank < f->run->process_count;) {
        while (end < f->run->process_count && f->node_of[end] == f->node_of[rank])
            end++;
        fprintf(f->out, "%s:%zu binding=user:", f->hosts->items[f->node_of[rank]], end - rank);
        for (; rank < end; rank++) {
            write_binding(f, rank);
            fputc(rank + 1 < end ? ',' : '\n', f->out);
        }
    }
}

static void write_rank_order(const struct file *f)
{
    size_t *successor = must_calloc(f->run->process_count, sizeof *successor);

    for (size_t rank = 0; rank < f->run->process_count; rank++)
        successor[f->replaced[rank]] = rank;
    for (const struct node *node = f->run->nodes; node < f->run->nodes + f->run->node_count; node++)
        for (size_t i = 0; i < node->process_count; i++)
            fprintf(f->out, "%zu%c", successor[node->processes[i]], i + 1 < node->process_count ? ',' : '\n');
    free(successor);
}

int rank_map_write(FILE *out, const struct run *run, const uint32_t *node_of, const struct map_launch *launch,
                   const struct words *hosts, struct error *err)
{
    size_t *replaced = ranks_replaced(run, node_of);
    const struct file f = { out, run, node_of, replaced, hosts };
    int rc = 0;

    switch (launch->file) {
    case MAP_RANKFILE:
        rc = write_rankfile(&f, launch, err);
        break;
    case MAP_HOSTS:
    case MAP_MACHINES:
        for (size_t rank = 0; rank < run->process_count; rank++)
            fprintf(out, "%s%s\n", hosts->items[node_of[rank]], launch->file == MAP_MACHINES ? ":1" : "");
        break;
    case MAP_BOUND_BLOCKS:
        write_bound_blocks(&f);
        break;
    case MAP_NODE_NUMBERS:
        for (size_t rank = 0; rank < run->process_count; rank++)
            fprintf(out, "%u%c", node_of[rank], rank + 1 < run->process_count ? ',' : '\n');
        break;
    case MAP_RANK_ORDER:
        write_rank_order(&f);
        break;
    }
    free(replaced);
    return rc;
}
