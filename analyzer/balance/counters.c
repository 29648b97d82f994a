#include "analyzer/balance/counters.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define STANDS_OUT 1.1 /* useful time, over the typical rank's */
#define ON_CPU 0.8     /* of its useful time; a rank below that slept, and instructions do not explain it */

const char *const slow_cause_names[] = { NULL, "more-work", "ran-slower", "lacked-cpu" };

static const char *const instruction_events[] = { "PAPI_TOT_INS", "perf::INSTRUCTIONS",
                                                  "perf::PERF_COUNT_HW_INSTRUCTIONS", NULL };
static const char *const cycle_events[] = { "PAPI_TOT_CYC", "perf::CYCLES", "perf::CPU-CYCLES",
                                            "perf::PERF_COUNT_HW_CPU_CYCLES", NULL };

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct event_total *)left)->name, ((const struct event_total *)right)->name);
}

/* Nodes may differ in what they refuse, and so list an event twice. */
static void list_events(struct counters *counters, const struct run *run)
{
    struct event_total *events = must_calloc(run->event_count, sizeof *events);
    size_t count = 0;

    for (size_t i = 0; i < run->event_count; i++)
        events[i] = (struct event_total){ .name = run->events[i].name,
                                          .refusal = run->events[i].refusal,
                                          .requested = run->events[i].requested == 1,
                                          .total = NAN,
                                          .mean = NAN,
                                          .min = NAN,
                                          .max = NAN };
    qsort(events, run->event_count, sizeof *events, by_name);
    for (size_t i = 0; i < run->event_count; i++) {
        if (!count || by_name(&events[count - 1], &events[i]) != 0)
            events[count++] = events[i];
        else if (events[i].refusal)
            events[count - 1].refusal = events[i].refusal;
    }
    counters->events = events;
    counters->event_count = count;
}

static struct event_total *find_event(const struct counters *counters, const char *name)
{
    struct event_total key = { .name = name };

    return bsearch(&key, counters->events, counters->event_count, sizeof key, by_name);
}

/* The first of `names` that was counted, or "". */
static const char *counted_name(const struct counters *counters, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < counters->event_count; i++)
            if (counters->events[i].processes && strcasecmp(counters->events[i].name, *names) == 0)
                return counters->events[i].name;
    return "";
}

static double add_known(double sum, double more)
{
    return isnan(sum) ? more : isnan(more) ? sum : sum + more;
}

static double thread_count_of(const struct thread *t, const char *event)
{
    for (size_t i = 0; i < t->counter_count; i++)
        if (strcmp(t->counters[i].event, event) == 0)
            return (double)t->counters[i].value;
    return NAN;
}

static double process_count_of(const struct process *p, const char *event)
{
    double sum = NAN;

    for (size_t i = 0; i < p->thread_count; i++)
        if (p->threads[i].role != ROLE_MPI)
            sum = add_known(sum, thread_count_of(&p->threads[i], event));
    return sum;
}

static void add_to_event(struct event_total *event, double value, size_t process)
{
    if (!event->processes++ || value > event->max) {
        event->max = value;
        event->max_process = process;
    }
    event->min = fmin(event->min, value);
    event->total = add_known(event->total, value);
    event->mean = event->total / (double)event->processes;
}

static void total_events(struct counters *counters, const struct run *run)
{
    double *sums = must_calloc(counters->event_count, sizeof *sums);
    size_t *touched = must_calloc(counters->event_count, sizeof *touched);
    size_t *last_process = must_calloc(counters->event_count, sizeof *last_process); /* from 1 */

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        size_t touched_count = 0;

        for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
            for (size_t k = 0; t->role != ROLE_MPI && k < t->counter_count; k++) {
                const struct event_total *event = find_event(counters, t->counters[k].event);

                if (!event)
                    continue;
                size_t index = (size_t)(event - counters->events);
                if (last_process[index] != i + 1) {
                    last_process[index] = i + 1;
                    touched[touched_count++] = index;
                    sums[index] = 0;
                }
                sums[index] += (double)t->counters[k].value;
            }
        }
        for (size_t k = 0; k < touched_count; k++)
            add_to_event(&counters->events[touched[k]], sums[touched[k]], i);
    }
    free(last_process);
    free(touched);
    free(sums);
}

