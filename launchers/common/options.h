/* How a launcher spells its options, and reading them. */
#ifndef LAUNCHERS_COMMON_OPTIONS_H
#define LAUNCHERS_COMMON_OPTIONS_H

#include "launchers/common/words.h"

/* Each list holds names without their dashes, with spaces between, and may be NULL. */
struct option_table {
    const char *one_value;  /* options that take one word */
    const char *two_values; /* a name and a value, or NAME=VALUE */
    const char *switches;   /* for a launcher that follows getopt: all but these take one word */

    const char *variables;      /* options that set or forward one variable */
    const char *variable_lists; /* options and parameters that hold a list of them */
    const char *parameters;     /* options that set one of the launcher's own parameters */
    bool bare_assignments;      /* NAME=VALUE needs no option */

    const char *program_files; /* options that take programs from a file, so the line cannot be corrected */
    const char *ranks;         /* options that give the number of ranks */
    const char *per_node;      /* options that give the ranks per node */
    const char *binding;       /* options that place ranks on CPUs */
    const char *hosts, *host_files;
};

/* One option of a command. The texts point into its words. */
struct launch_option {
    const char *name; /* not ended at name_length */
    size_t name_length;
    const char *value; /* the first, or "" */
    size_t word_count;
};

/* Reads the option at words->items[at], which starts with a dash. */
struct launch_option option_read(const struct option_table *table, const struct words *words, size_t at);
bool option_is(const struct launch_option *option, const char *names);
bool word_is_option(const char *word, const char *names); /* after one dash or two */

/* The position of the program in `LAUNCHER OPTION... PROGRAM`, from that of the first option. */
size_t options_end(const struct option_table *table, const struct words *words, size_t at);
/* The same for `env OPTION... NAME=VALUE... PROGRAM`, from that of env. If it is not env, the result is `at`.
 */
size_t env_end(const struct words *words, size_t at);

#endif
