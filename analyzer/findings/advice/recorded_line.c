#include "analyzer/findings/advice/recorded_line.h"

#include "analyzer/resources/grant.h"

#include <string.h>

#define WHOLE_NODE_SHARE 0.75 /* of its cores: a site may keep some for the system */

static bool runs_one_program(const struct run *run)
{
    const char *first = run->processes[0].program;

    for (size_t i = 1; first && i < run->process_count; i++)
        if (run->processes[i].program && strcmp(run->processes[i].program, first) != 0)
            return false;
    return true;
}

static const char *setting_of(const void *run, const char *name)
{
    return run_setting(run, name);
}

static struct job_facts facts_of(const struct run *run)
{
    const struct grant grant = grant_of_node(run, run->nodes);
    const int64_t threads = grant.allotment.threads;
    struct job_facts job = {
        .ranks = run->process_count,
        .nodes = run->node_count,
        .scheduled = run_scheduler(run) != GRANT_UNKNOWN,
        .shares_nodes = threads > 0 && (double)threads < WHOLE_NODE_SHARE * (double)grant.machine_cpus,
        .one_thread_per_core = run_asked_one_thread_per_core(run),
        .mpi_library = run->mpi_library ? run->mpi_library : "",
        .run = run,
        .setting = setting_of
    };

    if (threads > 0)
        job.node_cpus = (size_t)(job.one_thread_per_core ? threads / grant.threads_per_core : threads);
    return job;
}

struct launch_line line_open(const struct run *run)
{
    struct launch_line line = { .launcher = launcher_named(run->launcher),
                                .job = facts_of(run),
                                .several_programs = !runs_one_program(run) };
    struct words program = { 0 };
    bool known = run->command && words_split(&program, run->command) && program.count;

    if (line.launcher->place && run->launcher_command)
        line_read(&line, run->launcher_command, known ? program.items[0] : "");
    words_free(&program);
    return line;
}
