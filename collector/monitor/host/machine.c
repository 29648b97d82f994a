#include "collector/monitor/host/machine.h"

#include "collector/monitor/host/slurm.h"
#include "schema/parts/liveness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

const char *machine_cpu_list(struct run *run, hwloc_const_bitmap_t cpus)
{
    char *list = NULL;

    if (hwloc_bitmap_iszero(cpus) || hwloc_bitmap_list_asprintf(&list, cpus) < 0)
        return NULL;
    const char *kept = run_text(run, list);
    free(list);
    return kept;
}

/* Names and serial numbers would keep nodes with the same hardware from sharing one topology. */
static void drop_host_details(hwloc_topology_t topology)
{
    hwloc_obj_t root = hwloc_get_root_obj(topology);

    for (struct hwloc_info_s *info = root->infos; info < root->infos + root->infos_count; info++)
        if (strcmp(info->name, "HostName") == 0 || strcmp(info->name, "ProcessName") == 0
            || strstr(info->name, "Cgroup") || strstr(info->name, "Serial") || strstr(info->name, "UUID")
            || strstr(info->name, "AssetTag"))
            info->value[0] = '\0';
}

hwloc_topology_t machine_load_topology(enum hwloc_type_filter_e devices)
{
    hwloc_topology_t topology;

    if (hwloc_topology_init(&topology) < 0)
        return NULL;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_io_types_filter(topology, devices);
    /* This back end visits every CPU, and would disturb the ranks that run there. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* These start the GPUs' runtimes, and a site may have built them into the library. */
    for (const char *const *name =
             (const char *const[]){ "cuda", "nvml", "rsmi", "levelzero", "opencl", "gl", NULL };
         *name && devices != HWLOC_TYPE_FILTER_KEEP_NONE; name++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, *name);
    if (hwloc_topology_load(topology) == 0
        && hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(topology)) < MAX_CPUS)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

static void describe_hardware(struct run *run, struct node *node)
{
    run->topologies = run_alloc(run, 1, sizeof *run->topologies);
    hwloc_topology_t topology = run->topologies ? machine_load_topology(HWLOC_TYPE_FILTER_KEEP_NONE) : NULL;
    if (!topology)
        return;
    drop_host_details(topology);
    node->cpuset = machine_cpu_list(run, hwloc_topology_get_allowed_cpuset(topology));
    if (hardware_describe(run, topology, run->topologies) == 0) {
        run->topology_count = 1;
        node->topology = 0;
    }
    hwloc_topology_destroy(topology);
}

void machine_prepare(void)
{
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1); /* plug-ins would double the time, and load GPU drivers */
    setenv("HWLOC_HIDE_ERRORS", "2", 1);
}

int machine_describe(struct run *run, const char *directory)
{
    struct node *node = run_alloc(run, 1, sizeof *node);
    char pid_space[PID_SPACE_BYTES];
    struct utsname host;
    struct sysinfo system;
    struct statvfs disk;

    if (!node)
        return -1;
    *node = blank_node;
    run->nodes = node;
    run->node_count = 1;
    uname(&host);
    node->host = run_text(run, host.nodename);
    pid_space_here(pid_space);
    node->pid_space = pid_space[0] ? run_text(run, pid_space) : NULL;
    if (sysinfo(&system) == 0)
        node->memory_bytes = (int64_t)(system.totalram * system.mem_unit);
    /* Some file systems answer with zeros, or with exabytes, for "no idea". */
    if (statvfs(directory, &disk) == 0 && disk.f_frsize && disk.f_blocks && disk.f_bavail <= disk.f_blocks
        && disk.f_blocks < (uint64_t)RUN_MAX_AMOUNT / disk.f_frsize) {
        node->disk_bytes = (int64_t)(disk.f_blocks * disk.f_frsize);
        node->disk_free_bytes = (int64_t)(disk.f_bavail * disk.f_frsize);
    }
    describe_hardware(run, node);
    slurm_describe(node, host.nodename);
    return node->host ? 0 : -1;
}
