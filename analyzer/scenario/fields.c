#include "analyzer/scenario/fields.h"

#include "analyzer/scenario/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define QUOTED "\"%.60s\""

static void append(char *text, size_t size, const char *separator, const char *word)
{
    size_t length = strlen(text);
    snprintf(text + length, size - length, "%s%s", length ? separator : "", word);
}

static void append_keys(const struct field *field, char *text, size_t size)
{
    if (field->parent)
        append_keys(field->parent, text, size);
    if (field->key)
        append(text, size, ".", field->key);
}

int field_error(const struct field *field, const char *format, ...)
{
    const struct field *written = field;
    char keys[128] = "", cause[512];
    va_list args;

    while (!written->value && written->parent)
        written = written->parent;
    append_keys(field, keys, sizeof keys);
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return error_set(field->err, "%s: line %u: %s%s%s", field->path,
                     written->value ? written->value->line : 1, keys, *keys ? ": " : "", cause);
}

int field_problem(const struct field *field, const char *problem)
{
    return problem ? field_error(field, QUOTED " %s", field->value ? field->value->text : "", problem) : 0;
}

bool field_is_empty(const struct field *field)
{
    return !field->value || field->value->kind == VALUE_NULL;
}

static bool same_word(const char *typed, const char *word)
{
    while (*word) {
        if (strncasecmp(typed, "slave", 5) == 0 && strncmp(word, "worker", 6) == 0) {
            typed += 5;
            word += 6;
        } else if (*typed
                   && (strchr("-_", *word) ? strchr("-_ ", *typed) != NULL
                                           : tolower((unsigned char)*typed) == *word)) {
            typed++;
            word++;
        } else {
            return false;
        }
    }
    return !*typed;
}

static int find_word(const char *typed, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (same_word(typed, words[i]))
            return i;
    return -1;
}

struct word_list {
    char text[256];
};

static struct word_list list_words(const char *const *words)
{
    struct word_list list = { "" };

    for (; *words; words++)
        append(list.text, sizeof list.text, words[1] ? ", " : " or ", *words);
    return list;
}

static int unknown_key(const struct field *at, const char *const *keys)
{
    const char *key = at->value->text;

    if (isdigit((unsigned char)*key) && at->value->next->kind == VALUE_NULL)
        return field_error(at,
                           "a comma ends the value before " QUOTED "; quote a list of ranks, and write a "
                           "number with a dot for decimals and no separator between thousands",
                           key);
    if (strchr(key, ':'))
        return field_error(at, QUOTED " needs a space after its colon", key);
    return field_error(at, "unknown key " QUOTED "; expected %s", key, list_words(keys).text);
}

static int gather(const struct field *map, const struct value *from, const char *const *keys,
                  struct field *members);

/* YAML's `<<` names a map, or a list of them, whose keys fill the gaps. */
static int gather_merged(const struct field *map, const struct value *merged, const char *const *keys,
                         struct field *members)
{
    if (merged->kind != VALUE_LIST)
        return gather(map, merged, keys, members);
    for (const struct value *item = merged->first; item; item = item->next)
        if (gather(map, item, keys, members) < 0)
            return -1;
    return 0;
}

static int gather(const struct field *map, const struct value *from, const char *const *keys,
                  struct field *members)
{
    const struct value *merged = NULL;
    struct field at = *map;
    unsigned seen = 0;

    at.value = from;
    if (from->kind == VALUE_TEXT)
        return field_error(&at, "expected keys (%s), not " QUOTED, list_words(keys).text, from->text);
    if (from->kind == VALUE_LIST)
        return field_error(&at, "expected keys (%s), not a list", list_words(keys).text);
    for (const struct value *key = from->first; key; key = key->next->next) {
        int index = find_word(key->text, keys);

        at.value = key;
        if (strcmp(key->text, "<<") == 0 && !merged) {
            merged = key->next;
            continue;
        }
        if (index < 0)
            return unknown_key(&at, keys);
        if (seen & 1u << index)
            return field_error(&at, "%s is given twice", keys[index]);
        seen |= 1u << index;
        if (!members[index].value)
            members[index].value = key->next;
    }
    return merged ? gather_merged(map, merged, keys, members) : 0;
}

