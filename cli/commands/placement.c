#include "report/csv/placement.h"
#include "cli/show.h"
#include "report/json/placement.h"
#include "report/json/run.h"
#include "report/text/placement.h"
#include "report/text/run.h"

static int show(FILE *out, const struct analysis *analysis, const struct invocation *call)
{
    const struct run *run = analysis->run;
    struct placement *placement = placement_compute(run);
    struct binding *binding = binding_compute(run);

    if (format_is(call, "json")) {
        struct json *json = json_begin(out);

        json_run(json, run, analysis->tree);
        json_placement(json, run, placement);
        json_binding(json, run, binding);
        json_end(json);
    } else if (format_is(call, "csv")) {
        csv_placement(out, run, placement, binding);
    } else {
        text_run_header(out, run, analysis->tree);
        text_placement(out, run, placement, binding, flag_value(call, "all") ? DETAIL_ALL : DETAIL_USUAL);
    }
    binding_free(binding);
    placement_free(placement);
    return EXIT_DONE;
}

static int show_placement(const struct invocation *call)
{
    return show_run(call, show);
}

const struct command placement_command = {
    .name = "placement",
    .summary = "show which ranks ran on which hosts and CPUs",
    .operands = "[RUN]",
    .description =
        "Lists the ranks of each host, names the pattern (block, cyclic, plane or irregular) and sets the "
        "equal-quota block model beside it. Gives the share of point-to-point traffic that left its node, "
        "as observed and under block and cyclic placement.\n\n"
        "Then draws each node's sockets, NUMA domains, cores and hardware threads with the ranks and "
        "threads on them. Nodes that are alike are drawn once.\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "all", NULL, "show every host, rank and kind of node" } },
    .run = show_placement,
};
