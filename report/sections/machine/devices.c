/* Each node's GPUs and network cards, who used them and how much, and the energy that was taken. */
#include "report/sections/machine/devices.h"

#include "analyzer/devices/node_devices.h"
#include "report/sections/shared.h"

#include <string.h>

#define USUAL_NODES 4
#define PAGE_NODES 32

static void say_gpus(struct doc *doc, const struct device_totals *totals)
{
    doc_put(doc, NULL, "Model", value_text(totals->model));
    if (totals->most_ranks != UNKNOWN)
        doc_fact(doc, "Ranks", "%s%s per GPU", totals->most_ranks > 1 ? "up to " : "",
                 as_integer(totals->most_ranks).text);
    if (!isnan(totals->mean_busy))
        doc_fact(doc, "Busy", "%s of the time, for a GPU in use", as_percent(totals->mean_busy).text);
    if (!isnan(totals->mean_busy)
        && strcmp(as_percent(totals->least_busy).text, as_percent(totals->most_busy).text) != 0)
        doc_add(doc, "; from %s to %s", as_percent(totals->least_busy).text,
                as_percent(totals->most_busy).text);
    if (totals->peak_memory_bytes != UNKNOWN && totals->memory_bytes != UNKNOWN)
        doc_fact(doc, "Memory", "%s of %s at the peak, on the fullest GPU",
                 as_bytes((double)totals->peak_memory_bytes).text,
                 as_bytes((double)totals->memory_bytes).text);
}

static void put_totals(struct doc *doc, const struct device_totals *totals)
{
    doc_put(doc, "ranks_per_gpu", NULL, value_integer(totals->most_ranks));
    doc_put(doc, "gpu_utilization", NULL, value_percent(totals->mean_busy));
    doc_put(doc, "gpu_energy_j", NULL, value_amount(totals->gpu_joules));
    doc_put(doc, "cpu_energy_j", NULL, value_amount(totals->cpu_joules));
    doc_put(doc, "node_energy_j", NULL, value_amount(totals->node_joules));
    if (totals->has_gpus)
        say_gpus(doc, totals);
    say_energy(doc, totals);
    if (totals->unmeasured)
        doc_fact(doc, "Unknown", "%s", totals->unmeasured);
}

static struct value list_value(const char *list)
{
    return value_text(list && *list ? list : NULL);
}

static struct value flag_value(int64_t flag)
{
    return flag == UNKNOWN ? value_text(NULL) : value_flag(flag);
}

static void put_use(struct doc *doc, const struct device *device, const char *outside)
{
    const bool is_far = device->far_ranks && *device->far_ranks;

    doc_put(doc, "use", "Use",
            styled(shown_as(value_text(device_use_names[device->use]),
                            device->use == DEVICE_OUTSIDE ? outside : NULL),
                   device->use == DEVICE_OUTSIDE ? STYLE_DIM : STYLE_PLAIN));
    doc_put(doc, "used_by", "By ranks", list_value(device->used_by));
    doc_put(doc, "far_ranks", "Far ranks",
            styled(list_value(device->far_ranks), is_far ? STYLE_WARNING : STYLE_PLAIN));
}

static void put_gpu(struct doc *doc, const struct node *node, const struct device *device)
{
    const struct gpu *gpu = device->gpu;
    const bool wide = !doc_is(doc, IN_TEXT);
    const double joules = device->joules;

    doc_row(doc);
    doc_put(doc, "host", "Node", value_text(node->host));
    doc_put(doc, "gpu", "GPU", value_integer(node->gpus ? gpu_number(node, device->index) : UNKNOWN));
    doc_put(doc, "address", "PCI address", value_text(gpu->address));
    doc_put(doc, "vendor", NULL, value_text(gpu_vendor_names[gpu->vendor]));
    doc_put(doc, "model", NULL, value_text(gpu->model));
    doc_put(doc, "numa", "NUMA", value_integer(gpu->numa));
    doc_put(doc, "near_cpus", "Near CPUs", value_text(gpu->cpus));
    doc_put(doc, "granted", NULL, flag_value(gpu->granted));
    doc_put(doc, "partitioned", NULL, flag_value(gpu->partitioned));
    doc_put(doc, "seen_by", "Seen by", list_value(device->seen_by));
    put_use(doc, device, "not ours");
    doc_put(doc, "utilization", "Busy", value_percent(device->busy));
    doc_put(doc, "peak_memory_bytes", wide ? "Peak memory" : "Memory", value_bytes(gpu->peak_memory_bytes));
    doc_put(doc, "memory_bytes", wide ? "Of" : NULL, value_bytes(gpu->memory_bytes));
    doc_put(doc, "energy_j", wide ? "Energy" : NULL,
            shown_as(value_amount(joules), isnan(joules) ? NULL : as_energy(joules).text));
    doc_put(doc, "other_users", NULL, flag_value(gpu->other_users));
    doc_put(doc, "unmeasured", NULL, value_text(gpu->unmeasured));
}

static void put_nic(struct doc *doc, const struct node *node, const struct device *device)
{
    const struct nic *nic = device->nic;

    doc_row(doc);
    doc_put(doc, "host", "Node", value_text(node->host));
    doc_put(doc, "name", "Card", value_text(nic->name));
    doc_put(doc, "address", "PCI address", value_text(nic->address));
    doc_put(doc, "kind", "Kind", value_text(nic_kind_names[nic->kind]));
    doc_put(doc, "model", NULL, value_text(nic->model));
    doc_put(doc, "numa", "NUMA", value_integer(nic->numa));
    doc_put(doc, "near_cpus", NULL, value_text(nic->cpus));
    doc_put(doc, "up", NULL, flag_value(nic->up));
    put_use(doc, device, "no link");
    doc_put(doc, "sent_bytes", "Sent", value_bytes(nic->sent_bytes));
    doc_put(doc, "received_bytes", "Received", value_bytes(nic->received_bytes));
}

