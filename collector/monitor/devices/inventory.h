/* The node's GPUs and network cards, and what is known of them so far. A set of devices is a bit per
 * position.
 */
#ifndef COLLECTOR_MONITOR_DEVICES_INVENTORY_H
#define COLLECTOR_MONITOR_DEVICES_INVENTORY_H

#include "collector/shared/gpus.h"
#include "schema/run/hardware.h"

#include <glob.h>

#define PCI_DEVICE "/sys/bus/pci/devices/%s"
#define BIT(position) (UINT64_C(1) << (position))

enum { UUID_BYTES = 96, MAX_INSTANCES = 8, REASON_BYTES = 160 };

/* The growth of a counter, or the integral of a level, over the time for which it could be read. */
struct total {
    int64_t sum, ns;
    int64_t last, last_ns; /* the reading that the next continues from; last_ns is 0 if there is none */
};

struct gpu_device {
    struct gpu row;                     /* without the totals, the grant and the reason */
    unsigned domain, location, product; /* location is its bus, device and function as 16 bits */
    int64_t file;                       /* its bit in a gpu_view; UNKNOWN if no driver has it */
    unsigned tiles;                     /* of an Intel GPU */
    char uuid[UUID_BYTES], instances[MAX_INSTANCES][UUID_BYTES]; /* NVIDIA's; empty if unknown */
    struct total busy, counted_mj, summed_mj; /* energy by its counter, or from its power */
    bool was_read;
    char reason[REASON_BYTES]; /* the first for which a figure was missing */
};

struct nic_device {
    struct nic row;
    const char *interface; /* in /sys/class/net, or NULL */
    int64_t file;          /* N of /dev/infiniband/uverbsN or /dev/cxiN, or UNKNOWN */
    struct total sent, received;
};

struct inventory {
    struct run *texts; /* owns what the rows point to */
    size_t gpu_count, nic_count;
    struct gpu_device gpus[RUN_MAX_DEVICES];
    struct nic_device nics[RUN_MAX_DEVICES];
};

/* It is slow, as hwloc reads every PCI device. NULL if that fails. */
struct inventory *inventory_read(void);
void inventory_free(struct inventory *inventory); /* NULL is fine */

uint64_t inventory_gpus_of(const struct inventory *inventory, enum gpu_vendor vendor);
/* The position of the GPU that is or holds this node, or UNKNOWN. */
int64_t inventory_find_kfd(const struct inventory *inventory, const struct kfd_node *node);

/* The number that a file starts with, or UNKNOWN. With a pattern, it is that of the first file to match. */
int64_t device_number(const char *pattern);
/* Returns how many files match. Free `found` with globfree() in any case. */
size_t device_files(const char *pattern, glob_t *found);

/* A value may be UNKNOWN. A counter that falls has wrapped at `range`, or was reset if that is 0.
 */
void total_count(struct total *total, int64_t value, int64_t range, int64_t now_ns);
/* Adds `per_s` for each second since the last reading. */
void total_integrate(struct total *total, int64_t per_s, int64_t now_ns);
int64_t total_sum(const struct total *total); /* UNKNOWN if it covers no time */
int64_t total_ns(const struct total *total);  /* likewise */

#endif
