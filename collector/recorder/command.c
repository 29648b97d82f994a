#include "collector/recorder/command.h"

#include "base/shell.h"
#include "collector/base/procfs.h"
#include "collector/recorder/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIDDEN "***"
enum { MOST_COMMAND_BYTES = 65536 };

static bool is_one_of(const char *word, const char *const *choices)
{
    while (*choices && strcmp(word, *choices) != 0)
        choices++;
    return *choices != NULL;
}

static bool may_show(const char *name, size_t length)
{
    return settings_allow(name, length) || strncmp(name, "LD_", 3) == 0
           || (length == 4 && strncmp(name, "PATH", 4) == 0);
}

static void put_assignment(FILE *out, const char *word)
{
    size_t length = strcspn(word, "=");
    char hidden[256];

    snprintf(hidden, sizeof hidden, "%.*s=" HIDDEN, length < 200 ? (int)length : 200, word);
    quote_word(out, !word[length] || may_show(word, length) ? word : hidden);
}

/* The launchers' ways to set a variable: -x NAME=VALUE, -genv NAME VALUE, -genv NAME=VALUE, env NAME=VALUE...
 */
static void put_words(FILE *out, const char *words, size_t size)
{
    static const char *const setters[] = { "-x", "--x", "-genv", "--genv", "-env", "--env", NULL };
    const char *previous = "", *name = NULL;
    bool after_env = false;

    for (const char *word = words; word < words + size; previous = word, word += strlen(word) + 1) {
        bool sets = is_one_of(previous, setters), assigns = strchr(word, '=') != NULL;

        fputs(word == words ? "" : " ", out);
        if (assigns && !name && (sets || after_env))
            put_assignment(out, word);
        else
            quote_word(out, name && !may_show(name, strlen(name)) ? HIDDEN : word);
        name = sets && !assigns && strstr(previous, "env") ? word : NULL;
        after_env = strcmp(basename(word), "env") == 0 || (after_env && (assigns || word[0] == '-'));
    }
}

const char *command_text(struct run *run, const char *words, size_t size)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = size ? open_memstream(&text, &length) : NULL;

    if (!out)
        return NULL;
    put_words(out, words, size);
    const char *kept = fclose(out) == 0 ? run_text(run, text) : NULL;
    free(text);
    return kept;
}

/* Open MPI 5's mpirun becomes prterun, which is not what the user typed or would type again. */
static const char *read_command(struct run *run, int64_t pid, bool as_mpirun)
{
    char *words = malloc(MOST_COMMAND_BYTES + sizeof "..."), *start = words;
    size_t size = words ? read_process_file(pid, "cmdline", words, MOST_COMMAND_BYTES) : 0;

    if (size == MOST_COMMAND_BYTES - 1)
        size = (size_t)(stpcpy(words + size, "...") - words);
    if (size && as_mpirun && strcmp(basename(words), "prterun") == 0)
        start = memcpy(basename(words) + 1, "mpirun", strlen("mpirun"));
    const char *text = command_text(run, start, size - (size_t)(start - words));
    free(words);
    return text;
}

const char *command_of(struct run *run, int64_t pid)
{
    return read_command(run, pid, false);
}

const char *command_of_launcher(struct run *run, const char *launcher)
{
    int64_t pid = find_ancestor((const char *[]){ "mpirun", "mpiexec", "orterun", "prterun", NULL });
    return pid == UNKNOWN ? NULL : read_command(run, pid, strcmp(launcher, "openmpi") == 0);
}
