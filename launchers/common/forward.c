#include "launchers/common/forward.h"

#include "base/memory.h"
#include "base/pattern.h"
#include "launchers/common/secrets.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ASAN_ORDER "verify_asan_link_order"

static bool is_executable(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

char *forward_find(const char *word)
{
    const char *rest = getenv("PATH");

    if (strchr(word, '/'))
        return is_executable(word) ? must_format("%s", word) : NULL;
    while (rest && *rest) {
        size_t length = strcspn(rest, ":");
        char *path = must_format("%.*s%s%s", (int)length, rest, length ? "/" : "", word);

        if (is_executable(path))
            return path;
        free(path);
        rest += length + (rest[length] == ':');
    }
    return is_executable(word) ? must_format("%s", word) : NULL; /* launchers also look here */
}

char *forward_executable(const char *word)
{
    char *path = forward_find(word), *real = path ? realpath(path, NULL) : NULL;

    free(path);
    return real;
}

size_t forward_program_end(const struct launch *launch, size_t from)
{
    while (from < launch->command.count && strcmp(launch->command.items[from], ":") != 0)
        from++;
    return from;
}

/* Absolute, as ranks may start in another directory. */
void forward_set_output(struct launch *launch, const char *path)
{
    char *directory = path[0] == '/' ? NULL : get_current_dir_name();

    free(launch->output);
    launch->output = directory ? must_have(pattern_join(directory, path)) : must_format("%s", path);
    setenv("RANKSCOPE_OUTPUT", launch->output, 1);
    free(directory);
}

/* Ours goes last, since a sanitizer's runtime must be first. It replaces any other copy of itself. */
static char *with_collector(const char *preload, const char *collector)
{
    char *copy = must_format("%s", preload), *list = must_calloc(1, 1), *rest = copy;

    for (const char *library; (library = strsep(&rest, " :"));)
        if (*library && strcmp(basename(library), "libcollect.so") != 0)
            list_append(&list, ':', library);
    list_append(&list, ':', collector);
    free(copy);
    return list;
}

char *forward_value(struct launch *launch, const char *name, const char *users_value)
{
    if (word_names(name, "LD_PRELOAD"))
        return with_collector(users_value, launch->collector);
    /* GCC's ASan stops a program in which any library is loaded before its own, unless told not to. */
    if (word_names(name, "ASAN_OPTIONS") && !strstr(users_value, ASAN_ORDER))
        return must_format(ASAN_ORDER "=0%s%s", *users_value ? ":" : "", users_value);
    if (word_names(name, "RANKSCOPE_RUN_ID"))
        return must_format("%s", launch->id);
    if (!word_names(name, "RANKSCOPE_OUTPUT"))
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
    struct words entries = { 0 };

    for (const char *entry; (entry = strsep(&rest, (char[]){ separator, '\0' }));) {
        char *ours = adopted(launch, entry);

        words_add(&entries, "%s", entry);
        list_append(&result, separator, ours);
        free(ours);
    }
    for (char **name = launch->variables.items; *name; name++)
        if (!words_name(&entries, *name))
            list_append(&result, separator, *name);
    words_free(&entries);
    free(copy);
    return result;
}

void forward_adopt_assignments(struct launch *launch)
{
    struct words *command = &launch->command;
    size_t program_of_env = env_end(command, 0);

    for (size_t i = 1; i < command->count; i++) {
        const char *before = command->items[i - 1], *option = before + strspn(before, "-"),
                   *word = command->items[i];
        bool launched = launch->launcher != &none_launcher && i > launch->launcher_at;
        enum setter setter =
            launched && option > before ? launchers_setter(option, strlen(option)) : SETS_NOTHING;

        if (i >= program_of_env)
            program_of_env = env_end(command, i);
        if (strchr(word, '=') && (i < program_of_env || setter == SETS_ONE || setter == SETS_PAIR))
            words_replace(command, i, adopted(launch, word));
        else if (setter == SETS_PAIR && i + 1 < command->count)
            words_replace(command, i + 1, forward_value(launch, word, command->items[i + 1]));
    }
}

/* The monitor hides the other values before it stores the line. */
static bool looks_harmless(const char *name, size_t length)
{
    return !name_looks_secret(name, length);
}

void forward_all(struct launch *launch)
{
    struct words shown = { 0 }, read_back = { 0 };
    char *text = NULL;

    unsetenv(LINE_VARIABLE);
    if (launch->launcher == &none_launcher)
        return;
    words_add(&launch->variables, LINE_VARIABLE);
    if (launch->launcher->forward)
        launch->launcher->forward(launch);
    words_copy(&shown, &launch->command, 0, launch->command.count);
    secrets_hide(&shown, looks_harmless);
    words_append(&text, &shown);
    setenv(LINE_VARIABLE, words_split(&read_back, text) ? text : "", 1); /* a huge one would stop exec */
    words_free(&read_back);
    words_free(&shown);
    free(text);
}
