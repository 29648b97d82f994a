/* Putting parts together: which belong to one launch, and their union. */
#ifndef SCHEMA_PARTS_JOIN_H
#define SCHEMA_PARTS_JOIN_H

#include "schema/file/file.h"
#include "schema/parts/parts.h"

struct piece {
    struct run *run;
    char *path;
    struct stamp stamp; /* of the file as it was read */
    int64_t began_at;   /* set by pieces_group() */
    bool starts_launch; /* likewise */
};

/* Reads and groups the files, with RUN_ flags. Returns -1 only when memory runs out. `err` gets the last
 * refusal. */
struct pieces;
int pieces_load(struct pieces *pieces, const struct paths *paths, unsigned flags, struct error *err);

/* Orders the pieces so that each launch's lie together, oldest launch first. Launches that happen to share
 * an id are told apart by their processes and times. Returns -1 when memory runs out. */
int pieces_group(struct piece *pieces, size_t count);

/* How many pieces, from the first, are of its launch. */
size_t pieces_in_launch(const struct piece *pieces, size_t count);

/* The union of one launch's pieces; a rank seen twice keeps its latest record. Takes over every piece's
 * run, even on failure: NULL when memory runs out, or a file that rows were left in has changed. */
struct run *pieces_join(struct piece *pieces, size_t count);

/* Its first step: gives `run` one row for each module and place of the pieces, with the best names that any
 * piece has, and renumbers the pieces' other rows to match. Returns -1 when memory runs out. */
int pieces_join_places(struct run *run, const struct piece *pieces, size_t count);

#endif
