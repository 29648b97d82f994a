/* Rules for jobs whose ranks do different things. */
#include "analyzer/findings/blame/blame.h"
#include "analyzer/findings/rules/losses.h"
#include "analyzer/findings/rules/rank_times.h"
#include "base/memory.h"

#define GROUPS_NAMED 4

const char *group_phrase(struct rule_context *context, const struct rank_group *group)
{
    if (group->kind == GROUP_MASTER || group->kind == GROUP_WORKERS)
        return group->kind == GROUP_MASTER ? "the master" : group->count == 1 ? "the worker" : "the workers";
    if (group->kind == GROUP_PP || group->kind == GROUP_PME)
        return keep(context, must_format("the %s rank%s", group->name, group->count == 1 ? "" : "s"));
    return group->name ? group->name : "an unnamed program";
}

static const char *members_phrase(struct rule_context *context, const struct rank_group *group)
{
    return ranks_phrase(context, group->count,
                        ranklist_of_processes(context->run, group->processes, group->count, RANKLIST_SHORT));
}

static void advise_counts(struct rule_context *context, struct finding *finding)
{
    const struct rank_groups *groups = context->groups;
    const struct rank_group *busiest = &groups->items[groups->busiest];
    const char *others = "";
    size_t named = 1;

    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++)
        if (g != busiest && g->fair_count != g->count && named++ < GROUPS_NAMED)
            others =
                keep(context, must_format("%s, %zu for %s", others, g->fair_count, group_phrase(context, g)));
    finding_advise(finding, "Give %s more of the ranks: about %zu instead of %zu%s%s.",
                   group_phrase(context, busiest), busiest->fair_count, busiest->count, others,
                   named > GROUPS_NAMED ? ", and so on" : "");
    finding_advise(finding,
                   "That saves about %s if each group's work divides freely, so try it on a short run.",
                   as_duration(busiest->mean_useful_ns - groups->fair_useful_ns).text);
}

/* GROMACS refuses more PME ranks than PP ranks, and some counts of PP ranks do not divide its box. */
static void advise_gromacs(struct finding *finding, const struct rank_group *pp, const struct rank_group *pme)
{
    size_t half = (pp->count + pme->count) / 2, count = pme->fair_count < half ? pme->fair_count : half;

    if (count && count != pme->count)
        finding_advise(
            finding,
            "Give %s more of the ranks: try about `-npme %zu` instead of %zu, or let `gmx tune_pme` "
            "find a count that suits the box.",
            count > pme->count ? "PME" : "PP", count, pme->count);
    else if (pme->mean_useful_ns < pp->mean_useful_ns)
        finding_advise(
            finding,
            "Give PP more of the ranks: with `-npme 0` all of them share both kinds of work. A PME "
            "rank of its own has enough to do beside about %.0f PP ranks.",
            (double)pp->count * (double)pp->mean_useful_ns / fmax((double)pme->mean_useful_ns, 1));
    else
        finding_advise(finding,
                       "Give PME more of the ranks: with `-npme 0` all of them share both kinds of work.");
}

static bool gains_by_dealing(const struct rule_context *context)
{
    const struct rank_groups *groups = context->groups;
    int64_t gain = groups->items[groups->busiest].mean_useful_ns - groups->fair_useful_ns;

    return groups->fair_useful_ns != UNKNOWN && share_of_run(context, (double)gain) >= NOTE_COST;
}

static void advise_more_ranks(struct rule_context *context, struct finding *finding,
                              const struct rank_group *busiest, const struct rank_group *idlest)
{
    double ratio = (double)busiest->mean_useful_ns / fmax((double)idlest->mean_useful_ns, 1);

    finding_advise(finding, "Give %s more ranks, as no other group can spare one.",
                   group_phrase(context, busiest));
    if (ratio < 1 / IDLE_RANK_RATIO)
        finding_advise(finding, "About %.0f instead of %zu would keep pace with %s.",
                       fmax(round(ratio * (double)busiest->count), (double)busiest->count + 1),
                       busiest->count, group_phrase(context, idlest));
}

static void advise_groups(struct rule_context *context, struct finding *finding)
{
    const struct rank_groups *groups = context->groups;
    const struct rank_group *busiest = &groups->items[groups->busiest],
                            *idlest = &groups->items[groups->idlest];

    if (groups->take_turns)
        finding_advise(finding, "Let the two work at the same time, for example each on the other's previous "
                                "step, or let all ranks "
                                "run both in turn. Moving ranks between them wins little.");
    else if (busiest->kind == GROUP_MASTER)
        finding_advise(finding, "Hand out larger tasks, or move the master's own work to the workers. Until "
                                "then more workers will not help, and fewer would do as well.");
    else if (busiest->kind == GROUP_WORKERS)
        finding_advise(finding, "Give the idle workers more of the tasks.");
    else if (groups->count == 2 && groups->items[1].kind == GROUP_PME)
        advise_gromacs(finding, &groups->items[0], &groups->items[1]);
    else if (gains_by_dealing(context))
        advise_counts(context, finding);
    else
        advise_more_ranks(context, finding, busiest, idlest);
}

void rule_group_imbalance(struct rule_context *context)
{
    const struct rank_groups *groups = context->groups;
    double cost = groups->count > 1 && groups->between_saving_ns != UNKNOWN ? losses_of(context).between : 0;

    if (cost < NOTE_COST)
        return;
    const struct rank_group *busiest = &groups->items[groups->busiest],
                            *idlest = &groups->items[groups->idlest];
    const char *slow = group_phrase(context, busiest), *idle = group_phrase(context, idlest);
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_group(context, busiest, idlest);

    if (groups->take_turns)
        finding_lead(finding, "It seems that %s and %s took turns, each waiting while the other worked", slow,
                     idle);
    else
        finding_lead(finding, "For %s of the run %s waited for %s",
                     as_percent(busiest->parallel_efficiency - idlest->parallel_efficiency).text, idle, slow);
    finding_say(finding, "The mean rank worked for %s in %s (%s), but for %s in %s (%s).",
                as_duration(busiest->mean_useful_ns).text, busiest->name ? busiest->name : slow,
                members_phrase(context, busiest), as_duration(idlest->mean_useful_ns).text,
                idlest->name ? idlest->name : idle, members_phrase(context, idlest));
    finding_blame(finding, &blame);
    if (context->counters->slow_cause != SLOW_LACKED_CPU)
        context->causes &= ~CPU_SHORTAGES;
    context->causes &= ~CAUSE(cpu_contention); /* which the cost leaves out */
    if (context->balance->contended)
        finding_say(finding, "Ranks also waited for a CPU, so these times are uncertain.");
    if (!advise_cause_first(context, finding))
        advise_groups(context, finding);
}

/* The idle master is no loss that a fix would win back, so there is no cost. */
void rule_single_worker(struct rule_context *context)
{
    const struct rank_groups *groups = context->groups;

    if (context->run->world_size != 2 || !compares_ranks(context) || !groups->items->stands_by)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity = SEVERITY_WARNING;
    finding_lead(finding, "The master has only one worker, so more ranks would help");
    finding_say(finding, "Rank 0 only handed out tasks, and rank 1 worked on them alone for %s.",
                as_duration(groups->items[1].max_useful_ns).text);
    finding_advise(finding, "Start more ranks, up to one per task%s: each of them is another worker.",
                   context->resources->uses_gpus ? " and with GPUs for them" : "");
}
