/* Whether a job hangs, and who waits for whom. docs/failures.md gives the rules. */
#ifndef ANALYZER_HANGS_HANG_H
#define ANALYZER_HANGS_HANG_H

#include "base/units.h"
#include "schema/run/run.h"

struct sites;

enum hang_kind {
    HANG_SUSPECTED, /* a deadlock, unless a thread that is idle now calls MPI */
    HANG_NO_PROGRESS,
    HANG_DEADLOCK,
};
extern const char *const hang_kind_names[];

/* One rank's wait for another. */
struct hang_link {
    const struct process *process, *next;
    const struct wait *wait;
    struct label instead; /* the collective that `next` called in the place of this one; or empty */
    int64_t other_root;   /* or the root that it gave, if that differs; or UNKNOWN */
    bool was_sent_to;     /* a receive, for which `next` may have sent a message that does not match */
};

struct hang {
    enum hang_kind kind;
    int64_t for_ns;    /* at least */
    size_t *processes; /* those that are stuck, increasing; none has finalized */
    size_t process_count;
    struct hang_link *links; /* each leads to the next; there may be none if there is no deadlock */
    size_t link_count;
    bool is_cycle; /* the last link leads to the first; if not, to a rank that waits for none that is known */
    bool is_doubtful; /* something may be under way, but it has been for very long */
};

/* NULL if there is no sign of one. It takes time in proportion to the run's size. */
struct hang *hang_find(const struct run *run);
void hang_free(struct hang *hang); /* NULL is fine */

static inline bool hang_is_certain(const struct hang *hang)
{
    return hang && hang->kind != HANG_SUSPECTED;
}

bool run_is_hung(const struct run *run);

static inline bool process_is_stopped(const struct process *p)
{
    return p->stall_count && p->stalls->stopped;
}

/* Where in the code the process is in its call. NULL if that is not certain, or has no name. */
const struct call_site *hang_site(const struct process *p, const struct run *run, const struct sites *sites);

/* Whole sentences, which the caller frees. The last has one for each of the first few links, or is empty.
 * `sites` may be NULL. */
char *hang_headline(const struct hang *hang, const struct run *run);
char *hang_link_sentence(const struct hang_link *link, const struct run *run, const struct sites *sites);
char *hang_links_text(const struct hang *hang, const struct run *run, const struct sites *sites);

#endif
