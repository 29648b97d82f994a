/* Splits MPI time into waiting and transfer. Private to the analysis of sites. */
#ifndef ANALYZER_CODE_WAITING_H
#define ANALYZER_CODE_WAITING_H

#include "analyzer/code/sites.h"

/* Sets every use's wait_ns and doubt_ns, and the efficiencies. The sites must have their lists of uses. */
void sites_estimate_waiting(struct sites *sites, const struct run *run, const struct balance *balance);

/* The ranks that made a site's calls on one communicator; for other calls than collectives, all its ranks. */
struct team {
    struct site_use **uses;
    size_t count;
    bool is_whole; /* false if some members made the same calls from elsewhere */
};

/* The team that starts at the site's use number `first`. */
struct team site_team(const struct call_site *site, size_t first);

/* How much longer one rank worked than another, over the run or just before these calls. */
int64_t extra_work_ns(const struct run *run, const struct site_use *use, const struct site_use *other);

static inline bool site_is_pairwise(const struct call_site *site)
{
    return site->kind == KIND_POINT || site->kind == KIND_WAIT || site->kind == KIND_POLL;
}

#endif
