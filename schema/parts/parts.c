/* Finding and removing parts. */
#include "schema/parts/parts.h"

#include "base/refresh.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool part_is_final(const char *path)
{
    return fnmatch("*.done[0-9]*.db", basename(path), 0) == 0;
}

bool part_output(const char *path, char output[PATH_MAX])
{
    const char *suffix = NULL;

    for (const char *at = path; (at = strstr(at, PARTS_SUFFIX "/")) != NULL; at++)
        suffix = at;
    if (!suffix)
        return false;
    const char *launch = suffix + strlen(PARTS_SUFFIX);
    launch += strspn(launch, "/");
    const char *file = launch + strcspn(launch, "/");
    snprintf(output, PATH_MAX, "%.*s", (int)(suffix - path), path);
    return *file && file + strspn(file, "/") == basename(path);
}

bool probe_beside(const char *path, struct stat *status)
{
    char probe[PATH_MAX + 32];

    snprintf(probe, sizeof probe, "%.*s.rankscope-XXXXXX", (int)(basename(path) - path), path);
    int fd = mkostemp(probe, O_CLOEXEC);
    if (fd < 0)
        return false;
    bool known = fstat(fd, status) == 0;
    close(fd);
    unlink(probe);
    return known;
}

bool owner_is_us(uid_t owner, const char *beside)
{
    struct stat probe;

    return owner == geteuid() || (probe_beside(beside, &probe) && owner == probe.st_uid);
}

bool is_planted(const char *path, const char *genuine)
{
    struct stat status, other, directory;
    char copy[PATH_MAX + sizeof PARTS_SUFFIX];

    snprintf(copy, sizeof copy, "%.*s.", (int)(basename(path) - path), path);
    return stat(copy, &directory) == 0 && directory.st_mode & S_ISVTX && lstat(path, &status) == 0
           && lstat(genuine, &other) == 0 && status.st_uid != other.st_uid;
}

bool paths_add(struct paths *paths, const char *path)
{
    if ((paths->count & (paths->count - 1)) == 0) { /* the array doubles at each power of two */
        char **items = reallocarray(paths->items, paths->count ? 2 * paths->count : 1, sizeof *items);
        if (!items)
            return false;
        paths->items = items;
    }
    paths->items[paths->count] = strdup(path);
    return paths->items[paths->count] && ++paths->count;
}

void paths_free(struct paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
    *paths = (struct paths){ 0 };
}

int paths_list(struct paths *paths, const char *directory, const char *pattern)
{
    refresh_directory(directory);
    DIR *entries = opendir(directory);
    bool added = true;

    if (!entries)
        return -1;
    for (const struct dirent *entry; added && (entry = readdir(entries)) != NULL;) {
        char path[PATH_MAX + NAME_MAX + 2];

        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
            continue;
        snprintf(path, sizeof path, "%s/%s", directory, entry->d_name);
        added = paths_add(paths, strcmp(directory, ".") == 0 ? entry->d_name : path);
    }
    closedir(entries);
    return added ? 0 : -1;
}

static void list_parts(struct paths *parts, struct paths *launches)
{
    for (size_t i = 0; i < launches->count; i++)
        paths_list(parts, launches->items[i], "*.db");
    paths_free(launches);
}

int parts_under(struct paths *parts, const char *directory)
{
    struct paths launches = { 0 };
    size_t before = parts->count;

    if (paths_list(parts, directory, "*.db") < 0)
        return -1;
    int rc = parts->count > before ? 0 : paths_list(&launches, directory, "*");
    list_parts(parts, &launches);
    return rc;
}

/* The launch's id in a default name, rankscope-<program>-<launch>.db; NULL in any other. */
static const char *id_in_name(const char *name)
{
    if (fnmatch("rankscope-*-????????????.db", name, 0) != 0)
        return NULL;
    const char *id = name + strlen(name) - strlen(".db") - LAUNCH_ID_DIGITS;
    return strspn(id, "0123456789abcdef") == LAUNCH_ID_DIGITS ? id : NULL;
}

/* Adds `output` with a suffix, or under a default name the same for every program of the launch. */
static void add_namesakes(struct paths *paths, const char *output, const char *suffix)
{
    const char *name = basename(output), *id = id_in_name(name);
    char path[PATH_MAX + sizeof PARTS_SUFFIX], pattern[64];

    if (id) {
        snprintf(path, sizeof path, "%.*s", name == output ? 1 : (int)(name - output - (name > output + 1)),
                 name == output ? "." : output);
        snprintf(pattern, sizeof pattern, "rankscope-*-%s%s", id, suffix);
        paths_list(paths, path, pattern);
    } else {
        snprintf(path, sizeof path, "%s%s", output, suffix);
        refresh_parent(path);
        if (access(path, F_OK) == 0 || errno != ENOENT)
            paths_add(paths, path);
    }
}

/* Parts belong to a name if they are the reader's, or else those of the user who holds that name. */
static bool is_foreign(const char *directory, const char *output)
{
    char own[PATH_MAX + sizeof PARTS_SUFFIX];
    struct stat status;

    snprintf(own, sizeof own, "%s" PARTS_SUFFIX, output);
    if (strcmp(directory, own) != 0 && is_planted(directory, own))
        return true;
    return is_planted(directory, output) && lstat(directory, &status) == 0 && status.st_uid != geteuid();
}

void parts_directories(struct paths *directories, const char *output, const char *launch)
{
    struct paths namesakes = { 0 };
    char pattern[PART_NAME_BYTES];

    snprintf(pattern, sizeof pattern, "%s*", launch ? launch : "");
    add_namesakes(&namesakes, output, PARTS_SUFFIX);
    for (size_t i = 0; i < namesakes.count; i++)
        if (!is_foreign(namesakes.items[i], output))
            paths_list(directories, namesakes.items[i], pattern);
    paths_free(&namesakes);
}

void parts_of(struct paths *parts, const char *output, const char *launch)
{
    struct paths directories = { 0 };

    parts_directories(&directories, output, launch);
    list_parts(parts, &directories);
}

void published_of(struct paths *files, const char *output)
{
    add_namesakes(files, output, "");
}

int64_t parts_done(const struct paths *parts)
{
    int64_t ranks = 0;

    for (size_t i = 0; i < parts->count; i++) {
        const char *mark = strstr(basename(parts->items[i]), ".done");
        if (mark)
            ranks += strtol(mark + strlen(".done"), NULL, 10) & INT32_MAX;
    }
    return ranks;
}

void parts_tidy(const char *path)
{
    struct paths left = { 0 };
    char launch[PATH_MAX];

    snprintf(launch, sizeof launch, "%.*s", (int)(basename(path) - path) - 1, path);
    if (paths_list(&left, launch, "*.db") == 0 && left.count == 0) {
        paths_list(&left, launch, "*.tmp");
        for (size_t i = 0; i < left.count; i++)
            unlink(left.items[i]);
        char *slash = strrchr(launch, '/');
        if (rmdir(launch) == 0 && slash) {
            *slash = '\0';
            rmdir(launch);
        }
    }
    paths_free(&left);
}
