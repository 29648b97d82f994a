#include "collector/rank/complain.h"

#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { FULL_PIPE_MS = 500 };

static struct stat original;

void complain_prepare(void)
{
    fstat(STDERR_FILENO, &original);
}

/* Writing to a pipe that nobody reads would block the rank, or kill it with SIGPIPE. */
static bool is_safe_to_write(void)
{
    struct pollfd out = { .fd = STDERR_FILENO, .events = POLLOUT };
    struct stat now;

    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == original.st_dev && now.st_ino == original.st_ino
           && poll(&out, 1, FULL_PIPE_MS) == 1 && out.revents == POLLOUT;
}

void complain(const char *format, ...)
{
    static bool spoken;
    char line[1400];
    struct utsname host;
    va_list args;

    if (__atomic_exchange_n(&spoken, true, __ATOMIC_RELAXED) || !is_safe_to_write())
        return;
    uname(&host);
    size_t length = (size_t)snprintf(line, sizeof line, "rankscope: %s: ", host.nodename);
    va_start(args, format);
    vsnprintf(line + length, sizeof line - length - 1, format, args);
    va_end(args);
    for (length = 0; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length++] = '\n';
    ssize_t written = write(STDERR_FILENO, line, length);
    (void)written; /* there is nowhere else to say it */
}
