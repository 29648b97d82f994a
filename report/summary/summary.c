#include "report/summary/summary.h"

#include "base/memory.h"
#include "report/summary/note.h"
#include "report/summary/page.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { USUAL_ROWS = 10, USUAL_SKIPPED = 10 };

static void put_title(struct doc *doc, const struct summary *summary)
{
    const struct row *total = &summary->total;

    doc_title(doc, "Summary");
    doc_add(doc, "%s in %s", as_count(total->run_count, "run").text, as_count(total->job_count, "job").text);
    for (enum grouping by = 0; by < GROUPING_COUNT; by++)
        if (summary->question.only[by])
            doc_add(doc, ", %s %s", grouping_names[by], summary->question.only[by]);
    if (total->started_at != UNKNOWN)
        doc_add(doc, ", from %s to %s", as_local_time(total->started_at, LOCAL_MINUTE).text,
                as_local_time(total->ended_at, LOCAL_MINUTE).text);
}

static char *waste_words_of(struct hours hours, const char *of_what, struct time_unit unit)
{
    return must_format("%s of %s %s%s-%s (%s)", as_hours(hours_wasted(hours), unit).text,
                       as_hours(hours_held(hours) - hours.unmeasured, unit).text,
                       hours.unmeasured > 0 ? "measured " : "", of_what, unit.name,
                       as_percent(hours_wasted_share(hours)).text);
}

/* The caller frees the result. */
static char *headline_of(const struct row_view *view)
{
    const struct summary *summary = view->summary;
    const struct row *total = &summary->total, *first = summary->rows.items;
    const bool has_gpus = !isnan(hours_wasted_share(total->gpus)),
               by_gpus = has_gpus && summary->question.gpus_first;

    if (!total->run_count)
        return must_format("%s", summary->not_asked       ? "No run is of that period or name."
                                 : summary->skipped_count ? "No run could be read."
                                                          : "No run was found.");
    if (isnan(hours_wasted_share(total->cores)))
        return must_format("%s", "These runs do not tell what was wasted.");
    char *cores = waste_words_of(total->cores, "core", view->unit);
    char *gpus = has_gpus ? waste_words_of(total->gpus, "GPU", view->unit) : NULL;
    const double share = by_gpus ? hours_wasted(first->gpus) / hours_wasted(total->gpus)
                                 : hours_wasted(first->cores) / hours_wasted(total->cores);
    char *most = summary->rows.count < 2 || !first->key || !(share > 0)
                     ? NULL
                     : must_format(" The %s %s has %s of %s.", grouping_names[view->by], first->key,
                                   as_percent(share).text,
                                   !has_gpus ? "that waste"
                                   : by_gpus ? "the GPUs' waste"
                                             : "the cores' waste");
    char *text =
        must_format("%s%s%s were wasted.%s", cores, gpus ? " and " : "", gpus ? gpus : "", most ? most : "");

    free(most);
    free(gpus);
    free(cores);
    return text;
}

