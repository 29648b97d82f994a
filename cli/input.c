#include "cli/input.h"

#include "base/progress.h"

#include <stdlib.h>

static void show_notice(const char *text)
{
    progress_clear();
    cli_note("%s", text);
}

struct open_options input_options(unsigned flags)
{
    return (struct open_options){ .flags = flags, .notice = show_notice };
}

struct run *input_open(const char *path, unsigned flags)
{
    struct open_options options = input_options(flags);
    struct error err;

    progress_start();
    struct run *run = run_open(path, &options, &err);
    progress_clear();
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
