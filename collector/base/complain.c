#include "collector/base/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

void complain(const char *format, ...)
{
    char line[1400];
    struct utsname host;
    va_list args;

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