int field_members(const struct field *map, const char *const *keys, struct field *members)
{
    for (size_t i = 0; keys[i]; i++)
        members[i] = (struct field){ NULL, keys[i], map, map->path, map->err };
    return map->value ? gather(map, map->value, keys, members) : 0;
}

int field_text(const struct field *field, const char **text)
{
    if (!field->value)
        return 0;
    if (field->value->kind == VALUE_LIST || field->value->kind == VALUE_MAP)
        return field_error(field, "expected one value, not a %s",
                           field->value->kind == VALUE_MAP ? "map" : "list");
    if (field->value->kind == VALUE_NULL || !*field->value->text)
        return field_error(field, "has no value");
    *text = field->value->text;
    return 0;
}

int field_name(const struct field *field, const char **name)
{
    if (field->value && strlen(field->value->text) > SCENARIO_MAX_NAME)
        return field_error(field, "longer than the limit of %d bytes", SCENARIO_MAX_NAME);
    return field_text(field, name);
}

int field_word(const struct field *field, const char *const *words, int *index)
{
    const char *text = NULL;
    int rc = field_text(field, &text);

    if (!text)
        return rc;
    int found = find_word(text, words);
    if (found < 0)
        return field_error(field, QUOTED " is not %s", text, list_words(words).text);
    *index = found;
    return 0;
}

int field_flag(const struct field *field, bool *flag)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1", NULL };
    int index = *flag;
    int rc = field_word(field, words, &index);

    *flag = index % 2;
    return rc;
}

int field_size(const struct field *field, int64_t *bytes)
{
    const char *text = NULL;
    int rc = field_text(field, &text);

    return text ? field_problem(field, parse_size(text, bytes)) : rc;
}

int field_count(const struct field *field, int64_t least, int64_t most, int64_t *count)
{
    const char *text = NULL;
    int rc = field_text(field, &text);

    if (!text)
        return rc;
    if (field_problem(field, parse_count(text, count)) < 0)
        return -1;
    if (*count < least)
        return field_error(field, "must be at least %" PRId64, least);
    return *count > most ? field_error(field, QUOTED " is above the limit of %" PRId64, text, most) : 0;
}

int field_factor(const struct field *field, double least, double most, double *factor)
{
    const char *text = NULL;
    int rc = field_text(field, &text);

    if (!text)
        return rc;
    if (field_problem(field, parse_factor(text, factor)) < 0)
        return -1;
    return *factor < least || *factor > most
               ? field_error(field, QUOTED " is not between %g and %g", text, least, most)
               : 0;
}

bool field_is_unlimited(const struct field *field)
{
    return field_is_empty(field) || means_unlimited(field->value->text)
           || same_word(field->value->text, "none");
}

int field_range(const struct field *field, struct amount_range *range)
{
    static const char *const keys[] = { "min", "max", NULL };
    struct field ends[2];

    if (!field->value)
        return 0;
    if (field->value->kind == VALUE_LIST || means_unlimited(field->value->text))
        return field_error(field, "expected a size or {min: SIZE, max: SIZE}, where only max may be inf");
    if (field->value->kind != VALUE_MAP) {
        int rc = field_size(field, &range->min);
        range->max = range->min;
        return rc;
    }
    range->min = 0;
    if (field_members(field, keys, ends) < 0 || field_size(&ends[0], &range->min) < 0)
        return -1;
    range->max = range->min;
    if (ends[1].value && means_unlimited(ends[1].value->text))
        range->max = UNLIMITED;
    else if (field_size(&ends[1], &range->max) < 0)
        return -1;
    if (range->min > range->max)
        return field_error(field, "min (%" PRId64 " bytes) is above max (%" PRId64 " bytes)", range->min,
                           range->max);
    return 0;
}
