#include "analyzer/placement/placement.h"
#include "analyzer/placement/binding.h"
#include "cli/show.h"

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    analysis->placement = placement_compute(analysis->run);
    analysis->binding = binding_compute(analysis->run);
    report_write(out, call->format, analysis,
                 &(struct view){ .sections = SECTION(run) | SECTION(placement) | SECTION(binding),
                                 .detail = detail_asked(call),
                                 .table = "placement" });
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
