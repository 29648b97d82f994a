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

static int sync_and_name(const char *from, const char *output, struct error *err)
{
    const int fd = open(from, O_RDONLY | O_CLOEXEC);
    const int rc =
        fd < 0 || fdatasync(fd) < 0 ? error_set(err, "%s: cannot write: %s", output, strerror(errno)) : 0;

    if (fd >= 0)
        close(fd);
    return rc < 0 ? -1 : give_name(from, output, yield_name(output, from, PUBLISH_NEWEST), NULL, err);
}

int merge_only_part(const char *part, const char *output, struct error *err)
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

bool merge_is_claimed(const char *part, const char *output)
{
    char claim[CLAIM_PATH_BYTES];

    return access(claim_beside(part, claim), F_OK) == 0 && !is_abandoned(claim, output);
}
