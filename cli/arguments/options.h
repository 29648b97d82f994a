/* A command's arguments, read and explained from its description. */
#ifndef CLI_ARGUMENTS_OPTIONS_H
#define CLI_ARGUMENTS_OPTIONS_H

#include "cli/command.h"

enum parsed { PARSED_RUN, PARSED_HELP, PARSED_BAD /* and reported */ };

/* argv[0] is the command's name. `call->command` is set by the caller, and the rest here. */
enum parsed options_parse(struct invocation *call, int argc, char **argv);
void options_help(const struct command *command);

#endif
