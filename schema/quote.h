/* The shell quoting that stored command lines use. */
#ifndef SCHEMA_QUOTE_H
#define SCHEMA_QUOTE_H

#include <stdio.h>

/* Writes `word` so that a POSIX shell reads it back as one word, unchanged. Plain words stay bare. */
void quote_word(FILE *out, const char *word);

#endif
