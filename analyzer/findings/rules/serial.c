/* Rules for one rank that works while the others wait: for a part of the run, or for all of it. */
#include "analyzer/findings/blame/blame.h"
#include "analyzer/findings/rules/losses.h"
#include "analyzer/findings/rules/rank_times.h"
#include "analyzer/groups/roles.h"
#include "base/memory.h"

#define SERIAL_LEAD_SHARE 0.3
#define IN_STEP_CALLS 20
#define DETOUR_TOLERANCE 0.3

/* A rank that only finishes last looks like one that writes the output, unless the ranks kept meeting. */
static bool is_straggler(const struct rule_context *context, const struct phase *phase)
{
    const struct process *p = &context->run->processes[phase->busiest];
    double calls =
        calls_of_kind(context->run, p, KIND_COLLECTIVE) + calls_of_kind(context->run, p, KIND_POINT);

    if (group_of(context, phase->busiest)->kind == GROUP_WORKERS)
        return true;
    if (phase->opens || calls >= IN_STEP_CALLS)
        return false;
    return phase->busiest != 0 || phase[-1].load_balance < 1 - WARNING_COST;
}

/* A whole group that works alone for most of the run has too few ranks. */
static bool is_busy_group(const struct rule_context *context, const struct phase *phase)
{
    const struct rank_group *group = group_of(context, phase->busiest);

    return group->kind != GROUP_MASTER && group->count == phase->working && phase->is_main;
}

/* The serial phase that the finding about files or blocking has reported, or NULL. */
static const struct phase *detour_phase(const struct rule_context *context)
{
    const struct phases *phases = context->phases;
    const struct phase *nearest = NULL;
    double detour = detour_share(context), miss = DETOUR_TOLERANCE * detour;

    for (const struct phase *p = phases->items; p < phases->items + phases->count; p++)
        if (p->serial && fabs(share_of_run(context, (double)p->saving_ns) - detour) < miss) {
            miss = fabs(share_of_run(context, (double)p->saving_ns) - detour);
            nearest = p;
        }
    return nearest;
}

static bool is_serial(const struct rule_context *context, const struct phase *phase)
{
    return context->phases->count > 1 && phase->serial && !is_straggler(context, phase)
           && !is_busy_group(context, phase) && phase != detour_phase(context);
}

/* "for the first 3.00 s only rank 0 worked" */
static const char *serial_phrase(struct rule_context *context, const struct phase *phase)
{
    const struct phases *phases = context->phases;
    struct label length = as_duration(phase->to_ns - phase->from_ns);
    struct label when =
        phase == phases->items ? as_label("for the first %s", length.text)
        : phase == &phases->items[phases->count - 1]
            ? as_label("for the last %s", length.text)
            : as_label("from %s to %s", as_duration(phase->from_ns).text, as_duration(phase->to_ns).text);
    struct label who = phase->working == 1
                           ? name_of(context, phase->busiest)
                           : as_label("%zu of %zu ranks", phase->working, context->balance->measured);

    return keep(context, must_format("%s only %s worked", when.text, who.text));
}

static void say_other_phases(struct rule_context *context, struct finding *finding, const struct phase *worst)
{
    const struct phases *phases = context->phases;
    const struct phase *longest = NULL;

    for (const struct phase *p = phases->items; p < phases->items + phases->count; p++) {
        if (p != worst && is_serial(context, p))
            finding_say(finding, "And %s.", serial_phrase(context, p));
        else if (p != worst && (!longest || p->to_ns - p->from_ns > longest->to_ns - longest->from_ns))
            longest = p;
    }
    if (longest)
        finding_say(finding, "From %s to %s, load balance was %s.", as_duration(longest->from_ns).text,
                    as_duration(longest->to_ns).text, as_ratio(longest->load_balance).text);
}

/* Programs leave their serial parts to rank 0. Another rank more likely drew the costly part of the problem.
 */
static void advise_serial(const struct rule_context *context, struct finding *finding,
                          const struct phase *phase)
{
    if (context->run->processes[phase->busiest].rank != 0)
        finding_advise(
            finding,
            "Share out what %s does then, or make it cheaper: it may hold a costly part of the problem.",
            name_of(context, phase->busiest).text);
    else if (phase->opens)
        finding_advise(finding, "Share out what rank 0 does then, often reading input or setting up: more "
                                "ranks alone will not shorten it.");
    else
        finding_advise(finding, "Share out or overlap what rank 0 does then, often gathering and writing "
                                "output: more ranks alone will not shorten it.");
    if (phase->opens)
        finding_advise(finding, "Or save its result for later runs. It matters less in longer runs.");
}

void rule_serial_phase(struct rule_context *context)
{
    const struct phases *phases = context->phases;
    const struct phase *worst = NULL;
    double saving_ns = 0;

    for (const struct phase *p = phases->items; p < phases->items + phases->count; p++) {
        if (!is_serial(context, p))
            continue;
        saving_ns += (double)p->saving_ns;
        worst = !worst || p->saving_ns > worst->saving_ns ? p : worst;
    }
    double cost = share_of_run(context, saving_ns) - (detour_phase(context) ? 0 : detour_share(context));

    if (!worst || cost < NOTE_COST)
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_serial_phase(context, worst);
    const char *what = serial_phrase(context, worst);

    finding_lead(finding, "%s%s", what, blame_clause(context, &blame));
    finding_say(finding, "The other ranks waited: %s.", what);
    say_other_phases(context, finding, worst);
    finding_blame(finding, &blame);
    advise_serial(context, finding, worst);
}

/* If the others have work of their own, however little, it is an imbalance. */
void rule_serial_rank(struct rule_context *context)
{
    const struct balance *balance = context->balance;

    if (!compares_ranks(context) || context->groups->count > 1 || context->by_row[ROW_serial_phase])
        return;
    double most = (double)balance->max_useful_ns, next = useful_of(context, balance->order[1]);
    double cost = share_of_run(context, (double)balance->saving_ns) - detour_share(context);

    if (cost < NOTE_COST || share_of_run(context, most - next) < SERIAL_LEAD_SHARE
        || next > IDLE_RANK_RATIO * most)
        return;
    struct finding *finding = finding_add(context, cost);
    struct blame blame = blame_rank(context, balance->slowest);
    struct label name = name_of(context, balance->slowest);

    finding_lead(finding, "%s did nearly all the work alone%s", name.text, blame_clause(context, &blame));
    finding_say(finding,
                "Everyone waited for %s, which worked for %s while no other rank worked for more than %s.",
                name.text, as_duration(balance->max_useful_ns).text, as_duration((int64_t)next).text);
    finding_blame(finding, &blame);
    context->causes &= ~explain_busiest(context, finding);
    finding_advise(
        finding,
        "Find what %s does alone: input or output, or all the work if the problem was not divided. "
        "Until that is shared out, more ranks will not help.",
        name.text);
}
