/* A member's costliest call paths, each with what its calls take when nobody is late. */
#include "collector/monitor/rows/describe.h"

#include <stdlib.h>
#include <sys/param.h>

/* The quickest calls set the pace only if they moved this share of the bytes. In a collective, a rank may
 * come last only once in so many calls as there are members. */
#define PACE_SHARE (1.0 / 16)
/* Calls up to this much slower than the pace are taken to have met no delay. */
#define PACE_SPREAD 1.8
/* No transfer is faster, so such a call's data moved during another one. */
#define LEAST_NS_PER_BYTE 0.01

/* Sums are in doubles, which no content of the block can overflow. */
struct total {
    path_id path;
    uint64_t weight;
    double count, incomplete, ticks, span_ticks, unhindered_ticks, bytes;
    int64_t partner;
    double partner_ticks; /* of the site that gave `partner` */
    bool together, has_majority;
};

static double less(double amount, double part)
{
    return amount > part ? amount - part : 0;
}

static int64_t members_of(const struct member *member, int64_t partner)
{
    return partner < 0 ? UNKNOWN : partner ? if_within(partner >> 32, RUN_MAX_RANKS) : member->world_size;
}

static double unhindered_large(const struct tally *shared, double share, double ns_per_tick)
{
    const struct tally tally = *shared;
    double seen = 0, pace = 0, quick_bytes = 0, quick_ticks = 0;

    for (const struct pace_bin *bin = tally.bins; bin < tally.bins + TALLY_BINS && bin->bytes; bin++) {
        const double own = (double)bin->ticks / (double)bin->bytes;

        if (own * ns_per_tick < LEAST_NS_PER_BYTE)
            continue;
        if (seen < share * (double)tally.bytes)
            pace = own;
        seen += (double)bin->bytes;
        if (own <= PACE_SPREAD * pace) {
            quick_bytes += (double)bin->bytes;
            quick_ticks += (double)bin->ticks;
        }
    }
    const double all = (double)tally.ticks;
    return quick_bytes > 0 ? MIN(all, (double)tally.bytes * quick_ticks / quick_bytes) : all;
}

/* The time of completed calls, less what the quick ones show to be delay. */
static double unhindered(const struct member *member, const struct site *site, double completed, double ticks,
                         double share)
{
    const double short_count = less(completed, (double)site->slow_count);
    const double quick = short_count > 0 ? less(ticks, (double)site->slow_ticks) / short_count
                                         : (double)site->least_small_ticks;
    double delay = less((double)site->small_ticks, 2 * quick * (double)site->small_count);
    uint32_t index = site->tally;

    for (int size_classes = 0; index && index < MAX_TALLIES && size_classes < 64; size_classes++) {
        const struct tally *tally = &member->block->sites.tallies[index];

        delay += less((double)LOAD(tally->ticks), unhindered_large(tally, share, member->ns_per_tick));
        index = LOAD(tally->next);
    }
    return less(ticks, delay);
}

static struct total total_of_site(const struct member *member, size_t index)
{
    const struct site site = member->block->sites.sites[index];
    const struct call_row *row = &call_rows[site.call < CALL_COUNT ? site.call : CALL_NONE];
    const bool poll = row->kind == KIND_POLL, together = row->form & TOGETHER;
    const double completed = (double)(poll ? site.successes : site.count);
    const double members = together ? (double)members_of(member, site.partner) : 0;

    return (struct total){
        .path = member->sites.of_site[index],
        .count = (double)site.count,
        .incomplete = less((double)site.count, call_starts_transfer(row) ? 0 : completed),
        .ticks = (double)MAX((int64_t)site.ticks, 0),
        .span_ticks = (double)MAX((int64_t)site.span_ticks, 0),
        .unhindered_ticks =
            unhindered(member, &site, completed, (double)(poll ? site.settled_ticks : site.ticks),
                       members > 0 ? MIN(PACE_SHARE, 0.5 / members) : PACE_SHARE),
        .bytes = (double)site.slow_bytes,
        .partner = site.partner,
        .partner_ticks = (double)site.ticks,
        .together = together,
        .has_majority = site.partner_lead > site.slow_ticks / 4,
    };
}

