/* A job's command and environment, edited to carry the collector to every rank. A user's own value for one
 * of our variables is adopted: a preload gains the collector, and an output name is used. */
#ifndef LAUNCHERS_COMMON_FORWARD_H
#define LAUNCHERS_COMMON_FORWARD_H

#include "launchers/common/words.h"

#define FORWARDED_VARIABLES "LD_PRELOAD RANKSCOPE_OUTPUT RANKSCOPE_RUN_ID ASAN_OPTIONS"
/* Holds the command, for the ranks of a launcher that they cannot see. */
#define LINE_VARIABLE "RANKSCOPE_LINE"

struct launch {
    struct words command;
    const struct launcher *launcher;
    size_t launcher_at;      /* index into the command: `time` or `salloc` may come first */
    char identified_by[256]; /* the launcher's file name, or a line of its answer to --version */
    char *program;           /* the path of what the ranks seem to run, or NULL */

    const char *collector;
    struct words variables;  /* the names to forward; their values are in the environment */
    struct words were_unset; /* those of them that the user's environment lacked */
    char id[13];             /* RANKSCOPE_RUN_ID */
    char *output;            /* RANKSCOPE_OUTPUT: absolute */
    bool output_chosen;      /* by -o or on the line, so nothing else may name it */
    bool is_a_rank;          /* a launcher started this command many times over: mpirun rankscope run ./app */
};

size_t forward_program_end(const struct launch *launch, size_t from); /* the next ":", or the count */
void forward_set_output(struct launch *launch, const char *path);

/* Adopts the values in `-x NAME=VALUE`, `-genv NAME VALUE`, `env NAME=VALUE` and the like. */
void forward_adopt_assignments(struct launch *launch);

/* Has the launcher forward our variables, and puts the resulting command in LINE_VARIABLE. */
void forward_all(struct launch *launch);

/* The caller frees these. The second adopts the values in a list, and adds the names that it lacks. */
char *forward_value(struct launch *launch, const char *name, const char *users_value);
char *forward_list(struct launch *launch, const char *list, char separator);
/* The file that a launcher would run for `word`, and its real path; or NULL. The caller frees them. */
char *forward_find(const char *word);
char *forward_executable(const char *word);

#endif
