#include "analyzer/findings/advice/launch_line.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_named(const struct launch_option *option, const char *names)
{
    return word_is_listed(option->name, option->name_length, names);
}

static bool assigns(const char *word, const char *name)
{
    size_t length = strlen(name);

    return word && strncmp(word, name, length) == 0 && (!word[length] || word[length] == '=');
}

/* Moves `*at` to the next option that was not dropped, and reads it. */
static bool next_option(const struct launch_line *line, size_t *at, struct launch_option *option)
{
    for (*at += option->word_count; *at < line->options.count; ++*at)
        if (line->options.items[*at]) {
            *option = dialect_read(line->dialect, &line->options, *at);
            return true;
        }
    return false;
}

const char *line_value(const struct launch_line *line, const char *names)
{
    struct launch_option option = { 0 };
    const char *value = NULL;

    for (size_t at = 0; next_option(line, &at, &option);)
        if (is_named(&option, names))
            value = option.value;
    return value;
}

void line_drop(struct launch_line *line, const char *names)
{
    struct launch_option option = { 0 };

    for (size_t at = 0; next_option(line, &at, &option);)
        if (is_named(&option, names))
            words_remove(&line->options, at, option.word_count);
}

void line_add(struct launch_line *line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = must_vformat(format, args);
    va_end(args);
    words_split(&line->added, text);
    free(text);
}

bool line_forwards(const struct launch_line *line, const char *name)
{
    struct launch_option option = { 0 };

    for (size_t at = 0; next_option(line, &at, &option);)
        if (is_named(&option, line->dialect->variables) && assigns(option.value, name))
            return true;
    return false;
}

static bool starts_with(const struct words *program, const char *name)
{
    return program->count && program->items[0] && strcmp(basename(program->items[0]), name) == 0;
}

/* The position of NAME=VALUE in "env A=1 NAME=VALUE program", or 0. */
static size_t wrapper_assignment(const struct words *program, const char *name)
{
    for (size_t i = 1; starts_with(program, "env") && i < program->count; i++) {
        if (assigns(program->items[i], name))
            return i;
        if (program->items[i] && !strchr(program->items[i], '='))
            break;
    }
    return 0;
}

/* Returns whether the command gave the variable its value. */
static bool forget(struct launch_line *line, const char *name)
{
    struct launch_option option = { 0 };
    size_t assignment = wrapper_assignment(&line->program, name);
    bool given = assignment > 0;

    words_remove(&line->program, assignment, given);
    for (size_t at = 0; next_option(line, &at, &option);)
        if (is_named(&option, line->dialect->variables) && assigns(option.value, name)) {
            given |= option.word_count > 2 || strchr(option.value, '=');
            words_remove(&line->options, at, option.word_count);
        }
    return given;
}

void line_set(struct launch_line *line, const char *name, const char *value)
{
    enum launcher launcher = line->dialect->launcher;

    forget(line, name);
    if (launcher == LAUNCHER_OPEN_MPI) {
        words_add(&line->added, "-x");
        words_add(&line->added, "%s=%s", name, value);
    } else if (launcher == LAUNCHER_HYDRA || launcher == LAUNCHER_INTEL) {
        line_add(line, "-genv %s", name);
        words_add(&line->added, "%s", value);
    } else {
        words_add(&line->variables, "%s=%s", name, value);
    }
}

void line_unset(struct launch_line *line, const char *name)
{
    if (!forget(line, name) && run_setting(line->run, name)) {
        words_add(&line->unset, "-u");
        words_add(&line->unset, "%s", name);
    }
}

static size_t drop_numactl_cpus(struct words *program, size_t at)
{
    const char *word = program->items[at];
    bool pins = !strncmp(word, "-C", 2) || !strncmp(word, "-N", 2) || !strncmp(word, "--physcpubind", 13)
                || !strncmp(word, "--cpunodebind", 13);
    size_t count =
        word_is_listed(word, strlen(word),
                       "-C -N -m -i -p --physcpubind --cpunodebind --membind --interleave --preferred")
            ? 2
            : 1;

    if (pins && at + count < program->count)
        words_remove(program, at, count);
    return count;
}

void line_drop_pinning_wrapper(struct launch_line *line)
{
    struct words *program = &line->program;
    size_t at = 1;

    if (starts_with(program, "taskset")) {
        while (at < program->count && program->items[at][0] == '-')
            at++;
        if (at + 1 < program->count)
            words_remove(program, 0, at + 1);
    } else if (starts_with(program, "numactl")) {
        while (at < program->count && program->items[at][0] == '-')
            at += drop_numactl_cpus(program, at);
    }
}

char *line_additions(const struct launch_line *line)
{
    char *text = NULL;

    words_append(&text, &line->variables);
    words_append(&text, &line->added);
    return text;
}

static bool mentions(const struct words *words, const char *name)
{
    for (size_t i = 0; i < words->count; i++)
        if (assigns(words->items[i], name))
            return true;
    return false;
}

/* The options are sized for the team that ran, so the line must not depend on the shell to give it again. */
static void keep_team_size(struct launch_line *line)
{
    const char *name = "OMP_NUM_THREADS", *threads = run_setting(line->run, name);

    if (threads && !mentions(&line->added, name) && !mentions(&line->variables, name)
        && !line_forwards(line, name) && !wrapper_assignment(&line->program, name))
        line_set(line, name, threads);
}

/* `rankscope run` adds its own options again, and their variables are unset without it. */
static void add_recorder(struct launch_line *line, struct words *front)
{
    struct launch_option option = { 0 };

    if (!run_setting(line->run, "RANKSCOPE_RUN_ID"))
        return;
    forget(line, "RANKSCOPE_RUN_ID");
    for (size_t at = 0; next_option(line, &at, &option);)
        if (line->dialect->launcher == LAUNCHER_OPEN_MPI && is_named(&option, "x")
            && word_is_listed(option.value, strlen(option.value), "LD_PRELOAD RANKSCOPE_OUTPUT"))
            words_remove(&line->options, at, option.word_count);
    words_split(front, "rankscope run --");
}

char *line_finish(struct launch_line *line)
{
    const char *exported = line->dialect->launcher == LAUNCHER_SRUN ? line_value(line, "export") : NULL;
    struct words env = { 0 }, recorder = { 0 };
    char *text = NULL;

    if (!line->usable)
        return NULL;
    keep_team_size(line);
    add_recorder(line, &recorder);
    if (line->unset.count || line->variables.count)
        words_add(&env, "env");
    words_copy(&env, &line->unset, 0, line->unset.count);
    words_copy(&env, &line->variables, 0, line->variables.count);

    bool reaches_ranks = !exported || strncmp(exported, "ALL", 3) == 0;
    const struct words nothing = { 0 };
    const struct words *parts[] = {
        reaches_ranks ? &env : &nothing, &recorder,     &line->launcher, &line->added, &line->options,
        reaches_ranks ? &nothing : &env, &line->program
    };

    for (size_t i = 0; i < sizeof parts / sizeof(struct words *); i++)
        words_append(&text, parts[i]);
    words_free(&env);
    words_free(&recorder);
    return text;
}
