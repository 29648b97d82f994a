/* What the job used of what it was granted, and what to ask for next time. */
#include "analyzer/resources/resources.h"
#include "analyzer/resources/request_options.h"
#include "report/sections/machine/devices.h"
#include "report/sections/plan.h"
#include "report/sections/shared.h"

#include <string.h>

#define OUTSIDE_WORTH_SAYING 0.02 /* of the granted core-hours */

static struct label bytes(int64_t amount)
{
    return as_bytes((double)amount);
}

static struct label cpus(double count)
{
    return count == floor(count) ? as_integer((int64_t)fmin(count, (double)RUN_MAX_AMOUNT)) : as_ratio(count);
}

/* A short job is told in core-seconds, since its core-hours round to nothing. */
static const char *core_time_unit(const struct resources *r)
{
    return r->granted_core_hours < 1 ? "core-seconds" : "core-hours";
}

static struct label core_time(const struct resources *r, double hours)
{
    return r->granted_core_hours < 1 ? as_label("%.1f", 3600 * hours)
                                     : as_label("%.*f", hours < 100 ? 2 : 0, hours);
}

static void say_use(struct doc *doc, const struct run *run, const struct resources *r)
{
    const struct node_resources *total = &r->total;
    struct label share = as_percent(total->used_memory_share);
    struct label fullest =
        r->fullest_node == UNKNOWN ? share : as_percent(r->nodes[r->fullest_node].used_memory_share);

    doc_fact(doc, "CPUs", "%s busy and %s useful, of %s %s", as_ratio(total->busy_cores).text,
             as_ratio(total->useful_cores).text, cpus(total->grant.cpus).text,
             grant_source_words[total->grant.cpu_source]);
    if (r->idle.count > 0)
        doc_add(doc, ", and %s more on %s", as_integer(r->idle.cpus).text,
                as_count((size_t)r->idle.count, "idle node").text);
    if (doc->detail == DETAIL_BRIEF && r->requested && !isnan(r->unused_core_hours))
        doc_add(doc, "; %s %s unused", core_time(r, r->unused_core_hours).text, core_time_unit(r));
    doc_fact(doc, "Memory", "%s used, %s of %s %s", bytes(total->used_memory_bytes).text, share.text,
             bytes(total->grant.memory_bytes).text, grant_source_words[total->grant.memory_source]);
    if (strcmp(fullest.text, share.text) != 0)
        doc_add(doc, "; %s on %s", fullest.text, run->nodes[r->fullest_node].host);
}

static void say_request(struct doc *doc, const struct resources *r)
{
    const struct request *request = &r->request;

    doc_fact(doc, "Ask for", "%s, %s per node, %s per rank, %s%s",
             as_count((size_t)request->nodes, "node").text,
             as_count((size_t)request->ranks_per_node, "rank").text,
             as_count((size_t)request->cpus_per_rank, "CPU").text,
             request->needs_whole_node ? "all of each node's memory" : bytes(request->memory_bytes).text,
             request->needs_whole_node ? "" : " per node");
    if (request->gpus_per_node > 0)
        doc_add(doc, ", %s per node", as_count((size_t)request->gpus_per_node, "GPU").text);
    if (request->minutes != UNKNOWN)
        doc_add(doc, ", %s", as_count((size_t)request->minutes, "minute").text);
    if (request->guessed)
        doc_fact(doc, "", "This is a guess: the job was stopped before it showed what it needs.");
    if (doc->detail == DETAIL_BRIEF)
        return;
    if (r->idle.count > 0)
        doc_fact(doc, "", "It leaves out the idle nodes. Keep them if other job steps use them.");
    if (request->minutes == UNKNOWN)
        doc_fact(doc, "", "Keep the time limit that the job had.");
    if (request->sized_by_rss)
        doc_fact(doc, "", "The memory allows for a Slurm that counts shared pages once per process.");
    if (request->needs_whole_node)
        doc_fact(doc, "",
                 "With a margin it needs %s per node, about all there is: more nodes would be safer.",
                 bytes(request->memory_bytes).text);
    if (!r->requested)
        doc_fact(doc, "", "No scheduler or cgroup limited this run; that is what to ask of one.");
    if (request->sbatch && request->cpus_per_rank > 1)
        doc_fact(doc, "", "Give srun --cpus-per-task too: not every Slurm release passes it on from sbatch.");
    if (request->directives && !request->sbatch && !strstr(request->directives, "mpiprocs")
        && request->cpus_per_rank > 1)
        doc_fact(doc, "", "These count CPUs, so give the launcher its number of ranks.");
}

