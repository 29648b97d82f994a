#include "collector/recorder/recorder.h"

#include "base/refresh.h"
#include "collector/base/module.h"
#include "collector/recorder/assemble.h"
#include "collector/recorder/cgroup.h"
#include "collector/recorder/command.h"
#include "collector/recorder/machine.h"
#include "collector/recorder/settings.h"
#include "schema/file/file.h"
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct recorder {
    const struct identity *identity;
    struct run *fixed; /* what does not change: the launch, its settings, and one node with its topology */
    struct cgroup cgroup;
    struct image *image;
    struct part part;
    char writer[PART_NAME_BYTES - 32];
    int64_t command_pid, world_size;
    size_t ranks_written;
    bool wrote_last;
};

static struct recorder *open_recorder(const struct identity *identity, struct error *err)
{
    struct stat status;

    module_enter(identity->environment);
    if (stat(identity->output, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, "%s is not a regular file", identity->output);
        return NULL;
    }
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) {
        error_set(err, "out of memory");
        return NULL;
    }
    recorder->identity = identity;
    recorder->part =
        (struct part){ .output = identity->output, .launch = identity->launch, .writer = recorder->writer };
    return recorder;
}

/* Unique even among containers that share a host name and reuse pids. */
static void name_writer(struct recorder *recorder, const char *host)
{
    snprintf(recorder->writer, sizeof recorder->writer, "%.64s-%d-%llx", host, getpid(),
             (unsigned long long)wall_clock_ns() & 0xffffffff);
    for (char *at = recorder->writer; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
}

static struct run *describe_fixed(const struct identity *identity, struct cgroup *cgroup)
{
    struct run *run = run_new();

    if (!run || machine_describe(run, identity->directory) < 0
        || settings_describe(run, identity->environment) < 0) {
        run_free(run);
        return NULL;
    }
    cgroup_open(cgroup, "", run->nodes);
    run->id = identity->launch;
    run->version = RANKSCOPE_VERSION;
    run->launcher = identity->launcher;
    run->launcher_size = identity->launcher_size;
    run->launcher_command = command_of_launcher(run, identity->launcher);
    run->directory = identity->directory;
    return run;
}

static int prepare(struct recorder *recorder, struct error *err)
{
    if (!recorder->fixed) {
        recorder->fixed = describe_fixed(recorder->identity, &recorder->cgroup);
        if (!recorder->fixed)
            return error_set(err, "out of memory");
        name_writer(recorder, recorder->fixed->nodes->host);
    }
    if (!recorder->image)
        recorder->image = image_new(err);
    return recorder->image ? 0 : -1;
}

static void warm_up(struct recorder *recorder)
{
    struct error told_by_the_first_write;

    prepare(recorder, &told_by_the_first_write);
    module_shed_pages();
}

static int64_t count_nodes(int64_t world_size, size_t local_ranks)
{
    const char *granted = getenv("SLURM_JOB_NUM_NODES");
    int64_t nodes = world_size / (int64_t)(local_ranks ? local_ranks : 1),
            most = granted ? strtoll(granted, NULL, 10) : 0;

    return nodes < 1 ? 1 : most > 0 && most < nodes ? most : nodes;
}

/* So that readers do not take it for this launch's. Any other file stays: the job may be about to read it. */
static void move_earlier_run(const char *output)
{
    struct error ignored; /* the merge tries again */

    refresh_parent(output);
    if (file_version(output, &ignored) > 0)
        move_aside(output, NULL, &ignored);
}

static int write_run(struct recorder *recorder, struct run *run, const struct part_order *order,
                     struct error *err)
{
    size_t size;

    run->nodes->written_at = wall_clock_ns();
    run->nodes->write_interval_ns = order->interval_ns;
    cgroup_read_throttling(&recorder->cgroup, run->nodes);
    const void *bytes = image_of(recorder->image, run, &size, err);
    bool first = !recorder->part.name[0];
    if (!bytes || part_replace(&recorder->part, bytes, size, order->done, order->sync, err) < 0)
        return -1;
    if (first && run->processes->rank == 0 && process_window_ns(run->processes) < NS_PER_S)
        move_earlier_run(recorder->identity->output);
    recorder->wrote_last = order->done > 0;
    recorder->world_size = run->world_size;
    recorder->ranks_written = run->process_count;
    return 0;
}

static int write_part(struct recorder *recorder, const struct members *members,
                      const struct part_order *order, struct error *err)
{
    const struct member *lowest = assemble_lowest(members);

    if (!lowest)
        return 0;
    if (prepare(recorder, err) < 0)
        return -1;
    if (recorder->command_pid != lowest->local_pid) {
        const char *command = command_of(recorder->fixed, lowest->local_pid);
        recorder->fixed->command = command ? command : recorder->fixed->command;
        recorder->command_pid = lowest->local_pid;
    }
    struct run *run = assemble(recorder->fixed, members);
    int rc = run ? write_run(recorder, run, order, err) : error_set(err, "out of memory");
    run_free(run);
    return rc;
}

static int close_recorder(struct recorder *recorder, enum writer_end end, struct error *err)
{
    const struct identity *identity = recorder->identity;
    int rc = 0;

    image_free(recorder->image);
    if (end == WRITER_DISCARD ? recorder->part.name[0] : end == WRITER_MERGE && !recorder->part.name[0])
        part_remove(&recorder->part);
    else if (end == WRITER_MERGE && identity->keyed == KEYED_BY_PARENT
             && (int64_t)recorder->ranks_written < recorder->world_size)
        rc = error_set(err, "this launcher is not known, so each node records a run of its own: give every "
                            "rank the same RANKSCOPE_RUN_ID");
    else if (end == WRITER_MERGE && recorder->wrote_last)
        rc = merge_if_complete(identity->output, identity->launch, recorder->world_size, err);
    run_free(recorder->fixed);
    free(recorder);
    return rc;
}

EXPORT const struct recorder_module rankscope_recorder = { open_recorder, warm_up, count_nodes, write_part,
                                                           close_recorder };
