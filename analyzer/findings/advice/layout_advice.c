/* A layout as advice: sentences, and a launch line with the variables that threads need. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/advice/origins.h"

#include <string.h>

static bool setting_has(const struct launch_line *line, const char *name, const char *text)
{
    const char *value = line_setting(line, name);

    return value && strcasestr(value, text);
}

/* Settings that tie threads to CPUs of their own choosing would undo the launcher's work. */
static void free_threads(struct launch_line *line, const struct layout *layout)
{
    line_unset(line, "GOMP_CPU_AFFINITY");
    if (setting_has(line, "KMP_AFFINITY", "explicit")
        || (layout->smt && setting_has(line, "KMP_AFFINITY", "compact")))
        line_unset(line, "KMP_AFFINITY");
    if (setting_has(line, "OMP_PROC_BIND", "master") || setting_has(line, "OMP_PROC_BIND", "primary"))
        line_set(line, "OMP_PROC_BIND", "close");
    if (setting_has(line, "OMP_PLACES", "{") || setting_has(line, "OMP_PLACES", "(")
        || (layout->smt && !layout->hardware_threads && setting_has(line, "OMP_PLACES", "threads")))
        line_set(line, "OMP_PLACES", layout->hardware_threads ? "threads" : "cores");
}

/* MVAPICH binds each rank again in MPI_Init. */
static void free_from_mvapich(struct launch_line *line)
{
    const char *library = line->job.mpi_library;

    if (strstr(library, "MVAPICH"))
        line_set(line, strstr(library, "MVAPICH2") ? "MV2_ENABLE_AFFINITY" : "MVP_ENABLE_AFFINITY", "0");
}

static void say_layout(const struct rule_context *context, struct finding *finding,
                       const struct layout *layout)
{
    const char *unit = layout->hardware_threads ? "hardware thread" : "core";

    if (layout->ranks != context->run->process_count)
        finding_advise(finding, "Run %s, not %zu.", as_count(layout->ranks, "rank").text,
                       context->run->process_count);
    if (layout->threads != layout->had_threads)
        finding_advise(finding, "Run %s per rank, not %zu%s.", as_count(layout->threads, "thread").text,
                       layout->had_threads,
                       layout->openmp
                           ? ""
                           : "; threads that are not OpenMP's or a BLAS's need the program's own setting");
    finding_advise(finding, "Give each rank %s of its own.", as_count(layout->threads, unit).text);
}

void layout_advise(struct rule_context *context, struct finding *finding, const struct layout *layout)
{
    if (!context->placement->modelled) { /* the layout leaves out the missing ranks */
        finding_advise(finding, "Give each working thread a core of its own.");
        return;
    }
    struct launch_line line = line_open(context->run);

    if (layout->binds)
        say_layout(context, finding, layout);
    line_lay_out(&line, layout);
    if (layout->binds) {
        if (layout->threads != layout->had_threads)
            change_threads(context, finding, &line, layout);
        free_threads(&line, layout);
        free_from_mvapich(&line);
    }
    finding_launch(finding, &line);
}
