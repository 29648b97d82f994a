/* Rules for time that was neither computing nor communication. */
#include "analyzer/findings/rules/rank_times.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define IO_SHARE 0.2
#define BLOCKED_SHARE 0.2
#define TAKES_PART 0.25   /* of the time of the rank that has most */
#define SLEEPS_SHARE 0.8  /* of the blocked time, to call it sleep */
#define ONLY_SLEEPS 0.1   /* computing, of the time asleep */
#define BUSY_CHILDREN 0.2 /* their CPU time, of the blocked time */

#define OUTSIDE_SHARE 0.2
#define SHORTEST_OUTSIDE_NS (2 * NS_PER_S)
#define USUAL_LAUNCH_NS (10 * NS_PER_S) /* what MPI_Init and MPI_Finalize may take by themselves */

static int64_t io_of(const struct rule_context *context, const struct process *p)
{
    return context->account->is_detailed ? account_io_ns(context->account, context->run, p)
                                         : account_mpi_io(context->account, context->run, p).time_ns;
}

static int64_t blocked_of(const struct rule_context *context, const struct process *p)
{
    return rank_time_of(p).blocked_ns
           - account_gpu_wait(context->account, (size_t)(p - context->run->processes)).asleep_ns;
}

struct takers {
    size_t count;
    bool are_all;
    const char *phrase; /* "rank 0", "ranks 0-3", "every rank" */
    int64_t most_ns;
};

static struct takers takers_of(struct rule_context *context,
                               int64_t (*time_of)(const struct rule_context *, const struct process *))
{
    const struct run *run = context->run;
    size_t *processes = must_calloc(run->process_count, sizeof *processes);
    struct takers takers = { 0 };

    for (size_t i = 0; i < run->process_count; i++) {
        const int64_t ns = time_of(context, &run->processes[i]);

        takers.most_ns = MAX(takers.most_ns, ns);
    }
    for (size_t i = 0; i < run->process_count; i++)
        if ((double)time_of(context, &run->processes[i]) >= TAKES_PART * (double)takers.most_ns)
            processes[takers.count++] = i;
    takers.are_all = takers.count == run->process_count;
    takers.phrase = takers.are_all && takers.count > 1
                        ? "every rank"
                        : ranks_phrase(context, takers.count,
                                       ranklist_of_processes(run, processes, takers.count, RANKLIST_SHORT));
    free(processes);
    return takers;
}

/* The account covers whole windows, which in an unfinished run can be longer than what is judged. */
static double share_of_window(const struct rule_context *context, int64_t ns)
{
    int64_t longest_ns = 1;

    for (size_t i = 0; i < context->run->process_count; i++)
        longest_ns = MAX(longest_ns, process_window_ns(&context->run->processes[i]));
    return (double)ns / (double)longest_ns;
}

static void say_traffic(struct finding *finding, const struct file_traffic *traffic, const char *way)
{
    const double written = traffic->written_bytes, read = traffic->read_bytes;

    if (!(written + read > 0))
        return;
    const struct label moved = read < written / 100   ? as_label("wrote %s", as_bytes(written).text)
                               : written < read / 100 ? as_label("read %s", as_bytes(read).text)
                                                      : as_label("wrote %s and read %s",
                                                                 as_bytes(written).text, as_bytes(read).text);

    finding_say(finding, "The job %s through %s, at %s/s.", moved.text, way,
                as_bytes(traffic->bytes_per_s).text);
}

