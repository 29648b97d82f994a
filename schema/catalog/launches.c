#include "schema/catalog/launches.h"

#include "base/memory.h"
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { READ_ATTEMPTS = 5 };

/* Until then, a rank that looks gone from here may be seen alive from its own host. */
#define SURELY_GONE_NS (3 * CLOCK_SKEW_NS)

bool refuse_file(const struct launch_visitor *visitor, const char *path, const char *message)
{
    const char *cause = message + strnlen(message, strlen(path) + strlen(": "));

    visitor->refusal(path, cause, visitor->context);
    return strncmp(cause, "damaged", strlen("damaged")) == 0;
}

/* A running job renames and merges its parts. Returns false if the files are no longer the entry's. */
static bool read_pieces(struct pieces *pieces, struct paths *paths, const struct entry *entry)
{
    char output[PATH_MAX];
    struct error err;
    int attempts = 0;

    for (size_t i = 0; i < entry->file_count; i++)
        must_have(paths_add(paths, entry->files[i].path) ? paths : NULL);
    const char *name = part_output(entry->files->path, output) ? output : entry->files->path;

    for (;;) {
        must_have(pieces_load(pieces, paths, RUN_LEAVE_BULK, &err) == 0 ? pieces : NULL);
        if (!pieces->vanished || ++attempts == READ_ATTEMPTS)
            return attempts == 0;
        pieces_free(pieces);
        paths_free(paths);
        parts_of(paths, name, NULL);
        published_of(paths, name);
    }
}

static bool is_over(const struct run *run)
{
    int64_t seen_at = UNKNOWN;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (p->alive || p->lingers)
            return false;
        seen_at = MAX(seen_at, process_seen_at(p));
    }
    return run->opened_at - seen_at > SURELY_GONE_NS;
}

/* The name of a run leads to its newest launch. An older one is opened by its file or its directory. */
static char *name_of(const struct piece *launch, bool is_newest)
{
    char output[PATH_MAX];

    if (!part_output(launch->path, output))
        return must_format("%s", launch->path);
    return is_newest ? must_format("%s", output)
                     : must_format("%.*s", (int)(basename(launch->path) - launch->path - 1), launch->path);
}

static bool visit_launch(struct piece *launch, size_t count, bool is_newest, int64_t owner,
                         const struct launch_visitor *visitor)
{
    char output[PATH_MAX];
    bool from_parts = false, over;

    for (size_t i = 0; i < count; i++) {
        from_parts |= part_output(launch[i].path, output);
        if (launch[i].stamp.owner != owner) {
            visitor->refusal(launch[i].path, OWNER_CHANGED, visitor->context);
            return false;
        }
    }
    char *name = name_of(launch, is_newest);
    struct run *run = must_have(pieces_judge(launch, count, false, &over));

    run->path = name;
    visitor->launch(run, from_parts, visitor->context);
    over = (over && run->state == RUN_FINISHED) || (over && from_parts) || is_over(run);
    run_free(run);
    free(name);
    return over;
}

bool entry_read(const struct entry *entry, const struct launch_visitor *visitor)
{
    struct paths paths = { 0 };
    struct pieces pieces = { 0 };

    if (entry->files->problem) {
        visitor->refusal(entry->files->path, entry->files->problem, visitor->context);
        return false;
    }
    liveness_never_probe();
    bool lasts = read_pieces(&pieces, &paths, entry);

    for (size_t i = 0; i < pieces.refused.count; i++)
        lasts &= refuse_file(visitor, pieces.refused.items[i], pieces.causes.items[i]);
    for (size_t first = 0, count; first < pieces.count; first += count) {
        count = pieces_in_launch(pieces.items + first, pieces.count - first);
        lasts &= visit_launch(pieces.items + first, count, first + count == pieces.count, entry->files->owner,
                              visitor);
    }
    pieces_free(&pieces);
    paths_free(&paths);
    return lasts;
}
