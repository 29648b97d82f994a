/* The part of giving a line a layout that all launchers share. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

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
