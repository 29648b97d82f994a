#include "analyzer/status/ending.h"

#include "analyzer/hangs/hang.h"
#include "analyzer/status/first_failure.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

/* Slurm checks its limits every 30 s, by another host's clock, and a site may add some minutes of grace. */
#define DEADLINE_EARLY_NS (2 * NS_PER_S)
#define DEADLINE_LATE_NS (600 * NS_PER_S)
/* A rank's handler may quit on SIGTERM before the monitor has read its own. */
#define HANDLER_LEAD_NS (10 * NS_PER_MS)
#define CLEAN_UP_NS (5 * NS_PER_S) /* a launcher that is told to stop has ended its ranks by then */
/* A pause between MPI calls is ordinary up to a tenth of the window, within these bounds. */
#define SHORT_PAUSE_NS (5 * NS_PER_S)
#define LONG_PAUSE_NS (60 * NS_PER_S)

enum { SHELL_SIGNAL_BASE = 128 };

const char *const end_cause_names[] = { NULL,     "finished",      "exit",      "abort",
                                        "signal", "out-of-memory", "time-limit" };

bool process_is_cut_short(const struct process *p)
{
    return p->ended == 0 && !p->alive && !p->lingers;
}

static bool lacks_ranks(const struct run *run)
{
    return run->world_size > (int64_t)run->process_count;
}

/* The launcher stops a job that has lost a node, or a rank that we do not know of. */
static bool may_have_lost_ranks(const struct run *run, const struct process *stopped)
{
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (p->ended == 0
            && p->life_ns + MAX(run->nodes[p->node].write_interval_ns, 0) + CLEAN_UP_NS < stopped->life_ns)
            return true;
    return lacks_ranks(run);
}

static void blame(struct job_ending *ending, const struct run *run, const struct failure *first)
{
    const struct process *p = first->process;

    ending->failed = true;
    ending->lost_launcher = process_lost_its_launcher(p);
    ending->process = first->alone && !ending->lost_launcher ? p : NULL;
    if (first->fate == FATE_QUIT) {
        ending->cause = p->ending == ENDING_ABORTED ? END_ABORT : END_EXIT;
        ending->status = p->ending == ENDING_ABORTED ? p->abort_code : p->exit_status;
    } else if (process_signal(p) != UNKNOWN) {
        ending->cause = END_SIGNAL;
        ending->signal = process_signal(p);
        ending->from_outside = first->fate == FATE_STOPPED && ending->signal != SIGKILL
                               && (!first->alone || run->process_count == 1) && !may_have_lost_ranks(run, p);
    }
}

/* The signal with which the job was told to stop before any rank had failed by itself, or UNKNOWN. */
static int64_t stop_request(const struct run *run, const struct failure *first)
{
    if (first->fate == FATE_CRASHED)
        return UNKNOWN;
    if (run->launcher_signal != UNKNOWN && run->launcher_status != 0 && first->outlived_ns < CLEAN_UP_NS)
        return run->launcher_signal;
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        if (node->terminated_at != UNKNOWN
            && (!first->process || !first->alone
                || (node == &run->nodes[first->process->node]
                    && node->terminated_at - HANDLER_LEAD_NS <= first->at)))
            return SIGTERM;
    return UNKNOWN;
}

/* Hydra ORs its ranks' statuses, so SIGABRT and the SIGKILL of the others read as SIGTERM. */
static bool mixes_statuses(const char *launcher)
{
    return launcher && (strcmp(launcher, "hydra") == 0 || strcmp(launcher, "intel") == 0);
}

/* Other launchers give a rank's death as a shell would. */
static void ask_launcher(struct job_ending *ending, const struct run *run)
{
    const int64_t signal = run->launcher_status - SHELL_SIGNAL_BASE;

    ending->failed |= run->launcher_status > 0;
    if (ending->cause == END_UNKNOWN && signal > 0 && signal <= SIGSYS && !mixes_statuses(run->launcher)) {
        ending->cause = END_SIGNAL;
        ending->signal = signal;
    }
}

