/* Which findings went away between the first run and the last, and which came. */
#include "analyzer/analysis.h"
#include "analyzer/compare/draft.h"
#include "analyzer/findings/findings.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const finding_fate_names[] = { "gone", "new", "kept", "between", "unknown" };

static size_t index_of(struct draft *draft, const char *id)
{
    struct comparison *c = &draft->result;

    for (size_t i = 0; i < c->finding_count; i++)
        if (strcmp(c->findings[i].id, id) == 0)
            return i;
    c->findings = must_grow(c->findings, c->finding_count, sizeof *c->findings);
    draft->rests_on_time = must_grow(draft->rests_on_time, c->finding_count, sizeof *draft->rests_on_time);
    c->findings[c->finding_count] =
        (struct compared_finding){ .id = must_format("%s", id),
                                   .severities = must_calloc(c->run_count, sizeof(char *)) };
    return c->finding_count++;
}

void finding_changes_add(struct draft *draft, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct finding *found = &analysis->findings->items[i];
        size_t at = index_of(draft, found->id);
        struct compared_finding *kept = &draft->result.findings[at];

        free(kept->message);
        free(kept->fix);
        kept->title = found->title;
        kept->message = must_format("%s", found->message);
        kept->fix = must_format("%s", found->fix);
        kept->severities[draft->added] = severity_names[found->severity];
        draft->rests_on_time[at] = !isnan(found->cost_share) || !isnan(found->cost_s);
    }
}

/* A run that crashed early or was imported lacks most findings, and has cured none. */
static bool would_have_shown(const struct draft *draft, size_t finding, size_t run, size_t run_with_it)
{
    const struct compared_run *runs = draft->result.runs;

    if (runs[run].source != SOURCE_COLLECTOR)
        return runs[run].state == RUN_FINISHED && runs[run].source == runs[run_with_it].source;
    return runs[run].timed && !(draft->runs[run].too_short && draft->rests_on_time[finding]);
}

static enum finding_fate fate_of(const struct draft *draft, size_t finding)
{
    size_t last = draft->result.run_count - 1;
    const char *const *severities = draft->result.findings[finding].severities;

    if (!severities[0] == !severities[last])
        return severities[0] ? FATE_KEPT : FATE_BETWEEN;
    if (severities[0])
        return would_have_shown(draft, finding, last, 0) ? FATE_GONE : FATE_UNKNOWN;
    return would_have_shown(draft, finding, 0, last) ? FATE_NEW : FATE_UNKNOWN;
}

/* Within a fate, findings keep the order of the reports. */
void finding_changes_finish(struct draft *draft)
{
    struct comparison *c = &draft->result;
    struct compared_finding *sorted = must_calloc(c->finding_count, sizeof *sorted);
    size_t placed = 0;

    for (enum finding_fate fate = FATE_GONE; fate <= FATE_UNKNOWN; fate++)
        for (size_t i = 0; i < c->finding_count; i++)
            if (fate_of(draft, i) == fate) {
                sorted[placed] = c->findings[i];
                sorted[placed++].fate = fate;
            }
    free(c->findings);
    c->findings = sorted;
}

void finding_changes_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->result.finding_count; i++) {
        struct compared_finding *finding = &draft->result.findings[i];

        free(finding->id);
        free(finding->severities);
        free(finding->message);
        free(finding->fix);
    }
    free(draft->result.findings);
    free(draft->rests_on_time);
}
