#include "analyzer/code/paths.h"
#include "analyzer/code/waiting.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A site is rough if the time in doubt is this share of its own, and of the run. */
#define ROUGH_SHARE 0.2
#define ROUGH_SHARE_OF_RUN 0.005

/* A site while the paths are sorted out. */
struct candidate {
    struct call_site site;
    size_t path;
    uint32_t first; /* the place of the first that has the same site */
    double time_ns;
    struct candidate *same; /* the first of those that was used */
    uint32_t number;
};

static int by_path(const void *left, const void *right)
{
    return site_compare_paths(&((const struct candidate *)left)->site,
                              &((const struct candidate *)right)->site);
}

static int by_time(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left, *b = *(struct candidate *const *)right;

    return a->time_ns != b->time_ns ? (a->time_ns < b->time_ns) - (a->time_ns > b->time_ns)
                                    : (a > b) - (a < b);
}

/* One per path, ordered so that those of a site lie together. Their time is NAN until a rank uses them. */
static struct candidate *list_candidates(const struct run *run)
{
    struct candidate *all = must_calloc(run->call_path_count, sizeof *all);

    for (size_t i = 0; i < run->call_path_count; i++)
        all[i] =
            (struct candidate){ .site = site_of_path(run, &run->call_paths[i]), .path = i, .time_ns = NAN };
    qsort(all, run->call_path_count, sizeof *all, by_path);
    for (uint32_t i = 0; i < run->call_path_count; i++)
        all[i].first = i && by_path(&all[i - 1], &all[i]) == 0 ? all[i - 1].first : i;
    return all;
}

/* Takes over the candidates. Returns the site of each that is the `first` of a used one. */
static uint32_t *find_sites(struct sites *sites, struct candidate *all, size_t paths)
{
    struct candidate **kept = must_calloc(paths, sizeof(struct candidate *));
    uint32_t *numbers = must_calloc(paths, sizeof *numbers);

    for (struct candidate *next = all; next < all + paths; next++) {
        struct candidate *last = sites->count ? kept[sites->count - 1] : NULL;

        if (isnan(next->time_ns))
            continue;
        next->same = last && last->first == next->first ? last : next;
        if (next->same == next)
            kept[sites->count++] = next;
        else
            next->same->time_ns += next->time_ns;
    }
    qsort(kept, sites->count, sizeof(struct candidate *), by_time);
    sites->items = must_calloc(sites->count, sizeof *sites->items);
    for (uint32_t i = 0; i < sites->count; i++) {
        kept[i]->number = i;
        sites->items[i] = kept[i]->site;
    }
    for (struct candidate *next = all; next < all + paths; next++) {
        if (next->same)
            numbers[next->first] = next->same->number;
        if (next->same != next)
            free(next->site.frames);
    }
    free(kept);
    free(all);
    return numbers;
}

static int64_t capped_sum(int64_t a, int64_t b, int64_t most)
{
    return a > most - b ? most : a + b;
}

/* The peer and the communicator are those of the row that outweighs all before it. */
static void add_row(struct site_use *use, const struct run *run, const struct path_time *row, bool collective)
{
    if (row->time_ns >= use->time_ns) {
        const struct process *peer = row->peer == UNKNOWN ? NULL : run_rank(run, row->peer);

        use->peer = (int32_t)(peer ? peer - run->processes : UNKNOWN);
        use->members = (int32_t)(collective ? row->members : UNKNOWN);
        use->comm = collective ? row->comm : UNKNOWN;
    }
    use->count = capped_sum(use->count, row->count, RUN_MAX_AMOUNT);
    use->time_ns = capped_sum(use->time_ns, row->time_ns, RUN_MAX_NS);
    use->before_ns = capped_sum(use->before_ns, row->before_ns, RUN_MAX_NS);
    use->unhindered_ns = MIN(use->unhindered_ns + row->unhindered_ns, use->time_ns);
    use->wait_ns = use->time_ns - use->unhindered_ns;
    use->completed += (float)MAX(row->count - row->incomplete, 0);
    use->bytes += (float)row->bytes;
}

/* The rows are visited once, as a large run has them in its file. So until the sites are in order, a use's
 * site is its candidate's `first`. */
static void add_uses(struct sites *sites, const struct run *run, struct candidate *all)
{
    const size_t paths = run->call_path_count;
    struct candidate **of_path = must_calloc(paths, sizeof(struct candidate *));
    size_t *latest = must_calloc(paths + 1, sizeof *latest); /* 1 + a site's last use; then the others' */
    size_t rows = 0, count = 0;

    for (size_t i = 0; i < paths; i++)
        of_path[all[i].path] = &all[i];
    for (size_t i = 0; i < run->process_count; i++) {
        rows += run->processes[i].path_time_count;
        sites->ranks += run->processes[i].path_time_count || run->processes[i].mpi_ns != UNKNOWN;
    }
    sites->uses = must_calloc(rows, sizeof *sites->uses);
    sites->first_use = must_calloc(run->process_count + 1, sizeof *sites->first_use);
    for (uint32_t i = 0; rows && i < run->process_count; sites->first_use[++i] = count) {
        const struct process *p = &run->processes[i];

        for (const struct path_time *row = process_path_times(p), *end = row + p->path_time_count; row < end;
             row++) {
            struct candidate *path = row->path == UNKNOWN ? NULL : of_path[row->path];
            size_t *at = &latest[path ? path->first : paths];

            if (*at <= sites->first_use[i]) {
                sites->uses[count] =
                    (struct site_use){ .site = path ? path->first : OTHER_SITE, .process = i };
                *at = ++count;
            }
            if (path)
                path->time_ns = (isnan(path->time_ns) ? 0 : path->time_ns) + (double)row->time_ns;
            add_row(&sites->uses[*at - 1], run, row, path && !site_is_pairwise(&path->site));
        }
    }
    free(latest);
    free(of_path);
}

