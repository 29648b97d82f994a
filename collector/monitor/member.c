#include "collector/monitor/member.h"

#include <string.h>

void copy_untrusted(char *to, const char *from, size_t size)
{
    memcpy(to, from, size);
    to[size - 1] = '\0';
}

static void take_place(struct member *member, int64_t number, int64_t world_size)
{
    member->world_size = if_within(world_size, RUN_MAX_RANKS);
    member->row.rank = if_within(number, member->world_size - 1);
}

void member_init(struct member *member, struct block *block, int64_t pid, struct instant now)
{
    const struct rank_record *record = &block->rank;

    *member = (struct member){ .block = block,
                               .pid = pid,
                               .connection = -1,
                               .directory = -1,
                               .pidfd = -1,
                               .placed_rank = UNKNOWN,
                               .placed_world_size = UNKNOWN,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .row = blank_process,
                               .started_ns = within(record->started_ns, 0, now.ns),
                               .seen = now,
                               .ns_per_tick = 1,
                               .cpu_ns = UNKNOWN,
                               .memory = blank_memory };
    member->row.pid = if_within(pid, INT32_MAX);
    member->row.started_at = within(record->identity.started_at, 0, RUN_MAX_AMOUNT / 2);
    member->row.ended = false;
    copy_untrusted(member->program, record->identity.program, sizeof member->program);
    take_place(member, record->identity.launcher_rank, record->identity.launcher_size);
}

/* Ticks are kept as they are: whatever is computed from them is bounded by the nanoseconds. */
static struct edge checked_edge(const struct edge *edge, int64_t earliest_ns, int64_t latest_ns)
{
    return (struct edge){ { edge->at.ticks, within(edge->at.ns, earliest_ns, latest_ns) },
                          within(edge->cpu_ns, 0, RUN_MAX_NS),
                          within(edge->children_cpu_ns, 0, RUN_MAX_NS) };
}

bool member_advance(struct member *member)
{
    const struct rank_record *record = &member->block->rank;
    const uint32_t stage = ACQUIRE(record->stage);
    /* The rank may have moved on since `seen` was taken. */
    const int64_t latest_ns = member->seen.ns + NS_PER_S;

    if (stage == STAGE_WITHDRAWN && member->stage < STAGE_OPEN) {
        member->stage = STAGE_WITHDRAWN;
        return true;
    }
    if (stage > STAGE_CLOSED || stage <= member->stage)
        return false;
    switch (++member->stage) {
    case STAGE_PLACED:
        take_place(member, record->number, record->world_size);
        copy_untrusted(member->mpi_library, record->mpi_library, sizeof member->mpi_library);
        break;
    case STAGE_OPEN:
        member->opened = checked_edge(&record->opened, member->started_ns, latest_ns);
        member->seen = member->opened.at.ns > member->seen.ns ? member->opened.at : member->seen;
        break;
    default:
        member->closed = checked_edge(&record->closed, member->opened.at.ns, latest_ns);
        member->seen = member->closed.at.ns > member->seen.ns ? member->closed.at : member->seen;
    }
    return true;
}

struct instant member_window_end(const struct member *member)
{
    return member->stage == STAGE_CLOSED ? member->closed.at : member->seen;
}

int64_t member_ns(const struct member *member, uint64_t ticks, int64_t limit_ns)
{
    double ns = (double)ticks * member->ns_per_tick;

    return ns < (double)limit_ns ? within((int64_t)ns, 0, limit_ns) : limit_ns;
}
