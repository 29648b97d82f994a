/* glibc exports these only since 2.33. On 64-bit Linux, the kernel fills the same struct. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if __GLIBC_PREREQ(2, 33)
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int stat(const char *restrict path, struct stat *restrict status)
{
    return (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
}

int fstat(int fd, struct stat *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#endif
