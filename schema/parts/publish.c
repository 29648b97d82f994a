#include "schema/parts/publish.h"

#include "base/refresh.h"
#include "schema/file/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void tell(const struct open_options *options, const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list args;

    if (!options || !options->notice)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    options->notice(text);
}

struct unique unique_digits(void)
{
    struct unique unique;
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(unique.text, sizeof unique.text, "%08x%08x", (unsigned)getpid(), (unsigned)file_time_ns(now));
    return unique;
}

/* run.db and "2" give run.2.db. */
static char *marked_name(const char *path, const char *mark, char marked[PATH_MAX])
{
    size_t length = strlen(path);
    int stem = (int)(length > 3 && strcmp(path + length - 3, ".db") == 0 ? length - 3 : length);

    if (snprintf(marked, PATH_MAX, "%.*s.%s%s", stem, path, mark, path + stem) >= PATH_MAX)
        marked[0] = '\0'; /* no file has this name, or can get it */
    return marked;
}

char *run_numbered_name(const char *path, int number, char numbered[PATH_MAX])
{
    char digits[16];

    snprintf(digits, sizeof digits, "%d", number);
    return marked_name(path, digits, numbered);
}

/* Fails with EEXIST if `to` is taken. No other process may know `from`. */
static int rename_to_free_name(const char *from, const char *to)
{
    struct stat status;

    if (link(from, to) == 0) {
        unlink(from);
        return 0;
    }
    if (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS)
        return -1;
    /* The file system has no hard links. If it lacks this flag too, all that is left is to look first. */
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return -1;
    if (lstat(to, &status) == 0)
        errno = EEXIST;
    return errno == ENOENT ? rename(from, to) : -1;
}

static int rename_numbered(const char *from, const char *path, char numbered[PATH_MAX])
{
    for (int number = 1; rename_to_free_name(from, run_numbered_name(path, number, numbered)) < 0; number++)
        if (errno != EEXIST)
            return -1;
    return 0;
}

int move_aside(const char *path, const struct open_options *options, struct error *err)
{
    char moving[PATH_MAX], numbered[PATH_MAX];
    struct stat status;

    refresh_parent(path);
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : error_set(err, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return error_set(err, "%s: exists, and is not a regular file", path);
    /* A rival may put its run at the name at any moment, so the file first gets a name that is ours alone. */
    if (rename(path, marked_name(path, unique_digits().text, moving)) < 0)
        return errno == ENOENT && moving[0]
                   ? 0
                   : error_set(err, "%s: cannot move it aside: %s", path, strerror(errno));
    tell(options, "moved the earlier %s to %s", path,
         rename_numbered(moving, path, numbered) == 0 ? numbered : moving);
    return 0;
}

int give_name(const char *from, const char *path, enum publish_as as, const struct open_options *options,
              struct error *err)
{
    char numbered[PATH_MAX];

    if (as == PUBLISH_NEWEST) {
        /* Two jobs that finish together both keep their runs. */
        do {
            if (move_aside(path, options, err) < 0)
                return -1;
            if (rename_to_free_name(from, path) == 0)
                return 0;
        } while (errno == EEXIST);
    } else if (rename_numbered(from, path, numbered) == 0) {
        tell(options, "merged the parts of an earlier launch into %s", numbered);
        return 0;
    }
    return error_set(err, "%s: cannot write: %s", path, strerror(errno));
}

int publish(const struct run *run, const char *path, const char *temporary_stem, mode_t mode,
            enum publish_as as, const struct open_options *options, struct error *err)
{
    char temporary[PATH_MAX];
    int fd = -1;

    errno = ENAMETOOLONG;
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX.tmp", temporary_stem) < (int)sizeof temporary)
        fd = mkostemps(temporary, 4, O_CLOEXEC);
    if (fd < 0)
        return error_set(err, "%s: cannot write: %s", path, strerror(errno));

    if (mode != 0600)
        fchmod(fd, mode); /* where that fails, the run stays private */
    int rc = file_write(run, fd, path, err);
    if (rc == 0 && fdatasync(fd) < 0)
        rc = error_set(err, "%s: cannot write: %s", path, strerror(errno));
    close(fd);
    if (rc == 0)
        rc = give_name(temporary, path, as, options, err);
    if (rc < 0)
        unlink(temporary);
    return rc;
}

int run_save(const struct run *run, const char *path, const struct open_options *options, struct error *err)
{
    return publish(run, path, path, 0600, PUBLISH_NEWEST, options, err);
}
