/* Bringing the list of threads into line with the table in the rank's block. */
#include "collector/monitor/member.h"

#include <stdlib.h>

enum { MAX_SEEN_THREADS = MAX_THREAD_SLOTS + 1024 };

struct seen_thread *threads_add(struct thread_list *list, int64_t tid)
{
    if (list->count == list->room) {
        size_t room = list->room ? 2 * list->room : 4;
        struct seen_thread *items =
            room > MAX_SEEN_THREADS ? NULL : reallocarray(list->items, room, sizeof *items);
        if (!items)
            return NULL;
        list->items = items;
        list->room = room;
    }
    struct seen_thread *thread = &list->items[list->count++];
    *thread = (struct seen_thread){ .tid = tid,
                                    .folded = 1,
                                    .slot = -1,
                                    .role = ROLE_OTHER,
                                    .ended_ns = UNKNOWN,
                                    .usage = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
                                    .counter_set = -1 };
    for (size_t i = 0; i < MAX_EVENTS; i++)
        thread->counts[i] = UNKNOWN;
    return thread;
}

static bool holds_a_thread(uint32_t state)
{
    return state >= SLOT_LIVING && state <= SLOT_ENDED;
}

static void take_summary(const struct member *member, struct seen_thread *thread,
                         const struct thread_summary *from)
{
    thread->usage.cpu_ns = if_within(from->cpu_ns, RUN_MAX_NS);
    thread->usage.voluntary_switches = if_within(from->voluntary_switches, RUN_MAX_AMOUNT);
    thread->usage.forced_switches = if_within(from->forced_switches, RUN_MAX_AMOUNT);
    thread->seen_ns = thread->ended_ns = within(from->ended_ns, thread->started_ns, member->seen.ns);
    thread->mpi_ticks = from->mpi_ticks;
    thread->omp_ticks = from->omp_ticks;
    thread->in_team = from->in_team;
    thread->affinity = from->affinity;
    cpu_mask_add(&thread->seen, &from->seen);
}

static void read_slot(const struct member *member, struct seen_thread *thread, const struct thread_slot *slot)
{
    const uint32_t state = ACQUIRE(slot->state), role = slot->role, number = LOAD(slot->meter);
    const struct meter *meter = number && number <= MAX_METERS ? &member->block->meters[number - 1] : NULL;
    const uint64_t now = member_window_end(member).ticks;

    thread->role = role < ROLE_COUNT ? role : ROLE_OTHER;
    thread->meter = meter ? number : 0;
    if (state == SLOT_LIVING) {
        thread->in_team = LOAD(slot->summary.in_team);
        thread->mpi_ticks = meter ? stopwatch_read(&meter->mpi, now) : 0;
        thread->omp_ticks = stopwatch_read(&slot->omp_work, meter_useful_clock(meter, now));
        cpu_mask_add(&thread->seen, &slot->summary.seen);
    } else if (thread->ended_ns == UNKNOWN) {
        take_summary(member, thread, &slot->summary);
        copy_untrusted(thread->name, slot->name, sizeof thread->name);
        thread->needs_last_look = true;
    }
}

/* A thread that was found in /proc may announce itself later, and keeps what is known of it. */
static struct seen_thread *enter(struct member *member, const struct thread_slot *slot, int index)
{
    struct thread_list *list = &member->threads;
    const int64_t tid = if_within(slot->tid, INT32_MAX);
    struct seen_thread *thread = list->items;

    while (thread < list->items + list->count
           && (thread->slot >= 0 || thread->tid != tid || thread->ended_ns != UNKNOWN))
        thread++;
    const bool is_new = thread == list->items + list->count;
    if (is_new && (thread = threads_add(list, tid)) == NULL)
        return NULL;
    thread->slot = index;
    thread->slot_started_ns = slot->summary.started_ns;
    if (is_new) {
        thread->started_ns = within(thread->slot_started_ns, member->started_ns, member->seen.ns);
        thread->start_is_late = !slot->routine;
    }
    return thread;
}

/* The rank has folded the threads that left their slots. Marks the slots that the others hold. */
static void drop_folded(struct member *member, bool listed[MAX_THREAD_SLOTS])
{
    struct thread_list *list = &member->threads;

    for (size_t i = 0; i < list->count;) {
        struct seen_thread *thread = &list->items[i];
        const struct thread_slot *slot =
            thread->slot < 0 ? NULL : &member->block->threads.slots[thread->slot];

        if (slot
            && (!holds_a_thread(ACQUIRE(slot->state))
                || slot->summary.started_ns != thread->slot_started_ns)) {
            *thread = list->items[--list->count];
            continue;
        }
        if (slot) {
            listed[thread->slot] = true;
            read_slot(member, thread, slot);
        }
        i++;
    }
}

static void read_folded(const struct member *member, struct seen_thread *row, enum thread_role role)
{
    const struct folded_threads *from = &member->block->threads.folded[role];
    const int64_t count = within(ACQUIRE(from->count), 0, INT32_MAX);

    *row = (struct seen_thread){ .tid = UNKNOWN, .folded = count, .role = role, .counter_set = -1 };
    if (!count)
        return;
    row->started_ns = within(from->sum.started_ns, member->started_ns, member->seen.ns);
    take_summary(member, row, &from->sum);
    row->usage.wait_ns = row->usage.migrations = UNKNOWN;
    row->before_window.cpu_ns = if_within(from->early_cpu_ns, RUN_MAX_NS);
    row->before_window.voluntary_switches = if_within(from->early_voluntary_switches, RUN_MAX_AMOUNT);
    row->before_window.forced_switches = if_within(from->early_forced_switches, RUN_MAX_AMOUNT);
}

void threads_read_table(struct member *member)
{
    const struct thread_table *table = &member->block->threads;
    const int used = (int)within(ACQUIRE(table->used), 0, MAX_THREAD_SLOTS);
    bool listed[MAX_THREAD_SLOTS] = { false };

    drop_folded(member, listed);
    for (int i = 0; i < used; i++) {
        struct seen_thread *thread = !listed[i] && holds_a_thread(ACQUIRE(table->slots[i].state))
                                         ? enter(member, &table->slots[i], i)
                                         : NULL;
        if (thread)
            read_slot(member, thread, &table->slots[i]);
    }
    for (enum thread_role role = 0; role < ROLE_COUNT; role++)
        read_folded(member, &member->threads.folded[role], role);
}
