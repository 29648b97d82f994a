/* What is known of the devices, as a run's rows. */
#include "collector/monitor/devices/survey.h"
#include "collector/monitor/member.h"
#include "collector/monitor/rows/describe.h"

#define OVERDUE_NS (2 * NS_PER_S)

/* Ranks often leave a bare context on the first GPU, beside their work on another. */
enum { MAIN_GPU_RATIO = 2 };

static const char *unread_reason(const struct job_gpus *job, const struct gpu_device *gpu, uint64_t bit)
{
    if (job->grant.decided & bit && !(job->grant.granted & bit))
        return "it is not the job's";
    if (!(job->allowed & bit))
        return job->grant.granted & bit ? "no rank may open it"
               : gpu->file == UNKNOWN   ? "no driver for it was found"
                                        : "its device file was not found";
    if (LOAD(survey.asked_ns))
        return "its driver had not answered yet";
    return (job->reached | job->grant.granted) & bit ? "the job was too short" : "no rank opened its driver";
}

static const char *reason_for(const struct job_gpus *job, const struct gpu_device *gpu, uint64_t bit)
{
    const int64_t asked_ns = LOAD(survey.asked_ns);

    if (!gpu->was_read)
        return unread_reason(job, gpu, bit);
    if (asked_ns
        && (survey.stopped_ns ? survey.stopped_ns : clock_ns(CLOCK_MONOTONIC)) - asked_ns > OVERDUE_NS)
        return "its driver stopped answering";
    return gpu->reason[0] ? gpu->reason : gpu->busy.ns ? NULL : "the job was too short";
}

static struct gpu describe_gpu(struct run *run, const struct job_gpus *job, size_t position)
{
    const struct gpu_device *gpu = &survey.inventory->gpus[position];
    const struct total *energy = gpu->counted_mj.ns ? &gpu->counted_mj : &gpu->summed_mj;
    const uint64_t bit = BIT(position);
    struct gpu row = gpu->row;

    row.granted = job->grant.decided & bit ? (job->grant.granted & bit) != 0 : UNKNOWN;
    row.watched_ns = total_ns(&gpu->busy);
    row.busy_ns = total_sum(&gpu->busy);
    row.energy_ns = total_ns(energy);
    row.energy_mj = total_sum(energy);
    row.unmeasured = run_text(run, reason_for(job, gpu, bit));
    return row;
}

bool devices_describe_node(struct run *run)
{
    const struct inventory *inventory = ACQUIRE(survey.inventory);
    struct node *node = run->nodes;

    STORE(survey.scheduler_gpus, node->scheduler_gpus);
    if (!inventory)
        return true;
    const struct job_gpus job = survey_job();
    node->gpu_count = inventory->gpu_count;
    node->nic_count = inventory->nic_count;
    node->gpus = run_alloc(run, node->gpu_count, sizeof *node->gpus);
    node->nics = run_alloc(run, node->nic_count, sizeof *node->nics);
    if (!node->gpus || !node->nics)
        return false;
    pthread_mutex_lock(&survey.lock);
    for (size_t i = 0; i < node->gpu_count; i++)
        node->gpus[i] = describe_gpu(run, &job, i);
    for (size_t i = 0; i < node->nic_count; i++) {
        node->nics[i] = inventory->nics[i].row;
        node->nics[i].sent_bytes = total_sum(&inventory->nics[i].sent);
        node->nics[i].received_bytes = total_sum(&inventory->nics[i].received);
    }
    counters_describe_energy(&survey.energy, node);
    pthread_mutex_unlock(&survey.lock);
    return true;
}

/* NULL, which reads as unknown, when memory runs out. */
static const char *list_of(struct run *run, uint64_t positions)
{
    char text[RUN_MAX_DEVICES * 3 + 1] = "";
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    const bool is_listed = set && hwloc_bitmap_from_ulong(set, positions) == 0
                           && hwloc_bitmap_list_snprintf(text, sizeof text, set) >= 0;

    hwloc_bitmap_free(set);
    return is_listed ? run_text(run, text) : NULL;
}

static int64_t main_gpu(const struct holdings *holdings)
{
    for (int gpu = 0; gpu < RUN_MAX_DEVICES; gpu++) {
        bool leads = holdings->used & BIT(gpu);

        for (int other = 0; leads && other < RUN_MAX_DEVICES; other++)
            leads = other == gpu || !(holdings->used & BIT(other))
                    || holdings->peak_bytes_on[gpu] > MAIN_GPU_RATIO * holdings->peak_bytes_on[other];
        if (leads)
            return gpu;
    }
    return UNKNOWN;
}

/* Only if the looks lasted to the end, and left no gap in which a context could have come and gone. */
static bool used_none(const struct member *member, struct sight sight)
{
    const struct holdings *holdings = &member->holdings;
    const bool has_opened = holdings_reach(holdings, survey.inventory) & sight.visible;
    const int64_t looked_ns = has_opened ? holdings->listed_ns : holdings->scanned_ns;

    if (!sight.allowed)
        return sight.is_known;
    return member->stage >= STAGE_OPEN && looked_ns && !is_stale(member, looked_ns)
           && holdings->longest_gap_ns
                  <= OVERDUE_NS + (member_window_end(member).ns - member->opened.at.ns) / 8;
}

static void describe_gpus(struct run *run, struct process *p, const struct member *member)
{
    const struct holdings *holdings = &member->holdings;
    const struct sight sight = sight_of(survey.inventory, holdings->view);

    /* Use beyond them shows that the runtime read the variables at another time, or numbers otherwise. */
    if (sight.is_known && !(holdings->used & ~sight.visible))
        p->visible_gpus = list_of(run, sight.visible);
    p->gpu_selector = sight.selector;
    if (holdings->used || used_none(member, sight))
        p->used_gpus = list_of(run, holdings->used);
    p->main_gpu = main_gpu(holdings);
    p->gpu_memory_bytes = holdings->peak_bytes ? holdings->peak_bytes : UNKNOWN;
}

void devices_describe_process(struct run *run, struct process *p, const struct member *member)
{
    const struct inventory *inventory = ACQUIRE(survey.inventory);
    const struct holdings *holdings = &member->holdings;
    uint64_t nics = 0;

    if (!inventory || !holdings->view)
        return;
    pthread_mutex_lock(&survey.lock);
    if (run->nodes->gpu_count)
        describe_gpus(run, p, member);
    pthread_mutex_unlock(&survey.lock);
    for (size_t i = 0; i < run->nodes->nic_count; i++) {
        const struct nic_device *nic = &inventory->nics[i];
        const uint64_t opened =
            nic->row.kind == NIC_SLINGSHOT ? holdings->opened_cxi : holdings->opened_verbs;

        nics |= nic->file != UNKNOWN && opened & BIT(nic->file) ? BIT(i) : 0;
    }
    p->used_nics = nics ? list_of(run, nics) : NULL;
}
