/* Threads' balance, and the hybrid efficiencies. The time of all threads shrinks in stages, from what the job
 * held to what was work; each factor is one stage over the one before, so they multiply to the total. */
#include "analyzer/balance/parts.h"
#include "analyzer/placement/thread_load.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

struct team {
    int64_t size, most_ns;
    double sum_ns;
    bool replaced; /* its threads did not all live at once, so a thread's total is not a seat's */
};

/* Thread time, summed over ranks. */
struct stages {
    double held;        /* every thread for the whole run */
    double outside_mpi; /* less the time that the rank was in MPI */
    double offered;     /* less the other threads' idling in serial code */
    double if_even;     /* less the time in regions in which even the busiest thread did not work */
    double work;        /* less the other threads' waiting for the busiest */
};

static const struct rank_openmp no_team = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NAN };

static struct team team_of(const struct process *p)
{
    struct team team = { 0 };
    int64_t last_start = 0, first_end = INT64_MAX;

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        if (t->omp_work_ns == UNKNOWN)
            continue;
        team.size++;
        team.sum_ns += (double)t->omp_work_ns;
        team.most_ns = MAX(team.most_ns, t->omp_work_ns);
        team.replaced |= t->folded > 1;
        last_start = MAX(last_start, t->start_ns);
        first_end = t->end_ns == UNKNOWN ? first_end : MIN(first_end, t->end_ns);
    }
    team.replaced |= last_start > first_end;
    if (team.replaced) /* libgomp starts new threads for every nested region */
        team.size = (int64_t)fmax((double)threads_at_once(p), 2);
    return team;
}

static int64_t region_useful_ns(const struct process *p)
{
    return MAX(MAX(p->omp_region_ns, 0) - MAX(p->omp_region_mpi_ns, 0), 0);
}

static int64_t serial_ns(const struct process *p)
{
    return MAX(process_useful_ns(p) - region_useful_ns(p), 0);
}

static bool has_unmeasured_team(const struct process *p)
{
    for (size_t i = 0; p->omp_region_ns == UNKNOWN && i < p->thread_count; i++)
        if (p->threads[i].role == ROLE_OPENMP || p->threads[i].omp_work_ns != UNKNOWN)
            return true;
    return false;
}

int64_t thread_omp_wait_ns(const struct process *p, const struct thread *t)
{
    if (t->omp_work_ns == UNKNOWN || p->omp_region_ns == UNKNOWN || p->omp_irregular == 1 || t->folded > 1)
        return UNKNOWN;
    int64_t mpi_ns = t->role == ROLE_MAIN ? p->omp_region_mpi_ns : t->mpi_ns;
    int64_t present_ns = t->start_ns == UNKNOWN || t->end_ns == UNKNOWN ? INT64_MAX : t->end_ns - t->start_ns;

    return MAX(MIN(p->omp_region_ns, present_ns) - t->omp_work_ns - MAX(mpi_ns, 0), 0);
}

static struct rank_openmp describe_team(const struct process *p, struct team team)
{
    struct rank_openmp rank = no_team;

    if (!team.size)
        return rank;
    rank.threads = team.size;
    if (p->omp_irregular != 1 && p->omp_region_ns != UNKNOWN)
        rank.serial_ns = serial_ns(p);
    if (!team.replaced) {
        rank.max_work_ns = team.most_ns;
        rank.mean_work_ns = MIN(llround(team.sum_ns / (double)team.size), team.most_ns);
        rank.load_balance = share_of(team.sum_ns / (double)team.size, (double)team.most_ns);
    }
    return rank;
}

static void add_stages(struct stages *stages, const struct process *p, struct team team, int64_t elapsed_ns)
{
    double threads = (double)MAX(team.size, 1);
    double serial = (double)(team.size ? serial_ns(p) : process_useful_ns(p));
    /* Threads that work on while the main one is in MPI hide that time. */
    double regions = team.size ? (double)MAX(region_useful_ns(p), team.most_ns) : 0;

    stages->held += threads * fmax((double)elapsed_ns, serial + regions);
    stages->outside_mpi += threads * (serial + regions);
    stages->offered += serial + threads * regions;
    stages->if_even += serial + threads * (double)team.most_ns;
    stages->work += serial + team.sum_ns;
}

static void add_factors(struct openmp_balance *openmp, struct stages stages, enum balance_basis basis)
{
    openmp->serial_efficiency = share_of(stages.offered, stages.outside_mpi);
    openmp->sync_efficiency = share_of(stages.if_even, stages.offered);
    openmp->imbalance_efficiency = share_of(stages.work, stages.if_even);
    openmp->efficiency = share_of(stages.work, stages.outside_mpi);
    if (basis != BASIS_WHOLE_RUN) /* threads have no timeline to cut */
        return;
    openmp->mpi_efficiency = share_of(stages.outside_mpi, stages.held);
    openmp->hybrid_efficiency = share_of(stages.work, stages.held);
}

static void summarize_teams(struct openmp_balance *openmp, size_t process_count)
{
    double work = 0, if_even = 0, lost = 0, teams = 0, serial = 0, timed = 0;
    int64_t most_lost = UNKNOWN;

    for (size_t i = 0; i < process_count; i++) {
        const struct rank_openmp *rank = &openmp->ranks[i];

        serial += (double)MAX(rank->serial_ns, 0);
        timed += rank->serial_ns != UNKNOWN;
        if (rank->threads < 2 || rank->max_work_ns == UNKNOWN)
            continue;
        work += (double)rank->threads * (double)rank->mean_work_ns;
        if_even += (double)rank->threads * (double)rank->max_work_ns;
        lost += (double)(rank->max_work_ns - rank->mean_work_ns);
        teams++;
        if (rank->max_work_ns - rank->mean_work_ns > most_lost) {
            most_lost = rank->max_work_ns - rank->mean_work_ns;
            openmp->worst = i;
        }
    }
    openmp->load_balance = share_of(work, if_even);
    openmp->saving_ns = teams > 0 ? llround(lost / teams) : UNKNOWN;
    openmp->serial_ns = timed > 0 ? llround(serial / timed) : UNKNOWN;
}

void balance_add_openmp(struct balance *balance, const struct run *run)
{
    struct openmp_balance *openmp = &balance->openmp;
    struct rank_openmp *ranks = must_calloc(run->process_count, sizeof *ranks);
    struct stages stages = { 0 };
    int64_t most_threads = 0;
    bool irregular = false;

    openmp->most_threads = openmp->saving_ns = openmp->serial_ns = UNKNOWN;
    openmp->load_balance = openmp->hybrid_efficiency = openmp->mpi_efficiency = openmp->efficiency = NAN;
    openmp->serial_efficiency = openmp->imbalance_efficiency = openmp->sync_efficiency = NAN;
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        ranks[i] = no_team;
        if (process_useful_ns(p) == UNKNOWN)
            continue;
        struct team team = team_of(p);

        ranks[i] = describe_team(p, team);
        add_stages(&stages, p, team, balance->elapsed_ns);
        most_threads = MAX(most_threads, team.size);
        irregular |= p->omp_irregular == 1 || team.replaced || has_unmeasured_team(p);
    }
    if (most_threads < 2) {
        free(ranks);
        return;
    }
    openmp->used = true;
    openmp->irregular = irregular;
    openmp->most_threads = most_threads;
    openmp->ranks = ranks;
    summarize_teams(openmp, run->process_count);
    if (!irregular)
        add_factors(openmp, stages, balance->basis);
}
