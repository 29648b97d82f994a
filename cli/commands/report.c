#include "report/json/report.h"
#include "analyzer/scenario/scenario.h"
#include "cli/gate.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/show.h"
#include "report/html.h"
#include "report/text/report.h"

#include <string.h>
#include <strings.h>

#define SECTIONS "findings, status, balance, openmp, calls, counters, topology, placement, resources"

static int read_sections(const struct invocation *call, bool expanded[SECTION_COUNT])
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        expanded[i] = flag_value(call, "all");
    for (const char *word = flag_value(call, "expand"); word && *(word += strspn(word, ", "));) {
        size_t length = strcspn(word, ", "), i = 0;

        while (i < SECTION_COUNT
               && (strlen(section_names[i]) != length || strncasecmp(word, section_names[i], length) != 0))
            i++;
        if (i == SECTION_COUNT)
            return cli_misuse(call, "no section is called '%.*s'; there are " SECTIONS, (int)length, word);
        expanded[i] = true;
        word += length;
    }
    return EXIT_DONE;
}

static int show(FILE *out, const struct analysis *analysis, const struct invocation *call,
                const bool expanded[SECTION_COUNT])
{
    const char *severity = flag_value(call, "fail-on");

    if (format_is(call, "json")) {
        struct json *json = json_begin(out);

        json_report(json, analysis);
        json_end(json);
    } else if (format_is(call, "html")) {
        html_report(out, analysis);
    } else {
        text_report(out, analysis, expanded);
    }
    return severity ? gate_findings(analysis, severity) : EXIT_DONE;
}

static int run(const struct invocation *call)
{
    const char *path = flag_value(call, "requirements");
    struct scenario *requirements = NULL;
    bool expanded[SECTION_COUNT];
    struct error err;

    if (read_sections(call, expanded) != EXIT_DONE)
        return EXIT_BAD;
    if (path && !(requirements = scenario_read(path, SCENARIO_REQUIREMENTS, &err)))
        return cli_fail("%s", err.text);

    struct run *recorded = input_run(call, 0);
    FILE *out = recorded ? output_open(call) : NULL;
    struct analysis *analysis = out ? analysis_compute(recorded, requirements) : NULL;
    int status = analysis ? show(out, analysis, call, expanded) : EXIT_BAD;

    analysis_free(analysis);
    run_free(recorded);
    scenario_free(requirements);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "give the verdict on a run, what to change, and the main figures",
    .operands = "[RUN]",
    .description =
        "Gives the verdict on a run and what to change, then its balance, MPI calls, topology, "
        "placement and resources, in about one screen. HTML is one page that needs no network.\n\n" RUN_HELP
        "\n\n"
        "  rankscope report --expand calls,topology\n"
        "  rankscope report run.db -o report.html",
    .max_operands = 1,
    .formats = "text|json|html",
    .flags = { { "expand", "SECTION,...", "show these in full: " SECTIONS },
               { "all", NULL, "show every section in full" },
               { "fail-on", "note|warning|critical",
                 "exit with 1 if a finding is that severe or worse, or if the run cannot be judged" },
               { "requirements", "FILE",
                 "what the program needs, for the allocation model, in place of the measured peaks" } },
    .run = run,
};
