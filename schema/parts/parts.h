/* The parts on disk: RUN.parts/<launch>/<writer>.db while a node runs, then <writer>.done<ranks>.db.
 * The nodes of a large launch write in groups, into RUN.parts/<launch>.<group>/.
 * The names alone tell whether the final parts can cover the world. */
#ifndef SCHEMA_PARTS_PARTS_H
#define SCHEMA_PARTS_PARTS_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define PARTS_SUFFIX ".parts"
enum { LAUNCH_ID_DIGITS = 12, PART_NAME_BYTES = 160 };

/* One writer's part. Start it zeroed, with the first three set. */
struct part {
    const char *output, *launch, *writer;
    int64_t group;              /* from 1; 0 for none */
    bool group_reads;           /* the directory's Unix group may read the part */
    char name[PART_NAME_BYTES]; /* on disk; empty before the first write */
    uid_t mapped_owner;         /* whom the file system was found to give our files to; 0 until then */
};

/* Replaces the part atomically. `done` is the number of ranks in a writer's last part, however they ended,
 * and otherwise 0. `sync` first puts the bytes on storage, so that losing the node cannot lose both versions.
 */
int part_replace(struct part *part, const void *bytes, size_t size, size_t done, bool sync,
                 struct error *err);

bool part_exists(const struct part *part);

/* Removes the part, and its directories if nothing else is in them. */
void part_remove(struct part *part);

/* Whether a part's name says that its writer will not write again. */
bool part_is_final(const char *path);

/* Gives the RUN of RUN.parts/<launch>/<file>, or false for any other path. */
bool part_output(const char *path, char output[PATH_MAX]);

/* Makes an empty file beside `path` and removes it, to learn what owner and time the file system gives. */
bool probe_beside(const char *path, struct stat *status);

/* Some file systems give our files to another owner: NFS with root squash, CIFS, bindfs. */
bool owner_is_us(uid_t owner, const char *beside);

/* Whether the two have different owners in a sticky directory, where anyone may have made either name. */
bool is_planted(const char *path, const char *genuine);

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

/* Adds the directories that those parts are in. */
void parts_directories(struct paths *directories, const char *output, const char *launch);

/* Adds the file of `output` if it is there; under a default name, that of any program of the launch. */
void published_of(struct paths *files, const char *output);

/* The sum of the ranks in the names of final parts. */
int64_t parts_done(const struct paths *parts);

/* If the directory of this part holds no part any more, removes it with its leftovers, and then RUN.parts. */
void parts_tidy(const char *path);

#endif
