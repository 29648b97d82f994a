/* The rule for ranks that pile on one GPU while others are free. */
#include "analyzer/findings/rules/devices/gpu_shared.h"

#include "analyzer/findings/rules/device_advice.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct pile {
    struct node_gpus gpus;
    size_t gpu, ranks; /* the GPU with most ranks, and how many */
    size_t users;      /* the node's ranks that worked on exactly one GPU */
    device_set working, spare;
};

static bool are_alike(const struct gpu *a, const struct gpu *b)
{
    return a->vendor == b->vendor && (!a->model || !b->model || strcmp(a->model, b->model) == 0);
}

static struct pile pile_of(const struct run *run, const struct node *node)
{
    struct pile pile = { .gpus = node_gpus_of(run, node) };
    const struct node_gpus *gpus = &pile.gpus;
    size_t ranks[RUN_MAX_DEVICES];

    pile.ranks = count_ranks_on_gpus(run, gpus, ranks);
    for (size_t i = node->gpu_count; i-- > 0;) {
        pile.gpu = ranks[i] == pile.ranks ? i : pile.gpu;
        pile.users += ranks[i];
        pile.working |= ranks[i] ? set_of(i) : 0;
    }
    EACH_DEVICE (i, (gpus->idle | (gpus->held & gpus->quiet)) & ~gpus->partitioned)
        pile.spare |= are_alike(&node->gpus[i], &node->gpus[pile.gpu]) ? set_of(i) : 0;
    return pile;
}

/* Ranks on a partitioned GPU may each have an instance of their own. */
static bool is_piled(const struct pile *pile)
{
    return pile->ranks > 1 && pile->spare && !set_has(pile->gpus.partitioned, pile->gpu);
}

static size_t even_share(const struct pile *pile)
{
    const size_t gpus = set_count(pile->working | pile->spare);

    return (pile->users + gpus - 1) / gpus;
}

/* The GPU's busy time is taken to shrink with its ranks. */
static double cost_of(const struct pile *pile)
{
    return gpu_job_utilization(&pile->gpus, pile->gpu) * (1 - (double)even_share(pile) / (double)pile->ranks);
}

/* Gives a GPU to each rank that had one: evenly, and among equals a near one. */
static void spread(const struct run *run, const struct pile *pile, const struct nearness *near,
                   device_set *chosen)
{
    const struct node *node = pile->gpus.node;
    const device_set all = pile->working | pile->spare;
    device_set *had = gpus_worked_on(run, &pile->gpus);
    size_t load[RUN_MAX_DEVICES] = { 0 };

    for (size_t round = 0; round < 4; round++) {
        const size_t limit = pile->users / set_count(all) + round / 2;

        for (size_t i = 0; i < node->process_count; i++) {
            device_set open = round % 2 ? all : near_devices(near, &run->processes[node->processes[i]], all);

            EACH_DEVICE (gpu, open)
                open &= load[gpu] < limit ? all : ~set_of(gpu);
            if (had[i] && !chosen[i] && open)
                chosen[i] = set_of(take_least_loaded(open, load));
        }
    }
    free(had);
}

static const char *const selectors[] = { [GPU_NVIDIA] = "CUDA_VISIBLE_DEVICES",
                                         [GPU_AMD] = "ROCR_VISIBLE_DEVICES",
                                         [GPU_INTEL] = "ZE_AFFINITY_MASK" };

/* What selects the GPU, or UNKNOWN. A cgroup that hides GPUs renumbers the rest, and a scheduler's grant does
 * not say whether it uses one. The variable that it set does: it then counts from 0. */
static int64_t selecting_number(const struct run *run, const struct node *node, size_t gpu)
{
    const int64_t number = node->gpus[gpu].number;
    const char *selector = run->processes[node->processes[0]].gpu_selector;
    const char *value = run->node_count == 1 ? run_setting(run, selectors[node->gpus[gpu].vendor]) : NULL;
    int64_t hidden_before = 0;
    device_set granted = 0, named = 0;

    for (const struct gpu *other = node->gpus; other < node->gpus + node->gpu_count; other++) {
        hidden_before += other->granted == 0 && other->number < number;
        if (other->granted == 1 && other->number >= 0 && other->number < RUN_MAX_DEVICES)
            granted |= set_of((size_t)other->number);
    }
    if (number == UNKNOWN || !hidden_before)
        return number;
    set_read(value, RUN_MAX_DEVICES, &named);
    if (named == granted)
        return number;
    return named == set_of_all(set_count(granted)) || (selector && strcmp(selector, "cgroup") == 0)
               ? number - hidden_before
               : UNKNOWN;
}

/* A rank that sees one GPU knows it as the first. That suits only a program that took the first it saw. */
static bool takes_first_visible(const struct node_gpus *gpus, const struct process *p)
{
    const struct rank_gpus rank = rank_gpus_of(gpus, p);

    if (!rank.works_on)
        return true;
    EACH_DEVICE (i, rank.visible)
        if (gpu_number(gpus->node, i) < gpu_number(gpus->node, set_first(rank.works_on)))
            return false;
    return set_count(rank.used & ~gpus->quiet) <= 1;
}

struct spreading {
    struct cpulists *lists;
    struct common_list numbers, cpus;
    bool leaves_far;      /* some rank's new GPU is not near its CPUs */
    bool program_chooses; /* hiding GPUs from it might make it fail */
};

