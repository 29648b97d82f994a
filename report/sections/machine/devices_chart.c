/* A node's devices beside its cores: in text, and as the rows that page/charts/devices.js draws. */
#include "analyzer/devices/node_devices.h"
#include "base/ranges.h"
#include "report/charts/packed.h"
#include "report/sections/machine/devices.h"

#include <string.h>

static void add_device(struct packed *table, size_t index, const struct node *node,
                       const struct device *device)
{
    const struct gpu *gpu = device->gpu;
    const struct nic *nic = device->nic;

    PACKED_ROW(table, packed_index("node", index),
               packed_int("gpu", gpu ? gpu_number(node, device->index) : UNKNOWN),
               packed_text("nic", gpu ? NULL : nic_name(nic)),
               packed_int("numa", gpu ? gpu->numa : nic->numa),
               packed_text("address", gpu ? gpu->address : nic->address),
               packed_text("model", gpu ? gpu->model : nic->model),
               packed_text("use", device_use_names[device->use]), packed_text("seen_by", device->seen_by),
               packed_text("used_by", device->used_by), packed_text("far_ranks", device->far_ranks),
               packed_index("rank_count", device->rank_count), packed_number("busy", device->busy));
}

/* Every node has a plain Ethernet card, which says nothing about the job. */
static bool is_drawn(const struct device *device)
{
    return device->gpu || device->use == DEVICE_USED
           || (device->use != DEVICE_OUTSIDE && device->nic->kind != NIC_ETHERNET);
}

static void draw_device(FILE *out, const struct node *node, const struct device *device)
{
    static const char *const words[] = { "not ours", "use unknown", "idle", "only opened" };
    const bool works = *device->used_by, is_far = *device->far_ranks;

    if (device->gpu)
        text_styled(out, STYLE_DIM, "      GPU %s: ", as_integer(gpu_number(node, device->index)).text);
    else
        text_styled(out, STYLE_DIM, "      %s: ", nic_name(device->nic));
    if (works && !isnan(device->busy))
        text_styled(out, STYLE_PLAIN, "%s busy, ", as_percent(device->busy).text);
    if (works)
        text_styled(out, STYLE_PLAIN, "%s %s", device->rank_count > 1 ? "ranks" : "rank", device->used_by);
    else if (device->use == DEVICE_UNKNOWN && *device->seen_by)
        text_styled(out, STYLE_PLAIN, "visible to %s", device->seen_by);
    else
        text_styled(out, STYLE_DIM, "%s", words[device->use]);
    if (is_far && strcmp(device->far_ranks, device->used_by) == 0)
        text_styled(out, STYLE_WARNING, " (far)");
    else if (is_far)
        text_styled(out, STYLE_WARNING, " (far: %s)", device->far_ranks);
    fputc('\n', out);
}

void draw_devices(FILE *out, const struct run *run, const struct node *node, int64_t numa)
{
    struct cpulists *lists = cpulists_new();
    struct node_devices devices;
    bool needs_heading = numa == UNKNOWN;

    node_devices_fill(&devices, run, node, lists, RANKLIST_SHORT);
    for (const struct device *device = devices.items; device < devices.items + devices.count; device++) {
        if (!is_drawn(device) || (device->gpu ? device->gpu->numa : device->nic->numa) != numa)
            continue;
        if (needs_heading)
            text_line(out, "    In no single NUMA domain");
        needs_heading = false;
        draw_device(out, node, device);
    }
    node_devices_clear(&devices);
    cpulists_free(lists);
}

void charts_of_devices(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    const struct run *run = analysis->run;
    struct packed table = packed_begin(json, "devices");
    struct cpulists *lists = cpulists_new();
    struct node_devices pair[2] = { 0 }; /* a row's text must outlive the next row */
    size_t turn = 0;

    for (size_t i = 0; i < run->node_count; i++) {
        struct node_devices *devices = &pair[turn];
        size_t rows = 0;

        if (!excerpt->nodes[i])
            continue;
        node_devices_clear(devices);
        node_devices_fill(devices, run, &run->nodes[i], lists, RANKLIST_SHORT);
        for (const struct device *device = devices->items; device < devices->items + devices->count;
             device++) {
            if (is_drawn(device))
                add_device(&table, i, &run->nodes[i], device);
            rows += is_drawn(device);
        }
        turn ^= rows > 0;
    }
    packed_end(&table);
    node_devices_clear(&pair[0]);
    node_devices_clear(&pair[1]);
    cpulists_free(lists);
}
