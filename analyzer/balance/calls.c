/* MPI calls summed over ranks, and the part of their time that can only be waiting. */
#include "analyzer/balance/parts.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A collective of up to this payload a rank takes tens of microseconds on a cluster's network. */
#define SMALL_PAYLOAD_BYTES 1024
#define SMALL_COLLECTIVE_NS 100e3

static void add_call(struct call_total *total, const struct call *call, size_t process)
{
    double bytes = call->bytes == UNKNOWN ? NAN : (double)call->bytes;

    total->count += (double)call->count;
    total->time_ns += (double)call->time_ns;
    total->bytes += bytes;
    total->min_ns = MIN(total->min_ns, call->time_ns);
    if (call->time_ns > total->max_ns) {
        total->max_ns = call->time_ns;
        total->max_process = process;
    }
    /* One large contribution, such as the root's in a broadcast, makes it a transfer for all. */
    if (!(bytes <= SMALL_PAYLOAD_BYTES * (double)call->count))
        total->synchronizes = false;
}

/* A call that never returned is a hang, which says nothing of balance. */
static double completed_ns(const struct run *run, const struct process *p, const struct call *call)
{
    bool open = p->in_call && strcmp(p->in_call, run->call_names[call->call].name) == 0;

    return (double)(call->time_ns - (open ? MAX(p->in_call_ns, 0) : 0));
}

static double sync_wait_ns(const struct call_total *totals, const struct run *run, const struct process *p)
{
    double wait = 0;

    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        if (totals[call->call].synchronizes)
            wait += fmax(completed_ns(run, p, call) - SMALL_COLLECTIVE_NS * (double)call->count, 0);
    return fmin(wait, (double)p->mpi_ns); /* other threads' calls are in the sum too */
}

static void add_sync_wait(struct balance *balance, const struct run *run, const double *waits)
{
    double sum = 0, least = INFINITY;

    balance->mean_sync_wait_ns = balance->least_sync_wait_ns = UNKNOWN;
    if (!balance->measured)
        return;
    for (size_t i = 0; i < run->process_count; i++)
        if (balance->ranks[i].useful_ns != UNKNOWN) {
            sum += waits[i];
            least = fmin(least, waits[i]);
        }
    balance->mean_sync_wait_ns = llround(sum / (double)balance->measured);
    balance->least_sync_wait_ns = llround(least);
    balance->waits_in_turn = balance->basis == BASIS_WHOLE_RUN && balance->measured > 1
                             && least >= (double)balance->elapsed_ns / 10;
}

static int by_time(const void *left, const void *right)
{
    const struct call_total *a = left, *b = right;

    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int64_t mean_ns(double time_ns, double count)
{
    return count > 0 ? llround(fmin(time_ns / count, (double)RUN_MAX_NS)) : UNKNOWN;
}

void balance_add_calls(struct balance *balance, const struct run *run)
{
    size_t *callers = must_calloc(run->call_name_count, sizeof *callers), ranks = 0;
    struct call_total *totals = must_calloc(run->call_name_count, sizeof *totals);
    double all_ns = 0, *waits = must_calloc(run->process_count, sizeof *waits);
    size_t outdated = 0; /* the first so many waits count a call that then proved to be a transfer */

    balance->rank_calls = must_calloc(run->process_count, sizeof *balance->rank_calls);
    for (size_t i = 0; i < run->call_name_count; i++)
        totals[i] = (struct call_total){ .name = run->call_names[i].name,
                                         .kind = run->call_names[i].kind,
                                         .min_ns = INT64_MAX,
                                         .max_ns = UNKNOWN,
                                         .synchronizes = run->call_names[i].kind == KIND_COLLECTIVE };
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        ranks += p->call_count || p->mpi_ns != UNKNOWN;
        for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++) {
            const bool synchronized = totals[call->call].synchronizes;

            add_call(&totals[call->call], call, i);
            outdated = synchronized == totals[call->call].synchronizes ? outdated : i;
            callers[call->call]++;
            all_ns += (double)call->time_ns;
        }
        waits[i] = sync_wait_ns(totals, run, p);
        balance->rank_calls[i] = rank_calls_of(run, p);
    }
    for (size_t i = 0; i < outdated; i++)
        waits[i] = sync_wait_ns(totals, run, &run->processes[i]);
    add_sync_wait(balance, run, waits);
    free(waits);

    balance->calls = totals;
    for (size_t i = 0; i < run->call_name_count; i++) {
        if (!callers[i])
            continue;
        totals[i].share = share_of(totals[i].time_ns, all_ns);
        totals[i].mean_ns = mean_ns(totals[i].time_ns, (double)ranks);
        totals[i].per_call_ns = mean_ns(totals[i].time_ns, totals[i].count);
        totals[i].min_ns = callers[i] < ranks ? 0 : totals[i].min_ns;
        totals[balance->call_count++] = totals[i];
    }
    qsort(totals, balance->call_count, sizeof *totals, by_time);
    free(callers);
}
