#include "collector/monitor/code/place_table.h"
#include "collector/monitor/member.h"

#include <string.h>

/* Places can be added while a run is being assembled. Those past this many wait for the next one. */
enum { LATE_PLACES = 1024 };
enum { MAX_FUNCTIONS = MAX_PLACES / 4 * 3 }; /* the rest is left to calls */

struct place_table place_table; /* a mutex of zeros is unlocked, and the table stays out of the executable */

/* Under the table's lock: the ids by kind, module and address. */
static place_id sorted[MAX_PLACES];
static size_t function_count;

/* The writer's own. */
static uint16_t module_indexes[MAX_MODULES]; /* as node_place.index */
static size_t room_for_places, room_for_modules;

struct key {
    enum place_kind kind;
    const struct node_module *module;
    int64_t address;
};

static bool comes_after(const struct node_place *place, struct key key)
{
    if (place->row.kind != key.kind)
        return place->row.kind > key.kind;
    return place->module != key.module ? place->module > key.module : place->row.address > key.address;
}

/* The place that holds the key's address, if any. `position` is where a new one would go in `sorted`. */
static place_id find(struct key key, size_t *position)
{
    size_t low = 0, high = place_table.count;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (comes_after(&place_table.items[sorted[middle]], key))
            high = middle;
        else
            low = middle + 1;
    }
    *position = low;
    const struct node_place *before = &place_table.items[low ? sorted[low - 1] : NO_PLACE];
    return before->module == key.module && before->row.kind == key.kind
                   && key.address - before->row.address < before->size
               ? sorted[low - 1]
               : NO_PLACE;
}

static place_id intern(struct key key, uint32_t size, bool has_no_name)
{
    size_t position;

    pthread_mutex_lock(&place_table.lock);
    place_id id = find(key, &position);
    if (!id && place_table.count < MAX_PLACES && (key.kind == PLACE_CALL || function_count < MAX_FUNCTIONS)) {
        memmove(sorted + position + 1, sorted + position, (place_table.count - position) * sizeof *sorted);
        id = sorted[position] = (place_id)++place_table.count;
        function_count += key.kind == PLACE_FUNCTION;

        struct node_place *place = &place_table.items[id];
        *place = (struct node_place){
            .module = key.module, .row = blank_code_place, .size = size, .wants_name = key.kind == PLACE_CALL
        };
        place->row.address = key.address;
        place->row.kind = key.kind;
        place->row.looked_up = has_no_name;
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
    return module ? intern((struct key){ PLACE_CALL, module, linked }, 1, linked == UNKNOWN) : NO_PLACE;
}

/* The file is read only for the first sample in each function. */
static place_id function_at(const struct node_module *module, int64_t address)
{
    struct key key = { PLACE_FUNCTION, module, address };
    struct extent_of_code code;
    size_t position;

    pthread_mutex_lock(&place_table.lock);
    const place_id id = find(key, &position);
    const bool is_full = function_count == MAX_FUNCTIONS || place_table.count == MAX_PLACES;
    pthread_mutex_unlock(&place_table.lock);
    if (id || is_full)
        return id;
    if (address == UNKNOWN)
        return intern(key, 1, true);
    const bool is_function = module_file_function(&module->contents->file, (uint64_t)address, &code);
    key.address = (int64_t)code.start;
    return intern(key, (uint32_t)within((int64_t)(code.end - code.start), 1, UINT32_MAX), !is_function);
}

place_id place_of_function(struct member *member, const struct mapping *mapping, uint64_t address)
{
    int64_t linked;
    const struct node_module *module = locate(member, mapping, address, &linked);
    return module ? function_at(module, linked) : NO_PLACE;
}

void place_want_name(place_id id)
{
    pthread_mutex_lock(&place_table.lock);
    place_table.items[id].wants_name = true;
    pthread_mutex_unlock(&place_table.lock);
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
