#include "analyzer/findings/advice/recorded_line.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HOSTS_LISTED 16

static void list_hosts(struct launch_line *line, const struct run *run)
{
    char *list = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        char *entry = must_format("%s:%zu", node->host, node->process_count);

        list_append(&list, ',', entry);
        free(entry);
    }
    words_add(&line->options, "%s", line->launcher->host_option);
    words_add(&line->options, "%s", list);
    free(list);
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
static bool reconstruct(struct launch_line *line, const struct run *run)
{
    bool needs_hosts = line->launcher->host_option && run->nodes[0].scheduler_cpus == UNKNOWN;
    int64_t started = run->launcher_size > run->world_size ? run->launcher_size : run->world_size;

    if (run->world_size != (int64_t)run->process_count || (needs_hosts && started > run->world_size)
        || !runs_one_program(run) || (needs_hosts && run->node_count > MAX_HOSTS_LISTED))
        return false;
    words_add(&line->command, "%s", line->launcher->program);
    words_add(&line->options, "-n");
    words_add(&line->options, "%" PRId64, started);
    if (needs_hosts)
        list_hosts(line, run);
    if (line->launcher->rebuild)
        line->launcher->rebuild(line);
    return true;
}

static const char *setting_of(const void *run, const char *name)
{
    return run_setting(run, name);
}

struct launch_line line_open(const struct run *run)
{
    struct launch_line line = {
        .launcher = launcher_named(run->launcher),
        .job = { .ranks = run->process_count,
                 .nodes = run->node_count,
                 .singletons = run->launcher_size > run->world_size,
                 .scheduled = run->nodes[0].scheduler_cpus != UNKNOWN || run_setting(run, "SLURM_JOB_ID")
                              || run_setting(run, "PBS_JOBID") || run_setting(run, "LSB_JOBID"),
                 .mpi_library = run->mpi_library ? run->mpi_library : "",
                 .run = run,
                 .setting = setting_of },
    };
    struct words program = { 0 };
    bool known = run->command && words_split(&program, run->command) && program.count;

    if (line.launcher->program && run->launcher_command) {
        line_read(&line, run->launcher_command, known ? program.items[0] : "");
    } else if (known) {
        words_copy(&line.program, &program, 0, program.count);
        line.usable = line.launcher->program ? reconstruct(&line, run) : line.launcher == &none_launcher;
    }
    words_free(&program);
    return line;
}
