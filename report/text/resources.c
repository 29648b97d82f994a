#include "report/text/resources.h"

#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "base/units.h"
#include "report/table.h"
#include "report/text/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct label bytes(int64_t amount)
{
    return as_bytes((double)amount);
}

static struct label cpus(double count)
{
    return count == floor(count) ? as_integer((int64_t)fmin(count, (double)RUN_MAX_AMOUNT)) : as_ratio(count);
}

/* A short job is told in core-seconds, since its core-hours round to nothing. */
static struct label core_time(double hours, double of_hours)
{
    struct label label;
    bool brief = of_hours < 1;

    snprintf(label.text, sizeof label.text, "%.*f", of_hours < 100 ? 2 - brief : 0,
             brief ? 3600 * hours : hours);
    return label;
}

static const char *core_time_unit(const struct resources *resources)
{
    return resources->granted_core_hours < 1 ? "core-seconds" : "core-hours";
}

static void cpu_cells(struct table *table, const struct node_resources *node)
{
    table_text(table, as_integer(node->ranks).text);
    table_text(table, as_integer(node->grant.machine_cpus).text);
    table_text(table, cpus(node->grant.cpus).text);
    table_text(table, grant_source_names[node->grant.cpu_source]);
    table_text(table, node->grant.cores < node->grant.cpus ? cpus(node->grant.cores).text : "");
    table_text(table, as_integer(node->model_procs).text);
    table_text(table, as_ratio(node->busy_cores).text);
    table_text(table, as_ratio(node->useful_cores).text);
}

static void memory_cells(struct table *table, const struct node_resources *node)
{
    table_text(table, bytes(node->machine_memory_bytes).text);
    table_text(table, bytes(node->grant.memory_bytes).text);
    table_text(table, grant_source_names[node->grant.memory_source]);
    table_text(table, bytes(node->model_memory_bytes).text);
    table_text(table, bytes(node->used_memory_bytes).text);
    table_text(table, as_percent(node->used_memory_share).text);
    table_text(table, bytes(node->headroom_memory_bytes).text);
    table_text(table, bytes(node->worker_peak_bytes).text);
}

static void disk_cells(struct table *table, const struct node_resources *node)
{
    table_text(table, bytes(node->disk_bytes).text);
    table_text(table, bytes(node->disk_free_bytes).text);
    table_text(table, bytes(node->model_disk_bytes).text);
    table_text(table, bytes(node->written_bytes).text);
}

static void print_table(FILE *out, const struct run *run, const struct resources *resources,
                        const char *titles, void (*cells)(struct table *, const struct node_resources *))
{
    struct table *table = table_new(titles);

    for (size_t i = 0; i < resources->node_count; i++) {
        table_text(table, run->nodes[i].host);
        cells(table, &resources->nodes[i]);
    }
    table_text(table, "total");
    table_style(table, STYLE_BOLD);
    cells(table, &resources->total);
    table_print(table, out, 2);
}

static void print_tables(FILE *out, const struct run *run, const struct resources *resources)
{
    const struct node_resources *total = &resources->total;

    text_heading(out, "CPUs");
    print_table(out, run, resources,
                "<Node|Ranks|Machine|Granted|?<Set by|?In cores|?Model's ranks|Busy cores|Useful cores",
                cpu_cells);
    text_heading(out, "Memory");
    print_table(out, run, resources,
                "<Node|Machine|Granted|?<Set by|?Model|Peak used|?Of grant|?Headroom|?Largest worker",
                memory_cells);
    if (resources->master_peak_bytes != UNKNOWN && total->worker_peak_bytes != UNKNOWN)
        text_wrap(out, "  ",
                  "Rank 0 peaked at %s, and the largest worker, rank %" PRId64
                  ", at %s. Shared pages count once a node.",
                  bytes(resources->master_peak_bytes).text, resources->worker_peak_rank,
                  bytes(total->worker_peak_bytes).text);
    text_heading(out, "Disk of the working directory");
    print_table(out, run, resources, "<Node|Size|Free at start|?Model|Written", disk_cells);
    if (resources->disk_shared)
        text_wrap(out, "  ",
                  "All nodes report the same size, so it is counted once, as a shared file system.");
}

