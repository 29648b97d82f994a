#include "schema/run/hardware.h"

static int64_t index_above(hwloc_topology_t loaded, hwloc_obj_type_t type, hwloc_obj_t pu, int64_t otherwise)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(loaded, type, pu);
    return above ? above->logical_index : otherwise;
}

/* NUMA nodes hang beside the tree. The first that covers a CPU is its ordinary memory. */
static int64_t numa_index(hwloc_topology_t loaded, hwloc_obj_t pu)
{
    hwloc_obj_t numa =
        hwloc_get_next_obj_covering_cpuset_by_type(loaded, pu->cpuset, HWLOC_OBJ_NUMANODE, NULL);
    return numa ? numa->logical_index : 0;
}

int64_t hardware_numa_of(hwloc_topology_t loaded, hwloc_const_cpuset_t cpus)
{
    hwloc_obj_t numa = hwloc_get_next_obj_covering_cpuset_by_type(loaded, cpus, HWLOC_OBJ_NUMANODE, NULL);

    return numa && hwloc_bitmap_isincluded(cpus, numa->cpuset) ? (int64_t)numa->logical_index : UNKNOWN;
}

int hardware_describe(struct run *run, hwloc_topology_t loaded, struct topology *out)
{
    char *xml = NULL;
    int length = 0;

    out->cpu_count = (size_t)hwloc_get_nbobjs_by_type(loaded, HWLOC_OBJ_PU);
    out->cpus = run_alloc(run, out->cpu_count, sizeof *out->cpus);
    if (!out->cpus || hwloc_topology_export_xmlbuffer(loaded, &xml, &length, 0) < 0)
        return -1;
    out->xml = run_text(run, xml);
    hwloc_free_xmlbuffer(loaded, xml);

    for (unsigned i = 0; i < out->cpu_count; i++) {
        hwloc_obj_t pu = hwloc_get_obj_by_type(loaded, HWLOC_OBJ_PU, i);
        out->cpus[i] = (struct cpu){ .cpu = pu->os_index,
                                     .core = index_above(loaded, HWLOC_OBJ_CORE, pu, i),
                                     .numa = numa_index(loaded, pu),
                                     .socket = index_above(loaded, HWLOC_OBJ_PACKAGE, pu, 0) };
    }
    return out->xml ? 0 : -1;
}
