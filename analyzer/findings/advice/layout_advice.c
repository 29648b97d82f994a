/* A layout in the words of each launcher. */
#include "analyzer/findings/advice/layout.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool setting_has(const struct run *run, const char *name, const char *text)
{
    const char *value = run_setting(run, name);

    return value && strcasestr(value, text);
}

/* Settings that tie threads to CPUs of their own choosing would undo the launcher's work. */
static void free_threads(struct launch_line *line, const struct layout *layout)
{
    const struct run *run = line->run;

    line_unset(line, "GOMP_CPU_AFFINITY");
    if (setting_has(run, "KMP_AFFINITY", "explicit")
        || (layout->smt && setting_has(run, "KMP_AFFINITY", "compact")))
        line_unset(line, "KMP_AFFINITY");
    if (setting_has(run, "OMP_PROC_BIND", "master") || setting_has(run, "OMP_PROC_BIND", "primary"))
        line_set(line, "OMP_PROC_BIND", "close");
    if (setting_has(run, "OMP_PLACES", "{") || setting_has(run, "OMP_PLACES", "(")
        || (layout->smt && !layout->hardware_threads && setting_has(run, "OMP_PLACES", "threads")))
        line_set(line, "OMP_PLACES", layout->hardware_threads ? "threads" : "cores");
}

/* MVAPICH binds each rank again in MPI_Init. */
static void free_from_mvapich(struct launch_line *line)
{
    const char *library = line->run->mpi_library;

    if (library && strstr(library, "MVAPICH"))
        line_set(line, strstr(library, "MVAPICH2") ? "MV2_ENABLE_AFFINITY" : "MVP_ENABLE_AFFINITY", "0");
}

static void set_threads(struct launch_line *line, const struct layout *layout)
{
    struct label threads = as_integer((int64_t)layout->threads);

    line_set(line, "OMP_NUM_THREADS", threads.text);
    if (!layout->openmp || run_setting(line->run, "OPENBLAS_NUM_THREADS"))
        line_set(line, "OPENBLAS_NUM_THREADS", threads.text);
    if (!layout->openmp || run_setting(line->run, "MKL_NUM_THREADS"))
        line_set(line, "MKL_NUM_THREADS", threads.text);
}

/* Counts in a host list or file outrank ranks a node, or make the launcher refuse. */
static void even_out_hosts(struct finding *finding, struct launch_line *line, size_t slots)
{
    const char *given = line_value(line, line->dialect->hosts);
    char *list = NULL;

    if (line_value(line, line->dialect->host_files))
        finding_advise(finding, "Give each host %s in the host file.", as_count(slots, "slot").text);
    for (const char *host = given; host && *host; host += strcspn(host, ","), host += *host == ',') {
        char *before = list;

        list = must_format("%s%s%.*s:%zu", before ? before : "", before ? "," : "", (int)strcspn(host, ":,"),
                           host, slots);
        free(before);
    }
    if (!list)
        return;
    line_drop(line, line->dialect->hosts);
    line_add(line, line->dialect->launcher == LAUNCHER_OPEN_MPI ? "--host" : "-hosts");
    words_add(&line->added, "%s", list);
    free(list);
}

static bool is_open_mpi_5(const struct run *run)
{
    const char *version = run->mpi_library ? strstr(run->mpi_library, "Open MPI v") : NULL;

    return version && strtol(version + strlen("Open MPI v"), NULL, 10) >= 5;
}

static struct label open_mpi_mapping(const struct run *run, const struct layout *layout)
{
    struct label mapping = { "slot" };

    if (layout->cyclic)
        mapping = (struct label){ "node" };
    else if (layout->per_numa)
        snprintf(mapping.text, sizeof mapping.text, "ppr:%zu:numa", layout->per_numa);
    else if (run->node_count > 1 && layout->regular)
        snprintf(mapping.text, sizeof mapping.text, "ppr:%zu:node", layout->per_node);
    return mapping;
}

/* The modifiers of the old mapping, from the colon on: "ppr:2:node:PE=4" has ":PE=4". */
static const char *modifiers_of(const char *mapping)
{
    for (int fields = strncasecmp(mapping, "ppr:", 4) == 0 ? 2 : 0; fields && strchr(mapping, ':'); fields--)
        mapping = strchr(mapping, ':') + 1;
    return strchrnul(mapping, ':');
}

/* One option both deals ranks to nodes and gives them CPUs. */
static void map_open_mpi(struct launch_line *line, const struct layout *layout)
{
    const char *old = line_value(line, "map-by"), *modifiers = modifiers_of(old ? old : "");
    struct label mapping = open_mpi_mapping(line->run, layout);
    bool oversubscribed = strcasestr(modifiers, ":oversubscribe");

    /* The old options may be all that says how many ranks there are. */
    if (!line_value(line, line->dialect->ranks) && (old || line_value(line, line->dialect->per_node))
        && layout->ranks == line->run->process_count)
        line_add(line, "-n %zu", layout->ranks);
    line_add(line, "--map-by");
    if (layout->binds)
        line_add(line, "%s:PE=%zu%s%s", mapping.text, layout->threads,
                 layout->hardware_threads && is_open_mpi_5(line->run) ? ":HWTCPUS" : "",
                 oversubscribed ? ":OVERSUBSCRIBE" : "");
    else
        words_add(&line->added, "%s%s", mapping.text, modifiers);
    line_drop(line, line->dialect->per_node);
    line_drop(line, "bycore bynode byslot map-by rank-by rankfile rf");
    line_unset(line, "rmaps_base_mapping_policy");
    line_unset(line, "rmaps_default_mapping_policy");
}

