#include "base/shell.h"

#include "base/memory.h"

#include <string.h>

void quote_word(FILE *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";

    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputc('\'', out);
}

char *shell_quote(const char *word)
{
    char *quoted = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&quoted, &size));

    quote_word(out, word);
    fclose(out);
    return must_have(quoted);
}
