/* One job's output may describe its ranks in several voices, and may also describe processes that are no
 * ranks. */
#include "analyzer/import/log/ranks.h"
#include "base/cpulist.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define VOICE(name) (1U << VOICE_##name)
#define ALL_VOICES (~0U)
#define SURE_VOICES (VOICE(SRUN) - 1)

struct statements {
    struct statement *items;
    size_t count;
    struct source *source;
};

static bool speaks(const struct statement *said, unsigned voices)
{
    return voices >> said->voice & 1;
}

/* A statement with no thread number speaks of the main thread. */
static int64_t thread_of(const struct statement *said)
{
    return said->thread > 0 ? said->thread : 0;
}

static int compare_statements(const void *left, const void *right)
{
    const struct statement *a = left, *b = right;

    if (a->rank != b->rank)
        return order(a->rank, b->rank);
    if (thread_of(a) != thread_of(b))
        return order(thread_of(a), thread_of(b));
    if (a->voice != b->voice)
        return order(a->voice, b->voice);
    return a->thread != b->thread ? order(a->thread, b->thread) : order((int64_t)a->line, (int64_t)b->line);
}

static size_t ranks_in(const struct statements *all, unsigned voices)
{
    int64_t last = UNKNOWN;
    size_t ranks = 0;

    for (const struct statement *said = all->items; said < all->items + all->count; said++)
        if (speaks(said, voices) && said->rank != last) {
            last = said->rank;
            ranks++;
        }
    return ranks;
}

static void drop_voices(struct statements *all, unsigned voices)
{
    size_t kept = 0;

    for (size_t i = 0; i < all->count; i++)
        if (!speaks(&all->items[i], voices))
            all->items[kept++] = all->items[i];
    all->count = kept;
}

/* Launchers leave the domain out of a host's name, and programs often do not. Where both occur, the short one
 * stays. */
static void shorten_hosts(struct statements *all)
{
    for (struct statement *said = all->items; said < all->items + all->count; said++) {
        const char *dot = said->host && isalpha((unsigned char)*said->host) ? strchr(said->host, '.') : NULL;
        const char *short_name =
            dot ? source_known_text(all->source, said->host, (size_t)(dot - said->host)) : NULL;

        if (short_name)
            said->host = short_name;
    }
}

/* Looks for a rank that these voices put on two hosts. */
static int check_hosts(const struct statements *all, unsigned voices)
{
    const struct statement *first = NULL;

    for (const struct statement *said = all->items; said < all->items + all->count; said++) {
        if (!speaks(said, voices) || !said->host)
            continue;
        if (!first || first->rank != said->rank)
            first = said;
        if (said->host != first->host)
            return source_fail(all->source, said->line,
                               "rank %" PRId64 " is on %s, but on %s on line %zu" ONE_LAUNCH, said->rank,
                               said->host, first->host, first->line);
    }
    return 0;
}

static const struct fact {
    const char *words;
    size_t offset;
} facts[] = {
    { "has affinity", offsetof(struct statement, affinity) },
    { "has the binding", offsetof(struct statement, bound_to) },
    { "has the GPUs", offsetof(struct statement, gpu_names) },
    { "has the GPUs", offsetof(struct statement, gpu_numbers) },
};

static const char *fact_of(const struct statement *said, const struct fact *fact)
{
    return *(const char *const *)(const void *)((const char *)said + fact->offset);
}

/* Looks for a voice that says two things of one thread. Different voices may: OpenMP narrows the launcher's
 * mask. */
static int check_facts(const struct statements *all, unsigned voices)
{
    for (const struct fact *fact = facts; fact < facts + sizeof facts / sizeof *facts; fact++) {
        const struct statement *first = NULL;

        for (const struct statement *said = all->items; said < all->items + all->count; said++) {
            if (!speaks(said, voices) || !fact_of(said, fact))
                continue;
            if (!first || first->rank != said->rank || first->thread != said->thread
                || first->voice != said->voice)
                first = said;
            if (fact_of(said, fact) != fact_of(first, fact))
                return source_fail(
                    all->source, said->line, "rank %" PRId64 " %s %.200s, but %.200s on line %zu" ONE_LAUNCH,
                    said->rank, fact->words, fact_of(said, fact), fact_of(first, fact), first->line);
        }
    }
    return 0;
}

static int cpus_in(const struct statement *said)
{
    hwloc_bitmap_t cpus = cpulist_parse(said->affinity);
    int count = cpus ? hwloc_bitmap_weight(cpus) : MAX_CPUS;

    hwloc_bitmap_free(cpus);
    return count;
}

/* Where a site has made binding verbose, the batch script is reported too: as one more task 0, with all of
 * its node's CPUs. */
static void drop_batch_script(struct statements *all)
{
    struct statement *narrowest = NULL;
    const struct statement *last = NULL;

    for (struct statement *said = all->items; said < all->items + all->count; said++) {
        if (said->voice != VOICE_SRUN)
            continue;
        if (said->rank > 0 && last && last->rank == said->rank && last->pid != said->pid)
            return;
        if (said->rank == 0 && (!narrowest || cpus_in(said) <= cpus_in(narrowest)))
            narrowest = said;
        last = said;
    }
    for (struct statement *said = all->items; narrowest && said < all->items + all->count && said->rank == 0;
         said++)
        if (said->voice == VOICE_SRUN && said->host == narrowest->host && cpus_in(said) > cpus_in(narrowest))
            *said = *narrowest;
}

/* srun also starts the daemons of mpirun, and then reports those. */
static void weigh_srun(struct statements *all)
{
    size_t tasks = ranks_in(all, VOICE(SRUN)), others = ranks_in(all, SURE_VOICES);

    if (!others && tasks == 1)
        others = ranks_in(all, VOICE(BARE));
    drop_batch_script(all);
    if (!tasks || tasks > others || (tasks == others && check_hosts(all, SURE_VOICES | VOICE(SRUN)) == 0))
        return;
    drop_voices(all, VOICE(SRUN));
    if (tasks > 1)
        source_doubt(all->source, 0,
                     "srun's cpu-bind lines are left out, as their tasks are not the job's ranks");
}

/* A line that names no host may be any message, so these count only if there is one for every rank. */
static void weigh_hostless(struct statements *all)
{
    size_t ranks = ranks_in(all, ~VOICE(HOSTLESS));

    if (ranks_in(all, VOICE(HOSTLESS)) != ranks || ranks_in(all, ALL_VOICES) != ranks
        || check_facts(all, VOICE(HOSTLESS)) < 0)
        drop_voices(all, VOICE(HOSTLESS));
    for (struct statement *first = all->items, *end = first; first < all->items + all->count; first = end) {
        const char *host = NULL;

        for (; end < all->items + all->count && end->rank == first->rank; end++)
            host = end->voice == VOICE_HOSTLESS ? host : end->host;
        for (struct statement *said = first; said < end; said++)
            if (said->voice == VOICE_HOSTLESS) {
                said->host = host;
                said->size = UNKNOWN;
            }
    }
}

int statements_reconcile(struct statement *said, size_t *count, struct source *source)
{
    struct statements all = { said, *count, source };

    qsort(said, all.count, sizeof *said, compare_statements);
    shorten_hosts(&all);
    weigh_srun(&all);
    if (ranks_in(&all, SURE_VOICES | VOICE(SRUN)))
        drop_voices(&all, VOICE(BARE));
    weigh_hostless(&all);
    *count = all.count;
    return check_hosts(&all, ALL_VOICES) < 0 ? -1 : check_facts(&all, ALL_VOICES);
}
