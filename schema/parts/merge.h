/* Turning a launch's parts into its one file. The last node of a job does it, or else a command. */
#ifndef SCHEMA_PARTS_MERGE_H
#define SCHEMA_PARTS_MERGE_H

#include "schema/parts/join.h"
#include "schema/parts/parts.h"
#include "schema/parts/publish.h"

struct pieces {
    struct piece *items;
    size_t count;
    size_t vanished;              /* files that went away between being listed and being read */
    struct paths refused, causes; /* files that could not be read, and the message for each */
};

/* Reads and groups the files. Returns -1 only when memory runs out. `err` gets the last refusal. */
int pieces_read(struct pieces *pieces, const struct paths *paths, bool with_xml,
                const struct open_options *options, struct error *err);
void pieces_free(struct pieces *pieces);

/* Publishes `run`, the union of `count` pieces, as `output`, and only then removes the parts that are
 * still as they were read. Does nothing, successfully, if another process is at it. */
int merge_launch(const struct run *run, const struct piece *pieces, size_t count, const char *output,
                 enum publish_as as, const struct open_options *options, struct error *err);

/* For a node's writer after its final part: merges if final parts cover the world, however the job ended,
 * or joins them to what was published of this launch before. It never waits. */
int merge_if_complete(const char *output, const char *launch, int64_t world_size, struct error *err);

#endif
