#include "cli/launch/forward.h"

#include "analyzer/findings/advice/words.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool forward_is_one_of(const char *word, const char *spaced_words)
{
    return word_is_listed(word, strlen(word), spaced_words);
}

bool forward_names(const char *entry, const char *name)
{
    size_t length = strlen(name);

    return strncmp(entry, name, length) == 0 && (entry[length] == '\0' || entry[length] == '=');
}

size_t forward_program_end(const struct launch *launch, size_t from)
{
    while (from < launch->count && strcmp(launch->words[from], ":") != 0)
        from++;
    return from;
}

void forward_insert(struct launch *launch, size_t at, const char *word)
{
    launch->words = must_resize(launch->words, launch->count + 2, sizeof *launch->words);
    memmove(launch->words + at + 1, launch->words + at, (launch->count - at) * sizeof *launch->words);
    launch->words[at] = must_format("%s", word);
    launch->words[++launch->count] = NULL;
}

void forward_replace(struct launch *launch, size_t at, char *owned_word)
{
    free(launch->words[at]);
    launch->words[at] = owned_word;
}

/* Absolute, as ranks may start in another directory. */
void forward_set_output(struct launch *launch, const char *path)
{
    char *directory = path[0] == '/' ? NULL : get_current_dir_name();

    free(launch->output);
    launch->output = directory ? must_format("%s/%s", directory, path) : must_format("%s", path);
    setenv("RANKSCOPE_OUTPUT", launch->output, 1);
    free(directory);
}

static void append(char **list, char separator, const char *entry)
{
    char *longer = **list ? must_format("%s%c%s", *list, separator, entry) : must_format("%s", entry);

    free(*list);
    *list = longer;
}

/* Ours goes last, since a sanitizer's runtime must be first. It replaces any other copy of itself. */
static char *with_collector(const char *preload, const char *collector)
{
    char *copy = must_format("%s", preload), *list = must_calloc(1, 1), *rest = copy;

    for (const char *library; (library = strsep(&rest, " :"));)
        if (*library && strcmp(basename(library), "libcollect.so") != 0)
            append(&list, ':', library);
    append(&list, ':', collector);
    free(copy);
    return list;
}

char *forward_value(struct launch *launch, const char *name, const char *users_value)
{
    if (forward_names(name, "LD_PRELOAD"))
        return with_collector(users_value, launch->collector);
    if (forward_names(name, "RANKSCOPE_RUN_ID"))
        return must_format("%s", launch->id);
    if (!forward_names(name, "RANKSCOPE_OUTPUT"))
        return must_format("%s", users_value);
    if (!launch->output_chosen && *users_value)
        forward_set_output(launch, users_value);
    launch->output_chosen = true;
    return must_format("%s", launch->output);
}

static char *adopted(struct launch *launch, const char *entry)
{
    const char *equals = strchr(entry, '=');

    if (!equals)
        return must_format("%s", entry);
    char *value = forward_value(launch, entry, equals + 1);
    char *assignment = must_format("%.*s=%s", (int)(equals - entry), entry, value);
    free(value);
    return assignment;
}

char *forward_list(struct launch *launch, const char *list, char separator)
{
    char *copy = must_format("%s", list), *result = must_calloc(1, 1), *rest = *copy ? copy : NULL;
    bool listed[sizeof launch->variables / sizeof *launch->variables] = { false };

    for (const char *entry; (entry = strsep(&rest, (char[]){ separator, '\0' }));) {
        char *ours = adopted(launch, entry);

        for (size_t i = 0; launch->variables[i]; i++)
            listed[i] |= forward_names(entry, launch->variables[i]);
        append(&result, separator, ours);
        free(ours);
    }
    for (size_t i = 0; launch->variables[i]; i++)
        if (!listed[i])
            append(&result, separator, launch->variables[i]);
    free(copy);
    return result;
}

void forward_adopt_assignments(struct launch *launch)
{
    bool in_env = false; /* among the arguments of the env command */

    for (size_t i = 1; i < launch->count; i++) {
        const char *before = launch->words[i - 1], *word = launch->words[i];
        bool launched = launch->launcher != LAUNCHER_NONE && i > launch->launcher_at;
        bool hydra_flag = launched && forward_is_one_of(before, "-genv --genv -env --env");

        in_env =
            strcmp(basename(before), "env") == 0 || (in_env && (before[0] == '-' || strchr(before, '=')));
        if (strchr(word, '=') && (in_env || hydra_flag || (launched && forward_is_one_of(before, "-x --x"))))
            forward_replace(launch, i, adopted(launch, word));
        else if (hydra_flag && i + 1 < launch->count)
            forward_replace(launch, i + 1, forward_value(launch, word, launch->words[i + 1]));
    }
}
