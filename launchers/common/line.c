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

/* An option that is newer than the table leaves the program's start in doubt: the value of one may be taken
 * for a wrapper that has the launcher's options after it, or a switch may swallow the program. */
static bool is_misread(const struct launch_line *line, const char *program)
{
    const struct option_table *table = &line->launcher->options;
    const struct words *options = &line->options;
    bool after_switch = options->count && options->items[options->count - 1][0] == '-' && !table->switches;

    for (size_t i = 0; i < line->program.count; i++) {
        const char *word = line->program.items[i];

        if (strcmp(basename(word), basename(program)) == 0)
            return false;
        if (after_switch && strcmp(word, "-c") != 0 /* taskset's */
            && (word_is_option(word, table->ranks) || word_is_option(word, table->binding)
                || word_is_option(word, table->per_node)))
            return true;
    }
    return words_name(options, program);
}

/* A line with several programs is not usable, as each has options of its own. */
void line_read(struct launch_line *line, const char *command, const char *program)
{
    struct words all = { 0 };
    size_t at = words_split(&all, command) ? options_end(&line->launcher->options, &all, 1) : all.count;

    if (at < all.count) {
        words_copy(&line->command, &all, 0, 1);
        words_copy(&line->options, &all, 1, at);
        words_copy(&line->program, &all, at, all.count);
        line->several_programs =
            words_name(&line->program, ":") || line_value(line, line->launcher->options.program_files);
        line->usable = !line->several_programs && !is_misread(line, program);
    }
    words_free(&all);
}

void line_close(struct launch_line *line)
{
    struct words *parts[] = { &line->unset,   &line->variables, &line->command, &line->added,
                              &line->options, &line->program,   &line->notes,   &line->were_set };

    for (size_t i = 0; i < sizeof parts / sizeof(struct words *); i++)
        words_free(parts[i]);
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

void line_drop(struct launch_line *line, const char *names)
{
    struct launch_option option = { 0 };

    for (size_t at = 0; next_option(line, &at, &option);)
        if (option_is(&option, names))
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

/* The position of NAME=VALUE in "env A=1 NAME=VALUE program", or 0. */
static size_t wrapper_assignment(const struct words *program, const char *name)
{
    for (size_t i = 1, end = env_end(program, 0); i < end; i++)
        if (word_names(program->items[i], name) && strchr(program->items[i], '='))
            return i;
    return 0;
}

/* Returns whether the command gave the variable its value. */
static bool forget(struct launch_line *line, const char *name)
{
    struct launch_option option = { 0 };
    size_t assignment = wrapper_assignment(&line->program, name);
    bool given = assignment > 0;

    words_remove(&line->program, assignment, given);
    given |= line->launcher->unlist && line->launcher->unlist(line, name);
    for (size_t at = 0; next_option(line, &at, &option);)
        if (gives(line, &option, name)) {
            given |= option.word_count > 2 || strchr(option.value, '=');
            words_remove(&line->options, at, option.word_count);
        }
    return given;
}

void line_set(struct launch_line *line, const char *name, const char *value)
{
    forget(line, name);
    words_add(&line->were_set, "%s", name);
    if (line->launcher->set)
        line->launcher->set(line, name, value);
    else
        words_add(&line->variables, "%s=%s", name, value);
}

void line_unset(struct launch_line *line, const char *name)
{
    if (!forget(line, name) && line_setting(line, name)) {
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

/* The options are sized for the team that ran, so the line must not depend on the shell to give it again. */
static void keep_team_size(struct launch_line *line)
{
    const char *name = "OMP_NUM_THREADS", *threads = line_setting(line, name);

    if (threads && !words_name(&line->were_set, name) && !line_forwards(line, name)
        && !wrapper_assignment(&line->program, name))
        line_set(line, name, threads);
}

/* `rankscope run` adds its own options again, and their variables are unset without it. */
static void add_recorder(struct launch_line *line, struct words *front)
{
    if (!line_setting(line, "RANKSCOPE_RUN_ID"))
        return;
    if (line->launcher->unforward)
        line->launcher->unforward(&line->options);
    words_split(front, "rankscope run --");
}

char *line_finish(struct launch_line *line)
{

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

    const struct words nothing = { 0 };
    const struct words *parts[] = {
        line->variables_last ? &nothing : &env, &recorder,     &line->command, &line->added, &line->options,
        line->variables_last ? &env : &nothing, &line->program
    };

    for (size_t i = 0; i < sizeof parts / sizeof(struct words *); i++)
        words_append(&text, parts[i]);
    words_free(&env);
    words_free(&recorder);
    return text;
}
