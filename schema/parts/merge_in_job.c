/* Whether a node that has written its final part merges the launch, and how. */
#include "schema/file/file.h"
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RIVAL_LIMIT_NS (2 * NS_PER_S)
enum { RIVAL_LOOK_US = 5000 };
enum { MAX_DIRECTORIES_IN_JOB = 16 }; /* more groups than these hold far too many parts to be worth listing */

int64_t run_length_ns(const struct run *run)
{
    int64_t longest = 0;

    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].life_ns > longest)
            longest = run->processes[i].life_ns;
    return longest;
}

static int merge_if_over(struct piece *pieces, size_t count, const char *own_output, enum publish_as as,
                         int64_t shortest_ns, struct error *err)
{
    char output[PATH_MAX], named[PATH_MAX];
    bool over;

    /* The programs of an MPMD launch choose different default names. Rank 0's stands. */
    snprintf(output, sizeof output, "%s", own_output);
    for (size_t i = 0; i < count; i++)
        if (pieces[i].run->processes[0].rank == 0 && part_output(pieces[i].path, named))
            memcpy(output, named, sizeof output);

    struct run *run = pieces_judge(pieces, count, false, &over);
    if (!run)
        return error_set(err, "%s: out of memory", output);
    if (as == PUBLISH_NEWEST && run_length_ns(run) < shortest_ns)
        as = PUBLISH_NOTHING;
    int rc = over ? merge_launch(run, pieces, count, output, as, NULL, err) : 0;
    run_free(run);
    return rc;
}

/* What an earlier merge made of the launch is at the name, unless the next job has just moved it aside. */
static void add_published(struct paths *files, const char *output, const char *launch)
{
    struct paths found = { 0 };
    char numbered[PATH_MAX];
    int last = 0;

    published_of(&found, output);
    while (access(run_numbered_name(output, last + 1, numbered), F_OK) == 0)
        last++;
    if (last)
        paths_add(&found, run_numbered_name(output, last, numbered));
    for (size_t i = 0; i < found.count; i++)
        if (!is_planted(found.items[i], files->items[0]) && file_has_launch(found.items[i], launch))
            paths_add(files, found.items[i]);
    paths_free(&found);
}

/* Lists nothing if there are more than the job merges. */
static void list_own_parts(struct paths *parts, const char *output, const char *launch)
{
    struct paths directories = { 0 };

    parts_directories(&directories, output, launch);
    for (size_t i = 0; directories.count <= MAX_DIRECTORIES_IN_JOB && i < directories.count
                       && parts->count <= MAX_PARTS_IN_JOB;
         i++)
        paths_list(parts, directories.items[i], "*.db");
    if (parts->count > MAX_PARTS_IN_JOB)
        paths_free(parts);
    paths_free(&directories);
}

static const char *first_by_path(const struct paths *parts)
{
    const char *first = parts->items[0];

    for (size_t i = 1; i < parts->count; i++)
        first = strcmp(parts->items[i], first) < 0 ? parts->items[i] : first;
    return first;
}

static const char *any_not_final(const struct paths *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        if (!part_is_final(parts->items[i]))
            return parts->items[i];
    return NULL;
}

static int merge_files(const struct paths *files, const char *output, const char *launch, int64_t shortest_ns,
                       struct error *err)
{
    struct pieces pieces = { 0 };
    int rc = pieces_load(&pieces, files, RUN_WITH_XML, err);
    bool changed = pieces.vanished;

    for (size_t first = 0, count; first < pieces.count && rc >= 0 && !pieces.vanished; first += count) {
        count = pieces_in_launch(pieces.items + first, pieces.count - first);
        /* The job that ends last gets the name, but not the leftovers of an earlier launch with its id. */
        const struct piece *next = pieces.items + first + count;
        bool superseded = next->run && strcmp(next->run->id, launch) == 0;
        rc = merge_if_over(pieces.items + first, count, output,
                           superseded ? PUBLISH_NUMBERED : PUBLISH_NEWEST, shortest_ns, err);
        changed = changed || rc > 0;
    }
    pieces_free(&pieces);
    return rc < 0 ? -1 : changed;
}

/* Returns 1 if the parts may have changed since they were listed. The names alone tell most nodes that there
 * is nothing to read yet. */
static int merge_listed(struct paths *files, const char *output, const char *launch, int64_t world_size,
                        int64_t shortest_ns, struct error *err)
{
    const size_t parts = files->count;
    const int64_t done = parts_done(files);
    const char *pending = any_not_final(files);

    if (merge_is_claimed(first_by_path(files), output))
        return 1;
    if (done < world_size && pending)
        return access(pending, F_OK) < 0 && errno == ENOENT;
    add_published(files, output, launch);
    if (files->count == 1 && done == world_size && !shortest_ns)
        return merge_only_part(files->items[0], output, err);
    return done >= world_size || files->count > parts ? merge_files(files, output, launch, shortest_ns, err)
                                                      : 0;
}

/* A rival's merge may have read the parts before ours was there, and ours may miss another node's. */
int merge_if_complete(const char *output, const char *launch, int64_t world_size, int64_t shortest_ns,
                      struct error *err)
{
    const int64_t until = wall_clock_ns() + RIVAL_LIMIT_NS;
    int rc = world_size <= MAX_RANKS_IN_JOB;

    for (int round = 0; rc > 0 && (round < 2 || wall_clock_ns() < until); round++) {
        struct paths files = { 0 };

        if (round >= 2)
            usleep(RIVAL_LOOK_US);
        list_own_parts(&files, output, launch);
        rc = files.count ? merge_listed(&files, output, launch, world_size, shortest_ns, err) : 0;
        paths_free(&files);
    }
    return rc < 0 ? -1 : 0;
}
