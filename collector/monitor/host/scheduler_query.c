#include "collector/monitor/host/scheduler_query.h"

#include "collector/shared/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUERY_LIMIT_NS (2 * NS_PER_S)

int64_t positive_count(const char *text, char **end)
{
    int64_t value = text ? strtoll(text, end, 10) : 0;
    return value > 0 && value <= INT32_MAX ? value : UNKNOWN;
}

bool names_host(const char *name, size_t length, const char *host)
{
    const size_t first = strcspn(host, ".");

    return length >= first && strncasecmp(name, host, first) == 0 && (length == first || name[first] == '.');
}

/* Returns the answer's length, or 0 if it did not end in time. */
static size_t read_in_time(int from, char *answer, size_t room)
{
    const int64_t deadline = clock_ns(CLOCK_MONOTONIC) + QUERY_LIMIT_NS;
    size_t length = 0;

    for (ssize_t got = 1; got > 0 && length < room; length += (size_t)got) {
        const int64_t left_ms = (deadline - clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS;

        if (left_ms <= 0 || poll(&(struct pollfd){ .fd = from, .events = POLLIN }, 1, (int)left_ms) != 1
            || (got = read(from, answer + length, room - length)) < 0)
            return 0;
    }
    return length;
}

void scheduler_query(char *const *words, char *answer, size_t size)
{
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;

    answer[0] = '\0';
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool started = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (started) {
        answer[read_in_time(ends[0], answer, size - 1)] = '\0';
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
}
