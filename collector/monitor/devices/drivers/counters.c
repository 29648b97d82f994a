#include "collector/monitor/devices/drivers/counters.h"

#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <string.h>

#define RAPL_ZONE "/sys/class/powercap/intel-rapl:%x" /* AMD's CPUs use this name too */
#define PORTS "/sys/class/infiniband/%s/ports/*/%s"

/* After a longer gap, a package's counter may have wrapped more than once. */
#define LONGEST_WRAP_NS (60 * NS_PER_S)

enum { PORT_ACTIVE = 4, BYTES_PER_PORT_COUNT = 4 };

/* The sum over a card's ports. A counter of 32 bits stops at its top. */
static int64_t port_sum(const struct nic_device *nic, const char *name, int64_t unit)
{
    char path[DEVICE_PATH_BYTES];
    glob_t files;
    int64_t sum = device_files(device_path(path, PORTS, nic->row.name, name), &files) ? 0 : UNKNOWN;

    for (size_t i = 0; i < files.gl_pathc && sum != UNKNOWN; i++) {
        const int64_t count = device_number(files.gl_pathv[i]);
        sum = count == UNKNOWN || count == UINT32_MAX || count > (RUN_MAX_AMOUNT - sum) / unit
                  ? UNKNOWN
                  : sum + count * unit;
    }
    globfree(&files);
    return sum;
}

static int64_t has_active_port(const struct nic_device *nic)
{
    char path[DEVICE_PATH_BYTES];
    glob_t files;
    int64_t up = device_files(device_path(path, PORTS, nic->row.name, "state"), &files) ? 0 : UNKNOWN;

    for (size_t i = 0; i < files.gl_pathc; i++)
        up = up || device_number(files.gl_pathv[i]) == PORT_ACTIVE;
    globfree(&files);
    return up;
}

static struct nic_reading read_verbs(const struct nic_device *nic)
{
    struct nic_reading reading = { port_sum(nic, "counters/port_xmit_data", BYTES_PER_PORT_COUNT),
                                   port_sum(nic, "counters/port_rcv_data", BYTES_PER_PORT_COUNT),
                                   has_active_port(nic) };

    if (reading.sent_bytes == UNKNOWN) { /* Amazon's EFA */
        reading.sent_bytes = port_sum(nic, "hw_counters/tx_bytes", 1);
        reading.received_bytes = port_sum(nic, "hw_counters/rx_bytes", 1);
    }
    return reading;
}

/* An interface counts only what passes through the kernel, which leaves out MPI on the faster kinds. */
struct nic_reading counters_read_nic(const struct nic_device *nic)
{
    struct nic_reading reading = { UNKNOWN, UNKNOWN, UNKNOWN };
    const char *address = nic->row.address, *interface = nic->interface;
    char path[DEVICE_PATH_BYTES], state[32] = "";

    if (nic->row.kind == NIC_INFINIBAND)
        return nic->row.name ? read_verbs(nic) : reading;
    if (interface && read_text(device_path(path, "/sys/class/net/%s/operstate", interface), state, sizeof state)
        && strcmp(state, "unknown\n") != 0)
        reading.up = strcmp(state, "up\n") == 0;
    if (nic->row.kind == NIC_SLINGSHOT) {
        reading.sent_bytes =
            device_number(device_path(path, PCI_DEVICE "/telemetry/hni_sts_tx_ok_octets", address));
        reading.received_bytes =
            device_number(device_path(path, PCI_DEVICE "/telemetry/hni_sts_rx_ok_octets", address));
    } else if (interface) {
        reading.sent_bytes =
            device_number(device_path(path, "/sys/class/net/%s/statistics/tx_bytes", interface));
        reading.received_bytes =
            device_number(device_path(path, "/sys/class/net/%s/statistics/rx_bytes", interface));
    }
    return reading;
}

/* The other zones are parts of a package, or hold all of them. Since Linux 5.10 only root may read them,
 * unless the site allows more. */
static void find_packages(struct energy *energy)
{
    char path[DEVICE_PATH_BYTES], name[32];

    for (unsigned zone = 0;
         zone < MAX_ENERGY_ZONES && read_text(device_path(path, RAPL_ZONE "/name", zone), name, sizeof name);
         zone++)
        if (strncmp(name, "package", 7) == 0)
            energy->zones[energy->zone_count++] = (struct energy_zone){
                .number = zone,
                .range_uj = device_number(device_path(path, RAPL_ZONE "/max_energy_range_uj", zone))
            };
}

void counters_read_energy(struct energy *energy, int64_t now_ns)
{
    char path[DEVICE_PATH_BYTES];
    const int64_t cpu_j = device_number(device_path(path, "/sys/cray/pm_counters/cpu_energy"));

    total_count(&energy->cray_cpu_j, cpu_j, 0, now_ns);
    total_count(&energy->cray_node_j, device_number(device_path(path, "/sys/cray/pm_counters/energy")), 0,
                now_ns);
    if (!energy->is_open && cpu_j == UNKNOWN)
        find_packages(energy);
    energy->is_open = true;
    for (struct energy_zone *zone = energy->zones; zone < energy->zones + energy->zone_count; zone++) {
        if (now_ns - zone->uj.last_ns > LONGEST_WRAP_NS)
            zone->uj.last_ns = 0;
        total_count(&zone->uj, device_number(device_path(path, RAPL_ZONE "/energy_uj", zone->number)),
                    zone->range_uj, now_ns);
    }
}

static int64_t cray_mj(const struct total *joules, int64_t ns)
{
    return joules->ns == ns && joules->sum ? within(joules->sum, 0, RUN_MAX_AMOUNT / 1000) * 1000 : UNKNOWN;
}

/* Figures of different times are not put side by side. A counter that stands still, as in a virtual machine,
 * has measured nothing. */
void counters_describe_energy(const struct energy *energy, struct node *node)
{
    const int64_t ns = energy->cray_node_j.ns ? energy->cray_node_j.ns
                       : energy->zone_count   ? energy->zones->uj.ns
                                              : energy->cray_cpu_j.ns;
    int64_t uj = energy->zone_count ? 0 : UNKNOWN;

    for (const struct energy_zone *zone = energy->zones; zone < energy->zones + energy->zone_count; zone++)
        uj = uj == UNKNOWN || zone->uj.ns != ns || !zone->uj.sum
                 ? UNKNOWN
                 : within(zone->uj.sum, 0, RUN_MAX_AMOUNT - uj) + uj;
    node->cpu_energy_mj = uj != UNKNOWN ? uj / 1000 : cray_mj(&energy->cray_cpu_j, ns);
    node->energy_mj = cray_mj(&energy->cray_node_j, ns);
    node->energy_ns = node->cpu_energy_mj != UNKNOWN || node->energy_mj != UNKNOWN ? ns : UNKNOWN;
}
