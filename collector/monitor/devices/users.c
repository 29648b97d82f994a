/* Which rank is on which GPU. */
#include "collector/monitor/devices/survey.h"
#include "collector/monitor/node.h"
#include "collector/shared/procfs.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#define HOST_PID_NAMESPACE 0xEFFFFFFCU /* PROC_PID_INIT_INO in linux/proc_ns.h */
#define MPS_SERVER "nvidia-cuda-mps"   /* as far as the kernel keeps a name */
enum { MAX_GENERATIONS = 16 };

/* The drivers name a process by its pid on the host, but NVIDIA's newer ones by that in the asker's
 * namespace. */
static bool pids_are_ours;

static bool is_of_rank(const struct member *member, int64_t pid)
{
    for (size_t i = 0; i < member->family.count; i++)
        if (family_pid(&member->family, i) == pid)
            return true;
    return pid == member->pid;
}

/* A child may be on a GPU before its rank's watcher has found it. */
static bool descends_from_rank(int64_t pid)
{
    char stat[1024];

    for (int depth = 0; depth < MAX_GENERATIONS && read_process_file(pid, "stat", stat, sizeof stat);
         depth++) {
        pid = stat_number(stat, STAT_PARENT);
        for (const struct member *member = node_members(); member; member = member->next)
            if (member->pid == pid)
                return true;
    }
    return false;
}

/* A round's findings about processes. */
struct round {
    struct gpu_reading *readings;
    uint64_t asked, listed; /* listed are those whose lists leave out no rank */
    int64_t began_ns;
    bool is_rank[RUN_MAX_DEVICES][MAX_GPU_USERS];
    bool has_open_window; /* before that, a user may be a rank that has not joined yet */
};

static void take_users(struct round *round, struct member *member)
{
    struct holdings *holdings = &member->holdings;
    int64_t bytes = 0;

    round->has_open_window = round->has_open_window || member->stage >= STAGE_OPEN;
    for (size_t gpu = 0; gpu < survey.inventory->gpu_count; gpu++) {
        const struct gpu_reading *reading = &round->readings[gpu];
        int64_t bytes_here = 0;

        for (size_t i = 0; round->asked & BIT(gpu) && i < reading->user_count; i++) {
            if (!is_of_rank(member, reading->users[i].pid)
                || !(pids_are_ours || holdings_reach(holdings, survey.inventory) & BIT(gpu)))
                continue;
            round->is_rank[gpu][i] = pids_are_ours = true;
            if (member->row.ended)
                continue;
            holdings->used |= BIT(gpu);
            bytes_here +=
                within(reading->users[i].bytes, 0, RUN_MAX_AMOUNT / RUN_MAX_DEVICES / MAX_GPU_USERS);
        }
        holdings->peak_bytes_on[gpu] = within(bytes_here, holdings->peak_bytes_on[gpu], INT64_MAX);
        bytes += bytes_here;
    }
    holdings->peak_bytes = within(bytes, holdings->peak_bytes, INT64_MAX);
}

/* Notes other users, and returns whether a rank that the GPU's list lacks was not on it. */
static bool judge_list(const struct round *round, size_t gpu)
{
    const struct gpu_reading *reading = &round->readings[gpu];
    struct gpu *row = &survey.inventory->gpus[gpu].row;
    bool is_whole = reading->lists_users && (pids_are_ours || !reading->user_count), has_others = false;

    for (size_t i = 0; pids_are_ours && i < reading->user_count; i++) {
        const int64_t pid = within(reading->users[i].pid, 0, INT32_MAX);
        char name[32];

        if (round->is_rank[gpu][i] || (pid && kill((pid_t)pid, 0) < 0 && errno == ESRCH))
            continue;
        if (descends_from_rank(pid)) {
            is_whole = false;
            continue;
        }
        read_process_file(pid, "comm", name, sizeof name);
        const bool is_server = strncmp(name, MPS_SERVER, strlen(MPS_SERVER)) == 0;
        has_others = has_others || !is_server || !reading->lists_mps_clients;
        /* Without a name, as with hidepid, it may be a server. */
        is_whole = is_whole && (reading->lists_mps_clients || (name[0] && !is_server));
    }
    pthread_mutex_lock(&survey.lock);
    if (round->has_open_window && (has_others || is_whole) && row->other_users != 1)
        row->other_users = has_others;
    pthread_mutex_unlock(&survey.lock);
    return is_whole;
}

