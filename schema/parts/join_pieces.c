/* Reading the files of a run. */
#include "base/parallel.h"
#include "base/progress.h"
#include "schema/parts/merge.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* On NFS, a part that its node replaces goes stale under the reader. The new one lasts longer. */
static struct run *read_piece(struct piece *piece, unsigned flags, struct library *library, struct error *err)
{
    if (flags & RUN_FOR_MERGE && part_is_final(piece->path))
        flags |= RUN_FILE_STAYS;

    struct run *run = file_read_as(piece->path, flags, library, &piece->stamp, err);
    int cause = errno;

    if (run || cause == ENOENT || cause == ENOMEM
        || (cause == EINVAL && file_compare(piece->path, &piece->stamp) == FILE_SAME)) {
        errno = cause;
        return run;
    }
    return file_read_as(piece->path, flags, library, &piece->stamp, err);
}

/* More parts than a job merges by itself are read on several threads, each with a library of its own. */
enum { MOST_PARTS_ALONE = 256 };

struct loading {
    const struct paths *paths;
    unsigned flags;
    struct piece *items;
    struct refusal {
        int cause;
        char *message;
    } * refusals;
    struct library *libraries[MOST_THREADS];
    atomic_size_t next;
};

static void load_some(void *context, unsigned job)
{
    struct loading *loading = context;
    const size_t count = loading->paths->count;

    if (atomic_load(&loading->next) < count)
        loading->libraries[job] = library_new();
    for (size_t i; (i = atomic_fetch_add(&loading->next, 1)) < count;) {
        struct library *library = loading->libraries[job];
        struct piece *piece = &loading->items[i];
        struct error err = { "out of memory" };

        piece->path = loading->paths->items[i];
        errno = ENOMEM;
        if (!library || !(piece->run = read_piece(piece, loading->flags, library, &err))) {
            loading->refusals[i].cause = errno;
            loading->refusals[i].message = strdup(err.text);
        }
        if (count > 1)
            progress_show("reading the parts", i, count);
    }
}

/* Returns false when memory has run out. */
static bool sort_out(struct pieces *pieces, const struct piece *piece, struct refusal refusal,
                     struct error *err)
{
    if (piece->run) {
        pieces->items[pieces->count++] = *piece;
        return true;
    }
    if (refusal.cause == ENOENT) {
        pieces->vanished++;
        return true;
    }
    error_set(err, "%s", refusal.message ? refusal.message : "out of memory");
    return refusal.cause != ENOMEM && refusal.message && paths_add(&pieces->refused, piece->path)
           && paths_add(&pieces->causes, refusal.message);
}

int pieces_load(struct pieces *pieces, const struct paths *paths, unsigned flags, struct error *err)
{
    const size_t count = paths->count;
    struct loading loading = { .paths = paths,
                               /* A damaged part is left out, so that must show at once. */
                               .flags = paths->count > 1 ? flags & ~(unsigned)RUN_CHECK_LATE : flags,
                               .items = calloc(count + 1, sizeof *loading.items),
                               .refusals = calloc(count + 1, sizeof *loading.refusals) };
    bool whole = true;

    *pieces = (struct pieces){ .items = loading.items };
    if (!loading.items || !loading.refusals) {
        free(loading.refusals);
        return error_set(err, "out of memory");
    }
    parallel_run(&(struct jobs){ (1 << MOST_THREADS) - 1, NULL, load_some, &loading },
                 count > MOST_PARTS_ALONE);
    for (size_t i = 0; i < MOST_THREADS; i++)
        library_release(loading.libraries[i]);
    for (size_t i = 0; i < count; i++) {
        if (whole || loading.items[i].run)
            whole &= sort_out(pieces, &loading.items[i], loading.refusals[i], err);
        free(loading.refusals[i].message);
    }
    free(loading.refusals);
    memset(pieces->items + pieces->count, 0, (count - pieces->count) * sizeof *pieces->items);
    if (!whole)
        return -1;
    return pieces_group(pieces->items, pieces->count) < 0 ? error_set(err, "out of memory") : 0;
}
