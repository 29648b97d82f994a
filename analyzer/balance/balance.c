#include "analyzer/balance/parts.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define UNCERTAIN_BY 0.03
#define CONTENDED_SHARE 0.1

const char *const balance_basis_names[] = { "no-times", "no-overlap", "whole-run", "common-window", NULL };

static int by_useful_time(const void *left, const void *right, void *ranks)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const struct rank_balance *times = ranks;

    if (times[a].useful_ns != times[b].useful_ns)
        return times[a].useful_ns > times[b].useful_ns ? -1 : 1;
    return (a > b) - (a < b);
}

static void order_ranks(struct balance *balance, const struct run *run)
{
    balance->order = must_calloc(run->process_count, sizeof *balance->order);
    for (size_t i = 0; i < run->process_count; i++)
        if (balance->ranks[i].useful_ns != UNKNOWN)
            balance->order[balance->measured++] = i;
    qsort_r(balance->order, balance->measured, sizeof *balance->order, by_useful_time, balance->ranks);
}

static int64_t useful_at(const struct balance *balance, size_t place)
{
    return balance->ranks[balance->order[place]].useful_ns;
}

static void add_efficiencies(struct balance *balance)
{
    size_t count = balance->measured;
    double sum = 0, elapsed = (double)balance->elapsed_ns;

    for (size_t i = 0; i < count; i++)
        sum += (double)useful_at(balance, i);
    double mean = sum / (double)count;

    balance->slowest = balance->order[0];
    balance->fastest = balance->order[count - 1];
    balance->max_useful_ns = useful_at(balance, 0);
    balance->min_useful_ns = useful_at(balance, count - 1);
    balance->median_useful_ns = (useful_at(balance, (count - 1) / 2) + useful_at(balance, count / 2)) / 2;
    balance->mean_useful_ns = MIN(llround(mean), balance->max_useful_ns);
    balance->saving_ns = balance->max_useful_ns - balance->mean_useful_ns;
    balance->load_balance = share_of(mean, (double)balance->max_useful_ns);
    balance->communication_efficiency = share_of((double)balance->max_useful_ns, elapsed);
    balance->parallel_efficiency = share_of(mean, elapsed);
    balance->too_short = balance->elapsed_ns < SHORTEST_JUDGED_NS;
}

static struct node_balance node_times(const struct balance *balance, const struct node *node)
{
    int64_t most = UNKNOWN;
    double sum = 0, count = 0;

    for (size_t i = 0; i < node->process_count; i++) {
        int64_t useful = balance->ranks[node->processes[i]].useful_ns;

        if (useful == UNKNOWN)
            continue;
        most = MAX(most, useful);
        sum += (double)useful;
        count++;
    }
    return (struct node_balance){ count > 0 ? llround(sum / count) : UNKNOWN, most };
}

/* Between: the mean rank against the mean rank of the busiest node. Within: that against the slowest rank. */
static void add_nodes(struct balance *balance, const struct run *run)
{
    int64_t busiest = UNKNOWN;

    balance->nodes = must_calloc(run->node_count, sizeof *balance->nodes);
    for (size_t i = 0; i < run->node_count; i++) {
        balance->nodes[i] = node_times(balance, &run->nodes[i]);
        if (balance->nodes[i].mean_useful_ns > busiest) {
            busiest = balance->nodes[i].mean_useful_ns;
            balance->slowest_node = i;
        }
    }
    balance->between_nodes = share_of((double)balance->mean_useful_ns, (double)busiest);
    balance->within_nodes = share_of((double)busiest, (double)balance->max_useful_ns);
}

/* Gaps have no timeline, so a common window takes its share of them. */
static void add_slow_polling(struct balance *balance, const struct run *run)
{
    double sum = 0, most = 0;

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        if (balance->ranks[i].useful_ns <= 0)
            continue;
        double gaps = fmin(share_of((double)MAX(p->slow_gap_ns, 0), (double)process_useful_ns(p)), 1);
        double useful = (double)balance->ranks[i].useful_ns * (1 - gaps);

        sum += useful;
        most = fmax(most, useful);
    }
    double mean = sum / (double)balance->measured;

    balance->polling_load_balance = share_of(mean, most);
    balance->polling_parallel_efficiency = share_of(mean, (double)balance->elapsed_ns);
    balance->uncertain =
        fabs(balance->polling_load_balance - balance->load_balance) >= UNCERTAIN_BY
        || balance->parallel_efficiency - balance->polling_parallel_efficiency >= UNCERTAIN_BY;
}

static void add_contention(struct balance *balance, const struct run *run)
{
    double waited = 0, windows = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (!p->thread_count || p->threads->cpu_wait_ns == UNKNOWN || process_window_ns(p) == UNKNOWN)
            continue;
        waited += (double)MIN(p->threads->cpu_wait_ns, process_window_ns(p));
        windows += (double)process_window_ns(p);
    }
    balance->cpu_wait_share = share_of(waited, windows);
    balance->contended = balance->cpu_wait_share >= CONTENDED_SHARE;
}

static double cpu_time_ns(const struct process *p)
{
    double sum = p->thread_count ? 0 : NAN;

    if (p->cpu_ns != UNKNOWN)
        return (double)p->cpu_ns;
    for (size_t i = 0; i < p->thread_count; i++)
        sum += p->threads[i].cpu_ns == UNKNOWN ? NAN : (double)p->threads[i].cpu_ns;
    return sum;
}

static double cpu_evenness(const struct run *run)
{
    double sum = 0, most = 0;

    for (size_t i = 0; i < run->process_count; i++) {
        double time = cpu_time_ns(&run->processes[i]);

        sum += time;
        most = fmax(most, time);
    }
    return share_of(sum / (double)run->process_count, most);
}

struct balance *balance_compute(const struct run *run)
{
    struct balance *balance = must_calloc(1, sizeof *balance);

    balance->load_balance = balance->communication_efficiency = balance->parallel_efficiency = NAN;
    balance->polling_load_balance = balance->polling_parallel_efficiency = NAN;
    balance->mean_useful_ns = balance->median_useful_ns = balance->saving_ns = UNKNOWN;
    balance->min_useful_ns = balance->max_useful_ns = UNKNOWN;
    balance->cpu_evenness = cpu_evenness(run);
    add_contention(balance, run);

    balance_choose_window(balance, run);
    order_ranks(balance, run);
    if (balance->measured) {
        add_efficiencies(balance);
        add_slow_polling(balance, run);
    }
    add_nodes(balance, run);
    balance_add_timeline(balance, run);
    balance_add_calls(balance, run);
    balance_add_openmp(balance, run);
    return balance;
}

void balance_free(struct balance *balance)
{
    if (!balance)
        return;
    free(balance->order);
    free(balance->ranks);
    free(balance->rank_calls);
    free(balance->nodes);
    free(balance->calls);
    free(balance->openmp.ranks);
    free(balance);
}
