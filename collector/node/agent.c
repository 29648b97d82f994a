#include "collector/node/agent.h"

#include "collector/base/gate.h"
#include "collector/node/wire.h"
#include "collector/node/writer.h"
#include "collector/rank.h"
#include "collector/threads/create.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { JOIN_LIMIT_MS = 2000, REPLY_LIMIT_MS = 8000, STOP_LIMIT_S = 2, RETRY_MS = 500 };
enum { MOST_ADDRESSES = 1024, MOST_MISSES = 200 };

static struct agent {
    struct own_thread thread;
    struct gate asked, answered;
    enum { KEEP_ON, STOP, STOP_AND_LEAVE } order;
    bool dismissed;   /* nothing more is to be sent */
    unsigned address; /* at the meeting place */
    struct greeting state;
    int64_t due_ns;
} agent;

/* Returns 0 or an errno. */
static int exchange(const struct snapshot *snapshot, struct reply *reply)
{
    int fd = wire_connect(rank.identity.meeting_place, agent.address, REPLY_LIMIT_MS);

    if (fd < 0)
        return errno;
    bool answered = wire_send(fd, &agent.state, sizeof agent.state) && wire_send(fd, snapshot, snapshot->size)
                    && wire_receive(fd, reply, sizeof *reply);
    int cause = answered ? 0 : errno;
    close(fd);
    return cause;
}

/* Whoever binds the address is the node's writer. Losing that race is no failure. */
static int take_over(void)
{
    int listener = wire_listen(rank.identity.meeting_place, agent.address);

    if (listener >= 0)
        return writer_start(listener, &rank.identity, agent.state);
    if (errno != EADDRINUSE)
        return errno;
    usleep(1000); /* the winner may not be listening yet */
    return 0;
}

static void deliver(const struct snapshot *snapshot)
{
    struct reply reply = { 0 };
    int cause = 0;

    agent.due_ns = clock_after_ms(RETRY_MS);
    for (int misses = 0; misses < MOST_MISSES && agent.address < MOST_ADDRESSES;) {
        cause = exchange(snapshot, &reply);
        if (!cause && reply.verdict != REPLY_FOREIGN) {
            agent.state = reply.state;
            agent.due_ns = clock_ns(CLOCK_MONOTONIC) + reply.due_in_ns;
            STORE(agent.dismissed,
                  reply.verdict == REPLY_STOP || snapshot->process.ending == ENDING_FINALIZED);
            return;
        }
        if (snapshot->purpose == SNAPSHOT_LEAVE)
            return;
        if (!cause || cause == EPERM) {
            agent.address++;
            continue;
        }
        if (cause == ECONNREFUSED ? (cause = take_over()) != 0
                                  : cause != ECONNRESET && cause != EPIPE && cause != EINTR)
            break;
        misses++;
    }
    /* A writer that is slow, or a moment without descriptors, may pass. Later snapshots try again. */
    if (snapshot->purpose == SNAPSHOT_JOIN && cause && cause != EAGAIN) {
        complain("cannot reach the node's other ranks (%s); this rank is not recorded", strerror(cause));
        STORE(agent.dismissed, true);
    }
}

static void *run(void *unused)
{
    uint32_t served = 1;

    deliver(rank_snapshot(SNAPSHOT_JOIN));
    gate_set(&agent.answered, served);
    while (!agent.dismissed) {
        int64_t tick_ns = rank_tick();
        bool woken = gate_wait(&agent.asked, served + 1, tick_ns < agent.due_ns ? tick_ns : agent.due_ns);

        served = ACQUIRE(agent.asked.value);
        if (LOAD(agent.order) != KEEP_ON) {
            if (LOAD(agent.order) == STOP_AND_LEAVE)
                deliver(rank_snapshot(SNAPSHOT_LEAVE));
            break;
        }
        if (woken || served != agent.answered.value || clock_ns(CLOCK_MONOTONIC) >= agent.due_ns) {
            deliver(rank_snapshot(SNAPSHOT_STATE));
            gate_set(&agent.answered, served);
        }
    }
    gate_set(&agent.answered, UINT32_MAX);
    return unused;
}

bool agent_start(void)
{
    agent = (struct agent){ .asked = { 1 } };
    int rc = own_thread_start(&agent.thread, run);
    if (rc != 0) {
        complain("cannot start a thread (%s); this rank is not recorded", strerror(rc));
        return false;
    }
    gate_wait(&agent.answered, 1, clock_after_ms(JOIN_LIMIT_MS));
    return !LOAD(agent.dismissed);
}

void agent_report(int limit_ms)
{
    uint32_t ticket = gate_raise(&agent.asked);

    if (limit_ms)
        gate_wait(&agent.answered, ticket, clock_after_ms(limit_ms));
}

bool agent_stop(bool leave)
{
    STORE(agent.order, leave ? STOP_AND_LEAVE : STOP);
    gate_raise(&agent.asked);
    return own_thread_join(&agent.thread, STOP_LIMIT_S);
}
