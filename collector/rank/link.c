#include "collector/rank/link.h"

#include "collector/rank/spawn.h"
#include "collector/shared/meeting.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CONNECT_MS = 1000, CONFIRM_MS = 1000, WITHDRAW_MS = 100, RING_AGAIN_MS = 1, STALL_LOOK_MS = 20 };
enum { REFUSED = -2 };
enum { MAX_ADDRESSES = 1024, MAX_MISSES = 200, MAX_ESCAPES = 3, MAX_REFUSALS = 50 };

static struct rank_record own_record;
static struct thread_table own_threads;
static bool started_monitor; /* the one last reached */

struct block *block;
struct rank_record *record = &own_record;
struct thread_table *threads = &own_threads;
pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;

/* The ranks of one monitor must agree on what a tick is, and on NVIDIA's GPUs: a monitor can ask only of
 * those that its first rank's cgroup allows, and Slurm may give each task a cgroup of its own. */
static uint64_t meeting_place(void)
{
    return record->identity.meeting_place + record->uses_counter + 2 * record->gpus.nvidia_files;
}

/* Returns its descriptor. Only the pages in use cost memory. */
static int new_block(struct block **fresh, struct error *err)
{
    struct rlimit file_size;

    /* Past the limit, growing even this file would kill the rank with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof **fresh) {
        error_set(err, "the limit on file size (ulimit -f) is below the %zu MiB of shared counters",
                  (sizeof **fresh >> 20) + 1);
        return -1;
    }
    int fd = (int)syscall(SYS_memfd_create, "rankscope", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, sizeof **fresh) < 0
        || (*fresh = mmap(NULL, sizeof **fresh, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED) {
        error_set(err, "cannot make shared memory: %s", strerror(errno));
        if (fd >= 0)
            close(fd);
        return -1;
    }
    madvise(*fresh, sizeof **fresh, MADV_DONTDUMP);
    return fd;
}

/* Connects before the monitor starts, so that it always finds a rank waiting. */
static int start_monitor(int listener, unsigned address, struct error *err)
{
    int connection = meeting_connect(meeting_place(), address, CONNECT_MS);

    if (connection < 0) {
        error_set(err, "cannot reach the monitor: %s", strerror(errno));
    } else if (spawn_monitor(listener, err) < 0) {
        close(connection);
        connection = -1;
    }
    close(listener);
    return connection;
}

/* Whoever binds the address starts the monitor. Losing that race is no failure. Returns REFUSED if the
 * addresses are held by others, or by a process that does not listen or accept. */
static int reach_at(unsigned *address, struct error *err)
{
    for (int misses = 0, skipped = 0; misses < MAX_MISSES && skipped < MAX_ADDRESSES;) {
        int fd = meeting_connect(meeting_place(), *address, CONNECT_MS);

        started_monitor = fd < 0;
        if (fd >= 0)
            return fd;
        if (errno == EPERM) {
            ++*address;
            skipped++;
            continue;
        }
        if (errno == ECONNREFUSED && (fd = meeting_listen(meeting_place(), *address)) >= 0)
            return start_monitor(fd, *address, err);
        if (errno == EAGAIN)
            break;
        if (errno != EADDRINUSE && errno != EINTR)
            return error_set(err, "cannot reach the monitor: %s", strerror(errno));
        misses++;
        poll(NULL, 0, 1); /* the winner may not be listening yet */
    }
    error_set(err, "cannot reach the monitor: %s", strerror(errno));
    return REFUSED;
}

/* Another user can work out a launch's addresses and take them first. The rank then gets a monitor of its
 * own, at an address that cannot be foreseen. */
static int reach_monitor(unsigned *address, struct error *err)
{
    int fd = reach_at(address, err);

    for (int escapes = 0; fd == REFUSED && escapes < MAX_ESCAPES; escapes++) {
        *address = (unsigned)clock_ns(CLOCK_MONOTONIC);
        fd = reach_at(address, err);
    }
    return fd;
}

static void move_to(struct rank_record *new_record, struct thread_table *new_threads, struct block *new_block)
{
    pthread_mutex_lock(&threads_lock);
    *new_record = *record;
    memcpy(new_threads, threads, (size_t)((char *)(threads->slots + threads->used) - (char *)threads));
    record = new_record;
    threads = new_threads;
    STORE(block, new_block);
    pthread_mutex_unlock(&threads_lock);
}

static bool ask(struct block *shared, int limit_ms)
{
    const int64_t deadline = clock_after_ms(limit_ms);
    const uint32_t ticket = __atomic_add_fetch(&shared->asked, 1, __ATOMIC_ACQ_REL);

    for (uint32_t seen; (int32_t)((seen = ACQUIRE(shared->answers.answered)) - ticket) < 0;) {
        if (lifeline_is_cut(&shared->answers.monitor_lives) || clock_ns(CLOCK_MONOTONIC) >= deadline)
            return false;
        lifeline_ring(&shared->rank_lives);
        futex_wait(&shared->answers.answered, seen, clock_after_ms(RING_AGAIN_MS));
    }
    return true;
}

/* Another thread may still be reading the old block, so only its meters are unmapped. */
static void withdraw(struct block *old)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE),
                 kept = (offsetof(struct block, meters) / page + 1) * page;

    RELEASE(old->rank.stage, STAGE_WITHDRAWN);
    if (ACQUIRE(old->answers.verdict) == VERDICT_WATCHED)
        ask(old, WITHDRAW_MS);
    lifeline_let_go(&old->rank_lives);
    munmap((char *)old + kept, sizeof *old - kept);
}

