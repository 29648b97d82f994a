#include "analyzer/findings/rules/losses.h"

#include "analyzer/findings/rules/rank_times.h"

static double turns_share(const struct rule_context *context)
{
    const struct rank_groups *groups = context->groups;

    return groups->take_turns ? groups->items[groups->idlest].parallel_efficiency : 0;
}

double waiting_in_turn_share(const struct rule_context *context)
{
    const struct balance *balance = context->balance;
    double by_steps = balance->timeline.moves ? (double)balance->timeline.moving_ns : 0;
    double by_calls = balance->waits_in_turn ? (double)balance->least_sync_wait_ns : 0;

    return fmax(share_of_run(context, fmax(by_steps, by_calls)), turns_share(context));
}

double detour_share(const struct rule_context *context)
{
    const struct finding *blocked = context->by_row[ROW_blocked_outside_mpi];
    double ns = context->by_row[ROW_io_bound] ? fmax((double)context->account->io.uneven_ns, 0) : 0;

    if (blocked && blocked->severity != SEVERITY_NOTE)
        ns += fmax((double)context->account->blocked.uneven_ns, 0);
    return share_of_run(context, ns);
}

double cpu_wait_share_of(const struct process *p)
{
    if (!p->thread_count || p->threads->cpu_wait_ns == UNKNOWN || process_window_ns(p) <= 0)
        return 0;
    return fmin((double)p->threads->cpu_wait_ns / (double)process_window_ns(p), 1);
}

/* Where the run does not tell, waits are taken to fall evenly on work and on MPI, where ranks spin. */
static double undisturbed_useful_of(const struct rule_context *context, size_t process)
{
    const struct process *p = &context->run->processes[process];
    double waits = p->cpu_wait_ns != UNKNOWN && process_useful_ns(p) > 0
                       ? fmin((double)p->cpu_wait_ns / (double)process_useful_ns(p), 1)
                       : cpu_wait_share_of(p);

    return useful_of(context, process) * (1 - waits);
}

static struct losses fixed_losses(const struct rule_context *context,
                                  double (*useful_ns)(const struct rule_context *, size_t))
{
    const struct rank_groups *groups = context->groups;
    double most = 0, highest_mean = 0, total = 0, ranks = 0;

    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++) {
        double sum = 0;

        if (!g->measured || g->stands_by)
            continue;
        for (const size_t *process = g->processes; process < g->processes + g->count; process++) {
            double useful = fmax(useful_ns(context, *process), 0);

            sum += useful;
            most = fmax(most, useful);
        }
        highest_mean = fmax(highest_mean, sum / (double)g->measured);
        total += sum;
        ranks += (double)g->measured;
    }
    return (struct losses){ .within = share_of_run(context, most - highest_mean),
                            .between = share_of_run(context, highest_mean - total / fmax(ranks, 1)) };
}

/* The job's own crowding has findings of its own, of which the losses are then symptoms. */
static bool is_crowded(const struct rule_context *context)
{
    return context->by_row[ROW_ranks_share_cpu] || context->by_row[ROW_threads_share_cpu]
           || context->by_row[ROW_cpu_quota];
}

/* Returns how much of `amount` there was to take. */
static double take(double *share, double amount)
{
    double taken = fmin(*share, fmax(amount, 0));

    *share -= taken;
    return taken;
}

struct losses losses_of(const struct rule_context *context)
{
    struct losses losses = fixed_losses(context, useful_of);
    const struct finding *serial_phase = context->by_row[ROW_serial_phase];
    double reported = detour_share(context) + (serial_phase ? serial_phase->cost_share : 0);

    losses.moving = waiting_in_turn_share(context) - turns_share(context);
    if (!is_crowded(context)) {
        struct losses undisturbed = fixed_losses(context, undisturbed_useful_of);

        losses.machine = take(&losses.within, losses.within - undisturbed.within)
                         + take(&losses.between, losses.between - undisturbed.between)
                         + take(&losses.moving, disturbed_share(context->balance));
    }
    losses.between += turns_share(context);
    reported -= take(&losses.within, reported);
    reported -= take(&losses.between, reported);
    take(&losses.moving, reported);
    return losses;
}
