/* What the network cards have moved, and the energy of the sockets and the node. */
#ifndef COLLECTOR_MONITOR_DEVICES_COUNTERS_H
#define COLLECTOR_MONITOR_DEVICES_COUNTERS_H

#include "collector/monitor/devices/inventory.h"

enum { MAX_ENERGY_ZONES = 32 };

/* Any number may be UNKNOWN. */
struct nic_reading {
    int64_t sent_bytes, received_bytes, up;
};

/* Start it zeroed. */
struct energy {
    bool is_open;
    size_t zone_count; /* of RAPL's packages; 0 where Cray's counters are read, or none */
    struct energy_zone {
        unsigned number;
        int64_t range_uj;
        struct total uj;
    } zones[MAX_ENERGY_ZONES];
    struct total cray_cpu_j, cray_node_j;
};

struct nic_reading counters_read_nic(const struct nic_device *nic);
void counters_read_energy(struct energy *energy, int64_t now_ns);
void counters_describe_energy(const struct energy *energy, struct node *node);

#endif
