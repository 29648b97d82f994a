#include "report/summary/columns.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define AS_KEY(name, ...) #name,
#define AS_WORDS(name, words, ...) words,
static const char *const ending_keys[] = { OUTCOMES(AS_KEY) }, *const ending_words[] = { OUTCOMES(AS_WORDS) };

const char *key_words(const struct row *row)
{
    return row->key ? row->key : "(not recorded)";
}

void put_hours(struct doc *doc, const char *key, const char *label, double hours, struct time_unit unit)
{
    const struct label words = doc_is(doc, FOR_PEOPLE) ? as_hours(hours, unit) : (struct label){ "" };

    doc_put(doc, key, label, shown_as(value_amount(hours), isnan(hours) ? NULL : words.text));
}

static void put_time(struct doc *doc, const char *key, const char *label, int64_t at)
{
    const struct label words = doc_is(doc, FOR_PEOPLE) ? as_local_time(at, LOCAL_MINUTE) : as_utc_time(at);

    doc_put(doc, key, label, value_text(at == UNKNOWN ? NULL : words.text));
}

/* People are not shown a column that the question has fixed. */
static void put_about(struct doc *doc, const struct row_view *view, const struct row *row)
{
    static const struct digest none;
    const struct digest *run = row->worst ? row->worst : &none;
    const struct question *question = &view->summary->question;
    const bool by_job = view->by == BY_JOB;

    doc_put(doc, "jobs", by_job ? NULL : "Jobs", value_count(row->job_count));
    doc_put(doc, "runs", NULL, value_count(row->run_count));
    put_time(doc, "started_at", by_job && doc_is(doc, IN_PAGE) ? "Started" : NULL, row->started_at);
    put_time(doc, "ended_at", NULL, row->ended_at);
    if (!by_job)
        return;
    doc_put(doc, "user", question->by == BY_USER || question->only[BY_USER] ? NULL : "User",
            value_text(run->user));
    doc_put(doc, "program", question->by == BY_PROGRAM ? NULL : "Program", value_text(run->program));
    doc_put(doc, "account", NULL, value_text(run->account));
    doc_put(doc, "partition", NULL, value_text(run->partition));
    doc_put(doc, "cluster", NULL, value_text(run->cluster));
    doc_put(doc, "job_name", NULL, value_text(run->job_name));
}

/* Runs that tell no hours at all, such as imports, make them unknown rather than 0. */
static double if_known(const struct row *row, double hours)
{
    return row->run_count && hours_held(row->cores) == 0 ? NAN : hours;
}

static void put_cores(struct doc *doc, const struct row_view *view, const struct row *row)
{
    const struct hours cores = row->cores;

    put_hours(doc, "core_hours", "Held", if_known(row, hours_held(cores)), view->unit);
    put_hours(doc, "useful_core_hours", "Useful", if_known(row, hours_useful(cores)), view->unit);
    put_hours(doc, "wasted_core_hours", "Wasted", if_known(row, hours_wasted(cores)), view->unit);
    doc_put(doc, "wasted_share", "Share", value_percent(hours_wasted_share(cores)));
    put_hours(doc, "unmeasured_core_hours", view->summary->total.cores.unmeasured > 0 ? "Unmeasured" : NULL,
              if_known(row, cores.unmeasured), view->unit);
}

static void put_causes(struct doc *doc, const struct row *row)
{
    const size_t main_cause = row_main_cause(row);
    const bool known = !isnan(if_known(row, hours_wasted(row->cores))), nested = doc_is(doc, IN_JSON);

    doc_put(doc, "main_cause", "Main cause",
            main_cause == WASTE_COUNT ? value_text(NULL)
                                      : shown_as(value_text(waste_key(main_cause)), waste_words(main_cause)));
    if (!doc_is(doc, FOR_SCRIPTS) || (nested && !doc_object(doc, "waste_by_cause", known)))
        return;
    for (size_t cause = 0; cause < WASTE_COUNT; cause++)
        if (is_waste(cause))
            doc_put(doc, nested ? waste_key(cause) : as_label("wasted_%s", waste_key(cause)).text, NULL,
                    value_amount(known ? row->wasted[cause] : NAN));
    if (nested)
        doc_close(doc);
}

