#include "cli/summary/digests.h"

#include "schema/catalog/launches.h"

static void add_launch(const struct run *run, bool from_parts, void *context)
{
    struct record **record = context;
    struct analysis *analysis = analysis_compute(run, NULL);
    struct digest digest = digest_of(analysis);

    digest.is_partial |= from_parts;
    *record = record_add(*record, &digest);
    analysis_free(analysis);
}

static void add_refusal(const char *path, const char *cause, void *context)
{
    struct record **record = context;

    *record = record_add_refusal(*record, path, cause);
}

struct record *digests_of(const struct entry *entry)
{
    struct record *record = record_new(entry);
    const bool was_steady = entry_is_steady(entry);
    const bool lasts = entry_read(entry, &(struct launch_visitor){ add_launch, add_refusal, &record });

    record_seal(record, lasts && was_steady && entry_is_steady(entry));
    return record;
}
