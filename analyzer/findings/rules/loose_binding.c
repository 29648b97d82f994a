/* Rules for threads that were bound too loosely. */
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/rule_context.h"
#include "analyzer/findings/rules/device_advice.h"
#include "analyzer/ranklist.h"
#include "analyzer/resources/request.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>

#define UNBOUND_MIGRATIONS_PER_S 10.0
#define NUMA_SLOWDOWN 0.05 /* a rule of thumb */
#define MIGRATION_S 100e-6 /* a rule of thumb */

static const struct thread *thread_of(const struct run *run, const struct occupant *occupant)
{
    return &run->processes[occupant->process].threads[occupant->thread];
}

/* A rank that has a part of the node to itself is bound, however large the part. */
static bool is_unbound(const struct node_binding *node, const struct seat *seat)
{
    return (node->hardware ? seat->core_count : seat->cpu_count) > 1
           && (seat->rank_count > 1 || (node->hardware && seat->cpu_count == node->hardware->cpu_count));
}

static double migrations_in(const struct run *run, const struct seat *seat)
{
    double migrations = 0;

    for (size_t i = 0; i < seat->occupant_count; i++)
        migrations += fmax((double)thread_of(run, &seat->occupants[i])->migrations, 0);
    return migrations;
}

/* Binding ranks is not enough for a team that has the node to itself. */
static void advise_thread_binding(struct rule_context *context, struct finding *finding, bool openmp)
{
    if (!openmp) {
        finding_advise(finding, "Bind the program's threads to cores with its own setting%s.",
                       job_has_gpus(context->resources) ? "" : ", or run one rank per core");
        return;
    }
    struct launch_line line = line_open(context->run);

    finding_advise(finding, "Bind each OpenMP thread to a core.");
    line_set(&line, "OMP_PLACES", "cores");
    line_set(&line, "OMP_PROC_BIND", "close");
    finding_launch(finding, &line);
}

void rule_unbound(struct rule_context *context)
{
    const struct seat *worst = NULL;
    double most = 0; /* migrations per second and thread */
    size_t where = 0;

    for (size_t i = 0; i < context->binding->node_count; i++) {
        const struct node_binding *node = &context->binding->nodes[i];

        for (const struct seat *seat = node->seats; seat < node->seats + node->seat_count; seat++) {
            double rate =
                is_unbound(node, seat) && seat->busy >= WORKING_CPU_SHARE
                    ? migrations_in(context->run, seat) / (double)seat->thread_count / context->seconds
                    : 0;

            if (rate > most) {
                most = rate;
                worst = seat;
                where = i;
            }
        }
    }
    if (!worst || most < UNBOUND_MIGRATIONS_PER_S)
        return;
    struct finding *finding = finding_add(context, most * MIGRATION_S);
    struct layout layout = layout_fitted(context);

    finding_lead(finding, "Unbound threads kept moving between CPUs");
    finding_say(finding,
                "On %s, %s could run on any of CPUs %s, and each thread changed CPU %.0f times per second, "
                "leaving its cache behind.",
                context->run->nodes[where].host, seat_phrase(context, worst), worst->cpus, most);
    if (worst->rank_count == 1 && layout.had_threads > 1)
        advise_thread_binding(context, finding, layout.openmp);
    else
        layout_advise(context, finding, &layout);
}

struct numa_search {
    const struct run *run;
    struct cpu_map *map;
    struct cpulists *lists;
    int64_t *domains; /* as run.processes: UNKNOWN, the one that it ran in, or SEVERAL */
};

#define SEVERAL INT64_C(-2)

/* Where the thread was seen counts, not where it might have gone. */
static void note_domains(struct numa_search *search, const struct node_binding *node, const struct seat *seat,
                         const struct occupant *occupant)
{
    int64_t *domain = &search->domains[occupant->process];
    hwloc_const_bitmap_t seen = seat->numa_count > 1 && *domain != SEVERAL
                                    ? cpulists_get(search->lists, thread_of(search->run, occupant)->seen_cpus)
                                    : NULL;
    hwloc_const_bitmap_t cpus = seen ? seen : seat->mask;
    size_t count = seen ? cpu_map_extent(search->map, seen).numa : seat->numa_count;
    int64_t position = cpu_map_position(search->map, hwloc_bitmap_first(cpus));

    if (position == UNKNOWN)
        return;
    int64_t numa = node->hardware->cpus[position].numa;

    *domain = count > 1 || (*domain != UNKNOWN && *domain != numa) ? SEVERAL : numa;
}

/* Returns the processes whose working threads ran in several domains, increasing. The caller frees them. */
static size_t *find_spanning(const struct rule_context *context, size_t *count)
{
    const struct run *run = context->run;
    struct numa_search search = { run, cpu_map_new(), cpulists_new(),
                                  must_calloc(run->process_count, sizeof(int64_t)) };
    size_t *spanning = must_calloc(run->process_count, sizeof *spanning);

    for (size_t i = 0; i < run->process_count; i++)
        search.domains[i] = UNKNOWN;
    for (const struct node_binding *node = context->binding->nodes;
         node < context->binding->nodes + run->node_count; node++) {
        cpu_map_use(search.map, node->hardware);
        for (size_t i = 0; node->hardware && node->seated.numa > 1 && i < node->seat_count; i++)
            for (size_t k = 0; k < node->seats[i].occupant_count; k++)
                note_domains(&search, node, &node->seats[i], &node->seats[i].occupants[k]);
    }
    for (size_t i = 0; i < run->process_count; i++)
        if (search.domains[i] == SEVERAL)
            spanning[(*count)++] = i;
    free(search.domains);
    free(search.map);
    cpulists_free(search.lists);
    return spanning;
}

static bool fits_beside_gpus(const struct rule_context *context, const struct layout *layout)
{
    struct words lists = { 0 };
    const bool fits = near_cpu_lists(context, layout->threads, &lists);

    words_free(&lists);
    return fits;
}

static void advise_domains(struct rule_context *context, struct finding *finding)
{
    struct layout layout = layout_fitted(context);

    if (layout.threads > 1 && !layout.per_numa && !fits_beside_gpus(context, &layout)) {
        if (job_has_gpus(context->resources)) {
            finding_advise(
                finding,
                "Keep the ranks per GPU, and give each rank no more threads than one domain holds for it.");
            return;
        }
        layout = layout_by_numa(context);
        if (!layout.per_numa) {
            finding_advise(
                finding,
                "Ask for whole nodes or sockets, and start the same number of ranks in each domain.");
            return;
        }
        finding_advise(finding, "The ranks do not divide among the domains, so start one in each.");
    }
    layout_advise(context, finding, &layout);
}

void rule_numa_span(struct rule_context *context)
{
    size_t count = 0, *spanning = find_spanning(context, &count);

    if (count) {
        struct finding *finding =
            finding_add(context, NUMA_SLOWDOWN * context->balance->communication_efficiency);

        finding_say(finding,
                    "The threads of %s ran in more than one NUMA domain, where part of a rank's memory is "
                    "remote and slower.",
                    ranks_phrase(context, count,
                                 ranklist_of_processes(context->run, spanning, count, RANKLIST_SHORT)));
        advise_domains(context, finding);
        context->explaining_ratio = 0; /* a thread that moves only once can leave its memory behind */
    }
    free(spanning);
}
