/* The command that started a run, edited into the one that should have. Edits work even if the command is
 * unknown or cannot be mended: then there is no line, but there are still changes to name. */
#ifndef ANALYZER_FINDINGS_LAUNCH_LINE_H
#define ANALYZER_FINDINGS_LAUNCH_LINE_H

#include "analyzer/findings/advice/dialect.h"

struct launch_line {
    const struct run *run;
    const struct dialect *dialect;
    bool usable;
    /* In the order of the text. New options go first, where they cannot part another from its value. */
    struct words unset, variables, launcher, added, options, program;
};

struct launch_line line_open(const struct run *run);
void line_close(struct launch_line *line);

/* `names` is one of the dialect's lists, or like one. The value is that of the last such option, or NULL, and
 * holds until the option is dropped. */
const char *line_value(const struct launch_line *line, const char *names);
void line_drop(struct launch_line *line, const char *names);
/* Adds options: words separated by spaces. */
void line_add(struct launch_line *line, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Variables of the ranks, wherever they were given. */
void line_set(struct launch_line *line, const char *name, const char *value);
void line_unset(struct launch_line *line, const char *name);
/* Whether the launcher is told to pass the variable on. */
bool line_forwards(const struct launch_line *line, const char *name);

/* Takes `taskset`, and numactl's CPU options, from in front of the program. */
void line_drop_pinning_wrapper(struct launch_line *line);

/* The caller frees these. Each is NULL if there is none. */
char *line_additions(const struct launch_line *line); /* the new variables and options */
char *line_finish(struct launch_line *line);          /* the whole command; make no edit after it */

#endif
