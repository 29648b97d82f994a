/* Linked into the tarball's programs. These are all that the monitor uses of a glibc after 2.17, so with them
 * it also records in a container that is as old as CentOS 7. */
#include "collector/rank/old_glibc.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
void *reallocarray(void *items, size_t count, size_t size)
{
    size_t bytes;

    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(items, bytes);
    errno = ENOMEM;
    return NULL;
}

int memfd_create(const char *name, unsigned flags)
{
    return (int)syscall(SYS_memfd_create, name, flags);
}

int renameat2(int from_directory, const char *from, int to_directory, const char *to, unsigned flags)
{
    int rc = (int)syscall(SYS_renameat2, from_directory, from, to_directory, to, flags);

    if (rc < 0 && errno == ENOSYS)
        errno = EINVAL; /* as glibc's does, under a kernel before 3.15 */
    return rc;
}

int statx(int directory, const char *restrict path, int flags, unsigned mask, struct statx *restrict status)
{
    return (int)syscall(SYS_statx, directory, path, flags, mask, status);
}

/* The old one differs only in passing over links that lead nowhere. */
__attribute__((visibility("default"))) int old_glob(const char *pattern, int flags,
                                                    int (*on_error)(const char *, int), glob_t *found);
__asm__(".symver old_glob, glob64@" FIRST_GLIBC);

int glob(const char *restrict pattern, int flags, int (*on_error)(const char *, int), glob_t *restrict found)
{
    return old_glob(pattern, flags, on_error, found);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
