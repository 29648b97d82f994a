/* Who came late to a site: in a collective the members that waited least, and for a message its other end. */
#include "analyzer/code/waiting.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define WORTH_BLAME 0.2 /* the longest wait, as a share of the longest time at the site */
#define LONG_WAIT 0.25  /* as a share of the longest wait */
#define NEAR_LEAST 0.15 /* of the way from a team's shortest wait to its longest */
#define WAITS_TOO 0.5   /* a rank that waits this share of another's wait is not its cause */

struct search {
    const struct run *run;
    const struct call_site *site;
    double long_wait_ns;
    struct lateness found; /* in any order, and with repeats */
};

static void blame(struct search *search, size_t process)
{
    struct lateness *found = &search->found;

    found->processes = must_grow(found->processes, found->count, sizeof *found->processes);
    found->processes[found->count++] = process;
}

/* Members that made the same collective from another site have only their total for that call. */
static void blame_absent(struct search *search, struct team team, double limit_ns)
{
    const struct run *run = search->run;

    for (size_t i = 0, next = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        if (next < team.count && team.uses[next]->process == i) {
            next++;
            continue;
        }
        for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
            if ((double)call->time_ns <= limit_ns
                && strcmp(run->call_names[call->call].name, search->site->call) == 0)
                blame(search, i);
    }
}

/* A call that need not synchronize also lets an early rank through, so there the late one must have had more
 * to do. */
static void blame_in_team(struct search *search, struct team team)
{
    const struct site_use *longest = team.uses[0];
    const bool synchronizes = search->site->synchronizes;
    int64_t least = INT64_MAX;

    for (size_t i = 0; i < team.count; i++) {
        longest = team.uses[i]->wait_ns > longest->wait_ns ? team.uses[i] : longest;
        least = MIN(least, team.uses[i]->wait_ns);
    }
    const double most = (double)longest->wait_ns, limit = (double)least + NEAR_LEAST * (most - (double)least);
    if (most < search->long_wait_ns)
        return;
    if (!team.is_whole && synchronizes && longest->comm == 0)
        blame_absent(search, team, NEAR_LEAST * most + (double)(longest->time_ns - longest->wait_ns));
    if ((double)least > WAITS_TOO * most) {
        search->found.in_turn |= team.is_whole && !site_is_pairwise(search->site);
        return;
    }
    for (size_t i = 0; i < team.count; i++)
        if ((double)team.uses[i]->wait_ns <= limit
            && (synchronizes
                || (double)extra_work_ns(search->run, team.uses[i], longest) >= LONG_WAIT * most))
            blame(search, team.uses[i]->process);
}

static int by_process(const void *process, const void *use)
{
    const uint32_t a = *(const uint32_t *)process, b = (*(struct site_use *const *)use)->process;

    return (a > b) - (a < b);
}

/* Waiting spreads from rank to rank, so a peer that waits here too has only passed it on. Returns whether any
 * long wait had a peer. */
static bool blame_peers(struct search *search)
{
    const struct call_site *site = search->site;
    bool any = false;

    for (size_t i = 0; i < site->use_count; i++) {
        const struct site_use *use = site->uses[i];
        const uint32_t peer = (uint32_t)use->peer;

        if (use->peer == UNKNOWN || peer == use->process || (double)use->wait_ns < search->long_wait_ns)
            continue;
        struct site_use **its =
            bsearch(&peer, site->uses, site->use_count, sizeof(struct site_use *), by_process);
        if (!its || (double)(*its)->wait_ns <= WAITS_TOO * (double)use->wait_ns)
            blame(search, peer);
        else
            search->found.in_turn = true;
        any = true;
    }
    return any;
}

static int by_index(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return (a > b) - (a < b);
}

static void put_in_order(struct lateness *found)
{
    size_t kept = 1;

    qsort(found->processes, found->count, sizeof *found->processes, by_index);
    for (size_t i = 1; i < found->count; i++)
        if (found->processes[i] != found->processes[kept - 1])
            found->processes[kept++] = found->processes[i];
    found->count = kept;
    found->in_turn = false;
}

struct lateness site_lateness(const struct run *run, const struct call_site *site)
{
    struct search search = { .run = run, .site = site };
    int64_t most = 0;

    for (size_t i = 0; i < site->use_count; i++)
        most = MAX(most, site->uses[i]->wait_ns);
    search.long_wait_ns = LONG_WAIT * (double)most;
    if (most < NS_PER_MS || (double)most < WORTH_BLAME * (double)site->max_ns)
        return search.found;
    if (!site_is_pairwise(site) || !blame_peers(&search))
        for (size_t first = 0; first < site->use_count;) {
            const struct team team = site_team(site, first);

            blame_in_team(&search, team);
            first += team.count;
        }
    if (search.found.count)
        put_in_order(&search.found);
    search.found.in_turn &=
        (double)most > WAITS_TOO * (double)site->max_ns; /* less may be the network's jitter */
    return search.found;
}
