#include "collector/monitor/devices/sight.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A runtime's devices in its own order. One GPU may be several, as tiles or partitions. */
struct lineup {
    size_t count;
    bool is_ordered; /* false if the runtime's order may be another */
    struct entry {
        size_t gpu;
        char uuid[UUID_BYTES];
    } entries[MAX_GPU_FILES];
};

/* What an item of a variable can be, other than an index into the lineup. */
enum { ENDS_LIST = -1, IS_UNCLEAR = -2 };

static bool has_value(const struct gpu_view *view, enum gpu_variable variable, const char *value)
{
    return gpu_view_value(view, variable) && strcmp(view->values[variable], value) == 0;
}

static void line_up(struct lineup *lineup, size_t gpu, const char *uuid)
{
    if (lineup->count == MAX_GPU_FILES)
        return;
    lineup->entries[lineup->count].gpu = gpu;
    snprintf(lineup->entries[lineup->count++].uuid, UUID_BYTES, "%s", uuid);
}

static uint64_t gpus_in(const struct lineup *lineup)
{
    uint64_t gpus = 0;

    for (size_t i = 0; i < lineup->count; i++)
        gpus |= BIT(lineup->entries[i].gpu);
    return gpus;
}

/* Any start of a UUID will do, if only one has it. */
static int find_uuid(const struct lineup *lineup, const char *start, size_t length)
{
    int found = ENDS_LIST;

    for (size_t i = 0; i < lineup->count; i++) {
        if (!lineup->entries[i].uuid[0])
            found = found == ENDS_LIST ? IS_UNCLEAR : found;
        else if (strncasecmp(lineup->entries[i].uuid, start, length) == 0 && found >= 0)
            return ENDS_LIST;
        else if (strncasecmp(lineup->entries[i].uuid, start, length) == 0)
            found = (int)i;
    }
    return found;
}

/* Old drivers name an instance MIG-GPU-uuid/1/0, and newer ones give it a UUID of its own. */
static int find_instance(const struct inventory *inventory, const struct lineup *lineup, const char *item)
{
    if (strncmp(item, "MIG-GPU-", 8) == 0)
        return find_uuid(lineup, item + 4, strcspn(item + 4, "/"));
    for (size_t i = 0; i < lineup->count; i++)
        for (size_t at = 0; at < MAX_INSTANCES; at++)
            if (strncasecmp(inventory->gpus[lineup->entries[i].gpu].instances[at], item, strlen(item)) == 0)
                return (int)i;
    return lineup->count == 1 && inventory->gpus[lineup->entries->gpu].row.partitioned == 1 ? 0 : IS_UNCLEAR;
}

/* Runtimes differ in what they make of "0-3" or "0 1". */
static int find_index(const struct lineup *lineup, const char *item)
{
    char *end;
    const unsigned long index = strtoul(item, &end, 10);

    if (!isdigit((unsigned char)item[0]))
        return item[0] == '+' ? IS_UNCLEAR : ENDS_LIST;
    return *end ? IS_UNCLEAR : index < lineup->count ? (int)index : ENDS_LIST;
}

static char *next_item(char **rest)
{
    char *item = strsep(rest, ",");

    for (size_t length = item ? strlen(item) : 0; length && isspace((unsigned char)item[length - 1]);)
        item[--length] = '\0';
    return item ? item + strspn(item, " \t") : NULL;
}

/* What follows an item that is not valid is dropped. Returns false if the outcome cannot be told. */
static bool choose(const struct inventory *inventory, struct lineup *lineup, enum gpu_variable variable,
                   char *list)
{
    struct lineup chosen = { .is_ordered = true };
    bool by_index = false;
    uint64_t taken = 0;

    for (const char *item; (item = next_item(&list)) != NULL;) {
        const bool is_instance = strncmp(item, "MIG-", 4) == 0, is_uuid = strncasecmp(item, "GPU-", 4) == 0;
        const int at = is_instance ? find_instance(inventory, lineup, item)
                       : is_uuid   ? find_uuid(lineup, item, strlen(item))
                                   : find_index(lineup, item);
        const bool repeats = at >= 0 && !is_instance && taken & BIT(at);

        if (at == ENDS_LIST || (repeats && variable == VARIABLE_ROCR_VISIBLE_DEVICES))
            break;
        if (at == IS_UNCLEAR || (repeats && variable == VARIABLE_CUDA_VISIBLE_DEVICES))
            return false;
        by_index = by_index || (!is_instance && !is_uuid);
        if (!(taken & BIT(at)))
            chosen.entries[chosen.count++] = lineup->entries[at];
        taken |= BIT(at);
    }
    if (by_index && !lineup->is_ordered && chosen.count < lineup->count)
        return false;
    *lineup = chosen;
    return true;
}

