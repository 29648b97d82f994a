/* The part of giving a line a layout that all launchers share. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

#define PINNING_OPTIONS "bind-to bind-to-core binding cpu-bind cpu_bind cpu-list cpu-set rankfile rf"

static bool is_command(const struct words *words, size_t at, const char *name)
{
    return words->items[at] && strcmp(basename(words->items[at]), name) == 0;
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

/* Takes out `taskset`, and numactl's CPU options, wherever they stand among the wrappers. */
static void drop_pinning(struct words *words)
{
    for (size_t first = 0; first < words->count; first++) {
        size_t at = first + 1;

        if (is_command(words, first, "taskset")) {
            while (at < words->count && words->items[at] && words->items[at][0] == '-')
                at++;
            if (at + 1 < words->count)
                words_remove(words, first, at + 1 - first);
        } else if (is_command(words, first, "numactl")) {
            while (at < words->count && words->items[at] && words->items[at][0] == '-')
                at += drop_numactl_cpus(words, at);
        }
    }
}

void line_drop_pinning_wrapper(struct launch_line *line)
{
    drop_pinning(&line->command);
    for (struct launch_line *part = line; part; part = part->next)
        drop_pinning(&part->program);
    line_unwrap(line, "exec taskset ");
}

/* Binding to a socket, or to nothing, leaves a rank's CPUs to the program. */
static bool is_loose(const char *value)
{
    return value
           && word_is_listed(value, strcspn(value, ":"), "none no socket sockets package numa ldoms board");
}

static void add_pinning_words(struct words *found, const struct words *words)
{
    struct words left = { 0 };

    words_copy(&left, words, 0, words->count);
    drop_pinning(&left);
    for (size_t i = 0; i < words->count; i++)
        if (!left.items[i])
            words_copy(found, words, i, i + 1);
    words_free(&left);
}

char *line_pinning(const struct launch_line *line)
{
    struct words found = { 0 };
    char *text = NULL;

    add_pinning_words(&found, &line->command);
    add_pinning_words(&found, &line->program);
    for (size_t at = 0, wrapped = found.count; !wrapped && at < line->options.count;) {
        struct launch_option option = option_read(&line->launcher->options, &line->options, at);

        if (option_is(&option, PINNING_OPTIONS) && !is_loose(option.value))
            words_copy(&found, &line->options, at, at + option.word_count);
        at += option.word_count;
    }
    words_append(&text, &found);
    words_free(&found);
    return text;
}

/* Counts in a host list or file outrank the ranks per node, or make the launcher refuse. */
static void even_out_hosts(struct launch_line *line, size_t slots)
{
    const struct option_table *table = &line->launcher->options;
    char *list = NULL;

    if (!line->launcher->host_option)
        return;
    if (line_value(line, table->host_files))
        words_add(&line->notes, "Give each host %zu slot%s in the host file.", slots, slots == 1 ? "" : "s");
    for (const char *host = line_value(line, table->hosts); host && *host;
         host += strcspn(host, ","), host += *host == ',') {
        char *entry = must_format("%.*s:%zu", (int)strcspn(host, ":,"), host, slots);

        list_append(&list, ',', entry);
        free(entry);
    }
    if (!list)
        return;
    line_drop(line, table->hosts);
    words_add(&line->added, "%s", line->launcher->host_option);
    words_add(&line->added, "%s", list);
    free(list);
}

/* Where each program has its own options, each gets CPUs for its own team. */
static void bind_each_program(struct launch_line *line, const struct layout *layout)
{
    size_t first_rank = 0;

    for (struct launch_line *part = line; part; part = part->next) {
        const char *ranks = line_value(part, line->launcher->options.ranks);
        struct layout own = *layout;

        if (layout->teams && line->next && first_rank < line->job.ranks)
            own.stride = own.threads = layout->teams[first_rank];
        line->launcher->bind(part, &own);
        first_rank += ranks ? strtoul(ranks, NULL, 10) : 0;
    }
    line->usable &= !line->next || !layout->teams || first_rank == line->job.ranks;
}

/* How many ranks each program gets, and on which hosts, is for the user to say. */
bool line_can_lay_out(const struct launch_line *line, const struct layout *layout)
{
    const struct launcher *launcher = line->launcher;
    bool has_own_hosts = line->next && launcher->binds_each_program;

    if (!line->several_programs)
        return true;
    for (const struct launch_line *part = line->next; part; part = part->next)
        has_own_hosts |= line_value(part, launcher->options.hosts) != NULL;
    return layout->ranks == line->job.ranks && !(has_own_hosts && (layout->moves || layout->reorders))
           && (!launcher->can_map_programs || launcher->can_map_programs(line, layout));
}

void line_lay_out(struct launch_line *line, const struct layout *layout)
{
    const struct launcher *launcher = line->launcher;

    if (launcher->place) {
        if (layout->ranks != line->job.ranks) {
            line_drop(line, launcher->options.ranks);
            line_add(line, "-n %zu", layout->ranks);
        }
        if (layout->moves && line->job.nodes > 1)
            even_out_hosts(line, layout->per_node);
        launcher->place(line, layout);
    }
    if (!layout->binds)
        return;
    line_drop(line, launcher->options.binding);
    line_drop_pinning_wrapper(line);
    if (launcher->binds_each_program)
        bind_each_program(line, layout);
    else if (launcher->bind)
        launcher->bind(line, layout);
}
