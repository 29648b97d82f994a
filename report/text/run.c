#include "report/text/run.h"

#include "base/units.h"
#include "report/text.h"

static void print_state(FILE *out, const struct run *run)
{
    if (run->source == SOURCE_TOPOLOGY_TABLE)
        text_put(out, "imported from a topology table");
    else if (run->source == SOURCE_PLACEMENT_LOG)
        text_put(out, "imported from a job's output");
    else
        text_styled(out, run->state == RUN_INCOMPLETE ? STYLE_CRITICAL : STYLE_PLAIN, "%s",
                    run_state_names[run->state]);
}

void text_run_header(FILE *out, const struct run *run, const struct tree *tree)
{
    const struct process *first = &run->processes[0];

    if (first->program)
        text_styled(out, STYLE_BOLD, "%s: ", first->program);
    if (tree->ranks > (int64_t)run->process_count)
        text_put(out, "%zu of ", run->process_count);
    text_put(out, "%s on %s, ",
             as_count((size_t)tree->ranks, first->rank == UNKNOWN ? "process" : "rank").text,
             as_count(run->node_count, "node").text);
    if (tree->elapsed_ns != UNKNOWN)
        text_put(out, "%s, ", as_duration(tree->elapsed_ns).text);
    print_state(out, run);
    fputc('\n', out);
}
