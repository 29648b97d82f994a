/* How each launcher spells its options. Lists hold names without their dashes, separated by spaces. */
#ifndef ANALYZER_FINDINGS_DIALECT_H
#define ANALYZER_FINDINGS_DIALECT_H

#include "analyzer/findings/advice/words.h"
#include "schema/run/run.h"

enum launcher {
    LAUNCHER_OPEN_MPI,
    LAUNCHER_HYDRA,
    LAUNCHER_INTEL,
    LAUNCHER_SRUN,
    LAUNCHER_NONE,
    LAUNCHER_OTHER
};

struct dialect {
    enum launcher launcher;
    const char *program;     /* NULL if there is no launcher, or its options are not known here */
    const char *one_value;   /* options that take one word; NULL for all but `no_value` */
    const char *no_value;    /* options that take none, or only after '=' */
    const char *two_values;  /* options that take a name and a value */
    const char *variables;   /* options whose first value names a variable or parameter */
    const char *other_files; /* options that take programs from a file, so the line cannot be mended */
    const char *ranks;       /* options that give the number of ranks */
    const char *per_node;    /* options that give the ranks a node */
    const char *binding;     /* options that place ranks on CPUs */
    const char *hosts;       /* options that list hosts */
    const char *host_files;
};

const struct dialect *dialect_of(const struct run *run);

/* One option of a command. The texts point into its words. */
struct launch_option {
    const char *name; /* not ended at name_length */
    size_t name_length;
    const char *value; /* the first, or "" */
    size_t word_count;
};

/* Reads the option at words->items[at], which starts with a dash. */
struct launch_option dialect_read(const struct dialect *dialect, const struct words *words, size_t at);

#endif
