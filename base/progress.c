#include "base/progress.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define QUIET_NS (NS_PER_S / 2)
#define ROWS_PER_LOOK 4096
#define INTERVAL_NS (NS_PER_S / 10)

static _Thread_local struct {
    bool is_on, is_shown;
    const char *doing;
    int64_t started_at, shown_at;
} line;

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void progress_start(void)
{
    const char *terminal = getenv("TERM");

    line.is_on = tcgetpgrp(STDERR_FILENO) == getpgrp() && !(terminal && strcmp(terminal, "dumb") == 0);
    line.started_at = now_ns();
}

void progress_show(const char *doing, size_t done, size_t total)
{
    const int64_t now = line.is_on ? now_ns() : 0;

    if (!line.is_on || now - line.started_at < QUIET_NS
        || (doing == line.doing && now - line.shown_at < INTERVAL_NS))
        return;
    if (total)
        fprintf(stderr, "rankscope: %s: %zu%%\033[K\r", doing, 100 * done / total);
    else
        fprintf(stderr, "rankscope: %s: %zu\033[K\r", doing, done);
    fflush(stderr);
    line.is_shown = true;
    line.doing = doing;
    line.shown_at = now;
}

void progress_clear(void)
{
    if (!line.is_shown)
        return;
    fputs("\033[K", stderr);
    fflush(stderr);
    line.is_shown = false;
}

struct row_progress progress_of_rows(FILE *out)
{
    struct stat status;

    return (struct row_progress){ .shows = line.is_on && fstat(fileno(out), &status) == 0
                                           && S_ISREG(status.st_mode) };
}

void progress_row(struct row_progress *progress)
{
    if (progress->shows && ++progress->rows % ROWS_PER_LOOK == 0)
        progress_show("writing rows", progress->rows, 0);
}
