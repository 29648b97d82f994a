/* What a command is, and what it is given. commands/NAME.c defines `const struct command NAME_command`. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_DONE, EXIT_MISSED /* a threshold, or a plan was refused */, EXIT_BAD /* usage or input */ };

#define MAX_FLAGS 16
#define ANY_NUMBER SIZE_MAX

struct flag {
    const char *name;     /* without the dashes */
    const char *argument; /* "FILE"; "a|b|c" allows those words alone; NULL for a switch */
    const char *help;
};

struct invocation {
    const struct command *command;
    const char *format; /* one of command.formats, by default the first */
    const char *output; /* -o, or NULL */
    char **operands;    /* ended by NULL */
    size_t operand_count;
    const char *values[MAX_FLAGS]; /* see flag_value() */
};

struct command {
    const char *name;
    const char *summary;     /* one line, for the list of commands */
    const char *operands;    /* for the usage line: "[RUN]" */
    const char *description; /* for --help: one paragraph per line, wrapped unless it starts with a space */
    size_t min_operands, max_operands;
    bool wraps_command;     /* the first operand ends the flags */
    const char *formats;    /* "text|json|csv"; NULL if there is no --format */
    const char *output_run; /* if -o names a run to create, not a file to print to: its help */
    struct flag flags[MAX_FLAGS];
    int (*run)(const struct invocation *call); /* returns the exit status */
};

/* The flag's argument, "" for a switch, or NULL if it was not given. */
const char *flag_value(const struct invocation *call, const char *name);
bool format_is(const struct invocation *call, const char *format);

/* Each prints one line, "rankscope: ...", on stderr, safe for a terminal. The last two return EXIT_BAD,
 * and cli_misuse() also points to the command's --help. */
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_misuse(const struct invocation *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
