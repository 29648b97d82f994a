#include "analyzer/placement/extent.h"

#include "base/memory.h"

/* Nothing here is ever cleared: a position is checked against the hardware, and a visit against `visit`. */
struct cpu_map {
    const struct topology *hardware;
    size_t positions[MAX_CPUS];
    size_t visit, core_visits[MAX_CPUS], numa_visits[MAX_CPUS];
};

static size_t slot(int64_t number)
{
    return (size_t)number % MAX_CPUS;
}

struct cpu_map *cpu_map_new(void)
{
    return must_calloc(1, sizeof(struct cpu_map));
}

void cpu_map_use(struct cpu_map *map, const struct topology *hardware)
{
    if (hardware && hardware != map->hardware)
        for (size_t i = 0; i < hardware->cpu_count; i++)
            map->positions[slot(hardware->cpus[i].cpu)] = i;
    map->hardware = hardware;
}

int64_t cpu_map_position(const struct cpu_map *map, int cpu)
{
    size_t position = map->positions[slot(cpu)];
    bool found =
        map->hardware && position < map->hardware->cpu_count && map->hardware->cpus[position].cpu == cpu;

    return found ? (int64_t)position : UNKNOWN;
}

static bool first_visit(size_t *last, size_t visit)
{
    bool first = *last != visit;

    *last = visit;
    return first;
}

struct extent cpu_map_extent(struct cpu_map *map, hwloc_const_bitmap_t mask)
{
    struct extent extent = { 0 };

    map->visit++;
    for (int cpu = hwloc_bitmap_first(mask); cpu >= 0; cpu = hwloc_bitmap_next(mask, cpu)) {
        int64_t position = cpu_map_position(map, cpu);

        if (position == UNKNOWN) {
            extent.foreign++;
            continue;
        }
        const struct cpu *found = &map->hardware->cpus[position];

        extent.cpus++;
        extent.cores += first_visit(&map->core_visits[slot(found->core)], map->visit);
        extent.numa += first_visit(&map->numa_visits[slot(found->numa)], map->visit);
    }
    return extent;
}
