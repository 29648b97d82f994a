/* The digests of one entry as a block of bytes, which a reader sends and the cache keeps. Only the build that
 * made a record may read it. */
#ifndef CLI_SUMMARY_RECORD_H
#define CLI_SUMMARY_RECORD_H

#include "analyzer/summary/run/digest.h"
#include "schema/catalog/catalog.h"

/* The digests follow, each with its texts. */
struct record {
    uint64_t checksum; /* of all that follows it */
    uint64_t size;     /* with this head */
    uint64_t fingerprint;
    int64_t owner;
    uint32_t count;
    uint32_t lasts; /* it holds for as long as the fingerprint does */
};

/* Records, end to end. */
struct records {
    char *bytes;
    size_t size;
};

/* The caller frees the result of these three. The second and third may move the record. */
struct record *record_new(const struct entry *entry);
struct record *record_add(struct record *record, const struct digest *digest);
struct record *record_add_refusal(struct record *record, const char *path, const char *cause);
void record_seal(struct record *record, bool lasts);

/* The record at `*offset`, which then moves on. NULL at the end, and at the first that is damaged. */
struct record *records_next(const struct records *records, size_t *offset);

/* Fills `digests` with record->count pointers into the record, which can then no longer be saved. */
void record_unpack(struct record *record, struct digest **digests);

#endif
