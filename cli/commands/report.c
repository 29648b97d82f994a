#include "analyzer/scenario/scenario.h"
#include "cli/gate.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/show.h"

#include <stdlib.h>
#include <string.h>

static int read_expanded(const struct invocation *call, unsigned *expanded)
{
    for (const char *word = flag_value(call, "expand"); word && *(word += strspn(word, ", "));) {
        size_t length = strcspn(word, ", ");
        unsigned named = report_sections_named(word, length);

        if (!named) {
            char *names = report_section_names();

            cli_misuse(call, "no section is called '%.*s'; there are %s", (int)length, word, names);
            free(names);
            return EXIT_BAD;
        }
        *expanded |= named;
        word += length;
    }
    return EXIT_DONE;
}

static int show(FILE *out, const struct analysis *analysis, const struct invocation *call, unsigned expanded)
{
    const char *severity = flag_value(call, "fail-on");

    report_write(out, call->format, analysis,
                 &(struct view){ .sections = ALL_SECTIONS, .expanded = expanded });
    if (format_is(call, "text") && !expanded) {
        fputc('\n', out);
        text_styled(out, STYLE_DIM, "More: --expand SECTION, --all, or -o report.html");
        fputc('\n', out);
    }
    return severity ? gate_findings(analysis, severity) : EXIT_DONE;
}

static int run(const struct invocation *call)
{
    const char *path = flag_value(call, "requirements");
    struct scenario *requirements = NULL;
    unsigned expanded = flag_value(call, "all") ? ALL_SECTIONS : 0;
    struct error err;

    if (read_expanded(call, &expanded) != EXIT_DONE)
        return EXIT_BAD;
    if (path && !(requirements = scenario_read(path, SCENARIO_REQUIREMENTS, &err)))
        return cli_fail("%s", err.text);

    struct run *recorded = input_run(call, RUN_FOR_REPORT);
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
    .flags = { { "expand", "SECTION,...",
                 "show these in full, such as findings, status, balance, openmp, calls, counters, topology, "
                 "placement or resources" },
               { "all", NULL, "show every section in full" },
               { "fail-on", "note|warning|critical",
                 "exit with 1 if a finding is that severe or worse, or if the run cannot be judged" },
               { "requirements", "FILE",
                 "what the program needs, for the allocation model, in place of the measured peaks" } },
    .run = run,
};
