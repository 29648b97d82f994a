#include "tests/support/synthetic_devices.h"

#include "analyzer/devices/nearness.h"
#include "launchers/common/words.h"
#include "tests/support/samples.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IDLE_WATTS 50
#define BUSY_WATTS 300
#define CPU_WATTS 200
#define DRIVER "/usr/lib64/libcuda.so.550.54.15"

static int domain_count(const struct run *run)
{
    return (int)run->topologies->cpus[run->topologies->cpu_count - 1].numa + 1;
}

static const char *cpus_of_domain(struct run *run, int numa)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

    for (size_t i = 0; i < run->topologies->cpu_count; i++)
        if (run->topologies->cpus[i].numa == numa)
            hwloc_bitmap_set(cpus, (unsigned)run->topologies->cpus[i].cpu);
    char *list = cpulist_format(cpus);
    const char *copy = synthetic_text(run, "%s", list);

    free(list);
    hwloc_bitmap_free(cpus);
    return copy;
}

static void *copy_of(struct run *run, const void *items, size_t count, size_t size)
{
    return memcpy(synthetic_alloc(run, count, size), items, count * size);
}

void synthetic_use_gpus(struct run *run, int64_t rank, const char *visible, const char *used)
{
    struct process *p = synthetic_rank(run, rank);
    device_set set = 0;

    p->visible_gpus = visible;
    p->used_gpus = used;
    set_read(used, RUN_MAX_DEVICES, &set);
    p->main_gpu = set_count(set) == 1 ? (int64_t)set_first(set) : UNKNOWN;
    p->gpu_memory_bytes = used ? (int64_t)set_count(set) * 2 * SYNTHETIC_GIB : UNKNOWN;
}

void synthetic_settle_gpus(struct run *run, double busy)
{
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const int64_t span_ns = run->processes[node->processes[0]].end_ns;
        int64_t ranks[RUN_MAX_DEVICES] = { 0 };

        for (size_t i = 0; i < node->process_count; i++) {
            device_set used = 0;

            set_read(run->processes[node->processes[i]].used_gpus, node->gpu_count, &used);
            EACH_DEVICE (gpu, used)
                ranks[gpu]++;
        }
        for (size_t i = 0; i < node->gpu_count; i++) {
            struct gpu *gpu = &node->gpus[i];

            gpu->watched_ns = gpu->energy_ns = span_ns;
            gpu->busy_ns = ranks[i] ? llround(busy * (double)span_ns) : 0;
            gpu->peak_memory_bytes = ranks[i] < 20 ? ranks[i] * 2 * SYNTHETIC_GIB : gpu->memory_bytes;
            gpu->energy_mj = (IDLE_WATTS * (span_ns - gpu->busy_ns) + BUSY_WATTS * gpu->busy_ns) / NS_PER_MS;
        }
        node->energy_ns = span_ns;
        node->cpu_energy_mj = CPU_WATTS * span_ns / NS_PER_MS;
    }
}

void synthetic_gpus(struct run *run, struct synthetic_gpus shape)
{
    const size_t count = shape.count ? shape.count : 4;
    const char *all = count > 1 ? synthetic_text(run, "0-%zu", count - 1) : "0", *names[RUN_MAX_DEVICES];
    struct gpu gpus[RUN_MAX_DEVICES];

    REQUIRE(count <= RUN_MAX_DEVICES);
    for (size_t i = 0; i < count; i++) {
        gpus[i] = blank_gpu;
        gpus[i].address = synthetic_text(run, "0000:%02zx:00.0", 0x10 + 2 * i);
        gpus[i].vendor = shape.vendor;
        gpus[i].model = shape.vendor == GPU_NVIDIA ? "NVIDIA A100" : "AMD Instinct MI250X";
        gpus[i].numa = shape.numa ? shape.numa[i] : (int64_t)i * domain_count(run) / (int64_t)count;
        gpus[i].cpus = cpus_of_domain(run, (int)gpus[i].numa);
        gpus[i].number = (int64_t)i;
        gpus[i].granted = 1;
        gpus[i].partitioned = gpus[i].other_users = 0;
        gpus[i].memory_bytes = 40 * SYNTHETIC_GIB;
        names[i] = synthetic_text(run, "%zu", i);
    }
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        node->gpus = copy_of(run, gpus, count, sizeof *gpus);
        node->gpu_count = count;
        node->scheduler_gpus = node->scheduler_cpus == UNKNOWN ? UNKNOWN : (int64_t)count;
        for (size_t i = 0; i < node->process_count; i++)
            synthetic_use_gpus(run, run->processes[node->processes[i]].rank, all,
                               names[node->process_count > count ? i * count / node->process_count : i]);
    }
    synthetic_settle_gpus(run, shape.busy > 0 ? shape.busy : 0.8);
}

