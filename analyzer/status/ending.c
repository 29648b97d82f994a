#include "analyzer/status/ending.h"

#include "analyzer/resources/grant.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

/* Deaths closer than this cannot be ordered: a monitor notices one late, and nodes leave MPI_Init apart. */
#define SAME_MOMENT_NS (100 * NS_PER_MS)
#define HYDRA_REACTION_NS (NS_PER_MS / 2) /* the least time that it takes to kill the other ranks */
/* Slurm checks its limits every 30 s, by another host's clock, and a site may add some minutes of grace. */
#define DEADLINE_EARLY_NS (2 * NS_PER_S)
#define DEADLINE_LATE_NS (600 * NS_PER_S)
#define STALLED_NS (5 * NS_PER_S) /* and a tenth of the window */
#define GREW_RATIO 1.2            /* over the next largest rank */
#define FULL_SHARE 0.75           /* of the grant; the last sample comes before the peak */

enum { SHELL_SIGNAL_BASE = 128 };

const char *const end_cause_names[] = { NULL, "finished", "exit", "abort", "signal", "out-of-memory", "time-limit" };

/* A rank fails by itself, or is stopped as launchers stop the others once one has failed. */
enum fate { FATE_NONE, FATE_OWN, FATE_STOPPED };

struct death {
    const struct process *process; /* NULL if there was none */
    int64_t at_ns;                 /* on a scale that all nodes share */
};

bool process_is_cut_short(const struct process *p)
{
    return p->ended == 0 && !p->alive && !p->lingers;
}

static int64_t signal_of(const struct process *p)
{
    return p->exit_status == UNKNOWN ? p->exit_signal : UNKNOWN;
}

static enum fate fate_of(const struct process *p)
{
    const int64_t signal = signal_of(p);

    if (p->ending == ENDING_ABORTED || p->ending == ENDING_EXITED || p->exit_status > 0)
        return FATE_OWN;
    if (signal != UNKNOWN)
        return signal == SIGTERM || signal == SIGKILL || signal == SIGINT || signal == SIGHUP ? FATE_STOPPED
                                                                                              : FATE_OWN;
    /* An older kernel may keep no status. A rank that went on as another program has none either. */
    return p->ended == 1 && p->exit_status == UNKNOWN && !(p->ending == ENDING_FINALIZED && p->unrecorded)
               ? FATE_STOPPED
               : FATE_NONE;
}

/* By its host's clock. A rank may outlive its call of MPI_Abort by long. */
static int64_t failed_at(const struct process *p)
{
    int64_t life_ns = p->ending == ENDING_ABORTED ? p->end_ns - MAX(p->in_call_ns, 0) : MAX(p->life_ns, p->end_ns);

    return MAX(p->started_at, 0) + life_ns;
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

            if (p != except && fate_of(p) == fate && failed_at(p) - origin < first.at_ns)
                first = (struct death){ p, failed_at(p) - origin };
        }
    }
    return first;
}

/* A rank tells its monitor of an exit or an abort beforehand, so on one node that order is exact. */
static bool came_before(struct death stopped, struct death own)
{
    if (!stopped.process || !own.process)
        return stopped.process != NULL;
    bool exact = stopped.process->node == own.process->node
                 && (own.process->ending == ENDING_ABORTED || signal_of(own.process) == UNKNOWN);
    return stopped.at_ns < own.at_ns - (exact ? 0 : SAME_MOMENT_NS);
}

/* Whether it was killed alone, and not with all the others. */
static bool stands_out(const struct run *run, struct death first)
{
    const struct process *p = first.process;
    const struct death next = first_death(run, FATE_STOPPED, p);

    for (const struct process *q = run->processes; q < run->processes + run->process_count; q++)
        if (q->node != p->node && process_is_cut_short(q))
            return false;
    if (run->world_size > (int64_t)run->process_count)
        return false;
    if (!next.process || next.at_ns - SAME_MOMENT_NS > first.at_ns)
        return true;
    if (signal_of(p) != SIGKILL && signal_of(next.process) == SIGKILL)
        return signal_of(p) != UNKNOWN;
    return signal_of(p) == SIGKILL
           && (signal_of(next.process) == SIGTERM
               || (run->node_count == 1 && run->launcher && strcmp(run->launcher, "hydra") == 0
                   && next.at_ns - first.at_ns >= HYDRA_REACTION_NS));
}

