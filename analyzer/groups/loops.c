/* Roles by call site. A rank's loop is the outermost function that leads to its main MPI call and that some
 * other rank never passes through. Ranks have roles if each does most of its work in such a function of its
 * role's own. Lines and addresses are not compared: programs and compilers write one exchange twice. */
#include "analyzer/groups/loops.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define LOOP_WORK_SHARE 0.75
#define LOOP_CALLS 10 /* fewer may be set-up */

struct search {
    const struct sites *sites;
    const size_t *processes;
    size_t count;
};

static const struct site_use *uses_of(const struct sites *sites, size_t process)
{
    return sites->uses + sites->first_use[process];
}

static bool passes_through(const struct call_site *site, const char *function)
{
    for (const struct code_frame *f = site->frames; f < site->frames + site->frame_count; f++)
        if (f->function && strcmp(f->function, function) == 0)
            return true;
    return false;
}

/* What one rank did under a function. */
struct activity {
    double work_ns, all_work_ns;
    double sends, receives, collectives;
    bool any;
};

/* `under` is as sites->items. */
static struct activity activity_of(const struct sites *sites, size_t process, const bool *under)
{
    struct activity found = { 0 };

    for (const struct site_use *use = uses_of(sites, process); use < uses_of(sites, process + 1); use++) {
        found.all_work_ns += (double)use->before_ns;
        if (use->site == OTHER_SITE || !under[use->site])
            continue;
        const struct call_site *site = &sites->items[use->site];

        found.any = true;
        found.work_ns += (double)use->before_ns;
        found.collectives += site->kind == KIND_COLLECTIVE ? (double)use->count : 0;
        found.sends += site->kind == KIND_POINT && strcasestr(site->call, "send") ? (double)use->count : 0;
        found.receives += site->kind == KIND_POINT && strcasestr(site->call, "recv") ? (double)use->count : 0;
    }
    return found;
}

/* The ends of a pipeline only send or only receive. */
static bool is_loop(struct activity a)
{
    return a.work_ns >= LOOP_WORK_SHARE * a.all_work_ns
           && (a.collectives >= LOOP_CALLS || (a.sends >= LOOP_CALLS && a.receives >= LOOP_CALLS));
}

/* Gives `role` to the ranks that pass through the function, unless all do, or it is not the loop of each. */
static bool claim_ranks(const struct search *search, const char *function, size_t role, size_t *roles)
{
    const struct sites *sites = search->sites;
    bool *under = must_calloc(sites->count, sizeof *under),
         *users = must_calloc(search->count, sizeof *users);
    size_t user_count = 0;
    bool clear = true;

    for (size_t i = 0; i < sites->count; i++)
        under[i] = passes_through(&sites->items[i], function);
    for (size_t i = 0; i < search->count; i++) {
        struct activity activity = activity_of(sites, search->processes[i], under);

        user_count += users[i] = activity.any;
        clear &= !activity.any || (roles[i] == SIZE_MAX && is_loop(activity));
    }
    for (size_t i = 0; clear && user_count < search->count && i < search->count; i++)
        roles[i] = users[i] ? role : roles[i];
    free(under);
    free(users);
    return clear && user_count < search->count;
}

/* The site that most of the process's work leads to, or NULL. */
static const struct call_site *main_site(const struct sites *sites, size_t process)
{
    const struct site_use *most = NULL;

    for (const struct site_use *use = uses_of(sites, process); use < uses_of(sites, process + 1); use++)
        most = !most || use->before_ns > most->before_ns ? use : most;
    return most && most->site != OTHER_SITE ? &sites->items[most->site] : NULL;
}

/* Returns the loop of the rank at `first`, or NULL. */
static const char *claim_loop(const struct search *search, size_t first, size_t role, size_t *roles)
{
    const struct call_site *site = main_site(search->sites, search->processes[first]);

    if (!site || site->use_count >= search->sites->ranks)
        return NULL;
    for (size_t i = site->frame_count; i-- > 0;)
        if (site->frames[i].function && claim_ranks(search, site->frames[i].function, role, roles))
            return site->frames[i].function;
    return NULL;
}

size_t number_loops(const struct sites *sites, const size_t *processes, size_t count, size_t *roles,
                    const char *loops[MAX_LOOPS])
{
    struct search search = { sites, processes, count };
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        roles[i] = SIZE_MAX;
    for (size_t i = 0; sites->count && count > 1 && i < count; i++) {
        if (roles[i] != SIZE_MAX)
            continue;
        if (found == MAX_LOOPS || (loops[found] = claim_loop(&search, i, found, roles)) == NULL)
            return 0;
        found++;
    }
    return found;
}
