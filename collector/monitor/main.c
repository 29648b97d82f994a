/* rankscope-monitor: the process that watches one launch's ranks on one node. The first of them starts it. */
#include "collector/monitor/devices/nvml.h"
#include "collector/monitor/host/machine.h"
#include "collector/monitor/host/slurm.h"
#include "collector/monitor/node.h"
#include "collector/monitor/probes/process.h"
#include "collector/monitor/watcher.h"
#include "collector/monitor/writer.h"
#include "collector/shared/meeting.h"

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WATCHER_STACK_BYTES = 256 * 1024, WRITER_STACK_BYTES = 2 * 1024 * 1024 };

/* How long it waits for a first rank, and for a hung file system once the ranks are gone. */
enum { FIRST_RANK_MS = 1000, LAST_WRITE_S = 300 };

static bool was_started_by_a_rank(void)
{
    int listening = 0;
    socklen_t size = sizeof listening;

    return getsockopt(MONITOR_LISTENER, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening;
}

static void close_inherited(void)
{
    for (int fd = 0; fd < MONITOR_LISTENER; fd++)
        if (open("/dev/null", O_RDWR) < 0)
            _exit(1);
    fcntl(MONITOR_LISTENER, F_SETFD, FD_CLOEXEC);

    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files)) != NULL;) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > MONITOR_LISTENER && fd != dirfd(open_files))
            close(fd);
    }
    if (open_files)
        closedir(open_files);
}

/* Sheds what it inherited from one rank. All signals stay blocked: it ends when its ranks have. */
static void detach(void)
{
    struct cpu_mask every_cpu;
    struct rlimit files;

    close_inherited();
    memset(&every_cpu, 0xff, sizeof every_cpu);
    sched_setaffinity(0, sizeof every_cpu, (cpu_set_t *)&every_cpu); /* the kernel keeps to the cpuset */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }); /* it would pass for the program's core file */
    mallopt(M_ARENA_MAX, 1);
}

static bool start_thread(void *(*routine)(void *), void *argument, size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t id;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    bool started = pthread_create(&id, &attributes, routine, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* NULL unless the rank sent a block of the size that this build expects. */
static struct block *receive_block(int connection)
{
    struct stat status;
    int fd = meeting_receive(connection);
    void *block = fd >= 0 && fstat(fd, &status) == 0 && status.st_size == sizeof(struct block)
                      ? mmap(NULL, sizeof(struct block), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                      : MAP_FAILED;

    if (fd >= 0)
        close(fd);
    return block == MAP_FAILED ? NULL : block;
}

/* Returns whether a watcher has taken over the connection. */
static bool admit(int connection, int64_t pid)
{
    const bool is_first = !node_members();
    struct block *block = receive_block(connection);
    struct member *member = block ? malloc(sizeof *member) : NULL;

    if (!member)
        return false;
    if (is_first)
        process_start_clock(block->rank.uses_counter);
    member_init(member, block, pid, clock_now());
    member->connection = connection;
    process_open(member);
    if (!node_join(member)) {
        free(member);
        return false;
    }
    if (is_first && !start_thread(writer_run, member, WRITER_STACK_BYTES))
        _exit(1);
    if (start_thread(watcher_run, member, WATCHER_STACK_BYTES))
        return true;
    node_withdraw(member);
    return false;
}

static void accept_one(void)
{
    int64_t pid;
    int connection = meeting_accept(MONITOR_LISTENER, &pid);

    if (connection < 0)
        usleep(1000); /* without descriptors, do not spin on the waiting connection */
    else if (!admit(connection, pid))
        close(connection);
}

/* Returns when the writer has shut the listener down, or no rank came. */
static void serve(void)
{
    struct signalfd_siginfo signal;
    sigset_t termination;

    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    struct pollfd sources[] = { { .fd = MONITOR_LISTENER, .events = POLLIN },
                                { .fd = signalfd(-1, &termination, SFD_CLOEXEC), .events = POLLIN } };
    while (poll(sources, 2, node_members() ? -1 : FIRST_RANK_MS) != 0 && !(sources[0].revents & POLLHUP)) {
        if (sources[0].revents)
            accept_one();
        if (sources[1].revents && read(sources[1].fd, &signal, sizeof signal) > 0)
            node_note_termination();
    }
}

int main(int count, char **words)
{
    if (count == 2 && strcmp(words[1], NVML_ARGUMENT) == 0)
        return nvml_serve();
    if (!was_started_by_a_rank()) {
        fputs(MONITOR_NAME " " RANKSCOPE_VERSION " can run here. libcollect.so starts it by itself.\n",
              stderr);
        return 2;
    }
    detach();
    machine_prepare();
    node_start(slurm_node_count());
    serve();
    close(MONITOR_LISTENER);
    if (node_members())
        sleep(LAST_WRITE_S); /* the writer ends the process */
    _exit(1);
}
