#include "base/refresh.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

void refresh_directory(const char *directory)
{
    struct statx unused;

    statx(AT_FDCWD, directory, AT_STATX_FORCE_SYNC, STATX_MTIME, &unused);
}

void refresh_parent(const char *path)
{
    char copy[PATH_MAX];

    snprintf(copy, sizeof copy, "%s", path);
    refresh_directory(dirname(copy));
}