void synthetic_spin_for_gpu(struct run *run, int64_t rank, double seconds)
{
    const double useful_s = (double)process_useful_ns(synthetic_rank(run, rank)) / 1e9;
    int64_t driver = (int64_t)run->code_place_count - 1;

    if (driver < 0 || strcmp(run->modules[run->code_places[driver].module].path, DRIVER) != 0)
        driver = samples_function(run, DRIVER, NULL, NULL, 0);
    samples_add(run, rank, PROFILE_MAIN, driver, seconds);
    samples_add(run, rank, PROFILE_MAIN, UNKNOWN, useful_s - seconds);
}

void synthetic_nics(struct run *run, enum nic_kind kind, size_t count, const int *numa)
{
    struct cpulists *lists = cpulists_new();
    struct nic nics[RUN_MAX_DEVICES];
    const char *names[RUN_MAX_DEVICES];

    for (size_t i = 0; i < count; i++) {
        nics[i] = blank_nic;
        nics[i].address = synthetic_text(run, "0000:%02zx:00.0", 0xa0 + i);
        nics[i].kind = kind;
        nics[i].name = synthetic_text(run, kind == NIC_SLINGSHOT ? "cxi%zu" : "mlx5_%zu", i);
        nics[i].numa = numa[i];
        nics[i].cpus = cpus_of_domain(run, numa[i]);
        nics[i].up = 1;
        names[i] = synthetic_text(run, "%zu", i);
    }
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        node->nics = copy_of(run, nics, count, sizeof *nics);
        node->nic_count = count;

        const struct nearness near = nearness_of_nics(run, node, lists);
        for (size_t i = 0; i < node->process_count; i++) {
            struct process *p = &run->processes[node->processes[i]];
            const device_set close = near_devices(&near, p, set_of_all(count));

            p->used_nics = names[close ? set_first(close) : 0];
        }
    }
    cpulists_free(lists);
}

static void partition(struct run *run)
{
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        node->scheduler_gpus = (int64_t)node->process_count;
        for (struct gpu *gpu = node->gpus; gpu < node->gpus + node->gpu_count; gpu++) {
            gpu->partitioned = 1;
            gpu->number = gpu->watched_ns = gpu->busy_ns = UNKNOWN;
            gpu->unmeasured = "NVML gives no utilization under MIG";
        }
    }
}

bool synthetic_gpu_job(struct run *run, size_t gpus_per_node, const char *how)
{
    const bool idle = strcmp(how, "idle") == 0;

    if (!word_is_one_of(how, "even piled far idle mig") || gpus_per_node > RUN_MAX_DEVICES)
        return false;
    synthetic_gpus(run, (struct synthetic_gpus){ .count = gpus_per_node });
    synthetic_nics(run, NIC_INFINIBAND, domain_count(run) > 1 ? 2 : 1, (int[]){ 0, domain_count(run) - 1 });
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (idle || strcmp(how, "piled") == 0)
            synthetic_use_gpus(run, p->rank, p->visible_gpus, idle ? "" : "0");
        else if (strcmp(how, "far") == 0)
            synthetic_use_gpus(run, p->rank, p->visible_gpus,
                               synthetic_text(run, "%zu", gpus_per_node - 1 - (size_t)p->main_gpu));
        if (!idle && !p->profile_count)
            synthetic_spin_for_gpu(run, p->rank, 0.8 * (double)process_useful_ns(p) / 1e9);
    }
    synthetic_settle_gpus(run, 0.8);
    if (strcmp(how, "mig") == 0)
        partition(run);
    return true;
}
