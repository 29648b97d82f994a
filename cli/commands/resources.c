#include "analyzer/resources/resources.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/show.h"
#include "report/exports/scenario.h"

static int print_resources(const struct invocation *call, const struct analysis *analysis)
{
    const struct resources *resources = analysis->resources;
    const char *table = flag_value(call, "table");
    bool emit = flag_value(call, "emit-scenario");

    if (emit && !resources->scenario)
        return cli_fail("%s: cannot be written as a scenario: %s", analysis->run->path, resources->no_model);
    FILE *out = output_open(call);
    if (!out)
        return EXIT_BAD;
    if (emit)
        yaml_scenario(out, resources->scenario);
    else
        report_write(
            out, call->format, analysis,
            &(struct view){ .sections = SECTION(run) | SECTION(devices) | SECTION(resources) | SECTION(nodes),
                            .detail = DETAIL_USUAL,
                            .table = table ? table : "nodes" });
    return EXIT_DONE;
}

static int run_resources(const struct invocation *call)
{
    const char *path = flag_value(call, "requirements");
    struct scenario *requirements = NULL;
    struct error err;
    int status = EXIT_BAD;

    if (flag_value(call, "emit-scenario") && !format_is(call, "text"))
        return cli_misuse(call, "--emit-scenario writes YAML, so it does not go with --format %s",
                          call->format);
    if (flag_value(call, "table") && !format_is(call, "csv"))
        return cli_misuse(call, "--table is for --format csv");
    if (path)
        requirements = scenario_read(path, SCENARIO_REQUIREMENTS, &err);
    if (path && !requirements)
        return cli_fail("%s", err.text);

    struct run *run = input_run(call, RUN_FOR_REPORT);
    if (run) {
        struct analysis *analysis = analysis_of_times(run);

        analysis->resources = resources_compute(run, analysis->balance->rank_calls, requirements);
        status = print_resources(call, analysis);
        analysis_free(analysis);
    }
    run_free(run);
    scenario_free(requirements);
    return status;
}

const struct command resources_command = {
    .name = "resources",
    .summary = "what the job was granted, what it used, and what to ask for next time",
    .operands = "[RUN]",
    .description =
        "Compares CPUs, memory and disk on each node: what the machine has, what Slurm, a cpuset or a "
        "cgroup granted, what the allocation model grants, and what the job used. It starts with a "
        "right-sized request.\n\n"
        "To ask what would happen on other hosts, or with other needs:\n\n"
        "  rankscope resources RUN --emit-scenario -o job.yaml\n"
        "  rankscope plan job.yaml\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "requirements", "FILE",
                 "the task's needs, as a scenario without hosts; by default the measured peaks" },
               { "emit-scenario", NULL, "write the run as a scenario for `rankscope plan`" },
               { "table", "nodes|gpus|nics|gpu-ranks",
                 "what a row of the CSV is; the first is the default" } },
    .run = run_resources,
};
