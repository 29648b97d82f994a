/* The patterns of RANKSCOPE_OUTPUT, and the variables that go with recording for a site.
 * What libcollect.so needs of this is inline. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/numbers.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PATTERN_LETTERS "ujsaqdpl"
enum pattern_field {
    PATTERN_USER,
    PATTERN_JOB,
    PATTERN_STEP,
    PATTERN_ACCOUNT,
    PATTERN_PARTITION,
    PATTERN_DATE,
    PATTERN_PROGRAM,
    PATTERN_LAUNCH,
    PATTERN_FIELDS
};

/* Whether `text` starts with a field. One that runs on into a word is plain text, as in "50%done". */
static inline bool pattern_field_at(const char *text)
{
    return text[0] == '%' && text[1] && strchr(PATTERN_LETTERS, text[1]) && (text[2] < 'a' || text[2] > 'z');
}

/* The first field, or NULL. A name without one is no pattern, and every % in it stands for itself. */
static inline const char *pattern_find(const char *name)
{
    while (name && *name && !pattern_field_at(name))
        name++;
    return name && *name ? name : NULL;
}

/* From the values of RANKSCOPE_OUTPUT and RANKSCOPE_MIN_SECONDS, which may be NULL. */
static inline bool is_site_mode(const char *output, const char *min_seconds)
{
    return pattern_find(output) || (min_seconds && *min_seconds);
}

/* Puts in the values, made safe as parts of a file's name; NULL gives "none". `fixed` gets the length of the
 * directories before the first field, with their last slash. False if the result is too long. */
bool pattern_expand(const char *pattern, const char *const values[PATTERN_FIELDS], char name[PATH_MAX],
                    size_t *fixed);

/* `name` under `directory`, in which a % gains no meaning. The caller frees it. NULL when memory runs out. */
char *pattern_join(const char *directory, const char *name);

/* The value of RANKSCOPE_MIN_SECONDS in nanoseconds: 0 if it is NULL or empty, UNKNOWN if it is no time. */
int64_t min_seconds_ns(const char *value);

#endif
