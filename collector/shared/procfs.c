#include "collector/shared/procfs.h"

#include "base/numbers.h"
#include "collector/shared/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t read_text(const char *path, char *text, size_t size)
{
    return read_text_at(AT_FDCWD, path, text, size);
}

size_t read_text_at(int directory, const char *path, char *text, size_t size)
{
    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    ssize_t got;

    while (fd >= 0 && length + 1 < size && (got = read(fd, text + length, size - 1 - length)) > 0)
        length += (size_t)got;
    if (fd >= 0)
        close(fd);
    text[length] = '\0';
    return length;
}

size_t read_process_file(int64_t pid, const char *name, char *text, size_t size)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%lld/%s", (long long)pid, name);
    return read_text(path, text, size);
}

int64_t labelled_number(const char *text, const char *label)
{
    size_t length = strlen(label);

    for (const char *at = text; (at = strstr(at, label)) != NULL; at += length) {
        if (at != text && at[-1] != '\n')
            continue;
        at += length + strspn(at + length, " \t:");
        return *at >= '0' && *at <= '9' ? strtoll(at, NULL, 10) : UNKNOWN;
    }
    return UNKNOWN;
}

int64_t stat_number(const char *stat, enum stat_field field)
{
    const char *at = strrchr(stat, ')'); /* the name, field 2, may hold anything */

    for (unsigned number = 2; number < field && at; number++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : UNKNOWN;
}

int64_t stat_cpu_ns(const char *stat, enum stat_field user_ticks)
{
    int64_t user = stat_number(stat, user_ticks), system = stat_number(stat, user_ticks + 1);

    return user < 0 || system < 0 ? UNKNOWN : (user + system) * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

void stat_name(const char *stat, char name[16])
{
    const char *open = strchr(stat, '('), *close = strrchr(stat, ')');

    if (open && close)
        snprintf(name, 16, "%.*s", (int)(close - open - 1), open + 1);
}

int64_t stat_started_ns(const char *stat)
{
    int64_t ticks = stat_number(stat, STAT_START_TICKS), now = clock_ns(CLOCK_MONOTONIC);
    int64_t age = clock_ns(CLOCK_BOOTTIME) - ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));

    return ticks == UNKNOWN || age < 0 ? now : now - age;
}

int64_t find_ancestor(int64_t pid, const char *const *prefixes)
{
    char stat[1024], name[16] = "";

    for (int depth = 0; depth < 32 && pid > 0 && read_process_file(pid, "stat", stat, sizeof stat); depth++) {
        stat_name(stat, name);
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            if (strncmp(name, *prefix, strlen(*prefix)) == 0)
                return pid;
        pid = stat_number(stat, STAT_PARENT);
    }
    return UNKNOWN;
}
