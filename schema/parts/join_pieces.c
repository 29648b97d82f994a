/* Reading the files of a run. */
#include "base/progress.h"
#include "schema/parts/merge.h"

#include <errno.h>
#include <stdlib.h>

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

static int read_all(struct pieces *pieces, const struct paths *paths, unsigned flags, struct library *library,
                    struct error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct error cause;
        struct piece *piece = &pieces->items[pieces->count];

        piece->path = paths->items[i];
        piece->run = read_piece(piece, flags, library, &cause);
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
        if (paths->count > 1)
            progress_show("reading the parts", i + 1, paths->count);
    }
    return pieces_group(pieces->items, pieces->count) < 0 ? error_set(err, "out of memory") : 0;
}

int pieces_load(struct pieces *pieces, const struct paths *paths, unsigned flags, struct error *err)
{
    struct library *library = library_new();

    *pieces = (struct pieces){ .items = calloc(paths->count + 1, sizeof *pieces->items) };
    const int rc = library && pieces->items ? read_all(pieces, paths, flags, library, err)
                                            : error_set(err, "out of memory");

    library_release(library);
    return rc;
}
