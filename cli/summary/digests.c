#include "cli/summary/digests.h"

#include "analyzer/summary/run/sliced.h"
#include "base/memory.h"
#include "schema/catalog/slices.h"

#include <stdlib.h>

struct making {
    struct record *record;
    /* Of a huge entry. */
    struct sliced **launches;
    size_t launch_count;
    struct sliced *open; /* takes the slices of the file that is being read; NULL if that repeats another */
};

static void add_launch(const struct run *run, bool from_parts, void *context)
{
    struct making *making = context;
    struct analysis *analysis = analysis_compute(run, NULL);
    struct digest digest = digest_of(analysis);

    digest.is_partial |= from_parts;
    making->record = record_add(making->record, &digest);
    analysis_free(analysis);
}

static struct sliced *launch_of(struct making *making, const struct run *slice)
{
    for (size_t i = 0; i < making->launch_count; i++)
        if (sliced_is_of(making->launches[i], slice))
            return making->launches[i];
    making->launches = must_grow(making->launches, making->launch_count, sizeof(struct sliced *));
    return making->launches[making->launch_count++] = sliced_new(slice);
}

static void add_slice(const struct run *slice, enum slice_place place, void *context)
{
    struct making *making = context;

    if (place == SLICE_FIRST) {
        struct sliced *launch = launch_of(making, slice);

        making->open = sliced_begin_file(launch, slice) ? launch : NULL;
    }
    if (!making->open)
        return;
    if (place == SLICE_VOID)
        sliced_drop_file(making->open);
    else
        sliced_add(making->open, slice);
}

static void add_refusal(const char *path, const char *cause, void *context)
{
    struct making *making = context;

    making->record = record_add_refusal(making->record, path, cause);
}

static void add_sliced(struct making *making)
{
    for (size_t i = 0; i < making->launch_count; i++) {
        const struct digest digest = sliced_digest(making->launches[i]);

        if (digest.ranks)
            making->record = record_add(making->record, &digest);
        sliced_free(making->launches[i]);
    }
    free(making->launches);
}

struct record *digests_of(const struct entry *entry)
{
    struct making making = { .record = record_new(entry) };
    const struct launch_visitor visitor = { add_launch, add_slice, add_refusal, &making };
    const bool was_steady = entry_is_steady(entry);
    const bool lasts =
        entry_is_huge(entry) ? entry_read_slices(entry, &visitor) : entry_read(entry, &visitor);

    add_sliced(&making);
    record_seal(making.record, lasts && was_steady && entry_is_steady(entry));
    return making.record;
}
