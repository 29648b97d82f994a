#include "base/pattern.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_VALUE_BYTES = 48, MOST_SECONDS = 1000000000 };

/* A value is never a path, a hidden file or an option. */
static char *put_value(char *to, const char *value)
{
    if (!value || !*value)
        value = "none";
    for (size_t i = 0; value[i] && i < MOST_VALUE_BYTES; i++) {
        const unsigned char c = (unsigned char)value[i];

        if ((c < 128 && isalnum(c)) || (i > 0 && strchr("-.@", c)))
            *to++ = value[i];
        else
            *to++ = '_';
    }
    return to;
}

bool pattern_expand(const char *pattern, const char *const values[PATTERN_FIELDS], char name[PATH_MAX],
                    size_t *fixed)
{
    const bool is_pattern = pattern_find(pattern);
    bool varies = false;
    char *to = name;

    *fixed = 0;
    for (; *pattern && to < name + PATH_MAX - MOST_VALUE_BYTES - 1; pattern++) {
        if (pattern_field_at(pattern)) {
            to = put_value(to, values[strchr(PATTERN_LETTERS, *++pattern) - PATTERN_LETTERS]);
            varies = true;
            continue;
        }
        pattern += is_pattern && pattern[0] == '%' && pattern[1] == '%';
        *to++ = *pattern;
        if (*pattern == '/' && !varies)
            *fixed = (size_t)(to - name);
    }
    *to = '\0';
    return !*pattern;
}

static char *put_text(char *to, const char *text, bool escaped)
{
    for (; *text; *to++ = *text++)
        if (escaped && *text == '%')
            *to++ = '%';
    *to = '\0';
    return to;
}

char *pattern_join(const char *directory, const char *name)
{
    const bool is_pattern = pattern_find(directory) || pattern_find(name);
    char *path = malloc(2 * (strlen(directory) + strlen(name) + 1));

    if (path)
        put_text(put_text(put_text(path, directory, is_pattern), "/", false), name,
                 is_pattern && !pattern_find(name));
    return path;
}

int64_t min_seconds_ns(const char *value)
{
    char *end;

    if (!value || !*value)
        return 0;
    const double seconds = strtod(value, &end);
    const bool is_time = end > value && seconds >= 0 && seconds <= MOST_SECONDS;

    end += strspn(end, " ");
    end += *end == 's';
    return is_time && !end[strspn(end, " \t\r\n")] ? (int64_t)(seconds * (double)NS_PER_S) : UNKNOWN;
}
