#include "analyzer/placement/thread_load.h"

#include "analyzer/thresholds.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The part of the window in which a thread existed. */
struct span {
    int64_t start, end;
};

static struct span span_of(const struct process *p, const struct thread *t)
{
    return (struct span){ t->start_ns > p->init_end_ns ? t->start_ns : p->init_end_ns,
                          t->end_ns != UNKNOWN && t->end_ns < p->end_ns ? t->end_ns : p->end_ns };
}

static double share_of(int64_t ns, int64_t window)
{
    return ns == UNKNOWN || window <= 0 ? NAN : (double)ns / (double)window;
}

/* A starved thread runs little too, but it is always ready and gets about as much as its siblings. */
static bool is_working(const struct load *load, double lived, double busiest)
{
    return lived > 0
           && (load->busy >= WORKING_CPU_SHARE * lived
               || (load->demand >= STARVED_READY_SHARE * lived && load->busy >= STARVED_CPU_RATIO * busiest));
}

void process_loads(const struct process *p, struct load *loads)
{
    int64_t window = process_window_ns(p);
    double busiest = 0;

    for (size_t i = 0; i < p->thread_count; i++) {
        const struct thread *t = &p->threads[i];
        double most = t->folded > 1 ? (double)t->folded : 1;
        /* A short thread may end before the monitor reads its wait. That must not hide the others' waits. */
        const bool is_missed = t->cpu_wait_ns == UNKNOWN && p->threads->cpu_wait_ns != UNKNOWN;
        double busy = share_of(t->window_cpu_ns, window),
               demand = busy + share_of(is_missed ? 0 : t->cpu_wait_ns, window);

        loads[i] = (struct load){ busy > most ? most : busy, demand > most ? most : demand, false };
        if (loads[i].busy > busiest)
            busiest = loads[i].busy;
    }
    for (size_t i = 0; i < p->thread_count; i++) {
        struct span span = span_of(p, &p->threads[i]);
        double lived = span.end > span.start ? share_of(span.end - span.start, window) : 0;

        loads[i].working = is_working(&loads[i], lived, busiest * lived);
    }
}

struct change {
    int64_t at;
    int threads; /* 1 for a start, -1 for an end */
};

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : b->threads - a->threads;
}

/* A nested region's threads are born and die with it, while the outer team's may be asleep. So they count as
 * folded ones do, by their demand alone. */
static bool is_single_worker(const struct process *p, const struct load *loads, size_t thread)
{
    const struct thread *t = &p->threads[thread];
    const bool is_nested = p->omp_irregular == 1 && t->role == ROLE_OPENMP && span_of(p, t).end < p->end_ns;

    return loads[thread].working && t->folded <= 1 && !is_nested;
}

/* The most workers that lived side by side for `long_enough` in all. */
static size_t lasting_overlap(const struct process *p, const struct load *loads, double long_enough)
{
    struct change *changes = must_calloc(2 * p->thread_count, sizeof *changes);
    double *time_with = must_calloc(p->thread_count + 1, sizeof *time_with);
    size_t count = 0, width = p->thread_count;
    int64_t alive = 0;

    for (size_t i = 0; i < p->thread_count; i++)
        if (is_single_worker(p, loads, i)) {
            struct span span = span_of(p, &p->threads[i]);

            changes[count++] = (struct change){ span.start, 1 };
            changes[count++] = (struct change){ span.end, -1 };
        }
    qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i + 1 < count; i++) {
        alive += changes[i].threads;
        time_with[alive] += (double)(changes[i + 1].at - changes[i].at);
    }
    for (; width > 0 && time_with[width] < long_enough; width--)
        time_with[width - 1] += time_with[width];
    free(changes);
    free(time_with);
    return width;
}

size_t process_width(const struct process *p, const struct load *loads)
{
    double long_enough = LASTING_SHARE * (double)process_window_ns(p), demand = 0;
    struct span all = { p->init_end_ns, p->end_ns };
    size_t width = 0;

    for (size_t i = 0; i < p->thread_count; i++) {
        if (loads[i].working)
            demand += fmax(loads[i].demand, loads[i].busy);
        if (is_single_worker(p, loads, i)) {
            struct span span = span_of(p, &p->threads[i]);

            all.start = span.start > all.start ? span.start : all.start;
            all.end = span.end < all.end ? span.end : all.end;
            width++;
        }
    }
    if (width && (double)(all.end - all.start) < long_enough)
        width = lasting_overlap(p, loads, long_enough);
    /* Folded threads have no lifetimes, but they cannot have asked for more CPUs than there were of them. */
    return (size_t)fmin(fmax(fmax((double)width, round(demand)), 1), MAX_CPUS);
}

size_t threads_at_once(const struct process *p)
{
    struct load *loads = must_calloc(p->thread_count, sizeof *loads);

    process_loads(p, loads);
    const size_t width = process_width(p, loads);

    free(loads);
    return width;
}
