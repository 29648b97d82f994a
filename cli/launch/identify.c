#include "cli/launch/identify.h"

#include "base/memory.h"
#include "base/shell.h"
#include "launchers/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sites put scripts named mpirun before any MPI's, and Open MPI 5's is a program of that name. */
static const struct launcher *ask_version(struct launch *launch, const char *word)
{
    char *quoted = shell_quote(word), *command = must_format("%s --version 2>&1 </dev/null", quoted);
    const struct launcher *found = &unknown_launcher;
    FILE *answer = popen(command, "re");
    char line[sizeof launch->identified_by];

    while (answer && fgets(line, sizeof line, answer))
        for (const struct launcher *const *launcher = all_launchers; *launcher; launcher++)
            for (const char *const *mark = (*launcher)->version_marks; *mark; mark++)
                if (strstr(line, *mark)) {
                    found = *launcher;
                    memcpy(launch->identified_by, line, sizeof line);
                }
    if (answer)
        pclose(answer);
    free(command);
    free(quoted);
    return found;
}

static const struct launcher *by_file_name(struct launch *launch, const char *path)
{
    snprintf(launch->identified_by, sizeof launch->identified_by, "%s", basename(path));
    for (const struct launcher *const *launcher = all_launchers; *launcher; launcher++)
        if (word_is_one_of(basename(path), (*launcher)->commands))
            return *launcher;
    return &none_launcher;
}

static const struct launcher *launcher_of(struct launch *launch, const char *word)
{
    const struct launcher *launcher = by_file_name(launch, word);

    if (launcher != &none_launcher || !word_is_one_of(basename(word), COMMON_NAMES))
        return launcher;
    char *path = forward_executable(word);

    launcher = by_file_name(launch, path ? path : "");
    free(path);
    return launcher != &none_launcher ? launcher : ask_version(launch, word);
}

/* Only names the run and explains a failure, so a guess will do: the first word that could be run. */
static char *guess_program(const struct launch *launch)
{
    const struct words *command = &launch->command;
    size_t at = launch->launcher == &none_launcher
                    ? 0
                    : options_end(&launch->launcher->options, command, launch->launcher_at + 1);
    char *path = NULL;

    for (; !path && at < command->count; at++)
        if (!word_is_one_of(basename(command->items[at]), PREFIX_COMMANDS))
            path = forward_find(command->items[at]);
    return path;
}

static bool is_one_of_many(void)
{
    for (const struct launcher_signs *const *signs = all_signs; *signs; signs++) {
        const char *size = getenv((*signs)->size);

        if (size && strtol(size, NULL, 10) > 1 && !((*signs)->interactive && getenv((*signs)->interactive)))
            return true;
    }
    return false;
}

void identify_launch(struct launch *launch)
{
    size_t candidates =
        word_is_one_of(basename(launch->command.items[0]), PREFIX_COMMANDS) ? launch->command.count : 1;

    launch->launcher = &none_launcher;
    for (size_t i = 0; i < candidates && launch->launcher == &none_launcher; i++) {
        launch->launcher = launcher_of(launch, launch->command.items[i]);
        launch->launcher_at = launch->launcher == &none_launcher ? 0 : i;
    }
    launch->program = guess_program(launch);
    launch->is_a_rank = launch->launcher == &none_launcher && is_one_of_many();
}
