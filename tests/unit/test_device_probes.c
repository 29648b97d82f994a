/* Finding devices, and reading them, in files that are laid out as hwloc and the kernel's drivers do. */
#include "collector/monitor/devices/survey.h"
#include "collector/monitor/host/machine.h"
#include "collector/shared/clock.h"
#include "schema/parts/join_devices.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <unistd.h>

#define SETS(cpus, nodes) \
    " cpuset=\"" cpus "\" complete_cpuset=\"" cpus "\" nodeset=\"" nodes "\" complete_nodeset=\"" nodes "\""
#define SOCKET(cpu, cpus, numa, nodes, devices)                                                           \
    "<object type=\"Package\"" SETS(cpus, nodes) "><object type=\"NUMANode\" os_index=\"" numa "\"" SETS( \
        cpus, nodes) "/><object type=\"PU\" os_index=\"" cpu "\"" SETS(cpus, nodes) "/>" devices "</object>"
#define PCI(address, type, inside)                                                                   \
    "<object type=\"PCIDev\" pci_busid=\"" address "\" pci_type=\"" type " [0000:0000] 00\">" inside \
    "</object>"
#define OS(name, type) "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"" type "\"/>"

#define MI250 "sys/bus/pci/devices/0000:c1:00.0/"
#define CASSINI "sys/bus/pci/devices/0000:c5:00.0/"
#define PORT "sys/class/infiniband/mlx5_0/ports/"
#define RAPL "sys/class/powercap/intel-rapl:"

