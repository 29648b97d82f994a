/* Each rank has recorded what its calls would take at the pace of its own quick ones. That misses the waiting
 * of a rank that is kept waiting every time, so here other ranks bear witness: in a collective the quickest
 * member, and for a message the rank at its other end. */
#include "analyzer/code/waiting.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* What a call takes if no rank shows otherwise, and the most that any network would take. */
#define LOCAL_CALL_NS 5e3
#define REMOTE_CALL_NS 30e3
#define USUAL_NS_PER_BYTE 0.5
#define SLOWEST_CALL_NS 100e3
#define SLOWEST_NS_PER_MEMBER 2e3
#define SLOWEST_NS_PER_BYTE 10.0

#define TOLERANCE 1.25     /* ranks differ this much in what one transfer takes them */
#define SIMILAR_SIZES 4.0  /* a witness's messages are within this factor */
#define LARGE_BYTES 16384. /* from here on, time grows with size */
#define ROUGH_SHARE 0.05

struct rank_facts {
    double work_ns;
    double moved_bytes;     /* the most that it can have moved in any call site; NAN if unknown */
    double received_bytes;  /* point to point */
    int32_t busiest_sender; /* a process, or UNKNOWN */
};

struct estimate {
    const struct run *run;
    struct sites *sites;
    struct rank_facts *ranks;
    double call_ns, most_work_ns, all_work_ns;
};

/* For one rank at one site. */
struct evidence {
    double transfer_ns;  /* by the witness */
    double slowest_ns;   /* beyond this it can only have been waiting */
    double explained_ns; /* by the extra work of the rank that it would have waited for */
};

int64_t extra_work_ns(const struct run *run, const struct site_use *use, const struct site_use *other)
{
    return MAX(process_useful_ns(&run->processes[use->process])
                   - process_useful_ns(&run->processes[other->process]),
               use->before_ns - other->before_ns);
}

struct team site_team(const struct call_site *site, size_t first)
{
    struct team team = { site->uses + first, 1, true };

    while (first + team.count < site->use_count && team.uses[team.count]->comm == team.uses[0]->comm)
        team.count++;
    team.is_whole = (int64_t)team.count >= (team.uses[0]->members == UNKNOWN ? 2 : team.uses[0]->members);
    return team;
}

/* Time that the witness did not need is waiting if no network is that slow, or if somebody had that much more
 * to do. Otherwise it may be a slower route, and stays transfer. */
static void weigh(struct site_use *use, struct evidence evidence)
{
    const double own = (double)use->unhindered_ns, excess = own - evidence.transfer_ns;

    if (use->completed <= 0 || own <= TOLERANCE * evidence.transfer_ns)
        return;
    const double waited = own > evidence.slowest_ns ? excess : fmin(excess, fmax(evidence.explained_ns, 0));
    use->wait_ns += (int64_t)waited;
    use->doubt_ns = (int64_t)(excess - waited);
}

static struct evidence without_witness(const struct estimate *estimate, const struct site_use *use,
                                       double bytes)
{
    const struct rank_facts *rank = &estimate->ranks[use->process];
    const double members = fmax(use->members, 1);
    const double slowest = use->completed * (SLOWEST_CALL_NS + members * SLOWEST_NS_PER_MEMBER)
                           + bytes * members * SLOWEST_NS_PER_BYTE;

    return (struct evidence){ use->completed * estimate->call_ns + bytes * USUAL_NS_PER_BYTE,
                              isnan(rank->moved_bytes) ? INFINITY : slowest,
                              estimate->most_work_ns - rank->work_ns };
}

static double per_call(double amount, const struct site_use *use)
{
    return use->completed > 0 ? amount / use->completed : NAN;
}

static void weigh_team(const struct estimate *estimate, struct team team, bool synchronizes)
{
    const struct site_use *quickest = NULL;
    double least = INFINITY, size = 0;

    for (size_t i = 0; i < team.count; i++) {
        const struct site_use *use = team.uses[i];

        size = fmax(size, per_call(use->bytes, use));
        if (per_call((double)use->unhindered_ns, use) < least) {
            least = per_call((double)use->unhindered_ns, use);
            quickest = use;
        }
    }
    for (size_t i = 0; i < team.count && quickest; i++) {
        struct site_use *use = team.uses[i];
        struct evidence evidence = without_witness(estimate, use, size * use->completed);

        if (use->members == 1) {
            use->wait_ns = 0;
        } else if (team.is_whole && synchronizes) {
            use->wait_ns = use->time_ns - (int64_t)fmin((double)use->unhindered_ns, least * use->completed);
        } else if (team.is_whole) {
            evidence.transfer_ns = (least + estimate->call_ns) * use->completed;
            evidence.explained_ns = (double)extra_work_ns(estimate->run, quickest, use);
            weigh(use, evidence);
        } else {
            weigh(use, evidence);
        }
    }
}

