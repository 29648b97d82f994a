/* Giving a finished file its name without ever overwriting another. Safe on NFS, and without locks. */
#ifndef SCHEMA_PARTS_PUBLISH_H
#define SCHEMA_PARTS_PUBLISH_H

#include "schema/store.h"

#include <sys/types.h>

enum publish_as {
    PUBLISH_NEWEST,   /* at the name, after moving what is there to a numbered name */
    PUBLISH_NUMBERED, /* at a numbered name: a later launch has the name itself */
    PUBLISH_NOTHING,  /* for a merge: the run is not worth keeping */
};

/* Writes and syncs a temporary file named `temporary_stem` and a suffix, then renames it. */
int publish(const struct run *run, const char *path, const char *temporary_stem, mode_t mode,
            enum publish_as as, const struct open_options *options, struct error *err);

/* Renames a file that no other process knows of. */
int give_name(const char *from, const char *path, enum publish_as as, const struct open_options *options,
              struct error *err);

/* Sixteen digits that no other process will choose. */
struct unique {
    char text[17];
} unique_digits(void);

/* run.db becomes run.1.db, or run.2.db if that is taken. No file there is no failure. */
int move_aside(const char *path, const struct open_options *options, struct error *err);

/* Passes a message to the caller's `notice`, if it has one. */
void tell(const struct open_options *options, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
