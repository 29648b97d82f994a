/* The typed fields of a scenario file. Keys and words match whatever their case, with `-`, `_` or a space
 * between their parts, and with "slave" for "worker".
 *
 * A field that the file does not have leaves its output alone. Each reader returns 0, or -1 with a message
 * that names the file, the line and the key. */
#ifndef ANALYZER_SCENARIO_FIELDS_H
#define ANALYZER_SCENARIO_FIELDS_H

#include "analyzer/scenario/document.h"
#include "analyzer/scenario/scenario.h"

struct field {
    const struct value *value; /* NULL if it is absent */
    const char *key;           /* NULL for the whole file */
    const struct field *parent;
    const char *path;
    struct error *err;
};

int field_error(const struct field *field, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `problem` may be NULL, for success; otherwise it follows the quoted text. */
int field_problem(const struct field *field, const char *problem);
bool field_is_empty(const struct field *field); /* absent, or a key with nothing after it */

/* Fills a field for each of `keys`, which ends with NULL. Refuses unknown and repeated keys. */
int field_members(const struct field *map, const char *const *keys, struct field *members);

int field_text(const struct field *field, const char **text); /* borrowed from the document */
int field_name(const struct field *field, const char **name); /* the same, up to SCENARIO_MAX_NAME */
int field_word(const struct field *field, const char *const *words, int *index);
int field_flag(const struct field *field, bool *flag);
int field_size(const struct field *field, int64_t *bytes);
int field_count(const struct field *field, int64_t least, int64_t most, int64_t *count);
int field_factor(const struct field *field, double least, double most, double *factor);
int field_range(const struct field *field, struct amount_range *range);
bool field_is_unlimited(const struct field *field); /* `inf`, `none` or empty */

#endif
