/* The functions that the C library of a container may lack. */
#include "collector/rank/loader/resolve.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
#if __GLIBC_PREREQ(2, 33)
/* glibc exports these only since 2.33. On 64-bit Linux, the kernel fills the same struct. */
int stat(const char *restrict path, struct stat *restrict status)
{
    return (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
}

int fstat(int fd, struct stat *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}
#endif

/* musl has none. */
int on_exit(void (*handler)(int status, void *argument), void *argument)
{
    __typeof__(on_exit) *next = resolve_quietly(RTLD_NEXT, "on_exit");

    return next ? next(handler, argument) : -1;
}

/* glibc links a copy of pthread_atfork() into each caller, and that needs a function of glibc's own. */
__attribute__((weak)) int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void),
                                            void *library);

int pthread_atfork(void (*before)(void), void (*parent)(void), void (*child)(void))
{
    if (__register_atfork)
        return __register_atfork(before, parent, child, NULL); /* we are never unloaded */
    __typeof__(pthread_atfork) *next = resolve_quietly(RTLD_NEXT, "pthread_atfork");
    return next(before, parent, child);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
