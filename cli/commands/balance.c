#include "cli/gate.h"
#include "cli/show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* "0.8" or "80%"; NAN for anything else. */
static double read_share(const char *text)
{
    char *end = NULL;
    double share = strtod(text, &end);

    if (end == text)
        return NAN;
    end += strspn(end, " ");
    if (*end == '%') {
        share /= 100;
        end++;
    }
    return !*end && share >= 0 && share <= 1 ? share : NAN;
}

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    const char *table = flag_value(call, "table"), *minimum = flag_value(call, "min");

    report_write(out, call->format, analysis,
                 &(struct view){ .sections = SECTION(run) | SECTION(balance) | SECTION(openmp)
                                             | SECTION(calls) | SECTION(account) | SECTION(phases)
                                             | SECTION(groups) | SECTION(counters) | SECTION(nodes)
                                             | SECTION(ranks),
                                 .detail = detail_asked(call),
                                 .table = table ? table : "ranks" });
    return minimum ? gate_balance(analysis, read_share(minimum)) : EXIT_DONE;
}

static int run(const struct invocation *call)
{
    const char *minimum = flag_value(call, "min");

    if (minimum && isnan(read_share(minimum)))
        return cli_misuse(call, "--min takes a share from 0 to 1, such as 0.8 or 80%%, not '%s'", minimum);
    if (flag_value(call, "table") && !format_is(call, "csv"))
        return cli_misuse(call, "--table is for --format csv");
    return show_run(call, show);
}

const struct command balance_command = {
    .name = "balance",
    .summary = "show how evenly ranks and threads worked, and the costliest MPI calls",
    .operands = "[RUN]",
    .description =
        "Shows how evenly the ranks and their threads worked. A rank's useful time is the time it spent "
        "outside MPI, between MPI_Init and MPI_Finalize.\n\n"
        "  load balance              mean useful time / longest useful time\n"
        "  communication efficiency  longest useful time / the run's time\n"
        "  parallel efficiency       their product\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "min", "SHARE", "exit with 1 if load balance is below this, such as 0.8, or is unknown" },
               { "all", NULL, "list every rank, node, thread and call, however many" },
               { "table", "ranks|nodes|calls|timeline|counters|phases|groups|parts|files",
                 "what a row of the CSV is; the first is the default" } },
    .run = run,
};
