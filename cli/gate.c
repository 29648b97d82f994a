#include "cli/gate.h"

#include "analyzer/findings/findings.h"
#include "analyzer/verdict.h"
#include "cli/command.h"

#include <math.h>
#include <string.h>

#define ROUNDING 1e-9 /* a balance of 4/5 meets 0.8 */

static int pass_if_known(const struct analysis *analysis, const char *flag)
{
    const struct balance *balance = analysis->balance;
    const char *unknown = why_no_balance(analysis);

    if (!unknown && (int64_t)balance->measured < analysis->tree->ranks)
        unknown = "some ranks left no times";
    if (unknown) {
        cli_note("%s fails, as the job's balance is unknown: %s", flag, unknown);
        return EXIT_MISSED;
    }
    if (analysis->run->state != RUN_FINISHED)
        cli_note("%s passes so far, but the run has not finished", flag);
    else if (balance->too_short)
        cli_note("%s passes, but a run of %s is too short to judge", flag,
                 as_duration(balance->elapsed_ns).text);
    else if (balance->uncertain)
        cli_note("%s passes, but the program's polling makes its balance uncertain", flag);
    return EXIT_DONE;
}

int gate_balance(const struct analysis *analysis, double minimum)
{
    double balance = analysis->balance->load_balance;

    if (!(balance + ROUNDING < minimum))
        return pass_if_known(analysis, "--min");
    /* Rounded down, so that it never prints as the minimum. */
    cli_note("load balance %.4f is below --min %g", floor(balance * 1e4) / 1e4, minimum);
    return EXIT_MISSED;
}

int gate_findings(const struct analysis *analysis, const char *severity)
{
    const struct findings *findings = analysis->findings;
    enum severity lowest = SEVERITY_NOTE;

    while (lowest < SEVERITY_CRITICAL && strcmp(severity_names[lowest], severity) != 0)
        lowest++;
    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++)
        if (f->severity >= lowest)
            cli_note("--fail-on %s fails: %s (%s)", severity, f->id, severity_names[f->severity]);
    return findings_at_least(findings, lowest) ? EXIT_MISSED : pass_if_known(analysis, "--fail-on");
}
