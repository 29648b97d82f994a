#include "analyzer/findings/advice/words.h"

#include "base/memory.h"
#include "base/shell.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_COMMAND 8192

void words_add(struct words *words, const char *format, ...)
{
    va_list args;

    words->items = must_resize(words->items, words->count + 1, sizeof *words->items);
    va_start(args, format);
    words->items[words->count++] = must_vformat(format, args);
    va_end(args);
}

void words_copy(struct words *to, const struct words *from, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        words_add(to, "%s", from->items[i]);
}

void words_remove(struct words *words, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        free(words->items[i]);
        words->items[i] = NULL;
    }
}

void words_free(struct words *words)
{
    words_remove(words, 0, words->count);
    free(words->items);
    *words = (struct words){ 0 };
}

/* Returns what follows the word, or NULL if a quote is open. Not wordexp(), which expands. */
static const char *read_word(const char *text, char *word)
{
    char quote = 0;

    for (; *text && (quote || *text != ' '); text++) {
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
            *word++ = *++text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return quote ? NULL : text;
}

bool words_split(struct words *words, const char *command)
{
    char word[LONGEST_COMMAND];

    if (strlen(command) >= sizeof word)
        return false;
    while (*(command += strspn(command, " "))) {
        command = read_word(command, word);
        if (!command)
            return false;
        words_add(words, "%s", word);
    }
    return true;
}

void words_append(char **text, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (!words->items[i])
            continue;
        char *before = *text, *quoted = shell_quote(words->items[i]);

        *text = must_format("%s%s%s", before ? before : "", before ? " " : "", quoted);
        free(before);
        free(quoted);
    }
}

bool word_is_listed(const char *word, size_t length, const char *list)
{
    while (*list) {
        size_t item = strcspn(list, " ");

        if (item == length && strncmp(list, word, length) == 0)
            return true;
        list += item + (list[item] == ' ');
    }
    return false;
}