static int by_communicator(const void *left, const void *right)
{
    const struct site_use *a = *(struct site_use *const *)left, *b = *(struct site_use *const *)right;

    return a->comm != b->comm ? (a->comm > b->comm) - (a->comm < b->comm) : (a > b) - (a < b);
}

static void list_uses(struct sites *sites, size_t count)
{
    struct site_use **next = sites->listed = must_calloc(count, sizeof(struct site_use *));
    bool *mixed = must_calloc(sites->count, sizeof *mixed);

    for (struct call_site *site = sites->items; site < sites->items + sites->count; site++) {
        site->uses = next;
        next += site->use_count;
        site->use_count = 0;
    }
    for (struct site_use *use = sites->uses; use < sites->uses + count; use++) {
        if (use->site == OTHER_SITE)
            continue;
        struct call_site *site = &sites->items[use->site];
        site->uses[site->use_count++] = use;
        mixed[use->site] |= use->comm != site->uses[0]->comm;
    }
    for (size_t i = 0; i < sites->count; i++)
        if (mixed[i])
            qsort(sites->items[i].uses, sites->items[i].use_count, sizeof(struct site_use *),
                  by_communicator);
    free(mixed);
}

struct sums {
    double count, time_ns, before_ns, wait_ns, doubt_ns;
};

static void add_use(struct sums *sums, const struct site_use *use)
{
    sums->count += (double)use->count;
    sums->time_ns += (double)use->time_ns;
    sums->before_ns += (double)use->before_ns;
    sums->wait_ns += (double)use->wait_ns;
    sums->doubt_ns += (double)use->doubt_ns;
}

static int64_t per_rank(const struct sites *sites, double sum_ns)
{
    return llround(fmin(sum_ns / (double)MAX(sites->ranks, 1), (double)RUN_MAX_NS));
}

static void sum_up(struct sites *sites, size_t count, int64_t elapsed_ns)
{
    struct sums *sums = must_calloc(sites->count, sizeof *sums), other = { 0 }, all = { 0 };

    for (const struct site_use *use = sites->uses; use < sites->uses + count; use++) {
        if (use->site == OTHER_SITE) {
            add_use(&other, use);
            add_use(&all, use);
            continue;
        }
        struct call_site *site = &sites->items[use->site];

        add_use(&sums[use->site], use);
        if (site->kind != KIND_IO)
            add_use(&all, use);
        if (use->time_ns > site->max_ns || !site->max_ns) {
            site->max_ns = use->time_ns;
            site->max_process = use->process;
        }
    }
    for (size_t i = 0; i < sites->count; i++) {
        struct call_site *site = &sites->items[i];

        site->count = sums[i].count;
        site->mean_ns = per_rank(sites, sums[i].time_ns);
        site->before_ns = per_rank(sites, sums[i].before_ns);
        site->wait_ns = site->kind == KIND_IO ? UNKNOWN : per_rank(sites, sums[i].wait_ns);
        site->is_rough =
            site->kind != KIND_IO && sums[i].doubt_ns > ROUGH_SHARE * sums[i].time_ns
            && (double)per_rank(sites, sums[i].doubt_ns) > ROUGH_SHARE_OF_RUN * (double)elapsed_ns;
    }
    sites->other_count = other.count;
    sites->other_ns = per_rank(sites, other.time_ns);
    sites->other_wait_ns = per_rank(sites, other.wait_ns);
    sites->wait_ns = count ? per_rank(sites, all.wait_ns) : UNKNOWN;
    sites->transfer_ns = count ? per_rank(sites, all.time_ns - all.wait_ns) : UNKNOWN;
    free(sums);
}

struct sites *sites_gather(const struct run *run)
{
    struct sites *sites = must_calloc(1, sizeof *sites);
    struct candidate *candidates = list_candidates(run);

    add_uses(sites, run, candidates);
    uint32_t *numbers = find_sites(sites, candidates, run->call_path_count);

    for (struct site_use *use = sites->uses; use < sites->uses + sites->first_use[run->process_count]; use++)
        if (use->site != OTHER_SITE)
            sites->items[use->site = numbers[use->site]].use_count++;
    free(numbers);
    return sites;
}

void sites_measure(struct sites *sites, const struct run *run, const struct balance *balance)
{
    const size_t count = sites->first_use[run->process_count];

    sites->serialization_efficiency = sites->transfer_efficiency = NAN;
    list_uses(sites, count);
    if (count)
        sites_estimate_waiting(sites, run, balance);
    sum_up(sites, count, balance->elapsed_ns);
}

void sites_free(struct sites *sites)
{
    if (!sites)
        return;
    for (size_t i = 0; i < sites->count; i++)
        free(sites->items[i].frames);
    free(sites->items);
    free(sites->uses);
    free(sites->first_use);
    free(sites->listed);
    free(sites);
}
