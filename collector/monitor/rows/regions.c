/* A member's regions as rows: the longest ones, and a sum of the rest. */
#include "collector/monitor/rows/regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A run's names grow by this many, and then by doubling. */
enum { FIRST_NAMES = RUN_MAX_REGIONS };

static const char *const gap_notes[GAP_COUNT] = {
    [GAP_KOKKOS_TOOL] = "Kokkos's regions and kernels were left to the tool that the job had set for them.",
    [GAP_KOKKOS_HIDDEN] = "Kokkos's regions and kernels were not recorded, because Kokkos is built into the "
                          "program. To record them, give every rank KOKKOS_TOOLS_LIBS=libcollect.so.",
    [GAP_KOKKOS_HIDDEN_OR_OLD] =
        "Kokkos's regions and kernels were not recorded, because this Kokkos is old or built into the "
        "program. To record them, give every rank KOKKOS_PROFILE_LIBRARY=libcollect.so; a Kokkos before 3.4 "
        "then fences every kernel.",
    [GAP_NVTX_TOOL] = "NVTX's ranges were left to the tool in NVTX_INJECTION64_PATH.",
    [GAP_NVTX_ASKS] =
        "The program marks some NVTX ranges only when a tool asks for them. RANKSCOPE_REGIONS=all "
        "on every rank does so; try it on a short job first, as it runs code that is otherwise skipped.",
    [GAP_THREADS] = "Too many threads marked regions, so the regions of some are missing.",
    [GAP_DEPTH] = "Regions were pushed too deep, or never popped, so the innermost ones are missing.",
};

/* One region over the rank's threads. */
struct total {
    struct region_time row;
    int64_t own_ns; /* what it adds to a sum of regions */
    const struct region_label *label;
    uint16_t state;
    bool is_overflow;
};

static int64_t plus(int64_t sum, uint64_t more)
{
    return more < (uint64_t)(RUN_MAX_AMOUNT - sum) ? sum + (int64_t)more : RUN_MAX_AMOUNT;
}

static const struct meter *meter_of(const struct block *block, uint32_t slot)
{
    const uint32_t meter = slot && slot <= MAX_THREAD_SLOTS ? LOAD(block->threads.slots[slot - 1].meter) : 0;

    return meter && meter <= MAX_METERS ? &block->meters[meter - 1] : NULL;
}

/* A region that is open counts up to the end of the window so far. */
static void add_tally(struct total *total, const struct region_tally *tally, const struct member *member,
                      int64_t window_ns)
{
    const uint64_t now = member_window_end(member).ticks;
    const uint64_t useful_now = meter_useful_clock(meter_of(member->block, LOAD(tally->slot)), now);
    const int64_t time_ns = member_ns(member, stopwatch_read(&tally->time, now), window_ns);
    const int64_t self_ns = member_ns(member, stopwatch_read(&tally->self, now), time_ns);
    const bool nests = LOAD(tally->nests) || !LOAD(tally->count);
    struct region_time *row = &total->row;

    row->count = plus(row->count, LOAD(tally->count));
    row->unbegun = plus(row->unbegun, LOAD(tally->unbegun));
    if (total->state != LABEL_SWITCH)
        row->unended = plus(plus(row->unended, LOAD(tally->depth)), LOAD(tally->abandoned));
    row->threads = MAX(row->threads, 0) + (LOAD(tally->count) != 0);
    row->thread_ns = MIN(MAX(row->thread_ns, 0) + time_ns, RUN_MAX_NS);
    if (time_ns <= row->time_ns)
        return;
    row->time_ns = time_ns;
    row->mpi_ns = time_ns - member_ns(member, stopwatch_read(&tally->useful, useful_now), time_ns);
    row->self_ns = nests && !LOAD(member->block->regions.too_deep) ? self_ns : UNKNOWN;
    total->own_ns = nests ? self_ns : time_ns;
}

/* What the program's libraries marked outside the window is of no interest. */
static bool is_shown(const struct total *total)
{
    const bool is_own = !total->is_overflow && LOAD(total->label->source) == MARKED_BY_HEADER;

    return total->state > LABEL_DOUBTFUL && (total->row.time_ns != UNKNOWN || is_own);
}

