/* Tells a node's GPUs apart by what its ranks said of them. Neither way of naming one is safe alone. Under a
 * cgroup every rank calls its own GPU number 0, and a bus without its PCI domain can stand for several GPUs.
 */
#include "analyzer/import/log/ranks.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAME 64

struct mention {
    int64_t number; /* or UNKNOWN; a tile such as "2.1" counts as its GPU */
    char name[MAX_NAME];
    size_t repeat; /* how often the rank has given that name before */
};

struct mentions {
    struct mention items[RUN_MAX_DEVICES];
    size_t count;
};

static size_t items_in(const char *list)
{
    size_t count = list != NULL;

    while (list && (list = strchr(list + 1, ',')))
        count++;
    return count;
}

/* Numbers count only where there is one for each name. Returns false if there are too many. */
static bool read_mentions(const struct gpu_lists *lists, struct mentions *out)
{
    const char *names = lists->names, *numbers = lists->numbers;

    out->count = items_in(names ? names : numbers);
    if (items_in(numbers) != out->count)
        numbers = NULL;
    for (size_t i = 0; i < out->count && i < RUN_MAX_DEVICES; i++) {
        struct mention *gpu = &out->items[i];
        long long number = numbers ? strtoll(numbers, NULL, 10) : UNKNOWN;

        *gpu = (struct mention){ .number = number < INT32_MAX ? number : INT32_MAX };
        snprintf(gpu->name, sizeof gpu->name, "%.*s", names ? (int)strcspn(names, ",") : 0,
                 names ? names : "");
        for (size_t before = 0; before < i; before++)
            gpu->repeat += strcmp(out->items[before].name, gpu->name) == 0;
        names = names ? names + strcspn(names, ",") + 1 : NULL;
        numbers = numbers ? numbers + strcspn(numbers, ",") + 1 : NULL;
    }
    return out->count <= RUN_MAX_DEVICES;
}

static size_t position_of(const struct mentions *known, const struct mention *gpu, bool by_number)
{
    size_t i = 0;

    while (i < known->count
           && (by_number
                   ? known->items[i].number != gpu->number
                   : known->items[i].repeat != gpu->repeat || strcmp(known->items[i].name, gpu->name) != 0))
        i++;
    return i;
}

struct node_ranks {
    const size_t *processes; /* those that named GPUs */
    size_t count;
    const struct gpu_lists *lists; /* as run.processes */
};

enum gathered { GATHERED, NUMBERS_ARE_LOCAL, TOO_MANY };

static enum gathered gather(const struct node_ranks *ranks, bool by_number, struct mentions *known)
{
    struct mentions said;

    known->count = 0;
    for (size_t i = 0; i < ranks->count; i++) {
        if (!read_mentions(&ranks->lists[ranks->processes[i]], &said))
            return TOO_MANY;
        for (const struct mention *gpu = said.items; gpu < said.items + said.count; gpu++) {
            size_t at = position_of(known, gpu, by_number);

            if (by_number
                && (gpu->number == UNKNOWN
                    || (at < known->count && strcmp(known->items[at].name, gpu->name) != 0)))
                return NUMBERS_ARE_LOCAL;
            if (at == RUN_MAX_DEVICES)
                return TOO_MANY;
            if (at == known->count)
                known->items[known->count++] = *gpu;
        }
    }
    return GATHERED;
}

static int by_number_order(const void *a, const void *b)
{
    return order(((const struct mention *)a)->number, ((const struct mention *)b)->number);
}

static int by_name_order(const void *left, const void *right)
{
    const struct mention *a = left, *b = right;

    return a->repeat != b->repeat ? order((int64_t)a->repeat, (int64_t)b->repeat) : strcmp(a->name, b->name);
}