/* A receive's buffer may be far larger than what arrived. */
static double bytes_moved(const struct estimate *estimate, const struct site_use *use)
{
    return fmin(use->bytes, estimate->ranks[use->process].moved_bytes);
}

/* Takes the pace from the peer's own messages of a similar size. */
static void ask_peer(const struct estimate *estimate, const struct site_use *use, size_t peer,
                     struct evidence *evidence)
{
    const struct sites *sites = estimate->sites;
    const double bytes = bytes_moved(estimate, use), size = per_call(bytes, use);
    double pace = INFINITY;

    evidence->explained_ns = estimate->ranks[peer].work_ns - estimate->ranks[use->process].work_ns;
    for (const struct site_use *other = sites->uses + sites->first_use[peer];
         other < sites->uses + sites->first_use[peer + 1]; other++) {
        if (other->site == OTHER_SITE || !site_is_pairwise(&sites->items[other->site]))
            continue;
        const double its_bytes = bytes_moved(estimate, other), its_size = per_call(its_bytes, other);

        if (its_size > LARGE_BYTES && its_size < size * SIMILAR_SIZES && size < its_size * SIMILAR_SIZES)
            pace = fmin(pace, (double)other->unhindered_ns / its_bytes);
        if (use->peer != UNKNOWN)
            evidence->explained_ns =
                fmax(evidence->explained_ns, (double)(other->before_ns - use->before_ns));
    }
    if (pace < INFINITY)
        evidence->transfer_ns = use->completed * estimate->call_ns + bytes * pace;
}

/* Where calls name several ranks or any, the suspect is the busiest of those that send to this one. */
static void weigh_pairwise(const struct estimate *estimate, struct site_use *use)
{
    const struct rank_facts *rank = &estimate->ranks[use->process];
    const int32_t peer = use->peer != UNKNOWN ? use->peer : rank->busiest_sender;
    struct evidence evidence = without_witness(estimate, use, bytes_moved(estimate, use));

    if (peer != UNKNOWN && (double)use->unhindered_ns > use->completed * estimate->call_ns)
        ask_peer(estimate, use, (size_t)peer, &evidence);
    weigh(use, evidence);
    if (peer != UNKNOWN && estimate->ranks[peer].work_ns - rank->work_ns >= (double)use->wait_ns / 2)
        use->peer = peer;
}

static void weigh_site(const struct estimate *estimate, const struct call_site *site)
{
    for (size_t i = 0; i < site->use_count;) {
        struct site_use *use = site->uses[i];

        if (site->kind == KIND_IO) {
            use->wait_ns = 0;
            use->doubt_ns = use->time_ns;
            i++;
        } else if (site_is_pairwise(site)) {
            weigh_pairwise(estimate, use);
            i++;
        } else {
            const struct team team = site_team(site, i);

            weigh_team(estimate, team, site->synchronizes);
            i += team.count;
        }
    }
}

static void learn_of_rank(struct estimate *estimate, size_t index, const struct rank_calls *calls)
{
    const struct process *p = &estimate->run->processes[index];
    struct rank_facts *rank = &estimate->ranks[index];

    rank->busiest_sender = UNKNOWN;
    rank->work_ns =
        (double)(MAX(process_useful_ns(p), 0) + MAX(calls->io.time_ns, 0)); /* others wait for both */
    rank->moved_bytes = calls->bytes;
    estimate->most_work_ns = fmax(estimate->most_work_ns, rank->work_ns);
    estimate->all_work_ns += rank->work_ns;
}

