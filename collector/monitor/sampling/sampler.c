#include "collector/monitor/sampling/sampled_thread.h"
#include "collector/shared/meeting.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLED_THREADS = 512, SEND_MS = 100 };

static bool is_turned_off(void)
{
    const char *setting = getenv("RANKSCOPE_SAMPLING");

    return setting && (strcmp(setting, "0") == 0 || strcmp(setting, "off") == 0);
}

void sampler_prepare(void)
{
    if (!is_turned_off())
        ring_warm_up();
}

static struct sampled_thread *find(const struct sampler *sampler, int64_t tid)
{
    for (size_t i = 0; i < sampler->thread_count; i++)
        if (sampler->threads[i].tid == tid)
            return &sampler->threads[i];
    return NULL;
}

/* The id came from the rank, so it may be anyone's. */
static bool is_of_rank(const struct member *member, int64_t tid)
{
    char path[32];

    snprintf(path, sizeof path, "task/%lld", (long long)tid);
    return faccessat(member->directory, path, F_OK, 0) == 0;
}

/* After one refusal no more threads are tried, as each would be tried again in every look. */
static struct sampled_thread *add(struct member *member, int64_t tid, bool is_main)
{
    struct sampler *sampler = &member->sampler;
    struct sampled_thread thread = { .tid = tid, .is_main = is_main, .lives = true };
    bool is_gone;

    if (sampler->refusal || sampler->thread_count == MAX_SAMPLED_THREADS || !is_of_rank(member, tid))
        return NULL;
    struct sampled_thread *threads = reallocarray(sampler->threads, sampler->thread_count + 1, sizeof thread);
    if (!threads)
        return NULL;
    sampler->threads = threads;
    const char *refusal = ring_open(&thread.ring, tid, &is_gone);
    if (refusal) {
        sampler->refusal = is_gone ? NULL : refusal;
        return NULL;
    }
    thread.meter = is_main ? member->block->meters : NULL;
    threads[sampler->thread_count] = thread;
    return &threads[sampler->thread_count++];
}

void sampler_start(struct member *member)
{
    struct sampler *sampler = &member->sampler;
    const struct thread_list *list = &member->threads;

    if (is_turned_off())
        sampler->refusal = "RANKSCOPE_SAMPLING turned it off";
    for (size_t i = 0; i < list->count && !sampler->has_main; i++)
        sampler->has_main = list->items[i].role == ROLE_MAIN && add(member, list->items[i].tid, true);
    if (!sampler->has_main && !sampler->refusal)
        sampler->refusal = "the monitor could not see the rank in /proc";
    sampler->is_on = sampler->has_main;
    STORE(member->block->answers.samples, sampler->is_on);
}

/* A library that one thread loaded may run in another, so all mappings come before all samples. */
void sampler_read(struct member *member, enum depth depth)
{
    struct sampler *sampler = &member->sampler;
    const size_t count = sampler->thread_count;

    for (size_t i = 0; i < count; i++)
        sampler->threads[i].head = ring_head(&sampler->threads[i].ring);
    for (size_t i = 0; i < count; i++)
        records_take_mappings(member, &sampler->threads[i]);
    for (size_t i = 0; i < count; i++)
        records_take_samples(member, &sampler->threads[i]);
    if (depth != DEPTH_FULL)
        return;
    sampler->living_ns = 0;
    for (size_t i = 0; i < count; i++)
        sampler->living_ns += ring_watched_ns(&sampler->threads[i].ring);
}

static void drop_ended(struct member *member)
{
    struct sampler *sampler = &member->sampler;
    size_t kept = 0;

    for (size_t i = 0; i < sampler->thread_count; i++) {
        struct sampled_thread *thread = &sampler->threads[i];

        if (thread->lives) {
            sampler->threads[kept++] = *thread;
            continue;
        }
        thread->head = ring_head(&thread->ring);
        records_take_mappings(member, thread);
        records_take_samples(member, thread);
        /* No sample stands for the time after its last one. */
        sampler->ended_ns += ring_watched_ns(&thread->ring) / SAMPLE_PERIOD_NS * SAMPLE_PERIOD_NS;
        ring_close(&thread->ring);
    }
    sampler->thread_count = kept;
}

static void send_ring(const struct sampled_thread *thread, uint64_t meeting_place)
{
    const int connection = meeting_connect(meeting_place, 0, SEND_MS);

    if (connection < 0)
        return;
    meeting_send(connection, thread->ring.fd);
    close(connection);
}

static void follow_meters(struct member *member)
{
    const int64_t used = within(ACQUIRE(member->block->rank.meters_used), 0, MAX_METERS);

    for (const struct meter *meter = member->block->meters; meter < member->block->meters + used; meter++) {
        const uint32_t state = ACQUIRE(meter->sampling.state);
        struct sampled_thread *thread = state ? find(&member->sampler, LOAD(meter->sampling.tid)) : NULL;

        if (thread && !thread->is_main)
            thread->meter = meter;
        if (thread && state == RING_ASKED)
            send_ring(thread, LOAD(meter->sampling.meeting_place));
    }
}

/* An MPI library's own threads do no useful work. */
void sampler_follow(struct member *member)
{
    struct sampler *sampler = &member->sampler;
    const struct thread_list *list = &member->threads;

    if (!sampler->is_on)
        return;
    for (size_t i = 0; i < sampler->thread_count; i++)
        sampler->threads[i].lives = sampler->threads[i].is_main;
    for (const struct seen_thread *seen = list->items; seen < list->items + list->count; seen++) {
        if (seen->ended_ns != UNKNOWN || seen->role == ROLE_MPI)
            continue;
        struct sampled_thread *thread = find(sampler, seen->tid);
        if (thread)
            thread->lives = true;
        else if (!member->has_died && seen->role != ROLE_MAIN)
            add(member, seen->tid, false);
    }
    drop_ended(member);
    follow_meters(member);
}

void sampler_stop(struct member *member)
{
    struct sampler *sampler = &member->sampler;
    struct function_samples hottest[LISTED_FUNCTIONS];

    if (!sampler->is_on)
        return;
    sampler->is_on = false;
    STORE(member->block->answers.samples, false);
    for (size_t i = 0; i < sampler->thread_count; i++)
        sampler->threads[i].lives = false;
    drop_ended(member);
    sampler->living_ns = 0;
    for (size_t kind = 0; kind < PROFILE_KINDS; kind++)
        for (size_t i = tally_hottest(&sampler->tallies[kind], hottest); i--;)
            place_want_name(hottest[i].place);
}
