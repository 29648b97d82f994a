#include "launchers/common/words.h"

#include "base/memory.h"
#include "base/shell.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_COMMAND 8192

void words_add(struct words *words, const char *format, ...)
{
    va_list args;

    words->items = must_resize(words->items, words->count + 2, sizeof *words->items);
    words->items[words->count + 1] = NULL;
    va_start(args, format);
    words->items[words->count++] = must_vformat(format, args);
    va_end(args);
}

void words_insert(struct words *words, size_t at, const char *word)
{
    words_add(words, "%s", word);
    char *added = words->items[words->count - 1];

    memmove(words->items + at + 1, words->items + at, (words->count - 1 - at) * sizeof *words->items);
    words->items[at] = added;
}

void words_replace(struct words *words, size_t at, char *owned_word)
{
    free(words->items[at]);
    words->items[at] = owned_word;
}

void words_copy(struct words *to, const struct words *from, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        words_add(to, "%s", from->items[i]);
}

void words_remove(struct words *words, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        words_replace(words, i, NULL);
}

void words_free(struct words *words)
{
    words_remove(words, 0, words->count);
    free(words->items);
    *words = (struct words){ 0 };
}

/* Not wordexp(), which expands. */
bool word_read(const char **text, const char *breaks, char *word)
{
    const char *at = *text;
    char quote = 0;
    size_t substitutions = 0;

    for (; *at; at++) {
        if (!quote && *at == '(' && (substitutions || (at > *text && strchr("$=", at[-1]))))
            substitutions++;
        else if (!quote && *at == ')' && substitutions)
            substitutions--;
        else if (!quote && !substitutions && strchr(breaks, *at))
            break;
        if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"`", *at))
            quote = *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *word++ = *++at;
        else
            *word++ = *at;
    }
    *word = '\0';
    *text = at;
    return !quote;
}

bool words_split(struct words *words, const char *command)
{
    char word[LONGEST_COMMAND];

    if (strlen(command) >= sizeof word)
        return false;
    while (*(command += strspn(command, " "))) {
        if (!word_read(&command, " ", word))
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
        char *quoted = shell_quote(words->items[i]);

        list_append(text, ' ', quoted);
        free(quoted);
    }
}

bool word_is_listed(const char *word, size_t length, const char *list)
{
    while (list && *list) {
        size_t item = strcspn(list, " ");

        if (item == length && strncmp(list, word, length) == 0)
            return true;
        list += item + (list[item] == ' ');
    }
    return false;
}

bool word_is_one_of(const char *word, const char *list)
{
    return word_is_listed(word, strlen(word), list);
}

bool word_names(const char *word, const char *name)
{
    size_t length = strlen(name);

    return word && strncmp(word, name, length) == 0 && (!word[length] || word[length] == '=');
}

void list_append(char **list, char separator, const char *entry)
{
    char *longer =
        *list && **list ? must_format("%s%c%s", *list, separator, entry) : must_format("%s", entry);

    free(*list);
    *list = longer;
}

bool words_name(const struct words *words, const char *name)
{
    for (size_t i = 0; i < words->count; i++)
        if (word_names(words->items[i], name))
            return true;
    return false;
}