static void put_request(struct doc *doc, const struct resources *r)
{
    const struct request *request = &r->request;

    doc_put(doc, "no_request", NULL, value_text(r->no_request));
    if (r->no_request && doc->detail != DETAIL_BRIEF)
        doc_fact(doc, "Request", "none is advised: %s", r->no_request);
    if (!doc_object(doc, "request", !r->no_request))
        return;
    if (r->requested || doc->detail != DETAIL_BRIEF)
        say_request(doc, r);
    doc_put(doc, "nodes", NULL, value_integer(request->nodes));
    doc_put(doc, "ranks", NULL, value_integer(request->ranks));
    doc_put(doc, "ranks_per_node", NULL, value_integer(request->ranks_per_node));
    doc_put(doc, "cpus_per_rank", NULL, value_integer(request->cpus_per_rank));
    doc_put(doc, "gpus_per_node", NULL, value_integer(request->gpus_per_node));
    doc_put(doc, "memory_per_node_bytes", NULL, value_bytes(request->memory_bytes));
    doc_put(doc, "needs_whole_node", NULL, value_flag(request->needs_whole_node));
    doc_put(doc, "time_limit_s", NULL,
            value_integer(request->minutes == UNKNOWN ? UNKNOWN : 60 * request->minutes));
    doc_put(doc, "guessed", NULL, value_flag(request->guessed));
    doc_put(doc, "sbatch", NULL, value_code(request->sbatch));
    doc_put(doc, "scheduler", NULL, value_text(request->scheduler ? request->scheduler->id : NULL));
    doc_put(doc, "directives", NULL, value_code(request->directives));
    doc_close(doc);
}

static void put_slack(struct doc *doc, const struct run *run, const struct resources *r)
{
    if (r->total.headroom_memory_bytes != UNKNOWN)
        doc_fact(doc, "Headroom", "%s of memory", bytes(r->total.headroom_memory_bytes).text);
    if (r->total.headroom_memory_bytes != UNKNOWN && r->node_count > 1 && r->fullest_node != UNKNOWN)
        doc_add(doc, " in all; %s on the fullest node, %s",
                bytes(r->nodes[r->fullest_node].headroom_memory_bytes).text,
                run->nodes[r->fullest_node].host);
    doc_put(doc, "granted_core_hours", NULL, value_amount(r->granted_core_hours));
    doc_put(doc, "unused_core_hours", NULL, value_amount(r->unused_core_hours));
    doc_put(doc, "waiting_core_hours", NULL, value_amount(r->waiting_core_hours));
    if (!isnan(r->unused_core_hours) && !isnan(r->waiting_core_hours))
        doc_fact(doc, "Unused", "%s of %s %s; another %s went to MPI and waiting",
                 core_time(r, r->unused_core_hours).text, core_time(r, r->granted_core_hours).text,
                 core_time_unit(r), core_time(r, r->waiting_core_hours).text);
    if (r->outside_core_hours >= OUTSIDE_WORTH_SAYING * r->granted_core_hours
        && !isnan(r->waiting_core_hours))
        doc_add(doc, ", and %s to start-up and what followed MPI_Finalize",
                core_time(r, r->outside_core_hours).text);
    put_gpu_hours(doc, r);
    doc_put(doc, "idle_nodes", NULL, value_integer(r->idle.count));
    doc_put(doc, "idle_node_cpus", NULL, value_integer(r->idle.cpus));
    doc_put(doc, "ranks_fit_memory", NULL, value_integer(r->ranks_fit_memory));
    doc_put(doc, "ranks_fit_cpus", NULL, value_integer(r->ranks_fit_cpus));
    if (r->ranks_fit_memory != UNKNOWN && r->ranks_fit_cpus != UNKNOWN && !r->uses_gpus)
        doc_fact(doc, "Would fit", "%s in the granted memory, %s on the granted CPUs; the job had %s",
                 as_count((size_t)r->ranks_fit_memory, "rank").text, as_integer(r->ranks_fit_cpus).text,
                 as_integer(r->total.ranks).text);
}

void put_cpu_grant(struct doc *doc, const struct grant *grant)
{
    doc_put(doc, "granted_cpus", "Granted", shown_as(value_amount(grant->cpus), cpus(grant->cpus).text));
    doc_put(doc, "cpu_source", "Set by", value_text(grant_source_names[grant->cpu_source]));
}

