#include "tests/support/diagnosis.h"

#include "analyzer/analysis.h"
#include "analyzer/findings/rules.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct run *last_run;
static struct analysis *last;

const struct findings *diagnose(struct run *run)
{
    analysis_free(last);
    run_free(last_run);
    last_run = run;
    last = analysis_compute(run, NULL);
    for (const struct finding *f = last->findings->items; f < last->findings->items + last->findings->count;
         f++)
        CHECK(f->id, f->message && f->fix);
    return last->findings;
}

const struct finding *found(const char *id)
{
    if (!was_found(id))
        fprintf(stderr, "no %s among: %s\n", id, found_ids());
    REQUIRE(was_found(id));
    return findings_find(last->findings, id);
}

/* A misspelt id would make `!was_found()` always hold. */
bool was_found(const char *id)
{
    size_t row = 0;

    while (row < RULE_COUNT && strcmp(rules[row].id, id) != 0)
        row++;
    REQUIRE(row < RULE_COUNT);
    return findings_find(last->findings, id);
}

const char *found_ids(void)
{
    const char *ids = "";

    for (size_t i = 0; i < last->findings->count; i++)
        ids = synthetic_text(last_run, "%s%s%s", ids, i ? " " : "", last->findings->items[i].id);
    return ids;
}

const struct analysis *diagnosed(void)
{
    return last;
}

void stage_load(struct run *run, int64_t rank, size_t thread, double busy, double waiting)
{
    struct process *p = synthetic_rank(run, rank);

    p->threads[thread].window_cpu_ns = llround(busy * (double)process_window_ns(p));
    p->threads[thread].cpu_wait_ns = llround(waiting * (double)process_window_ns(p));
    if (thread == 0)
        p->cpu_wait_ns = llround(waiting * (double)process_useful_ns(p));
}

void stage_crowd(struct run *run, int64_t first_rank, int64_t last_rank, const char *cpus, double busy)
{
    for (int64_t rank = first_rank; rank <= last_rank; rank++) {
        synthetic_bind(run, rank, cpus);
        for (size_t i = 0; i < synthetic_rank(run, rank)->thread_count; i++)
            stage_load(run, rank, i, busy, 1 - busy);
    }
}

void stage_move(struct run *run, int64_t rank, int64_t node)
{
    synthetic_rank(run, rank)->node = node;
    REQUIRE(run_index(run) == 0);
}
