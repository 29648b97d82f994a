#include "schema/parts/join_regions.h"

#include "schema/run/columns.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    const struct region_name *a = left, *b = right;

    return a->source != b->source ? (int)a->source - (int)b->source : strcmp(a->name, b->name);
}

static bool unite_names(struct run *run, const struct piece *pieces, size_t count)
{
    size_t total = 0, kept = 0;

    for (size_t i = 0; i < count; i++)
        total += pieces[i].run->region_name_count;
    struct region_name *names = run_alloc(run, total, sizeof *names), *end = names;
    if (!names)
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t n = 0; n < pieces[i].run->region_name_count; n++)
            *end++ = pieces[i].run->region_names[n];
    qsort(names, total, sizeof *names, compare_names);
    for (size_t i = 0; i < total; i++)
        if (!kept || compare_names(&names[i], &names[kept - 1]) != 0)
            names[kept++] = names[i];
    run->region_names = names;
    run->region_name_count = kept;
    return true;
}

static bool renumber(const struct run *run, struct run *from)
{
    int64_t *numbers = calloc(from->region_name_count + 1, sizeof *numbers);

    for (size_t i = 0; numbers && i < from->region_name_count; i++) {
        const struct region_name *same = bsearch(&from->region_names[i], run->region_names,
                                                 run->region_name_count, sizeof *same, compare_names);
        numbers[i] = same - run->region_names;
    }
    const bool renumbered = numbers && run_renumber(from, TABLE_region_names, numbers);

    free(numbers);
    return renumbered;
}

static void add_notes(struct run *run, const struct run *from)
{
    for (size_t i = 0; i < from->region_note_count; i++) {
        size_t at = 0;

        while (at < run->region_note_count
               && strcmp(run->region_notes[at].note, from->region_notes[i].note) != 0)
            at++;
        if (at == run->region_note_count && at < tables[TABLE_region_notes].max_rows)
            run->region_notes[run->region_note_count++] = from->region_notes[i];
    }
}

int pieces_join_regions(struct run *run, const struct piece *pieces, size_t count)
{
    run->region_notes = run_alloc(run, tables[TABLE_region_notes].max_rows, sizeof *run->region_notes);
    run->region_note_count = 0;
    if (!run->region_notes || !unite_names(run, pieces, count))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!renumber(run, pieces[i].run))
            return -1;
        add_notes(run, pieces[i].run);
    }
    return 0;
}