void put_memory_grant(struct doc *doc, const struct grant *grant)
{
    doc_put(doc, "granted_memory_bytes", "Granted", value_bytes(grant->memory_bytes));
    doc_put(doc, "memory_source", "Set by", value_text(grant_source_names[grant->memory_source]));
}

static void put_cpu_columns(struct doc *doc, const struct node_resources *node)
{
    const struct grant *grant = &node->grant;

    doc_put(doc, "ranks", "Ranks", value_integer(node->ranks));
    doc_put(doc, "model_procs", "Model's ranks", value_integer(node->model_procs));
    doc_put(doc, "machine_cpus", "Machine", value_integer(grant->machine_cpus));
    put_cpu_grant(doc, grant);
    doc_put(doc, "granted_cores", "In cores",
            shown_as(value_amount(grant->cores), grant->cores < grant->cpus ? cpus(grant->cores).text : ""));
    doc_put(doc, "busy_cores", "Busy cores", value_ratio(node->busy_cores));
    doc_put(doc, "useful_cores", "Useful cores", value_ratio(node->useful_cores));
    doc_put(
        doc, NULL, doc_is(doc, IN_PAGE) ? "Useful and busy, of granted" : NULL,
        value_bar(node->useful_cores / grant->cpus, (node->busy_cores - node->useful_cores) / grant->cpus));
}

static void put_memory_columns(struct doc *doc, const struct node_resources *node)
{
    doc_put(doc, "machine_memory_bytes", "Machine", value_bytes(node->machine_memory_bytes));
    put_memory_grant(doc, &node->grant);
    doc_put(doc, "model_memory_bytes", "Model", value_bytes(node->model_memory_bytes));
    doc_put(doc, "used_memory_bytes", "Peak used", value_bytes(node->used_memory_bytes));
    doc_put(doc, doc_is(doc, IN_CSV) ? NULL : "used_memory_share", "Of grant",
            value_percent(node->used_memory_share));
    doc_put(doc, "headroom_memory_bytes", "Headroom", value_bytes(node->headroom_memory_bytes));
    doc_put(doc, "worker_peak_bytes", "Largest worker", value_bytes(node->worker_peak_bytes));
}

static void put_disk_columns(struct doc *doc, const struct node_resources *node)
{
    doc_put(doc, "disk_bytes", "Size", value_bytes(node->disk_bytes));
    doc_put(doc, "disk_free_bytes", "Free at start", value_bytes(node->disk_free_bytes));
    doc_put(doc, "model_disk_bytes", "Model", value_bytes(node->model_disk_bytes));
    doc_put(doc, "written_bytes", "Written", value_bytes(node->written_bytes));
}

static void put_gpu_columns(struct doc *doc, const struct node_resources *node)
{
    doc_put(doc, "granted_gpus", "Granted", value_integer(node->granted_gpus));
    doc_put(doc, "used_gpus", "Used", value_integer(node->used_gpus));
    doc_put(doc, "busy_gpus", "Busy GPUs", value_ratio(node->busy_gpus));
}

static void put_all_columns(struct doc *doc, const struct node_resources *node)
{
    put_cpu_columns(doc, node);
    put_memory_columns(doc, node);
    put_disk_columns(doc, node);
    put_gpu_columns(doc, node);
}

static void put_nodes(struct doc *doc, const struct run *run, const struct resources *r,
                      void (*put_columns)(struct doc *, const struct node_resources *))
{
    size_t rows = doc_rows(doc, r->node_count, 0, SIZE_MAX);

    if (!doc_table(doc, "nodes", EVERYWHERE))
        return;
    if (doc_is(doc, FOR_PEOPLE) && r->node_count > 1) {
        doc_row(doc);
        doc_put(doc, NULL, "Node", styled(value_text("total"), STYLE_BOLD));
        put_columns(doc, &r->total);
    }
    for (size_t i = 0; i < rows; i++) {
        doc_row(doc);
        doc_put(doc, "host", "Node", value_text(run->nodes[i].host));
        put_columns(doc, &r->nodes[i]);
    }
    doc_close(doc);
    doc_left_out(doc, r->node_count - rows, "node");
}

