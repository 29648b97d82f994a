/* Reading the recorded command into a launch line, or rebuilding it. */
#include "analyzer/findings/advice/launch_line.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_HOSTS_LISTED 16

/* Fails for several programs, each of which has options of its own. */
static bool take_apart(struct launch_line *line, const struct words *all)
{
    size_t at = 1;

    while (at < all->count && all->items[at][0] == '-')
        at += dialect_read(line->dialect, all, at).word_count;
    if (at >= all->count)
        return false;
    words_copy(&line->launcher, all, 0, 1);
    words_copy(&line->options, all, 1, at);
    words_copy(&line->program, all, at, all->count);
    for (; at < all->count; at++)
        if (strcmp(all->items[at], ":") == 0)
            return false;
    return !line_value(line, line->dialect->other_files);
}

static void list_hosts(struct launch_line *line)
{
    char *list = NULL;

    for (const struct node *node = line->run->nodes; node < line->run->nodes + line->run->node_count;
         node++) {
        char *before = list;

        list = must_format("%s%s%s:%zu", before ? before : "", before ? "," : "", node->host,
                           node->process_count);
        free(before);
    }
    words_add(&line->options, line->dialect->launcher == LAUNCHER_OPEN_MPI ? "--host" : "-hosts");
    words_add(&line->options, "%s", list);
    free(list);
}

/* "plane" comes without its size, and one node has no order to keep. */
static bool names_an_order(const struct run *run, const char *distribution)
{
    return run->node_count > 1 && strcmp(distribution, "plane") != 0;
}

/* srun is never an ancestor of its tasks, but it tells them much of what it was given. */
static void list_step_options(struct launch_line *line)
{
    static const struct {
        const char *option, *variable;
    } told[] = { { "mpi", "SLURM_MPI_TYPE" },
                 { "distribution", "SLURM_DISTRIBUTION" },
                 { "cpus-per-task", "SLURM_CPUS_PER_TASK" } };

    if (line->run->launcher_size <= line->run->world_size) /* a singleton knows only its own node */
        words_add(&line->options, "--nodes=%zu", line->run->node_count);
    for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
        const char *value = run_setting(line->run, told[i].variable);

        if (value && (strcmp(told[i].option, "distribution") != 0 || names_an_order(line->run, value)))
            words_add(&line->options, "--%s=%s", told[i].option, value);
    }
}

static bool runs_one_program(const struct run *run)
{
    const char *first = run->processes[0].program;

    for (size_t i = 1; first && i < run->process_count; i++)
        if (run->processes[i].program && strcmp(run->processes[i].program, first) != 0)
            return false;
    return true;
}

/* No rank saw the launcher, so its command is put together from what ran where. */
static bool reconstruct(struct launch_line *line)
{
    const struct run *run = line->run;
    bool needs_hosts = line->dialect->launcher != LAUNCHER_SRUN && run->nodes[0].scheduler_cpus == UNKNOWN;
    int64_t started = run->launcher_size > run->world_size ? run->launcher_size : run->world_size;

    if (run->world_size != (int64_t)run->process_count || (needs_hosts && started > run->world_size)
        || !runs_one_program(run) || (needs_hosts && run->node_count > MOST_HOSTS_LISTED))
        return false;
    words_add(&line->launcher, "%s", line->dialect->program);
    words_add(&line->options, "-n");
    words_add(&line->options, "%" PRId64, started);
    if (needs_hosts)
        list_hosts(line);
    if (line->dialect->launcher == LAUNCHER_SRUN)
        list_step_options(line);
    return true;
}

struct launch_line line_open(const struct run *run)
{
    struct launch_line line = { .run = run, .dialect = dialect_of(run) };
    struct words all = { 0 };

    if (line.dialect->program && run->launcher_command)
        line.usable = words_split(&all, run->launcher_command) && take_apart(&line, &all);
    else if (run->command && words_split(&line.program, run->command) && line.program.count)
        line.usable = line.dialect->program ? reconstruct(&line) : line.dialect->launcher == LAUNCHER_NONE;
    words_free(&all);
    return line;
}

void line_close(struct launch_line *line)
{
    struct words *parts[] = { &line->unset, &line->variables, &line->launcher,
                              &line->added, &line->options,   &line->program };

    for (size_t i = 0; i < sizeof parts / sizeof(struct words *); i++)
        words_free(parts[i]);
}