/* `rule` is the variable whose rules the runtime applies to this one. */
static void apply(struct sight *sight, const struct inventory *inventory, struct lineup *lineup,
                  const struct gpu_view *view, enum gpu_variable variable, enum gpu_variable rule)
{
    char list[GPU_VALUE_BYTES];

    if (!gpu_view_value(view, variable) || !sight->is_known)
        return;
    memcpy(list, view->values[variable], sizeof list);
    sight->selector = gpu_variable_names[variable];
    sight->is_known = !(view->cut >> variable & 1) && choose(inventory, lineup, rule, list);
}

/* CUDA puts the fastest first, which is the order of the bus only among equals. It also counts instances. */
static bool is_in_bus_order(const struct inventory *inventory, uint64_t gpus, bool was_asked_for)
{
    const struct gpu_device *first = &inventory->gpus[gpus ? __builtin_ctzll(gpus) : 0];

    for (size_t i = 0; i < inventory->gpu_count; i++)
        if (gpus & BIT(i)
            && (inventory->gpus[i].row.partitioned == 1
                || (!was_asked_for && inventory->gpus[i].product != first->product)))
            return false;
    return true;
}

static uint64_t see_nvidia(struct sight *sight, const struct inventory *inventory,
                           const struct gpu_view *view, uint64_t allowed)
{
    struct lineup lineup = { .is_ordered =
                                 is_in_bus_order(inventory, allowed,
                                                 has_value(view, VARIABLE_CUDA_DEVICE_ORDER, "PCI_BUS_ID")) };

    for (size_t i = 0; i < inventory->gpu_count; i++)
        if (allowed & BIT(i))
            line_up(&lineup, i, inventory->gpus[i].uuid);
    apply(sight, inventory, &lineup, view, VARIABLE_CUDA_VISIBLE_DEVICES, VARIABLE_CUDA_VISIBLE_DEVICES);
    return gpus_in(&lineup);
}

/* HIP chooses among what ROCr has left it. It takes CUDA's variable if its own is not set. */
static uint64_t see_amd(struct sight *sight, const struct inventory *inventory, const struct gpu_view *view,
                        uint64_t allowed)
{
    const enum gpu_variable second = gpu_view_value(view, VARIABLE_HIP_VISIBLE_DEVICES)
                                         ? VARIABLE_HIP_VISIBLE_DEVICES
                                         : VARIABLE_CUDA_VISIBLE_DEVICES;
    struct lineup lineup = { .is_ordered = true };
    char uuid[UUID_BYTES];

    for (const struct kfd_node *node = view->kfd_nodes; node < view->kfd_nodes + view->kfd_count; node++) {
        const int64_t gpu = inventory_find_kfd(inventory, node);

        snprintf(uuid, sizeof uuid, "GPU-%016llx", (unsigned long long)node->unique_id);
        sight->is_known = sight->is_known && gpu != UNKNOWN;
        if (gpu != UNKNOWN && allowed & BIT(gpu))
            line_up(&lineup, (size_t)gpu, uuid);
    }
    apply(sight, inventory, &lineup, view, VARIABLE_ROCR_VISIBLE_DEVICES, VARIABLE_ROCR_VISIBLE_DEVICES);
    if (!has_value(view, second, ""))
        apply(sight, inventory, &lineup, view, second, VARIABLE_HIP_VISIBLE_DEVICES);
    else if (lineup.count)
        sight->is_known = false; /* versions of HIP differ on whether an empty one hides all or none */
    return gpus_in(&lineup);
}

