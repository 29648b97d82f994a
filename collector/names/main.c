/* rankscope-names: looks up addresses for the monitor, as monitor/code/naming.h describes. Each module is
 * read in a child, so that one which is damaged or huge costs only its own names. */
#include "collector/names/names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MODULE_LIMIT_S = 20, ANSWER_BYTES = PIPE_BUF };

size_t batch_first_from(const struct batch *batch, uint64_t address)
{
    size_t low = 0, high = batch->count;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (batch->requests[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A path that is too long keeps its end. */
static int put_field(char *to, const char *text, size_t most)
{
    const size_t whole = text ? strlen(text) : 0, length = whole < most ? whole : most;

    to[0] = '\t';
    for (size_t i = 0; i < length; i++) {
        const char letter = text[whole - length + i];

        to[1 + i] = (char)((unsigned char)letter < ' ' ? '?' : letter);
    }
    return 1 + (int)length;
}

/* A line is one write, so a child that dies leaves no half. With too many frames, the outermost replaces the
 * last that fits. */
void answer(const struct name_request *request, const struct frame *frames, size_t count)
{
    enum { FRAME_BYTES = MAX_NAME_BYTES + MAX_SOURCE_BYTES + 16 };
    char line[ANSWER_BYTES];
    int length = sprintf(line, "%u", request->id);

    for (size_t i = 0; i < count; i++) {
        if (length + 2 * FRAME_BYTES > ANSWER_BYTES)
            i = count - 1;
        length += put_field(line + length, frames[i].function, MAX_NAME_BYTES);
        length += put_field(line + length, frames[i].file, MAX_SOURCE_BYTES);
        length += sprintf(line + length, "\t%d", frames[i].file ? frames[i].line : 0);
    }
    line[length++] = '\n';
    if (write(STDOUT_FILENO, line, (size_t)length) < 0)
        _exit(1);
}

static void end_with_parent(pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || getppid() != parent)
        _exit(1);
}

typedef void reader(const struct module_files *files, const struct batch *batch);

static void read_in_child(const struct batch *batch, reader *read_module)
{
    const pid_t parent = getpid(), child = fork();
    struct module_files files;

    if (child == 0) {
        end_with_parent(parent);
        alarm(MODULE_LIMIT_S);
        if (module_files_open(&files, batch->requests->fd))
            read_module(&files, batch);
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        ;
}

static void read_each_module(const struct batch *all, reader *read_module)
{
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && all->requests[end].fd == all->requests[first].fd)
            end++;
        read_in_child(&(struct batch){ all->requests + first, all->symbols + first, end - first },
                      read_module);
    }
}

/* If the job runs out of memory, the kernel takes this process before any rank. */
static void keep_within(rlim_t memory_bytes)
{
    const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    sigset_t alarm_only;

    if (score >= 0) {
        (void)!write(score, "1000", 4);
        close(score);
    }
    setrlimit(RLIMIT_DATA, &(struct rlimit){ memory_bytes, memory_bytes });
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
}

int main(int argc, char **argv)
{
    struct stat input;

    if (argc < 2 || fstat(STDIN_FILENO, &input) < 0 || !S_ISREG(input.st_mode)) {
        fputs(NAMER_NAME " " RANKSCOPE_VERSION " can run here. The monitor starts it by itself.\n", stderr);
        return 2;
    }
    end_with_parent(getppid());
    keep_within(strtoull(argv[1], NULL, 10));
    elf_version(EV_CURRENT);

    struct batch all = { .count = (size_t)input.st_size / sizeof *all.requests };
    if (!all.count)
        return 0;
    all.requests = mmap(NULL, (size_t)input.st_size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    all.symbols = mmap(NULL, all.count * sizeof *all.symbols, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all.requests == MAP_FAILED || all.symbols == MAP_FAILED)
        return 1;
    /* Symbols are quick, so all of them come first. */
    read_each_module(&all, name_by_symbols);
    if (argc > 2 && strcmp(argv[2], NAMER_WITH_LINES) == 0)
        read_each_module(&all, name_by_debug_data);
    return 0;
}
