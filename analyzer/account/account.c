#include "analyzer/account/account.h"

#include "analyzer/account/gpu_waits.h"
#include "analyzer/code/sites.h"
#include "analyzer/hangs/hang.h"
#include "analyzer/resources/resources.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define AS_KEY(name, ...) #name,
#define AS_WORDS(name, words, ...) words,
const char *const time_part_keys[] = { TIME_PARTS(AS_KEY) };
const char *const time_part_words[] = { TIME_PARTS(AS_WORDS) };

#define EACH_TIMED(p, run)                                                                             \
    for (const struct process *p = (run)->processes; p < (run)->processes + (run)->process_count; p++) \
        if (process_useful_ns(p) != UNKNOWN)

static double figure(int64_t value)
{
    return value == UNKNOWN ? NAN : (double)value;
}

struct rank_mpi_io account_mpi_io(const struct account *account, const struct run *run,
                                  const struct process *p)
{
    return account->rank_calls[p - run->processes].io;
}

/* The busiest rank comes last to a collective call, so its time there is the file's. */
static int64_t most_collective_io_ns(const struct account *account, const struct run *run)
{
    int64_t busiest_ns = UNKNOWN, most_ns = 0;

    EACH_TIMED(p, run)
    {
        const struct rank_mpi_io io = account_mpi_io(account, run, p);
        const int64_t busy_ns = process_useful_ns(p) + io.time_ns - io.collective_ns;

        if (io.collective_ns > 0 && busy_ns > busiest_ns) {
            busiest_ns = busy_ns;
            most_ns = io.collective_ns;
        }
    }
    return most_ns;
}

static int64_t mpi_io_ns(const struct account *account, struct rank_mpi_io io)
{
    return io.time_ns - MAX(io.collective_ns - account->most_collective_io_ns, 0);
}

static int64_t recording_ns(const struct process *p, int64_t files_ns)
{
    return MIN(MAX(p->recording_ns, 0), p->mpi_ns - files_ns);
}

int64_t account_io_ns(const struct account *account, const struct run *run, const struct process *p)
{
    const int64_t outside_ns = rank_time_of(p).io_ns;

    return outside_ns == UNKNOWN ? UNKNOWN : outside_ns + mpi_io_ns(account, account_mpi_io(account, run, p));
}

double account_part_ns(const struct account *account, enum time_part part)
{
    if (part == PART_gpu_wait && account->unsampled_gpu_ranks && account->part_ns[part] == 0)
        return NAN;
    return account->is_detailed || part == PART_imbalance || part == PART_communication
               ? account->part_ns[part]
               : NAN;
}

double account_unused_cores(const struct account *account, const struct resources *resources)
{
    if (!resources || !resources->requested || resources->ranks_missing)
        return 0;
    /* Threads and children that are not OpenMP's use cores too. */
    const double used = fmax(account->cores, ceil(resources->total.busy_cores - 0.1));

    return fmax(resources->total.grant.cores - used, 0) + resources->idle_cores;
}

/* Of one time over the ranks. */
struct spread {
    double sum, count;
    int64_t most;
    size_t most_process;
};

static void include(struct spread *spread, int64_t ns, size_t process)
{
    spread->sum += (double)ns;
    spread->count++;
    if (ns > spread->most) {
        spread->most = ns;
        spread->most_process = process;
    }
}

static int64_t unevenness_ns(const struct spread *spread)
{
    return spread->most - llround(spread->sum / spread->count);
}

struct spreads {
    struct spread useful, busy, recorded; /* the second includes MPI-IO, and the third our own cost too */
    struct spread io, without_io, blocked, without_blocked;
    int64_t longest_window_ns, longest_life_ns;
    int64_t communication_ns; /* of a rank's MPI time; the rest is waiting for other ranks */
};

static struct spreads spreads_of(const struct account *account, const struct run *run)
{
    struct spreads all = { 0 };