static void put_gpus(struct doc *doc, const struct row_view *view, const struct row *row)
{
    const struct hours gpus = row->gpus;

    if (doc_is(doc, FOR_PEOPLE) && hours_held(view->summary->total.gpus) == 0)
        return;
    put_hours(doc, "gpu_hours", "GPU held", hours_held(gpus), view->unit);
    put_hours(doc, "useful_gpu_hours", doc_is(doc, IN_TEXT) ? "GPU useful" : NULL, hours_useful(gpus),
              view->unit);
    put_hours(doc, "wasted_gpu_hours", "GPU wasted", hours_wasted(gpus), view->unit);
    doc_put(doc, "wasted_gpu_share", doc_is(doc, IN_TEXT) ? "Share" : NULL,
            value_percent(hours_wasted_share(gpus)));
    put_hours(doc, "unmeasured_gpu_hours",
              doc_is(doc, IN_TEXT) && view->summary->total.gpus.unmeasured > 0 ? "Unmeasured" : NULL,
              gpus.unmeasured, view->unit);
}

static void put_finding(struct doc *doc, const struct row_view *view, const struct row *row)
{
    doc_put(doc, "top_finding", "Top finding", value_text(row->advice ? row->advice->id : NULL));
    put_hours(doc, "top_finding_core_hours", doc_is(doc, IN_TEXT) ? "Cost" : NULL,
              row->advice_core_hours > 0 ? row->advice_core_hours : NAN, view->unit);
}

/* "3 finished, 1 out of time", or for one job just "finished". */
static char *endings_of(const struct row *row, bool by_job)
{
    char *text = must_format("%s", "");

    for (enum ended ended = 0; ended < ENDED_COUNT; ended++) {
        char *before = text;

        if (!row->endings[ended])
            continue;
        text = by_job && row->job_count == 1 ? must_format("%s", ending_words[ended])
                                             : must_format("%s%s%zu %s", before, *before ? ", " : "",
                                                           row->endings[ended], ending_words[ended]);
        free(before);
    }
    return text;
}

static void put_endings(struct doc *doc, const struct row *row, bool by_job)
{
    const bool nested = doc_is(doc, IN_JSON);

    if (doc_is(doc, FOR_PEOPLE)) {
        doc_put(doc, NULL, by_job ? "Ending" : "Endings", value_taken(endings_of(row, by_job)));
        return;
    }
    if (nested)
        doc_object(doc, "endings", true);
    for (enum ended ended = 0; ended < ENDED_COUNT; ended++)
        doc_put(doc, nested ? ending_keys[ended] : as_label("jobs_%s", ending_keys[ended]).text, NULL,
                value_count(row->endings[ended]));
    if (nested)
        doc_close(doc);
}

static double mean(double sum, const struct demand *demand)
{
    return demand->jobs ? sum / (double)demand->jobs : NAN;
}

static struct value mean_time(double sum_ns, const struct demand *time)
{
    return value_duration(time->jobs ? llround(mean(sum_ns, time)) : UNKNOWN);
}

static void put_requests(struct doc *doc, const struct row_view *view, const struct row *row)
{
    const bool by_job = view->by == BY_JOB;
    const struct demand *memory = &row->memory, *time = &row->time;

    doc_put(doc, "memory_asked_bytes", "Memory asked", value_byte_sum(round(mean(memory->asked, memory))));
    doc_put(doc, "memory_used_bytes", NULL, value_byte_sum(round(mean(memory->used, memory))));
    doc_put(doc, "memory_used_share", "Memory used",
            value_percent(memory->jobs ? memory->used / memory->asked : NAN));
    doc_put(doc, "time_asked_s", "Time asked", mean_time(time->asked, time));
    doc_put(doc, "time_used_s", NULL, mean_time(time->used, time));
    doc_put(doc, "time_used_share", "Time used", value_percent(time->jobs ? time->used / time->asked : NAN));
    put_hours(doc, "failed_core_hours",
              by_job || view->summary->total.failed_core_hours == 0 ? NULL : "Failed", row->failed_core_hours,
              view->unit);
    put_endings(doc, row, by_job);
}

void put_figures_of(struct doc *doc, const struct row_view *view, const struct row *row, unsigned groups)
{
    if (groups & COLUMNS_ABOUT)
        put_about(doc, view, row);
    if (groups & COLUMNS_CORES)
        put_cores(doc, view, row);
    if (groups & COLUMNS_CAUSES)
        put_causes(doc, row);
    if (groups & COLUMNS_GPUS)
        put_gpus(doc, view, row);
    if (groups & COLUMNS_FINDING)
        put_finding(doc, view, row);
    if (groups & COLUMNS_RUN)
        doc_put(doc, "run", "Run to open", value_code(row->worst ? row->worst->path : NULL));
    if (groups & COLUMNS_REQUESTS)
        put_requests(doc, view, row);
}

void put_row(struct doc *doc, const struct row_view *view, const struct row *row, unsigned groups)
{
    static const char *const labels[] = { "User", "Account", "Program", "Job" };

    doc_row(doc);
    doc_put(doc, "key", labels[view->by], shown_as(value_text(row->key), key_words(row)));
    put_figures_of(doc, view, row, groups);
}
