/* The rule for uneven work among ranks that do the same job. It reports what is left after serial phases,
 * differences between groups, and waits for a CPU that others had taken. */
#include "analyzer/findings/blame/blame.h"
#include "analyzer/findings/rules/losses.h"
#include "analyzer/findings/rules/rank_times.h"
#include "base/memory.h"

#define CONFINED_SHARE 0.75 /* of the loss, in a phase that is less than half of the run */
#define EVEN_RATIO 0.95

static void say_moving(struct rule_context *context, struct finding *finding)
{
    const struct balance *balance = context->balance;

    finding_lead(finding, "Ranks keep waiting for each other as the work moves among them");
    if (balance->timeline.moves)
        finding_say(
            finding,
            "The busiest rank kept changing: load balance is %s over the whole run, but %s step by step.",
            as_ratio(balance->load_balance).text, as_ratio(balance->timeline.load_balance).text);
    else
        finding_say(
            finding,
            "Load balance is %s over the whole run, yet every rank waited at least %s in barriers and "
            "small collectives. Most likely the busiest rank kept changing, faster than the timeline "
            "shows.",
            as_ratio(balance->load_balance).text, as_duration(balance->least_sync_wait_ns).text);
    struct blame blame = blame_waiting(context);

    finding_blame(finding, &blame);
    context->causes &= CPU_SHORTAGES;
}

/* The phase that loses most, of those that no other finding has reported. NULL for a steady run. */
static const struct phase *worst_phase(const struct rule_context *context)
{
    const struct phases *phases = context->phases;
    const struct phase *worst = NULL;

    for (const struct phase *p = phases->items; phases->count > 1 && p < phases->items + phases->count; p++)
        if (!(p->serial && (context->by_row[ROW_serial_phase] || detour_share(context) >= NOTE_COST))
            && (!worst || p->saving_ns > worst->saving_ns))
            worst = p;
    return worst;
}

/* The phase to speak of in place of the whole run, or NULL. */
static const struct phase *uneven_phase(const struct rule_context *context, const struct finding *finding)
{
    const struct phase *phase = context->groups->count == 1 ? worst_phase(context) : NULL;

    if (!phase || context->by_row[ROW_serial_phase] || detour_share(context) >= NOTE_COST)
        return phase;
    bool confined = share_of_run(context, (double)phase->saving_ns) >= CONFINED_SHARE * finding->cost_share
                    && 2 * (phase->to_ns - phase->from_ns) < context->balance->elapsed_ns;

    return confined ? phase : NULL;
}

static void say_phase(const struct rule_context *context, struct finding *finding, const struct phase *phase)
{
    struct label from = as_duration(phase->from_ns), to = as_duration(phase->to_ns);

    finding_lead(finding, "From %s to %s the others waited for %s, which had more work", from.text, to.text,
                 name_of(context, phase->busiest).text);
    finding_say(finding, "Load balance was %s from %s to %s, when %s was the busiest.",
                as_ratio(phase->load_balance).text, from.text, to.text,
                name_of(context, phase->busiest).text);
}

/* The group of the busiest rank, a master that stands by aside. */
static const struct rank_group *uneven_group(const struct rule_context *context)
{
    const struct rank_group *group = group_of(context, context->balance->slowest);

    return group->stands_by ? group_of(context, context->balance->order[1]) : group;
}

/* Most ranks are as busy as the busiest, which is then not the one to look at. */
static bool has_idle_minority(const struct rule_context *context)
{
    const struct balance *balance = context->balance;

    return context->groups->count == 1 && balance->measured > 2
           && useful_of(context, balance->order[balance->measured / 2])
                  >= EVEN_RATIO * (double)balance->max_useful_ns
           && 2 * balance->min_useful_ns < balance->max_useful_ns;
}

