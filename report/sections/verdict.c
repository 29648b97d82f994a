/* The verdict, and the findings behind it. */
#include "analyzer/verdict.h"
#include "analyzer/findings/findings.h"
#include "report/sections/shared.h"
#include "report/sections/time/account.h"

#define BRIEF_FINDINGS 3
#define SMALLEST_CORE_HOURS 0.1

void verdict_section(struct doc *doc, const struct analysis *analysis)
{
    static const enum style styles[] = { STYLE_PLAIN, STYLE_GOOD, STYLE_WARNING, STYLE_CRITICAL };

    doc_put(doc, "headline", NULL, value_text(analysis->verdict->headline));
    doc_headline(doc, styles[analysis->verdict->outcome], analysis->verdict->headline);
    put_time_picture(doc, analysis);
}

static struct label core_hours_of(const struct finding *f)
{
    struct label hours = { "" };

    if (f->cost_core_hours >= SMALLEST_CORE_HOURS)
        hours = as_label(", %.1f core-hours", f->cost_core_hours);
    return hours;
}

/* The caller frees the result. */
static char *remark_on(const struct finding *f)
{
    struct label cost = finding_cost_words(f);

    return must_format("%s%s%s%s%s", cost.text, core_hours_of(f).text,
                       *cost.text && f->explained_by ? "; " : "", f->explained_by ? "a symptom of " : "",
                       f->explained_by ? f->explained_by : "");
}

/* A brief report spells out only the first few causes, and gives the rest a line each. */
static void put_cards(struct doc *doc, const struct findings *findings)
{
    static const enum style styles[] = { STYLE_NOTE, STYLE_WARNING, STYLE_CRITICAL };
    bool full = doc->detail != DETAIL_BRIEF, pressing = findings_at_least(findings, SEVERITY_WARNING);
    size_t causes = 0;

    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        bool spelled_out = full || (!f->explained_by && ++causes <= BRIEF_FINDINGS);
        bool with_fix = spelled_out && (full || f == findings->items || f->severity > SEVERITY_NOTE);
        char *remark = remark_on(f);

        doc_card(doc, &(struct card){ .style = styles[f->severity],
                                      .folded = f->explained_by || (pressing && f->severity == SEVERITY_NOTE),
                                      .badge = severity_names[f->severity],
                                      .id = f->id,
                                      .title = f->title,
                                      .remark = *remark ? remark : NULL,
                                      .message = spelled_out ? f->message : NULL,
                                      .fix = with_fix ? f->fix : NULL,
                                      .command = with_fix ? f->launch_line : NULL });
        free(remark);
    }
}

void findings_section(struct doc *doc, const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;

    if (findings->count)
        doc_section(doc, "findings", "Findings");
    put_cards(doc, findings);
    if (!doc_table(doc, "findings", FOR_SCRIPTS))
        return;
    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        doc_row(doc);
        doc_put(doc, "id", NULL, value_text(f->id));
        doc_put(doc, "title", NULL, value_text(f->title));
        doc_put(doc, "severity", NULL, value_text(severity_names[f->severity]));
        doc_put(doc, "message", NULL, value_text(f->message));
        doc_put(doc, "fix", NULL, value_text(f->fix));
        doc_put(doc, "launch_line", NULL, value_code(f->launch_line));
        doc_put(doc, "explained_by", NULL, value_text(f->explained_by));
        doc_put(doc, "cost_share", NULL, value_percent(f->cost_share));
        doc_put(doc, "cost_s", NULL, value_amount(f->cost_s));
        doc_put(doc, "cost_core_hours", NULL, value_amount(f->cost_core_hours));
        doc_put(doc, "where", NULL, value_text(f->where));
    }
    doc_close(doc);
}