static void print_model(FILE *out, const struct resources *resources)
{
    if (!resources->plan) {
        text_heading(out, "Allocation model");
        text_line(out, "  Not run: %s.", resources->no_model);
        return;
    }
    char *outcome = plan_outcome_sentence(resources->plan), *bound = plan_bound_sentence(resources->plan);

    text_heading(out, "Allocation model, from %s",
                 resources->measured_needs ? "the measured peaks" : "the requirements file");
    text_wrap(out, "  Plan        ", "%s", outcome);
    text_wrap(out, "  Limited by  ", "%s", bound);
    if (resources->plan->procs)
        text_plan_ranks(out, resources->plan, "  Ranks       ");
    text_plan_grant(out, resources->plan);
    if (resources->measured_needs && resources->plan->procs < resources->total.ranks)
        text_wrap(out, "  ",
                  "It runs fewer ranks than the job did, as it sizes every worker like the largest and keeps "
                  "within the grant.");
    free(outcome);
    free(bound);
}

static void print_over_grant(FILE *out, const struct resources *resources, const char *lead)
{
    char *ranks = ranklist_format(resources->over_grant, resources->over_grant_count, RANKLIST_SHORT);

    if (resources->over_grant_count)
        text_item(out, STYLE_WARNING, lead, "%s used more memory than the model grants: %s",
                  as_count(resources->over_grant_count, "rank").text, ranks);
    else if (resources->over_grant)
        text_wrap(out, lead, "no rank used more memory than the model grants");
    free(ranks);
}

static void print_conclusions(FILE *out, const struct run *run, const struct resources *resources)
{
    double granted = resources->granted_core_hours;

    if (resources->total.headroom_memory_bytes != UNKNOWN && resources->node_count == 1)
        text_wrap(out, "  Headroom    ", "%s of memory", bytes(resources->total.headroom_memory_bytes).text);
    else if (resources->total.headroom_memory_bytes != UNKNOWN)
        text_wrap(out, "  Headroom    ", "%s of memory in all; %s on the fullest node, %s",
                  bytes(resources->total.headroom_memory_bytes).text,
                  bytes(resources->nodes[resources->fullest_node].headroom_memory_bytes).text,
                  run->nodes[resources->fullest_node].host);
    print_over_grant(out, resources, "  Over grant  ");
    if (!isnan(resources->unused_core_hours) && !isnan(resources->waiting_core_hours))
        text_wrap(out, "  Unused      ", "%s of %s %s were not used; another %s went to MPI and waiting",
                  core_time(resources->unused_core_hours, granted).text, core_time(granted, granted).text,
                  core_time_unit(resources), core_time(resources->waiting_core_hours, granted).text);
    if (resources->ranks_fit_memory != UNKNOWN && resources->ranks_fit_cpus != UNKNOWN)
        text_wrap(out, "  Would fit   ",
                  "%s in the granted memory, %" PRId64 " on the granted CPUs; the job had %" PRId64,
                  as_count((size_t)resources->ranks_fit_memory, "rank").text, resources->ranks_fit_cpus,
                  resources->total.ranks);
}

static void print_request_line(FILE *out, const struct request *request, const char *lead)
{
    text_wrap(out, lead, "%s, %s a node, %s a rank, %s a node, %s",
              as_count((size_t)request->nodes, "node").text,
              as_count((size_t)request->ranks_per_node, "rank").text,
              as_count((size_t)request->cpus_per_rank, "CPU").text,
              request->needs_whole_node ? "all the memory of" : bytes(request->memory_bytes).text,
              as_count((size_t)request->minutes, "minute").text);
}

