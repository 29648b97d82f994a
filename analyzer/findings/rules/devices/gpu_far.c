/* The rule for ranks that are bound away from their GPUs. */
#include "analyzer/findings/rules/device_advice.h"
#include "analyzer/ranklist.h"

#include <stdlib.h>

struct distance {
    struct culprits ranks;
    const struct process *example;
    size_t example_gpu;
    bool crosses_sockets; /* the example does */
    bool lacks_cpus;      /* the job has no CPU at all beside the example's GPU */
};

static bool has_cpus_near(const struct run *run, const struct node *node, const struct nearness *near,
                          size_t gpu)
{
    hwloc_bitmap_t cpus = bindable_cpus(run, node, near->lists);
    const bool has = hwloc_bitmap_intersects(cpus, near->cpus[gpu]);

    hwloc_bitmap_free(cpus);
    return has;
}

/* Where the cores beside the GPUs cannot hold their ranks, some have to be far. */
static bool could_be_near(const struct rule_context *context, const struct node *node,
                          const struct nearness *near, const device_set *works_on)
{
    struct words cpus = { 0 };
    const bool fits = bind_near(context->run, node, near, works_on, context->binding->widths, 0, &cpus);

    words_free(&cpus);
    return fits;
}

static void search_node(const struct rule_context *context, const struct node *node, struct cpulists *lists,
                        struct distance *found)
{
    const struct run *run = context->run;
    const struct node_gpus gpus = node_gpus_of(run, node);
    const struct nearness near = nearness_of_gpus(run, node, lists);
    device_set *works_on = gpus_worked_on(run, &gpus);
    bool asked = false, avoidable = false;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        if (!is_far(&near, p, works_on[i]))
            continue;
        const size_t gpu = set_first(works_on[i]);

        avoidable = asked ? avoidable : gpus.is_import || could_be_near(context, node, &near, works_on);
        asked = true;
        if (!avoidable && has_cpus_near(run, node, &near, gpu))
            continue;
        culprits_add(&found->ranks, run, node->processes[i]);

        const bool crosses = avoidable && !found->crosses_sockets && is_on_other_socket(run, &near, p, gpu);
        if (!found->example || crosses || (avoidable && found->lacks_cpus))
            *found = (struct distance){ found->ranks, p, gpu, crosses, !avoidable };
    }
    free(works_on);
}

static void advise(struct rule_context *context, struct finding *finding, const struct distance *found)
{
    struct words cpus = { 0 };

    if (found->lacks_cpus) {
        finding_say(finding, "The job had none of those CPUs.");
        finding_advise(finding, "Ask for CPUs beside the GPUs%s, or for whole nodes.",
                       context->resources->request.slurm ? " with `--gres-flags=enforce-binding`" : "");
        return;
    }
    finding_advise(finding, "Bind each rank to cores beside its GPU.");
    if (near_cpu_lists(context, 0, &cpus)) {
        struct launch_line line = line_open(context->run);

        line_pin_ranks(&line, &cpus);
        finding_launch(finding, &line);
    } else {
        finding_advise(finding, "`rankscope report --expand devices` lists those cores for each GPU.");
    }
    words_free(&cpus);
}

/* What it costs depends on the traffic between host and GPU, which is not measured. */
void rule_gpu_far(struct rule_context *context)
{
    const struct run *run = context->run;
    struct cpulists *lists = cpulists_new();
    struct distance found = { 0 };

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        if (node->gpu_count)
            search_node(context, node, lists, &found);
    cpulists_free(lists);
    if (!found.example)
        return;
    const struct node *node = &run->nodes[found.example->node];
    struct finding *finding = finding_add(context, NAN);
    const bool one = found.ranks.count == 1;

    finding->severity = found.crosses_sockets ? SEVERITY_WARNING : SEVERITY_NOTE;
    finding_lead(finding, "%s %s", as_count(found.ranks.count, "rank").text,
                 one ? "is bound away from its GPU" : "are bound away from their GPUs");
    finding_say(finding, "On %s, %s was bound to CPUs %s, but its GPU %s is %s, beside CPUs %s.", node->host,
                as_process(found.example).text, found.example->affinity,
                as_integer(gpu_number(node, found.example_gpu)).text,
                found.crosses_sockets ? "on another socket" : "in another NUMA domain",
                node->gpus[found.example_gpu].cpus);
    if (!one)
        finding_say(finding, "In all, %s were far from their GPUs.", culprits_phrase(context, &found.ranks));
    if (!advise_cause_first(context, finding))
        advise(context, finding, &found);
    free(found.ranks.processes);
}
