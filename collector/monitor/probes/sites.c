#include "collector/monitor/probes/sites.h"

#include "collector/monitor/code/places.h"
#include "collector/monitor/member.h"

#include <string.h>
#include <sys/param.h>

/* Paths can be added while a run is being assembled. Those past LATE_PATHS wait for the next one. */
enum { MAX_PATHS = 8192, HASH_SLOTS = 2 * MAX_PATHS, LATE_PATHS = MAX_SITES };

/* The work that leads up to a site makes it worth a row too, though less so than its own time. */
enum { WORK_DISCOUNT = 8 };

struct path_key {
    uint16_t call, depth;
    place_id places[1 + MAX_PATH_FRAMES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node_path {
    struct path_key key;
    uint16_t index; /* the writer's own: 1 + its index in the run, or 0 */
    uint64_t weight;
} paths[MAX_PATHS + 1];
static path_id slots[HASH_SLOTS];
static size_t path_count;

static size_t room_in_run; /* the writer's own */

static path_id intern(const struct path_key *key)
{
    uint64_t hash = key->call;
    path_id id;

    for (size_t i = 0; i < key->depth; i++)
        hash = (hash + key->places[i]) * UINT64_C(0x9e3779b97f4a7c15);
    pthread_mutex_lock(&lock);
    size_t slot = (hash >> 32) % HASH_SLOTS;
    while ((id = slots[slot]) != NO_PATH && memcmp(&paths[id].key, key, sizeof *key) != 0)
        slot = (slot + 1) % HASH_SLOTS;
    if (!id && path_count < MAX_PATHS) {
        id = slots[slot] = (path_id)++path_count;
        paths[id].key = *key;
    }
    pthread_mutex_unlock(&lock);
    return id;
}

/* A path ends below the first address that has no place. */
static path_id path_of(struct member *member, const struct site *site, uint16_t call)
{
    const size_t first = MIN(LOAD(site->first), MAX_SITE_FRAMES);
    const size_t depth = MIN(MIN(LOAD(site->depth), MAX_PATH_FRAMES), MAX_SITE_FRAMES - first);
    const struct site_frame *frames = member->block->sites.frames + first;
    struct path_key key = { .call = call };

    for (size_t i = 0; i <= depth; i++, key.depth++) {
        const uint64_t address = i ? frames[i - 1].returns_to : site->caller;

        if ((key.places[i] = place_of_call(member, address & CODE_ADDRESS_MASK)) == NO_PLACE)
            break;
    }
    return intern(&key);
}

size_t sites_in_use(const struct site_table *table)
{
    const size_t count = ACQUIRE(table->site_count);

    return MIN(count + 1, MAX_SITES);
}

static void weigh_paths(const struct member *member)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 1; i <= member->sites.settled; i++) {
        const struct site *site = &member->block->sites.sites[i];
        const uint64_t ticks = LOAD(site->ticks), work = LOAD(site->span_ticks) / WORK_DISCOUNT;
        uint64_t *weight = &paths[member->sites.of_site[i]].weight;

        *weight = MAX(*weight, MAX(ticks, work));
    }
    pthread_mutex_unlock(&lock);
}

void sites_sample(struct member *member, enum depth depth)
{
    const struct site_table *table = &member->block->sites;
    struct site_paths *own = &member->sites;

    for (const size_t count = sites_in_use(table); own->settled + 1 < count; own->settled++) {
        const struct site *site = &table->sites[own->settled + 1];
        const uint16_t call = ACQUIRE(site->call);

        if (call == CALL_NONE)
            break; /* a thread is still filling it in */
        if (call < CALL_Init)
            own->of_site[own->settled + 1] = path_of(member, site, call);
    }
    if (depth == DEPTH_FULL)
        weigh_paths(member);
}

uint64_t path_weight(path_id id)
{
    pthread_mutex_lock(&lock);
    const uint64_t weight = paths[id].weight;
    pthread_mutex_unlock(&lock);
    return weight;
}

bool paths_begin_run(struct run *run)
{
    pthread_mutex_lock(&lock);
    for (size_t id = 1; id <= path_count; id++)
        paths[id].index = 0;
    room_in_run = path_count + LATE_PATHS;
    pthread_mutex_unlock(&lock);
    run->call_path_count = 0;
    run->call_paths = run_alloc(run, room_in_run, sizeof *run->call_paths);
    return run->call_paths != NULL;
}

static void add_to_run(struct run *run, struct node_path *path)
{
    const struct path_key *key = &path->key;
    struct series places = { run_alloc(run, key->depth, sizeof *places.values), 0 };

    for (int64_t index; places.values && places.count < key->depth; places.count++) {
        if ((index = place_index(run, key->places[places.count])) == UNKNOWN)
            break;
        places.values[places.count] = (uint32_t)index;
    }
    run->call_paths[run->call_path_count++] = (struct call_path){ call_name(key->call), places };
    path->index = (uint16_t)run->call_path_count;
}

int64_t path_index(struct run *run, path_id id)
{
    if (!id || !run->call_paths)
        return UNKNOWN;
    if (!paths[id].index && run->call_path_count < room_in_run)
        add_to_run(run, &paths[id]);
    return paths[id].index ? paths[id].index - 1 : UNKNOWN;
}
