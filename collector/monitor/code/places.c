#include "collector/monitor/code/place_table.h"
#include "collector/monitor/member.h"

#include <string.h>

/* Places can be added while a run is being assembled. Those past this many wait for the next one. */
enum { LATE_PLACES = 1024, HASH_SLOTS = 2 * MAX_PLACES, RECENT_FUNCTIONS = 2048, RECENT_GRAIN_BYTES = 128 };

struct place_table place_table; /* a mutex of zeros is unlocked, and the table stays out of the executable */

/* Under the table's lock. */
static place_id slots[HASH_SLOTS];
static struct recent_function {
    uint32_t size;
    place_id id;
} recent[RECENT_FUNCTIONS];

/* The writer's own. */
static uint16_t module_indexes[MAX_MODULES]; /* as node_place.index */
static size_t room_for_places, room_for_modules;

static size_t hash(const struct node_module *module, uint64_t address)
{
    return ((address + (module->number << 40)) * UINT64_C(0x9e3779b97f4a7c15)) >> 40;
}

static place_id intern(const struct node_module *module, int64_t address, enum place_kind kind)
{
    place_id id;

    pthread_mutex_lock(&place_table.lock);
    size_t slot = hash(module, (uint64_t)address) % HASH_SLOTS;
    for (; (id = slots[slot]) != NO_PLACE; slot = (slot + 1) % HASH_SLOTS) {
        const struct node_place *place = &place_table.items[id];

        if (place->module == module && place->row.address == address && place->row.kind == kind)
            break;
    }
    /* Functions leave a quarter of the table to calls. */
    if (!id && place_table.count < (kind == PLACE_CALL ? MAX_PLACES : MAX_PLACES / 4 * 3)) {
        id = slots[slot] = (place_id)++place_table.count;
        struct node_place *place = &place_table.items[id];
        *place = (struct node_place){ .module = module,
                                      .row = blank_code_place,
                                      .wants_name = kind == PLACE_CALL };
        place->row.address = address;
        place->row.kind = kind;
        place->row.looked_up = address == UNKNOWN;
    }
    pthread_mutex_unlock(&place_table.lock);
    return id;
}

/* NULL if the module is not known. `linked` is the address as the linker had it, or UNKNOWN. */
static const struct node_module *locate(struct member *member, const struct mapping *mapping,
                                        uint64_t address, int64_t *linked)
{
    const struct module_contents *contents =
        mapping && mapping->module ? module_open(mapping->module, member->directory) : NULL;
    uint64_t found;

    if (!contents)
        return NULL;
    *linked = module_file_address(&contents->file, mapping->offset + (address - mapping->start), &found)
                  ? if_within((int64_t)found, RUN_MAX_AMOUNT)
                  : UNKNOWN;
    return mapping->module;
}

place_id place_of_call(struct member *member, uint64_t return_address)
{
    const uint64_t address = return_address - 1;
    int64_t linked;

    mappings_read(member);
    const struct mapping *mapping =
        mappings_find(&member->mappings, address, member->mappings.read_before_ns, INT64_MAX);
    const struct node_module *module = locate(member, mapping, address, &linked);
    return module ? intern(module, linked, PLACE_CALL) : NO_PLACE;
}

/* Code that has no unwinding tables is counted by the instruction. Its names bring it together again. */
static place_id function_at(const struct node_module *module, uint64_t address)
{
    struct recent_function *cached = &recent[hash(module, address / RECENT_GRAIN_BYTES) % RECENT_FUNCTIONS];
    struct extent_of_code function;

    pthread_mutex_lock(&place_table.lock);
    const struct node_place *place = &place_table.items[cached->id];
    place_id id = place->module == module && address - (uint64_t)place->row.address < cached->size
                      ? cached->id
                      : NO_PLACE;
    pthread_mutex_unlock(&place_table.lock);
    if (id)
        return id;
    if (!module_file_function(&module->contents->file, address, &function))
        function = (struct extent_of_code){ address, address + 1 };
    id = intern(module, (int64_t)function.start, PLACE_FUNCTION);
    pthread_mutex_lock(&place_table.lock);
    *cached = (struct recent_function){ (uint32_t)(function.end - function.start), id };
    pthread_mutex_unlock(&place_table.lock);
    return id;
}

place_id place_of_function(struct member *member, uint64_t address, int64_t at_ns)
{
    const struct mapping *mapping = mappings_find(&member->mappings, address, at_ns, at_ns);
    int64_t linked;

    if (!mapping) {
        mappings_read(member);
        mapping = mappings_find(&member->mappings, address, at_ns, at_ns);
    }
    const struct node_module *module = locate(member, mapping, address, &linked);
    if (!module)
        return NO_PLACE;
    return linked == UNKNOWN ? intern(module, UNKNOWN, PLACE_FUNCTION)
                             : function_at(module, (uint64_t)linked);
}

const char *place_module_path(place_id id)
{
    return id ? place_table.items[id].module->path : NULL;
}

bool places_begin_run(struct run *run)
{
    pthread_mutex_lock(&place_table.lock);
    for (size_t id = 1; id <= place_table.count; id++) {
        place_table.items[id].index = 0;
        module_indexes[place_table.items[id].module->number] = 0;
    }
    room_for_places = place_table.count + LATE_PLACES;
    pthread_mutex_unlock(&place_table.lock);
    room_for_modules = room_for_places < MAX_MODULES ? room_for_places : MAX_MODULES;
    run->code_place_count = run->module_count = 0;
    run->code_places = run_alloc(run, room_for_places, sizeof *run->code_places);
    run->modules = run_alloc(run, room_for_modules, sizeof *run->modules);
    return run->code_places && run->modules;
}

static void add_to_run(struct run *run, struct node_place *place)
{
    uint16_t *module = &module_indexes[place->module->number];

    if (!*module) {
        run->modules[run->module_count++] = place->module->contents->row;
        *module = (uint16_t)run->module_count;
    }
    run->code_places[run->code_place_count] = place->row;
    run->code_places[run->code_place_count++].module = *module - 1;
    place->index = (uint16_t)run->code_place_count;
    place->wants_name = true;
}

int64_t place_index(struct run *run, place_id id)
{
    struct node_place *place = &place_table.items[id];

    pthread_mutex_lock(&place_table.lock);
    if (id && !place->index && run->code_places && run->code_place_count < room_for_places)
        add_to_run(run, place);
    const int64_t index = place->index ? place->index - 1 : UNKNOWN;
    pthread_mutex_unlock(&place_table.lock);
    return index;
}
