/* correct_line LAUNCHER COMMAND [NAME=VALUE...]
 *
 * Prints COMMAND after one edit, so that each form of line can be run without staging its finding.
 *
 * The job:  library, ranks, nodes, scheduled, node_cpus, one_thread_per_core; its settings are the
 * environment. The edit: pin=CPUS/CPUS... or gpus=GPU/GPU... or team_size=N; or else the members of a struct
 * layout, with new_ranks for its ranks and teams=N/N... */
#include "launchers/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **arguments;

static const char *text(const char *name)
{
    const char *value = NULL;

    for (char **word = arguments; *word; word++)
        if (word_names(*word, name))
            value = strchr(*word, '=') ? strchr(*word, '=') + 1 : "1";
    return value;
}

static size_t number(const char *name, size_t otherwise)
{
    return text(name) ? strtoul(text(name), NULL, 10) : otherwise;
}

static bool read_list(const char *name, struct words *list)
{
    for (const char *at = text(name); at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL)
        words_add(list, "%.*s", (int)strcspn(at, "/"), at);
    return list->count > 0;
}

static const char *setting(const void *run, const char *name)
{
    (void)run;
    return getenv(name);
}

static void lay_out(struct launch_line *line, struct words *list)
{
    uint32_t teams[64];
    struct layout layout = { .ranks = number("new_ranks", line->job.ranks),
                             .threads = number("threads", 1),
                             .teams = read_list("teams", list) ? teams : NULL,
                             .per_node = number("per_node", line->job.ranks / line->job.nodes),
                             .regular = number("regular", 1),
                             .moves = text("moves"),
                             .cyclic = text("cyclic"),
                             .reorders = text("reorders"),
                             .binds = text("binds"),
                             .hardware_threads = text("hardware_threads"),
                             .smt = number("smt", 0),
                             .stride = number("stride", number("threads", 1)),
                             .per_numa = number("per_numa", 0) };

    for (size_t i = 0; i < list->count && i < sizeof teams / sizeof *teams; i++)
        teams[i] = (uint32_t)strtoul(list->items[i], NULL, 10);
    line->usable &= line_can_lay_out(line, &layout);
    if (line->usable)
        line_lay_out(line, &layout);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    arguments = argv + 3;

    struct words list = { 0 };
    struct launch_line line = { .launcher = launcher_named(argv[1]),
                                .job = { .ranks = number("ranks", 1),
                                         .nodes = number("nodes", 1),
                                         .scheduled = number("scheduled", 0),
                                         .node_cpus = number("node_cpus", 0),
                                         .one_thread_per_core = text("one_thread_per_core"),
                                         .mpi_library = text("library") ? text("library") : "",
                                         .setting = setting } };

    line_read(&line, argv[2], "where.sh");
    if (read_list("pin", &list))
        line_pin_ranks(&line, &list);
    else if (read_list("gpus", &list))
        line_give_gpus(&line, "CUDA_VISIBLE_DEVICES", &list);
    else if (text("team_size"))
        line_set(&line, "OMP_NUM_THREADS", text("team_size"));
    else
        lay_out(&line, &list);
    char *corrected = line_finish(&line);
    const int status = !corrected || puts(corrected) < 0;

    free(corrected);
    words_free(&list);
    line_close(&line);
    return status;
}