void rule_io_bound(struct rule_context *context)
{
    const struct account *account = context->account;
    const double cost = share_of_window(context, account->io.saving_ns);

    if (cost < IO_SHARE)
        return;
    struct finding *finding = finding_add(context, cost);
    const struct takers takers = takers_of(context, io_of);
    const bool through_mpi = account->mpi_io.longest_ns > account->posix.longest_ns;
    const struct file_traffic *main_way = through_mpi ? &account->mpi_io : &account->posix;
    const bool reads = main_way->read_bytes > main_way->written_bytes;
    const bool few = takers.count <= context->run->process_count / 2;

    if (few)
        finding_lead(finding, "The job waits while %s %s%s files", takers.phrase, reads ? "read" : "write",
                     takers.count == 1 ? "s" : "");
    else
        finding_lead(finding, "The job is held up by %s files", reads ? "reading" : "writing");
    finding_say(finding, "File I/O took %s%s on %s.", takers.count > 1 ? "up to " : "",
                as_duration(takers.most_ns).text, takers.phrase);
    say_traffic(finding, main_way, through_mpi ? "MPI-IO" : "POSIX calls and stdio");
    if (context->balance->contended)
        finding_say(finding, "Ranks also waited for a CPU, which makes these calls take longer.");
    if (reads)
        finding_advise(finding, "Read less, in larger pieces and in a binary format.");
    else
        finding_advise(finding, "Write less or less often, in larger pieces and in a binary format, and sync "
                                "only what must survive a crash.");
    if (few)
        finding_advise(finding, "Let every rank do its part, as with MPI-IO or parallel HDF5, or overlap the "
                                "I/O with work.");
    else if (through_mpi)
        finding_advise(finding,
                       "Check the file's striping, and that the large transfers are collective calls.");
    finding_advise(finding, "A scratch file system or a local disk may be faster.");
}

/* CUDA can be told to sleep while it waits for a GPU, and HIP does so unasked. */
static bool may_wait_for_gpu(const struct rule_context *context, const struct process *p)
{
    const struct run *run = context->run;
    const struct device_totals *devices = &context->resources->devices;

    /* Where the GPUs' busy time is known, the account has already given them their part. */
    if (run->nodes[p->node].gpu_count)
        return context->resources->uses_gpus && (isnan(devices->mean_busy) || devices->most_ranks == UNKNOWN);
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
        if (t->name && strncmp(t->name, "cuda", strlen("cuda")) == 0)
            return true;
    return run_setting(run, "CUDA_VISIBLE_DEVICES") || run_setting(run, "ROCR_VISIBLE_DEVICES")
           || run_setting(run, "HIP_VISIBLE_DEVICES") || run_setting(run, "ZE_AFFINITY_MASK");
}

void rule_blocked_outside_mpi(struct rule_context *context)
{
    const struct detour *blocked = &context->account->blocked;
    const double cost = share_of_window(context, blocked->saving_ns);

    if (cost < BLOCKED_SHARE)
        return;
    struct finding *finding = finding_add(context, cost);
    const struct process *p = &context->run->processes[blocked->most];
    const struct takers takers = takers_of(context, blocked_of);
    const bool sleeps = (double)p->sleep_ns >= SLEEPS_SHARE * (double)blocked->most_ns;

    finding_lead(finding, "The job stands still while %s %s", takers.phrase,
                 takers.are_all || takers.count == 1 ? sleeps ? "sleeps" : "is blocked outside MPI"
                 : sleeps                            ? "sleep"
                                                     : "are blocked outside MPI");
    finding_say(finding, "For %s%s on %s, no thread computed, called MPI, or read or wrote a file.",
                takers.count > 1 ? "up to " : "", as_duration(takers.most_ns).text, takers.phrase);
    if (sleeps) {
        finding_say(finding, "The program itself asked to sleep.");
        finding_advise(finding, "If the sleeps wait for something, wait for that itself, or shorten them.");
        /* A program that does nothing else is meant to sleep: a test, or a stand-in for work. */
        if ((double)rank_time_of(p).compute_ns < ONLY_SLEEPS * (double)p->sleep_ns)
            finding->severity = SEVERITY_NOTE;
    } else if ((double)p->child_cpu_ns >= BUSY_CHILDREN * (double)blocked->most_ns) {
        /* What the children waited for is not recorded, and a busy machine is enough to explain it. */
        finding_say(
            finding,
            "Child processes computed for %s, and may have spent the rest waiting for a CPU or a file.",
            as_duration(p->child_cpu_ns).text);
        finding_advise(finding, "Check that they have CPUs of their own.");
        finding->severity = SEVERITY_NOTE;
    } else if (may_wait_for_gpu(context, p)) {
        finding_say(finding, "The job has GPUs, and may have been waiting for them.");
        finding_advise(finding, "If so, nothing needs to change.");
        finding->severity = SEVERITY_NOTE;
    } else {
        finding_advise(
            finding, "Look for waits on a child process, a pipe, a socket, a lock or a GPU, for much output "
                     "to stdout, and for swapping or mapped files. `strace -T -p PID` shows the call.");
    }
}

