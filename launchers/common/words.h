/* A command as the list of its words. */
#ifndef LAUNCHERS_COMMON_WORDS_H
#define LAUNCHERS_COMMON_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed, and owns its words. A word that is set to NULL is left out of the text. */
struct words {
    char **items; /* a NULL follows the last */
    size_t count;
};

void words_add(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
void words_insert(struct words *words, size_t at, const char *word);
void words_replace(struct words *words, size_t at, char *owned_word);
void words_copy(struct words *to, const struct words *from, size_t first, size_t end); /* adds them */
void words_remove(struct words *words, size_t first, size_t count);                    /* sets them to NULL */
void words_free(struct words *words);

/* Adds the words of a command that was quoted for a shell. Fails if a quote is open, or if the command is
 * longer than anybody would paste. */
bool words_split(struct words *words, const char *command);

/* Unquotes the word at `*text` into `word`, and moves on to the first of `breaks` outside quotes and $(...).
 * Fails if a quote is open. */
bool word_read(const char **text, const char *breaks, char *word);

/* Appends the words to `*text`, which may be NULL, quoted for a shell and with spaces between. */
void words_append(char **text, const struct words *words);

/* Whether the first `length` characters of `word` are an item of the space-separated `list`, which may be
 * NULL. */
bool word_is_listed(const char *word, size_t length, const char *list);
bool word_is_one_of(const char *word, const char *list);
bool word_names(const char *word, const char *name); /* it is NAME or NAME=VALUE, and may be NULL */

bool words_name(const struct words *words, const char *name); /* any of them does */

void list_append(char **list, char separator, const char *entry); /* `*list` is allocated, or NULL */

#endif
