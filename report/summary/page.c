#include "report/summary/page.h"

#include "analyzer/summary/trend.h"
#include "base/memory.h"
#include "report/formats/format.h"
#include "report/formats/json_writer.h"
#include "report/summary/note.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A job with its note takes about 1 KB, and the page should fit in a mail. */
enum { MOST_ROWS = 1000, MOST_JOBS = 5000 };

static size_t jobs_shown(const struct page_rows *rows, size_t most)
{
    size_t count = 0;

    for (size_t i = 0; i < rows->count; i++)
        count += MIN(rows->jobs[i].count, most);
    return count;
}

struct page_rows page_rows_of(const struct summary *summary)
{
    if (summary->question.by == BY_JOB)
        return (struct page_rows){ .count = MIN(summary->rows.count, MOST_JOBS) };
    struct page_rows rows = { .count = MIN(summary->rows.count, MOST_ROWS), .most_jobs = MOST_JOBS };

    rows.jobs = must_calloc(rows.count, sizeof *rows.jobs);
    for (size_t i = 0; i < rows.count; i++)
        rows.jobs[i] = summary_jobs(summary, &summary->rows.items[i]);
    while (jobs_shown(&rows, rows.most_jobs) > MOST_JOBS)
        rows.most_jobs -= MAX(rows.most_jobs / 10, 1);
    return rows;
}

void page_rows_clear(struct page_rows *rows)
{
    for (size_t i = 0; rows->jobs && i < rows->count; i++)
        rows_clear(&rows->jobs[i]);
    free(rows->jobs);
}

/* The jobs that the page holds of one row. */
struct shown {
    const struct row *jobs;
    size_t count;
};

static struct shown shown_of(const struct summary *summary, const struct page_rows *rows, size_t row)
{
    return rows->jobs ? (struct shown){ rows->jobs[row].items, MIN(rows->jobs[row].count, rows->most_jobs) }
                      : (struct shown){ &summary->rows.items[row], 1 };
}

static void put_jobs(struct doc *doc, const struct row_view *view, const struct page_rows *rows)
{
    const struct row_view by_job = { view->summary, BY_JOB, view->unit };

    doc_table(doc, "summary-jobs", IN_PAGE);
    for (size_t i = 0; i < rows->count; i++) {
        const struct shown shown = shown_of(view->summary, rows, i);

        for (const struct row *job = shown.jobs; job < shown.jobs + shown.count; job++)
            put_row(doc, &by_job, job, ALL_COLUMNS & ~COLUMNS_RUN);
    }
    doc_close(doc);
    doc_chart(doc, "summary-jobs");
}

void put_page_tables(struct doc *doc, const struct row_view *view, const struct page_rows *rows)
{
    static const char *const titles[] = { "Users", "Accounts", "Programs", "Jobs" };
    const struct rows *all = &view->summary->rows;

    doc_section(doc, "rows", titles[view->by]);
    doc_add(doc, "in core-%s, with most waste first", view->unit.name);
    if (rows->jobs) {
        doc_table(doc, "summary-rows", IN_PAGE);
        for (size_t i = 0; i < rows->count; i++)
            put_row(doc, view, &all->items[i], ALL_COLUMNS & ~(COLUMNS_RUN | COLUMNS_REQUESTS));
        doc_close(doc);
        doc_chart(doc, "summary-rows");
        doc_left_out(doc, all->count - rows->count, grouping_names[view->by]);
        doc_section(doc, "jobs", titles[BY_JOB]);
    }
    put_jobs(doc, view, rows);
    if (!rows->jobs)
        doc_left_out(doc, all->count - rows->count, "job");
}

/* Wasted, useful and unmeasured, for each step. */
static void put_series(struct json *json, const char *key, const struct hours *hours, size_t steps,
                       double per_hour)
{
    json_array(json, key);
    for (const struct hours *step = hours; step < hours + steps; step++) {
        const double parts[] = { step->lost + step->unused, step->useful, step->unmeasured };

        json_array(json, NULL);
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            json_number(json, NULL, round(1000 * parts[i] * per_hour) / 1000);
        json_close(json);
    }
    json_close(json);
}

static void put_trend(struct json *json, const struct row *row, const struct calendar *calendar,
                      struct time_unit unit)
{
    const struct trend trend = trend_of(row, calendar);

    put_series(json, "cores", trend.cores, calendar->steps, unit.per_hour);
    put_series(json, "gpus", trend.gpus, hours_held(row->gpus) > 0 ? calendar->steps : 0, unit.per_hour);
}

static void put_calendar(struct json *json, const struct calendar *calendar)
{
    static const char *const forms[] = { LOCAL_MINUTE, LOCAL_MINUTE, "%Y-%m-%d", "%Y-%m-%d", "%Y-%m", "%Y" };

    json_text(json, "step", step_unit_names[calendar->unit]);
    json_array(json, "starts");
    for (size_t step = 0; step < calendar->steps; step++)
        json_text(json, NULL, as_local_time(calendar->starts_at[step], forms[calendar->unit]).text);
    json_close(json);
}

static void put_notes(struct json *json, const struct summary *summary, const struct page_rows *rows)
{
    json_array(json, "jobs");
    for (size_t i = 0; i < rows->count; i++) {
        const struct shown shown = shown_of(summary, rows, i);

        for (const struct row *job = shown.jobs; job < shown.jobs + shown.count; job++) {
            char *note = note_on(job), *command = note ? NULL : report_command_for(job->worst);

            json_object(json, NULL);
            json_text(json, "user", job->worst->user);
            json_text(json, "note", note);
            json_text(json, "command", command);
            json_close(json);
            free(command);
            free(note);
        }
    }
    json_close(json);
}

void put_page_charts(struct doc *doc, const struct row_view *view, const struct page_rows *rows)
{
    const struct summary *summary = view->summary;
    const struct calendar calendar = calendar_of(&summary->total);
    struct json *json = html_chart_data(doc);

    json_object(json, "summary");
    json_text(json, "unit", view->unit.name);
    put_calendar(json, &calendar);
    put_trend(json, &summary->total, &calendar, view->unit);
    json_array(json, "rows");
    for (size_t i = 0, first = 0; rows->jobs && i < rows->count;
         first += shown_of(summary, rows, i++).count) {
        json_object(json, NULL);
        json_count(json, "first_job", first);
        json_count(json, "jobs_shown", shown_of(summary, rows, i).count);
        json_count(json, "jobs", rows->jobs[i].count);
        put_trend(json, &summary->rows.items[i], &calendar, view->unit);
        json_close(json);
    }
    json_close(json);
    put_notes(json, summary, rows);
    json_close(json);
}
