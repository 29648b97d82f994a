/* Rules for threads that had too few CPUs. */
#include "analyzer/findings/advice/ask.h"
#include "analyzer/findings/advice/layout.h"
#include "analyzer/findings/advice/origins.h"
#include "analyzer/findings/rules/losses.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#define DOUBLED_CORE_DEMAND 1.5
#define IDLE_CORE_DEMAND 0.1
#define THROTTLED_PERIODS_SHARE 0.05
#define SMT_SLOWDOWN 0.3 /* a rule of thumb */

struct worst_mask {
    const struct seat *seat; /* NULL if none is crowded */
    size_t node, node_count; /* its node, and how many have such a mask */
};

static struct worst_mask find_worst(const struct binding *binding, bool by_ranks)
{
    struct worst_mask worst = { 0 };

    for (size_t i = 0; i < binding->node_count; i++) {
        const struct node_binding *node = &binding->nodes[i];
        bool any = false;

        for (const struct seat *seat = node->seats; seat < node->seats + node->seat_count; seat++) {
            if (!(by_ranks ? seat->ranks_crowded : seat->threads_crowded))
                continue;
            any = true;
            if (!worst.seat || seat->lost > worst.seat->lost) {
                worst.seat = seat;
                worst.node = i;
            }
        }
        worst.node_count += any;
    }
    return worst;
}

static void advise_more_cpus(struct rule_context *context, struct finding *finding,
                             const struct layout *layout)
{
    const char *start = layout->stride ? "Or keep" : "Keep",
               *phrase = ask_for_threads(context, layout->had_threads);

    if (phrase)
        finding_advise(finding, "%s the job's size, and ask %s.", start, phrase);
    else
        finding_advise(finding, "%s the job's size, and run it on %zu cores.", start,
                       context->run->process_count * layout->had_threads);
}

/* A crowded mask holds up the whole job, so the worst one sets the cost. */
static void add_crowding(struct rule_context *context, struct worst_mask worst, const char *who,
                         bool of_ranks)
{
    const struct seat *seat = worst.seat;
    struct finding *finding = finding_add(context, seat->lost);
    struct layout layout = layout_fitted(context);
    const struct extent *extent = &context->binding->nodes[worst.node].room;
    const size_t room = run_asked_one_thread_per_core(context->run) ? extent->cores : extent->cpus;

    finding_lead(finding, "%s%s took turns on %s", of_ranks ? "" : "The threads of ",
                 seat_phrase(context, seat),
                 seat->cpu_count == 1 ? "one CPU" : as_count(seat->cpu_count, "CPU").text);
    finding_say(finding, "On %s, %s shared CPU%s %s%s and waited up to %s of the run for a turn.",
                context->run->nodes[worst.node].host, who, seat->cpu_count == 1 ? "" : "s", seat->cpus,
                seat->demand <= (double)seat->cpu_count ? " with threads of other masks" : "",
                as_percent(fmin(seat->longest_wait, 1)).text);
    say_origins(context, finding, &layout, of_ranks);
    if (room)
        finding_say(finding, "The job had %s there.", as_count(room, "CPU").text);
    if (worst.node_count > 1)
        finding_say(finding, "The same happened on %s.", as_count(worst.node_count - 1, "other node").text);
    layout_advise(context, finding, &layout);
    if (layout.ranks < context->run->process_count || layout.threads < layout.had_threads)
        advise_more_cpus(context, finding, &layout);
}

void rule_ranks_share_cpu(struct rule_context *context)
{
    struct worst_mask worst = find_worst(context->binding, true);

    if (worst.seat)
        add_crowding(context, worst, seat_phrase(context, worst.seat), true);
}

static const char *threads_phrase(struct rule_context *context, const struct seat *seat)
{
    size_t roles[ROLE_COUNT] = { 0 };

    for (const struct occupant *o = seat->occupants; o < seat->occupants + seat->occupant_count; o++)
        roles[context->run->processes[o->process].threads[o->thread].role]++;
    const char *kind = roles[ROLE_OTHER] ? " (not all OpenMP's: a BLAS, or the program's own)"
                       : roles[ROLE_MPI] ? " (counting the MPI library's progress threads)"
                                         : "";

    return keep(context, must_format("%s of %s%s", as_count(seat->thread_count, "thread").text,
                                     seat_phrase(context, seat), kind));
}

void rule_threads_share_cpu(struct rule_context *context)
{
    struct worst_mask worst = find_worst(context->binding, false);

    if (worst.seat)
        add_crowding(context, worst, threads_phrase(context, worst.seat), false);
}

static const struct process *longest_waiter(const struct run *run)
{
    const struct process *longest = run->processes;

    for (const struct process *p = longest; p < run->processes + run->process_count; p++)
        longest = cpu_wait_share_of(p) > cpu_wait_share_of(longest) ? p : longest;
    return longest;
}

