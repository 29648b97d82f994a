#include "analyzer/resources/cores.h"

#include <math.h>

#define ACTIVE_SHARE 0.1    /* of the window: a lasting thread that runs this much needs a CPU of its own */
#define LASTING_SHARE 0.5   /* of the window */
#define SPINNING_SHARE 0.9  /* of its MPI time: a thread that ran for less must have slept in MPI */
#define IGNORED_DEMAND 0.25 /* of a CPU: light or brief threads fit in between */

static double or_zero(int64_t ns)
{
    return ns == UNKNOWN ? 0 : (double)ns;
}

/* Time on the clock in which the thread was working. Infinite unless all its waiting is known. */
static double working_ns(const struct process *p, const struct thread *t)
{
    if (t->role == ROLE_OPENMP && t->omp_work_ns != UNKNOWN)
        return (double)t->omp_work_ns;
    if (t->role != ROLE_MAIN)
        return INFINITY;
    double work = (double)process_useful_ns(p);
    if (t->omp_work_ns != UNKNOWN)
        work -= fmax(0, or_zero(p->omp_region_ns) - or_zero(p->omp_region_mpi_ns) - (double)t->omp_work_ns);
    return fmax(0, work);
}

/* MPI libraries spin while they wait, except for files. So a thread's sleep is put down to its own code, as
 * long as it ran enough for that to be true. */
static double spinning_ns(const struct process *p, const struct thread *t, int64_t mpi_io_ns, double ready_ns)
{
    const double mpi = t->role == ROLE_MAIN ? or_zero(p->mpi_ns) - or_zero(mpi_io_ns) : or_zero(t->mpi_ns);

    return ready_ns < SPINNING_SHARE * mpi && isfinite(working_ns(p, t)) ? 0 : fmax(0, mpi);
}

static double thread_useful_ns(const struct process *p, const struct thread *t, int64_t mpi_io_ns)
{
    double cpu = or_zero(t->window_cpu_ns), ready = cpu + or_zero(t->cpu_wait_ns);

    if (t->role == ROLE_MPI || cpu == 0)
        return 0;
    double work = fmin(working_ns(p, t), fmax(0, ready - spinning_ns(p, t, mpi_io_ns, ready)));
    return work * cpu / ready; /* on a shared CPU, it ran for only part of that time */
}

static bool threads_measured(const struct process *p)
{
    return p->thread_count && p->threads[0].window_cpu_ns != UNKNOWN && process_window_ns(p) > 0;
}

double window_cpu_ns(const struct process *p)
{
    return p->cpu_ns == UNKNOWN ? NAN : (double)p->cpu_ns + or_zero(p->child_cpu_ns);
}

double outside_cpu_ns(const struct process *p)
{
    if (p->life_ns == UNKNOWN)
        return 0;
    return p->life_cpu_ns == UNKNOWN || p->cpu_ns == UNKNOWN
               ? NAN
               : fmax(0, (double)p->life_cpu_ns - window_cpu_ns(p));
}

/* The CPUs that it kept busy before and after the window, if that was a good part of its life. */
static double outside_demand(const struct process *p)
{
    double outside_ns = or_zero(p->life_ns) - or_zero(process_window_ns(p));

    return outside_ns >= fmax(NS_PER_S, ACTIVE_SHARE * or_zero(p->life_ns))
               ? fmax(0, outside_cpu_ns(p) / outside_ns)
               : 0;
}

static double children_demand(const struct process *p)
{
    return fmax(or_zero(p->child_millicpus) / 1000,
                or_zero(p->child_cpu_ns) / fmax(NS_PER_S, or_zero(process_window_ns(p))));
}

bool has_other_work(const struct process *p)
{
    return children_demand(p) > IGNORED_DEMAND || outside_demand(p) > 1 + IGNORED_DEMAND;
}

double useful_cpu_ns(const struct process *p, int64_t mpi_io_ns)
{
    double sum = 0;

    if (!threads_measured(p) || p->cpu_ns == UNKNOWN || process_useful_ns(p) == UNKNOWN)
        return NAN;
    for (size_t i = 0; i < p->thread_count; i++)
        sum += thread_useful_ns(p, &p->threads[i], mpi_io_ns);
    return fmin(sum, (double)p->cpu_ns) + or_zero(p->child_cpu_ns);
}

int64_t cpus_wanted(const struct process *p)
{
    double window = (double)process_window_ns(p), demand = 0, load = 0;

    if (!threads_measured(p))
        return UNKNOWN;
    for (size_t i = 0; i < p->thread_count; i++) {
        const struct thread *t = &p->threads[i];
        /* A thread's clocks are read a little outside the window, which matters if that is very short. */
        double ready =
            fmin((or_zero(t->window_cpu_ns) + or_zero(t->cpu_wait_ns)) / window, (double)t->folded);
        bool lasting = t->folded == 1 && or_zero(t->end_ns) - or_zero(t->start_ns) >= LASTING_SHARE * window;

        if (t->role == ROLE_MPI)
            continue;
        demand += lasting && ready >= ACTIVE_SHARE ? 1 : ready;
        load += ready;
    }
    /* A rank often waits for its children, which then have its CPU. */
    demand = fmax(demand, load + or_zero(p->child_cpu_ns) / fmax(NS_PER_S, window));
    demand = fmax(demand, fmax(children_demand(p), outside_demand(p)));
    return (int64_t)fmin(MAX_CPUS, fmax(1, ceil(demand - IGNORED_DEMAND)));
}