/* The monitor closes the connection once it has taken the block, and so does its death. */
static int await_verdict(int connection, struct error *err)
{
    struct pollfd closed = { .fd = connection, .events = POLLIN };
    const int64_t deadline = clock_after_ms(CONFIRM_MS);
    int ready;

    while ((ready = poll(&closed, 1, CONFIRM_MS / 10)) <= 0 && clock_ns(CLOCK_MONOTONIC) < deadline)
        ;
    if (ready <= 0 || ACQUIRE(block->answers.verdict) != VERDICT_NONE)
        return 0;
    error_set(err, "the monitor ended as it started; to see why, run %s", spawn_monitor_path());
    return REFUSED;
}

static int attach_once(unsigned *address, bool confirm, struct error *err)
{
    struct block *fresh = NULL, *old = block;
    int memory = new_block(&fresh, err), connection = memory < 0 ? -1 : reach_monitor(address, err), rc = -1;

    if (connection >= 0) {
        move_to(&fresh->rank, &fresh->threads, fresh);
        fresh->meters->entered = clock_ticks();
        fresh->meters->call = CALL_Init;
        fresh->answers.speaks = record->identity.local_rank <= 0;
        lifeline_hold(&fresh->rank_lives);
        meeting_send(connection, memory); /* a monitor that does not get it gives no verdict */
        if (old)
            withdraw(old);
        rc = confirm ? await_verdict(connection, err) : 0;
        close(connection);
    } else if (memory >= 0) {
        munmap(fresh, sizeof *fresh);
    }
    if (memory >= 0)
        close(memory);
    return rc;
}

/* A monitor whose other ranks have all gone is ending, and turns a newcomer away until its address is free.
 */
int link_attach(unsigned *address, bool confirm, struct error *err)
{
    int rc;

    for (int refusals = 0;
         (rc = attach_once(address, confirm, err)) == REFUSED && !started_monitor && refusals < MAX_REFUSALS;
         refusals++)
        poll(NULL, 0, 2);
    return rc < 0 ? -1 : 0;
}

void link_withdraw(void)
{
    struct block *old = block;

    if (!old)
        return;
    move_to(&own_record, &own_threads, NULL);
    withdraw(old);
}

bool link_ask(int limit_ms)
{
    struct block *shared = LOAD(block);

    /* A monitor that let one request time out is not waited for again until it has caught up. */
    static uint32_t overdue;
    if (!shared || (int32_t)(ACQUIRE(shared->answers.answered) - LOAD(overdue)) < 0)
        limit_ms = 0;
    if (shared && ask(shared, limit_ms))
        return true;
    if (shared && limit_ms)
        STORE(overdue, LOAD(shared->asked));
    return false;
}

bool link_await_end(int limit_ms)
{
    struct lifeline *monitor = &block->answers.monitor_lives;
    const int64_t deadline = clock_after_ms(limit_ms);

    while (!lifeline_is_cut(monitor) && !LOAD(block->answers.stalled) && clock_ns(CLOCK_MONOTONIC) < deadline)
        lifeline_wait(monitor, clock_after_ms(STALL_LOOK_MS));
    return lifeline_is_cut(monitor);
}

/* The child may have been forked inside a wrapper, which will go on writing to its meter. */
void link_forget(void)
{
    if (block)
        (void)!mmap(block, sizeof *block, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    threads_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memset(&own_threads, 0, offsetof(struct thread_table, slots));
    block = NULL;
    record = &own_record;
    threads = &own_threads;
}
