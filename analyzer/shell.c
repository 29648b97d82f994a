#include "analyzer/shell.h"

#include "analyzer/memory.h"

#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"
#define QUOTED_QUOTE "'\\''"

char *shell_quote(const char *word)
{
    if (*word && !word[strspn(word, PLAIN)])
        return must_format("%s", word);

    char *quoted = must_calloc(strlen(word) + 1, strlen(QUOTED_QUOTE)), *end = quoted;

    *end++ = '\'';
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, QUOTED_QUOTE) : mempcpy(end, word, 1);
    *end = '\'';
    return quoted;
}