/* The busiest rank sets the pace. What others wait for costs only what it makes them late. */
void rule_cpu_contention(struct rule_context *context)
{
    if (!context->balance->measured)
        return;
    const struct process *p = &context->run->processes[context->balance->slowest];
    double waited = cpu_wait_share_of(p), own = 0;
    double late = context->balance->cpu_wait_share >= NOTE_COST ? losses_of(context).machine : 0;
    double cost = fmax(waited, late);

    for (size_t row = 0; row < RULE_COUNT; row++)
        if ((CPU_SHORTAGES >> row & 1) && context->by_row[row])
            own = fmax(own, context->by_row[row]->cost_share);
    if (cost < WARNING_COST || own >= EXPLAINING_RATIO * cost)
        return;
    if (waited < WARNING_COST)
        waited = cpu_wait_share_of(p = longest_waiter(context->run));
    struct finding *finding = finding_add(context, cost - own);
    const struct node *node = &context->run->nodes[p->node];
    const struct node_binding *bound = &context->binding->nodes[p->node];
    const struct scheduler *scheduler = scheduler_of(context->run);
    bool overfull = bound->room.cpus && node->process_count > bound->room.cpus;

    finding_lead(finding, "The machine was busy: %s waited for a CPU on %s", as_process(p).text, node->host);
    finding_say(finding,
                "On %s, %s waited for a CPU for %s of the run, more than the job's own binding explains. %s",
                node->host, as_process(p).text, as_percent(fmin(waited, 1)).text,
                overfull ? "The job has more ranks than CPUs there, or something else was running."
                         : "Something else was most likely running there.");
    finding_advise(
        finding,
        "Look with `top` for other processes, and for other jobs bound to the same cores%s. Then "
        "measure again, as the wait distorts every time.",
        scheduler ? keep(context, must_format(", or ask %s for `%s`", scheduler->name, scheduler->exclusive))
                  : "");
}

struct core_counts {
    size_t doubled, idle;
};

/* A core's hardware threads stand side by side in hwloc's order. */
static struct core_counts count_cores(const struct node_binding *node)
{
    struct core_counts counts = { 0 };

    for (size_t i = 0; node->hardware && i < node->hardware->cpu_count;) {
        int64_t core = node->hardware->cpus[i].core;
        double demand = 0;
        bool ours = false;

        for (; i < node->hardware->cpu_count && node->hardware->cpus[i].core == core; i++) {
            demand += node->cpus[i].demand;
            ours |= node->cpus[i].use != CPU_OUTSIDE;
        }
        counts.doubled += demand >= DOUBLED_CORE_DEMAND;
        counts.idle += ours && demand < IDLE_CORE_DEMAND;
    }
    return counts;
}

void rule_smt_sharing(struct rule_context *context)
{
    struct core_counts shown = { 0 };
    size_t first = 0, nodes = 0;

    for (size_t i = 0; i < context->binding->node_count; i++) {
        const struct node_binding *node = &context->binding->nodes[i];
        struct core_counts counts = count_cores(node);

        if (counts.doubled && counts.idle && node->workers <= node->room.cores && !nodes++) {
            shown = counts;
            first = i;
        }
    }
    if (!nodes)
        return;
    struct finding *finding = finding_add(context, SMT_SLOWDOWN * context->balance->communication_efficiency);
    struct layout layout = layout_fitted(context);

    finding_lead(finding, "Threads shared cores while other cores sat idle");
    finding_say(finding,
                "On %s%s, working threads doubled up on the hardware threads of %s while %s sat idle.",
                context->run->nodes[first].host, other_nodes_phrase(context, nodes),
                as_count(shown.doubled, "core").text, as_count(shown.idle, "core").text);
    layout_advise(context, finding, &layout);
}

/* The time stopped is summed over the CPUs that had something to run. */
static double throttled_share(const struct rule_context *context, size_t index)
{
    const struct node *node = &context->run->nodes[index];
    const struct node_binding *bound = &context->binding->nodes[index];
    double periods = (double)node->cgroup_throttled_periods / (double)node->cgroup_periods;
    double cpus = bound->seated.cpus ? fmin((double)bound->workers, (double)bound->seated.cpus)
                                     : (double)bound->workers;

    return node->cgroup_throttled_ns == UNKNOWN
               ? NAN
               : fmin(periods, share_of_run(context, (double)node->cgroup_throttled_ns) / cpus);
}

void rule_cpu_quota(struct rule_context *context)
{
    size_t worst = 0, nodes = 0;

    for (size_t i = 0; i < context->run->node_count; i++) {
        const struct node *node = &context->run->nodes[i];

        if (node->cgroup_millicpus == UNKNOWN || node->cgroup_periods <= 0
            || (double)node->cgroup_throttled_periods
                   < THROTTLED_PERIODS_SHARE * (double)node->cgroup_periods)
            continue;
        if (!nodes++ || throttled_share(context, i) > throttled_share(context, worst))
            worst = i;
    }
    if (!nodes)
        return;
    const struct node *node = &context->run->nodes[worst];
    struct finding *finding = finding_add(context, throttled_share(context, worst));
    size_t workers = context->binding->nodes[worst].workers,
           fitting = (size_t)(node->cgroup_millicpus / 1000);

    finding_lead(finding, "A quota of %g CPUs kept stopping the job's %s",
                 (double)node->cgroup_millicpus / 1000, as_count(workers, "working thread").text);
    finding_say(
        finding, "On %s%s, a cgroup quota of %g CPUs stopped the job's %s in %s of its scheduling periods.",
        node->host, other_nodes_phrase(context, nodes), (double)node->cgroup_millicpus / 1000,
        as_count(workers, "working thread").text,
        as_percent(fmin((double)node->cgroup_throttled_periods / (double)node->cgroup_periods, 1)).text);
    if (fitting >= workers) {
        finding_advise(
            finding,
            "The quota would hold the job alone: raise it, or move other processes out of the cgroup.");
        return;
    }
    finding_advise(finding,
                   "Raise the quota to %s: `docker run --cpus=%zu`, Kubernetes `limits.cpu: %zu` or systemd "
                   "`CPUQuota=%zu%%`.",
                   as_count(workers, "CPU").text, workers, workers, 100 * workers);
    if (fitting)
        finding_advise(finding, "Or run no more than %s per node, counting all ranks.",
                       as_count(fitting, "thread").text);
}