/* The meters are read after the sites, so that no time counts twice. A hung rank's site gets a row first. */
static void add_open_calls(struct total *totals, size_t count, const struct member *member)
{
    const uint64_t now = member_window_end(member).ticks;

    for (int64_t i = 0; i < within(ACQUIRE(member->block->rank.meters_used), 1, MAX_METERS); i++) {
        const struct meter *meter = &member->block->meters[i];
        const uint32_t call = ACQUIRE(meter->call), index = LOAD(meter->sites.open);
        const uint64_t entered = LOAD(meter->entered), left = LOAD(meter->sites.left);

        if (call == CALL_NONE || call >= CALL_Init || index >= count || entered > now || left > entered)
            continue;
        totals[index].incomplete +=
            call_rows[call].kind != KIND_POLL && !call_starts_transfer(&call_rows[call]);
        totals[index].ticks += (double)(now - entered);
        totals[index].span_ticks += (double)(now - left);
        totals[index].weight = now - entered;
    }
}

static void add_total(struct total *sum, const struct total *part)
{
    sum->weight = MAX(sum->weight, part->weight);
    sum->count += part->count;
    sum->incomplete += part->incomplete;
    sum->ticks += part->ticks;
    sum->span_ticks += part->span_ticks;
    sum->unhindered_ticks += part->unhindered_ticks;
    sum->bytes += part->bytes;
    if (sum->path && part->partner_ticks > sum->partner_ticks) {
        sum->partner = part->partner;
        sum->partner_ticks = part->partner_ticks;
        sum->has_majority = part->has_majority;
    }
}

static int by_path(const void *left, const void *right)
{
    return ((const struct total *)left)->path - ((const struct total *)right)->path;
}

static int by_weight(const void *left, const void *right)
{
    const struct total *a = left, *b = right;

    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : by_path(a, b);
}

/* Threads, and stacks of different depths, have their own sites for one path. Site 0 has no path, so that
 * total comes first. Returns how many are left. */
static size_t fold_by_path(struct total *totals, size_t count)
{
    size_t kept = 1;

    qsort(totals + 1, count - 1, sizeof *totals, by_path);
    for (size_t i = 1; i < count; i++)
        if (totals[i].path == totals[kept - 1].path)
            add_total(&totals[kept - 1], &totals[i]);
        else if (totals[i].count > 0)
            totals[kept++] = totals[i];
    for (size_t i = 1; i < kept; i++) {
        const uint64_t weight = path_weight(totals[i].path);

        totals[i].weight = MAX(totals[i].weight, weight);
    }
    qsort(totals + 1, kept - 1, sizeof *totals, by_weight);
    return kept;
}

static int64_t bounded(double value, int64_t most)
{
    return value < (double)most ? (int64_t)value : most;
}

static struct path_time row_of(const struct member *member, const struct total *total, int64_t path)
{
    const int64_t count = bounded(total->count, RUN_MAX_AMOUNT);
    const int64_t time_ns = bounded(total->ticks * member->ns_per_tick, RUN_MAX_NS);
    const int64_t members = total->together ? members_of(member, total->partner) : UNKNOWN;
    const bool has_peer = !total->together && total->has_majority && member->world_size > 0;

    return (struct path_time){
        .path = path,
        .count = count,
        .incomplete = bounded(total->incomplete, count),
        .time_ns = time_ns,
        .before_ns = bounded(less(total->span_ticks, total->ticks) * member->ns_per_tick, RUN_MAX_NS),
        .unhindered_ns = bounded(total->unhindered_ticks * member->ns_per_tick, time_ns),
        .bytes = bounded(total->bytes, RUN_MAX_AMOUNT),
        .peer = has_peer ? if_within(total->partner, member->world_size - 1) : UNKNOWN,
        .members = members,
        .comm = members == UNKNOWN ? UNKNOWN : total->partner & UINT32_MAX,
    };
}

bool describe_sites(struct run *run, struct process *p, const struct member *member)
{
    const size_t room = paths_listed(member->world_size);
    size_t count = sites_in_use(&member->block->sites);
    struct total *totals = calloc(count, sizeof *totals), *other = totals;

    p->path_times = run_alloc(run, MIN(count, room + 1), sizeof *p->path_times);
    if (!totals || !p->path_times) {
        free(totals);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        totals[i] = total_of_site(member, i);
    other->together = other->has_majority = false;
    add_open_calls(totals, count, member);
    count = fold_by_path(totals, count);
    for (size_t i = 1; i < count; i++) {
        const int64_t path = p->path_time_count < room ? path_index(run, totals[i].path) : UNKNOWN;

        if (path == UNKNOWN)
            add_total(other, &totals[i]);
        else
            p->path_times[p->path_time_count++] = row_of(member, &totals[i], path);
    }
    if (other->count > 0)
        p->path_times[p->path_time_count++] = row_of(member, other, UNKNOWN);
    free(totals);
    return true;
}
