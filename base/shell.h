/* Words of a POSIX shell command. A word is quoted only if it must be, and reads back unchanged. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include <stdio.h>

void quote_word(FILE *out, const char *word);
char *shell_quote(const char *word); /* the caller frees it */

#endif
