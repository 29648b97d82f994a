/* From a name to a run: the file, its parts, or both. */
#include "base/refresh.h"
#include "schema/file/read/stored.h"
#include "schema/find.h"
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A running job renames and removes parts while we list and read them. */
enum { READ_ATTEMPTS = 5 };
/* A script may read a run as soon as the launcher of a failed job returns, before the last part is there. */
enum { CLOSING_ATTEMPTS = 40, CLOSING_PAUSE_US = 25000 };
/* So many parts may be those of a large run. */
enum { MANY_PARTS = 64 };

static unsigned flags_of(const struct open_options *options)
{
    return options ? options->flags : 0;
}

static void look_for_strays(struct run *run)
{
    struct paths found = { 0 };
    char pattern[64];

    if (!run->directory || strspn(run->id, "0123456789abcdef") != LAUNCH_ID_DIGITS
        || strstr(run->path, run->id))
        return;
    snprintf(pattern, sizeof pattern, "rankscope-*-%.*s.db*", LAUNCH_ID_DIGITS, run->id);
    if (paths_list(&found, run->directory, pattern) == 0 && found.count)
        run->stray_parts = run_text(run, found.items[0]);
    paths_free(&found);
}

/* Joins and judges one launch. `over` tells whether nothing more will be recorded. */
static struct run *join_launch(struct piece *pieces, size_t count, const char *name, bool job_ended,
                               bool *over, struct error *err)
{
    struct run *run = pieces_judge(pieces, count, job_ended, over);

    if (!run || !(run->path = run_text(run, name))) {
        if (*stored_failure())
            error_set(err, "%s", stored_failure());
        else
            error_set(err, "%s: out of memory", name);
        run_free(run);
        return NULL;
    }
    if (run->world_size > (int64_t)run->process_count)
        look_for_strays(run);
    return run;
}

static bool lies_among(const char *path, const struct piece *launch, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(path, launch[i].path, (size_t)(basename(path) - path)) == 0
            && !strchr(launch[i].path + (basename(path) - path), '/'))
            return true;
    return false;
}

/* An unreadable part of another launch is no reason to doubt this one. */
static void list_unreadable(struct run *run, const struct pieces *pieces, const struct piece *launch,
                            size_t count)
{
    run->unreadable = run_alloc(run, pieces->refused.count, sizeof *run->unreadable);
    for (size_t i = 0; run->unreadable && i < pieces->refused.count; i++) {
        const char *path = pieces->refused.items[i], *message = pieces->causes.items[i];

        if (strcmp(path, run->path) != 0 && !lies_among(path, launch, count))
            continue;
        struct unreadable file = { run_text(run, path),
                                   run_text(run, message + strnlen(message, strlen(path) + strlen(": "))) };
        if (file.path && file.cause)
            run->unreadable[run->unreadable_count++] = file;
    }
}

static bool has_part(const struct piece *launch, size_t count)
{
    char output[PATH_MAX];

    while (count && !part_output(launch[count - 1].path, output))
        count--;
    return count > 0;
}

/* Returns the newest launch. Merges each that is over; failing at that loses nothing, so it is only told.
 * Sets `due` if there was or is something to merge. */
static struct run *settle(struct pieces *pieces, const char *name, bool may_merge,
                          const struct open_options *options, bool *due, struct error *err)
{
    struct run *run = NULL;

    for (size_t first = 0, count; first < pieces->count; first += count) {
        struct piece *launch = pieces->items + first;
        bool over;

        count = pieces_in_launch(launch, pieces->count - first);
        bool newest = first + count == pieces->count;
        run_free(run);
        run = join_launch(launch, count, name, newest && flags_of(options) & RUN_JOB_ENDED, &over, err);
        if (!run)
            return NULL;
        list_unreadable(run, pieces, launch, count);
        over &= !run->unreadable_count;
        *due |= over && has_part(launch, count);
        if (may_merge && over
            && merge_launch(run, launch, count, name, newest ? PUBLISH_NEWEST : PUBLISH_NUMBERED, options,
                            err)
                   < 0)
            tell(options, "left the parts unmerged: %s", err->text);
    }
    return run;
}

/* The file comes last: a merge publishes it before removing any part, so between them nothing is missed. */
static size_t list_pieces(struct paths *paths, const char *name)
{
    if (is_directory(name)) {
        parts_under(paths, name);
        return 0;
    }
    bool was_there = access(name, F_OK) == 0; /* joining later parts to it takes it away for a moment */
    parts_of(paths, name, NULL);
    size_t parts = paths->count;
    refresh_parent(name);
    if (was_there || access(name, F_OK) == 0)
        paths_add(paths, name);
    return parts;
}

