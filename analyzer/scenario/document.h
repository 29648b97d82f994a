/* A YAML or JSON file as a tree that remembers its lines. Its size and depth are bounded, with aliases
 * counted as if they were written out, so walking it is always cheap. */
#ifndef ANALYZER_SCENARIO_DOCUMENT_H
#define ANALYZER_SCENARIO_DOCUMENT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

#define DOCUMENT_MAX_MIB 64
#define DOCUMENT_MAX_BYTES ((size_t)DOCUMENT_MAX_MIB << 20)
#define DOCUMENT_MAX_VALUES 3000000
#define DOCUMENT_MAX_DEPTH 16

enum value_kind { VALUE_NULL, VALUE_TEXT, VALUE_LIST, VALUE_MAP };

struct value {
    enum value_kind kind;
    unsigned line;             /* from 1 */
    const char *text;          /* without the spaces around it; "" for a list or a map */
    const struct value *first; /* a list's items, or a map's keys and values in turn */
    const struct value *next;
};

struct document;

/* `path` is only for messages. On failure: NULL. */
struct document *document_parse(const char *text, size_t length, const char *path, struct error *err);
const struct value *document_root(const struct document *document); /* NULL if the file is empty */
void document_free(struct document *document);                      /* NULL is fine */

/* The first line that holds `wanted`, or 0. */
size_t document_find_line(const char *text, size_t length, const char *wanted);

#endif
