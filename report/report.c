#include "report/report.h"

#include "analyzer/verdict.h"
#include "base/memory.h"
#include "report/charts/charts.h"
#include "report/formats/format.h"
#include "report/sections/shared.h"

#include <stdlib.h>
#include <string.h>

/* These have the same text at any detail, or none. */
#define NOT_EXPANDABLE (SECTION(run) | SECTION(verdict) | SECTION(waiting) | SECTION(nodes) | SECTION(ranks))

#define AS_ROW(name, key) { #name, key, name##_section },
static const struct {
    const char *name, *key;
    void (*put)(struct doc *doc, const struct analysis *analysis);
} sections[] = { SECTIONS(AS_ROW) };

static void enter_object(struct doc *doc, const char *from, const char *to)
{
    if (strcmp(from, to) == 0)
        return;
    if (*from)
        doc_close(doc);
    if (*to)
        doc_object(doc, to, true);
}

static void put_page_data(struct doc *doc, const struct analysis *analysis)
{
    struct excerpt *excerpt = charts_excerpt(analysis);

    put_rank_panels(doc, analysis, excerpt->processes);
    charts_of_run(html_chart_data(doc), analysis, excerpt);
    excerpt_free(excerpt);
}

void report_write(FILE *out, const char *format, const struct analysis *analysis, const struct view *view)
{
    struct doc *doc = doc_begin(out, format, view->table);
    const char *key = "";

    doc->depth = view->depth;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (!(view->sections >> i & 1))
            continue;
        if (doc_is(doc, IN_TEXT))
            doc->detail = view->expanded >> i & 1 ? DETAIL_ALL : view->detail;
        doc_for(doc, EVERYWHERE);
        enter_object(doc, key, sections[i].key);
        key = sections[i].key;
        sections[i].put(doc, analysis);
    }
    enter_object(doc, key, "");
    if (doc_is(doc, IN_PAGE))
        put_page_data(doc, analysis);
    doc_end(doc);
}

void text_verdict(FILE *out, const struct analysis *analysis)
{
    const struct verdict *verdict = analysis->verdict;

    report_write(out, "text", analysis, &(struct view){ .sections = SECTION(run) | SECTION(verdict) });
    if (verdict->efficiencies && verdict->outcome > OUTCOME_HEALTHY)
        text_line(out, "%s", verdict->efficiencies);
    report_write(out, "text", analysis, &(struct view){ .sections = SECTION(findings) | SECTION(status) });
}

unsigned report_sections_named(const char *name, size_t length)
{
    unsigned found = 0;

    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (strlen(sections[i].name) == length && strncasecmp(name, sections[i].name, length) == 0)
            found = 1U << i & ~NOT_EXPANDABLE;
    return found == SECTION(placement) ? found | SECTION(binding) : found;
}

char *report_section_names(void)
{
    char *names = NULL;

    for (size_t i = 0; i < SECTION_COUNT; i++) {
        char *before = names;

        if (NOT_EXPANDABLE >> i & 1)
            continue;
        names = must_format("%s%s%s", before ? before : "", before ? ", " : "", sections[i].name);
        free(before);
    }
    return names;
}
