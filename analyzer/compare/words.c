/* What a comparison calls its runs, and what it says before any figure. */
#include "analyzer/compare/draft.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

#define SAME_SPEED 0.02 /* a smaller change in a run's time is taken for noise */

/* Long paths differ at their ends, so the directory that they share is said once. */
static void name_runs(struct comparison *c)
{
    const char *first = c->runs[0].path;
    size_t shared = strlen(first);

    for (size_t i = 0; i < c->run_count; i++)
        while (shared && (first[shared - 1] != '/' || strncmp(first, c->runs[i].path, shared) != 0))
            shared--;
    shared = shared > strlen("/") ? shared : 0;
    c->directory = shared ? must_format("%.*s", (int)shared, first) : NULL;
    for (size_t i = 0; i < c->run_count; i++)
        c->runs[i].name = c->runs[i].path + shared;
}

const char *why_not_timed(const struct compared_run *run)
{
    if (run->source != SOURCE_COLLECTOR)
        return "was imported";
    if (run->timed)
        return NULL;
    return run->state == RUN_RUNNING ? "is still running" : "is incomplete";
}

static char *times_compared(const struct compared_run *base, const struct compared_run *run)
{
    const struct compared_run *untimed = base->timed ? run : base;

    if (!untimed->timed)
        return must_format("The times of %s and %s cannot be compared, as %s %s.", base->name, run->name,
                           untimed->name, why_not_timed(untimed));
    const double speedup = base->elapsed_s / run->elapsed_s;

    if (fabs(speedup - 1) < SAME_SPEED)
        return must_format("%s took about as long as %s.", run->name, base->name);
    if (speedup > 1)
        return must_format("%s ran %.2f times as fast as %s.", run->name, speedup, base->name);
    return must_format("%s took %.2f times as long as %s.", run->name, 1 / speedup, base->name);
}

/* In a scaling study it has the study's base, so that no run gets two speed-ups. */
static char *headline(const struct comparison *c)
{
    if (c->timed_sizes >= 2)
        return times_compared(&c->runs[c->smallest], &c->runs[c->largest]);
    return times_compared(c->runs, &c->runs[c->run_count - 1]);
}

static void add_caveat(struct comparison *c, char *sentence)
{
    c->caveats = must_grow(c->caveats, c->caveat_count, sizeof *c->caveats);
    c->caveats[c->caveat_count++] = sentence;
}

static void find_caveats(struct draft *draft)
{
    struct comparison *c = &draft->result;

    if (comparison_row(c, "command")->differs)
        add_caveat(c, must_format("The runs' commands differ, so they may not have done the same work. A "
                                  "speed-up holds only if they did."));
    for (size_t i = 0; i < c->run_count; i++) {
        const struct compared_run *run = &c->runs[i];

        if (run->source != SOURCE_COLLECTOR)
            add_caveat(c, must_format("%s was imported and holds no MPI times, so it gives no speed-up.",
                                      run->name));
        else if (!run->timed)
            add_caveat(
                c, must_format("%s %s. Its figures cover only what was recorded, so it gives no speed-up.",
                               run->name, why_not_timed(run)));
        else if (draft->runs[i].too_short)
            add_caveat(c, must_format("%s lasted under a second, too short for its timing to mean much.",
                                      run->name));
    }
}

void comparison_words(struct draft *draft)
{
    name_runs(&draft->result);
    draft->result.headline = headline(&draft->result);
    find_caveats(draft);
}