static void blame(struct job_ending *ending, const struct process *p)
{
    ending->process = p;
    if (p->ending == ENDING_ABORTED) {
        ending->cause = END_ABORT;
        ending->status = p->abort_code;
    } else if (signal_of(p) != UNKNOWN) {
        ending->cause = END_SIGNAL;
        ending->signal = signal_of(p);
    } else if (fate_of(p) == FATE_OWN) {
        ending->cause = END_EXIT;
        ending->status = p->exit_status;
    }
}

static void stop_from_outside(struct job_ending *ending, int64_t signal)
{
    ending->cause = END_SIGNAL;
    ending->signal = signal;
    ending->from_outside = ending->failed = true;
    ending->process = NULL;
    ending->status = UNKNOWN;
}

/* When the scheduler's SIGTERM came, unless a rank had failed by then: srun sends one after that too. */
static int64_t terminated_at(const struct run *run, const struct process *first, bool alone)
{
    int64_t at = first ? run->nodes[first->node].terminated_at : UNKNOWN;

    for (size_t i = 0; !first && i < run->node_count; i++)
        at = MAX(at, run->nodes[i].terminated_at);
    /* A rank's handler may exit or abort on that signal before the monitor has read its own. */
    bool crashed = first && alone && signal_of(first) != UNKNOWN && signal_of(first) != SIGTERM;
    return first && at != UNKNOWN && at - (crashed ? 0 : SAME_MOMENT_NS / 10) > failed_at(first) && alone
               ? UNKNOWN
               : at;
}

/* Returns when the job was stopped from outside, by the clock of one of its hosts, or UNKNOWN. */
static int64_t find_first_failure(struct job_ending *ending, const struct run *run)
{
    const struct death own = first_death(run, FATE_OWN, NULL), stopped = first_death(run, FATE_STOPPED, NULL);
    const bool was_stopped = came_before(stopped, own);
    const struct process *first = was_stopped ? stopped.process : own.process;
    const bool alone = first && (!was_stopped || stands_out(run, stopped));
    const int64_t term_at = first || ending->cut_short ? terminated_at(run, first, alone) : UNKNOWN;

    ending->failed = first != NULL;
    if (first)
        blame(ending, first);
    if (term_at != UNKNOWN) {
        stop_from_outside(ending, SIGTERM);
        return term_at;
    }
    if (!was_stopped)
        return UNKNOWN;
    if (!alone)
        ending->process = NULL;
    if ((!alone || run->process_count == 1) && ending->signal != UNKNOWN)
        ending->from_outside = ending->signal != SIGKILL;
    return !alone || run->process_count == 1 ? failed_at(first) : UNKNOWN;
}

static int64_t peak_of(const struct process *p)
{
    return MAX(process_peak_bytes(p), p->last_bytes);
}

static const struct process *who_grew(const struct run *run, const struct node *node)
{
    const struct process *largest = &run->processes[node->processes[0]];
    int64_t next = 0;

    for (size_t i = 1; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        next = MAX(next, MIN(peak_of(p), peak_of(largest)));
        largest = peak_of(p) > peak_of(largest) ? p : largest;
    }
    return (double)peak_of(largest) >= GREW_RATIO * (double)next ? largest : NULL;
}

static bool was_hit(const struct run *run, const struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        if (process_is_cut_short(p)
            || (fate_of(p) == FATE_STOPPED && (signal_of(p) == SIGKILL || signal_of(p) == UNKNOWN)))
            return true;
    }
    return false;
}

/* A cgroup may hold other jobs, and a job may survive a child's death, so a counted kill is not enough. */
static bool ran_out_of_memory(const struct job_ending *ending, const struct run *run, const struct node *node)
{
    const bool killed = ending->cause == END_UNKNOWN || ending->signal == SIGKILL;
    const bool here = !ending->process || &run->nodes[ending->process->node] == node;

    if (node->oom_kills > 0)
        return (killed && was_hit(run, node))
               || (here && !ending->from_outside
                   && (double)node_peak_memory_bytes(run, node)
                          >= FULL_SHARE * (double)grant_of_node(run, node).memory_bytes);
    /* Slurm's polling kills the whole step, and leaves no mark. */
    return killed && was_hit(run, node) && node->scheduler_memory_bytes > 0
           && node_peak_rss_bytes(run, node) > node->scheduler_memory_bytes;
}

