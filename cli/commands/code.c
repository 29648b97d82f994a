#include "cli/show.h"

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    const char *table = flag_value(call, "table");

    report_write(
        out, call->format, analysis,
        &(struct view){ .sections = SECTION(run) | SECTION(functions) | SECTION(sites) | SECTION(regions),
                        .detail = detail_asked(call),
                        .table = table ? table : "functions" });
    return EXIT_DONE;
}

static int run(const struct invocation *call)
{
    if (flag_value(call, "table") && !format_is(call, "csv"))
        return cli_misuse(call, "--table is for --format csv");
    return show_run(call, show);
}

const struct command code_command = {
    .name = "code",
    .summary = "show where in the code the time went: functions, call sites and regions",
    .operands = "[RUN]",
    .description =
        "Shows the functions and modules with the most useful time, the places from which the program "
        "calls MPI, and the regions that it marks. The names are in the run, so the program's files "
        "are not needed.\n\n" RUN_HELP "\n\n"
        "  rankscope code run.db --format csv --table modules\n"
        "  rankscope export run.db -o run.folded      # for a flame graph",
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "all", NULL, "list every row, however many, and cut no name short" },
               { "table", "functions|modules|sites|regions",
                 "what a row of the CSV is; the first is the default" } },
    .run = run,
};
