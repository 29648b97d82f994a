/* The runs under some directories, found without changing anything there. It ends the program if memory runs
 * out, so it is for commands alone. */
#ifndef SCHEMA_CATALOG_CATALOG_H
#define SCHEMA_CATALOG_CATALOG_H

#include "schema/parts/parts.h"

/* What the file system says of some files. The fingerprint changes whenever one of them does. */
struct file_state {
    uint64_t fingerprint;
    int64_t changed_at; /* the latest change of content, name or mode */
    int64_t bytes;
};

struct found_file {
    char *path;
    char *run_name;      /* equal for the files of one run; it may be `path` itself */
    const char *problem; /* why it cannot be read, or NULL; a constant */
    int64_t owner;       /* or UNKNOWN */
    struct file_state state;
};

/* Files of one owner that must be read together: a run's file, its parts, or both. A file with a problem
 * stands alone. */
struct entry {
    const struct found_file *files;
    size_t file_count;
    struct file_state state;
};

/* Start it zeroed. */
struct catalog {
    struct found_file *files;
    size_t file_count;
    struct entry *entries; /* by owner */
    size_t entry_count;
};

/* Each operand is a run, or a directory to search to any depth. Fails only if one is missing, or is a
 * directory that cannot be listed. */
int catalog_fill(struct catalog *catalog, char *const *operands, size_t count, struct error *err);
void catalog_clear(struct catalog *catalog);

/* Whether the files are as they were found, and any later change would show in their fingerprint. */
bool entry_is_steady(const struct entry *entry);

#endif