static void find_full_node(struct job_ending *ending, const struct run *run)
{
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (!ran_out_of_memory(ending, run, node))
            continue;
        const struct process *victim = ending->process, *grew = who_grew(run, node);

        ending->cause = END_OUT_OF_MEMORY;
        ending->failed = true;
        ending->from_outside = false;
        ending->status = UNKNOWN;
        ending->full_node = node;
        ending->by_kernel = node->oom_kills > 0;
        /* The kernel picks the largest process, which may have grown since the last sample. */
        ending->process = grew ? grew : ending->by_kernel && victim && &run->nodes[victim->node] == node ? victim : NULL;
        return;
    }
}

/* A rank that is outside MPI may be in a long piece of work, or stuck: that cannot be told. */
static void judge_progress(struct job_ending *ending, const struct run *run)
{
    int64_t window_ns = 0;
    bool all_wait = true;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        all_wait &= p->in_call || p->ending == ENDING_FINALIZED;
        if (p->progress_ns == UNKNOWN || p->end_ns == UNKNOWN)
            continue;
        int64_t quiet_ns = MAX(MAX(p->life_ns, p->end_ns) - p->progress_ns, 0);

        ending->quiet_ns = ending->quiet_ns == UNKNOWN ? quiet_ns : MIN(ending->quiet_ns, quiet_ns);
        window_ns = MAX(window_ns, process_window_ns(p));
    }
    if (ending->quiet_ns == UNKNOWN || ending->after_finalize)
        return;
    if (ending->quiet_ns < MAX(STALLED_NS, window_ns / 10))
        ending->progress = END_PROGRESSING;
    else if (all_wait && run->world_size <= (int64_t)run->process_count)
        ending->progress = END_STALLED;
}

static void check_deadline(struct job_ending *ending, const struct run *run, int64_t stopped_at)
{
    if (stopped_at == UNKNOWN || run->deadline_at == UNKNOWN)
        return;
    const int64_t left_ns = run->deadline_at - stopped_at;

    if (left_ns > DEADLINE_EARLY_NS) {
        ending->time_left_ns = left_ns;
    } else if (left_ns > -DEADLINE_LATE_NS) {
        ending->cause = END_TIME_LIMIT;
        ending->process = NULL;
        judge_progress(ending, run);
    }
}

/* A launcher passes a signal on as it likes, and gives a rank's death as a shell would. */
static void ask_launcher(struct job_ending *ending, const struct run *run)
{
    const int64_t status = run->launcher_status;

    if (status <= 0 || !(ending->failed || ending->cut_short))
        return;
    ending->failed = true;
    if (run->launcher_signal != UNKNOWN && (ending->cause != END_SIGNAL || !ending->process || fate_of(ending->process) != FATE_OWN)) {
        stop_from_outside(ending, run->launcher_signal);
    } else if (ending->cause == END_UNKNOWN && status > SHELL_SIGNAL_BASE && status < SHELL_SIGNAL_BASE + SIGSYS) {
        ending->cause = END_SIGNAL;
        ending->signal = status - SHELL_SIGNAL_BASE;
    }
}

struct job_ending job_ending_of(const struct run *run)
{
    struct job_ending ending = { .status = UNKNOWN, .signal = UNKNOWN, .time_left_ns = UNKNOWN, .quiet_ns = UNKNOWN };
    const bool missing = run->world_size > (int64_t)run->process_count;

    if (run->source != SOURCE_COLLECTOR)
        return ending;
    ending.after_finalize = true;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        ending.running |= p->alive || p->lingers;
        ending.cut_short |= process_is_cut_short(p);
        ending.after_finalize &= p->ending == ENDING_FINALIZED;
    }
    const int64_t stopped_at = find_first_failure(&ending, run);

    ask_launcher(&ending, run);
    check_deadline(&ending, run, stopped_at);
    if (ending.cause != END_TIME_LIMIT && (ending.failed || (ending.cut_short && run->launcher_status != 0)))
        find_full_node(&ending, run);
    if (!ending.failed && !ending.running
        && (run->launcher_status == 0 || (ending.after_finalize && !ending.cut_short && !missing)))
        ending.cause = END_FINISHED;
    return ending;
}