static void store(struct source *source, const struct node_ranks *ranks, const struct mentions *known,
                  bool by_number)
{
    struct run *run = source->run;
    struct node *node = &run->nodes[run->processes[ranks->processes[0]].node];
    hwloc_bitmap_t visible = must_have(hwloc_bitmap_alloc());
    struct mentions said;

    node->gpu_count = known->count;
    node->gpus = source_alloc(source, known->count, sizeof *node->gpus);
    for (size_t i = 0; i < known->count; i++) {
        const char *name = known->items[i].name;

        node->gpus[i] = blank_gpu;
        node->gpus[i].vendor = strncmp(name, "gpu-", 4) == 0 ? GPU_NVIDIA : GPU_UNKNOWN;
        node->gpus[i].address =
            source_text(source, name, strchr(name, '-') ? 0 : strlen(name)); /* not a UUID */
        node->gpus[i].number = by_number ? known->items[i].number : UNKNOWN;
    }
    for (size_t i = 0; i < ranks->count; i++) {
        read_mentions(&ranks->lists[ranks->processes[i]], &said);
        hwloc_bitmap_zero(visible);
        for (size_t k = 0; k < said.count; k++)
            hwloc_bitmap_set(visible, (unsigned)position_of(known, &said.items[k], by_number));

        char *list = cpulist_format(visible);
        run->processes[ranks->processes[i]].visible_gpus = source_text(source, list, strlen(list));
        free(list);
    }
    hwloc_bitmap_free(visible);
}

/* Whether several ranks give the same one number, and nothing else: they may share a GPU, or each have its
 * own. */
static bool is_ambiguous(const struct node_ranks *ranks)
{
    const char *numbers = ranks->lists[ranks->processes[0]].numbers;

    for (size_t i = 0; i < ranks->count; i++)
        if (ranks->lists[ranks->processes[i]].names || ranks->lists[ranks->processes[i]].numbers != numbers)
            return false;
    return ranks->count > 1 && items_in(numbers) == 1;
}

static int add_node(struct source *source, const struct node_ranks *ranks, bool *doubted)
{
    const struct gpu_lists *first = &ranks->lists[ranks->processes[0]];
    struct mentions known;

    if (is_ambiguous(ranks)) {
        if (!*doubted)
            source_doubt(source, first->line,
                         "every rank of this host says GPU %.20s, which may be its own count of the GPUs "
                         "that it sees; "
                         "without bus ids or UUIDs, their GPUs stay unknown",
                         first->numbers);
        *doubted = true;
        return 0;
    }
    enum gathered gathered = gather(ranks, true, &known);
    bool by_number = gathered == GATHERED;

    if (gathered == TOO_MANY || (!by_number && gather(ranks, false, &known) == TOO_MANY))
        return source_fail(source, first->line, "this host has more than %d GPUs", RUN_MAX_DEVICES);
    if (by_number || !strchr(known.items[0].name, '-')) /* UUIDs have no order but that of the ranks */
        qsort(known.items, known.count, sizeof *known.items, by_number ? by_number_order : by_name_order);
    store(source, ranks, &known, by_number);
    return 0;
}

static int by_node(const void *left, const void *right, void *run)
{
    const struct process *processes = ((const struct run *)run)->processes;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return processes[a].node != processes[b].node ? order(processes[a].node, processes[b].node)
                                                  : order((int64_t)a, (int64_t)b);
}

int make_gpus(const struct gpu_lists *lists, struct source *source)
{
    struct run *run = source->run;
    size_t *processes = must_calloc(run->process_count, sizeof *processes), count = 0;
    bool doubted = false;
    int rc = 0;

    for (size_t i = 0; i < run->process_count; i++)
        if (lists[i].line)
            processes[count++] = i;
    qsort_r(processes, count, sizeof *processes, by_node, run);
    for (size_t first = 0, end = 0; rc == 0 && first < count; first = end) {
        while (end < count && run->processes[processes[end]].node == run->processes[processes[first]].node)
            end++;
        rc = add_node(source, &(struct node_ranks){ processes + first, end - first, lists }, &doubted);
    }
    free(processes);
    return rc;
}