static void print_request(FILE *out, const struct resources *resources)
{
    const struct request *request = &resources->request;

    if (resources->no_request) {
        text_wrap(out, "  Request     ", "none is advised: %s", resources->no_request);
        return;
    }
    print_request_line(out, request, "  Request     ");
    if (request->needs_whole_node)
        text_wrap(out, "              ",
                  "With a margin it needs %s a node, about all there is: more nodes would be safer.",
                  bytes(request->memory_bytes).text);
    if (!resources->requested)
        text_wrap(out, "              ",
                  "No scheduler or cgroup limited this run; that is what to ask of one.");
    if (request->sbatch && request->cpus_per_rank > 1)
        text_wrap(out, "              ",
                  "Give srun --cpus-per-task too: not every Slurm release passes it on from sbatch.");
    if (request->sbatch) /* not indented: sbatch reads only lines that start with #SBATCH */
        fprintf(out, "\n%s", request->sbatch);
}

static const char *granted_words(enum grant_source source)
{
    static const char *const words[] = { [GRANT_UNKNOWN] = "granted",
                                         [GRANT_MACHINE] = "on the machine",
                                         [GRANT_CPUSET] = "granted by a cpuset",
                                         [GRANT_CGROUP] = "granted by a cgroup",
                                         [GRANT_SLURM] = "granted by Slurm" };
    return words[source];
}

static void print_brief_use(FILE *out, const struct run *run, const struct resources *resources)
{
    const struct node_resources *total = &resources->total;
    bool uneven = resources->fullest_node != UNKNOWN
                  && strcmp(as_percent(resources->nodes[resources->fullest_node].used_memory_share).text,
                            as_percent(total->used_memory_share).text)
                         != 0;

    text_put(out, "  CPUs     %s %s; %s busy, %s useful", cpus(total->grant.cpus).text,
             granted_words(total->grant.cpu_source), as_ratio(total->busy_cores).text,
             as_ratio(total->useful_cores).text);
    if (resources->requested && !isnan(resources->unused_core_hours))
        text_put(out, "; %s %s unused",
                 core_time(resources->unused_core_hours, resources->granted_core_hours).text,
                 core_time_unit(resources));
    fputc('\n', out);
    text_put(out, "  Memory   %s %s; %s used (%s)", bytes(total->grant.memory_bytes).text,
             granted_words(total->grant.memory_source), bytes(total->used_memory_bytes).text,
             as_percent(total->used_memory_share).text);
    if (uneven)
        text_put(out, "; %s on %s",
                 as_percent(resources->nodes[resources->fullest_node].used_memory_share).text,
                 run->nodes[resources->fullest_node].host);
    fputc('\n', out);
}

static void print_brief(FILE *out, const struct run *run, const struct resources *resources)
{
    text_heading(out, "Resources%s", resources->ranks_missing ? ", of the recorded ranks alone" : "");
    print_brief_use(out, run, resources);
    if (resources->plan && !resources->measured_needs) {
        char *outcome = plan_outcome_sentence(resources->plan);

        text_wrap(out, "  Model    ", "%s", outcome);
        print_over_grant(out, resources, "           ");
        free(outcome);
    } else if (!resources->measured_needs) {
        text_line(out, "  Model    not run: %s", resources->no_model);
    }
    if (resources->requested && !resources->no_request)
        print_request_line(out, &resources->request, "  Ask for  ");
}

void text_resources(FILE *out, const struct run *run, const struct resources *resources, bool full)
{
    if (run->source != SOURCE_COLLECTOR) {
        text_heading(out, "Resources");
        text_wrap(out, "  ", "Unknown: an import does not say what the job was granted or what it used.");
        return;
    }
    if (!full) {
        print_brief(out, run, resources);
        return;
    }
    print_tables(out, run, resources);
    print_model(out, resources);
    text_heading(out, "Granted against used");
    if (resources->ranks_missing)
        text_wrap(out, "  ", "Some ranks left no record, so the use above is that of the others alone.");
    else if (run->state != RUN_FINISHED)
        text_wrap(out, "  ", "These figures cover the job up to when it was last seen.");
    print_conclusions(out, run, resources);
    print_request(out, resources);
}
