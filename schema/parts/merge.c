#include "schema/parts/merge.h"

#include "schema/file/file.h"
#include "schema/parts/liveness.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A claim only saves work: should two processes both merge, each publishes a whole file. */
#define CLAIM_NAME "claim.tmp"
enum {
    CLAIM_LIFE_S = 120,
    CLAIM_BYTES = PID_SPACE_BYTES + 48,
    CLAIM_PATH_BYTES = PATH_MAX + sizeof CLAIM_NAME
};

#define RIVAL_LIMIT_NS (2 * NS_PER_S)
enum { RIVAL_LOOK_US = 5000 };
enum { MAX_DIRECTORIES_IN_JOB = 16 }; /* more groups than these hold far too many parts to be worth listing */

void pieces_free(struct pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++)
        run_free(pieces->items[i].run);
    free(pieces->items);
    paths_free(&pieces->refused);
    paths_free(&pieces->causes);
    *pieces = (struct pieces){ 0 };
}

static void describe_claimant(char text[CLAIM_BYTES], long pid)
{
    char here[PID_SPACE_BYTES];

    pid_space_here(here);
    snprintf(text, CLAIM_BYTES, "%ld %s %lld", pid, here, (long long)pid_start_ticks(pid));
}

/* Old by the file system's clock, or made on this host by a process that is gone. */
static bool is_abandoned(const char *claim, const char *output)
{
    char text[CLAIM_BYTES] = "", now[CLAIM_BYTES];
    struct stat status, probe;
    int fd = open(claim, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);

    if (fd < 0)
        return false;
    bool old = fstat(fd, &status) == 0 && probe_beside(output, &probe)
               && probe.st_mtime - status.st_mtime > CLAIM_LIFE_S;
    const char *ticks = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ' ') : NULL;
    close(fd);
    describe_claimant(now, strtol(text, NULL, 10));
    return old || (ticks && strncmp(text, now, (size_t)(ticks - text) + 1) == 0 && strcmp(text, now) != 0);
}

