#include "collector/monitor/devices/inventory.h"

#include "collector/monitor/host/machine.h"
#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PCI_NVIDIA = 0x10de, PCI_AMD = 0x1002, PCI_INTEL = 0x8086, PCI_CRAY = 0x17db };
enum { CLASS_NETWORK = 0x02, CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };
enum { CLASS_ETHERNET = 0x0200, CLASS_INFINIBAND = 0x0207, CLASS_OLD_INFINIBAND = 0x0c06 };
enum { ATI_ES1000 = 0x515e }; /* the console chip of many older servers */

/* By vendor, as a server's management chip is a display too. Intel's on bus 0 are part of the CPU. */
static bool is_gpu(const struct hwloc_pcidev_attr_s *pci, enum gpu_vendor *vendor)
{
    const bool is_display = pci->class_id >> 8 == CLASS_DISPLAY;

    *vendor = pci->vendor_id == PCI_NVIDIA ? GPU_NVIDIA : pci->vendor_id == PCI_AMD ? GPU_AMD : GPU_INTEL;
    if (pci->vendor_id == PCI_AMD)
        return (is_display || pci->class_id >> 8 == CLASS_ACCELERATOR) && pci->device_id != ATI_ES1000;
    return is_display && (pci->vendor_id == PCI_NVIDIA || (pci->vendor_id == PCI_INTEL && pci->bus != 0));
}

static uint64_t order_of(hwloc_obj_t device)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;

    return (uint64_t)pci->domain << 16 | (unsigned)(pci->bus << 8 | pci->dev << 3 | pci->func);
}

static int compare_addresses(const void *left, const void *right)
{
    const uint64_t a = order_of(*(const hwloc_obj_t *)left), b = order_of(*(const hwloc_obj_t *)right);

    return (a > b) - (a < b);
}

struct device_place {
    DEVICE_PLACE_COLUMNS(AS_FIELD)
};

static struct device_place place_of(struct run *texts, hwloc_topology_t topology, hwloc_obj_t device)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
    hwloc_const_cpuset_t near = hwloc_get_non_io_ancestor_obj(topology, device)->cpuset;
    const char *model = NULL;
    char address[32];

    for (hwloc_obj_t child = device->io_first_child; child && !model; child = child->next_sibling)
        model = hwloc_obj_get_info_by_name(child, "GPUModel");
    /* A GPU's own memory may be a NUMA domain that has no CPU. */
    near = hwloc_bitmap_iszero(near) ? hwloc_topology_get_topology_cpuset(topology) : near;
    snprintf(address, sizeof address, "%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->dev, pci->func);
    return (struct device_place){ .address = run_text(texts, address),
                                  .model = run_text(
                                      texts, model ? model : hwloc_obj_get_info_by_name(device, "PCIDevice")),
                                  .numa = hardware_numa_of(topology, near),
                                  .cpus = machine_cpu_list(texts, near) };
}

#define AS_COPY(name, ...) row->name = place.name;

/* The number that the name of the first match ends in, or UNKNOWN. */
static int64_t number_in_name(const char *pattern)
{
    int64_t number = UNKNOWN;
    glob_t found;

    if (device_files(pattern, &found)) {
        const char *name = basename(found.gl_pathv[0]);
        number = labelled_number(name + strcspn(name, "0123456789"), "");
    }
    globfree(&found);
    return number;
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    const size_t count = device_files(pattern, &found);

    globfree(&found);
    return count;
}

/* Copies the rest of the line that starts with `label`. */
static void copy_line(const char *text, const char *label, char *to, size_t size)
{
    const char *at = strstr(text, label);

    at = at ? at + strlen(label) : "";
    at += strspn(at, " \t");
    snprintf(to, size, "%.*s", (int)strcspn(at, "\n"), at);
}

static void ask_nvidia_driver(struct gpu_device *gpu, char *model, size_t size)
{
    char path[DEVICE_PATH_BYTES], text[2048];

    read_text(device_path(path, "/proc/driver/nvidia/gpus/%s/information", gpu->row.address), text,
              sizeof text);
    gpu->file = if_within(labelled_number(text, "Device Minor"), MAX_GPU_FILES - 1);
    copy_line(text, "Model:", model, size);
    copy_line(text, "GPU UUID:", gpu->uuid, sizeof gpu->uuid);
    if (strchr(gpu->uuid, '?')) /* nothing has started the GPU yet */
        gpu->uuid[0] = '\0';
    if (gpu->file != UNKNOWN)
        gpu->row.partitioned =
            count_files(device_path(path, "/proc/driver/nvidia/capabilities/gpu%d/mig/gi*", (int)gpu->file))
            > 0;
}

static void ask_drm_driver(struct gpu_device *gpu, char *model, size_t size)
{
    const char *address = gpu->row.address;
    char path[DEVICE_PATH_BYTES], text[128];

    gpu->file =
        if_within(number_in_name(device_path(path, PCI_DEVICE "/drm/renderD*", address)) - FIRST_RENDER_MINOR,
                  MAX_GPU_FILES - 1);
    read_text(device_path(path, PCI_DEVICE "/product_name", address), text, sizeof text);
    copy_line(text, "", model, size);
    read_text(device_path(path, PCI_DEVICE "/current_compute_partition", address), text, sizeof text);
    if (gpu->file != UNKNOWN)
        gpu->row.partitioned = text[0] && strncmp(text + 1, "PX", 2) == 0 && text[0] != 'S';
    /* The first is where xe shows them, and the second where i915 does. */
    gpu->tiles = (unsigned)(count_files(device_path(path, PCI_DEVICE "/tile[0-9]", address))
                            + count_files(device_path(path, PCI_DEVICE "/drm/card*/gt/gt[0-9]", address)));
    gpu->tiles += !gpu->tiles;
}

