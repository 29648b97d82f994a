/* The part of giving a line a layout that all launchers share. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

#define PINNING_OPTIONS "bind-to bind-to-core binding cpu-bind cpu_bind cpu-list cpu-set rankfile rf"

static bool starts_with(const struct words *program, const char *name)
{
    return program->count && program->items[0] && strcmp(basename(program->items[0]), name) == 0;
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

/* Takes `taskset`, and numactl's CPU options, from in front of the program. */
static void drop_pinning_wrapper(struct launch_line *line)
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

/* Binding to a socket, or to nothing, leaves a rank's CPUs to the program. */
static bool is_loose(const char *value)
{
    return value
           && word_is_listed(value, strcspn(value, ":"), "none no socket sockets package numa ldoms board");
}

char *line_pinning(const struct launch_line *line)
{
    struct launch_line unwrapped = { 0 };
    struct words found = { 0 };
    char *text = NULL;

    words_copy(&unwrapped.program, &line->program, 0, line->program.count);
    drop_pinning_wrapper(&unwrapped);
    for (size_t i = 0; i < line->program.count; i++)
        if (!unwrapped.program.items[i])
            words_copy(&found, &line->program, i, i + 1);
    for (size_t at = 0, wrapped = found.count; !wrapped && at < line->options.count;) {
        struct launch_option option = option_read(&line->launcher->options, &line->options, at);

        if (option_is(&option, PINNING_OPTIONS) && !is_loose(option.value))
            words_copy(&found, &line->options, at, at + option.word_count);
        at += option.word_count;
    }
    words_append(&text, &found);
    words_free(&found);
    line_close(&unwrapped);
    return text;
}

/* Counts in a host list or file outrank the ranks per node, or make the launcher refuse. */
static void even_out_hosts(struct launch_line *line, size_t slots)
{
    const struct option_table *table = &line->launcher->options;
    char *list = NULL;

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
    line->usable &= layout->binds || launcher->place;
    if (!layout->binds)
        return;
    line_drop(line, launcher->options.binding);
    drop_pinning_wrapper(line);
    if (launcher->bind)
        launcher->bind(line, layout);
}
