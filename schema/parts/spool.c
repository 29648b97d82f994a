#include "schema/parts/spool.h"

#include "base/refresh.h"
#include "schema/parts/parts.h"
#include "schema/parts/publish.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { NAMES_TRIED = 8, LINKS_TRIED = 4096 };
enum { SPARE_BYTES = 2 * NAME_MAX }; /* of a path, for one more name with its additions */

int spool_start(struct spool *spool, const char *pattern, const char *const values[PATTERN_FIELDS],
                struct error *err)
{
    char name[PATH_MAX];
    size_t unused;

    *spool = (struct spool){ .is_pattern = pattern_find(pattern) };
    pattern_expand("%u", values, name, &unused);
    snprintf(spool->user, sizeof spool->user, "%.63s", name);
    pattern_expand("rankscope-%p-%l.db", values, name, &unused);
    snprintf(spool->default_name, sizeof spool->default_name, "%.127s", name);
    if (!pattern_expand(pattern, values, spool->path, &spool->fixed)
        || strlen(spool->path) > PATH_MAX - 2 * SPARE_BYTES)
        return error_set(err, "%.200s...: %s", pattern, strerror(ENAMETOOLONG));
    return 0;
}

/* Without the sticky bit, anyone may rename what is in it. */
static bool is_unguarded(const struct stat *status)
{
    return (status->st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH;
}

static bool is_missing_or_ours(const char *path, mode_t type)
{
    struct stat status;

    return lstat(path, &status) < 0
           || ((status.st_mode & S_IFMT) == type && !is_unguarded(&status)
               && owner_is_us(status.st_uid, path));
}

/* What root or the parent's owner has prepared for us, which may be a symbolic link. */
static bool is_prepared(const char *path, const struct stat *parent)
{
    struct stat status;

    return lstat(path, &status) == 0 && (status.st_uid == 0 || status.st_uid == parent->st_uid)
           && (S_ISDIR(status.st_mode) || status.st_nlink == 1) && stat(path, &status) == 0
           && S_ISDIR(status.st_mode) && !is_unguarded(&status) && access(path, W_OK | X_OK) == 0;
}

static bool may_use(const char *path, const struct stat *parent, bool as_directory)
{
    char parts[PATH_MAX + sizeof PARTS_SUFFIX];

    if (!(parent->st_mode & (S_IWGRP | S_IWOTH)))
        return true;
    if (as_directory)
        return is_prepared(path, parent) || is_missing_or_ours(path, S_IFDIR);
    snprintf(parts, sizeof parts, "%s" PARTS_SUFFIX, path);
    return is_missing_or_ours(path, S_IFREG) && is_missing_or_ours(parts, S_IFDIR);
}

/* The mode is never changed afterwards: that would clear the setgid bit for a user outside the group. */
static int make_directory(const char *path, const struct stat *parent)
{
    return mkdir(path, parent->st_mode & S_ISGID ? 0750 : 0700) == 0 || errno == EEXIST ? 0 : -1;
}

/* The first `length` bytes of `path` end in a slash. */
static int make_with_parents(const char *path, size_t length)
{
    char directory[PATH_MAX];
    struct stat parent = { 0 };

    snprintf(directory, sizeof directory, "%.*s", (int)length, path);
    if (stat(directory, &parent) == 0)
        return 0;
    for (char *slash = directory; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        if (stat(directory, &parent) < 0
            && (errno != ENOENT || make_directory(directory, &parent) < 0 || stat(directory, &parent) < 0))
            return -1;
    }
    return 0;
}

struct walk {
    const struct spool *spool;
    bool makes;
    char path[PATH_MAX]; /* so far */
    struct stat parent;  /* of the last name; zeroed if that directory is still to be made */
};

/* Adds `name` to the path, or what stands in for it. */
static int add_name(struct walk *walk, const char *name, size_t length, bool as_directory)
{
    char *end = walk->path + strlen(walk->path);
    const bool has_suffix = !as_directory && length > 3 && strncmp(name + length - 3, ".db", 3) == 0;

    errno = ENAMETOOLONG;
    if (length > NAME_MAX || end > walk->path + PATH_MAX - SPARE_BYTES)
        return -1;
    walk->parent = (struct stat){ 0 };
    if (stat(walk->path, &walk->parent) < 0 && walk->makes)
        return -1;
    for (int tried = 0; tried < NAMES_TRIED; tried++) {
        const struct unique digits = unique_digits();

        sprintf(end, "%.*s%s%s%s", (int)length - 3 * has_suffix, name, tried ? "+" : "",
                tried > 1 ? digits.text
                : tried   ? walk->spool->user
                          : "",
                has_suffix ? ".db" : "");
        if (walk->makes && as_directory && make_directory(walk->path, &walk->parent) < 0)
            return -1;
        if (may_use(walk->path, &walk->parent, as_directory)) {
            strcat(end, as_directory ? "/" : "");
            return 0;
        }
    }
    errno = EEXIST;
    return -1;
}

/* As with a plain name, a directory gets a run of the default name. Another user's does not count. */
static bool names_directory(const struct walk *walk, const char *name)
{
    char path[2 * PATH_MAX];
    struct stat status, parent;

    snprintf(path, sizeof path, "%s%s", walk->path, name);
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && stat(walk->path, &parent) == 0
           && may_use(path, &parent, true);
}

static int walk_path(struct spool *spool, bool makes)
{
    struct walk walk = { .spool = spool, .makes = makes };
    const char *name = spool->path + spool->fixed;

    memcpy(walk.path, spool->path, spool->fixed);
    while (*name) {
        const size_t length = strcspn(name, "/");

        if (!name[length] && !names_directory(&walk, name))
            break;
        if (length && add_name(&walk, name, length, true) < 0)
            return -1;
        name += length + (name[length] == '/');
    }
    name = *name ? name : spool->default_name;
    if (add_name(&walk, name, strlen(name), false) < 0)
        return -1;
    memcpy(spool->path, walk.path, sizeof spool->path);
    /* A plain name in a project's directory is the user's own choice, and stays private. */
    spool->group_reads =
        walk.parent.st_mode & S_ISGID && (spool->is_pattern || walk.parent.st_mode & S_IWOTH);
    return 0;
}

int spool_make(struct spool *spool, struct error *err)
{
    if (make_with_parents(spool->path, spool->fixed) < 0 || walk_path(spool, true) < 0)
        return error_set(err, "cannot write %s: %s", spool->path, strerror(errno));
    return 0;
}

/* Links lie in the spool itself, or where that is closed, in the first directory below that we may write to.
 * Returns the length of its path. */
static size_t find_top(const struct spool *spool)
{
    char directory[PATH_MAX];

    for (const char *slash = spool->path + spool->fixed - 1; slash; slash = strchr(slash + 1, '/')) {
        const size_t length = (size_t)(slash - spool->path) + 1;

        snprintf(directory, sizeof directory, "%.*s", (int)length, spool->path);
        if (access(directory, W_OK) == 0)
            return length;
    }
    return spool->fixed;
}

static void name_link(const struct spool *spool, const char *id, int number, char link[PATH_MAX])
{
    snprintf(link, PATH_MAX, "%.*s.rankscope-%.*s-%d", (int)find_top(spool), spool->path, LAUNCH_ID_DIGITS,
             id, number);
}

/* Takes the path from a link that is ours. A hard link to one of ours is not. */
static bool follow(struct spool *spool, const char *link)
{
    char path[PATH_MAX] = "";
    struct stat status;

    if (lstat(link, &status) < 0 || status.st_nlink != 1 || readlink(link, path, sizeof path - 1) < 0
        || strncmp(path, spool->path, spool->fixed) != 0 || !owner_is_us(status.st_uid, link))
        return false;
    memcpy(spool->path, path, sizeof path);
    return true;
}

void spool_agree(struct spool *spool, const char *launch)
{
    if (make_with_parents(spool->path, spool->fixed) < 0 || walk_path(spool, false) < 0)
        return;
    for (int number = 0; number < LINKS_TRIED; number++) {
        name_link(spool, launch, number, spool->link);
        if (follow(spool, spool->link) || symlink(spool->path, spool->link) == 0)
            return;
        if (errno != EEXIST)
            break;
        refresh_parent(spool->link);
        if (follow(spool, spool->link))
            return;
    }
    spool->link[0] = '\0';
}

bool spool_has_agreed(const struct spool *spool, const char *launch)
{
    char link[PATH_MAX];
    struct stat status;

    name_link(spool, launch, 0, link);
    refresh_parent(link);
    return lstat(link, &status) == 0;
}

void spool_tidy(struct spool *spool)
{
    char directory[PATH_MAX];
    const size_t top = find_top(spool);

    if (spool->link[0])
        unlink(spool->link);
    memcpy(directory, spool->path, sizeof directory);
    for (char *slash; (slash = strrchr(directory + top, '/')) != NULL;) {
        *slash = '\0';
        if (rmdir(directory) < 0 && errno != ENOENT)
            break;
    }
}

void spool_leave_receipt(const struct spool *spool, const char *id, bool replace)
{
    char link[PATH_MAX];

    name_link(spool, id, 0, link);
    if (replace)
        unlink(link);
    (void)!symlink(spool->path, link); /* another node's is as good */
}

bool spool_take_receipt(struct spool *spool, const char *id)
{
    char link[PATH_MAX];

    name_link(spool, id, 0, link);
    refresh_parent(link);
    return follow(spool, link) && unlink(link) == 0;
}
