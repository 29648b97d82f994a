#include "cli/summary/record.h"

#include "base/memory.h"
#include "schema/catalog/hash.h"

#include <stdalign.h>
#include <sys/param.h>

/* Memory must not depend on what a user writes into a run. Longer text is left out, as a command that is cut
 * short could do harm. */
enum { MOST_TEXT_BYTES = 2 * PATH_MAX };

static uint64_t checksum_of(const struct record *record)
{
    return hash_more(0, &record->size, record->size - offsetof(struct record, size));
}

struct record *record_new(const struct entry *entry)
{
    struct record *record = must_calloc(1, sizeof *record);

    record->size = sizeof *record;
    record->fingerprint = entry->state.fingerprint;
    record->owner = entry->files->owner;
    return record;
}

struct record *record_add(struct record *record, const struct digest *digest)
{
    struct digest copy = *digest;
    size_t size = sizeof copy;

    copy.owner = record->owner;
    for (size_t n = 0; n < DIGEST_TEXT_COUNT; n++) {
        const char **text = digest_text(&copy, n);

        if (*text && strlen(*text) > MOST_TEXT_BYTES)
            *text = text == &copy.on_ranks.launch_line || text == &copy.on_allocation.launch_line
                        ? NULL
                        : "(too long)";
        size += *text ? strlen(*text) + 1 : 0;
    }
    size = roundup(size, alignof(struct digest));
    record = must_resize(record, record->size + size, 1);
    char *end = mempcpy(memset((char *)record + record->size, 0, size), &copy, sizeof copy);

    for (size_t n = 0; n < DIGEST_TEXT_COUNT; n++) {
        const char **text = digest_text(&copy, n);

        if (*text)
            end = stpcpy(end, *text) + 1;
    }
    record->size += size;
    record->count++;
    return record;
}

struct record *record_add_refusal(struct record *record, const char *path, const char *cause)
{
    return record_add(record, &(struct digest){ .path = path, .problem = cause, .uid = UNKNOWN });
}

void record_seal(struct record *record, bool lasts)
{
    record->lasts = lasts;
    record->checksum = checksum_of(record);
}

struct record *records_next(const struct records *records, size_t *offset)
{
    const size_t left = records->size - *offset;
    struct record *record = left >= sizeof *record ? (struct record *)(records->bytes + *offset) : NULL;

    if (!record || record->size < sizeof *record || record->size > left
        || record->checksum != checksum_of(record))
        return NULL;
    *offset += record->size;
    return record;
}

/* A pointer that was stored tells only whether its text follows. */
void record_unpack(struct record *record, struct digest **digests)
{
    char *start = (char *)record;
    size_t at = sizeof *record;

    for (size_t i = 0; i < record->count; i++) {
        digests[i] = (struct digest *)(start + at);
        at += sizeof(struct digest);
        for (size_t n = 0; n < DIGEST_TEXT_COUNT; n++) {
            const char **text = digest_text(digests[i], n);

            if (*text)
                at += strlen(*text = start + at) + 1;
        }
        at = roundup(at, alignof(struct digest));
    }
}
