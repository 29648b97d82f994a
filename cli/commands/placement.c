#include "analyzer/placement/placement.h"
#include "analyzer/findings/advice/recorded_line.h"
#include "analyzer/placement/binding.h"
#include "analyzer/rank_map/launch/hosts.h"
#include "base/units.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/show.h"
#include "launchers/common/secrets.h"
#include "report/exports/rank_map.h"
#include "report/formats/terminal.h"

#include <stdlib.h>
#include <string.h>

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    analysis->placement = placement_compute(analysis->run);
    if (!format_is(call, "csv"))
        placement_map(analysis->placement, analysis->run, MAP_AT_ANY_SIZE);
    analysis->binding = binding_compute(analysis->run);
    report_write(out, call->format, analysis,
                 &(struct view){ .sections = SECTION(run) | SECTION(placement) | SECTION(binding),
                                 .detail = detail_asked(call),
                                 .table = "placement" });
    return EXIT_DONE;
}

/* Those of --hosts, else of the allocation that we are in, else of the run. */
static int find_hosts(struct words *hosts, const struct run *run, const char *given, struct error *err)
{
    if ((given ? hosts_of_list(hosts, given, run->node_count, "--hosts", err)
               : hosts_of_allocation(hosts, run->node_count, err))
        < 0)
        return -1;
    if (given || hosts->count)
        return hosts->count == run->node_count
                   ? 0
                   : error_set(err, "%s: the map is for %s, but %s has %zu", run->path,
                               as_count(run->node_count, "host").text, given ? "--hosts" : "this allocation",
                               hosts->count);
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (!is_host_name(node->host))
            return error_set(err, "%s: no launcher takes '%.80s' for a host; name the hosts with --hosts",
                             run->path, node->host);
        words_add(hosts, "%s", node->host);
    }
    return 0;
}

static void say_gain(const struct run *run, const struct off_node *off, const struct rank_map *map,
                     const char *path)
{
    size_t each = run->nodes[0].process_count;
    bool even = true;

    for (size_t i = 0; i < run->node_count; i++)
        even &= run->nodes[i].process_count == each;
    cli_note("wrote %s for %s with %s", path, as_count(run->node_count, "node").text,
             even ? as_label("%s each", as_count(each, "rank").text).text
                  : "as many ranks each as in the run");
    cli_note("%s of point-to-point traffic left its node, and with the map %s would%s",
             as_bytes(off->observed).text, as_bytes(map->off_node_bytes).text,
             map_beats(map, off, off->observed) ? "" : "; that is too little gain to be worth a map");
}

static void say_how(const struct run *run, const struct map_launch *launch, const struct map_request *request)
{
    struct launch_line recorded = line_open(run);
    bool hosts_change =
        launch->names_hosts && !request->hosts_given && (recorded.job.scheduled || request->in_allocation);
    char *again = map_command(run, request->format, request->path);

    if (launch->drawback)
        cli_note("warning: %s", launch->drawback);
    for (size_t i = 0; i < launch->notes.count; i++)
        cli_note("%s", launch->notes.items[i]);
    if (!launch->whole)
        cli_note("The run has no such launch line to correct: put your own options and program in place of "
                 "the dots.");
    if (strstr(launch->line, HIDDEN_VALUE))
        cli_note("The line will not work until you put back what is hidden as " HIDDEN_VALUE ".");
    if (hosts_change)
        cli_note(
            "The map names hosts, so the line first writes it again for the allocation that it runs in.");
    text_line(stdout, "%s%s%s", hosts_change ? again : "", hosts_change ? " >/dev/null && " : "",
              launch->line);
    free(again);
    line_close(&recorded);
}

static int write_map(const struct invocation *call, const struct run *run, const struct off_node *off,
                     const struct rank_map *map)
{
    const char *given = flag_value(call, "hosts");
    const struct map_request request = { flag_value(call, "emit-map"), call->output, hosts_are_allocated(),
                                         given };
    struct map_launch launch = map_launch_of(run, &request);
    struct words hosts = { 0 };
    struct error err;
    int status = EXIT_BAD;
    FILE *out;

    if (launch.refusal)
        cli_fail("%s: there is no map for %s, as %s", run->path, request.format, launch.refusal);
    else if (launch.names_hosts && find_hosts(&hosts, run, given, &err) < 0)
        cli_fail("%s", err.text);
    else if ((out = output_open(call)))
        status = rank_map_write(out, run, map->node_of, &launch, &hosts, &err) < 0 ? cli_fail("%s", err.text)
                                                                                   : EXIT_DONE;
    if (status == EXIT_DONE) {
        say_gain(run, off, map, call->output);
        say_how(run, &launch, &request);
    }
    words_free(&hosts);
    map_launch_clear(&launch);
    return status;
}

static int emit_map(const struct invocation *call)
{
    if (!call->output || strcmp(call->output, "-") == 0)
        return cli_misuse(call, "--emit-map needs -o FILE, the map to write");

    struct run *run = input_run(call, 0);
    if (!run)
        return EXIT_BAD;
    struct placement *placement = placement_compute(run);
    const struct rank_map *map = placement_map(placement, run, MAP_AT_ANY_SIZE);
    int status = map->node_of ? write_map(call, run, &placement->off_node, map)
                              : cli_fail("%s: there is no rank map, as %s", run->path, map->why_none);
    placement_free(placement);
    run_free(run);
    return status;
}

static int show_placement(const struct invocation *call)
{
    if (flag_value(call, "emit-map"))
        return emit_map(call);
    return flag_value(call, "hosts") ? cli_misuse(call, "--hosts is for --emit-map") : show_run(call, show);
}

const struct command placement_command = {
    .name = "placement",
    .summary = "show which ranks ran on which hosts and CPUs, or write a better rank map",
    .operands = "[RUN]",
    .description =
        "Lists the ranks of each host, names the pattern (block, cyclic, plane or irregular) and sets the "
        "equal-quota block model beside it. Gives the share of point-to-point traffic that left its node: "
        "as observed, under block and cyclic placement, and under a rank map that is computed from the "
        "traffic.\n\n"
        "Then draws each node's sockets, NUMA domains, cores and hardware threads with the ranks and "
        "threads on them. Nodes that are alike are drawn once.\n\n"
        "With --emit-map it writes that map instead, and prints the launch line that uses it:\n"
        "  rankscope placement job.db --emit-map srun -o " USUAL_MAP_PATH "\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "all", NULL, "show every host, rank and kind of node" },
               { "emit-map", MAP_FORMATS, "write the rank map to -o FILE" },
               { "hosts", "LIST", "the hosts that the map names, as in node[1-4],big1" } },
    .run = show_placement,
};
