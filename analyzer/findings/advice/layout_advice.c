/* A layout as advice: sentences, and a launch line with the variables that threads need. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/advice/origins.h"
#include "analyzer/resources/request.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>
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

/* Deals the node's cores out to its ranks, one per thread. Returns whether it has enough of them. */
static bool deal_cores(const struct rule_context *context, size_t index, struct words *lists)
{
    const struct node *node = &context->run->nodes[index];
    const struct node_binding *bound = &context->binding->nodes[index];
    const struct topology *hardware = bound->hardware;
    hwloc_bitmap_t mask = must_have(hwloc_bitmap_alloc());
    size_t cores = 0;

    for (size_t i = 0; hardware && i < hardware->cpu_count && lists->count < node->process_count; i++) {
        bool ends_core = i + 1 == hardware->cpu_count || hardware->cpus[i + 1].core != hardware->cpus[i].core;

        if (bound->cpus[i].use == CPU_OUTSIDE)
            continue;
        hwloc_bitmap_set(mask, (unsigned)hardware->cpus[i].cpu);
        if (!ends_core || ++cores < context->binding->widths[node->processes[lists->count]])
            continue;
        char *list = cpulist_format(mask);

        words_add(lists, "%s", list);
        free(list);
        hwloc_bitmap_zero(mask);
        cores = 0;
    }
    hwloc_bitmap_free(mask);
    return lists->count == node->process_count;
}

/* Returns whether one set of lists serves every node. */
static bool cores_for_teams(const struct rule_context *context, struct words *lists)
{
    bool alike = deal_cores(context, 0, lists);

    for (size_t i = 1; alike && i < context->run->node_count; i++) {
        struct words other = { 0 };

        alike = deal_cores(context, i, &other) && other.count == lists->count;
        for (size_t k = 0; alike && k < other.count; k++)
            alike = strcmp(other.items[k], lists->items[k]) == 0;
        words_free(&other);
    }
    return alike;
}

static bool cores_hold_teams(const struct rule_context *context)
{
    for (size_t i = 0; i < context->run->node_count; i++)
        if (context->binding->nodes[i].workers > context->binding->nodes[i].room.cores)
            return false;
    return true;
}

/* Returns whether the line could be given CPUs for every thread. */
static bool lay_out_teams(const struct rule_context *context, struct launch_line *line,
                          const struct layout *layout)
{
    struct layout on_cores = *layout;
    struct words lists = { 0 };
    bool done = true;

    on_cores.hardware_threads = false;
    if (layout->stride >= layout->threads)
        line_lay_out(line, layout);
    else if (line->next && line->launcher->binds_each_program && cores_hold_teams(context))
        line_lay_out(line, &on_cores);
    else if ((done = cores_for_teams(context, &lists)))
        line_pin_ranks(line, &lists);
    words_free(&lists);
    return done;
}

/* Ranks may move only between nodes that have the same number of GPUs. */
static bool strands_gpus(const struct rule_context *context, const struct layout *layout)
{
    const struct node_resources *nodes = context->resources->nodes;
    bool unequal = false;

    for (size_t i = 1; i < context->run->node_count; i++)
        unequal |= nodes[i].granted_gpus != nodes[0].granted_gpus
                   || nodes[i].grant.allotment.gpus != nodes[0].grant.allotment.gpus;
    return layout->moves && unequal && job_has_gpus(context->resources, context->run);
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
        line_lay_out(line, layout);
        return true;
    }
    if (layout->teams) {
        finding_advise(finding,
                       "Give each rank a core for each of its threads; the programs have different numbers.");
        return lay_out_teams(context, line, layout);
    }
    if (!layout->stride) {
        finding_advise(finding,
                       "The ranks outnumber the CPUs, and fewer of them would change how they share GPUs.");
        return false;
    }
    say_layout(context, finding, layout);
    line_lay_out(line, layout);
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
    }
    finding_launch(finding, &line);
}
