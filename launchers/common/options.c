#include "launchers/common/options.h"

#include <ctype.h>
#include <string.h>

/* No value looks like an option, so a switch that is newer than the table does not swallow the next one. */
static size_t values_of(const struct option_table *table, const char *name, size_t length, const char *next)
{
    if (word_is_listed(name, length, table->two_values))
        return strchr(next, '=') ? 1 : 2;
    if (table->switches)
        return !word_is_listed(name, length, table->switches)
               && !(next[0] == '-' && (next[1] == '-' || isalpha((unsigned char)next[1])));
    return word_is_listed(name, length, table->one_value);
}

struct launch_option option_read(const struct option_table *table, const struct words *words, size_t at)
{
    const char *word = words->items[at], *name = word + strspn(word, "-");
    const char *next = at + 1 < words->count && words->items[at + 1] ? words->items[at + 1] : "";
    bool letters = table->switches && name == word + 1 && *name; /* -n4, -ln 4 */

    while (letters && isalpha((unsigned char)name[1]) && word_is_listed(name, 1, table->switches))
        name++;
    size_t length = letters ? 1 : strcspn(name, "="), left = words->count - at - 1;

    if (name[length])
        return (struct launch_option){ name, length, name + length + !letters, 1 };
    size_t values = length ? values_of(table, name, length, next) : 0;

    return (struct launch_option){ name, length, values ? next : "", 1 + (values < left ? values : left) };
}

bool option_is(const struct launch_option *option, const char *names)
{
    return word_is_listed(option->name, option->name_length, names);
}

bool word_is_option(const char *word, const char *names)
{
    return word && word[0] == '-' && word_is_one_of(word + 1 + (word[1] == '-'), names);
}

size_t options_end(const struct option_table *table, const struct words *words, size_t at)
{
    while (at < words->count && (!words->items[at] || words->items[at][0] == '-'))
        at += words->items[at] ? option_read(table, words, at).word_count : 1;
    return at;
}

size_t env_end(const struct words *words, size_t at)
{
    static const struct option_table env = {
        .switches = "0 i v block-signal debug default-signal ignore-environment ignore-signal "
                    "list-signal-handling null"
    };

    if (at >= words->count || !words->items[at] || strcmp(basename(words->items[at]), "env") != 0)
        return at;
    at = options_end(&env, words, at + 1);
    while (at < words->count && (!words->items[at] || strchr(words->items[at], '=')))
        at++;
    return at;
}
