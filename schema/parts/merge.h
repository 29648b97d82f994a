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

void pieces_free(struct pieces *pieces);

/* Past these, merging would hold a whole allocation for more than about a second. A command does it. */
enum { MAX_PARTS_IN_JOB = 256, MAX_RANKS_IN_JOB = 16384 };

/* The life of its longest-lived process. */
int64_t run_length_ns(const struct run *run);

/* Publishes `run`, the union of `count` pieces, as `output`, and only then removes the parts that are
 * still as they were read. Returns 1 if that, or a rival's merge, may have changed the parts. */
int merge_launch(const struct run *run, const struct piece *pieces, size_t count, const char *output,
                 enum publish_as as, const struct open_options *options, struct error *err);

/* The same for a final part with every rank, which is already the run: it is neither read nor written again.
 */
int merge_only_part(const char *part, const char *output, struct error *err);

/* Whether a process is merging the parts of which this is the first by path. */
bool merge_is_claimed(const char *part, const char *output);

/* For a node's writer after its final part: merges if final parts cover the world, however the job ended,
 * or joins them to what was published of this launch before. A run below `shortest_ns` is removed instead.
 * It waits only while another process is merging, and for two seconds at most. */
int merge_if_complete(const char *output, const char *launch, int64_t world_size, int64_t shortest_ns,
                      struct error *err);

#endif
