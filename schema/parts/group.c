/* Telling launches apart. An id can recur: ports and pids do, and one srun step can hold successive runs. */
#include "schema/parts/join.h"
#include "schema/parts/liveness.h"

#include <stdlib.h>
#include <string.h>

/* The end of MPI_Init, which the ranks of a launch reach at about the same time. */
static int64_t began_at(const struct run *run)
{
    int64_t earliest = INT64_MAX;

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        int64_t at = p->started_at + (p->init_end_ns == UNKNOWN ? 0 : p->init_end_ns);
        if (at < earliest)
            earliest = at;
    }
    return earliest;
}

static int compare_ids_then_times(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    int order = strcmp(a->run->id, b->run->id);

    if (!order) /* anyone can write any id into a file of their own */
        order = (a->stamp.owner > b->stamp.owner) - (a->stamp.owner < b->stamp.owner);
    return order ? order : (a->began_at > b->began_at) - (a->began_at < b->began_at);
}

static int compare_times(const void *left, const void *right)
{
    const struct piece *a = *(const struct piece *const *)left, *b = *(const struct piece *const *)right;
    return (a->began_at > b->began_at) - (a->began_at < b->began_at);
}

/* Who holds each rank: the process, and the piece that it came from. */
struct holder {
    const struct process *process;
    size_t piece;
};

/* The latest piece from `first` on in which a rank of piece `at` is another process, or `at` if none. */
static size_t claim_ranks(const struct piece *pieces, size_t first, size_t at, struct holder *holders)
{
    const struct run *run = pieces[at].run;
    size_t rival = at;

    for (size_t i = 0; i < run->process_count && run->processes[i].rank != UNKNOWN; i++) {
        const struct process *p = &run->processes[i];
        struct holder *held = &holders[p->rank];

        if (held->process && held->piece >= first && (rival == at || held->piece > rival)
            && (held->process->pid != p->pid || held->process->started_at != p->started_at))
            rival = held->piece;
        *held = (struct holder){ p, at };
    }
    return rival;
}

/* Two pieces are of different launches: the later launch starts after the longest pause between them. */
static size_t after_longest_pause(const struct piece *pieces, size_t earlier, size_t later)
{
    size_t best = later;

    for (size_t i = earlier + 1; i < later; i++)
        if (pieces[i].began_at - pieces[i - 1].began_at > pieces[best].began_at - pieces[best - 1].began_at)
            best = i;
    return best;
}

static int64_t last_seen_at(const struct run *run, int64_t latest)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (process_seen_at(&run->processes[i]) > latest)
            latest = process_seen_at(&run->processes[i]);
    return latest;
}

static void mark_launches(struct piece *pieces, size_t count, struct holder *holders)
{
    int64_t seen_at = UNKNOWN, world_size = UNKNOWN;

    for (size_t i = 0, first = 0; i < count; i++) {
        const struct run *run = pieces[i].run, *previous = pieces[first].run;
        bool other_world =
            world_size != UNKNOWN && run->world_size != UNKNOWN && run->world_size != world_size;

        if (i == 0 || strcmp(run->id, previous->id) != 0 || pieces[i].stamp.owner != pieces[first].stamp.owner
            || other_world || run->source != SOURCE_COLLECTOR
            || pieces[i].began_at - CLOCK_SKEW_NS > seen_at) {
            first = i;
            seen_at = world_size = UNKNOWN;
        }
        if (run->world_size != UNKNOWN) /* a node whose ranks are all in MPI_Init does not know it */
            world_size = run->world_size;
        size_t rival = claim_ranks(pieces, first, i, holders);
        if (rival != i)
            first = after_longest_pause(pieces, rival, i);
        pieces[i].starts_launch = false;
        pieces[first].starts_launch = true;
        seen_at = last_seen_at(run, seen_at);
    }
}

size_t pieces_in_launch(const struct piece *pieces, size_t count)
{
    size_t length = 1;

    while (length < count && !pieces[length].starts_launch)
        length++;
    return length;
}

static int order_launches(struct piece *pieces, size_t count)
{
    struct piece *copy = calloc(count, sizeof *copy);
    const struct piece **starts = calloc(count, sizeof(const struct piece *));
    size_t launches = 0;
    int rc = -1;

    if (copy && starts) {
        memcpy(copy, pieces, count * sizeof *copy);
        for (size_t i = 0; i < count; i++)
            if (copy[i].starts_launch)
                starts[launches++] = &copy[i];
        qsort(starts, launches, sizeof(const struct piece *), compare_times);
        for (size_t i = 0; i < launches; i++) {
            size_t length = pieces_in_launch(starts[i], count - (size_t)(starts[i] - copy));
            pieces = mempcpy(pieces, starts[i], length * sizeof *pieces);
        }
        rc = 0;
    }
    free(copy);
    free(starts);
    return rc;
}

int pieces_group(struct piece *pieces, size_t count)
{
    int64_t highest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct run *run = pieces[i].run;
        pieces[i].began_at = began_at(run);
        for (size_t p = 0; p < run->process_count; p++)
            if (run->processes[p].rank > highest)
                highest = run->processes[p].rank;
    }
    struct holder *holders = calloc((size_t)highest + 1, sizeof *holders);
    if (!holders)
        return -1;
    qsort(pieces, count, sizeof *pieces, compare_ids_then_times);
    mark_launches(pieces, count, holders);
    free(holders);
    return count ? order_launches(pieces, count) : 0;
}
