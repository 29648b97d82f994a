#include "cli/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PARTS_WORTH_PROGRESS 20

static void show_progress(size_t parts_read, size_t parts)
{
    if (parts < PARTS_WORTH_PROGRESS)
        return;
    if (parts_read < parts)
        fprintf(stderr, "rankscope: reading part %zu of %zu\033[K\r", parts_read + 1, parts);
    else
        fputs("\033[K", stderr);
    fflush(stderr);
}

static void show_notice(const char *text)
{
    cli_note("%s", text);
}

struct open_options input_options(unsigned flags)
{
    return (struct open_options){ flags, isatty(STDERR_FILENO) ? show_progress : NULL, show_notice };
}

struct run *input_open(const char *path, unsigned flags)
{
    struct open_options options = input_options(flags);
    struct error err;
    struct run *run = run_open(path, &options, &err);

    if (!run)
        cli_fail("%s", err.text);
    return run;
}

struct run *input_run(const struct invocation *call, unsigned flags)
{
    if (call->operand_count)
        return input_open(call->operands[0], flags);

    struct error err;
    char *path = run_newest(".", &err);

    if (!path) {
        cli_fail("%s", err.text);
        return NULL;
    }
    cli_note("reading the newest run here, %s", path);
    struct run *run = input_open(path, flags);
    free(path);
    return run;
}
