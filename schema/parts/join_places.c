/* Nodes number their modules and places for themselves. The union has each once. */
#include "schema/file/read/stored.h"
#include "schema/parts/join.h"
#include "schema/run/arena.h"

#include <stdlib.h>
#include <string.h>

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Nodes may have one build under different paths, or different builds under one. */
static int compare_modules(const void *left, const void *right)
{
    const struct module *a = left, *b = right;

    if (a->build_id || b->build_id)
        return strcmp(a->build_id ? a->build_id : "", b->build_id ? b->build_id : "");
    if (a->size_bytes != b->size_bytes)
        return compare_numbers(a->size_bytes, b->size_bytes);
    return a->modified_at != b->modified_at ? compare_numbers(a->modified_at, b->modified_at)
                                            : strcmp(a->path, b->path);
}

static int compare_places(const void *left, const void *right)
{
    const struct code_place *a = left, *b = right;

    if (a->module != b->module)
        return compare_numbers(a->module, b->module);
    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_numbers(a->kind, b->kind);
}

static int compare_paths(const void *left, const void *right)
{
    const struct call_path *a = left, *b = right;

    if (a->places.count != b->places.count)
        return a->places.count < b->places.count ? -1 : 1;
    for (size_t i = 0; i < a->places.count; i++)
        if (a->places.values[i] != b->places.values[i])
            return compare_numbers(a->places.values[i], b->places.values[i]);
    return strcmp(a->call, b->call);
}

static int knowledge(const struct code_place *place)
{
    return 4 * (place->function != NULL) + 2 * (place->file != NULL) + (int)place->looked_up;
}

/* The rows of one table, sorted and each once. */
struct set {
    enum table_id id;
    int (*compare)(const void *left, const void *right);
    char *rows;
    size_t count;
};

static char *set_find(const struct set *set, const void *row, size_t among)
{
    return among ? bsearch(row, set->rows, among, tables[set->id].row_size, set->compare) : NULL;
}

/* The parts of a large run have left their places in their files. Returns false on failure. */
static bool rows_of(const struct set *set, const struct run *from, struct keeper *keeper, const char **rows,
                    size_t *count)
{
    *rows = table_rows(&tables[set->id], from, count);
    return *rows || !*count || (*rows = stored_decode(from->stored, set->id, 0, *count, keeper)) != NULL;
}

static bool is_named_better(const struct set *set, const void *row, const void *than)
{
    return set->id == TABLE_code_places && knowledge(row) > knowledge(than);
}

/* Returns how many rows it took, or -1. Most nodes bring nothing new, so the set stays as small as the
 * program and is rarely sorted. */
static ptrdiff_t set_add(struct set *set, const char *rows, size_t count)
{
    const size_t size = tables[set->id].row_size, known = set->count;
    char *grown = reallocarray(set->rows, known + count + 1, size);
    ptrdiff_t taken = 0;

    if (!grown)
        return -1;
    set->rows = grown;
    for (size_t i = 0; i < count; i++) {
        char *same = set_find(set, rows + i * size, known);

        if (same && !is_named_better(set, rows + i * size, same))
            continue;
        memcpy(same ? same : set->rows + set->count++ * size, rows + i * size, size);
        taken++;
    }
    if (set->count > known)
        qsort(set->rows, set->count, size, set->compare);
    return set->count <= RUN_MAX_PLACES ? taken : -1;
}

static bool take_in(struct run *run, struct set *set, const struct run *from)
{
    struct keeper keeper = { 0 };
    const char *rows;
    size_t count;
    const ptrdiff_t taken = rows_of(set, from, &keeper, &rows, &count) ? set_add(set, rows, count) : -1;

    if (taken > 0)
        arena_adopt(&run->arena, keeper.arena);
    else
        arena_free(keeper.arena);
    return taken >= 0;
}

static bool renumber(const struct set *set, struct run *from)
{
    const size_t size = tables[set->id].row_size;
    struct keeper keeper = { 0 };
    const char *rows;
    size_t count;
    int64_t *numbers = rows_of(set, from, &keeper, &rows, &count) ? calloc(count + 1, sizeof *numbers) : NULL;

    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = (set_find(set, rows + i * size, set->count) - set->rows) / (int64_t)size;
    const bool renumbered = numbers && run_renumber(from, set->id, numbers);

    free(numbers);
    arena_free(keeper.arena);
    return renumbered;
}

/* Returns the rows, which `run` owns, or NULL. */
static void *unite(struct run *run, struct set set, const struct piece *pieces, size_t count, size_t *united)
{
    bool whole = true;

    for (size_t i = 0; i < count && whole; i++)
        whole = take_in(run, &set, pieces[i].run);
    for (size_t i = 0; i < count && whole; i++)
        whole = renumber(&set, pieces[i].run);

    void *rows = whole ? run_alloc(run, set.count, tables[set.id].row_size) : NULL;
    if (rows && set.count)
        memcpy(rows, set.rows, set.count * tables[set.id].row_size);
    free(set.rows);
    *united = set.count;
    return rows;
}

int pieces_join_places(struct run *run, const struct piece *pieces, size_t count)
{
    const struct set modules = { .id = TABLE_modules, .compare = compare_modules };
    const struct set places = { .id = TABLE_code_places, .compare = compare_places };
    const struct set paths = { .id = TABLE_call_paths, .compare = compare_paths };

    run->modules = unite(run, modules, pieces, count, &run->module_count);
    run->code_places = run->modules ? unite(run, places, pieces, count, &run->code_place_count) : NULL;
    run->call_paths = run->code_places ? unite(run, paths, pieces, count, &run->call_path_count) : NULL;
    return run->call_paths ? 0 : -1;
}
