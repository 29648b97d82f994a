/* Hosts, and lists of CPUs and GPUs, in the many ways that programs print them. */
#ifndef ANALYZER_IMPORT_LOG_READERS_VALUES_H
#define ANALYZER_IMPORT_LOG_READERS_VALUES_H

#include "analyzer/import/source.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

struct span {
    const char *text; /* into the line, or NULL */
    size_t length;
};

bool in_word(char c);
/* Whether a word or number stops here, unlike the "node" of "node-3" or the "1" of "1.5". */
bool at_boundary(const char *at);
bool has_digit(struct span word);

/* Each passes over blanks, signs such as "=" and opening brackets. It returns where the value ends, or NULL.
 * `at` may be NULL too, so that calls can be chained. */
const char *scan_number(const char *at, struct span *value);
/* "0-3,8", "[ 0: 71]", "{0, 1}", "0 128" or a mask such as "0xf0". */
const char *scan_cpus(const char *at, struct span *value);
/* "0,1", "2.1", "0x63 0x43", "0000:85:00.0" or UUIDs; with `buses` also "c1(GCD0),ce(GCD3)". */
const char *scan_gpus(const char *at, bool buses, struct span *value);
/* Passes over blanks alone, and then `text` in any case. */
const char *scan_text(const char *at, const char *text);

int64_t number_of(struct span value); /* UNKNOWN if there is none */
/* These are from source_text(), or NULL if there is no value. A list of CPUs that makes no sense stays as it
 * is. */
const char *text_of(struct source *source, struct span value);
const char *cpus_of(struct source *source, struct span value);
const char *gpus_of(struct source *source, struct span value);

#endif