static void add_ipc(struct counters *counters, const struct run *run, const char *instruction_event)
{
    const char *cycle_event = counted_name(counters, cycle_events);
    double instructions = 0, cycles = 0;

    counters->ranks = must_calloc(run->process_count, sizeof *counters->ranks);
    counters->min_ipc = counters->max_ipc = NAN;
    for (size_t i = 0; i < run->process_count; i++) {
        struct rank_counters *rank = &counters->ranks[i];

        rank->instructions = process_count_of(&run->processes[i], instruction_event);
        rank->cycles = process_count_of(&run->processes[i], cycle_event);
        rank->ipc = rank->cycles > 0 ? rank->instructions / rank->cycles : NAN;
        if (isnan(rank->ipc))
            continue;
        instructions += rank->instructions;
        cycles += rank->cycles;
        counters->min_ipc = fmin(counters->min_ipc, rank->ipc);
        counters->max_ipc = fmax(counters->max_ipc, rank->ipc);
    }
    counters->ipc = cycles > 0 ? instructions / cycles : NAN;
}

/* An estimate: a rank that spins in MPI is taken to run instructions at the same rate there. */
static double useful_instructions(const struct process *p, const char *event)
{
    double useful = (double)process_useful_ns(p), cpu = (double)p->threads->window_cpu_ns;

    return cpu >= ON_CPU * useful ? thread_count_of(p->threads, event) * fmin(useful / cpu, 1) : NAN;
}

/* The least that can have fallen outside MPI for the slow rank, and the most for the typical one. */
static bool lacked_cpu(const struct process *slow, const struct process *typical)
{
    double slow_wait = (double)slow->threads->cpu_wait_ns - (double)slow->mpi_ns;
    double excess = (double)(process_useful_ns(slow) - process_useful_ns(typical));

    return slow->threads->cpu_wait_ns != UNKNOWN && typical->threads->cpu_wait_ns != UNKNOWN
           && slow_wait - (double)typical->threads->cpu_wait_ns >= excess / 2;
}

static void explain_slowest(struct counters *counters, const struct run *run, const struct balance *balance,
                            const char *instruction_event)
{
    counters->time_ratio = counters->work_ratio = counters->speed_ratio = NAN;
    if (balance->measured < 2 || balance->too_short || balance->basis != BASIS_WHOLE_RUN)
        return;
    counters->typical = balance->order[(balance->measured + 1) / 2];

    const struct process *slow = &run->processes[balance->slowest];
    const struct process *typical = &run->processes[counters->typical];

    if (process_useful_ns(typical) <= 0)
        return;
    counters->time_ratio = (double)process_useful_ns(slow) / (double)process_useful_ns(typical);
    if (counters->time_ratio < STANDS_OUT || !slow->thread_count || !typical->thread_count)
        return;
    double work =
        useful_instructions(slow, instruction_event) / useful_instructions(typical, instruction_event);

    if (lacked_cpu(slow, typical)) {
        counters->slow_cause = SLOW_LACKED_CPU;
    } else if (isfinite(work)) {
        counters->work_ratio = work;
        counters->speed_ratio = work / counters->time_ratio;
        counters->slow_cause = work >= sqrt(counters->time_ratio) ? SLOW_MORE_WORK : SLOW_RAN_SLOWER;
    }
}

struct counters *counters_compute(const struct run *run, const struct balance *balance)
{
    struct counters *counters = must_calloc(1, sizeof *counters);

    list_events(counters, run);
    total_events(counters, run);

    const char *instruction_event = counted_name(counters, instruction_events);
    add_ipc(counters, run, instruction_event);
    explain_slowest(counters, run, balance, instruction_event);
    return counters;
}

void counters_free(struct counters *counters)
{
    if (!counters)
        return;
    free(counters->events);
    free(counters->ranks);
    free(counters);
}
