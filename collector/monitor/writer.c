#include "collector/monitor/writer.h"

#include "collector/monitor/code/names.h"
#include "collector/monitor/code/places.h"
#include "collector/monitor/counters/counting.h"
#include "collector/monitor/host/cgroup.h"
#include "collector/monitor/host/command.h"
#include "collector/monitor/host/job.h"
#include "collector/monitor/host/machine.h"
#include "collector/monitor/host/scheduler.h"
#include "collector/monitor/host/settings.h"
#include "collector/monitor/host/slurm.h"
#include "collector/monitor/node.h"
#include "collector/monitor/output/guard.h"
#include "collector/monitor/output/output.h"
#include "collector/monitor/rows/describe.h"
#include "collector/monitor/watcher.h"
#include "collector/shared/meeting.h"
#include "schema/file/file.h"
#include "schema/parts/liveness.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A job asks its scheduler for the time limit once, and only if it lives this long or is killed. */
#define ASK_DEADLINE_NS (20 * NS_PER_S)

static struct {
    struct identity identity;
    struct run *fixed; /* what does not change: the launch, its settings, and one node with its topology */
    struct cgroup cgroup;
    struct image *image;
    struct part part;
    char name[PART_NAME_BYTES - 32];
    bool asked_deadline;
    int64_t world_size; /* these two as last written */
    size_t ranks;
} writer;

static void take_identity(const struct identity *from)
{
    struct identity *identity = &writer.identity;

    copy_untrusted(identity->directory, from->directory, sizeof identity->directory);
    copy_untrusted(identity->output, from->output, sizeof identity->output);
    copy_untrusted(identity->launch, from->launch, sizeof identity->launch);
    copy_untrusted(identity->launcher, from->launcher, sizeof identity->launcher);
    identity->launcher_size = if_within(from->launcher_size, INT32_MAX);
    identity->keyed = from->keyed;
    identity->for_site = from->for_site;
    identity->spawned = from->spawned;
    writer.part = (struct part){ .launch = identity->launch, .writer = writer.name };
}

