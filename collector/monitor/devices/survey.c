#include "collector/monitor/devices/survey.h"

#include "collector/monitor/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A round comes after this share of the time so far. NVIDIA's utilization covers up to the last second.
 * Counters lose nothing between rounds, and every job pays for theirs. */
enum { GPU_ROUND_SHARE = 16, COUNTER_ROUND_SHARE = 4, STACK_BYTES = 1024 * 1024 };
#define SHORTEST_ROUND_NS (100 * NS_PER_MS)
#define LONGEST_GPU_ROUND_NS NS_PER_S
#define LONGEST_COUNTER_ROUND_NS (10 * NS_PER_S)

/* Opening a GPU that nothing else holds takes seconds, and so does closing it. A shorter job is spared that.
 */
#define UNUSED_GPU_WAIT_NS NS_PER_S

struct survey survey = { .lock = PTHREAD_MUTEX_INITIALIZER };

static int64_t started_ns;
static uint32_t hurries;

static void start_thread(void *(*routine)(void *))
{
    pthread_attr_t attributes;
    pthread_t id;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_create(&id, &attributes, routine, NULL); /* without it, the devices stay unknown */
    pthread_attr_destroy(&attributes);
}

/* Returns false once the ranks are gone. Ranks that finalize together get a round or two, not one each. */
static bool await_round(uint32_t *heeded, int64_t share, int64_t longest_ns)
{
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    futex_wait(&hurries, *heeded,
               now_ns + within((now_ns - started_ns) / share, SHORTEST_ROUND_NS, longest_ns));
    *heeded = LOAD(hurries);
    return !LOAD(survey.stopped_ns);
}

struct job_gpus survey_job(void)
{
    struct job_gpus job = { 0 };
    uint64_t visible = 0;
    bool is_all_known = true;

    for (struct member *member = node_members(); member; member = member->next) {
        const struct holdings *holdings = &member->holdings;

        pthread_mutex_lock(&member->lock);
        pthread_mutex_lock(&survey.lock);
        if (holdings->view && !LOAD(member->withdrawn)) {
            const struct sight sight = sight_of(survey.inventory, holdings->view);

            sight_number_gpus(survey.inventory, holdings->view);
            grant_add(&job.grant, survey.inventory, holdings->view);
            visible |= sight.visible;
            is_all_known = is_all_known && sight.is_known;
            job.allowed |= sight.allowed;
            job.reached |= sight.allowed & holdings_reach(holdings, survey.inventory);
        }
        pthread_mutex_unlock(&survey.lock);
        pthread_mutex_unlock(&member->lock);
    }
    if (is_all_known)
        grant_by_count(&job.grant, job.allowed, visible, LOAD(survey.scheduler_gpus));
    job.reached &= visible | job.grant.granted | ~job.grant.decided;
    return job;
}

static void keep_reading(struct gpu_device *gpu, const struct gpu_reading *reading)
{
    const int64_t now_ns = reading->taken_ns, percent = if_within(reading->busy_percent, 100);

    gpu->was_read = true;
    total_integrate(&gpu->busy, percent == UNKNOWN ? UNKNOWN : percent * (NS_PER_S / 100), now_ns);
    total_count(&gpu->counted_mj, reading->energy_mj, 0, now_ns);
    total_integrate(&gpu->summed_mj, reading->power_mw, now_ns);
    if (reading->memory_bytes != UNKNOWN)
        gpu->row.memory_bytes = reading->memory_bytes;
    if (reading->used_bytes > gpu->row.peak_memory_bytes)
        gpu->row.peak_memory_bytes = reading->used_bytes;
    if (reading->partitioned != UNKNOWN)
        gpu->row.partitioned = reading->partitioned;
    if (reading->uuid[0]) {
        memcpy(gpu->uuid, reading->uuid, sizeof gpu->uuid);
        memcpy(gpu->instances, reading->instances, sizeof gpu->instances);
    }
    if (!gpu->reason[0])
        memcpy(gpu->reason, reading->reason, sizeof gpu->reason);
}

static void read_gpu(size_t position, struct gpu_reading *reading)
{
    struct gpu_device *gpu = &survey.inventory->gpus[position];

    if (!LOAD(survey.stopped_ns))
        STORE(survey.asked_ns, clock_ns(CLOCK_MONOTONIC));
    (gpu->row.vendor == GPU_NVIDIA ? nvml_ask : drm_read)(gpu, reading);
    pthread_mutex_lock(&survey.lock);
    if (!survey.stopped_ns) { /* or else the question was cut off */
        STORE(survey.asked_ns, 0);
        keep_reading(gpu, reading);
    }
    pthread_mutex_unlock(&survey.lock);
}

/* Only the job's own GPUs are asked: those that it was granted, and those that a rank may be using. */
static void *watch_gpus(void *unused)
{
    struct gpu_reading *readings = calloc(survey.inventory->gpu_count, sizeof *readings);
    uint32_t heeded = 0;

    do {
        const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
        const struct job_gpus job = survey_job();
        const bool is_due = job.reached || now_ns - started_ns >= UNUSED_GPU_WAIT_NS;
        const uint64_t asked = readings && is_due ? job.reached | (job.grant.granted & job.allowed) : 0;

        for (size_t i = 0; i < survey.inventory->gpu_count; i++)
            if (asked & BIT(i))
                read_gpu(i, &readings[i]);
        if (asked && !LOAD(survey.stopped_ns))
            users_match(readings, asked, now_ns);
    } while (await_round(&heeded, GPU_ROUND_SHARE, LONGEST_GPU_ROUND_NS));
    free(readings);
    return unused;
}

static void read_counters(struct inventory *inventory, struct energy *energy)
{
    for (struct nic_device *nic = inventory->nics; nic < inventory->nics + inventory->nic_count; nic++) {
        const struct nic_reading reading = counters_read_nic(nic);
        const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

        pthread_mutex_lock(&survey.lock);
        total_count(&nic->sent, reading.sent_bytes, 0, now_ns);
        total_count(&nic->received, reading.received_bytes, 0, now_ns);
        nic->row.up = reading.up > nic->row.up ? reading.up : nic->row.up;
        pthread_mutex_unlock(&survey.lock);
    }
    counters_read_energy(energy, clock_ns(CLOCK_MONOTONIC));
    pthread_mutex_lock(&survey.lock);
    survey.energy = *energy;
    pthread_mutex_unlock(&survey.lock);
}

static void *watch_node(void *unused)
{
    struct inventory *inventory = inventory_read();
    struct energy energy = { 0 };
    uint32_t heeded = 0;

    if (!inventory)
        return unused;
    RELEASE(survey.inventory, inventory);
    if (inventory->gpu_count)
        start_thread(watch_gpus);
    do
        read_counters(inventory, &energy);
    while (await_round(&heeded, COUNTER_ROUND_SHARE, LONGEST_COUNTER_ROUND_NS));
    return unused;
}

static void start(void)
{
    started_ns = clock_ns(CLOCK_MONOTONIC);
    start_thread(watch_node);
}

void survey_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start);
}

void devices_hurry(void)
{
    __atomic_add_fetch(&hurries, 1, __ATOMIC_RELAXED);
    futex_wake(&hurries);
}

void devices_stop(void)
{
    pthread_mutex_lock(&survey.lock);
    STORE(survey.stopped_ns, clock_ns(CLOCK_MONOTONIC));
    pthread_mutex_unlock(&survey.lock);
    nvml_hang_up();
}
