/* The part of the account in which ranks waited for their GPUs. */
#include "analyzer/account/gpu_waits.h"

#include "base/memory.h"
#include "base/units.h"

#include <sys/param.h>

static struct gpu_wait wait_of(const struct process *p, const struct gpu_time *gpu)
{
    const struct rank_time time = rank_time_of(p);

    return (struct gpu_wait){ .spinning_ns = MAX(MIN(gpu->driver_ns, time.compute_ns), 0),
                              .asleep_ns = MAX(MIN(gpu->asleep_ns, time.blocked_ns), 0),
                              .is_unsampled = gpu->driver_ns == UNKNOWN };
}

void account_add_gpu_waits(struct account *account, const struct run *run, const struct gpu_time *times)
{
    double waiting_ns = 0, useful_ns = 0;

    for (size_t i = 0; i < run->process_count; i++) {
        const struct gpu_wait wait = wait_of(&run->processes[i], &times[i]);

        account->gpu_waits[i] = wait;
        account->gpu_ranks += times[i].uses_gpu;
        account->unsampled_gpu_ranks += wait.is_unsampled;
        waiting_ns += (double)(wait.spinning_ns + wait.asleep_ns);
        useful_ns += (double)MAX(process_useful_ns(&run->processes[i]), 0);
    }
    account->waits_on_gpus = run_waits_on_gpus(run);
    account->gpu_wait_share = useful_ns > 0 ? waiting_ns / useful_ns : 0;
}

struct gpu_wait account_gpu_wait(const struct account *account, size_t process)
{
    return account->gpu_ranks ? account->gpu_waits[process] : (struct gpu_wait){ 0 };
}

#define SMALLEST_SHOWN_SHARE 0.005 /* less would read as "at least 0%" */

char *account_gpu_caveat(const struct account *account)
{
    if (!account->gpu_ranks)
        return NULL;
    if (account->unsampled_gpu_ranks)
        return must_format("Useful time includes waiting for a GPU, which cannot be told from computing "
                           "without samples.");
    if (account->gpu_wait_share < SMALLEST_SHOWN_SHARE && !account->waits_on_gpus)
        return must_format("No waiting for a GPU was seen, though useful time may include some.");
    return must_format("At least %s of the useful time is waiting for a GPU.%s",
                       as_percent(account->gpu_wait_share).text,
                       account->waits_on_gpus ? " That includes waiting for other ranks in NCCL or its like, "
                                                "so the efficiencies may read too high."
                                              : "");
}
