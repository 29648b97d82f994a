#include "report/text/findings.h"

#include "base/units.h"
#include "report/text.h"

#include <math.h>

#define BRIEF_FINDINGS 3
#define SMALLEST_CORE_HOURS 0.1
#define INDENT "            " /* past the severity */

static void put_title(FILE *out, const struct finding *finding)
{
    static const enum style styles[] = { STYLE_NOTE, STYLE_WARNING, STYLE_CRITICAL };

    text_styled(out, styles[finding->severity], "  %-10s", severity_names[finding->severity]);
    text_styled(out, STYLE_BOLD, "%s", finding->id);
    if (!isnan(finding->cost_s))
        text_put(out, ": costs about %s, %s of the run",
                 as_duration(llround(finding->cost_s * (double)NS_PER_S)).text,
                 as_percent(finding->cost_share).text);
    else if (!isnan(finding->cost_share))
        text_put(out, ": costs %s of the grant", as_percent(finding->cost_share).text);
    if (finding->cost_core_hours >= SMALLEST_CORE_HOURS)
        text_put(out, ", %.1f core-hours", finding->cost_core_hours);
    if (finding->explained_by)
        text_put(out, "; a symptom of %s", finding->explained_by);
    fputc('\n', out);
}

static void put_finding(FILE *out, const struct finding *finding, bool with_fix)
{
    put_title(out, finding);
    text_wrap(out, INDENT, "%s", finding->message);
    if (!with_fix)
        return;
    text_item(out, STYLE_GOOD, "       Fix  ", "%s", finding->fix);
    if (finding->launch_line) { /* never wrapped, so that it can be copied */
        text_styled(out, STYLE_BOLD, INDENT "%s", finding->launch_line);
        fputc('\n', out);
    }
}

void text_findings(FILE *out, const struct findings *findings, bool full)
{
    size_t spelled_out = 0;

    text_heading(out, "Findings");
    if (!findings->count)
        text_line(out, "  None.");
    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        if (full || (!f->explained_by && ++spelled_out <= BRIEF_FINDINGS))
            put_finding(out, f, full || f == findings->items || f->severity > SEVERITY_NOTE);
        else
            put_title(out, f);
    }
}
