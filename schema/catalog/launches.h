/* Reading an entry of a catalog. Nothing is merged, locked or written. */
#ifndef SCHEMA_CATALOG_LAUNCHES_H
#define SCHEMA_CATALOG_LAUNCHES_H

#include "schema/catalog/catalog.h"
#include "schema/run/run.h"

#define OWNER_CHANGED "its owner changed while it was read"

enum slice_place {
    SLICE_FIRST, /* of a file */
    SLICE_NEXT,
    SLICE_VOID, /* with no slice: the file is refused after all, so its earlier slices do not count */
};

/* What is passed is valid only during the call. */
struct launch_visitor {
    void (*launch)(const struct run *run, bool from_parts, void *context);
    void (*slice)(const struct run *slice, enum slice_place place, void *context);
    void (*refusal)(const char *path, const char *cause, void *context);
    void *context;
};

/* Visits each launch, and each file that cannot be read. Returns whether reading the same files later must
 * give the same, which it need not while a job may be running or after an error of the file system. */
bool entry_read(const struct entry *entry, const struct launch_visitor *visitor);

/* Passes on a message of the form "PATH: CAUSE". Returns whether the file's content is at fault. */
bool refuse_file(const struct launch_visitor *visitor, const char *path, const char *message);

#endif
