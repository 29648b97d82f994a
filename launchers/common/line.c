#include "launchers/common/line.h"

#include "base/memory.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

/* Moves `*at` to the next option that was not dropped, and reads it. */
static bool next_option(const struct launch_line *line, size_t *at, struct launch_option *option)
{
    for (*at += option->word_count; *at < line->options.count; ++*at)
        if (line->options.items[*at]) {
            *option = option_read(&line->launcher->options, &line->options, *at);
            return true;
        }
    return false;
}

void line_close(struct launch_line *line)
{
    struct words *parts[] = { &line->unset,   &line->variables, &line->command,
                              &line->added,   &line->options,   &line->wrapper,
                              &line->program, &line->notes,     &line->were_set };

    for (size_t i = 0; i < sizeof parts / sizeof(struct words *); i++)
        words_free(parts[i]);
    if (line->next)
        line_close(line->next);
    free(line->next);
}

const char *line_setting(const struct launch_line *line, const char *name)
{
    return line->job.setting(line->job.run, name);
}

const char *line_value(const struct launch_line *line, const char *names)
{
    struct launch_option option = { 0 };
    const char *value = NULL;

    for (size_t at = 0; next_option(line, &at, &option);)
        if (option_is(&option, names))
            value = option.value;
    return value;
}

void line_drop_with(struct launch_line *line, const char *names, const char *text)
{
    for (struct launch_line *part = line; part; part = part->next) {
        struct launch_option option = { 0 };

        for (size_t at = 0; next_option(part, &at, &option);)
            if (option_is(&option, names) && strstr(option.value, text))
                words_remove(&part->options, at, option.word_count);
    }
}

void line_drop(struct launch_line *line, const char *names)
{
    line_drop_with(line, names, "");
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

static bool gives(const struct launch_line *line, const struct launch_option *option, const char *name)
{
    const struct option_table *table = &line->launcher->options;

    return (option_is(option, table->variables) || option_is(option, table->parameters))
           && word_names(option->value, name);
}

bool line_forwards(const struct launch_line *line, const char *name)
{
    struct launch_option option = { 0 };

    for (size_t at = 0; next_option(line, &at, &option);)
        if (gives(line, &option, name))
            return true;
    return false;
}

/* The position of NAME=VALUE in "WRAPPER... env A=1 NAME=VALUE program", or 0. */
static size_t wrapper_assignment(const struct words *words, const char *name)
{
    for (size_t env = 0; env < words->count; env++)
        for (size_t i = env + 1, end = env_end(words, env); i < end; i++)
            if (word_names(words->items[i], name) && strchr(words->items[i], '='))
                return i;
    return 0;
}

/* An env that has nothing else to do goes too. */
static bool forget_assignment(struct words *words, const char *name)
{
    const size_t at = wrapper_assignment(words, name);

    if (at && env_end(words, at - 1) == at + 1)
        words_remove(words, at - 1, 2);
    else if (at)
        words_remove(words, at, 1);
    return at > 0;
}

bool line_forget(struct launch_line *line, const char *name)
{
    bool given = forget_assignment(&line->command, name);

    for (struct launch_line *part = line; part; part = part->next) {
        struct launch_option option = { 0 };

        given |= forget_assignment(&part->program, name);
        given |= line->launcher->unlist && line->launcher->unlist(part, name);
        for (size_t at = 0; next_option(part, &at, &option);)
            if (gives(part, &option, name)) {
                given |= option.word_count > 2 || strchr(option.value, '=');
                words_remove(&part->options, at, option.word_count);
            }
    }
    return given;
}

void line_set(struct launch_line *line, const char *name, const char *value)
{
    line_forget(line, name);
    words_add(&line->were_set, "%s", name);
    if (line->launcher->set)
        line->launcher->set(line, name, value);
    else
        words_add(&line->variables, "%s=%s", name, value);
}

void line_unset(struct launch_line *line, const char *name)
{
    if (!line_forget(line, name) && !words_name(&line->unset, name) && line_setting(line, name)) {
        words_add(&line->unset, "-u");
        words_add(&line->unset, "%s", name);
    }
}

char *line_additions(const struct launch_line *line)
{
    char *text = NULL;

    words_append(&text, &line->variables);
    words_append(&text, &line->added);
    return text;
}

char *line_wrapper(const struct launch_line *line)
{
    char *text = NULL;

    words_append(&text, &line->wrapper);
    return text;
}

/* The options are sized for the team that ran, so the line must not depend on the shell to give it again.
 * The setting is rank 0's, which says nothing of other programs. */
static void keep_team_size(struct launch_line *line)
{
    const char *name = "OMP_NUM_THREADS", *threads = line_setting(line, name);

    if (threads && !line->several_programs && !words_name(&line->were_set, name) && !line_forwards(line, name)
        && !strstr(line_value(line, "export") ? line_value(line, "export") : "", name)
        && !wrapper_assignment(&line->command, name) && !wrapper_assignment(&line->program, name))
        line_set(line, name, threads);
}

/* `rankscope run` adds its own options again, and their variables are unset without it. */
static void add_recorder(struct launch_line *line, struct words *front)
{
    if (!line_setting(line, "RANKSCOPE_RUN_ID"))
        return;
    for (struct launch_line *part = line; part; part = part->next)
        if (line->launcher->unforward)
            line->launcher->unforward(&part->options);
    words_split(front, "rankscope run --");
}

char *line_finish(struct launch_line *line)
{
    struct words env = { 0 }, recorder = { 0 };
    char *text = NULL;

    if (!line->usable)
        return NULL;
    keep_team_size(line);
    /* srun --multi-prog takes a file in the program's place. */
    if (line_value(line, "multi-prog") && (line->variables_last || line->wrapper.count))
        return NULL;
    add_recorder(line, &recorder);
    if (line->unset.count || line->variables.count)
        words_add(&env, line->variables_last ? "/usr/bin/env" : "env"); /* a rank may have no PATH */
    words_copy(&env, &line->unset, 0, line->unset.count);
    words_copy(&env, &line->variables, 0, line->variables.count);

    if (!line->variables_last)
        words_append(&text, &env);
    words_append(&text, &recorder);
    words_append(&text, &line->command);
    for (struct launch_line *part = line; part; part = part->next) {
        if (part->follows_colon)
            list_append(&text, ' ', ":");
        words_append(&text, &part->added);
        words_append(&text, &part->options);
        if (line->variables_last)
            words_append(&text, &env);
        words_append(&text, &line->wrapper);
        words_append(&text, &part->program);
    }
    words_free(&env);
    words_free(&recorder);
    return text;
}