/* An item is CARD or CARD.TILE in the composite hierarchy, and counts tiles in the flat one. Drivers differ
 * in which is the default. */
static uint64_t see_intel(struct sight *sight, const struct inventory *inventory, const struct gpu_view *view,
                          uint64_t allowed)
{
    const bool is_flat = has_value(view, VARIABLE_ZE_FLAT_DEVICE_HIERARCHY, "FLAT");
    const bool is_composite = has_value(view, VARIABLE_ZE_FLAT_DEVICE_HIERARCHY, "COMPOSITE");
    char list[GPU_VALUE_BYTES], *rest = memcpy(list, view->values[VARIABLE_ZE_AFFINITY_MASK], sizeof list);
    struct lineup lineup = { 0 };
    uint64_t visible = 0;

    if (!gpu_view_value(view, VARIABLE_ZE_AFFINITY_MASK) || !list[0])
        return allowed;
    sight->selector = gpu_variable_names[VARIABLE_ZE_AFFINITY_MASK];
    sight->is_known = sight->is_known && !(view->cut >> VARIABLE_ZE_AFFINITY_MASK & 1);
    for (size_t i = 0; i < inventory->gpu_count; i++) {
        const unsigned tiles = allowed & BIT(i) ? inventory->gpus[i].tiles : 0;

        sight->is_known = sight->is_known && (tiles <= 1 || is_flat || is_composite);
        for (unsigned tile = 0; tile < tiles && (is_flat || !tile); tile++)
            line_up(&lineup, i, "");
    }
    for (char *item; (item = next_item(&rest)) != NULL;) {
        if (is_composite)
            item[strcspn(item, ".")] = '\0';
        const int at = find_index(&lineup, item);
        sight->is_known = sight->is_known && at >= 0;
        visible |= at >= 0 ? BIT(lineup.entries[at].gpu) : 0;
    }
    return visible;
}

struct sight sight_of(const struct inventory *inventory, const struct gpu_view *view)
{
    static uint64_t (*const see[])(
        struct sight *, const struct inventory *, const struct gpu_view *,
        uint64_t) = { [GPU_NVIDIA] = see_nvidia, [GPU_AMD] = see_amd, [GPU_INTEL] = see_intel };
    struct sight sight = { .is_known = true };
    uint64_t decided = 0;

    for (enum gpu_vendor vendor = GPU_NVIDIA; vendor <= GPU_INTEL; vendor++) {
        const struct grant access = grant_of_files(inventory, view, vendor);

        decided |= access.decided;
        sight.allowed |= access.granted;
        sight.visible |= access.granted ? see[vendor](&sight, inventory, view, access.granted) : 0;
        if (vendor == GPU_NVIDIA && view->nvidia_files && !access.decided)
            sight.is_known = false;
    }
    sight.is_known = sight.is_known && decided;
    if (!sight.is_known)
        sight.visible = sight.allowed;
    if (!sight.selector && sight.allowed != decided)
        sight.selector = "cgroup";
    return sight;
}

void sight_number_gpus(struct inventory *inventory, const struct gpu_view *view)
{
    const bool is_cuda_ordered = is_in_bus_order(inventory, inventory_gpus_of(inventory, GPU_NVIDIA), false);

    for (size_t i = 0; i < inventory->gpu_count; i++) {
        struct gpu_device *gpu = &inventory->gpus[i];
        const int before = __builtin_popcountll(inventory_gpus_of(inventory, gpu->row.vendor) & (BIT(i) - 1));

        if (gpu->row.vendor != GPU_AMD)
            gpu->row.number =
                (gpu->row.vendor == GPU_NVIDIA ? is_cuda_ordered : gpu->tiles == 1) ? before : UNKNOWN;
    }
    for (const struct kfd_node *node = view->kfd_nodes; node < view->kfd_nodes + view->kfd_count; node++) {
        const int64_t gpu = inventory_find_kfd(inventory, node);

        if (gpu != UNKNOWN && inventory->gpus[gpu].row.partitioned != 1)
            inventory->gpus[gpu].row.number = node->number & INT32_MAX;
    }
}
