#include "analyzer/summary/summary.h"

#include "analyzer/summary/copies.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_asked_for(const struct digest *run, const struct question *question)
{
    for (enum grouping by = 0; by < GROUPING_COUNT; by++)
        if (question->only[by] && compare_names(question->only[by], key_of(run, by)) != 0)
            return false;
    return run->ended_at >= question->since_at
           && (question->until_at == UNKNOWN
               || (run->ended_at != UNKNOWN && run->ended_at < question->until_at));
}

/* One user's summary of a shared spool need not name every file of the others, which that user may not read.
 */
static bool concerns(const struct digest *file, const struct summary *summary)
{
    const char *user = summary->question.only[BY_USER];

    return !user || summary->question.any_owner || file->owner <= 0 || compare_names(user, file->user) == 0;
}

static int by_path(const void *left, const void *right)
{
    return strcmp((*(struct digest *const *)left)->path, (*(struct digest *const *)right)->path);
}

/* Returns the number of runs. */
static size_t set_skipped_aside(struct summary *summary, struct digest *const *digests, size_t count,
                                struct digest **runs)
{
    size_t run_count = 0;

    summary->skipped = must_calloc(count, sizeof(struct digest *));
    for (size_t i = 0; i < count; i++) {
        if (digests[i]->owner != UNKNOWN)
            owners_judge(&summary->owners, digests[i]);
        if (!digests[i]->problem)
            runs[run_count++] = digests[i];
        else if (concerns(digests[i], summary))
            summary->skipped[summary->skipped_count++] = digests[i];
    }
    qsort(summary->skipped, summary->skipped_count, sizeof(struct digest *), by_path);
    return run_count;
}

struct summary *summary_compute(struct digest *const *digests, size_t count, const struct question *question)
{
    struct summary *summary = must_calloc(1, sizeof *summary);
    struct digest **runs = must_calloc(count, sizeof(struct digest *));
    size_t asked = 0;

    summary->question = *question;
    summary->owners.believes_all = question->any_owner;
    const size_t records = set_skipped_aside(summary, digests, count, runs);
    const size_t launches = copies_drop(runs, records);

    summary->jobs = jobs_settle(runs, launches);
    for (size_t i = 0; i < launches; i++) {
        if (!is_asked_for(runs[i], question))
            continue;
        summary->without_hours += hours_held(runs[i]->cores) == 0;
        summary->coarse += runs[i]->is_coarse;
        summary->unexplained += runs[i]->is_unexplained;
        runs[asked++] = runs[i];
    }
    summary->copies = records - launches;
    summary->not_asked = launches - asked;
    summary->total = row_of(runs, asked, summary->jobs);
    summary->rows = rows_of(runs, asked, summary->jobs, question->by, question->gpus_first);
    return summary;
}

struct rows summary_jobs(const struct summary *summary, const struct row *row)
{
    return rows_of(row->runs, row->run_count, summary->jobs, BY_JOB, summary->question.gpus_first);
}

void summary_free(struct summary *summary)
{
    if (!summary)
        return;
    rows_clear(&summary->rows);
    owners_clear(&summary->owners);
    free(summary->total.runs);
    free(summary->skipped);
    free(summary->jobs);
    free(summary);
}
