#include "collector/monitor/node.h"

#include <stdio.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed, written;
    struct member *members, *last_to_leave;
    struct schedule schedule;
    bool ending;
    unsigned writes_begun, writes_done;
    int64_t terminated_at;
    char note[NOTE_BYTES];
    bool has_spoken;
} node = { .lock = PTHREAD_MUTEX_INITIALIZER, .written = PTHREAD_COND_INITIALIZER, .terminated_at = UNKNOWN };

static void lock(void)
{
    pthread_mutex_lock(&node.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&node.lock);
}

static void unlock_changed(void)
{
    pthread_cond_signal(&node.changed);
    unlock();
}

void node_start(int64_t granted_nodes)
{
    pthread_condattr_t monotonic;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&node.changed, &monotonic);
    node.schedule =
        (struct schedule){ .started_ns = clock_ns(CLOCK_MONOTONIC), .granted_nodes = granted_nodes };
}

struct member *node_members(void)
{
    return ACQUIRE(node.members);
}

static void withdraw(struct member *member)
{
    if (!member->present)
        return;
    member->present = false;
    STORE(member->withdrawn, true);
    schedule_withdraw(&node.schedule);
}

bool node_join(struct member *member)
{
    lock();
    bool joins = !node.ending;
    if (joins) {
        /* A rank that got no verdict in time comes again with a new block. */
        for (struct member *other = node.members; other; other = other->next)
            if (other->pid == member->pid && other->placed_rank == UNKNOWN)
                withdraw(other);
        member->present = true;
        member->next = node.members;
        RELEASE(node.members, member);
        schedule_join(&node.schedule);
    }
    unlock_changed();
    return joins;
}

bool node_place(struct member *member)
{
    bool fits = member->row.rank != UNKNOWN;

    lock();
    for (const struct member *other = node.members; other && fits; other = other->next)
        fits = other->withdrawn || other->placed_rank == UNKNOWN
               || (other->placed_rank != member->row.rank && other->placed_world_size == member->world_size);
    if (fits) {
        member->placed_rank = member->row.rank;
        member->placed_world_size = member->world_size;
        schedule_place(&node.schedule, member->row.rank, member->world_size, clock_ns(CLOCK_MONOTONIC));
    } else {
        withdraw(member);
    }
    unlock_changed();
    return fits;
}

void node_finalize(struct member *member)
{
    lock();
    member->finalized = true;
    schedule_finalize(&node.schedule, clock_ns(CLOCK_MONOTONIC));
    unlock_changed();
}

void node_withdraw(struct member *member)
{
    lock();
    withdraw(member);
    unlock_changed();
}

bool node_leave(struct member *member)
{
    lock();
    if (member->present)
        schedule_leave(&node.schedule, member->finalized);
    member->present = false;

    struct member *heir = node.members;
    while (heir && !heir->present)
        heir = heir->next;
    if (heir && LOAD(member->block->answers.speaks))
        STORE(heir->block->answers.speaks, true);
    if (!heir) {
        node.last_to_leave = member;
        node.ending = true;
    }
    unlock_changed();
    return !heir;
}

void node_write_now(bool wait)
{
    lock();
    node.schedule.urgent = true;
    pthread_cond_signal(&node.changed);
    for (const unsigned next = node.writes_begun + 1; wait && node.writes_done < next;)
        pthread_cond_wait(&node.written, &node.lock);
    unlock();
}

void node_note_termination(void)
{
    if (node_terminated_at() == UNKNOWN)
        STORE(node.terminated_at, clock_ns(CLOCK_REALTIME));
    node_write_now(false);
}

int64_t node_terminated_at(void)
{
    return LOAD(node.terminated_at);
}

enum step node_next_step(struct schedule *schedule)
{
    enum step step;
    int64_t until_ns;

    lock();
    while ((step = schedule_next(&node.schedule, clock_ns(CLOCK_MONOTONIC), &until_ns)) == STEP_WAIT)
        pthread_cond_timedwait(&node.changed, &node.lock,
                               &(struct timespec){ until_ns / NS_PER_S, until_ns % NS_PER_S });
    node.ending = step != STEP_WRITE;
    node.writes_begun++;
    *schedule = node.schedule;
    unlock();
    return step;
}

void node_wrote(void)
{
    lock();
    node.writes_done = node.writes_begun;
    pthread_cond_broadcast(&node.written);
    unlock();
}

void node_set_note(const char *note)
{
    lock();
    snprintf(node.note, sizeof node.note, "%s", note ? note : "");
    unlock();
}

void node_pass_note(struct member *member)
{
    lock();
    if (node.note[0] && !node.has_spoken) {
        memcpy(member->block->answers.note, node.note, sizeof node.note);
        RELEASE(member->block->answers.has_note, true);
        node.has_spoken = true;
    }
    unlock();
}

void node_finish(void)
{
    if (node.last_to_leave)
        node_pass_note(node.last_to_leave);
    for (struct member *member = node_members(); member; member = member->next)
        RELEASE(member->block->answers.finished, true);
}
