#include "base/memory.h"
#include "cli/input.h"
#include "cli/show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_INTERVAL "2"
#define SHORTEST_INTERVAL_S 0.1
#define LONGEST_INTERVAL_S 86400
#define CLEAR_SCREEN "\033[H\033[2J"

/* Only JSON has each rank's times. */
static struct needs needs_of(const struct invocation *call)
{
    return format_is(call, "json") ? NEEDS_TIMES : (struct needs){ RUN_FOR_STATUS, analysis_of_status };
}

static int show(FILE *out, struct analysis *analysis, const struct invocation *call)
{
    report_write(out, call->format, analysis,
                 &(struct view){ .sections = SECTION(run) | SECTION(status) | SECTION(nodes) | SECTION(ranks),
                                 .detail = detail_asked(call),
                                 .depth = DEPTH_PROCESS,
                                 .table = "status" });
    return EXIT_DONE;
}

static void refresh(const struct run *run, const struct invocation *call, bool first)
{
    struct analysis *analysis = needs_of(call).analyse(run);

    if (format_is(call, "text"))
        fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : first ? "" : "\n", stdout);
    show(stdout, analysis, call);
    analysis_free(analysis);
}

/* A job that is starting lacks ranks, and so reads as incomplete while it lives. */
static bool is_live(const struct run *run)
{
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].alive)
            return true;
    return run->state == RUN_RUNNING;
}

static int watch(const struct invocation *call, double interval_s)
{
    struct timespec pause = { (time_t)interval_s, (long)(fmod(interval_s, 1) * 1e9) };
    const unsigned flags = RUN_READ_ONLY | needs_of(call).flags;
    struct run *run = input_run(call, flags);
    /* Stay with this run, even if a newer one appears beside it. */
    char *path = run ? must_format("%s", run->path) : NULL;

    for (bool first = true; run; first = false) {
        refresh(run, call, first);
        if (fflush(stdout) != 0 || !is_live(run))
            break;
        run_free(run);
        nanosleep(&pause, NULL);
        run = input_open(path, flags);
    }
    int status = run ? EXIT_DONE : EXIT_BAD;

    run_free(run);
    free(path);
    return status;
}

static int run(const struct invocation *call)
{
    const char *interval = flag_value(call, "interval");
    char *unit = NULL;

    if (!flag_value(call, "watch"))
        return interval ? cli_misuse(call, "--interval is for --watch")
                        : show_run_with(call, needs_of(call), show);
    if (call->output || format_is(call, "csv"))
        return cli_misuse(call, "--watch prints text or JSON to standard output");

    double seconds = strtod(interval ? interval : DEFAULT_INTERVAL, &unit);

    if ((*unit && strcmp(unit, "s") != 0)
        || !(seconds >= SHORTEST_INTERVAL_S && seconds <= LONGEST_INTERVAL_S))
        return cli_misuse(call, "--interval takes seconds, from %g to %d, not '%s'", SHORTEST_INTERVAL_S,
                          LONGEST_INTERVAL_S, interval);
    return watch(call, seconds);
}

const struct command status_command = {
    .name = "status",
    .summary = "show what the ranks of a running, hung or dead job were last doing",
    .operands = "[RUN]",
    .description =
        "Shows which ranks are in which MPI call and for how long, whether they are deadlocked, who is "
        "the odd one out, how old the data is, and whether memory is climbing toward the limit. It reads "
        "what the job has "
        "written, and never stops or signals it.\n\n" RUN_HELP,
    .max_operands = 1,
    .formats = "text|json|csv",
    .flags = { { "watch", NULL, "refresh until the job ends" },
               { "interval", "SECONDS", "between refreshes; " DEFAULT_INTERVAL " by default" },
               { "all", NULL, "list every group, with all its ranks" } },
    .run = run,
};
