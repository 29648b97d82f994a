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
#include <time.h>
#include <unistd.h>

/* A claim only saves work: should two processes both merge, each publishes a whole file. */
#define CLAIM_NAME "claim.tmp"
enum { CLAIM_LIFE_S = 120, CLAIM_BYTES = PID_SPACE_BYTES + 48 };

/* Past these, merging would hold a whole allocation for more than about a second. A command does it. */
enum { MOST_PARTS_IN_JOB = 256, MOST_RANKS_IN_JOB = 16384 };

int pieces_read(struct pieces *pieces, const struct paths *paths, bool with_xml,
                const struct open_options *options, struct error *err)
{
    *pieces = (struct pieces){ .items = calloc(paths->count + 1, sizeof *pieces->items) };
    for (size_t i = 0; i < paths->count && pieces->items; i++) {
        struct error cause;
        struct run *run = file_read(paths->items[i], with_xml, &cause);

        /* On NFS, a part that its node replaces goes stale under the reader. The new one lasts longer. */
        if (!run && errno != ENOENT)
            run = file_read(paths->items[i], with_xml, &cause);
        if (run) {
            pieces->items[pieces->count++] = (struct piece){ .run = run, .path = paths->items[i] };
        } else if (errno == ENOENT) {
            pieces->vanished++;
        } else {
            pieces->refused++;
            *err = cause;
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
    *pieces = (struct pieces){ 0 };
}

static void describe_claimant(char text[CLAIM_BYTES], long pid)
{
    char here[PID_SPACE_BYTES];

    pid_space_here(here);
    snprintf(text, CLAIM_BYTES, "%ld %s %lld", pid, here, (long long)pid_start_ticks(pid));
}

/* Old, or made on this host by a process that is gone. */
static bool is_abandoned(const char *claim)
{
    char text[CLAIM_BYTES] = "", now[CLAIM_BYTES];
    struct stat status;
    int fd = open(claim, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);

    if (fd < 0)
        return false;
    bool old = fstat(fd, &status) == 0 && time(NULL) - status.st_mtime > CLAIM_LIFE_S;
    const char *ticks = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ' ') : NULL;
    close(fd);
    describe_claimant(now, strtol(text, NULL, 10));
    return old || (ticks && strncmp(text, now, (size_t)(ticks - text) + 1) == 0 && strcmp(text, now) != 0);
}

static bool take_claim(const char *claim, bool job_ended)
{
    char text[CLAIM_BYTES];

    if (job_ended || is_abandoned(claim))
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
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static int merge_parts(const struct run *run, char **parts, size_t count, const char *output,
                       enum publish_as as, const struct open_options *options, struct error *err)
{
    char claim[PATH_MAX + sizeof CLAIM_NAME], stem[PATH_MAX + sizeof "merge"];
    struct stat status;
    int rc = 0;

    qsort(parts, count, sizeof *parts, compare_paths); /* so that rivals claim in the same directory */
    int directory = (int)(basename(parts[0]) - parts[0]);
    snprintf(claim, sizeof claim, "%.*s" CLAIM_NAME, directory, parts[0]);
    snprintf(stem, sizeof stem, "%.*smerge", directory, parts[0]);
    if (stat(parts[0], &status) < 0 || status.st_uid != geteuid()
        || !take_claim(claim, options && options->flags & RUN_JOB_ENDED))
        return 0;
    /* A rival may have merged, and given up its claim, since we read the parts. */
    if (access(parts[0], F_OK) == 0)
        rc = publish(run, output, stem, as, options, err);
    if (rc == 0)
        parts_discard(parts, count);
    unlink(claim);
    return rc;
}

int merge_launch(const struct run *run, const struct piece *pieces, size_t count, const char *output,
                 enum publish_as as, const struct open_options *options, struct error *err)
{
    char **parts = calloc(count, sizeof *parts);
    size_t part_count = 0;

    if (!parts)
        return error_set(err, "%s: out of memory", output);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(pieces[i].path, output) == 0)
            as = PUBLISH_REPLACING;
        else
            parts[part_count++] = pieces[i].path;
    }
    int rc = part_count ? merge_parts(run, parts, part_count, output, as, options, err) : 0;
    free(parts);
    return rc;
}

/* The programs of an MPMD launch choose different default names. Rank 0's stands. */
static void output_of_rank_0(const struct piece *pieces, size_t count, char output[PATH_MAX])
{
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].run->processes[0].rank != 0)
            continue;
        int length = (int)(basename(pieces[i].path) - pieces[i].path) - LAUNCH_ID_DIGITS
                     - (int)strlen(PARTS_SUFFIX "//");
        snprintf(output, PATH_MAX, "%.*s", length, pieces[i].path);
    }
}

static int merge_finished(struct piece *pieces, size_t count, struct error *err)
{
    char output[PATH_MAX] = "";
    int rc = 0;

    output_of_rank_0(pieces, count, output);
    struct run *run = pieces_join(pieces, count);
    if (!run)
        return error_set(err, "%s: out of memory", output);
    run_judge_state(run, true);
    if (run->state == RUN_FINISHED && output[0])
        rc = merge_launch(run, pieces, count, output, PUBLISH_NEWEST, NULL, err);
    run_free(run);
    return rc;
}

int merge_if_complete(const char *output, const char *launch, int64_t world_size, struct error *err)
{
    struct paths parts = { 0 };
    struct pieces pieces = { 0 };
    int rc = 0;

    if (world_size > MOST_RANKS_IN_JOB)
        return 0;
    parts_of(&parts, output, launch);
    if (parts.count <= MOST_PARTS_IN_JOB && parts_done(&parts) >= world_size)
        rc = pieces_read(&pieces, &parts, true, NULL, err);
    for (size_t first = 0, count; first < pieces.count && rc == 0; first += count) {
        count = pieces_in_launch(pieces.items + first, pieces.count - first);
        rc = merge_finished(pieces.items + first, count, err);
    }
    pieces_free(&pieces);
    paths_free(&parts);
    return rc;
}