/* All nodes if there is room, and otherwise one of each kind. The caller frees the marks. */
static bool *choose_nodes(struct doc *doc, const struct run *run, size_t *left_out)
{
    const size_t room = doc_is(doc, IN_PAGE) ? PAGE_NODES : doc_rows(doc, run->node_count, 0, USUAL_NODES);
    bool *chosen = must_calloc(run->node_count, sizeof *chosen);
    uint64_t signatures[PAGE_NODES];
    size_t count = 0;

    if (run->node_count <= room)
        return memset(chosen, true, run->node_count);
    for (size_t i = 0; i < run->node_count && count < room && count < PAGE_NODES; i++) {
        size_t same = 0;

        signatures[count] = device_signature(run, &run->nodes[i]);
        while (signatures[same] != signatures[count])
            same++;
        chosen[i] = same == count;
        count += chosen[i];
    }
    *left_out = run->node_count - count;
    return chosen;
}

static void put_table(struct doc *doc, const struct run *run, const bool *chosen, struct cpulists *lists,
                      bool of_gpus)
{
    struct node_devices devices;

    if (!doc_table(doc, of_gpus ? "gpus" : "nics", EVERYWHERE))
        return;
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (!chosen[node - run->nodes] || !(of_gpus ? node->gpu_count : node->nic_count))
            continue;
        node_devices_fill(&devices, run, node, lists, list_limit(doc));
        for (const struct device *device = devices.items; device < devices.items + devices.count; device++)
            if (of_gpus == (device->gpu != NULL))
                (of_gpus ? put_gpu : put_nic)(doc, node, device);
        node_devices_clear(&devices);
    }
    if (doc_needs_header(doc))
        (of_gpus ? put_gpu : put_nic)(doc, &blank_node,
                                      &(struct device){ .gpu = &blank_gpu, .nic = &blank_nic });
    doc_close(doc);
}

/* To scripts, an empty list says that there was none. */
static struct value gpus_value(const struct node *node, device_set set, bool known)
{
    char *numbers = known ? gpu_numbers(node, set) : NULL;

    return (struct value){ .unit = UNIT_TEXT, .text = numbers, .owned = numbers };
}

static void put_rank(struct doc *doc, const struct node_gpus *gpus, const struct process *p,
                     struct gpu_wait wait)
{
    const struct rank_gpus rank = rank_gpus_of(gpus, p);
    const int64_t wait_ns = wait.spinning_ns + wait.asleep_ns;

    doc_row(doc);
    doc_put(doc, "rank", NULL, value_rank(p->rank));
    doc_put(doc, "host", NULL, value_text(gpus->node->host));
    doc_put(doc, "visible_gpus", NULL, gpus_value(gpus->node, rank.visible, rank.knows_visible));
    doc_put(doc, "selector", NULL, value_text(p->gpu_selector));
    doc_put(doc, "used_gpus", NULL, gpus_value(gpus->node, rank.used, rank.knows_used));
    doc_put(doc, "gpu_memory_bytes", NULL, value_bytes(p->gpu_memory_bytes));
    doc_put(doc, "gpu_wait_s", NULL,
            value_duration((wait.is_unsampled && !wait_ns) || process_useful_ns(p) == UNKNOWN ? UNKNOWN
                                                                                              : wait_ns));
}

static void put_ranks(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;

    if (!doc_table(doc, doc_is(doc, IN_CSV) ? "gpu-ranks" : "ranks", FOR_SCRIPTS))
        return;
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct node_gpus gpus = node_gpus_of(run, node);

        for (const size_t *i = node->processes; node->gpu_count && i < node->processes + node->process_count;
             i++)
            put_rank(doc, &gpus, &run->processes[*i], account_gpu_wait(analysis->account, *i));
    }
    if (doc_needs_header(doc))
        put_rank(doc, &(struct node_gpus){ .node = &blank_node }, &blank_process, (struct gpu_wait){ 0 });
    doc_close(doc);
}

void devices_section(struct doc *doc, const struct analysis *analysis)
{
    static const char *const titles[2][2] = { { "Energy", "Network cards" },
                                              { "GPUs", "GPUs and network cards" } };
    const struct run *run = analysis->run;
    size_t gpus = 0, nics = 0, left_out = 0;
    const bool has_energy = run->nodes->energy_ns != UNKNOWN;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        gpus += node->gpu_count;
        nics += node->nic_count;
    }
    if (((gpus + nics == 0 && !has_energy) || doc->detail == DETAIL_BRIEF) && !doc_for(doc, FOR_SCRIPTS))
        return;
    const struct device_totals totals = device_totals_of(run);
    struct cpulists *lists = cpulists_new();
    bool *chosen = choose_nodes(doc, run, &left_out);

    doc_section(doc, "devices", titles[gpus > 0][nics > 0]);
    put_totals(doc, &totals);
    put_table(doc, run, chosen, lists, true);
    if (gpus)
        doc_explain(doc, "A GPU is busy while it runs any kernel, however small, and whoever started it.");
    put_table(doc, run, chosen, lists, false);
    if (nics)
        doc_explain(doc, "A card's bytes are those of the whole node. Which card TCP used does not show.");
    if (left_out)
        doc_say(doc, "This shows nodes that differ, and leaves out %s.", as_count(left_out, "node").text);
    put_ranks(doc, analysis);
    cpulists_free(lists);
    free(chosen);
}