/* Only a rank that may open a GPU can read its id in AMD's driver. */
static void list_amd_users(struct round *round)
{
    struct kfd_node nodes[MAX_GPU_FILES] = { 0 };
    struct kfd_listing listings[MAX_GPU_FILES];
    size_t count = 0;

    for (struct member *member = node_members(); member; member = member->next) {
        pthread_mutex_lock(&member->lock);
        const struct gpu_view *view = member->holdings.view;
        for (size_t i = 0; view && i < view->kfd_count; i++)
            nodes[view->kfd_nodes[i].number % MAX_GPU_FILES] = view->kfd_nodes[i];
        pthread_mutex_unlock(&member->lock);
    }
    for (const struct kfd_node *node = nodes; node < nodes + MAX_GPU_FILES; node++) {
        const int64_t gpu = node->gpu_id ? inventory_find_kfd(survey.inventory, node) : UNKNOWN;

        if (gpu != UNKNOWN && round->asked & BIT(gpu))
            listings[count++] = (struct kfd_listing){ node->gpu_id, &round->readings[gpu] };
    }
    drm_list_users(listings, count);
}

/* Intel's driver has no list, but says of each descriptor what was run through it. Returns the GPUs it told
 * of. */
static uint64_t ask_descriptors(struct member *member)
{
    const struct inventory *inventory = survey.inventory;
    const uint64_t intel = inventory_gpus_of(inventory, GPU_INTEL);
    uint64_t used = 0, told = 0;

    pthread_mutex_lock(&member->lock);
    const struct holdings holdings = member->holdings;
    pthread_mutex_unlock(&member->lock);
    for (size_t gpu = 0; gpu < inventory->gpu_count; gpu++) {
        for (size_t i = 0; intel & BIT(gpu) && i < holdings.render_count; i++) {
            const struct render_descriptor *render = &holdings.renders[i];
            const int64_t was_used =
                render->file == inventory->gpus[gpu].file ? drm_was_used(render->pid, render->fd) : UNKNOWN;

            told |= was_used != UNKNOWN ? BIT(gpu) : 0;
            used |= was_used == 1 ? BIT(gpu) : 0;
        }
    }
    pthread_mutex_lock(&member->lock);
    member->holdings.used |= used;
    pthread_mutex_unlock(&member->lock);
    return told;
}

static void note_coverage(const struct round *round, struct member *member)
{
    struct holdings *holdings = &member->holdings;
    uint64_t told = round->listed | ask_descriptors(member);

    pthread_mutex_lock(&member->lock);
    pthread_mutex_lock(&survey.lock);
    if (!holdings->opened_kfd) /* one that only draws has no queue there */
        told &= ~inventory_gpus_of(survey.inventory, GPU_AMD);
    const uint64_t reached = holdings->view ? sight_of(survey.inventory, holdings->view).visible
                                                  & holdings_reach(holdings, survey.inventory)
                                            : 0;
    if (reached && !(reached & ~told) && !member->row.ended && !lifeline_is_cut(&member->block->rank_lives)) {
        const int64_t since_ns = holdings->listed_ns
                                     ? holdings->listed_ns
                                     : within(holdings->driverless_ns, member->started_ns, INT64_MAX);

        holdings->longest_gap_ns =
            within(clock_ns(CLOCK_MONOTONIC) - since_ns, holdings->longest_gap_ns, INT64_MAX);
        holdings->listed_ns = round->began_ns;
    }
    pthread_mutex_unlock(&survey.lock);
    pthread_mutex_unlock(&member->lock);
}

void users_match(struct gpu_reading *readings, uint64_t asked, int64_t began_ns)
{
    struct round round = { .readings = readings, .asked = asked, .began_ns = began_ns };
    struct stat space;

    if (stat("/proc/self/ns/pid", &space) == 0 && space.st_ino == HOST_PID_NAMESPACE)
        pids_are_ours = true;
    list_amd_users(&round);
    for (struct member *member = node_members(); member; member = member->next) {
        pthread_mutex_lock(&member->lock);
        take_users(&round, member);
        pthread_mutex_unlock(&member->lock);
    }
    for (size_t gpu = 0; gpu < survey.inventory->gpu_count; gpu++)
        round.listed |= asked & BIT(gpu) && judge_list(&round, gpu) ? BIT(gpu) : 0;
    for (struct member *member = node_members(); member; member = member->next)
        note_coverage(&round, member);
}