static void explain_nothing(const char *name, struct error *err)
{
    char parts[PATH_MAX + sizeof PARTS_SUFFIX];

    snprintf(parts, sizeof parts, "%s" PARTS_SUFFIX, name);
    if (is_directory(name))
        error_set(err, "%s: a directory, with no run or part in it", name);
    else if (!is_directory(parts))
        file_version(name, err);
    else if (access(parts, R_OK | X_OK) < 0)
        error_set(err, "%s: %s", parts, strerror(errno));
    else
        error_set(err, "%s: holds no part: the job stopped, or could not write, before its first one", parts);
}

static struct run *open_name(const char *name, const struct open_options *options, bool *due,
                             struct error *err)
{
    struct paths paths = { 0 };
    struct pieces pieces = { 0 };
    struct run *run = NULL;
    bool may_merge = false;
    int rc = 0;

    error_set(err, "%s: it keeps changing while it is read; try again", name);
    for (int attempt = 0; attempt < READ_ATTEMPTS && rc == 0 && (attempt == 0 || pieces.vanished);
         attempt++) {
        pieces_free(&pieces);
        paths_free(&paths);
        may_merge = list_pieces(&paths, name) > 0 && !(flags_of(options) & RUN_READ_ONLY);
        /* What is merged must be whole. */
        rc = pieces_load(&pieces, &paths,
                         may_merge ? (flags_of(options) & RUN_FOR_MERGE) | RUN_WITH_XML : flags_of(options),
                         err);
    }
    if (rc == 0 && pieces.count) {
        if (pieces.refused.count)
            tell(options, "left out %zu unreadable file%s: %s", pieces.refused.count,
                 pieces.refused.count == 1 ? "" : "s", err->text);
        run = settle(&pieces, name, may_merge && !pieces.vanished, options, due, err);
    } else if (rc == 0 && !pieces.refused.count) {
        explain_nothing(name, err);
    }
    pieces_free(&pieces);
    paths_free(&paths);
    return run;
}

/* A large launch is merged in little memory, and then read from its file like any other. That step fails if a
 * rival merges meanwhile. */
static struct run *open_in_steps(const char *name, const struct open_options *options, bool due,
                                 struct error *err)
{
    struct open_options look = { flags_of(options) | RUN_READ_ONLY, options ? options->notice : NULL };
    const struct open_options merge = { flags_of(options) | RUN_FOR_MERGE, look.notice };
    struct run *run = due ? NULL : open_name(name, &look, &due, err);

    if (!due)
        return run;
    run_free(run);
    run = open_name(name, &merge, &due, err);
    if (run && run->unreadable_count)
        look.notice = NULL; /* they were told of already */
    run_free(run);
    return open_name(name, &look, &due, err);
}

static struct run *open_once(const char *name, const struct open_options *options, struct error *err)
{
    struct paths paths = { 0 };
    const size_t parts = flags_of(options) & RUN_READ_ONLY ? 0 : list_pieces(&paths, name);
    const bool may_be_large = parts >= MANY_PARTS || parts_done(&paths) > LARGE_RUN_RANKS;
    bool due = true;

    for (size_t i = 0; i < parts; i++)
        due &= part_is_final(paths.items[i]);
    paths_free(&paths);
    return may_be_large ? open_in_steps(name, options, due, err) : open_name(name, options, &due, err);
}

struct run *run_open(const char *path, const struct open_options *options, struct error *err)
{
    const int64_t until = wall_clock_ns() + NS_PER_S;
    char *name = run_resolve_name(path, err);
    struct run *run = name ? open_once(name, options, err) : NULL;

    for (int i = 0; run && run->closing && run->opened_at < until && i < CLOSING_ATTEMPTS; i++) {
        run_free(run);
        usleep(CLOSING_PAUSE_US);
        run = open_once(name, options, err);
    }
    free(name);
    return run;
}

static int list_arguments(struct paths *files, char *const *paths, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        size_t before = files->count;

        refresh_parent(paths[i]);
        if (access(paths[i], F_OK) == 0 && !is_directory(paths[i]))
            paths_add(files, paths[i]);
        else
            list_pieces(files, paths[i]);
        if (files->count == before) {
            explain_nothing(paths[i], err);
            return -1;
        }
    }
    return 0;
}

struct run *run_join(char *const *paths, size_t count, struct error *err)
{
    struct paths files = { 0 };
    struct pieces pieces = { 0 };
    struct run *run = NULL;
    bool over;

    error_set(err, "no part to merge, or one went away while it was read");
    if (list_arguments(&files, paths, count, err) == 0
        && pieces_load(&pieces, &files, RUN_WITH_XML | RUN_FOR_MERGE, err) == 0 && pieces.count
        && pieces.count == files.count) {
        size_t same = pieces_in_launch(pieces.items, pieces.count);
        if (same < pieces.count)
            error_set(err, "%s and %s are of different launches", pieces.items[0].path,
                      pieces.items[same].path);
        else
            run = join_launch(pieces.items, pieces.count, paths[0], false, &over, err);
    }
    pieces_free(&pieces);
    paths_free(&files);
    return run;
}