static int longest_first(const void *left, const void *right)
{
    const struct total *a = left, *b = right;

    if (a->is_overflow != b->is_overflow)
        return a->is_overflow ? 1 : -1;
    if (a->row.time_ns != b->row.time_ns)
        return a->row.time_ns > b->row.time_ns ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

/* Returns how many of `totals` are to be shown. They come first, in order. */
static size_t sum_tallies(struct total *totals, size_t labels, const struct member *member, int64_t window_ns)
{
    const struct region_table *table = &member->block->regions;
    const size_t tallies = (size_t)within(LOAD(table->tally_count), 0, MAX_REGION_TALLIES);
    size_t shown = 0;

    for (size_t i = 0; i < labels; i++)
        totals[i] = (struct total){ .row = blank_region_time,
                                    .label = &table->labels[i],
                                    .state = ACQUIRE(table->labels[i].state),
                                    .is_overflow = i < REGION_SOURCE_COUNT };
    for (size_t i = 0; i < tallies; i++) {
        const size_t number = ACQUIRE(table->tallies[i].region);

        if (number && number <= labels)
            add_tally(&totals[number - 1], &table->tallies[i], member, window_ns);
    }
    for (size_t i = 0; i < labels; i++)
        if (is_shown(&totals[i]))
            totals[shown++] = totals[i];
    qsort(totals, shown, sizeof *totals, longest_first);
    return shown;
}

static bool make_room_for_name(struct run *run)
{
    const size_t count = run->region_name_count;

    if (count && (count < FIRST_NAMES || (count & (count - 1))))
        return true;
    struct region_name *grown = run_alloc(run, count ? 2 * count : FIRST_NAMES, sizeof *grown);
    if (grown && count)
        memcpy(grown, run->region_names, count * sizeof *grown);
    run->region_names = grown;
    return grown != NULL;
}

/* Ranks list their regions in much the same order, so the search starts at `guess`. UNKNOWN without memory.
 */
static int64_t name_index(struct run *run, const struct region_label *label, size_t guess)
{
    const enum region_source source = LOAD(label->source) % REGION_SOURCE_COUNT;
    const size_t count = run->region_name_count;
    char name[REGION_NAME_BYTES];

    copy_untrusted(name, label->name, sizeof name);
    for (size_t tried = 0; tried < count; tried++) {
        const struct region_name *known = &run->region_names[(guess + tried) % count];

        if (known->source == source && strcmp(known->name, name) == 0)
            return known - run->region_names;
    }
    const char *kept = run_text(run, name);
    if (!kept || !make_room_for_name(run))
        return UNKNOWN;
    run->region_names[run->region_name_count++] = (struct region_name){ kept, source };
    return (int64_t)count;
}

/* Self times, so that regions inside each other count once. */
static struct region_time sum_of(const struct total *totals, size_t count, int64_t window_ns)
{
    struct region_time sum = blank_region_time;

    sum.time_ns = sum.longest_ns = 0;
    for (const struct total *total = totals; total < totals + count; total++) {
        sum.count = plus(sum.count, (uint64_t)total->row.count);
        sum.unended = plus(sum.unended, (uint64_t)total->row.unended);
        sum.unbegun = plus(sum.unbegun, (uint64_t)total->row.unbegun);
        sum.time_ns = MIN(sum.time_ns + total->own_ns, window_ns);
        sum.longest_ns = MAX(sum.longest_ns, total->row.time_ns);
    }
    sum.self_ns = sum.time_ns;
    return sum;
}

static bool add_rows(struct run *run, struct process *p, const struct total *totals, size_t count)
{
    size_t named = count;

    if (count > RUN_MAX_REGIONS || totals[count - 1].is_overflow)
        named = MIN(count, RUN_MAX_REGIONS - 1);
    while (named && totals[named - 1].is_overflow)
        named--;
    if ((p->regions = run_alloc(run, named + 1, sizeof *p->regions)) == NULL)
        return false;
    for (size_t i = 0; i < named; i++) {
        struct region_time *row = &p->regions[p->region_time_count++];

        *row = totals[i].row;
        row->thread_ns = row->threads > 1 ? row->thread_ns : UNKNOWN;
        if ((row->name = name_index(run, totals[i].label, i ? (size_t)row[-1].name + 1 : 0)) == UNKNOWN)
            return false;
    }
    if (named < count)
        p->regions[p->region_time_count++] = sum_of(totals + named, count - named, process_window_ns(p));
    return true;
}

static bool add_notes(struct run *run, uint32_t gaps)
{
    if (gaps >> GAP_KOKKOS_HIDDEN & 1)
        gaps &= ~(1U << GAP_KOKKOS_HIDDEN_OR_OLD);
    if (gaps && !run->region_notes
        && !(run->region_notes = run_alloc(run, GAP_COUNT, sizeof *run->region_notes)))
        return false;
    for (int gap = 0; gap < GAP_COUNT; gap++) {
        size_t at = 0;

        while (at < run->region_note_count && run->region_notes[at].note != gap_notes[gap])
            at++;
        if (gaps >> gap & 1 && at == run->region_note_count)
            run->region_notes[run->region_note_count++].note = gap_notes[gap];
    }
    return true;
}

bool describe_regions(struct run *run, struct process *p, const struct member *member)
{
    const struct region_table *table = &member->block->regions;
    const size_t labels = (size_t)within(ACQUIRE(table->label_count), 0, MAX_REGIONS);
    struct total *totals = labels ? calloc(labels, sizeof *totals) : NULL;
    const size_t shown = totals ? sum_tallies(totals, labels, member, process_window_ns(p)) : 0;
    const bool whole = (totals || !labels) && (!shown || add_rows(run, p, totals, shown));

    free(totals);
    return whole && add_notes(run, LOAD(table->gaps));
}
