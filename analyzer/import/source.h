/* What both importers work from: the lines of the file, and the run that they fill. */
#ifndef ANALYZER_IMPORT_SOURCE_H
#define ANALYZER_IMPORT_SOURCE_H

#include "base/error.h"
#include "schema/run/run.h"

#include <stdio.h>

enum { SOURCE_MAX_LINE = 64 * 1024, SOURCE_MAX_HOST = 255 };

struct source {
    FILE *in;
    const char *name;
    void (*notice)(const char *text);
    struct error *err;
    struct run *run;

    char line[SOURCE_MAX_LINE + 1]; /* without its ending and colour codes; empty if it was too long */
    size_t line_number;
    bool line_ended; /* false if the file stopped in the middle of the line */

    int64_t bytes;
    uint64_t hash; /* of the lines so far */
    bool saw_nul;
    void *texts; /* tsearch() tree of what source_text() has kept */
};

/* Returns 1 with the next line in `line`, 0 at the end, -1 on failure. */
int source_next_line(struct source *source);

/* These name the file, and the line unless it is 0. The first returns -1. */
int source_fail(struct source *source, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void source_doubt(struct source *source, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Both live as long as the run. Equal texts give the same pointer. */
const char *source_text(struct source *source, const char *text, size_t length);
void *source_alloc(struct source *source, size_t count, size_t size) __attribute__((returns_nonnull));
/* What source_text() gave for this text before, or NULL. */
const char *source_known_text(const struct source *source, const char *text, size_t length);
void source_forget_texts(struct source *source);

#endif
