#include "analyzer/shell.h"

#include "analyzer/memory.h"
#include "schema/quote.h"

#include <string.h>

#define LONGEST_ESCAPE 4 /* '\'' */

char *shell_quote(const char *word)
{
    size_t size = LONGEST_ESCAPE * (strlen(word) + 1);
    char *quoted = must_calloc(size, 1);
    FILE *out = fmemopen(quoted, size, "w");

    if (out) {
        quote_word(out, word);
        fclose(out);
    }
    return quoted;
}
