/* "Did you mean ...?": the nearest of some words to a mistyped one. */
#ifndef CLI_ARGUMENTS_HINT_H
#define CLI_ARGUMENTS_HINT_H

#include <stddef.h>

struct hint {
    const char *typed;
    const char *best; /* NULL until a word is near enough */
    size_t distance;
};

void hint_offer(struct hint *hint, const char *word);

#endif
