#include "analyzer/compare/compare.h"

#include "analyzer/analysis.h"
#include "analyzer/compare/draft.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct comparison *comparison_new(size_t run_count)
{
    struct draft *draft = must_calloc(1, sizeof *draft);

    draft->result.run_count = run_count;
    draft->result.runs = must_calloc(run_count, sizeof *draft->result.runs);
    draft->runs = must_calloc(run_count, sizeof *draft->runs);
    return &draft->result;
}

static bool ran_to_the_end(const struct run *run)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].ending != ENDING_FINALIZED)
            return false;
    return run->state == RUN_FINISHED;
}

/* Ranks that left no record are taken to be like the others. */
static int64_t count_cores(const struct analysis *analysis)
{
    const struct openmp_balance *openmp = &analysis->balance->openmp;
    double threads = 0;

    if (analysis->run->source != SOURCE_COLLECTOR)
        return UNKNOWN;
    for (size_t i = 0; i < analysis->run->process_count; i++)
        threads += openmp->used && openmp->ranks[i].threads > 1
                       ? fmin((double)openmp->ranks[i].threads, MAX_CPUS)
                       : 1;
    return llround(threads * (double)analysis->tree->ranks / (double)analysis->run->process_count);
}

static void note_what_was_recorded(struct draft_run *noted, const struct run *run)
{
    for (size_t i = 0; i < run->event_count; i++)
        noted->asked_counters |= run->events[i].requested != 0;
    for (size_t i = 0; i < run->node_count; i++) {
        noted->has_gpus |= run->nodes[i].gpu_count > 0;
        noted->has_nics |= run->nodes[i].nic_count > 0;
    }
}

void comparison_add(struct comparison *comparison, const struct analysis *analysis)
{
    struct draft *draft = (struct draft *)comparison;
    const struct run *run = analysis->run;
    int64_t elapsed_ns = analysis->tree->elapsed_ns;

    comparison->runs[draft->added] = (struct compared_run){
        .path = must_format("%s", run->path ? run->path : run->id),
        .state = run->state,
        .source = run->source,
        .timed = run->source == SOURCE_COLLECTOR && ran_to_the_end(run) && elapsed_ns > 0,
        .elapsed_s = elapsed_ns == UNKNOWN ? NAN : (double)elapsed_ns / 1e9,
    };
    draft->runs[draft->added] = (struct draft_run){
        .ranks = analysis->tree->ranks,
        .nodes = (int64_t)run->node_count,
        .cores = count_cores(analysis),
        .too_short = analysis->balance->too_short,
        .has_account = analysis->account->is_detailed,
        .lists_calls = run->source == SOURCE_COLLECTOR,
    };
    note_what_was_recorded(&draft->runs[draft->added], run);
    for (enum time_part part = 0; part < PART_COUNT; part++)
        draft->runs[draft->added].part_s[part] = account_part_ns(analysis->account, part) / 1e9;
    figures_add(draft, analysis);
    finding_changes_add(draft, analysis);
    draft->added++;
}

void comparison_finish(struct comparison *comparison)
{
    struct draft *draft = (struct draft *)comparison;
    struct compared_run *runs = comparison->runs;

    for (size_t i = 0; i < comparison->run_count; i++)
        runs[i].speedup = runs[0].timed && runs[i].timed ? runs[0].elapsed_s / runs[i].elapsed_s : NAN;
    rows_finish(draft);
    finding_changes_finish(draft);
    scaling_study(draft);
    comparison_words(draft);
}

void comparison_free(struct comparison *comparison)
{
    struct draft *draft = (struct draft *)comparison;

    if (!comparison)
        return;
    rows_free(draft);
    finding_changes_free(draft);
    for (size_t i = 0; i < comparison->run_count; i++)
        free(comparison->runs[i].path);
    for (size_t i = 0; i < comparison->caveat_count; i++)
        free(comparison->caveats[i]);
    free(comparison->caveats);
    free(comparison->directory);
    free(comparison->headline);
    free(comparison->scaling);
    free(comparison->scaling_loss);
    free(comparison->runs);
    free(draft->runs);
    free(draft);
}
