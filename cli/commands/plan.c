#include "report/sections/plan.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/show.h"
#include "report/exports/classic.h"

static void print_plan(FILE *out, const struct invocation *call, const struct plan *plan)
{
    if (format_is(call, "classic")) {
        classic_plan(out, plan);
        return;
    }
    struct doc *doc = show_document(out, call);

    put_plan(doc, plan);
    doc_end(doc);
}

static int run_plan(const struct invocation *call)
{
    struct error err;
    struct scenario *scenario = scenario_read(call->operands[0], SCENARIO_WITH_HOSTS, &err);

    if (!scenario)
        return cli_fail("%s", err.text);
    struct plan *plan = plan_compute(scenario);
    FILE *out = output_open(call);
    int status = !out ? EXIT_BAD : plan->mode == PLAN_REFUSED ? EXIT_MISSED : EXIT_DONE;

    if (out)
        print_plan(out, call, plan);
    plan_free(plan);
    scenario_free(scenario);
    return status;
}

const struct command plan_command = {
    .name = "plan",
    .summary = "how many processes a cluster can run, where, and with how much",
    .operands = "SCENARIO",
    .description =
        "Runs the allocation model on a scenario: hosts, limits and a task's needs, in YAML or JSON. "
        "With - it reads standard input. The status is 1 if the task cannot run.\n\n"
        "  hosts:\n"
        "    - {name: \"node[01-16]\", slots: 32, memory: 128GB}\n"
        "  task:\n"
        "    master: {memory: 8GB}\n"
        "    worker: {memory: {min: 6GB, max: inf}}\n"
        "  model: neutral\n\n"
        "`rankscope resources RUN --emit-scenario` writes one from a recorded run.",
    .min_operands = 1,
    .max_operands = 1,
    .formats = "text|json|classic|html",
    .flags = { { "all", NULL, "list every host, not the first 20" } },
    .run = run_plan,
};
