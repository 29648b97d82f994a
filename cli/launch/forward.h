/* Edits to a launch, and the launchers that need them. A user's own value for one of our variables is
 * adopted: a preload gains the collector, and an output name is used. */
#ifndef CLI_LAUNCH_FORWARD_H
#define CLI_LAUNCH_FORWARD_H

#include "cli/launch/launch.h"

void forward_open_mpi(struct launch *launch);
void forward_hydra(struct launch *launch);
void forward_srun(struct launch *launch);

bool forward_is_one_of(const char *word, const char *spaced_words);
bool forward_names(const char *entry, const char *name);              /* the entry is NAME or NAME=VALUE */
size_t forward_program_end(const struct launch *launch, size_t from); /* the next ":", or the count */

void forward_insert(struct launch *launch, size_t at, const char *word);
void forward_replace(struct launch *launch, size_t at, char *owned_word);
void forward_set_output(struct launch *launch, const char *path);

/* Adopts the values in `-x NAME=VALUE`, `-genv NAME VALUE`, `env NAME=VALUE` and the like. */
void forward_adopt_assignments(struct launch *launch);

/* The caller frees these. The second adopts the values in a list, and adds the names that it lacks. */
char *forward_value(struct launch *launch, const char *name, const char *users_value);
char *forward_list(struct launch *launch, const char *list, char separator);

#endif
