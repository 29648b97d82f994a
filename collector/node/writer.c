#include "collector/node/writer.h"

#include "collector/base/clock.h"
#include "collector/base/module.h"
#include "collector/base/procfs.h"
#include "collector/memory.h"
#include "collector/node/pace.h"
#include "collector/threads/create.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* How long a write waits for a rank that has not reported: it may be dead. */
#define GATHER_NS (100 * NS_PER_MS)
#define NEVER INT64_MAX
enum { MOST_WAITING = 32, STOP_LIMIT_S = 30 };

static const struct recorder_module *module;
static struct error module_failure;

static struct writer {
    struct own_thread thread;
    int listener, wake;
    enum writer_end end;
    const struct identity *identity;
    struct recorder *recorder; /* NULL if the node cannot be recorded */
    struct greeting state;
    struct members members;

    int64_t due_ns, interval_ns; /* when the ranks report next, and how long after the last time */
    int64_t write_by_ns;         /* NEVER when the part is up to date */
    int64_t quiet_until_ns;      /* 0 until the first snapshot that is worth writing */
    unsigned writes;
    int waiting[MOST_WAITING]; /* ranks that may die as soon as they are answered */
    size_t waiting_count;
} writer = { .listener = -1, .wake = -1 };

static void complain_once(const char *text, const char *consequence)
{
    if (!writer.state.complained)
        complain("%s; %s", text, consequence);
    writer.state.complained = true;
}

static void close_socket(int *fd)
{
    int closing = __atomic_exchange_n(fd, -1, __ATOMIC_RELAXED);

    if (closing >= 0)
        close(closing);
}

static void answer(int fd, unsigned verdict)
{
    struct reply reply = { verdict, writer.due_ns - clock_ns(CLOCK_MONOTONIC), writer.state };

    wire_send(fd, &reply, sizeof reply);
    close(fd);
}

static void note_own_writing(void)
{
    static _Thread_local int64_t noted;
    char text[512];

    read_text("/proc/thread-self/io", text, sizeof text);
    int64_t written = labelled_number(text, "write_bytes:");
    if (written > noted) {
        __atomic_add_fetch(&own_written_bytes, written - noted, __ATOMIC_RELAXED);
        noted = written;
    }
}

static void write_part(bool last)
{
    /* The first write must be quick, and the last is about to be merged and synced. */
    struct part_order order = { writer.interval_ns, last ? members_finalized(&writer.members) : 0,
                                !last && writer.writes > 0 && !writer.waiting_count };
    struct error err;

    if (last)
        close_socket(&writer.listener); /* a later launch with this key needs a writer of its own */
    if (module->write(writer.recorder, &writer.members, &order, &err) < 0)
        complain_once(err.text, "the job goes on, but may not be recorded");
    writer.writes++;
    writer.write_by_ns = NEVER;
    note_own_writing();
    for (size_t i = 0; i < writer.members.count; i++)
        writer.members.items[i].fresh = false;
    while (writer.waiting_count)
        answer(writer.waiting[--writer.waiting_count], REPLY_TAKEN);
}

/* No rank tells how many nodes there are, so all are taken to be as full as this one. */
static void pace(const struct snapshot *snapshot, int64_t now)
{
    const struct process *p = &snapshot->process;

    if (!writer.quiet_until_ns && snapshot->purpose == SNAPSHOT_STATE && p->rank != UNKNOWN) {
        writer.quiet_until_ns = now;
        if (!writer.state.nodes) {
            writer.state.nodes = module->count_nodes(snapshot->world_size, writer.members.count);
            writer.quiet_until_ns += pace_first_delay_ns(p->rank, snapshot->world_size, writer.state.nodes);
        }
        writer.due_ns = 0;
    }
    if (now + GATHER_NS < writer.due_ns)
        return;
    writer.interval_ns =
        pace_interval_ns(p->init_end_ns == UNKNOWN ? 0 : process_window_ns(p), writer.state.nodes);
    writer.due_ns = (now > writer.quiet_until_ns ? now : writer.quiet_until_ns) + writer.interval_ns;
}

static void plan_write(enum ending ending, int64_t now)
{
    /* A rank that has finished can wait for the others' next round; the last to finish is never kept waiting.
     */
    int64_t at = ending == ENDING_FINALIZED           ? writer.due_ns + GATHER_NS
                 : members_all_heard(&writer.members) ? now
                                                      : now + GATHER_NS;

    if (at < writer.quiet_until_ns)
        at = writer.quiet_until_ns;
    if (at < writer.write_by_ns)
        writer.write_by_ns = at;
}