static void bind_open_mpi(struct launch_line *line, const struct layout *layout)
{
    line_unset(line, "hwloc_base_binding_policy");
    line_unset(line, "hwloc_base_cpu_list");
    line_unset(line, "hwloc_base_cpu_set");
    line_unset(line, "hwloc_default_binding_policy");
    line_add(line, "--bind-to %s", layout->hardware_threads ? "hwthread" : "core");
    if (layout->hardware_threads && !is_open_mpi_5(line->run))
        line_add(line, "--use-hwthread-cpus");
}

static void deal_hydra(struct launch_line *line, const struct layout *layout)
{
    if (line->run->node_count < 2 || (!layout->moves && !layout->deals))
        return;
    line_drop(line, line->dialect->per_node);
    line_add(line, "-ppn %zu", layout->cyclic ? 1 : layout->per_node);
}

static void bind_hydra(struct launch_line *line, const struct layout *layout)
{
    const char *unit = layout->hardware_threads ? "hwthread" : "core";

    if (layout->per_numa && layout->stride > layout->threads)
        line_add(line, "-map-by %s:%zu", unit, layout->stride);
    if (layout->threads > 1)
        line_add(line, "-bind-to %s:%zu", unit, layout->threads);
    else
        line_add(line, "-bind-to %s", unit);
}

/* "auto" divides a node's CPUs equally among its ranks. */
static void bind_intel(struct launch_line *line)
{
    line_unset(line, "I_MPI_PIN");
    line_unset(line, "I_MPI_PIN_PROCESSOR_LIST");
    line_unset(line, "I_MPI_PIN_PROCESSOR_EXCLUDE_LIST");
    line_set(line, "I_MPI_PIN_DOMAIN", "auto");
}

static void deal_srun(struct launch_line *line, const struct layout *layout)
{
    if (layout->moves && line->run->node_count > 1) {
        line_drop(line, line->dialect->per_node);
        line_add(line, "--ntasks-per-node=%zu", layout->per_node);
    }
    if (layout->deals) {
        line_drop(line, "m distribution");
        line_add(line, "--distribution=%s", layout->cyclic ? "cyclic" : "block");
    }
}

static void bind_srun(struct launch_line *line, const struct layout *layout)
{
    line_add(line, "--cpus-per-task=%zu --cpu-bind=%s", layout->threads,
             layout->hardware_threads ? "threads" : "cores");
    if (layout->smt && !layout->hardware_threads)
        line_add(line, "--threads-per-core=1");
}

static void say_layout(const struct rule_context *context, struct finding *finding,
                       const struct layout *layout)
{
    const char *unit = layout->hardware_threads ? "hardware thread" : "core";

    if (layout->ranks != context->run->process_count)
        finding_advise(finding, "Run %s, not %zu.", as_count(layout->ranks, "rank").text,
                       context->run->process_count);
    if (layout->threads != layout->had_threads)
        finding_advise(finding, "Run %s a rank, not %zu%s.", as_count(layout->threads, "thread").text,
                       layout->had_threads,
                       layout->openmp
                           ? ""
                           : "; threads that are not OpenMP's or a BLAS's need the program's own setting");
    finding_advise(finding, "Give each rank %s of its own.", as_count(layout->threads, unit).text);
}

static void deal(struct finding *finding, struct launch_line *line, const struct layout *layout)
{
    if (layout->ranks != line->run->process_count) {
        line_drop(line, line->dialect->ranks);
        line_add(line, "-n %zu", layout->ranks);
    }
    if (layout->moves && line->run->node_count > 1)
        even_out_hosts(finding, line, layout->per_node);
    if (line->dialect->launcher == LAUNCHER_OPEN_MPI)
        map_open_mpi(line, layout);
    else if (line->dialect->launcher == LAUNCHER_SRUN)
        deal_srun(line, layout);
    else
        deal_hydra(line, layout);
}

static void rebind(struct finding *finding, struct launch_line *line, const struct layout *layout)
{
    enum launcher launcher = line->dialect->launcher;

    if (line->dialect->program)
        line_drop(line, line->dialect->binding);
    line_drop_pinning_wrapper(line);
    if (launcher == LAUNCHER_OPEN_MPI)
        bind_open_mpi(line, layout);
    else if (launcher == LAUNCHER_HYDRA)
        bind_hydra(line, layout);
    else if (launcher == LAUNCHER_INTEL)
        bind_intel(line);
    else if (launcher == LAUNCHER_SRUN)
        bind_srun(line, layout);
    else if (launcher == LAUNCHER_NONE)
        finding_advise(finding, "Start it without taskset or numactl.");
    if (layout->threads != layout->had_threads)
        set_threads(line, layout);
    free_threads(line, layout);
    free_from_mvapich(line);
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
    if (line.dialect->program)
        deal(finding, &line, layout);
    if (layout->binds)
        rebind(finding, &line, layout);
    line.usable &= layout->binds || line.dialect->program;
    finding_launch(finding, &line);
}
