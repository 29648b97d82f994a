#include "report/csv/topology.h"
#include "cli/show.h"
#include "report/json/ranks.h"
#include "report/json/run.h"
#include "report/text/run.h"
#include "report/text/topology.h"

#include <string.h>

static enum depth depth_of(const char *word)
{
    if (!word || strcmp(word, "thread") == 0)
        return DEPTH_THREAD;
    return strcmp(word, "node") == 0 ? DEPTH_NODE : DEPTH_PROCESS;
}

static int show(FILE *out, const struct analysis *analysis, const struct invocation *call)
{
    if (format_is(call, "json")) {
        struct json *json = json_begin(out);

        json_run(json, analysis->run, analysis->tree);
        json_nodes(json, analysis);
        json_ranks(json, analysis, true);
        json_end(json);
    } else if (format_is(call, "csv")) {
        csv_topology(out, analysis->run);
    } else {
        text_run_header(out, analysis->run, analysis->tree);
        text_topology(out, analysis->run, analysis->tree, depth_of(flag_value(call, "depth")));
    }
    return EXIT_DONE;
}

static int run(const struct invocation *call)
{
    if (flag_value(call, "depth") && !format_is(call, "text"))
        return cli_misuse(call, "--depth is for --format text");
    return show_run(call, show);
}

const struct command topology_command = {
    .name = "topology",
    .summary = "list the nodes, processes and threads, with their times and CPUs",
    .operands = "[RUN]",
    .description =
        "Lists each node, its processes and their threads, with CPU time, lifetime, rank and CPUs. "
        "The MPI library's helper threads are told apart from the program's. CSV has a row a "
        "thread.\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "depth", "thread|process|node", "how far down the table goes; the first is the default" } },
    .run = run,
};