    EACH_TIMED(p, run)
    {
        const size_t index = (size_t)(p - run->processes);
        const struct rank_time time = rank_time_of(p);
        const int64_t useful_ns = process_useful_ns(p),
                      in_mpi_ns = mpi_io_ns(account, account_mpi_io(account, run, p));

        include(&all.useful, useful_ns, index);
        include(&all.busy, useful_ns + in_mpi_ns, index);
        include(&all.recorded, useful_ns + in_mpi_ns + recording_ns(p, in_mpi_ns), index);
        all.longest_window_ns = MAX(all.longest_window_ns, process_window_ns(p));
        all.longest_life_ns = MAX(all.longest_life_ns, MAX(p->life_ns, p->end_ns));
        if (time.compute_ns == UNKNOWN)
            continue;
        include(&all.io, time.io_ns + in_mpi_ns, index);
        include(&all.without_io, useful_ns - time.io_ns, index);
        const int64_t blocked_ns = time.blocked_ns - account_gpu_wait(account, index).asleep_ns;

        include(&all.blocked, blocked_ns, index);
        include(&all.without_blocked, useful_ns - blocked_ns, index);
    }
    return all;
}

static struct detour detour_of(const struct spread *detour, const struct spread *with,
                               const struct spread *without, const struct spread *useful)
{
    return (struct detour){ with->most - without->most,
                            MAX(unevenness_ns(useful) - unevenness_ns(without), 0), detour->most,
                            detour->most_process };
}

/* For how long all ranks had been in the calls that they never left. */
static int64_t standstill_ns(const struct run *run)
{
    int64_t shortest_ns = INT64_MAX;

    EACH_TIMED(p, run)
    {
        shortest_ns = MIN(shortest_ns, p->ending == ENDING_UNSEEN ? MAX(p->in_call_ns, 0) : 0);
    }
    return shortest_ns == INT64_MAX ? 0 : shortest_ns;
}

/* What even the busiest rank spent in MPI, unless the call sites show that some of that was waiting too.
 * However rough they are, the time of a hang is no communication. */
static int64_t communication_ns(const struct run *run, const struct spreads *all, const struct sites *sites)
{
    const int64_t busiest_ns = all->longest_window_ns - all->recorded.most;

    if (sites->transfer_ns == UNKNOWN)
        return MAX(busiest_ns - standstill_ns(run), 0);
    return sites->is_rough && !run_is_hung(run) ? busiest_ns : MIN(busiest_ns, sites->transfer_ns);
}

static void add_rank(struct account *account, const struct run *run, const struct balance *balance,
                     const struct spreads *all, const struct process *p)
{
    const struct rank_openmp *team = balance->openmp.used ? &balance->openmp.ranks[p - run->processes] : NULL;
    const double cores = team && team->threads > 1 ? (double)team->threads : 1;
    const struct rank_time time = rank_time_of(p);
    const struct gpu_wait gpu = account_gpu_wait(account, (size_t)(p - run->processes));
    const bool finalized = p->ending == ENDING_FINALIZED && balance->basis == BASIS_WHOLE_RUN;
    const int64_t files_ns = mpi_io_ns(account, account_mpi_io(account, run, p));
    const int64_t early_ns = finalized ? all->longest_window_ns - process_window_ns(p) : 0;
    const int64_t own_ns = recording_ns(p, files_ns), lost_ns = p->mpi_ns - files_ns - own_ns + early_ns;
    double ns[PART_COUNT] = { [PART_compute] = (double)process_useful_ns(p), [PART_io] = (double)files_ns };

    ns[PART_recording] = (double)own_ns;
    ns[PART_communication] = (double)MIN(lost_ns, all->communication_ns);
    ns[PART_imbalance] = (double)lost_ns - ns[PART_communication];
    if (account->is_detailed) {
        ns[PART_startup] = (double)time.startup_ns;
        ns[PART_compute] = (double)(time.compute_ns - gpu.spinning_ns);
        ns[PART_gpu_wait] = (double)(gpu.spinning_ns + gpu.asleep_ns);
        ns[PART_io] += (double)time.io_ns;
        ns[PART_blocked] = (double)(time.blocked_ns - gpu.asleep_ns);
        ns[PART_cpu_wait] = (double)time.cpu_wait_ns;
        ns[PART_after] =
            (double)MAX(finalized ? all->longest_life_ns - p->end_ns - early_ns : time.after_ns, 0);
    }
    if (account->is_detailed && cores > 1 && !balance->openmp.irregular && team->serial_ns != UNKNOWN
        && team->mean_work_ns != UNKNOWN && process_useful_ns(p) > 0) {
        /* The other parts hold up the whole team, and are taken to lie outside parallel regions first. */
        const double others_ns = (double)process_useful_ns(p) - ns[PART_compute];
        const double work_ns =
            fmax((double)team->serial_ns - others_ns, 0) / cores + (double)team->mean_work_ns;

        ns[PART_idle_threads] = fmax(ns[PART_compute] - work_ns, 0);
        ns[PART_compute] -= ns[PART_idle_threads];
    }
    account->cores += cores;
    for (enum time_part part = 0; part < PART_COUNT; part++)
        account->part_ns[part] += cores * ns[part];
}

