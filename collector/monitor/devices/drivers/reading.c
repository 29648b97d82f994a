/* What all readings share, and the monitor's side of nvml.c. */
#include "collector/monitor/devices/drivers/reading.h"

#include "collector/monitor/devices/nvml.h"
#include "collector/monitor/member.h"

#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NOT_STARTED = -1, FAILED = -2 };

static int reader = NOT_STARTED; /* the socket to the child */

void reading_clear(struct gpu_reading *reading)
{
    memset(reading, 0, sizeof *reading);
    reading->busy_percent = reading->memory_bytes = reading->used_bytes = UNKNOWN;
    reading->energy_mj = reading->power_mw = reading->partitioned = UNKNOWN;
}

void reading_explain(struct gpu_reading *reading, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!reading->reason[0])
        vsnprintf(reading->reason, sizeof reading->reason, format, arguments);
    va_end(arguments);
}

/* A process that both computes and draws is in two lists, each time with all of its memory. */
void reading_add_user(struct gpu_reading *reading, int64_t pid, int64_t bytes)
{
    size_t at = 0;

    while (at < reading->user_count && reading->users[at].pid != pid)
        at++;
    if (at == MAX_GPU_USERS)
        reading->lists_users = false;
    else if (at == reading->user_count)
        reading->users[reading->user_count++] = (struct gpu_user){ pid, bytes };
}

static int start_reader(void)
{
    char path[PATH_MAX] = "", *words[] = { path, NVML_ARGUMENT, NULL };
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t pid;

    if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0
        || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return FAILED;
    posix_spawn_file_actions_init(&actions);
    const bool started = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) == 0
                         && posix_spawn(&pid, path, &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started ? ends[0] : FAILED;
}

void nvml_ask(const struct gpu_device *gpu, struct gpu_reading *reading)
{
    if (reader == NOT_STARTED)
        STORE(reader, start_reader());
    if (send(reader, gpu->row.address, strlen(gpu->row.address), MSG_NOSIGNAL) > 0
        && recv(reader, reading, sizeof *reading, 0) == sizeof *reading)
        return;
    reading_clear(reading);
    reading_explain(reading, reader == FAILED ? "no process could be started to read NVML" : "NVML crashed");
}

void nvml_hang_up(void)
{
    shutdown(LOAD(reader), SHUT_RDWR);
}
