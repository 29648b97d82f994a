#include "analyzer/summary/rows.h"

#include "analyzer/findings/rules.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *const grouping_names[] = { "user", "account", "program", "job" };

const char *waste_key(size_t cause)
{
    return cause == WASTE_UNUSED ? "unused" : time_part_keys[cause];
}

const char *waste_words(size_t cause)
{
    return cause == WASTE_UNUSED ? "unused cores" : time_part_words[cause];
}

static void add_demand(struct demand *demand, double asked, double used)
{
    if (!(asked > 0 && used >= 0))
        return;
    demand->asked += asked;
    demand->used += used;
    demand->jobs++;
}

static void add_job(struct row *row, const struct job *job)
{
    row->job_count++;
    row->endings[job->ended]++;
    add_demand(&row->memory, job->asked_bytes, job->peak_bytes);
    if (job->started_at == UNKNOWN)
        return;
    row->started_at = row->started_at == UNKNOWN ? job->started_at : MIN(row->started_at, job->started_at);
    if (job->ended != ENDED_running)
        add_demand(&row->time, (double)job->time_limit_ns, (double)(job->ended_at - job->started_at));
}

static void add_run(struct row *row, const struct digest *run)
{
    hours_add(&row->cores, run->cores, 1);
    hours_add(&row->gpus, run->gpus, 1);
    for (enum time_part part = 0; part < PART_COUNT; part++)
        row->wasted[part] += run->lost[part];
    row->wasted[WASTE_UNUSED] += run->cores.unused;
    row->ended_at = MAX(row->ended_at, run->ended_at);
    if (!row->worst
        || run->cores.lost + run->cores.unused > row->worst->cores.lost + row->worst->cores.unused)
        row->worst = run;
}

/* Each run counts toward its own most costly finding alone, as the costs of a run's findings overlap. */
static void choose_finding(struct row *row)
{
    struct tally {
        const struct digest *worst;
        double core_hours;
    } tallies[RULE_COUNT];
    size_t count = 0;

    for (size_t i = 0; i < row->run_count; i++) {
        const struct advice *advice = digest_advice(row->runs[i]);
        struct tally *tally = tallies;

        if (!advice)
            continue;
        while (tally < tallies + count && strcmp(digest_advice(tally->worst)->id, advice->id) != 0)
            tally++;
        if (tally == tallies + count)
            tallies[count++] = (struct tally){ row->runs[i], 0 };
        tally->core_hours += advice->core_hours;
        if (advice->core_hours > digest_advice(tally->worst)->core_hours)
            tally->worst = row->runs[i];
    }
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (row->advice && tally->core_hours <= row->advice_core_hours)
            continue;
        row->worst = tally->worst;
        row->advice = digest_advice(tally->worst);
        row->advice_core_hours = tally->core_hours;
    }
}

struct row row_of(struct digest **runs, size_t count, const struct job *jobs)
{
    struct row row = { .runs = runs, .run_count = count, .started_at = UNKNOWN, .ended_at = UNKNOWN };

    for (size_t i = 0; i < count; i++) {
        const struct job *job = &jobs[runs[i]->job_number];

        if (i == 0 || runs[i]->job_number != runs[i - 1]->job_number)
            add_job(&row, job);
        if (job->ended > ENDED_unknown && job->ended < ENDED_running)
            row.failed_core_hours += hours_held(runs[i]->cores);
        add_run(&row, runs[i]);
    }
    choose_finding(&row);
    return row;
}

size_t row_main_cause(const struct row *row)
{
    size_t largest = 0;

    for (size_t cause = 1; cause < WASTE_COUNT; cause++)
        largest = row->wasted[cause] > row->wasted[largest] ? cause : largest;
    return row->wasted[largest] > 0 ? largest : WASTE_COUNT;
}

const char *key_of(const struct digest *run, enum grouping by)
{
    return (const char *[]){ run->user, run->account, run->program, run->job ? run->job : run->path }[by];
}

static int compare_keys(const struct digest *a, const struct digest *b, enum grouping by)
{
    return by == BY_JOB ? compare_jobs(a, b) : compare_names(key_of(a, by), key_of(b, by));
}

static int by_key_and_job(const void *left, const void *right, void *by)
{
    const struct digest *a = *(struct digest *const *)left, *b = *(struct digest *const *)right;
    int order = compare_keys(a, b, *(enum grouping *)by);

    order = order ? order : COMPARE(a->job_number, b->job_number);
    return order ? order : strcmp(a->path, b->path);
}

/* Unknown comes after none. */
static int compare_waste(struct hours a, struct hours b)
{
    return COMPARE(fmax(hours_wasted(b), -1), fmax(hours_wasted(a), -1));
}

static int by_waste(const void *left, const void *right, void *gpus_first)
{
    const struct row *a = left, *b = right;
    int order = *(bool *)gpus_first ? compare_waste(a->gpus, b->gpus) : 0;

    order = order ? order : compare_waste(a->cores, b->cores);
    return order ? order : COMPARE(a->runs, b->runs);
}

struct rows rows_of(struct digest *const *runs, size_t count, const struct job *jobs, enum grouping by,
                    bool gpus_first)
{
    struct rows rows = { .runs = must_calloc(count, sizeof(struct digest *)) };

    memcpy(rows.runs, runs, count * sizeof(struct digest *));
    qsort_r(rows.runs, count, sizeof(struct digest *), by_key_and_job, &by);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_keys(rows.runs[first], rows.runs[end], by) == 0)
            end++;
        rows.items = must_grow(rows.items, rows.count, sizeof *rows.items);
        rows.items[rows.count] = row_of(rows.runs + first, end - first, jobs);
        rows.items[rows.count++].key = key_of(rows.runs[first], by);
    }
    if (rows.count)
        qsort_r(rows.items, rows.count, sizeof *rows.items, by_waste, &gpus_first);
    return rows;
}

void rows_clear(struct rows *rows)
{
    free(rows->items);
    free(rows->runs);
}
