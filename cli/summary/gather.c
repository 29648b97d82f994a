#include "cli/summary/gather.h"

#include "base/memory.h"
#include "base/progress.h"

#include <stdlib.h>

/* The record of each entry, as far as there is one. */
struct matches {
    const struct catalog *catalog;
    const struct entry **by_key;
    struct record **records;
};

static int compare_key(const struct entry *entry, uint64_t fingerprint, int64_t owner)
{
    return entry->state.fingerprint != fingerprint ? COMPARE(entry->state.fingerprint, fingerprint)
                                                   : COMPARE(entry->files->owner, owner);
}

static int by_key(const void *left, const void *right)
{
    const struct entry *b = *(const struct entry *const *)right;

    return compare_key(*(const struct entry *const *)left, b->state.fingerprint, b->files->owner);
}

static int seek_record(const void *wanted, const void *item)
{
    const struct record *record = wanted;

    return -compare_key(*(const struct entry *const *)item, record->fingerprint, record->owner);
}

/* Returns how many of the records that last found no entry, and in `*taken` how many did. */
static size_t match(const struct matches *matches, const struct records *records, size_t *taken)
{
    size_t unmatched = 0, offset = 0;

    for (struct record *record; (record = records_next(records, &offset)) != NULL;) {
        const struct entry **found = bsearch(record, matches->by_key, matches->catalog->entry_count,
                                             sizeof(const struct entry *), seek_record);

        if (found && !(*found)->files->problem) {
            matches->records[*found - matches->catalog->entries] = record;
            *taken += record->lasts;
        } else {
            unmatched++;
        }
    }
    return unmatched;
}

static int read_missing(struct gathered *all, const struct matches *matches, struct error *err)
{
    const struct catalog *catalog = matches->catalog;
    const struct entry **missing = must_calloc(catalog->entry_count, sizeof(const struct entry *));
    size_t count = 0;

    for (size_t i = 0; i < catalog->entry_count; i++)
        if (!matches->records[i] && !catalog->entries[i].files->problem)
            missing[count++] = &catalog->entries[i];
    const int rc = readers_run(&all->readings, missing, count, err);

    free(missing);
    return rc;
}

/* For an entry that was never given to a reader, or whose reader died. The readings own the result. */
static struct record *refusal_of(struct readings *readings, const struct entry *entry)
{
    const char *problem = entry->files->problem;
    struct record *record =
        record_add_refusal(record_new(entry), entry->files->path,
                           problem ? problem : "its reader failed, as when memory runs out");

    readings->items = must_grow(readings->items, readings->count, sizeof *readings->items);
    readings->items[readings->count++] = (struct records){ (char *)record, record->size };
    return record;
}

static void unpack(struct gathered *all, struct record *const *records, size_t count)
{
    size_t digests = 0;

    for (size_t i = 0; i < count; i++)
        digests += records[i]->count;
    all->digests = must_calloc(digests, sizeof(struct digest *));
    for (size_t i = 0; i < count; all->count += records[i++]->count)
        record_unpack(records[i], all->digests + all->count);
}

static int fill(struct gathered *all, const struct catalog *catalog, struct error *err)
{
    const size_t count = catalog->entry_count;
    const struct matches matches = { catalog, must_calloc(count, sizeof(const struct entry *)),
                                     must_calloc(count, sizeof(struct record *)) };
    size_t cached = 0, added = 0;

    for (size_t i = 0; i < count; i++)
        matches.by_key[i] = &catalog->entries[i];
    qsort(matches.by_key, count, sizeof(const struct entry *), by_key);
    const size_t outdated = match(&matches, &all->cache.records, &cached);
    const int rc = read_missing(all, &matches, err);

    if (rc == 0) {
        for (size_t i = 0; i < all->readings.count; i++)
            match(&matches, &all->readings.items[i], &added);
        for (size_t i = 0; i < count; i++)
            if (!matches.records[i])
                matches.records[i] = refusal_of(&all->readings, &catalog->entries[i]);
        if (added || outdated)
            cache_save(&all->cache, matches.records, count);
        unpack(all, matches.records, count);
    }
    free(matches.records);
    free(matches.by_key);
    return rc;
}

int gather(struct gathered *all, char *const *operands, size_t count, bool use_cache, struct error *err)
{
    struct catalog catalog = { 0 };

    progress_start();
    *all = (struct gathered){ .cache.directory = -1 };
    int rc = catalog_fill(&catalog, operands, count, err);

    if (rc == 0 && use_cache)
        all->cache = cache_open(operands, count);
    if (rc == 0)
        rc = fill(all, &catalog, err);
    progress_clear();
    catalog_clear(&catalog);
    return rc;
}

void gathered_clear(struct gathered *all)
{
    free(all->digests);
    readings_clear(&all->readings);
    cache_close(&all->cache);
}