static void hear(int fd, int64_t pid)
{
    struct greeting greeting;
    struct snapshot *snapshot = wire_receive(fd, &greeting, sizeof greeting) ? members_receive(fd) : NULL;

    if (!snapshot) {
        close(fd);
        return;
    }
    const struct snapshot head = *snapshot;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!members_update(&writer.members, snapshot, pid) || !writer.recorder) {
        answer(fd, writer.recorder ? REPLY_FOREIGN : REPLY_STOP);
        return;
    }
    pace(&head, now);
    if (head.purpose == SNAPSHOT_STATE)
        plan_write(head.process.ending, now);

    bool dying = head.process.ending == ENDING_ABORTED || head.process.ending == ENDING_EXITED;
    bool all_done = writer.members.count && members_finalized(&writer.members) == writer.members.count;
    if (dying || all_done)
        writer.waiting[writer.waiting_count++] = fd;
    else
        answer(fd, REPLY_TAKEN);
    if (all_done || writer.waiting_count == MOST_WAITING)
        write_part(all_done);
}

static void accept_one(void)
{
    int64_t pid;
    int fd = wire_accept(writer.listener, &pid);

    if (fd >= 0)
        hear(fd, pid);
    else if (errno != EAGAIN && errno != EPERM && errno != ECONNABORTED)
        usleep(GATHER_NS / 1000); /* out of descriptors: do not spin on the waiting connection */
}

/* Returns when told to stop. */
static void serve(void)
{
    for (;;) {
        struct pollfd fds[] = { { .fd = writer.listener, .events = POLLIN },
                                { .fd = writer.wake, .events = POLLIN } };
        int64_t left = writer.waiting_count ? 0 : writer.write_by_ns - clock_ns(CLOCK_MONOTONIC);

        poll(fds, 2, left <= 0 ? 0 : left > 3600 * NS_PER_S ? -1 : (int)(left / NS_PER_MS) + 1);
        if (fds[0].revents & POLLNVAL || fds[1].revents & POLLNVAL) { /* the program closed them */
            writer.listener = writer.wake = -1;
            return;
        }
        if (fds[1].revents)
            return;
        if (fds[0].revents)
            accept_one();
        if (writer.waiting_count ? !fds[0].revents : clock_ns(CLOCK_MONOTONIC) >= writer.write_by_ns)
            write_part(false);
    }
}

static void *run(void *unused)
{
    struct error err;

    writer.recorder = module ? module->open(writer.identity, &err) : NULL;
    if (!writer.recorder) {
        complain_once(module ? err.text : module_failure.text, "the job goes on unrecorded");
    } else {
        /* The first ranks are answered before the recorder's slow start, which runs beside MPI_Init. */
        struct pollfd first = { .fd = writer.listener, .events = POLLIN };
        while (poll(&first, 1, writer.members.count ? 0 : (int)(GATHER_NS / NS_PER_MS)) > 0 && !writer.writes)
            accept_one();
        module->warm_up(writer.recorder);
    }
    serve();
    close_socket(&writer.listener);

    if (module && writer.recorder) {
        enum writer_end end = ACQUIRE(writer.end);
        if (end == WRITER_MERGE && writer.write_by_ns != NEVER)
            write_part(true);
        if (module->close(writer.recorder, end, &err) < 0)
            complain_once(err.text, "the job is not affected");
    }
    members_free(&writer.members);
    return unused;
}

int writer_start(int listener, const struct identity *identity, struct greeting inherited)
{
    if (!own_thread_join(&writer.thread, 0)) {
        close(listener);
        return EBUSY;
    }
    if (!module)
        module = module_load("recorder", &module_failure);
    writer = (struct writer){ .listener = listener,
                              .wake = eventfd(0, EFD_CLOEXEC),
                              .identity = identity,
                              .state = inherited,
                              .write_by_ns = NEVER };
    int rc = writer.wake < 0 ? errno : own_thread_start(&writer.thread, run);
    if (rc != 0)
        writer_forget();
    return rc;
}

bool writer_is_here(void)
{
    return writer.thread.running;
}

bool writer_stop(enum writer_end how)
{
    if (!writer.thread.running)
        return true;
    RELEASE(writer.end, how);
    eventfd_write(writer.wake, 1);
    if (!own_thread_join(&writer.thread, STOP_LIMIT_S)) {
        complain("writing %s takes too long; not waiting for it", writer.identity->output);
        return false;
    }
    close_socket(&writer.wake);
    return true;
}

void writer_forget(void)
{
    close_socket(&writer.listener);
    close_socket(&writer.wake);
    writer.thread.running = false;
}
