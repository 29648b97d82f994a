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

char *run_numbered_name(const char *path, int number, char numbered[PATH_MAX])
{
    size_t length = strlen(path);
    int stem = (int)(length > 3 && strcmp(path + length - 3, ".db") == 0 ? length - 3 : length);

    if (snprintf(numbered, PATH_MAX, "%.*s.%d%s", stem, path, number, path + stem) >= PATH_MAX)
        numbered[0] = '\0'; /* no file has this name, or can get it */
    return numbered;
}

/* Renames `from` to the first free numbered name of `path`, which an empty file reserves meanwhile. */
static int rename_numbered(const char *from, const char *path, char numbered[PATH_MAX])
{
    int fd = -1;

    for (int number = 1; fd < 0; number++) {
        fd = open(run_numbered_name(path, number, numbered), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0 && errno != EEXIST)
            return -1;
    }
    close(fd);
    if (rename(from, numbered) == 0)
        return 0;
    int cause = errno;
    unlink(numbered);
    errno = cause;
    return -1;
}

int move_aside(const char *path, const struct open_options *options, struct error *err)
{
    char numbered[PATH_MAX];
    struct stat status;

    refresh_parent(path);
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : error_set(err, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return error_set(err, "%s: exists, and is not a regular file", path);
    if (rename_numbered(path, path, numbered) < 0)
        return errno == ENOENT ? 0 : error_set(err, "%s: cannot move it aside: %s", path, strerror(errno));
    tell(options, "moved the earlier %s to %s", path, numbered);
    return 0;
}

/* link() refuses to overwrite, so two jobs that finish together both keep their runs. */
static int take_name(const char *temporary, const char *path, const struct open_options *options,
                     struct error *err)
{
    do {
        if (move_aside(path, options, err) < 0)
            return -1;
        if (link(temporary, path) == 0) {
            unlink(temporary);
            return 0;
        }
    } while (errno == EEXIST);
    /* Some file systems have no hard links. */
    return rename(temporary, path) == 0 ? 0 : error_set(err, "%s: cannot write: %s", path, strerror(errno));
}

static int give_name(const char *temporary, const char *path, enum publish_as as,
                     const struct open_options *options, struct error *err)
{
    char numbered[PATH_MAX];

    if (as == PUBLISH_NEWEST)
        return take_name(temporary, path, options, err);
    if ((as == PUBLISH_NUMBERED ? rename_numbered(temporary, path, numbered) : rename(temporary, path)) < 0)
        return error_set(err, "%s: cannot write: %s", path, strerror(errno));
    if (as == PUBLISH_NUMBERED)
        tell(options, "merged the parts of an earlier launch into %s", numbered);
    return 0;
}

int publish(const struct run *run, const char *path, const char *temporary_stem, enum publish_as as,
            const struct open_options *options, struct error *err)
{
    char temporary[PATH_MAX];
    int fd = -1;

    errno = ENAMETOOLONG;
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX.tmp", temporary_stem) < (int)sizeof temporary)
        fd = mkostemps(temporary, 4, O_CLOEXEC);
    if (fd < 0)
        return error_set(err, "%s: cannot write: %s", path, strerror(errno));

    int rc = file_write(run, temporary, err);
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
    return publish(run, path, path, PUBLISH_NEWEST, options, err);
}
