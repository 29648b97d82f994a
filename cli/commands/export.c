#include "cli/arguments/hint.h"
#include "cli/input.h"
#include "cli/output.h"
#include "report/exports/folded.h"
#include "report/exports/trace.h"

#include <string.h>

/* The name up to a dot will do, if only one host has it. */
static const struct node *find_host(const struct run *run, const char *name)
{
    struct hint hint = { .typed = name };
    const struct node *found = NULL;
    size_t matches = 0, length = strlen(name);

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (strcmp(node->host, name) == 0)
            return node;
        if (strncmp(node->host, name, length) == 0 && node->host[length] == '.') {
            found = node;
            matches++;
        }
        hint_offer(&hint, node->host);
    }
    if (matches == 1)
        return found;
    cli_fail("%s: has no host '%s'; did you mean '%s'?", run->path, name,
             found       ? found->host
             : hint.best ? hint.best
                         : run->nodes[0].host);
    return NULL;
}

/* hwloc writes printable ASCII alone, and anything else might drive a terminal. */
static bool is_plain_text(const char *text)
{
    while ((*text >= ' ' && *text <= '~') || *text == '\n' || *text == '\t' || *text == '\r')
        text++;
    return *text == '\0';
}

static int export_xml(const struct invocation *call, const struct run *run, const struct node *chosen)
{
    const struct node *node = chosen ? chosen : &run->nodes[0];
    const char *xml = node->topology == UNKNOWN ? NULL : run->topologies[node->topology].xml;

    if (!xml)
        return cli_fail("%s: holds no hardware topology for %s%s", run->path, node->host,
                        run->source == SOURCE_COLLECTOR ? "" : "; an import has none");
    if (!is_plain_text(xml))
        return cli_fail("%s: the hardware topology of %s is damaged", run->path, node->host);
    FILE *out = output_open(call);
    if (!out)
        return EXIT_BAD;
    if (!chosen && run->node_count > 1)
        cli_note("exporting %s, the first of %zu hosts; --host names another", node->host, run->node_count);
    fputs(xml, out);
    return EXIT_DONE;
}

static int export_trace(const struct invocation *call, const struct run *run, const struct node *chosen)
{
    if (run->source == SOURCE_PLACEMENT_LOG)
        return cli_fail("%s: was imported from a job's output, so it has no timeline", run->path);
    FILE *out = output_open(call);
    if (out)
        trace_write(out, run, chosen);
    return out ? EXIT_DONE : EXIT_BAD;
}

static int export_folded(const struct invocation *call, const struct run *run)
{
    struct analysis *analysis = analysis_of_times(run);
    struct stacks stacks = stacks_compute(analysis);
    FILE *out = stacks.count ? output_open(call) : NULL;

    if (out)
        folded_write(out, &stacks);
    else if (!stacks.count)
        cli_fail("%s: holds no samples and no call sites", run->path);
    stacks_free(&stacks);
    analysis_free(analysis);
    return out ? EXIT_DONE : EXIT_BAD;
}

static int export(const struct invocation *call)
{
    bool xml = format_is(call, "xml"), folded = format_is(call, "folded");
    const char *host = flag_value(call, "host");

    if (folded && host)
        return cli_misuse(call, "--host is for the trace and xml formats");
    struct run *run = input_run(call, xml ? RUN_WITH_XML : 0);
    const struct node *chosen = run && host ? find_host(run, host) : NULL;
    int status = EXIT_BAD;

    if (run && (chosen || !host))
        status = folded ? export_folded(call, run)
                 : xml  ? export_xml(call, run, chosen)
                        : export_trace(call, run, chosen);
    run_free(run);
    return status;
}

const struct command export_command = {
    .name = "export",
    .summary = "write a timeline for Perfetto, stacks for speedscope, or a node for lstopo",
    .operands = "[RUN]",
    .description =
        "The trace format is trace-event JSON: each rank's phases and threads, and its useful time and "
        "memory step by step. The xml format is one node's hwloc topology. The folded format is stacks for "
        "flame graphs, in microseconds per rank.\n"
        "  rankscope export job.db -o trace.json\n"
        "  rankscope export job.db -o job.folded\n"
        "  rankscope export job.db --host node7 -o node7.xml && lstopo -i node7.xml",
    .max_operands = 1,
    .formats = "trace|xml|folded",
    .flags = { { "host", "NAME", "that node alone; for xml the default is the first" } },
    .run = export,
};
