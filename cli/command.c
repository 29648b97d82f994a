#include "cli/command.h"

#include "base/memory.h"
#include "report/formats/terminal.h"

#include <stdlib.h>
#include <string.h>

const char *flag_value(const struct invocation *call, const char *name)
{
    for (size_t i = 0; i < MAX_FLAGS && call->command->flags[i].name; i++)
        if (strcmp(call->command->flags[i].name, name) == 0)
            return call->values[i];
    return NULL;
}

bool format_is(const struct invocation *call, const char *format)
{
    return call->format && strcmp(call->format, format) == 0;
}

static void say(const char *format, va_list args)
{
    char *message = must_vformat(format, args);

    fflush(stdout); /* keeps the order where both streams go to one place */
    text_line(stderr, "rankscope: %s", message);
    free(message);
}

void cli_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
}

int cli_fail(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
    return EXIT_BAD;
}

int cli_misuse(const struct invocation *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
    text_line(stderr, "See 'rankscope %s --help'.", call->command->name);
    return EXIT_BAD;
}