static void plan_node(const struct rule_context *context, const struct pile *pile, struct spreading *plan)
{
    const struct run *run = context->run;
    const struct node *node = pile->gpus.node;
    const struct nearness near = nearness_of_gpus(run, node, plan->lists);
    device_set *chosen = must_calloc(node->process_count, sizeof *chosen);
    struct words numbers = { 0 }, cpus = { 0 };

    spread(run, pile, &near, chosen);
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        const int64_t number = selecting_number(run, node, chosen[i] ? set_first(chosen[i]) : pile->gpu);

        plan->program_chooses |= !takes_first_visible(&pile->gpus, p);
        plan->leaves_far |= is_far(&near, p, chosen[i]);
        plan->numbers.differs |= number == UNKNOWN;
        words_add(&numbers, "%s", as_integer(number).text);
    }
    bind_near(run, node, &near, chosen, context->binding->widths, 0, &cpus);
    common_list_add(&plan->numbers, &numbers);
    common_list_add(&plan->cpus, &cpus);
    free(chosen);
}

static void give_line(struct rule_context *context, struct finding *finding, const struct spreading *plan,
                      const char *selector)
{
    const struct process *first = context->run->processes;
    struct launch_line line = line_open(context->run);

    /* HIP's variables choose among what ROCr's has left. */
    if (first->gpu_selector && strcmp(first->gpu_selector, selector) != 0
        && run_setting(context->run, first->gpu_selector))
        line_unset(&line, first->gpu_selector);
    line_give_gpus(&line, selector, &plan->numbers.entries);
    if (plan->leaves_far && !plan->cpus.differs)
        line_pin_ranks(&line, &plan->cpus.entries);
    finding_launch(finding, &line);
}

void advise_spreading_gpus(struct rule_context *context, struct finding *finding)
{
    const struct run *run = context->run;
    struct spreading plan = { .lists = cpulists_new() };
    const char *selector = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct pile pile = pile_of(run, node);

        plan.numbers.differs |= !pile.users || pile.working & pile.gpus.partitioned;
        if (!pile.users)
            continue;
        selector = selectors[node->gpus[pile.gpu].vendor];
        plan_node(context, &pile, &plan);
    }
    if (plan.program_chooses) {
        finding_advise(finding,
                       "The program chooses its GPUs itself, so spread the ranks with its own setting.");
    } else if (selector && common_list_holds(context, &plan.numbers)) {
        finding_advise(finding, "Spread each node's ranks over its GPUs.");
        give_line(context, finding, &plan, selector);
    } else {
        finding_advise(finding, "Let each rank choose a GPU by its number on the node: in the program, %s.",
                       context->resources->request.slurm
                           ? "or with srun's `--gpus-per-task` or `--ntasks-per-gpu`"
                           : "or in a wrapper that narrows the GPUs that it sees");
    }
    words_free(&plan.numbers.entries);
    words_free(&plan.cpus.entries);
    cpulists_free(plan.lists);
}

static void say_pile(struct rule_context *context, struct finding *finding, const struct pile *pile,
                     size_t nodes)
{
    const struct run *run = context->run;
    const struct node *node = pile->gpus.node;
    const double busy = gpu_job_utilization(&pile->gpus, pile->gpu);
    const bool one_spare = set_count(pile->spare) == 1;
    struct culprits on_it = { 0 };
    device_set visible = 0;

    for (const size_t *i = node->processes; i < node->processes + node->process_count; i++) {
        const struct rank_gpus rank = rank_gpus_of(&pile->gpus, &run->processes[*i]);

        if (rank.works_on != set_of(pile->gpu))
            continue;
        culprits_add(&on_it, run, *i);
        visible |= rank.visible;
    }
    finding_lead(finding, "%zu ranks share one GPU while %s free", pile->ranks,
                 one_spare ? "another is" : as_label("%zu others are", set_count(pile->spare)).text);
    finding_say(finding, "On %s, %s shared GPU %s%s, while %s %s did no work.", node->host,
                culprits_phrase(context, &on_it), as_integer(gpu_number(node, pile->gpu)).text,
                isnan(busy) ? "" : as_label(" and kept it %s busy", as_percent(busy).text).text,
                one_spare ? "GPU" : "GPUs", keep(context, gpu_numbers(node, pile->spare)));
    if (!(visible & pile->spare))
        finding_say(finding, "These ranks could not see %s.", one_spare ? "it" : "them");
    if (nodes > 1)
        finding_say(finding, "Ranks piled up on %s too.", as_count(nodes - 1, "other node").text);
    free(on_it.processes);
}

void rule_gpu_shared(struct rule_context *context)
{
    const struct run *run = context->run;
    struct pile worst = { 0 };
    size_t nodes = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct pile pile = pile_of(run, node);

        if (is_piled(&pile) && (!nodes++ || cost_of(&pile) > cost_of(&worst)))
            worst = pile;
    }
    if (!nodes)
        return;
    struct finding *finding = finding_add(context, cost_of(&worst));

    if (isnan(finding->cost_share))
        finding->severity = SEVERITY_WARNING;
    say_pile(context, finding, &worst, nodes);
    advise_spreading_gpus(context, finding);
}
