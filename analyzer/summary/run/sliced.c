#include "analyzer/summary/run/sliced.h"

#include "analyzer/code/sites.h"
#include "analyzer/resources/cores.h"
#include "analyzer/summary/run/totals.h"
#include "analyzer/title.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct sums {
    struct digest digest;
    struct totals totals;     /* but part_ns is summed over the cores */
    double longest_whole_ns;  /* of any slice's account */
    double least_transfer_ns; /* likewise: its communication */
    double cpu_ns;
};

struct sliced {
    struct sums sums; /* owns the digest's texts */
    struct sums before_file;
    int64_t job_cpus, job_nodes;
    uint64_t has_rank[RUN_MAX_RANKS / 64];
};

struct sliced *sliced_new(const struct run *first_slice)
{
    struct sliced *sliced = must_calloc(1, sizeof *sliced);
    struct digest *digest = &sliced->sums.digest;
    char *title = title_of_run(first_slice);

    *digest = digest_of_names(first_slice);
    digest->program = title;
    digest->is_unexplained = true;
    for (size_t i = 0; i < DIGEST_TEXT_COUNT; i++)
        if (*digest_text(digest, i))
            *digest_text(digest, i) = must_format("%s", *digest_text(digest, i));
    sliced->job_cpus = first_slice->job_cpus;
    sliced->job_nodes = first_slice->job_nodes;
    sliced->sums.least_transfer_ns = NAN;
    free(title);
    return sliced;
}

void sliced_free(struct sliced *sliced)
{
    for (size_t i = 0; i < DIGEST_TEXT_COUNT; i++)
        free((char *)*digest_text(&sliced->sums.digest, i));
    free(sliced);
}

bool sliced_is_of(const struct sliced *sliced, const struct run *slice)
{
    return strcmp(sliced->sums.digest.launch, slice->id) == 0;
}

static void add_nodes(struct sliced *sliced, const struct run *slice)
{
    struct totals *totals = &sliced->sums.totals;
    struct digest *digest = &sliced->sums.digest;

    digest->world_size = MAX(digest->world_size, slice->world_size);
    if (slice->started_at != UNKNOWN)
        digest->started_at = MIN(digest->started_at, slice->started_at);
    for (const struct node *node = slice->nodes; node < slice->nodes + slice->node_count; node++) {
        const struct grant grant = grant_of_node(slice, node);

        totals_add_node(totals, &grant);
        for (const struct gpu *gpu = node->gpus; gpu < node->gpus + node->gpu_count; gpu++) {
            if (gpu->granted != 1 || gpu->partitioned == 1)
                continue;
            totals->held_gpus++;
            totals->busy_gpus += gpu->watched_ns > 0 && gpu->busy_ns != UNKNOWN
                                     ? (double)gpu->busy_ns / (double)gpu->watched_ns
                                     : NAN;
        }
    }
}

bool sliced_begin_file(struct sliced *sliced, const struct run *first_slice)
{
    const int64_t rank = first_slice->processes->rank;

    if (rank != UNKNOWN && sliced->has_rank[rank / 64] >> rank % 64 & 1)
        return false;
    sliced->before_file = sliced->sums;
    add_nodes(sliced, first_slice);
    return true;
}

void sliced_drop_file(struct sliced *sliced)
{
    sliced->sums = sliced->before_file;
}

static void add_account(struct sliced *sliced, const struct run *slice)
{
    struct balance *balance = balance_compute(slice);
    struct account *account = account_compute(slice, balance, &(struct sites){ .transfer_ns = UNKNOWN });

    if (account->is_known) {
        sliced->sums.digest.is_coarse |= !account->is_detailed;
        sliced->sums.totals.rank_cores += account->cores;
        for (enum time_part part = 0; part < PART_COUNT; part++)
            sliced->sums.totals.part_ns[part] += account->cores * account->part_ns[part];
        sliced->sums.longest_whole_ns = fmax(sliced->sums.longest_whole_ns, account->whole_ns);
        sliced->sums.least_transfer_ns =
            fmin(sliced->sums.least_transfer_ns, account->part_ns[PART_communication]);
    }
    free(account);
    balance_free(balance);
}

void sliced_add(struct sliced *sliced, const struct run *slice)
{
    struct totals *totals = &sliced->sums.totals;
    struct run alone = *slice;

    for (const struct process *p = slice->processes; p < slice->processes + slice->process_count; p++) {
        if (p->rank != UNKNOWN)
            sliced->has_rank[p->rank / 64] |= UINT64_C(1) << p->rank % 64;
        totals->span_ns = MAX(totals->span_ns, p->life_ns == UNKNOWN ? process_window_ns(p) : p->life_ns);
        totals->peak_bytes += process_peak_bytes(p) == UNKNOWN ? NAN : (double)process_peak_bytes(p);
        sliced->sums.cpu_ns += window_cpu_ns(p) + outside_cpu_ns(p);
    }
    totals->ranks += (int64_t)slice->process_count;
    totals->timed_ranks += timed_ranks(slice);
    add_account(sliced, slice);
    alone.world_size = (int64_t)slice->process_count; /* the other ranks are not missing */
    const struct job_ending ending = job_ending_of(&alone);

    digest_add_ending(&sliced->sums.digest, &ending);
}

struct digest sliced_digest(const struct sliced *sliced)
{
    struct digest digest = sliced->sums.digest;
    struct totals totals = sliced->sums.totals;
    double *ns = totals.part_ns, whole_ns = 0;

    for (enum time_part part = 0; part < PART_COUNT; part++)
        whole_ns += ns[part] /= totals.rank_cores;
    /* A slice knows neither the run's busiest rank, whose MPI time is the communication, nor its last. */
    ns[PART_imbalance] += ns[PART_communication] - sliced->sums.least_transfer_ns;
    ns[PART_communication] = sliced->sums.least_transfer_ns;
    if (digest.ended == ENDED_finished)
        ns[PART_imbalance] += sliced->sums.longest_whole_ns - whole_ns;
    totals.busy_cores = sliced->sums.cpu_ns / (double)MAX(totals.span_ns, 1);
    if (digest.world_size > totals.ranks)
        digest.ended = MAX(digest.ended, ENDED_unknown);
    totals_count(&totals, sliced->job_cpus, sliced->job_nodes, &digest);
    return digest;
}