static bool take_claim(const char *claim, const char *output)
{
    char text[CLAIM_BYTES];

    if (is_abandoned(claim, output))
        unlink(claim);
    int fd = open(claim, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    describe_claimant(text, getpid());
    dprintf(fd, "%s", text);
    close(fd);
    return true;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(((const struct piece *)left)->path, ((const struct piece *)right)->path);
}

static char *claim_beside(const char *part, char claim[CLAIM_PATH_BYTES])
{
    snprintf(claim, CLAIM_PATH_BYTES, "%.*s" CLAIM_NAME, (int)(basename(part) - part), part);
    return claim;
}

/* Only parts that were written for a spool's group are in a directory that passes the group on. */
static mode_t mode_after(const char *part)
{
    char directory[PATH_MAX];
    struct stat status;

    snprintf(directory, sizeof directory, "%.*s", (int)(basename(part) - part), part);
    return stat(directory, &status) == 0 && (status.st_mode & 02777) == 02750 ? 0640 : 0600;
}

/* In a sticky directory, another user's file cannot be moved aside. */
static enum publish_as yield_name(const char *output, const char *part, enum publish_as as)
{
    return as == PUBLISH_NEWEST && is_planted(output, part) ? PUBLISH_NUMBERED : as;
}

/* A name for `file` in the directory of `part` that no other process will write to. Readers take it for a
 * part. */
static char *private_name(const char *part, const char *file, char name[PATH_MAX])
{
    const char *ending = part_is_final(file) ? strstr(basename(file), ".done") : ".db";

    if (snprintf(name, PATH_MAX, "%.*staken-%s%s", (int)(basename(part) - part), part, unique_digits().text,
                 ending)
        >= PATH_MAX)
        name[0] = '\0';
    return name;
}

/* Its writer may replace a part at any moment, so it is renamed before it is compared with what was read.
 * One that differs stays, and is joined to the run later. */
static void discard(const struct piece *part)
{
    char taken[PATH_MAX];

    if (rename(part->path, private_name(part->path, part->path, taken)) == 0
        && file_compare(taken, &part->stamp) == FILE_SAME)
        unlink(taken);
}

struct merge {
    const struct run *run;
    const char *output;
    enum publish_as as;
    const struct open_options *options;
    struct piece *parts; /* by path, so that rivals claim in the same directory */
    size_t part_count;
    const struct piece *published; /* what an earlier merge made of this launch, or NULL */
};

static int publish_merged(const struct merge *merge, enum publish_as as, struct error *err)
{
    const char *part = merge->parts->path;
    char stem[PATH_MAX + sizeof "merge"];

    if (as == PUBLISH_NOTHING)
        return 0;
    snprintf(stem, sizeof stem, "%.*smerge", (int)(basename(part) - part), part);
    return publish(merge->run, merge->output, stem, mode_after(part), yield_name(merge->output, part, as),
                   merge->options, err);
}

/* Nothing is renamed over the name, where another job may have just put its run. What was published becomes
 * a part again, and is removed like any other. */
static int publish_again(struct merge *merge, struct error *err)
{
    const struct piece *published = merge->published;
    char taken[PATH_MAX];
    struct error ignored;
    enum sameness found = file_compare(published->path, &published->stamp);

    if (found == FILE_OTHER)
        return publish_merged(merge, PUBLISH_NUMBERED, err);
    if (found == FILE_UNREADABLE
        || rename(published->path, private_name(merge->parts->path, ".done0.db", taken)) < 0)
        return error_set(err, "%s: cannot replace it: %s", published->path, strerror(errno));

    found = file_compare(taken, &published->stamp);
    bool ours = found == FILE_SAME;
    int rc = found == FILE_UNREADABLE
                 ? error_set(err, "%s: cannot replace it: %s", published->path, strerror(errno))
                 : publish_merged(merge, ours ? PUBLISH_NEWEST : PUBLISH_NUMBERED, err);
    if (rc == 0 && ours)
        unlink(taken);
    else
        give_name(taken, published->path, PUBLISH_NEWEST, NULL, &ignored);
    return rc;
}

static int merge_parts(struct merge *merge, struct error *err)
{
    char claim[CLAIM_PATH_BYTES];
    const struct piece *parts = merge->parts;
    const char *fault = run_check(merge->run);

    if (fault)
        return error_set(err, "%s: the parts contradict each other: %s", merge->output, fault);
    /* The merged file would be the reader's, so it must not make one out of another user's parts. */
    if (!owner_is_us((uid_t)parts->stamp.owner, merge->output))
        return 0;
    if (!take_claim(claim_beside(parts->path, claim), merge->output))
        return errno == EEXIST || errno == ENOENT;

    /* A rival may have merged, and given up its claim, since we read the parts. */
    enum sameness found = file_compare(parts->path, &parts->stamp);
    bool due = found == FILE_SAME;
    int rc = found == FILE_UNREADABLE ? error_set(err, "%s: %s", parts->path, strerror(errno)) : 0;
    if (due)
        rc = merge->published ? publish_again(merge, err) : publish_merged(merge, merge->as, err);
    for (size_t i = 0; due && rc == 0 && i < merge->part_count; i++)
        discard(&parts[i]);
    unlink(claim);
    for (size_t i = 0; i < merge->part_count; i++)
        if (i == 0
            || strncmp(parts[i].path, parts[i - 1].path, (size_t)(basename(parts[i].path) - parts[i].path))
                   != 0)
            parts_tidy(parts[i].path);
    return rc < 0 ? -1 : 1;
}

int merge_launch(const struct run *run, const struct piece *pieces, size_t count, const char *output,
                 enum publish_as as, const struct open_options *options, struct error *err)
{
    struct merge merge = { run, output, as, options, calloc(count + 1, sizeof *pieces), 0, NULL };
    char unused[PATH_MAX];

    if (!merge.parts)
        return error_set(err, "%s: out of memory", output);
    for (size_t i = 0; i < count; i++) {
        if (part_output(pieces[i].path, unused)) {
            merge.parts[merge.part_count++] = pieces[i];
        } else if (!merge.published) {
            merge.published = &pieces[i];
            merge.output = pieces[i].path;
        }
    }
    qsort(merge.parts, merge.part_count, sizeof *pieces, compare_paths);
    int rc = merge.part_count ? merge_parts(&merge, err) : 0;
    free(merge.parts);
    return rc;
}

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

static int sync_and_name(const char *from, const char *output, struct error *err)
{
    const int fd = open(from, O_RDONLY | O_CLOEXEC);
    const int rc =
        fd < 0 || fdatasync(fd) < 0 ? error_set(err, "%s: cannot write: %s", output, strerror(errno)) : 0;

    if (fd >= 0)
        close(fd);
    return rc < 0 ? -1 : give_name(from, output, yield_name(output, from, PUBLISH_NEWEST), NULL, err);
}

/* A final part with every rank is already the run, so it needs no reading and no second writing. */
static int publish_only_part(const char *part, const char *output, struct error *err)
{
    char claim[CLAIM_PATH_BYTES], taken[PATH_MAX];
    int rc = 0;

    if (!take_claim(claim_beside(part, claim), output))
        return errno == EEXIST || errno == ENOENT;
    if (rename(part, private_name(part, part, taken)) == 0)
        rc = sync_and_name(taken, output, err);
    else if (errno != ENOENT) /* otherwise a rival has merged it */
        rc = error_set(err, "%s: %s", part, strerror(errno));
    unlink(claim);
    parts_tidy(part);
    return rc;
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
    char claim[CLAIM_PATH_BYTES];

    claim_beside(first_by_path(files), claim);
    if (access(claim, F_OK) == 0 && !is_abandoned(claim, output))
        return 1;
    if (done < world_size && pending)
        return access(pending, F_OK) < 0 && errno == ENOENT;
    add_published(files, output, launch);
    if (files->count == 1 && done == world_size && !shortest_ns)
        return publish_only_part(files->items[0], output, err);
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
