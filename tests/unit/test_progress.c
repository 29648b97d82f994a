/* Slow work shows a line on a terminal, and nowhere else. */
#include "base/progress.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void work_slowly(void)
{
    static char buffer[BUFSIZ];

    setvbuf(stderr, buffer, _IOLBF, sizeof buffer); /* as main() has it */
    progress_start();
    usleep(550000);
    progress_show("reading", 1, 4);
    progress_show("writing", 7, 0);
    progress_clear();
    progress_clear();
    _exit(0);
}

/* A terminal that a session's leader opens becomes its own. */
static pid_t start_on_terminal(int *from, const char *kind)
{
    *from = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE(*from >= 0 && grantpt(*from) == 0 && unlockpt(*from) == 0);
    const pid_t child = fork();

    if (child == 0 && setsid() > 0 && setenv("TERM", kind, 1) == 0
        && dup2(open(ptsname(*from), O_RDWR), STDERR_FILENO) >= 0)
        work_slowly();
    REQUIRE(child > 0);
    return child;
}

static pid_t start_on_pipe(int *from)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0);
    const pid_t child = fork();

    if (child == 0 && dup2(ends[1], STDERR_FILENO) >= 0)
        work_slowly();
    REQUIRE(child > 0);
    close(ends[1]);
    *from = ends[0];
    return child;
}

static void check_output(const char *row, pid_t child, int from, const char *want)
{
    char text[256] = "";
    int status;

    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    for (ssize_t length = 0, more; (more = read(from, text + length, sizeof text - 1 - (size_t)length)) > 0;)
        length += more;
    CHECK_TEXT(row, text, want);
    close(from);
}

static void test_only_a_terminal_gets_the_line(void)
{
    int terminal, dumb, piped;
    const pid_t children[] = { start_on_terminal(&terminal, "xterm"), start_on_terminal(&dumb, "dumb"),
                               start_on_pipe(&piped) };

    check_output("a terminal", children[0], terminal,
                 "rankscope: reading: 25%\033[K\rrankscope: writing: 7\033[K\r\033[K");
    check_output("one that cannot erase", children[1], dumb, "");
    check_output("a pipe", children[2], piped, "");
}

UNIT_MAIN(TEST(test_only_a_terminal_gets_the_line))
