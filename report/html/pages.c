#include "report/html.h"

#include "report/html/parts.h"
#include "report/json/compare.h"
#include "report/json/plan.h"

#include <string.h>

#define DATA_MARK "%DATA%"

/* These keep the page of a 100,000-rank run under 15 MB. Every rank and node has a row besides, and from
 * CROWDING_NODES on the nodes' rows take some of the room. */
enum { PROCESS_ROWS = 240000, NODE_ROWS = 160000, CROWDING_NODES = 20000 };

extern const char html_page[];

static struct json *begin_page(FILE *out, const char *kind)
{
    fwrite(html_page, 1, (size_t)(strstr(html_page, DATA_MARK) - html_page), out);

    struct json *json = json_begin_in_html(out);
    json_text(json, "page", kind);
    json_text(json, "version", RANKSCOPE_VERSION);
    return json;
}

static void end_page(FILE *out, struct json *json)
{
    json_end(json);
    fputs(strstr(html_page, DATA_MARK) + strlen(DATA_MARK), out);
}

void html_report(FILE *out, const struct analysis *analysis)
{
    size_t divisor = 1 + analysis->run->node_count / CROWDING_NODES;
    struct excerpt *excerpt = excerpt_compute(analysis, PROCESS_ROWS / divisor, NODE_ROWS / divisor);
    struct json *json = begin_page(out, "report");

    html_summary(json, analysis);
    html_processes(json, analysis, excerpt);
    html_nodes(json, analysis, excerpt);
    html_charts(json, analysis, excerpt);
    end_page(out, json);
    excerpt_free(excerpt);
}

void html_plan(FILE *out, const struct plan *plan)
{
    struct json *json = begin_page(out, "plan");

    json_plan(json, plan);
    end_page(out, json);
}

void html_comparison(FILE *out, const struct comparison *comparison)
{
    struct json *json = begin_page(out, "comparison");

    json_comparison(json, comparison);
    end_page(out, json);
}
