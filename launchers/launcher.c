#include "launchers/launcher.h"

#include <string.h>

static void bind_without_launcher(struct launch_line *line, const struct layout *layout)
{
    (void)layout;
    words_add(&line->notes, "Start it without taskset or numactl.");
}

const struct launcher none_launcher = { .signs = &none_signs, .bind = bind_without_launcher };
const struct launcher unknown_launcher = { .signs = &none_signs };

#define AS_ENTRY(name) &name##_launcher,
const struct launcher *const all_launchers[] = { LAUNCHERS(AS_ENTRY) NULL };

const struct launcher *launcher_named(const char *name)
{
    for (const struct launcher *const *launcher = all_launchers; name && *launcher; launcher++)
        if (strcmp(name, (*launcher)->signs->name) == 0)
            return *launcher;
    return &unknown_launcher;
}

size_t launcher_position(const struct launcher *launcher, const struct words *command)
{
    for (size_t at = 0; at < command->count; at++) {
        const char *name = basename(command->items[at]);

        if (word_is_one_of(name, launcher->commands)
            || (launcher->signs->commands[0] && word_is_one_of(name, COMMON_NAMES " mpiexec.hydra")))
            return at;
        if (at == 0 && !word_is_one_of(name, PREFIX_COMMANDS))
            break;
    }
    return command->count;
}

enum setter launchers_setter(const char *name, size_t length)
{
    for (const struct launcher *const *launcher = all_launchers; *launcher; launcher++) {
        const struct option_table *table = &(*launcher)->options;

        if (word_is_listed(name, length, table->variables))
            return word_is_listed(name, length, table->two_values) ? SETS_PAIR : SETS_ONE;
        if (word_is_listed(name, length, table->variable_lists))
            return SETS_LIST;
        if (word_is_listed(name, length, table->parameters))
            return SETS_PARAMETER;
    }
    return SETS_NOTHING;
}