/* The share is of the ranks' lives, of which the run's window is only a part. */
static struct finding *add_outside_window(struct rule_context *context, double ns)
{
    const double share = ns / context->account->whole_ns;

    if (!context->account->is_detailed || context->run->state != RUN_FINISHED || ns < SHORTEST_OUTSIDE_NS
        || share < OUTSIDE_SHARE)
        return NULL;
    struct finding *finding = finding_add(context, share);

    finding->cost_s = ns / (double)NS_PER_S;
    finding->cost_core_hours = share * context->resources->granted_core_hours;
    return finding;
}

void rule_slow_start(struct rule_context *context)
{
    const double startup_ns = context->account->part_ns[PART_startup];
    const struct process *last = context->run->processes;

    for (const struct process *p = last; p < context->run->processes + context->run->process_count; p++)
        last = p->init_begin_ns > last->init_begin_ns ? p : last;
    const bool before_init = (double)last->init_begin_ns >= startup_ns / 2;
    struct finding *finding =
        (before_init ? last->init_begin_ns >= SHORTEST_OUTSIDE_NS : startup_ns >= USUAL_LAUNCH_NS)
            ? add_outside_window(context, startup_ns)
            : NULL;

    if (!finding)
        return;
    finding_lead(finding, before_init ? "The ranks take long to reach MPI_Init" : "MPI_Init takes long");
    finding_say(finding, "Start-up took %s of the job's %s, and the efficiencies leave it out.",
                as_duration(llround(startup_ns)).text, as_duration(llround(context->account->whole_ns)).text);
    if (before_init) {
        finding_say(finding, "The last to call MPI_Init was %s, after %s.", as_process(last).text,
                    as_duration(last->init_begin_ns).text);
        finding_advise(finding, "Do set-up once, before the job, or share it among the ranks after MPI_Init. "
                                "Libraries and Python modules load faster from a local disk or a container.");
    } else {
        finding_advise(finding, "Do more work per launch. If it is this slow every time, ask the site about "
                                "the launcher and the network's set-up.");
    }
}

void rule_slow_finish(struct rule_context *context)
{
    const double after_ns = context->account->part_ns[PART_after];
    const struct process *last = context->run->processes;
    double busy_ns = 0;

    for (const struct process *p = last; p < context->run->processes + context->run->process_count; p++) {
        last = p->life_ns > last->life_ns ? p : last;
        busy_ns += (double)MAX(rank_time_of(p).after_ns, 0) / (double)context->run->process_count;
    }
    /* Where all ranks take equally long, that may be MPI_Finalize itself. */
    const bool few = busy_ns < 0.75 * after_ns;
    const bool worked = last->cpu_ns != UNKNOWN
                        && (double)(last->life_cpu_ns - last->cpu_ns - last->init_end_ns) > after_ns / 2;
    struct finding *finding =
        few || worked || after_ns >= USUAL_LAUNCH_NS ? add_outside_window(context, after_ns) : NULL;

    if (!finding)
        return;
    if (few)
        finding_lead(finding, "The job holds its CPUs while %s goes on after MPI_Finalize",
                     as_process(last).text);
    else
        finding_lead(finding, "The ranks take long to end after they call MPI_Finalize");
    finding_say(finding, "That took %s of the job's %s, and the efficiencies leave it out.",
                as_duration(llround(after_ns)).text, as_duration(llround(context->account->whole_ns)).text);
    finding_advise(finding,
                   "Share the last steps among the ranks, or run them as a smaller job of their own.");
}

void rule_unseen_calls(struct rule_context *context)
{
    const struct process *p = context->run->processes, *end = p + context->run->process_count;

    while (p < end && !p->unseen_call)
        p++;
    if (p == end)
        return;
    struct finding *finding = finding_add(context, NAN);

    finding->severity = SEVERITY_WARNING;
    finding_lead(finding, "Some MPI calls went unseen, so the efficiencies cannot be trusted");
    finding_say(
        finding,
        "The program looked %s up in a dlopen handle on %s. Calls made that way go past the collector, "
        "and their time counts as computing.",
        p->unseen_call, as_process(p).text);
    finding_advise(finding, "Load MPI with RTLD_GLOBAL, and look its calls up with RTLD_DEFAULT: "
                            "`ctypes.CDLL(None)` in Python, or a `ccall` that names no library in Julia.");
}
