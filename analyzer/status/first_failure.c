#include "analyzer/status/first_failure.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

/* Deaths closer than this cannot be ordered: a monitor notices one late, and nodes leave MPI_Init apart. */
#define SAME_MOMENT_NS (100 * NS_PER_MS)
/* A signal to the whole job reaches its nodes within this time. Open MPI and srun kill the other ranks a
 * second after one has died. */
#define SIGNAL_SPREAD_NS (500 * NS_PER_MS)

struct death {
    const struct process *process; /* NULL if there was none */
    int64_t at_ns;                 /* after its node's origin */
};

int64_t process_signal(const struct process *p)
{
    return p->exit_status == UNKNOWN ? p->exit_signal : UNKNOWN;
}

bool process_fate_is_lost(const struct process *p)
{
    return p->ended == 1 && p->exit_status == UNKNOWN && p->exit_signal == UNKNOWN;
}

bool process_lost_its_launcher(const struct process *p)
{
    return p->ending == ENDING_EXITED && p->orphaned == 1;
}

enum fate process_fate(const struct process *p)
{
    const int64_t signal = process_signal(p);

    if (process_lost_its_launcher(p))
        return FATE_STOPPED;
    if (p->ending == ENDING_ABORTED || p->ending == ENDING_EXITED || p->exit_status > 0)
        return FATE_QUIT;
    if (signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGHUP)
        return FATE_STOPPED;
    if (signal != UNKNOWN)
        return FATE_CRASHED;
    return process_fate_is_lost(p) && p->ending != ENDING_FINALIZED ? FATE_STOPPED : FATE_NONE;
}

static int64_t last_seen_at(const struct process *p)
{
    return MAX(p->started_at, 0) + MAX(p->life_ns, p->end_ns);
}

/* A rank may outlive its call of MPI_Abort by long. */
static int64_t failed_at(const struct process *p)
{
    return p->abort_ns == UNKNOWN ? last_seen_at(p) : MAX(p->started_at, 0) + p->abort_ns;
}

/* Hosts' clocks differ, but all ranks leave MPI_Init at about the same moment. */
static int64_t origin_at(const struct run *run, const struct node *node)
{
    int64_t opened = UNKNOWN, started = 0;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        started = MAX(started, p->started_at);
        if (p->init_end_ns != UNKNOWN)
            opened = MAX(opened, MAX(p->started_at, 0) + p->init_end_ns);
    }
    return opened == UNKNOWN ? started : opened;
}

static struct death first_death(const struct run *run, enum fate fate, const struct process *except)
{
    struct death first = { NULL, INT64_MAX };

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const int64_t origin = origin_at(run, node);

        for (size_t i = 0; i < node->process_count; i++) {
            const struct process *p = &run->processes[node->processes[i]];

            if (p != except && process_fate(p) == fate && failed_at(p) - origin < first.at_ns)
                first = (struct death){ p, failed_at(p) - origin };
        }
    }
    return first;
}

/* `likelier` wins unless `other` clearly came before it. A rank tells its monitor before it quits, so on one
 * node a death that was seen earlier was earlier. */
static struct death earlier(struct death likelier, struct death other)
{
    if (!likelier.process || !other.process)
        return likelier.process ? likelier : other;
    bool exact = likelier.process->node == other.process->node && process_fate(likelier.process) == FATE_QUIT;

    return other.at_ns < likelier.at_ns - (exact ? 0 : SAME_MOMENT_NS) ? other : likelier;
}

/* What the other ranks show of a death. */
struct witnesses {
    int64_t outlived_ns;
    bool survivor;    /* one lived on for longer than a signal to all would have let it */
    bool unaccounted; /* the end of one is not known */
};

static struct witnesses hear_witnesses(const struct run *run, struct death death)
{
    struct witnesses heard = { .unaccounted = run->world_size > (int64_t)run->process_count };

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const int64_t origin = origin_at(run, node);

        for (size_t i = 0; i < node->process_count; i++) {
            const struct process *p = &run->processes[node->processes[i]];
            const int64_t outlived_ns = last_seen_at(p) - origin - death.at_ns;

            if (p == death.process)
                continue;
            heard.outlived_ns = MAX(heard.outlived_ns, outlived_ns);
            heard.survivor |=
                outlived_ns > (p->node == death.process->node ? SAME_MOMENT_NS : SIGNAL_SPREAD_NS);
            heard.unaccounted |= p->ended != 1 || process_fate(p) != FATE_NONE;
        }
    }
    return heard;
}

/* Hydra kills the other ranks within milliseconds. */
static bool alone_under_hydra(const struct run *run, const struct process *first)
{
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if ((p->died_alone == 1) != (p == first))
            return false;
    return run->node_count == 1 && run->launcher
           && (strcmp(run->launcher, "hydra") == 0 || strcmp(run->launcher, "intel") == 0);
}

/* Whether it was stopped by itself, and not with the whole job. */
static bool stands_out(const struct run *run, struct death first, struct witnesses heard)
{
    const struct death next = first_death(run, FATE_STOPPED, first.process);

    if (!next.process
        || next.at_ns - (next.process->node == first.process->node ? SAME_MOMENT_NS : SIGNAL_SPREAD_NS)
               > first.at_ns)
        return heard.survivor || !heard.unaccounted;
    const int64_t signal = process_signal(first.process), next_signal = process_signal(next.process);

    if (signal == UNKNOWN || next_signal == UNKNOWN)
        return false;
    return signal != next_signal || (signal == SIGKILL && alone_under_hydra(run, first.process));
}

struct failure first_failure(const struct run *run)
{
    /* A crash makes its peers' calls fail, and either makes the launcher stop the rest. */
    const struct death first =
        earlier(earlier(first_death(run, FATE_CRASHED, NULL), first_death(run, FATE_QUIT, NULL)),
                first_death(run, FATE_STOPPED, NULL));

    if (!first.process)
        return (struct failure){ .at = UNKNOWN };
    const enum fate fate = process_fate(first.process);
    const struct witnesses heard = hear_witnesses(run, first);

    return (struct failure){ first.process, fate, fate != FATE_STOPPED || stands_out(run, first, heard),
                             failed_at(first.process), heard.outlived_ns };
}