/* Scripts get one wide table, and people several. */
static void put_tables(struct doc *doc, const struct run *run, const struct resources *r)
{
    if (doc_is(doc, FOR_SCRIPTS)) {
        put_nodes(doc, run, r, put_all_columns);
        doc_object(doc, "total", true);
        put_all_columns(doc, &r->total);
        doc_close(doc);
        return;
    }
    doc_heading(doc, "CPUs");
    put_nodes(doc, run, r, put_cpu_columns);
    doc_explain(doc, "Busy includes start-up and spinning while waiting, and useful does not.");
    if (r->devices.requested && r->node_count > 1) {
        doc_heading(doc, "GPUs");
        put_nodes(doc, run, r, put_gpu_columns);
    }
    doc_heading(doc, "Memory");
    put_nodes(doc, run, r, put_memory_columns);
    if (r->master_peak_bytes != UNKNOWN && r->total.worker_peak_bytes != UNKNOWN)
        doc_say(
            doc,
            "Rank 0 peaked at %s, and the largest worker, rank %s, at %s. Shared pages count once per node.",
            bytes(r->master_peak_bytes).text, as_integer(r->worker_peak_rank).text,
            bytes(r->total.worker_peak_bytes).text);
    doc_chart(doc, "memory");
    doc_heading(doc, "Disk of the working directory");
    put_nodes(doc, run, r, put_disk_columns);
    if (r->disk_shared)
        doc_say(doc, "All nodes report the same size, so it is counted once, as a shared file system.");
}

static void put_over_grant(struct doc *doc, const struct resources *r, const char *label)
{
    char *ranks = ranklist_format(r->over_grant, r->over_grant_count, RANKLIST_SHORT);

    if (r->over_grant_count)
        doc_fact(doc, label, "%s used more memory than the model grants: %s",
                 as_count(r->over_grant_count, "rank").text, ranks);
    else if (r->over_grant)
        doc_fact(doc, label, "no rank used more memory than the model grants");
    free(ranks);
    if (doc_list(doc, "ranks_over_grant", r->over_grant)) {
        for (size_t i = 0; r->over_grant && i < r->over_grant_count; i++)
            doc_element(doc, value_rank(r->over_grant[i]));
        doc_close(doc);
    }
}

static void put_model(struct doc *doc, const struct resources *r)
{
    doc_heading(doc, "Allocation model");
    doc_add(doc, "from %s", r->measured_needs ? "the measured peaks" : "the requirements file");
    doc_put(doc, "no_model", "Not run", value_text(r->no_model));
    if (doc_object(doc, "model", r->plan) && r->plan) {
        doc_put(doc, "requirements", NULL, value_text(r->measured_needs ? "measured" : "file"));
        put_plan_outcome(doc, r->plan, "Plan");
        put_plan_grant(doc, r->plan);
        if (r->measured_needs && r->plan->procs < r->total.ranks)
            doc_say(doc,
                    "It runs fewer ranks than the job did, as it sizes every worker like the largest and "
                    "keeps within the grant.");
        doc_close(doc);
    }
    put_over_grant(doc, r, "Over grant");
}

/* Only of a model that the user gave requirements for. */
static void say_model_briefly(struct doc *doc, const struct resources *r)
{
    if (r->measured_needs)
        return;
    doc_put(doc, NULL, "Model",
            value_taken(r->plan ? plan_summary(r->plan) : must_format("not run: %s", r->no_model)));
    put_over_grant(doc, r, "");
}

void resources_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct resources *r = analysis->resources;

    doc_section(doc, "resources", "Resources");
    if (run->source != SOURCE_COLLECTOR) {
        doc_say(doc, "Unknown: an import does not say what the job was granted or what it used.");
        doc_for(doc, FOR_SCRIPTS);
    }
    if (r->ranks_missing)
        doc_add(doc, "of the recorded ranks alone");
    else if (run->state != RUN_FINISHED)
        doc_add(doc, "up to when the job was last seen");
    say_use(doc, run, r);
    say_gpu_use(doc, r);
    put_request(doc, r);
    if (doc->detail == DETAIL_BRIEF) {
        say_model_briefly(doc, r);
        return;
    }
    put_slack(doc, run, r);
    if (!r->no_request && r->request.directives)
        doc_command(doc, r->request.directives);
    doc_put(doc, "requested", NULL, value_flag(r->requested));
    doc_put(doc, "disk_shared", NULL, value_flag(r->disk_shared));
    doc_put(doc, "ranks_missing", NULL, value_flag(r->ranks_missing));
    doc_put(doc, "master_peak_bytes", NULL, value_bytes(r->master_peak_bytes));
    doc_put(doc, "worker_peak_bytes", NULL, value_bytes(r->total.worker_peak_bytes));
    doc_put(doc, "worker_peak_rank", NULL, value_rank(r->worker_peak_rank));
    put_tables(doc, run, r);
    put_model(doc, r);
}
