#include "collector/monitor/output/output.h"

#include "base/refresh.h"
#include "collector/monitor/output/guard.h"
#include "schema/file/file.h"
#include "schema/parts/merge.h"
#include "schema/parts/spool.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Between making a directory and writing there, a short job may remove it or another user take the name. */
enum { PLACES_TRIED = 3 };

static struct {
    const struct identity *identity;
    struct part *part;
    int64_t shortest_ns; /* 0 once the launch is known to be long enough */
    struct spool spool;  /* in site mode; its path is empty until the first write */
} output;

static int check_name(const char *name, struct error *err)
{
    char directory[PATH_MAX];
    struct stat status;

    if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, "%s is not a regular file", name);
    snprintf(directory, sizeof directory, "%s", name);
    return access(dirname(directory), W_OK) == 0
               ? 0
               : error_set(err, "cannot write %s: %s", name, strerror(errno));
}

int output_start(const struct identity *identity, struct part *part, struct error *err)
{
    const char *min_seconds = getenv("RANKSCOPE_MIN_SECONDS");

    output.identity = identity;
    output.part = part;
    part->output = identity->for_site ? output.spool.path : identity->output;
    if (!identity->for_site)
        return check_name(part->output, err);
    umask(S_IWGRP | S_IRWXO);
    guard_start();
    output.shortest_ns = min_seconds_ns(min_seconds);
    if (output.shortest_ns != UNKNOWN)
        return 0;
    output.shortest_ns = 0;
    return error_set(err, "RANKSCOPE_MIN_SECONDS is '%.100s', which is not a number of seconds", min_seconds);
}

/* Ends a plain name with a slash if it is a directory, and gives a spawned world a name of its own. */
static void complete_pattern(char *pattern)
{
    const struct identity *identity = output.identity;
    const size_t length = strlen(pattern);
    struct stat status;

    if (!pattern_find(pattern) && stat(pattern, &status) == 0 && S_ISDIR(status.st_mode))
        strcat(pattern, pattern[length - 1] == '/' ? "" : "/");
    else if (identity->spawned && length > 3 && strcmp(pattern + length - 3, ".db") == 0)
        sprintf(pattern + length - 3, ".spawn-%s.db", identity->launch);
}

static int start_spool(struct spool *spool, const struct run *run, struct error *err)
{
    const struct identity *identity = output.identity;
    const time_t started = (time_t)(run->processes->started_at / NS_PER_S);
    char pattern[PATH_MAX + 64], date[32], uid[32];
    struct tm local = { 0 };

    localtime_r(&started, &local);
    strftime(date, sizeof date, "%F", &local);
    snprintf(uid, sizeof uid, "%lld", (long long)run->uid);
    const char *const values[PATTERN_FIELDS] = {
        [PATTERN_USER] = run->user ? run->user : uid,
        [PATTERN_JOB] = run->job ? run->job : identity->launch,
        [PATTERN_STEP] = run->step,
        [PATTERN_ACCOUNT] = run->account,
        [PATTERN_PARTITION] = run->partition,
        [PATTERN_DATE] = date,
        [PATTERN_PROGRAM] = run->processes->program,
        [PATTERN_LAUNCH] = identity->launch,
    };
    char *joined = identity->output[0] == '/' ? NULL : pattern_join(identity->directory, identity->output);
    snprintf(pattern, PATH_MAX, "%s", joined ? joined : identity->output);
    free(joined);
    if (pattern[0] != '/')
        return error_set(err, "cannot write %s: the working directory is not known", identity->output);
    complete_pattern(pattern);
    return spool_start(spool, pattern, values, err);
}

static bool has_peers(const struct run *run)
{
    return output.identity->keyed == KEYED_BY_LAUNCHER && (int64_t)run->process_count != run->world_size;
}

static bool another_node_has_written(const struct run *run)
{
    struct spool spool;
    struct error ignored;

    guard_enter();
    const bool has =
        start_spool(&spool, run, &ignored) == 0 && spool_has_agreed(&spool, output.identity->launch);
    guard_leave();
    return has;
}

/* Other nodes may go on for longer. So a short node leaves its final part, and the merge judges the whole
 * launch. Where the job will not merge, the node can only look whether another was long enough. */
bool output_is_wanted(const struct run *run, const struct schedule *schedule, bool last)
{
    if (run_length_ns(run) >= output.shortest_ns)
        output.shortest_ns = 0;
    if (!output.shortest_ns)
        return true;
    if (!last || !has_peers(run))
        return false;
    return (schedule->placed_ns && schedule->world_size <= MAX_RANKS_IN_JOB
            && schedule_nodes(schedule) <= MAX_PARTS_IN_JOB)
           || another_node_has_written(run);
}

static int find_place(const struct run *run, struct error *err)
{
    struct spool *spool = &output.spool;
    const char *receipt = getenv("RANKSCOPE_RECEIPT");

    if (!output.identity->for_site)
        return check_name(output.part->output, err);
    if (!spool->fixed && start_spool(spool, run, err) < 0) {
        spool->fixed = 0;
        return -1;
    }
    if (has_peers(run) && !spool->link[0])
        spool_agree(spool, output.identity->launch);
    if (spool_make(spool, err) < 0 || check_name(spool->path, err) < 0)
        return -1;
    output.part->group_reads = spool->group_reads;
    if (receipt)
        spool_leave_receipt(spool, receipt, run->processes->rank == 0);
    return 0;
}

/* So that readers do not take it for this launch's. Any other file stays: the job may be about to read it. */
static void move_earlier_run(const char *name)
{
    struct error ignored; /* the merge tries again */

    refresh_parent(name);
    if (file_version(name, &ignored) > 0)
        move_aside(name, NULL, &ignored);
}

int output_write(const struct run *run, const void *bytes, size_t size, const struct schedule *schedule,
                 bool last, struct error *err)
{
    struct part *part = output.part;
    const bool first = !part->name[0], for_site = output.identity->for_site;
    /* The first write and urgent ones must be quick, and the last is about to be merged and synced. */
    const bool sync = !first && !last && !schedule->was_urgent;
    int rc = -1;

    guard_enter();
    if (first)
        part->group = schedule_group(schedule);
    for (int tried = 0; rc < 0 && tried < (for_site ? PLACES_TRIED : 1); tried++)
        if ((!first && !tried) || find_place(run, err) == 0)
            rc = part_replace(part, bytes, size, last ? run->process_count : 0, sync, err);
    if (rc == 0 && first && !last && run->processes->rank == 0)
        move_earlier_run(part->output);
    guard_leave();
    return rc;
}

int output_merge(int64_t world_size, struct error *err)
{
    const struct part *part = output.part;

    guard_enter();
    const int rc = merge_if_complete(part->output, part->launch, world_size, output.shortest_ns, err);
    if (output.spool.link[0] && !part_exists(part))
        spool_tidy(&output.spool);
    guard_leave();
    return rc;
}

void output_remove(void)
{
    if (output.identity->for_site && !output.spool.fixed)
        return;
    guard_enter();
    part_remove(output.part);
    if (output.spool.fixed)
        spool_tidy(&output.spool);
    guard_leave();
}
