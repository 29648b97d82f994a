/* Rules for threads that had too few CPUs. */
#include "analyzer/findings/layout.h"
#include "analyzer/findings/rules.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <string.h>

struct worst_seat {
    const struct seat *seat; /* NULL if none is crowded */
    size_t node, node_count; /* its node, and how many have such a seat */
};

static struct worst_seat find_worst(const struct binding *binding, bool by_ranks)
{
    struct worst_seat worst = { 0 };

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

/* A crowded seat holds up the whole job, so the worst one sets the cost. */
static struct finding *add_crowding(struct inquiry *inquiry, struct worst_seat worst, const char *who)
{
    const struct seat *seat = worst.seat;
    struct finding *finding = finding_add(inquiry, seat->lost);
    struct layout layout = layout_fitted(inquiry);
    size_t room = inquiry->binding->nodes[worst.node].room.cpus;

    finding_say(finding, "On %s, %s shared CPU%s %s%s and waited up to %s of the run for a turn.",
                inquiry->run->nodes[worst.node].host, who, seat->cpu_count == 1 ? "" : "s", seat->cpus,
                seat->demand <= (double)seat->cpu_count ? " with threads of other masks" : "",
                as_percent(fmin(seat->longest_wait, 1)).text);
    if (room)
        finding_say(finding, "The job had %s there.", as_count(room, "CPU").text);
    if (worst.node_count > 1)
        finding_say(finding, "The like happened on %s.", as_count(worst.node_count - 1, "other node").text);
    layout_advise(inquiry, finding, &layout);
    if (layout.ranks >= inquiry->run->process_count && layout.threads >= layout.had_threads)
        return finding;
    if (inquiry->run->nodes[worst.node].scheduler_cpus != UNKNOWN)
        finding_advise(finding,
                       "Or keep the job's size, and ask Slurm for `--ntasks=%zu --cpus-per-task=%zu`.",
                       inquiry->run->process_count, layout.had_threads);
    else
        finding_advise(finding, "Or keep the job's size, and run it on %zu cores.",
                       inquiry->run->process_count * layout.had_threads);
    return finding;
}

void rule_ranks_share_cpu(struct inquiry *inquiry)
{
    struct worst_seat worst = find_worst(inquiry->binding, true);

    if (worst.seat)
        finding_trace(inquiry, add_crowding(inquiry, worst, seat_phrase(inquiry, worst.seat)),
                      "uneven-nodes");
}

static const char *threads_phrase(struct inquiry *inquiry, const struct seat *seat)
{
    size_t roles[ROLE_COUNT] = { 0 }, count = 0;

    for (const struct occupant *o = seat->occupants; o < seat->occupants + seat->occupant_count; o++) {
        const struct thread *t = &inquiry->run->processes[o->process].threads[o->thread];

        roles[t->role]++;
        count += t->folded > 1 ? (size_t)t->folded : 1;
    }
    const char *kind = roles[ROLE_OTHER] ? " (not all OpenMP's: a BLAS, or the program's own)"
                       : roles[ROLE_MPI] ? " (counting the MPI library's progress threads)"
                                         : "";

    return keep(inquiry,
                must_format("%s of %s%s", as_count(count, "thread").text, seat_phrase(inquiry, seat), kind));
}

void rule_threads_share_cpu(struct inquiry *inquiry)
{
    struct worst_seat worst = find_worst(inquiry->binding, false);

    if (worst.seat)
        finding_trace(inquiry, add_crowding(inquiry, worst, threads_phrase(inquiry, worst.seat)),
                      "uneven-nodes ranks-share-cpu");
}

/* The slowest rank sets the pace. What others wait for while they spin in MPI costs nothing. */
void rule_cpu_contention(struct inquiry *inquiry)
{
    const struct process *p =
        inquiry->balance->measured ? &inquiry->run->processes[inquiry->balance->slowest] : NULL;

    if (!p || !p->thread_count || process_window_ns(p) <= 0)
        return;
    double waited = (double)p->threads->cpu_wait_ns / (double)process_window_ns(p), own = 0;

    for (size_t i = 0; i < inquiry->found->count; i++) {
        const struct finding *earlier = &inquiry->found->items[i];

        if (word_is_listed(earlier->id, strlen(earlier->id), CPU_SHORTAGES))
            own = fmax(own, earlier->cost_share);
    }
    if (waited < CONTENDED_WAIT_SHARE || own >= EXPLAINING_RATIO * waited)
        return;
    struct finding *finding = finding_add(inquiry, waited - own);
    const struct node *node = &inquiry->run->nodes[p->node];

    finding_say(finding,
                "On %s, %s waited for a CPU for %s of the run, more than the job's own binding explains. "
                "Something else was most likely running there.",
                node->host, as_process(p).text, as_percent(fmin(waited, 1)).text);
    finding_advise(finding,
                   "Look with `top` for other processes, and for other jobs bound to the same cores%s. Then "
                   "measure again, as the wait distorts every time.",
                   node->scheduler_cpus == UNKNOWN ? "" : ", or ask Slurm for `--exclusive`");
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

void rule_smt_sharing(struct inquiry *inquiry)
{
    struct core_counts shown = { 0 };
    size_t first = 0, nodes = 0;

    for (size_t i = 0; i < inquiry->binding->node_count; i++) {
        const struct node_binding *node = &inquiry->binding->nodes[i];
        struct core_counts counts = count_cores(node);

        if (counts.doubled && counts.idle && node->workers <= node->room.cores && !nodes++) {
            shown = counts;
            first = i;
        }
    }
    if (!nodes)
        return;
    struct finding *finding = finding_add(inquiry, SMT_SLOWDOWN * inquiry->balance->communication_efficiency);
    struct layout layout = layout_fitted(inquiry);

    finding_say(finding,
                "On %s%s, working threads doubled up on the hardware threads of %s while %s sat idle.",
                inquiry->run->nodes[first].host, other_nodes_phrase(inquiry, nodes),
                as_count(shown.doubled, "core").text, as_count(shown.idle, "core").text);
    layout_advise(inquiry, finding, &layout);
    finding_trace(inquiry, finding, "ranks-share-cpu threads-share-cpu");
}

/* The time stopped is summed over the CPUs that had something to run. */
static double throttled_share(const struct inquiry *inquiry, size_t index)
{
    const struct node *node = &inquiry->run->nodes[index];
    const struct node_binding *bound = &inquiry->binding->nodes[index];
    double periods = (double)node->cgroup_throttled_periods / (double)node->cgroup_periods;
    double cpus = bound->seated.cpus ? fmin((double)bound->workers, (double)bound->seated.cpus)
                                     : (double)bound->workers;

    return node->cgroup_throttled_ns == UNKNOWN
               ? NAN
               : fmin(periods, share_of_run(inquiry, (double)node->cgroup_throttled_ns) / cpus);
}

void rule_cpu_quota(struct inquiry *inquiry)
{
    size_t worst = 0, nodes = 0;

    for (size_t i = 0; i < inquiry->run->node_count; i++) {
        const struct node *node = &inquiry->run->nodes[i];

        if (node->cgroup_millicpus == UNKNOWN || node->cgroup_periods <= 0
            || (double)node->cgroup_throttled_periods
                   < THROTTLED_PERIODS_SHARE * (double)node->cgroup_periods)
            continue;
        if (!nodes++ || throttled_share(inquiry, i) > throttled_share(inquiry, worst))
            worst = i;
    }
    if (!nodes)
        return;
    const struct node *node = &inquiry->run->nodes[worst];
    struct finding *finding = finding_add(inquiry, throttled_share(inquiry, worst));
    size_t workers = inquiry->binding->nodes[worst].workers,
           fitting = (size_t)(node->cgroup_millicpus / 1000);

    finding_say(
        finding, "On %s%s, a cgroup quota of %g CPUs stopped the job's %s in %s of its scheduling periods.",
        node->host, other_nodes_phrase(inquiry, nodes), (double)node->cgroup_millicpus / 1000,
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
        finding_advise(finding, "Or run no more than %s a node, counting all ranks.",
                       as_count(fitting, "thread").text);
}
