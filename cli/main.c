/* The rankscope command: finds the subcommand and runs it. */
#include "cli/arguments/hint.h"
#include "cli/arguments/options.h"
#include "cli/launch/collector_path.h"
#include "cli/output.h"
#include "command_list.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = { COMMANDS(ADDRESS) NULL };

static void print_usage(FILE *out)
{
    fputs("rankscope shows where an MPI job ran, how evenly, what it wasted and what to change.\n\n"
          "  rankscope run -- mpirun -n 4 ./app    record a job\n"
          "  rankscope report                      read the newest run in this directory\n\n"
          "Usage: rankscope COMMAND [FLAGS] [ARGUMENTS]\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nFlags:\n"
          "  -h, --help            show this text; after a command, its own\n"
          "      --version         show the version\n"
          "      --collector-path  show the path of libcollect.so, for LD_PRELOAD\n\n"
          "Exit status: 0 done; 1 a threshold was missed or a plan refused; 2 bad usage or input.\n",
          out);
}

static int print_collector_path(void)
{
    struct error err;
    char *path = collector_path(&err);

    if (!path)
        return cli_fail("%s", err.text);
    puts(path);
    free(path);
    return EXIT_DONE;
}

static int reject_command(const char *typed)
{
    static const char *const flags[] = { "--help", "--version", "--collector-path" };
    struct hint hint = { .typed = typed + strspn(typed, "-") }, flag = hint;
    const char *kind = typed[0] == '-' ? "flag" : "command";

    for (const struct command *const *command = commands; *command; command++)
        hint_offer(&hint, (*command)->name);
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        hint_offer(&flag, flags[i] + 2);
    if (strstr(typed, "mpirun") || strstr(typed, "mpiexec") || strcmp(typed, "srun") == 0
        || (strchr(typed, '/') && access(typed, X_OK) == 0))
        return cli_fail("unknown command '%s'; to record a job: rankscope run -- %s ...", typed, typed);
    if (strstr(typed, ".db"))
        return cli_fail("unknown command '%s'; did you mean 'rankscope report %s'?", typed, typed);
    if (hint.best || flag.best)
        return cli_fail("unknown %s '%s'; did you mean '%s'?", kind, typed,
                        hint.best ? hint.best : flag.best - 2);
    return cli_fail("unknown %s '%s'; 'rankscope --help' lists the commands, and flags follow the command",
                    kind, typed);
}

static int run_named(int argc, char **argv, bool help)
{
    const struct command *const *command = commands;

    while (*command && strcmp((*command)->name, argv[0]) != 0)
        command++;
    if (!*command)
        return reject_command(argv[0]);

    struct invocation call = { .command = *command };
    enum parsed parsed = help ? PARSED_HELP : options_parse(&call, argc, argv);

    if (parsed == PARSED_HELP)
        options_help(*command);
    return parsed == PARSED_RUN ? (*command)->run(&call) : parsed == PARSED_HELP ? EXIT_DONE : EXIT_BAD;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD;
    }
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");

    if (help && argc > 2)
        return run_named(argc - 2, argv + 2, true);
    if (help)
        print_usage(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("rankscope " RANKSCOPE_VERSION);
    else if (strcmp(argv[1], "--collector-path") == 0)
        return print_collector_path();
    else
        return run_named(argc - 1, argv + 1, false);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the width of characters; numbers keep the C locale */
    setvbuf(stderr, NULL, _IOLBF, 0);
    return output_finish(dispatch(argc, argv));
}
