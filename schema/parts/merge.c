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
enum { CLAIM_LIFE_S = 120, CLAIM_BYTES = PID_SPACE_BYTES + 48 };

/* Past these, merging would hold a whole allocation for more than about a second. A command does it. */
enum { MAX_PARTS_IN_JOB = 256, MAX_RANKS_IN_JOB = 16384 };

/* On NFS, a part that its node replaces goes stale under the reader. The new one lasts longer. */
static struct run *read_piece(struct piece *piece, bool with_xml, struct error *err)
{
    struct run *run = file_read_stamped(piece->path, with_xml, &piece->stamp, err);
    int cause = errno;

    if (run || cause == ENOENT || cause == ENOMEM
        || (cause == EINVAL && file_compare(piece->path, &piece->stamp) == FILE_SAME)) {
        errno = cause;
        return run;
    }
    return file_read_stamped(piece->path, with_xml, &piece->stamp, err);
}

int pieces_read(struct pieces *pieces, const struct paths *paths, bool with_xml,
                const struct open_options *options, struct error *err)
{
    *pieces = (struct pieces){ .items = calloc(paths->count + 1, sizeof *pieces->items) };
    for (size_t i = 0; i < paths->count && pieces->items; i++) {
        struct error cause;
        struct piece *piece = &pieces->items[pieces->count];

        piece->path = paths->items[i];
        piece->run = read_piece(piece, with_xml, &cause);
        if (piece->run) {
            pieces->count++;
        } else if (errno == ENOENT) {
            pieces->vanished++;
        } else {
            *err = cause;
            if (errno == ENOMEM || !paths_add(&pieces->refused, piece->path)
                || !paths_add(&pieces->causes, cause.text))
                return -1;
        }
        if (options && options->progress && paths->count > 1)
            options->progress(i + 1, paths->count);
    }
    if (!pieces->items || pieces_group(pieces->items, pieces->count) < 0)
        return error_set(err, "out of memory");
    return 0;
}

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

/* The merged file is private, so a reader must not make one out of another user's parts. */
static bool may_own(const struct piece *part, const char *output)
{
    struct stat probe;

    return part->stamp.owner == geteuid()
           || (probe_beside(output, &probe) && part->stamp.owner == probe.st_uid);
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

/* Nothing is renamed over the name, where another job may have just put its run. What was published becomes
 * a part again, and is removed like any other. */
static int publish_again(struct merge *merge, const char *stem, struct error *err)
{
    const struct piece *published = merge->published;
    char taken[PATH_MAX];
    struct error ignored;
    enum sameness found = file_compare(published->path, &published->stamp);

    if (found == FILE_OTHER)
        return publish(merge->run, merge->output, stem, PUBLISH_NUMBERED, merge->options, err);
    if (found == FILE_UNREADABLE
        || rename(published->path, private_name(merge->parts->path, ".done0.db", taken)) < 0)
        return error_set(err, "%s: cannot replace it: %s", published->path, strerror(errno));

    found = file_compare(taken, &published->stamp);
    bool ours = found == FILE_SAME;
    int rc = found == FILE_UNREADABLE
                 ? error_set(err, "%s: cannot replace it: %s", published->path, strerror(errno))
                 : publish(merge->run, merge->output, stem, ours ? PUBLISH_NEWEST : PUBLISH_NUMBERED,
                           merge->options, err);
    if (rc == 0 && ours)
        unlink(taken);
    else
        give_name(taken, published->path, PUBLISH_NEWEST, NULL, &ignored);
    return rc;
}

static int merge_parts(struct merge *merge, struct error *err)
{
    char claim[PATH_MAX + sizeof CLAIM_NAME], stem[PATH_MAX + sizeof "merge"];
    const struct piece *parts = merge->parts;
    int directory = (int)(basename(parts->path) - parts->path);
    const char *fault = run_check(merge->run);

    if (fault)
        return error_set(err, "%s: the parts contradict each other: %s", merge->output, fault);
    snprintf(claim, sizeof claim, "%.*s" CLAIM_NAME, directory, parts->path);
    snprintf(stem, sizeof stem, "%.*smerge", directory, parts->path);
    if (!may_own(parts, merge->output) || !take_claim(claim, merge->output))
        return 0;

    /* A rival may have merged, and given up its claim, since we read the parts. */
    enum sameness found = file_compare(parts->path, &parts->stamp);
    bool due = found == FILE_SAME;
    int rc = found == FILE_UNREADABLE ? error_set(err, "%s: %s", parts->path, strerror(errno)) : 0;
    if (due)
        rc = merge->published ? publish_again(merge, stem, err)
                              : publish(merge->run, merge->output, stem, merge->as, merge->options, err);
    for (size_t i = 0; due && rc == 0 && i < merge->part_count; i++)
        discard(&parts[i]);
    unlink(claim);
    for (size_t i = 0; i < merge->part_count; i++)
        if (i == 0
            || strncmp(parts[i].path, parts[i - 1].path, (size_t)(basename(parts[i].path) - parts[i].path))
                   != 0)
            parts_tidy(parts[i].path);
    return rc;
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

static int merge_if_over(struct piece *pieces, size_t count, const char *own_output, enum publish_as as,
                         struct error *err)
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
        if (file_has_launch(found.items[i], launch))
            paths_add(files, found.items[i]);
    paths_free(&found);
}

/* The names alone tell most nodes that there is nothing to read yet. */
static bool list_if_promising(struct paths *files, const char *output, const char *launch, int64_t world_size)
{
    size_t final = 0;

    parts_of(files, output, launch);
    size_t parts = files->count;
    for (size_t i = 0; i < parts; i++)
        final += part_is_final(files->items[i]);
    bool covered = parts_done(files) >= world_size;
    if (!parts || parts > MAX_PARTS_IN_JOB || (!covered && final < parts))
        return false;
    add_published(files, output, launch);
    return covered || files->count > parts;
}

int merge_if_complete(const char *output, const char *launch, int64_t world_size, struct error *err)
{
    struct paths files = { 0 };
    struct pieces pieces = { 0 };
    int rc = 0;

    if (world_size <= MAX_RANKS_IN_JOB && list_if_promising(&files, output, launch, world_size))
        rc = pieces_read(&pieces, &files, true, NULL, err);
    for (size_t first = 0, count; first < pieces.count && rc == 0; first += count) {
        count = pieces_in_launch(pieces.items + first, pieces.count - first);
        /* The job that ends last gets the name, but not the leftovers of an earlier launch with its id. */
        const struct piece *next = pieces.items + first + count;
        bool superseded = next->run && strcmp(next->run->id, launch) == 0;
        rc = merge_if_over(pieces.items + first, count, output,
                           superseded ? PUBLISH_NUMBERED : PUBLISH_NEWEST, err);
    }
    pieces_free(&pieces);
    paths_free(&files);
    return rc;
}
