#include "collector/rank/complain.h"

#include "base/pattern.h"

#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { FULL_PIPE_MS = 500 };

static struct stat original;

bool is_switched_on(const char *variable)
{
    static const char *const off[] = { "", "0", "no", "off", "false" };
    const char *value = getenv(variable);

    for (size_t i = 0; value && i < sizeof off / sizeof *off; i++)
        if (strcasecmp(value, off[i]) == 0)
            return false;
    return value;
}

/* At a site the user has not asked for us, unless through `rankscope run`. */
static bool is_unwelcome(void)
{
    return is_switched_on("RANKSCOPE_DISABLE")
           || (is_site_mode(getenv("RANKSCOPE_OUTPUT"), getenv("RANKSCOPE_MIN_SECONDS"))
               && !is_switched_on("RANKSCOPE_VERBOSE") && !getenv("RANKSCOPE_RECEIPT"));
}

void complain_prepare(void)
{
    if (!is_unwelcome()) /* otherwise no stream will match */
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
