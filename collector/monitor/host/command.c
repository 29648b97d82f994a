#include "collector/monitor/host/command.h"

#include "base/shell.h"
#include "collector/monitor/host/command_search.h"
#include "collector/monitor/host/settings.h"
#include "collector/shared/procfs.h"
#include "launchers/common/secrets.h"
#include "launchers/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMMAND_BYTES = 65536 };

static bool may_show(const char *name, size_t length)
{
    return settings_allow(name, length)
           || word_is_listed(name, length, FORWARDED_VARIABLES " LD_LIBRARY_PATH PATH");
}

static const char *keep_command(struct run *run, struct words *command)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = command->count ? open_memstream(&text, &length) : NULL;

    if (!out)
        return NULL;
    secrets_hide(command, may_show);
    for (size_t i = 0; i < command->count; i++) {
        fputs(i ? " " : "", out);
        quote_word(out, command->items[i]);
    }
    const char *kept = fclose(out) == 0 ? run_text(run, text) : NULL;
    free(text);
    return kept;
}

static const char *launcher_text(struct run *run, const char *words, size_t size,
                                 const struct launcher *launcher)
{
    struct words command = { 0 }, mended = { 0 };

    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        words_add(&command, "%s", word);
    if (launcher->mend)
        launcher->mend(&command);
    for (size_t i = 0; i < command.count; i++)
        words_copy(&mended, &command, i, i + (command.items[i] != NULL));
    const char *text = keep_command(run, &mended);

    words_free(&mended);
    words_free(&command);
    return text;
}

const char *command_text(struct run *run, const char *words, size_t size)
{
    return launcher_text(run, words, size, &none_launcher);
}

/* A launcher that took another name gets back the one that the user typed, and would type again. */
static const char *read_command(struct run *run, int64_t pid, const struct launcher *launcher)
{
    const struct launcher_signs *signs = launcher->signs;
    char *words = malloc(MOST_COMMAND_BYTES + sizeof "..."), *start = words;
    size_t size = words ? read_process_file(pid, "cmdline", words, MOST_COMMAND_BYTES) : 0;

    if (size == MOST_COMMAND_BYTES - 1)
        size = (size_t)(stpcpy(words + size, "...") - words);
    if (size && signs->becomes && strcmp(basename(words), signs->becomes) == 0)
        start =
            memcpy(words + strlen(words) - strlen(signs->typed_as), signs->typed_as, strlen(signs->typed_as));
    const char *text = launcher_text(run, start, size - (size_t)(start - words), launcher);
    free(words);
    return text;
}

const char *command_of(struct run *run, int64_t pid)
{
    return read_command(run, pid, &none_launcher);
}

/* The process is the surer witness, but only `rankscope run` knows of `salloc` or the like before it. */
const char *command_of_launcher(struct run *run, int64_t rank_pid, const char *name)
{
    const struct launcher *launcher = launcher_named(name);
    const char *told = getenv(LINE_VARIABLE), *text = NULL;
    const int64_t pid = search_launcher(launcher, rank_pid);
    struct words command = { 0 };
    size_t at = told && words_split(&command, told) ? launcher_position(launcher, &command) : command.count;

    if (at < command.count && (at > 0 || pid == UNKNOWN))
        text = keep_command(run, &command);
    else if (pid != UNKNOWN)
        text = read_command(run, pid, launcher);
    words_free(&command);
    return text;
}
