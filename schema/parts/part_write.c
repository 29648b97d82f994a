/* Writing a node's part where other users of the node can neither read nor redirect it. */
#include "schema/parts/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Another job's merge may remove the empty directories between our steps. */
enum { ATTEMPTS = 4 };

static void close_keeping_errno(int fd)
{
    int cause = errno;

    close(fd);
    errno = cause;
}

/* Any probe is made beside the directory of parts, as whoever made that may have mounted anything on it. */
static bool is_ours(struct part *part, uid_t owner)
{
    if (!(part->mapped_owner && owner == part->mapped_owner) && !owner_is_us(owner, part->output))
        return false;
    part->mapped_owner = owner;
    return true;
}

static char *launch_directory(const struct part *part, char name[PART_NAME_BYTES])
{
    snprintf(name, PART_NAME_BYTES, part->group ? "%s.%lld" : "%s", part->launch, (long long)part->group);
    return name;
}

/* Makes it if need be. Refuses, with EPERM, a directory that is someone else's. */
static int open_own_directory(struct part *part, int parent, const char *name)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    struct stat status;
    int fd = openat(parent, name, flags);

    if (fd < 0 && errno == ENOENT
        && (mkdirat(parent, name, part->group_reads ? 0750 : 0700) == 0 || errno == EEXIST))
        fd = openat(parent, name, flags);
    if (fd < 0)
        return -1;
    int cause = fstat(fd, &status) < 0 ? errno : is_ours(part, status.st_uid) ? 0 : EPERM;
    if (cause) {
        close(fd);
        errno = cause;
        return -1;
    }
    return fd;
}

static int open_launch_directory(struct part *part)
{
    char path[PATH_MAX + sizeof PARTS_SUFFIX], name[PART_NAME_BYTES];

    snprintf(path, sizeof path, "%s" PARTS_SUFFIX, part->output);
    int parts = open_own_directory(part, AT_FDCWD, path);
    if (parts < 0)
        return -1;
    int launch = open_own_directory(part, parts, launch_directory(part, name));
    close_keeping_errno(parts);
    return launch;
}

static int write_file(int directory, const char *name, mode_t mode, const char *bytes, size_t size, bool sync)
{
    int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

    if (fd < 0)
        return -1;
    ssize_t written = 0;
    while (size && (written = write(fd, bytes, size)) > 0) {
        bytes += written;
        size -= (size_t)written;
    }
    if (size || (sync && fdatasync(fd) < 0)) {
        close_keeping_errno(fd);
        return -1;
    }
    return close(fd); /* NFS reports a full disk here */
}

static int replace_once(struct part *part, const char *name, const void *bytes, size_t size, bool sync)
{
    char temporary[PART_NAME_BYTES];
    int directory = open_launch_directory(part), cause = 0;

    if (directory < 0)
        return errno;
    snprintf(temporary, sizeof temporary, "%s.tmp", part->writer);
    if (write_file(directory, temporary, part->group_reads ? 0640 : 0600, bytes, size, sync) < 0
        || renameat(directory, temporary, directory, name) < 0) {
        cause = errno;
        unlinkat(directory, temporary, 0);
    } else {
        if (part->name[0] && strcmp(part->name, name) != 0)
            unlinkat(directory, part->name, 0);
        snprintf(part->name, sizeof part->name, "%s", name);
    }
    close(directory);
    return cause;
}

int part_replace(struct part *part, const void *bytes, size_t size, size_t done, bool sync, struct error *err)
{
    char name[PART_NAME_BYTES];
    int cause = ENOENT;

    if (done)
        snprintf(name, sizeof name, "%s.done%zu.db", part->writer, done);
    else
        snprintf(name, sizeof name, "%s.db", part->writer);
    for (int attempt = 0; attempt < ATTEMPTS && (cause == ENOENT || cause == ESTALE); attempt++)
        cause = replace_once(part, name, bytes, size, sync);
    if (!cause)
        return 0;
    return error_set(err, "cannot write in %s" PARTS_SUFFIX ": %s", part->output,
                     cause == EPERM ? "it is not permitted, or the directory belongs to another user"
                                    : strerror(cause));
}

enum { PART_PATH_BYTES = PATH_MAX + 3 * PART_NAME_BYTES };

static char *part_path(const struct part *part, char path[PART_PATH_BYTES])
{
    char launch[PART_NAME_BYTES];

    snprintf(path, PART_PATH_BYTES, "%s" PARTS_SUFFIX "/%s/%s", part->output, launch_directory(part, launch),
             part->name);
    return path;
}

bool part_exists(const struct part *part)
{
    char path[PART_PATH_BYTES];

    return access(part_path(part, path), F_OK) == 0;
}

/* With nothing written, the directories may be another user's, or a link to anywhere. */
void part_remove(struct part *part)
{
    char parts[PATH_MAX + sizeof PARTS_SUFFIX], path[PART_PATH_BYTES];
    struct stat status;

    snprintf(parts, sizeof parts, "%s" PARTS_SUFFIX, part->output);
    if (lstat(parts, &status) == 0 && S_ISDIR(status.st_mode) && is_ours(part, status.st_uid)) {
        unlink(part_path(part, path));
        parts_tidy(path);
        rmdir(parts); /* the launch's directory may never have been made */
    }
    part->name[0] = '\0';
}