/* As on a POWER9, the second NUMA domain is number 8. */
/* clang-format off */
static const char xml[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">"
    "<object type=\"Machine\"" SETS("0x00000300", "0x00000101") ">"
    SOCKET("8", "0x00000100", "0", "0x00000001",
           PCI("0035:03:00.0", "0302 [10de:15f8]", OS("opencl0d0", "5") OS("cuda0", "5") OS("nvml0", "1"))
           PCI("0000:00:02.0", "0300 [8086:3e92]", "") /* in the CPU */
           PCI("0000:0b:00.0", "0300 [1a03:2000]", "") /* two management chips */
           PCI("0000:0c:00.0", "0300 [1002:515e]", "")
           PCI("0000:0d:00.0", "0680 [10de:1af1]", "") /* an NVSwitch */
           PCI("0000:08:00.0", "0207 [15b3:1017]", OS("ib0", "2") OS("mlx5_0", "3")))
    SOCKET("9", "0x00000200", "8", "0x00000100",
           PCI("0000:c1:00.0", "0380 [1002:7408]", "")
           PCI("0000:c2:00.0", "1200 [1002:74a1]", "")
           PCI("0000:c5:00.0", "0200 [17db:0501]", OS("hsn0", "2")))
    PCI("0000:e0:00.0", "0380 [8086:0bd5]", "")
    PCI("0000:e1:00.0", "0200 [8086:1521]", OS("eth0", "2"))
    "</object></topology>\n";
/* clang-format on */

static void enter_root(void)
{
    scratch_enter();
    setenv("RANKSCOPE_DEVICE_ROOT", ".", 1);
}

static struct inventory *find_devices(void)
{
    enter_root();
    scratch_write("node.xml", xml);
    scratch_write("proc/driver/nvidia/gpus/0035:03:00.0/information",
                  "Model: \t\t Tesla P100\nGPU UUID: \t GPU-?\nDevice Minor: \t 3\n");
    scratch_write("proc/driver/nvidia/capabilities/gpu3/mig/gi1/access", "");
    scratch_write(MI250 "drm/renderD130/dev", "");
    scratch_write(MI250 "current_compute_partition", "SPX\n");
    scratch_write("sys/bus/pci/devices/0000:c2:00.0/drm/renderD136/dev", "");
    scratch_write("sys/bus/pci/devices/0000:c2:00.0/current_compute_partition", "CPX\n");
    scratch_write("sys/bus/pci/devices/0000:e0:00.0/tile0/gt0/id", "");
    scratch_write("sys/bus/pci/devices/0000:e0:00.0/tile1/gt1/id", "");
    scratch_write(CASSINI "cxi/cxi2/dev", "");
    scratch_write("sys/bus/pci/devices/0000:08:00.0/infiniband_verbs/uverbs5/dev", "");
    setenv("HWLOC_XMLFILE", "node.xml", 1);
    machine_prepare();
    struct inventory *inventory = inventory_read();
    REQUIRE(inventory && inventory->gpu_count == 4 && inventory->nic_count == 3);
    return inventory;
}

static void test_devices_are_found_by_address(void)
{
    struct inventory *inventory = find_devices();
    const struct gpu_device *gpus = inventory->gpus;
    const struct nic_device *nics = inventory->nics;

    CHECK_TEXT("AMD", gpus[0].row.address, "0000:c1:00.0");
    CHECK_TEXT("AMD", gpus[0].row.cpus, "9");
    CHECK("AMD", gpus[0].row.vendor == GPU_AMD && gpus[0].row.numa == 1 && gpus[0].file == 2
                     && gpus[0].row.partitioned == 0);
    CHECK("an accelerator", gpus[1].row.vendor == GPU_AMD && gpus[1].row.partitioned == 1);
    CHECK("its partition", inventory_find_kfd(inventory, &(struct kfd_node){ .location = 0xc203 }) == 1);
    CHECK_TEXT("near all", gpus[2].row.cpus, "8-9");
    CHECK("near all", gpus[2].row.vendor == GPU_INTEL && gpus[2].row.numa == UNKNOWN && gpus[2].tiles == 2);
    CHECK_TEXT("NVIDIA", gpus[3].row.model, "Tesla P100");
    CHECK("NVIDIA",
          gpus[3].row.numa == 0 && gpus[3].file == 3 && !gpus[3].uuid[0] && gpus[3].row.partitioned == 1);
    CHECK_TEXT("verbs", nics[0].row.name, "mlx5_0");
    CHECK("verbs", nics[0].row.kind == NIC_INFINIBAND && nics[0].file == 5);
    CHECK_TEXT("Slingshot", nics[1].row.name, "cxi2");
    CHECK("Slingshot", nics[1].row.kind == NIC_SLINGSHOT && nics[1].file == 2 && nics[1].row.numa == 1);
    CHECK_TEXT("Ethernet", nics[2].row.name, "eth0");
    CHECK("Ethernet", nics[2].row.kind == NIC_ETHERNET && nics[2].file == UNKNOWN);
    inventory_free(inventory);
}

static void check_nic(const char *row, const struct nic_device *nic, struct nic_reading want)
{
    const struct nic_reading got = counters_read_nic(nic);

    CHECK(row, got.sent_bytes == want.sent_bytes && got.received_bytes == want.received_bytes
                   && got.up == want.up);
}

static void test_each_kind_of_card_is_counted_where_mpi_shows(void)
{
    struct inventory *inventory = find_devices();
    const struct nic_device *nics = inventory->nics;

    scratch_write("sys/class/net/ib0/statistics/tx_bytes", "7\n");
    scratch_write("sys/class/net/hsn0/statistics/tx_bytes", "7\n");
    for (size_t i = 0; i < inventory->nic_count; i++)
        check_nic("no counters", &nics[i], (struct nic_reading){ UNKNOWN, UNKNOWN, UNKNOWN });
    scratch_write(PORT "1/state", "1: DOWN\n");
    scratch_write(PORT "1/counters/port_xmit_data", "10\n");
    scratch_write(PORT "1/counters/port_rcv_data", "4294967295\n");
    check_nic("a full counter", &nics[0], (struct nic_reading){ 40, UNKNOWN, 0 });
    scratch_write(PORT "2/state", "4: ACTIVE\n");
    scratch_write(PORT "2/counters/port_xmit_data", "5\n");
    check_nic("two ports", &nics[0], (struct nic_reading){ 60, UNKNOWN, 1 });
    scratch_write(CASSINI "telemetry/hni_sts_tx_ok_octets", "123@1700000000.5\n");
    scratch_write(CASSINI "telemetry/hni_sts_rx_ok_octets", "456@1700000000.5\n");
    scratch_write("sys/class/net/hsn0/operstate", "up\n");
    check_nic("Slingshot", &nics[1], (struct nic_reading){ 123, 456, 1 });
    scratch_write("sys/class/net/eth0/statistics/tx_bytes", "8\n");
    scratch_write("sys/class/net/eth0/statistics/rx_bytes", "9\n");
    scratch_write("sys/class/net/eth0/operstate", "down\n");
    check_nic("Ethernet", &nics[2], (struct nic_reading){ 8, 9, 0 });
    inventory_free(inventory);
}

static void test_amd_through_sysfs(void)
{
    struct inventory *inventory = find_devices();
    static struct gpu_reading reading;
    const struct kfd_listing listing = { 77, &reading };

    drm_read(inventory->gpus, &reading);
    CHECK("no files", reading.busy_percent == UNKNOWN && reading.used_bytes == UNKNOWN && reading.reason[0]);
    drm_list_users(&listing, 1);
    CHECK("no list", !reading.lists_users);
    scratch_write(MI250 "gpu_busy_percent", "83\n");
    scratch_write(MI250 "hwmon/hwmon7/power1_average", "0\n");
    drm_read(inventory->gpus, &reading);
    CHECK("a second die", reading.busy_percent == 83 && reading.power_mw == UNKNOWN);
    scratch_write(MI250 "hwmon/hwmon7/power1_input", "91000000\n");
    drm_read(inventory->gpus, &reading);
    CHECK("power", reading.power_mw == 91000 && !reading.reason[0]);
    scratch_write(MI250 "power/runtime_status", "suspended\n");
    drm_read(inventory->gpus, &reading);
    CHECK("asleep", reading.busy_percent == 0 && reading.power_mw == UNKNOWN);

    scratch_write("sys/class/kfd/kfd/proc/41/vram_77", "4096\n");
    scratch_write("sys/class/kfd/kfd/proc/41/queues/0/gpuid", "78");
    scratch_write("sys/class/kfd/kfd/proc/42/vram_77", "8192\n");
    scratch_write("sys/class/kfd/kfd/proc/42/queues/0/gpuid", "77");
    scratch_write("sys/class/kfd/kfd/proc/42/queues/1/gpuid", "77");
    drm_list_users(&listing, 1);
    CHECK("queues", reading.lists_users && reading.user_count == 1);
    CHECK("queues", reading.users->pid == 42 && reading.users->bytes == 8192);
    inventory_free(inventory);
}

static void test_intel_through_fdinfo(void)
{
    enter_root();
    scratch_write("proc/9/fdinfo/3", "pos:\t0\nflags:\t0100002\n");
    scratch_write("proc/9/fdinfo/4",
                  "drm-driver:\ti915\ndrm-engine-copy:\t50 ns\ndrm-engine-compute:\t0 ns\n");
    scratch_write("proc/9/fdinfo/5", "drm-driver:\txe\ndrm-cycles-rcs:\t0\ndrm-cycles-ccs:\t812\n");
    CHECK("an old kernel", drm_was_used(9, 3) == UNKNOWN);
    CHECK("only opened", drm_was_used(9, 4) == 0);
    CHECK("used", drm_was_used(9, 5) == 1);
}

static void test_a_rank_numbers_the_gpus_that_are_hidden_from_it(void)
{
    static struct gpu_view view;

    enter_root();
    gpu_view_read(&view);
    CHECK("no GPU", !gpu_view_has_any(&view) && !view.has_nvidia);
    scratch_write("dev/dri/renderD129", "");
    scratch_write("sys/class/kfd/kfd/topology/nodes/0/gpu_id", "0\n");
    scratch_write("sys/class/kfd/kfd/topology/nodes/1/gpu_id", ""); /* reading it fails */
    scratch_write("sys/class/kfd/kfd/topology/nodes/2/gpu_id", "77\n");
    scratch_write("sys/class/kfd/kfd/topology/nodes/2/properties",
                  "location_id 49408\ndomain 1\ndrm_render_minor 129\nunique_id 16740072167079852401\n");
    gpu_view_read(&view);
    CHECK("one of two", view.render_files == 2 && view.kfd_count == 1 && view.kfd_nodes->number == 1);
    CHECK("one of two", view.kfd_nodes->location == 0xc100 && view.kfd_nodes->domain == 1
                            && view.kfd_nodes->unique_id == UINT64_C(16740072167079852401));
}

static struct node energy_after(struct energy *energy, int64_t seconds)
{
    struct node node = blank_node;

    counters_read_energy(energy, seconds * NS_PER_S);
    counters_describe_energy(energy, &node);
    return node;
}

static void test_energy(void)
{
    struct energy rapl = { 0 }, cray = { 0 }, for_root = { 0 };

    enter_root();
    scratch_write(RAPL "0/name", "package-0\n");
    scratch_write(RAPL "1/name", "psys\n");
    scratch_write(RAPL "2/name", "package-1\n");
    scratch_write(RAPL "0/max_energy_range_uj", "1000000\n");
    scratch_write(RAPL "0/energy_uj", "900000\n");
    scratch_write(RAPL "1/energy_uj", "1\n");
    energy_after(&for_root, 1);
    scratch_write(RAPL "2/energy_uj", "5000\n");
    CHECK("one reading", energy_after(&rapl, 1).cpu_energy_mj == UNKNOWN);
    CHECK("counters that stand still", energy_after(&rapl, 2).cpu_energy_mj == UNKNOWN);
    scratch_write(RAPL "0/energy_uj", "200000\n");
    scratch_write(RAPL "1/energy_uj", "70000000\n");
    scratch_write(RAPL "2/energy_uj", "25000\n");
    struct node node = energy_after(&rapl, 3);
    CHECK("one wraps",
          node.cpu_energy_mj == 320 && node.energy_ns == 2 * NS_PER_S && node.energy_mj == UNKNOWN);
    CHECK("one is unreadable", energy_after(&for_root, 3).cpu_energy_mj == UNKNOWN);
    scratch_write(RAPL "0/energy_uj", "300000\n");
    node = energy_after(&rapl, 500);
    CHECK("a long gap", node.cpu_energy_mj == 320 && node.energy_ns == 2 * NS_PER_S);

    scratch_write("sys/cray/pm_counters/cpu_energy", "300 J 1000000 us\n");
    scratch_write("sys/cray/pm_counters/energy", "1000 J 1000000 us\n");
    energy_after(&cray, 1);
    scratch_write("sys/cray/pm_counters/cpu_energy", "500 J 2000000 us\n");
    scratch_write("sys/cray/pm_counters/energy", "1900 J 2000000 us\n");
    node = energy_after(&cray, 2);
    CHECK("Cray", node.cpu_energy_mj == 200000 && node.energy_mj == 900000 && node.energy_ns == NS_PER_S);
}

static void test_totals_cover_only_what_was_read(void)
{
    static const int64_t counts[] = { 100, 130, UNKNOWN, 150, 5, 10 },
                         levels[] = { 9, 10, UNKNOWN, 70, 20, 30 };
    struct total count = { 0 }, level = { 0 };

    CHECK("nothing", total_sum(&count) == UNKNOWN && total_ns(&count) == UNKNOWN);
    for (size_t i = 0; i < COUNT(counts); i++) {
        total_count(&count, counts[i], 0, (int64_t)(i + 1) * NS_PER_S);
        total_integrate(&level, levels[i], (int64_t)(i + 1) * NS_PER_S);
    }
    total_integrate(&level, 1000, 60 * NS_PER_S);
    CHECK("a failure and a reset", total_sum(&count) == 55 && total_ns(&count) == 4 * NS_PER_S);
    CHECK("a failure and a hang", total_sum(&level) == 60 && total_ns(&level) == 3 * NS_PER_S);
}

static void test_two_monitors_of_one_host(void)
{
    struct gpu gpus[2][2];
    struct node nodes[3] = { blank_node, blank_node, blank_node };

    for (size_t i = 0; i < 2; i++) {
        for (size_t gpu = 0; gpu < 2; gpu++) {
            gpus[i][gpu] = blank_gpu;
            gpus[i][gpu].address = gpu ? "b" : "a";
            gpus[i][gpu].granted = gpu == i;
            gpus[i][gpu].unmeasured = gpu == i ? "its own" : "another's";
        }
        nodes[i + 1].gpus = gpus[i];
        nodes[i + 1].gpu_count = 2;
    }
    gpus[0][0].watched_ns = 5;
    nodes[2].energy_ns = nodes[2].cpu_energy_mj = 7;
    join_devices(nodes, &nodes[1]);
    join_devices(nodes, &nodes[2]);
    REQUIRE(nodes->gpu_count == 2);
    CHECK("joined",
          nodes->gpus[0].granted == 1 && nodes->gpus[1].granted == 1 && nodes->gpus[0].watched_ns == 5);
    CHECK_TEXT("joined", nodes->gpus[1].unmeasured, "its own");
    CHECK("joined", nodes->cpu_energy_mj == 7);
}

UNIT_MAIN(TEST(test_devices_are_found_by_address), TEST(test_each_kind_of_card_is_counted_where_mpi_shows),
          TEST(test_amd_through_sysfs), TEST(test_intel_through_fdinfo),
          TEST(test_a_rank_numbers_the_gpus_that_are_hidden_from_it), TEST(test_energy),
          TEST(test_totals_cover_only_what_was_read), TEST(test_two_monitors_of_one_host))
