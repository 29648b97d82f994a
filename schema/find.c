/* Which run a directory, a pattern or a directory of parts stands for. */
#include "schema/find.h"

#include "base/refresh.h"
#include "schema/parts/merge.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Cuts RUN.parts and RUN.parts/ down to RUN. */
static void drop_parts_suffix(char *path)
{
    size_t length = strlen(path), suffix = strlen(PARTS_SUFFIX);

    while (length > 1 && path[length - 1] == '/')
        length--;
    if (length > suffix && strncmp(path + length - suffix, PARTS_SUFFIX, suffix) == 0)
        path[length - suffix] = '\0';
}

static int64_t modified_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_time_ns(status.st_mtim) : UNKNOWN;
}

/* UNKNOWN for what is neither a run nor a directory with parts. */
static int64_t written_at(const char *path)
{
    struct paths parts = { 0 };
    struct error ignored;
    int64_t latest = UNKNOWN;

    if (!is_directory(path))
        return file_version(path, &ignored) > 0 ? modified_at(path) : UNKNOWN;
    parts_under(&parts, path);
    for (size_t i = 0; i < parts.count; i++) {
        int64_t at = modified_at(parts.items[i]);
        if (at > latest)
            latest = at;
    }
    paths_free(&parts);
    return latest;
}

static char *newest_of(char *const *paths, size_t count)
{
    const char *newest = NULL;
    int64_t latest = UNKNOWN;

    for (size_t i = 0; i < count; i++) {
        int64_t at = written_at(paths[i]);
        if (at > latest) {
            latest = at;
            newest = paths[i];
        }
    }
    char *name = newest ? strdup(newest) : NULL;
    if (name)
        drop_parts_suffix(name);
    return name;
}

char *run_newest(const char *directory, struct error *err)
{
    struct paths found = { 0 };

    paths_list(&found, directory, "*.db");
    paths_list(&found, directory, "*" PARTS_SUFFIX);
    char *name = newest_of(found.items, found.count);
    paths_free(&found);
    if (!name)
        error_set(
            err,
            "no run in %s: name one, or record one with `rankscope run`, which says why if a job leaves none",
            strcmp(directory, ".") == 0 ? "this directory" : directory);
    return name;
}

/* While only parts exist, the shell passes rankscope-app-*.db on unexpanded. */
char *run_resolve_name(const char *path, struct error *err)
{
    char parts[PATH_MAX + sizeof PARTS_SUFFIX], *name = NULL;
    glob_t found = { 0 };

    snprintf(parts, sizeof parts, "%s" PARTS_SUFFIX, path);
    refresh_parent(path);
    if (access(path, F_OK) < 0 && access(parts, F_OK) < 0 && strpbrk(path, "*?[")) {
        if (glob(parts, 0, NULL, &found) == 0)
            name = newest_of(found.gl_pathv, found.gl_pathc);
        globfree(&found);
    }
    if (!name && (name = strdup(path)) != NULL && is_directory(path))
        drop_parts_suffix(name);
    if (!name)
        error_set(err, "%s: out of memory", path);
    return name;
}