/* The note on a row is that on the job of its run to open. The caller frees it. */
static char *note_for_row(const struct summary *summary, const struct row *row)
{
    struct rows jobs = summary_jobs(summary, row);
    char *note = NULL;

    for (const struct row *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (compare_jobs(job->worst, row->worst) == 0 && !note)
            note = note_on(job);
    rows_clear(&jobs);
    return note;
}

static void put_for_scripts(struct doc *doc, const struct row_view *view, bool notes)
{
    const struct summary *summary = view->summary;
    const struct rows *rows = &summary->rows;

    doc_put(doc, "by", NULL, value_text(grouping_names[view->by]));
    put_figures_of(doc, &(struct row_view){ summary, BY_USER, view->unit }, &summary->total, ALL_COLUMNS);
    doc_put(doc, "skipped", NULL, value_count(summary->skipped_count));
    doc_put(doc, "copies", NULL, value_count(summary->copies));
    doc_put(doc, "runs_without_hours", NULL, value_count(summary->without_hours));
    doc_put(doc, "runs_of_format_1", NULL, value_count(summary->coarse));
    doc_put(doc, "runs_without_findings", NULL, value_count(summary->unexplained));
    doc_table(doc, "rows", FOR_SCRIPTS);
    for (size_t i = 0; i < rows->count || (i == 0 && doc_needs_header(doc)); i++) {
        put_row(doc, view, rows->count ? &rows->items[i] : &summary->total, ALL_COLUMNS);
        if (notes)
            doc_put(doc, "note", NULL,
                    value_taken(rows->count ? note_for_row(summary, &rows->items[i]) : NULL));
    }
    doc_close(doc);
}

static void put_table(struct doc *doc, const struct row_view *view, const struct rows *rows, size_t count,
                      unsigned groups)
{
    doc_table(doc, "rows", FOR_PEOPLE);
    for (size_t i = 0; i < count; i++)
        put_row(doc, view, &rows->items[i], groups);
    doc_close(doc);
}

static size_t rows_in_text(const struct doc *doc, const struct summary *summary)
{
    return doc_rows(doc, summary->rows.count, USUAL_ROWS, USUAL_ROWS);
}

static void put_gpu_table(struct doc *doc, const struct row_view *view)
{
    const struct summary *summary = view->summary;
    struct rows rows = rows_of(summary->total.runs, summary->total.run_count, summary->jobs, view->by, true);
    size_t holding = 0;

    for (size_t i = 0; i < rows.count; i++)
        if (hours_held(rows.items[i].gpus) > 0)
            rows.items[holding++] = rows.items[i];
    const size_t shown = doc_rows(doc, holding, USUAL_ROWS, USUAL_ROWS);

    doc_section(doc, "gpus", as_label("GPU-%s by %s", view->unit.name, grouping_names[view->by]).text);
    put_table(doc, view, &rows, shown, COLUMNS_GPUS);
    doc_left_out(doc, holding - shown, grouping_names[view->by]);
    rows_clear(&rows);
}

static void put_text_tables(struct doc *doc, const struct row_view *view)
{
    const struct summary *summary = view->summary;
    const size_t shown = rows_in_text(doc, summary);

    doc_section(doc, "rows", as_label("Core-%s by %s", view->unit.name, grouping_names[view->by]).text);
    put_table(doc, view, &summary->rows, shown, COLUMNS_ABOUT | COLUMNS_CORES | COLUMNS_CAUSES);
    doc_left_out(doc, summary->rows.count - shown, grouping_names[view->by]);
    doc_section(doc, "findings", "Where to look");
    put_table(doc, view, &summary->rows, shown, COLUMNS_FINDING | COLUMNS_RUN);
    if (hours_held(summary->total.gpus) > 0)
        put_gpu_table(doc, view);
}

static int by_size(const void *left, const void *right)
{
    const double *a = *(const double *const *)left, *b = *(const double *const *)right;

    return *a != *b ? COMPARE(*b, *a) : COMPARE(a, b);
}

static void put_causes(struct doc *doc, const struct row_view *view)
{
    const struct row *total = &view->summary->total;
    const double *hours[WASTE_COUNT];

    if (!(hours_wasted(total->cores) > 0))
        return;
    for (size_t cause = 0; cause < WASTE_COUNT; cause++)
        hours[cause] = &total->wasted[cause];
    qsort(hours, WASTE_COUNT, sizeof *hours, by_size);
    doc_section(doc, "causes", "Waste by cause");
    doc_table(doc, "causes", FOR_PEOPLE);
    for (size_t i = 0; i<WASTE_COUNT && * hours[i]> 0; i++) {
        doc_row(doc);
        doc_put(doc, NULL, "Cause", value_text(waste_words((size_t)(hours[i] - total->wasted))));
        put_hours(doc, NULL, as_label("Core-%s", view->unit.name).text, *hours[i], view->unit);
        doc_put(doc, NULL, "Share of the waste", value_percent(*hours[i] / hours_wasted(total->cores)));
    }
    doc_close(doc);
}

static void put_requests(struct doc *doc, const struct row_view *view, size_t shown)
{
    const struct row *total = &view->summary->total;

    doc_section(doc, "requests", "Requests and endings");
    put_table(doc, view, &view->summary->rows, shown, COLUMNS_REQUESTS);
    if (view->by == BY_JOB || !(total->memory.jobs || total->time.jobs || total->failed_core_hours > 0))
        return;
    doc_explain(doc, "What was asked for is the mean per job.");
    if (total->failed_core_hours > 0)
        doc_add(doc, " \"Failed\" is the core-%s that failed jobs held.", view->unit.name);
}

static void put_notes(struct doc *doc, const struct row_view *view)
{
    for (size_t i = 0; i < rows_in_text(doc, view->summary); i++) {
        const struct row *row = &view->summary->rows.items[i];
        char *note = note_for_row(view->summary, row);

        if (!note)
            continue;
        doc_heading(doc, "Note");
        doc_add(doc, "to %s", row->worst->user);
        fputs(note, doc_terminal(doc));
        free(note);
    }
}

static void put_caveats(struct doc *doc, const struct row_view *view)
{
    const struct summary *summary = view->summary;
    const struct row *total = &summary->total;

    if (total->cores.unmeasured > 0)
        doc_say(doc,
                "%s core-%s are unmeasured, and count as neither useful nor wasted. Such are the times "
                "before and between a job's launches, and the cores of ranks that left no record.",
                as_hours(total->cores.unmeasured, view->unit).text, view->unit.name);
    if (summary->without_hours)
        doc_say(doc, "The hours of %s are unknown, as for an import.",
                as_count(summary->without_hours, "run").text);
    if (summary->coarse)
        doc_say(doc,
                "In %s of format 1, file I/O, sleep and idle threads were not measured, so more may have "
                "been wasted.",
                as_count(summary->coarse, "run").text);
    if (summary->unexplained)
        doc_say(doc, "The findings of %s are left out, to save memory. `rankscope report` gives them.",
                as_count(summary->unexplained, "very large run").text);
    if (summary->copies)
        doc_say(doc, "Each launch counts once, which leaves out %s.",
                as_count(summary->copies, "duplicate").text);
    if (summary->not_asked)
        doc_say(doc, "The period or the names leave out %s.", as_count(summary->not_asked, "run").text);
}

static void put_skipped(struct doc *doc, const struct summary *summary)
{
    const size_t shown = doc_rows(doc, summary->skipped_count, USUAL_SKIPPED, USUAL_SKIPPED);

    if (!doc_table(doc, doc_is(doc, IN_PAGE) ? "files" : "skipped_files", IN_JSON | IN_PAGE)
        && !doc_is(doc, IN_TEXT))
        return;
    for (struct digest *const *file = summary->skipped; file < summary->skipped + shown; file++) {
        if (doc_is(doc, IN_TEXT)) {
            text_line(doc_terminal(doc), "  %s: %s", (*file)->path, (*file)->problem);
            continue;
        }
        doc_row(doc);
        doc_put(doc, "path", "Skipped file", value_code((*file)->path));
        doc_put(doc, "reason", "Why", value_text((*file)->problem));
    }
    if (!doc_is(doc, IN_TEXT))
        doc_close(doc);
    doc_left_out(doc, summary->skipped_count - shown, "file");
}

static void put_left_out(struct doc *doc, const struct row_view *view)
{
    const struct summary *summary = view->summary;

    if (summary->total.cores.unmeasured > 0 || summary->without_hours || summary->coarse
        || summary->unexplained || summary->copies || summary->not_asked || summary->skipped_count)
        doc_section(doc, "left-out", "Left out");
    put_caveats(doc, view);
    if (summary->skipped_count)
        doc_warn(doc, "Skipped %s:", as_count(summary->skipped_count, "file").text);
    put_skipped(doc, summary);
}

static void put_page(struct doc *doc, const struct row_view *view)
{
    const struct row *total = &view->summary->total;
    struct page_rows rows = page_rows_of(view->summary);

    put_hours(doc, NULL, as_label("core-%s held", view->unit.name).text, hours_held(total->cores),
              view->unit);
    put_hours(doc, NULL, "useful", hours_useful(total->cores), view->unit);
    put_hours(doc, NULL, "wasted", hours_wasted(total->cores), view->unit);
    put_hours(doc, NULL, "unmeasured", total->cores.unmeasured > 0 ? total->cores.unmeasured : NAN,
              view->unit);
    doc_chart(doc, "summary-trend");
    put_page_tables(doc, view, &rows);
    put_causes(doc, view);
    if (view->by != BY_JOB)
        put_requests(doc, view, rows.count);
    put_left_out(doc, view);
    put_page_charts(doc, view, &rows);
    page_rows_clear(&rows);
}

void put_summary(struct doc *doc, const struct summary *summary, bool notes)
{
    const struct row_view view = { summary, summary->question.by, time_unit_of(&summary->total) };
    char *headline = headline_of(&view);

    put_title(doc, summary);
    doc_put(doc, "headline", NULL, value_text(headline));
    doc_headline(doc, STYLE_PLAIN, headline);
    free(headline);
    if (doc_is(doc, FOR_SCRIPTS)) {
        put_for_scripts(doc, &view, notes);
        put_skipped(doc, summary);
    } else if (!summary->total.run_count) {
        put_left_out(doc, &view);
    } else if (doc_is(doc, IN_PAGE)) {
        put_page(doc, &view);
    } else {
        put_text_tables(doc, &view);
        put_causes(doc, &view);
        put_requests(doc, &view, rows_in_text(doc, summary));
        put_left_out(doc, &view);
        if (notes)
            put_notes(doc, &view);
    }
}