static void add_parts(struct account *account, const struct run *run, const struct balance *balance,
                      const struct spreads *all)
{
    EACH_TIMED(p, run)
    add_rank(account, run, balance, all, p);
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        account->part_ns[part] = account->is_known ? account->part_ns[part] / account->cores : NAN;
        account->whole_ns += account->part_ns[part];
    }
}

static void add_traffic(struct file_traffic *traffic, double read_bytes, double written_bytes,
                        int64_t time_ns)
{
    traffic->read_bytes += read_bytes;
    traffic->written_bytes += written_bytes;
    traffic->longest_ns = MAX(traffic->longest_ns, time_ns);
    traffic->ranks += read_bytes + written_bytes > 0;
    traffic->bytes_per_s = traffic->longest_ns > 0 ? (traffic->read_bytes + traffic->written_bytes)
                                                         * (double)NS_PER_S / (double)traffic->longest_ns
                                                   : NAN;
}

static void add_files(struct account *account, const struct run *run)
{
    if (!account->is_known) {
        account->posix = account->mpi_io = (struct file_traffic){ NAN, NAN, UNKNOWN, NAN, 0 };
        account->kernel_written_bytes = NAN;
    }
    account->posix.longest_ns = UNKNOWN;
    EACH_TIMED(p, run)
    {
        const struct rank_mpi_io io = account_mpi_io(account, run, p);

        add_traffic(&account->posix, figure(p->file_read_bytes), figure(p->file_written_bytes),
                    MIN(p->file_ns, process_window_ns(p)));
        add_traffic(&account->mpi_io, io.read_bytes, io.written_bytes, mpi_io_ns(account, io));
        account->kernel_written_bytes += figure(p->written_bytes);
    }
}

/* With each rank's wait for its GPU, which lies behind it. */
static struct account *new_account(const struct run *run, const struct balance *balance)
{
    struct gpu_time *times = gpu_times_compute(run);
    const size_t waits = times ? run->process_count : 0;
    struct account *account = must_calloc(1, sizeof *account + waits * sizeof(struct gpu_wait));

    account->rank_calls = balance->rank_calls;
    if (times) {
        account->gpu_waits = (struct gpu_wait *)(account + 1);
        account_add_gpu_waits(account, run, times);
    }
    free(times);
    return account;
}

struct account *account_compute(const struct run *run, const struct balance *balance,
                                const struct sites *sites)
{
    struct account *account = new_account(run, balance);

    account->most_collective_io_ns = most_collective_io_ns(account, run);
    struct spreads all = spreads_of(account, run);

    all.communication_ns = communication_ns(run, &all, sites);
    account->is_known = all.longest_window_ns > 0;
    account->is_detailed = account->is_known && all.io.count == all.useful.count;
    account->mpi_io_saving_ns = all.busy.most - all.useful.most;
    account->recording_saving_ns = all.recorded.most - all.busy.most;
    account->io = account->blocked = (struct detour){ UNKNOWN, 0, UNKNOWN, 0 };
    if (account->is_detailed) {
        account->io = detour_of(&all.io, &all.busy, &all.without_io, &all.useful);
        account->blocked = detour_of(&all.blocked, &all.useful, &all.without_blocked, &all.useful);
    } else if (account->is_known) {
        account->io.saving_ns = account->mpi_io_saving_ns;
    }
    add_parts(account, run, balance, &all);
    add_files(account, run);
    return account;
}