static void say_idle_minority(struct rule_context *context, struct finding *finding)
{
    const struct balance *balance = context->balance;
    struct label idlest = name_of(context, balance->fastest);
    size_t idle = 1;

    while (2 * useful_of(context, balance->order[balance->measured - idle - 1])
           < (double)balance->max_useful_ns)
        idle++;
    finding_lead(finding, "Work is uneven: %s had under half as much as the rest",
                 idle == 1 ? idlest.text : as_count(idle, "rank").text);
    finding_say(finding, "Load balance is %s: most ranks worked for about %s, but %s for %s.",
                as_ratio(balance->load_balance).text, as_duration(balance->median_useful_ns).text,
                idlest.text, as_duration(balance->min_useful_ns).text);
}

static void say_busiest(struct rule_context *context, struct finding *finding, const struct blame *blame)
{
    const struct rank_group *group = uneven_group(context);
    const char *among = context->groups->count > 1
                            ? keep(context, must_format(" within %s", group_phrase(context, group)))
                            : "";

    finding_lead(finding, "Work is uneven%s: %s worked %.2f times as long as the mean rank%s", among,
                 name_of(context, group->busiest).text, 1 / group->load_balance,
                 blame_clause(context, blame));
    finding_say(finding, "Load balance%s is %s: the mean rank worked for %s, but %s on %s for %s.", among,
                as_ratio(group->load_balance).text, as_duration(group->mean_useful_ns).text,
                name_of(context, group->busiest).text,
                context->run->nodes[context->run->processes[group->busiest].node].host,
                as_duration(group->max_useful_ns).text);
}

static void say_fixed(struct rule_context *context, struct finding *finding, struct blame *blame)
{
    const struct phase *phase = uneven_phase(context, finding);

    *blame = blame_rank(context, phase ? phase->busiest : uneven_group(context)->busiest);
    if (has_idle_minority(context) && !context->by_row[ROW_serial_phase])
        say_idle_minority(context, finding);
    else if (phase)
        say_phase(context, finding, phase);
    else
        say_busiest(context, finding, blame);
    finding_blame(finding, blame);
    context->causes &= ~CPU_SHORTAGES; /* a nearer cause comes first */
    if (finding_cause(context, finding))
        return;
    /* The counters compare the busiest rank with the whole job's median, which may do another job. */
    if (context->groups->count == 1 && !context->by_row[ROW_serial_phase])
        context->causes = CPU_SHORTAGES & ~explain_busiest(context, finding);
}

static const char *remedy(struct rule_context *context, bool moving, const struct blame *blame)
{
    if (moving)
        return "Rebalance as the work moves, or synchronize less often so that it evens out.";
    if (uneven_group(context)->kind == GROUP_WORKERS)
        return "Cut the work into more and smaller tasks, and hand out the longest first. If the tasks "
               "cannot be cut, run fewer workers.";
    if (blame->is_alone && blame->function)
        return keep(
            context,
            must_format("No other rank ran `%s`. Share that work out, or give this rank less of the rest.",
                        blame->function));
    return "Divide the work more evenly, or turn on the program's own load balancing. `rankscope balance` "
           "shows each rank.";
}

/* A rank that polls between small pieces of work can look idle while the others wait for it. */
static bool polling_can_explain(const struct balance *balance)
{
    return balance->uncertain
           && (balance->polling_load_balance > 1 - WARNING_COST
               || balance->communication_efficiency < 1 - WARNING_COST);
}

void rule_load_imbalance(struct rule_context *context)
{
    if (!compares_ranks(context) || context->by_row[ROW_serial_rank])
        return;
    struct losses losses = losses_of(context);
    bool moving = losses.moving > losses.within;

    if (losses.within + losses.moving < NOTE_COST)
        return;
    struct finding *finding = finding_add(context, losses.within + losses.moving);
    struct blame blame = { 0 };

    if (moving)
        say_moving(context, finding);
    else
        say_fixed(context, finding, &blame);
    context->causes &= ~CAUSE(cpu_contention); /* which the cost leaves out */
    if (losses.machine >= NOTE_COST)
        finding_say(
            finding,
            "The machine was busy, so this is uncertain: the cost leaves out %s of the run that waits "
            "for a CPU can explain.",
            as_percent(losses.machine).text);
    if (polling_can_explain(context->balance))
        doubt_for_polling(finding);
    if (!advise_cause_first(context, finding))
        finding_advise(finding, "%s", remedy(context, moving, &blame));
}
