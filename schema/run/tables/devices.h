/* A node's GPUs and network cards, and which of them each process had. The rows are written as in tables.h.
 *
 * A process names devices by their positions among its node's rows, in a list such as '0-1,3'. An empty list
 * means none, and NULL means that it could not be told. */
#ifndef SCHEMA_RUN_TABLES_DEVICES_H
#define SCHEMA_RUN_TABLES_DEVICES_H

#include "schema/run/types.h"

#define RUN_MAX_DEVICES 64 /* of one kind, per node */

enum gpu_vendor { GPU_NVIDIA, GPU_AMD, GPU_INTEL, GPU_UNKNOWN };
enum nic_kind { NIC_ETHERNET, NIC_INFINIBAND, NIC_SLINGSHOT, NIC_OTHER };
extern const char *const gpu_vendor_names[];
extern const char *const nic_kind_names[];

/* clang-format off */
#define DEVICE_NODE_TABLES(X)                                                                                \
    X(gpus, gpu, GPU_COLUMNS, NO_ID, RUN_MAX_DEVICES, 2,                                                     \
      "all of a node's GPUs, by PCI address; their use is the whole device's, whoever caused it")            \
    X(nics, nic, NIC_COLUMNS, NO_ID, RUN_MAX_DEVICES, 2,                                                     \
      "a node's network cards, by PCI address; their traffic is the whole card's, whoever caused it")

#define DEVICE_NODE_COLUMNS(X)                                                                               \
    X(energy_ns, NUMBER, RUN_MAX_NS, 2, "the time that the next two cover")                                  \
    X(cpu_energy_mj, NUMBER, RUN_MAX_AMOUNT, 2, "millijoules that all its sockets took, for any job")        \
    X(energy_mj, NUMBER, RUN_MAX_AMOUNT, 2, "millijoules that the whole node took, with its GPUs")

#define DEVICE_PROCESS_COLUMNS(X)                                                                            \
    X(visible_gpus, TEXT, RUN_MAX_TEXT, 2,                                                                   \
      "the GPUs that its variables and cgroup let it see: positions among its node's gpus, as in '0-1,3'")   \
    X(gpu_selector, TEXT, RUN_MAX_TEXT, 2,                                                                   \
      "the last variable that chose them, or else 'cgroup'; NULL if nothing did")                            \
    X(used_gpus, TEXT, RUN_MAX_TEXT, 2,                                                                      \
      "likewise, those on which it or a descendant was seen to have a context; empty if on none")            \
    X(main_gpu, NUMBER, RUN_MAX_DEVICES - 1, 2, "the only one of those, or where it held clearly the most")  \
    X(gpu_memory_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "the most that it was seen to hold on them together")     \
    X(used_nics, TEXT, RUN_MAX_TEXT, 2,                                                                      \
      "positions among its node's nics of those that it held open; NULL if none, as TCP does not show")

#define DEVICE_PLACE_COLUMNS(X)                                                                              \
    X(address, REQUIRED_TEXT, RUN_MAX_TEXT, 2, "such as '0000:3b:00.0'; a log may give the bus alone, or ''")\
    X(model, TEXT, RUN_MAX_TEXT, 2, "as its driver or hwloc names it")                                       \
    X(numa, NUMBER, MAX_CPUS - 1, 2, "the domain that it is near, as in cpus; NULL if no single one")        \
    X(cpus, TEXT, RUN_MAX_TEXT, 2, "the CPUs that it is near: all of them, if none is nearer than another")

#define GPU_COLUMNS(X)                                                                                       \
    DEVICE_PLACE_COLUMNS(X)                                                                                  \
    X(vendor, WORD, gpu_vendor, 2, "who made it")                                                            \
    X(number, NUMBER, INT32_MAX, 2,                                                                          \
      "what selects it in its vendor's variable, where no cgroup hides any GPU; NULL if that is ambiguous")  \
    X(granted, NUMBER, 1, 2, "1 if a scheduler or a cgroup gave it to the job; NULL if none had a say")      \
    X(partitioned, NUMBER, 1, 2, "1 if it is split into instances, as by MIG, which jobs get one by one")    \
    X(memory_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "all that it has")                                            \
    X(peak_memory_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "the most that was seen in use")                         \
    X(watched_ns, NUMBER, RUN_MAX_NS, 2, "the time for which its utilization is known, while ranks lived")   \
    X(busy_ns, NUMBER, RUN_MAX_NS, 2, "of watched_ns: it was running a kernel, however small")               \
    X(energy_ns, NUMBER, RUN_MAX_NS, 2, "the time that energy_mj covers")                                    \
    X(energy_mj, NUMBER, RUN_MAX_AMOUNT, 2, "millijoules that it took")                                      \
    X(other_users, NUMBER, 1, 2, "1 if a process that is no rank's was seen on it, as far as pids tell")     \
    X(unmeasured, TEXT, RUN_MAX_TEXT, 2, "why some or all of its use is unknown; NULL if none is")

#define NIC_COLUMNS(X)                                                                                       \
    DEVICE_PLACE_COLUMNS(X)                                                                                  \
    X(kind, WORD, nic_kind, 2, "'infiniband' is any card with verbs, RoCE too")                              \
    X(name, TEXT, RUN_MAX_TEXT, 2, "as MPI libraries select it, such as 'mlx5_0', 'cxi0' or 'eth0'")         \
    X(up, NUMBER, 1, 2, "1 if one of its ports had a link")                                                  \
    X(sent_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "while ranks lived, less the first second of a job with no GPU")\
    X(received_bytes, NUMBER, RUN_MAX_AMOUNT, 2, "likewise")

struct gpu { GPU_COLUMNS(AS_FIELD) };
struct nic { NIC_COLUMNS(AS_FIELD) };
/* clang-format on */

#endif
