/* Parting a recorded command into the launcher, and each program with its options. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <string.h>

/* An option that is newer than the table leaves the program's start in doubt: the value of one may be taken
 * for a wrapper that has the launcher's options after it, or a switch may swallow the program. */
static bool is_misread(const struct launch_line *line, const char *program)
{
    const struct option_table *table = &line->launcher->options;
    const struct words *options = &line->options;
    const bool after_switch =
        options->count && options->items[options->count - 1][0] == '-' && !table->switches;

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

/* Whether what is taken for the program may be a host that the launcher split from its list. */
static bool may_be_host(const struct launch_line *line, const char *program)
{
    const struct words *options = &line->options;
    const char *first = line->program.items[0];

    return line->launcher->mend && options->count > 1
           && word_is_option(options->items[options->count - 2], line->launcher->options.hosts)
           && !strchr(first, '/') && strcmp(first, basename(program)) != 0;
}

/* Reads from `at` to the end. Returns whether every program was understood. */
static bool read_programs(struct launch_line *line, const struct words *all, size_t at, const char *program)
{
    const size_t start = options_end(&line->launcher->options, all, at);
    size_t end = start;

    while (end < all->count && (line->launcher->subcommands || strcmp(all->items[end], ":") != 0))
        end++;
    words_copy(&line->options, all, at, start);
    words_copy(&line->program, all, start, end);
    if (end < all->count) {
        line->next = must_calloc(1, sizeof *line->next);
        *line->next =
            (struct launch_line){ .launcher = line->launcher, .job = line->job, .follows_colon = true };
    }
    return (!line->next || read_programs(line->next, all, end + 1, program)) && start < end
           && !is_misread(line, program) && !may_be_host(line, program);
}

/* The position of the first option, or more than the count if this is not a command of the launcher. */
static size_t first_option(const struct launcher *launcher, const struct words *all)
{
    size_t at = launcher_position(launcher, all) + 1;

    if (!launcher->subcommands)
        return at;
    return at < all->count && word_is_one_of(all->items[at], launcher->subcommands) ? at + 1 : all->count + 1;
}

void line_read(struct launch_line *line, const char *command, const char *program)
{
    struct words all = { 0 };
    size_t at = words_split(&all, command) ? first_option(line->launcher, &all) : all.count;

    if (at < all.count) {
        words_copy(&line->command, &all, 0, at);
        line->usable = read_programs(line, &all, at, program);
        line->seen = true;

        bool in_file = line_value(line, line->launcher->options.program_files) != NULL;

        line->several_programs |= line->next || in_file || line_value(line, "multi-prog");
        line->usable &= !in_file; /* each program has options of its own there */
    }
    words_free(&all);
}
