/* Finding a run its place in a spool: a directory in which other users may have made any name first. */
#ifndef SCHEMA_PARTS_SPOOL_H
#define SCHEMA_PARTS_SPOOL_H

#include "base/error.h"
#include "base/pattern.h"

struct spool {
    char path[PATH_MAX]; /* of the run */
    size_t fixed;        /* the length of its start that was spelled out, and so is trusted */
    char user[64], default_name[128];
    char link[PATH_MAX]; /* by which the nodes agreed; empty if they did not */
    bool is_pattern;
    bool group_reads; /* its directory was set up for that; set by spool_make() */
};

/* Fills in an absolute pattern. It touches no file. */
int spool_start(struct spool *spool, const char *pattern, const char *const values[PATTERN_FIELDS],
                struct error *err);

/* Makes the directories. A name that is another user's gives way to NAME+USER, or else to a random one. */
int spool_make(struct spool *spool, struct error *err);

/* Nodes differ in their dates and programs. So the first leaves a symbolic link to its path, which is made
 * in one step, and the others take that path. Call it before spool_make(). */
void spool_agree(struct spool *spool, const char *launch);
bool spool_has_agreed(const struct spool *spool,
                      const char *launch); /* whether any node has left that link */

/* Once the launch has no part left: removes the link, and the pattern's directories if they are empty. */
void spool_tidy(struct spool *spool);

/* A receipt is a link that tells `rankscope run` the path. Taking it sets `path` and removes it. */
void spool_leave_receipt(const struct spool *spool, const char *id, bool replace);
bool spool_take_receipt(struct spool *spool, const char *id);

#endif
