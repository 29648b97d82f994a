/* A layout as advice: sentences, and a launch line with the variables that threads need. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/advice/origins.h"
#include "analyzer/findings/rules/device_advice.h"
#include "analyzer/resources/request.h"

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

static bool cores_hold_teams(const struct rule_context *context)
{
    for (size_t i = 0; i < context->run->node_count; i++)
        if (context->binding->nodes[i].workers > context->binding->nodes[i].room.cores)
            return false;
    return true;
}

static bool options_can_bind(const struct rule_context *context, const struct launch_line *line,
                             const struct layout *layout)
{
    return line_can_lay_out(line, layout)
           && (layout->stride >= layout->threads
               || (line->next && line->launcher->binds_each_program && cores_hold_teams(context)));
}

/* Binding ranks in their order could take them away from their GPUs, so those get lists of CPUs. So do
 * programs that the launcher's options cannot serve. Returns whether there was a way. */
static bool bind_ranks(const struct rule_context *context, struct launch_line *line,
                       const struct layout *layout)
{
    const bool ranks_stay = !layout->moves && layout->ranks == context->run->process_count;
    struct words lists = { 0 };
    bool listed = ranks_stay && near_cpu_lists(context, layout->teams ? 1 : layout->threads, &lists),
         bound = true;

    if (!listed && options_can_bind(context, line, layout)) {
        struct layout fitting = *layout;

        fitting.hardware_threads &= layout->stride >= layout->threads;
        line_lay_out(line, &fitting);
    } else if (listed || (bound = ranks_stay && layout_cpu_lists(context, layout, &lists))) {
        line_pin_ranks(line, &lists);
    }
    words_free(&lists);
    return bound;
}

/* Ranks may move only between nodes that have the same number of GPUs. */
static bool strands_gpus(const struct rule_context *context, const struct layout *layout)
{
    const struct node_resources *nodes = context->resources->nodes;
    bool unequal = false;

    for (size_t i = 1; i < context->run->node_count; i++)
        unequal |= nodes[i].granted_gpus != nodes[0].granted_gpus
                   || nodes[i].grant.allotment.gpus != nodes[0].grant.allotment.gpus;
    return layout->moves && unequal && job_has_gpus(context->resources);
}

/* Returns whether the line can do what the finding then says. */
static bool lay_out(struct rule_context *context, struct finding *finding, struct launch_line *line,
                    const struct layout *layout)
{
    if (strands_gpus(context, layout)) {
        finding_advise(finding, "The nodes have unequal numbers of GPUs, so first ask for the same on each.");
        return false;
    }
    if (!layout->binds) {
        const bool possible = line_can_lay_out(line, layout);

        if (possible)
            line_lay_out(line, layout);
        else
            finding_advise(finding, "The launch has several programs, so give each its own hosts.");
        return possible;
    }
    if (layout->teams) {
        finding_advise(finding,
                       "Give each rank a core for each of its threads; the programs have different numbers.");
    } else if (layout->stride) {
        say_layout(context, finding, layout);
    } else {
        finding_advise(finding,
                       "The ranks outnumber the CPUs, and fewer of them would change how they share GPUs.");
        return false;
    }
    if (!bind_ranks(context, line, layout))
        return false;
    if (layout->threads != layout->had_threads)
        change_threads(context, finding, line, layout);
    return true;
}

void layout_advise(struct rule_context *context, struct finding *finding, const struct layout *layout)
{
    if (!context->placement->modelled) { /* the layout leaves out the missing ranks */
        finding_advise(finding, "Give each working thread a core of its own.");
        return;
    }
    struct launch_line line = line_open(context->run);

    if (!lay_out(context, finding, &line, layout)) {
        line_close(&line);
        return;
    }
    if (layout->binds) {
        free_threads(&line, layout);
        free_from_mvapich(&line);
        hold_back_blas(context->run, &line, layout);
    }
    finding_launch(finding, &line);
}