/* A job in which no call has returned for long may be stuck, or in a long piece of work. */
static void judge_progress(struct job_ending *ending, const struct run *run)
{
    int64_t window_ns = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (p->progress_ns == UNKNOWN || p->end_ns == UNKNOWN)
            continue;
        int64_t quiet_ns = MAX(MAX(p->life_ns, p->end_ns) - p->progress_ns, 0);

        ending->quiet_ns = ending->quiet_ns == UNKNOWN ? quiet_ns : MIN(ending->quiet_ns, quiet_ns);
        window_ns = MAX(window_ns, process_window_ns(p));
    }
    if (run_is_hung(run))
        ending->progress = END_STALLED;
    else if (ending->quiet_ns != UNKNOWN && !ending->after_finalize
             && ending->quiet_ns < MIN(MAX(SHORT_PAUSE_NS, window_ns / 10), LONG_PAUSE_NS))
        ending->progress = END_PROGRESSING;
}

/* When a job ended, by the clock of one of its hosts. */
struct moment {
    int64_t earliest_at, latest_at;
};

/* With cgroup tracking Slurm kills the monitors with the job. It then ended before the next write was due. */
static struct moment moment_of_silence(const struct run *run)
{
    const struct node *last = run->nodes;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        last = node->written_at > last->written_at ? node : last;
    return (struct moment){ last->written_at, last->written_at + MAX(last->write_interval_ns, 0) };
}

/* Programs that catch SIGTERM end in their own ways, so only a crash is not put down to the limit. */
static void check_deadline(struct job_ending *ending, const struct run *run, const struct failure *first)
{
    const struct moment end =
        first->process ? (struct moment){ first->at, first->at } : moment_of_silence(run);
    const int64_t early_ns = first->fate == FATE_QUIT && !ending->from_outside ? 0 : DEADLINE_EARLY_NS;

    if (run->deadline_at == UNKNOWN || first->fate == FATE_CRASHED || (!first->process && ending->running))
        return;
    if (end.latest_at < run->deadline_at - early_ns) {
        ending->time_left_ns = run->deadline_at - end.latest_at;
    } else if (end.earliest_at < run->deadline_at + DEADLINE_LATE_NS) {
        ending->cause = END_TIME_LIMIT;
        ending->failed = true;
        ending->process = NULL;
        ending->status = UNKNOWN;
        judge_progress(ending, run);
    }
}

static void explain_failure(struct job_ending *ending, const struct run *run, const struct failure *first)
{
    const int64_t request = stop_request(run, first);

    if (request != UNKNOWN) {
        ending->cause = END_SIGNAL;
        ending->signal = request;
        ending->from_outside = ending->failed = true;
    } else if (first->process) {
        blame(ending, run, first);
    }
    ask_launcher(ending, run);

    struct job_ending full = *ending;
    const bool was_full = ending_find_full_node(&full, run);

    check_deadline(ending, run, first);
    if (was_full && (full.by_kernel || ending->cause != END_TIME_LIMIT))
        *ending = full;
}

struct job_ending job_ending_of(const struct run *run)
{
    struct job_ending ending = {
        .status = UNKNOWN, .signal = UNKNOWN, .time_left_ns = UNKNOWN, .quiet_ns = UNKNOWN
    };

    if (run->source != SOURCE_COLLECTOR)
        return ending;
    bool is_open = false; /* how some rank ended is not known */
    bool any_died = false;

    ending.after_finalize = true;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        ending.running |= p->alive || p->lingers;
        ending.cut_short |= process_is_cut_short(p);
        is_open |= process_is_cut_short(p) || process_fate_is_lost(p);
        any_died |= process_fate(p) != FATE_NONE;
        ending.after_finalize &= p->ending == ENDING_FINALIZED;
    }
    const struct failure first = any_died ? first_failure(run) : (struct failure){ .at = UNKNOWN };

    if (first.process || (is_open && run->launcher_status != 0))
        explain_failure(&ending, run, &first);
    else if (!ending.running && (run->launcher_status == 0 || (ending.after_finalize && !lacks_ranks(run))))
        ending.cause = END_FINISHED;
    return ending;
}