static void add_gpu(struct inventory *inventory, hwloc_obj_t device, struct device_place place,
                    enum gpu_vendor vendor)
{
    struct gpu_device *gpu = &inventory->gpus[inventory->gpu_count++];
    struct gpu *row = &gpu->row;
    char model[128];

    *row = blank_gpu;
    DEVICE_PLACE_COLUMNS(AS_COPY)
    row->vendor = vendor;
    gpu->domain = device->attr->pcidev.domain;
    gpu->location = order_of(device) & 0xffff;
    gpu->product = device->attr->pcidev.device_id;
    (vendor == GPU_NVIDIA ? ask_nvidia_driver : ask_drm_driver)(gpu, model, sizeof model);
    if (model[0] && strcmp(model, "Unknown") != 0)
        row->model = run_text(inventory->texts, model);
}

static const char *os_name(hwloc_obj_t device, hwloc_obj_osdev_type_t type)
{
    for (hwloc_obj_t child = device->io_first_child; child; child = child->next_sibling)
        if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == type)
            return child->name;
    return NULL;
}

static void add_nic(struct inventory *inventory, hwloc_obj_t device, struct device_place place)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
    struct nic_device *nic = &inventory->nics[inventory->nic_count++];
    const char *verbs = os_name(device, HWLOC_OBJ_OSDEV_OPENFABRICS);
    struct nic *row = &nic->row;
    char path[DEVICE_PATH_BYTES], name[32];
    const int64_t cxi = number_in_name(device_path(path, PCI_DEVICE "/cxi/cxi*", place.address));

    *row = blank_nic;
    DEVICE_PLACE_COLUMNS(AS_COPY)
    row->kind = cxi != UNKNOWN || pci->vendor_id == PCI_CRAY ? NIC_SLINGSHOT
                : verbs || pci->class_id == CLASS_INFINIBAND || pci->class_id == CLASS_OLD_INFINIBAND
                    ? NIC_INFINIBAND
                : pci->class_id == CLASS_ETHERNET ? NIC_ETHERNET
                                                  : NIC_OTHER;
    nic->interface = run_text(inventory->texts, os_name(device, HWLOC_OBJ_OSDEV_NETWORK));
    snprintf(name, sizeof name, "cxi%d", (int)cxi);
    row->name = run_text(inventory->texts, cxi != UNKNOWN ? name : verbs ? verbs : nic->interface);
    device_path(path, PCI_DEVICE "/infiniband_verbs/uverbs*", place.address);
    nic->file = if_within(cxi != UNKNOWN ? cxi : number_in_name(path), MAX_GPU_FILES - 1);
}

static bool list_devices(struct inventory *inventory, hwloc_topology_t topology)
{
    const size_t count = (size_t)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PCI_DEVICE);
    hwloc_obj_t *devices = run_alloc(inventory->texts, count + 1, sizeof(hwloc_obj_t));

    if (!devices)
        return false;
    for (unsigned i = 0; i < count; i++)
        devices[i] = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PCI_DEVICE, i);
    qsort(devices, count, sizeof(hwloc_obj_t), compare_addresses);
    for (size_t i = 0; i < count; i++) {
        const struct hwloc_pcidev_attr_s *pci = &devices[i]->attr->pcidev;
        const struct device_place place = place_of(inventory->texts, topology, devices[i]);
        enum gpu_vendor vendor;

        if (!place.address)
            return false;
        if (is_gpu(pci, &vendor) && inventory->gpu_count < RUN_MAX_DEVICES)
            add_gpu(inventory, devices[i], place, vendor);
        else if ((pci->class_id >> 8 == CLASS_NETWORK || pci->class_id == CLASS_OLD_INFINIBAND)
                 && inventory->nic_count < RUN_MAX_DEVICES)
            add_nic(inventory, devices[i], place);
    }
    return true;
}

struct inventory *inventory_read(void)
{
    struct inventory *inventory = calloc(1, sizeof *inventory);
    hwloc_topology_t topology = machine_load_topology(HWLOC_TYPE_FILTER_KEEP_IMPORTANT);

    if (!inventory || !topology || (inventory->texts = run_new()) == NULL
        || !list_devices(inventory, topology)) {
        inventory_free(inventory);
        inventory = NULL;
    }
    if (topology)
        hwloc_topology_destroy(topology);
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    if (inventory)
        run_free(inventory->texts);
    free(inventory);
}

uint64_t inventory_gpus_of(const struct inventory *inventory, enum gpu_vendor vendor)
{
    uint64_t gpus = 0;

    for (size_t i = 0; i < inventory->gpu_count; i++)
        gpus |= inventory->gpus[i].row.vendor == vendor ? BIT(i) : 0;
    return gpus;
}

/* The partitions of a GPU take its address, with their own numbers for the function. */
int64_t inventory_find_kfd(const struct inventory *inventory, const struct kfd_node *node)
{
    int64_t found = UNKNOWN;

    for (size_t i = 0; i < inventory->gpu_count; i++) {
        const struct gpu_device *gpu = &inventory->gpus[i];

        if (gpu->row.vendor == GPU_AMD && gpu->domain == node->domain
            && (gpu->location == node->location || gpu->location == (node->location & ~7U)))
            found = (int64_t)i;
    }
    return found;
}
