/* The parts on disk: RUN.parts/<launch>/<writer>.db while a node runs, then <writer>.done<ranks>.db.
 * The names alone tell whether the final parts can cover the world. */
#ifndef SCHEMA_PARTS_PARTS_H
#define SCHEMA_PARTS_PARTS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PARTS_SUFFIX ".parts"
enum { LAUNCH_ID_DIGITS = 12, PART_NAME_BYTES = 160 };

/* One writer's part. Start it zeroed, with the first three set. */
struct part {
    const char *output, *launch, *writer;
    char name[PART_NAME_BYTES]; /* on disk; empty before the first write */
};

/* Replaces the part atomically. `done` is the number of finalized ranks in a writer's last part, otherwise 0.
 * `sync` first puts the bytes on storage, so that losing the node cannot lose both versions. */
int part_replace(struct part *part, const void *bytes, size_t size, size_t done, bool sync,
                 struct error *err);

/* Removes the part, and its directories if nothing else is in them. */
void part_remove(struct part *part);

struct paths {
    char **items;
    size_t count;
};

bool paths_add(struct paths *paths, const char *path); /* false when memory runs out */
void paths_free(struct paths *paths);

/* Adds the entries of `directory` that match a shell pattern. Returns -1, with errno, if it cannot be read.
 */
int paths_list(struct paths *paths, const char *directory, const char *pattern);

/* Adds the parts in a launch's directory, or in all the launches of a RUN.parts. */
int parts_under(struct paths *parts, const char *directory);

/* Adds the parts of `output`: of one launch, or of all if that is NULL. Under a default name this takes in
 * the launch's other programs, whose nodes chose other default names. */
void parts_of(struct paths *parts, const char *output, const char *launch);

/* The sum of the ranks in the names of final parts. */
int64_t parts_done(const struct paths *parts);

/* Removes a merged part, and with a launch's last part its leftovers and its directories. */
void parts_discard(char *const *paths, size_t count);

#endif
