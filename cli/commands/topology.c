#include "cli/show.h"

#include <string.h>

static enum depth depth_of(const char *word)
{
    if (!word || strcmp(word, "thread") == 0)
        return DEPTH_THREAD;
    return strcmp(word, "node") == 0 ? DEPTH_NODE : DEPTH_PROCESS;
}

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    report_write(out, call->format, analysis,
                 &(struct view){ .sections = SECTION(run) | SECTION(topology) | SECTION(devices)
                                             | SECTION(nodes) | SECTION(ranks),
                                 .detail = DETAIL_ALL,
                                 .depth = depth_of(flag_value(call, "depth")),
                                 .table = "threads" });
    return EXIT_DONE;
}

static int run(const struct invocation *call)
{
    if (flag_value(call, "depth") && !format_is(call, "text"))
        return cli_misuse(call, "--depth is for --format text");
    if (format_is(call, "json")) /* which has each rank's times */
        return show_run(call, show);
    return show_run_with(call, (struct needs){ RUN_FOR_REPORT, analysis_of_topology }, show);
}

const struct command topology_command = {
    .name = "topology",
    .summary = "list the nodes, processes and threads, with their times and CPUs",
    .operands = "[RUN]",
    .description =
        "Lists each node, its processes and their threads, with CPU time, lifetime, rank and CPUs. "
        "The MPI library's helper threads are told apart from the program's. CSV has a row per "
        "thread.\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "depth", "thread|process|node", "how far down the table goes; the first is the default" } },
    .run = run,
};