static void learn_of_ranks(struct estimate *estimate, const struct balance *balance)
{
    const struct run *run = estimate->run;
    struct rank_facts *ranks = estimate->ranks;

    for (size_t i = 0; i < run->process_count; i++)
        learn_of_rank(estimate, i, &balance->rank_calls[i]);
    for (size_t i = 0; i < run->process_count; i++)
        for (size_t t = 0; t < run->processes[i].traffic_count; t++) {
            const struct traffic *traffic = &run->processes[i].traffic[t];
            const struct process *to = run_rank(run, traffic->to_rank);
            struct rank_facts *rank = to ? &ranks[to - run->processes] : NULL;

            if (!rank)
                continue;
            rank->received_bytes += (double)traffic->bytes;
            if (rank->busiest_sender == UNKNOWN || ranks[i].work_ns > ranks[rank->busiest_sender].work_ns)
                rank->busiest_sender = (int32_t)i;
        }
    for (struct rank_facts *rank = ranks; rank < ranks + run->process_count; rank++)
        if (rank->received_bytes > rank->moved_bytes)
            rank->moved_bytes = rank->received_bytes;
}

struct rank_sums {
    double time_ns, wait_ns, doubt_ns;
};

static struct rank_sums sum_of_rank(const struct sites *sites, size_t process)
{
    struct rank_sums sums = { 0 };

    for (size_t i = sites->first_use[process]; i < sites->first_use[process + 1]; i++) {
        sums.time_ns += (double)sites->uses[i].time_ns;
        sums.wait_ns += (double)sites->uses[i].wait_ns;
        sums.doubt_ns += (double)sites->uses[i].doubt_ns;
    }
    return sums;
}

/* Unless the job hangs, a rank can wait only while another one works. Any more delay was the network's. */
static void bound_by_work(const struct estimate *estimate, size_t process)
{
    struct sites *sites = estimate->sites;
    const struct rank_sums sums = sum_of_rank(sites, process);
    const double threads = fmax(sums.time_ns / fmax((double)estimate->run->processes[process].mpi_ns, 1), 1);
    const double most = (estimate->all_work_ns - estimate->ranks[process].work_ns) * threads;
    const double room = most - sums.wait_ns;

    for (size_t i = sites->first_use[process]; i < sites->first_use[process + 1]; i++) {
        struct site_use *use = &sites->uses[i];

        if (room < 0)
            use->wait_ns = (int64_t)((double)use->wait_ns * most / sums.wait_ns);
        use->doubt_ns = (int64_t)fmin((double)use->doubt_ns, fmax(room, 0));
    }
}

/* An ideal network would shorten the run by the transfers of the rank that has the most of them, though not
 * below the busiest rank's useful time. */
static void add_efficiencies(struct sites *sites, const struct run *run, const struct balance *balance)
{
    const double elapsed = (double)balance->elapsed_ns, useful = (double)balance->max_useful_ns;
    double most = 0, most_certain = 0;

    if (!(balance->communication_efficiency > 0))
        return;
    for (size_t i = 0; i < run->process_count; i++) {
        const struct rank_sums sums = sum_of_rank(sites, i);
        const double mpi = (double)balance->ranks[i].mpi_ns;

        if (mpi > 0 && sums.time_ns <= 0)
            return;
        if (mpi <= 0)
            continue;
        most = fmax(most, mpi * (1 - sums.wait_ns / sums.time_ns));
        most_certain = fmax(most_certain, mpi * (1 - (sums.wait_ns + sums.doubt_ns) / sums.time_ns));
    }
    const double ideal = fmax(elapsed - most, useful);
    sites->serialization_efficiency = useful / ideal;
    sites->transfer_efficiency = ideal / elapsed;
    sites->lacked_cpus = balance->cpu_wait_share >= ROUGH_SHARE;
    sites->is_rough =
        fmax(elapsed - most_certain, useful) - ideal >= ROUGH_SHARE * elapsed || sites->lacked_cpus;
}

void sites_estimate_waiting(struct sites *sites, const struct run *run, const struct balance *balance)
{
    struct estimate estimate = { .run = run,
                                 .sites = sites,
                                 .ranks = must_calloc(run->process_count, sizeof *estimate.ranks),
                                 .call_ns = run->node_count > 1 ? REMOTE_CALL_NS : LOCAL_CALL_NS };
    const bool is_whole = run->state == RUN_FINISHED && (int64_t)balance->measured == run->world_size;

    learn_of_ranks(&estimate, balance);
    for (size_t i = 0; i < sites->count; i++)
        weigh_site(&estimate, &sites->items[i]);
    for (struct site_use *use = sites->uses; use < sites->uses + sites->first_use[run->process_count]; use++)
        if (use->site == OTHER_SITE)
            weigh(use, without_witness(&estimate, use, use->bytes));
    for (size_t i = 0; is_whole && i < run->process_count; i++)
        bound_by_work(&estimate, i);
    add_efficiencies(sites, run, balance);
    free(estimate.ranks);
}