/* Unique even among containers that share a host name and reuse pids. */
static void name_part(const char *host)
{
    snprintf(writer.name, sizeof writer.name, "%.64s-%d-%llx", host, getpid(),
             (unsigned long long)wall_clock_ns() & 0xffffffff);
    for (char *at = writer.name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
}

static int describe_fixed(int64_t rank_pid, struct error *err)
{
    const struct identity *identity = &writer.identity;
    struct run *run = run_new();

    if (run)
        run->launcher_command = command_of_launcher(run, rank_pid, identity->launcher);
    if (!run || machine_describe(run, identity->directory) < 0 || settings_describe(run, environ) < 0) {
        run_free(run);
        return error_set(err, "out of memory");
    }
    cgroup_open(&writer.cgroup, "", run->nodes);
    run->id = identity->launch;
    run->version = RANKSCOPE_VERSION;
    run->launcher = identity->launcher;
    run->launcher_size = identity->launcher_size;
    run->directory = identity->directory;
    guard_enter(); /* the user database may be on a server too */
    job_describe(run);
    guard_leave();
    scheduler_describe(run);
    name_part(run->nodes->host);
    writer.fixed = run;
    return 0;
}

/* Before MPI_Init returns, the world's size is hearsay, and two launches could claim one rank. */
static bool belongs(const struct run *run, const struct member *member, bool any_is_placed)
{
    if (LOAD(member->withdrawn) || member->row.rank == UNKNOWN
        || (member->stage >= STAGE_PLACED) != any_is_placed
        || (run->world_size != UNKNOWN && member->world_size != run->world_size))
        return false;
    for (size_t i = 0; !any_is_placed && i < run->process_count; i++)
        if (run->processes[i].rank == member->row.rank)
            return false;
    return true;
}

static bool add_members(struct run *run, struct member *members, bool placed, int64_t *lowest)
{
    bool whole = true;

    for (struct member *member = members; member && whole; member = member->next) {
        pthread_mutex_lock(&member->lock);
        if (placed)
            watcher_look_closely(member);
        if (!member->is_in_part && belongs(run, member, placed)) {
            member->is_in_part = true;
            whole = describe_member(run, member);
            run->world_size = member->world_size;
            run->mpi_library = member->mpi_library[0] ? member->mpi_library : run->mpi_library;
            if (member->row.rank < *lowest) {
                *lowest = member->row.rank;
                run->command = member->command;
            }
        }
        pthread_mutex_unlock(&member->lock);
    }
    return whole;
}

/* The result borrows from `fixed` and from the members. NULL when memory runs out. */
static struct run *assemble(void)
{
    struct member *members = node_members();
    struct run *run = run_new();
    int64_t lowest = INT64_MAX;
    size_t count = 0;

    if (!run)
        return NULL;
    for (struct member *member = members; member; member = member->next, count++)
        member->is_in_part = false;
    *run = *writer.fixed;
    run->arena = NULL;
    run->processes = run_alloc(run, count, sizeof *run->processes);
    run->call_names = run_alloc(run, CALL_COUNT, sizeof *run->call_names);
    if (run->processes && run->call_names && places_begin_run(run) && paths_begin_run(run)
        && counting_describe(run) && devices_describe_node(run) && add_members(run, members, true, &lowest)
        && add_members(run, members, false, &lowest) && run_index(run) == 0)
        return run;
    run_free(run);
    return NULL;
}

static int write_run(struct run *run, const struct schedule *schedule, bool last, struct error *err)
{
    size_t size;

    run->nodes->written_at = wall_clock_ns();
    run->nodes->write_interval_ns = last ? UNKNOWN : schedule_interval_ns(schedule);
    run->nodes->terminated_at = node_terminated_at();
    cgroup_read_events(&writer.cgroup, run->nodes);
    if (output_is_wanted(run, schedule, last)) {
        const void *bytes = image_of(writer.image, run, &size, err);
        if (!bytes || output_write(run, bytes, size, schedule, last, err) < 0)
            return -1;
    }
    if (!last)
        names_follow(run);
    writer.world_size = run->world_size;
    writer.ranks = run->process_count;
    return 0;
}

static int prepare(int64_t rank_pid, struct error *err)
{
    if (!writer.fixed && describe_fixed(rank_pid, err) < 0)
        return -1;
    if (!writer.image)
        writer.image = image_new(err);
    return writer.image ? 0 : -1;
}

static int write_part(const struct schedule *schedule, bool last, struct error *err)
{
    if (prepare(node_members()->pid, err) < 0)
        return -1;
    struct run *run = assemble();
    int rc = !run                 ? error_set(err, "out of memory")
             : run->process_count ? write_run(run, schedule, last, err)
                                  : 0;
    run_free(run);
    return rc;
}

static void note_failure(const struct error *err, const char *consequence)
{
    char note[NOTE_BYTES];

    snprintf(note, sizeof note, "%s; %s", err->text, consequence);
    node_set_note(note);
}

static bool any_died_of(int signal)
{
    for (const struct member *member = node_members(); member; member = member->next)
        if (LOAD(member->row.exit_signal) == signal)
            return true;
    return false;
}

/* Rank 0's node asks for all. */
static bool wants_deadline(const struct schedule *schedule)
{
    bool has_rank_0 = false;

    for (const struct member *member = node_members(); member; member = member->next)
        has_rank_0 = has_rank_0 || LOAD(member->placed_rank) == 0;
    return !writer.asked_deadline && writer.fixed && has_rank_0 && scheduler_knows_more(writer.fixed)
           && (node_terminated_at() != UNKNOWN || any_died_of(SIGTERM) || any_died_of(SIGKILL)
               || (schedule->present && schedule->written_ns - schedule->started_ns >= ASK_DEADLINE_NS));
}

/* Returns whether it learned anything. */
static bool ask_deadline(const struct schedule *schedule)
{
    if (!wants_deadline(schedule))
        return false;
    writer.asked_deadline = true;
    return scheduler_ask(writer.fixed);
}

/* The scheduler may kill the monitor before it has answered, so the ranks' ends are written first. */
static void ask_after_kill(struct schedule schedule)
{
    const bool wants_memory = writer.fixed && any_died_of(SIGKILL) && slurm_lacks_memory(writer.fixed->nodes);
    struct error ignored; /* the last write tries again */

    schedule.was_urgent = true;
    if (wants_memory || wants_deadline(&schedule))
        write_part(&schedule, false, &ignored);
    ask_deadline(&schedule);
    if (wants_memory)
        slurm_ask_memory(writer.fixed->nodes);
}

static void write_routinely(const struct schedule *schedule)
{
    struct error err;

    if (write_part(schedule, false, &err) < 0)
        note_failure(&err, "the job goes on, but may not be recorded");
    else
        node_set_note(NULL);
    node_wrote();
    if (ask_deadline(schedule))
        node_write_now(false);
}

static void finish(const struct schedule *schedule)
{
    const struct identity *identity = &writer.identity;
    struct error err;

    names_finish();
    ask_after_kill(*schedule);
    if (write_part(schedule, true, &err) < 0) {
        note_failure(&err, writer.part.name[0] ? "the job is not affected, but the run lacks this node's end"
                                               : "the job is not affected, but this node is not recorded");
        if (!writer.part.name[0])
            output_remove();
        return;
    }
    node_set_note(NULL);
    if (identity->keyed == KEYED_BY_PARENT && (int64_t)writer.ranks < writer.world_size)
        node_set_note(
            "this launcher is not known, so each node records a run of its own: give every rank the "
            "same RANKSCOPE_RUN_ID");
    else if (writer.part.name[0] && output_merge(writer.world_size, &err) < 0)
        note_failure(&err, "the job is not affected, and its parts are kept");
}

void *writer_run(void *first_member)
{
    const struct member *first = first_member;
    struct schedule schedule;
    struct error err;
    enum step step;

    /* All this runs beside MPI_Init. */
    take_identity(&first->block->rank.identity);
    if (output_start(&writer.identity, &writer.part, &err) < 0)
        note_failure(&err, "the job goes on, but may not be recorded");
    counting_start(LOAD(first->block->rank.uses_papi));
    prepare(first->pid, &err);

    while ((step = node_next_step(&schedule)) == STEP_WRITE)
        write_routinely(&schedule);
    shutdown(MONITOR_LISTENER, SHUT_RDWR); /* a later launch with this key needs a monitor of its own */
    if (step == STEP_FINISH)
        finish(&schedule);
    else if (writer.part.name[0])
        output_remove();
    node_finish();
    _exit(0);
}
