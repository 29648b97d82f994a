#include "collector/monitor/host/slurm.h"

#include "collector/monitor/host/scheduler_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (INT64_C(1) << 20)

/* Steps through one "prefix[1-3,7]suffix", counting in `index`. True if it holds `host`. */
static bool find_in_range(const char *entry, const char *open, const char *end, const char *host,
                          int64_t *index)
{
    const char *close = memchr(open, ']', (size_t)(end - open));
    char *at = (char *)open, name[256];

    while (close && at < close) {
        const char *digits = at + 1;
        long first = strtol(digits, &at, 10);
        int width = (int)(at - digits);
        long last = *at == '-' ? strtol(at + 1, &at, 10) : first;

        for (long number = first; number <= last && number - first < RUN_MAX_RANKS; number++, ++*index) {
            snprintf(name, sizeof name, "%.*s%0*ld%.*s", (int)(open - entry), entry, width, number,
                     (int)(end - close - 1), close + 1);
            if (strcmp(name, host) == 0)
                return true;
        }
    }
    return false;
}

/* The position of `host` in a list such as "head,node[01-04,09]", or UNKNOWN. */
static int64_t position_in(const char *list, const char *host)
{
    int64_t index = 0;

    for (const char *entry = list, *end; host && entry && *entry; entry = *end ? end + 1 : end) {
        const char *open = entry + strcspn(entry, ",[");

        end = *open == '[' ? open + strcspn(open, "]") : open;
        end += strcspn(end, ",");
        if (*open == '[' ? find_in_range(entry, open, end, host, &index)
                         : strlen(host) == (size_t)(end - entry) && strncmp(entry, host, strlen(host)) == 0)
            return index;
        index += *open != '[';
    }
    return UNKNOWN;
}

/* From a list such as "72(x2),36". Equal nodes need no position. */
static int64_t cpus_at(const char *list, int64_t position)
{
    char *at = (char *)list;

    if (!strchr(list, ','))
        return positive_count(list, NULL);
    while (position != UNKNOWN && at) {
        int64_t cpus = positive_count(at, &at),
                nodes = strncmp(at, "(x", 2) == 0 ? positive_count(at + 2, &at) : 1;

        if (position < nodes || nodes == UNKNOWN)
            return cpus;
        position -= nodes;
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    return UNKNOWN;
}

/* A request such as "4" or "a100:4". */
static int64_t gpus_in(const char *variable)
{
    const char *request = getenv(variable), *count = request ? strrchr(request, ':') : NULL;

    return positive_count(count ? count + 1 : request, NULL);
}

/* A step may have only some of the job's. Only a step and the batch script are told their number. */
static int64_t gpus_here(void)
{
    const int64_t per_node = gpus_in("SLURM_GPUS_PER_NODE"), on_node = gpus_in("SLURM_GPUS_ON_NODE");
    const int64_t all = gpus_in("SLURM_GPUS"), nodes = slurm_node_count();

    if (per_node != UNKNOWN || on_node != UNKNOWN)
        return per_node > on_node ? per_node : on_node;
    return all != UNKNOWN && nodes != UNKNOWN ? (all + nodes - 1) / nodes : UNKNOWN;
}

void slurm_describe(struct node *node, const char *host)
{
    /* SLURM_CPUS_ON_NODE will not do: under mpirun it is the daemon's step, or a copy from the first node. */
    const char *cpus = getenv("SLURM_JOB_CPUS_PER_NODE"), *nodes = getenv("SLURM_JOB_NODELIST");
    char short_name[256];

    snprintf(short_name, sizeof short_name, "%.*s", (int)strcspn(host, "."), host);
    int64_t position = position_in(nodes, host);
    if (position == UNKNOWN)
        position = position_in(nodes, short_name);
    if (position == UNKNOWN)
        position = position_in(nodes, getenv("SLURMD_NODENAME"));
    if (!cpus || (nodes && position == UNKNOWN && !getenv("SLURMD_NODENAME")))
        return; /* salloc's own shell, on a host outside the allocation */
    node->scheduler_cpus = cpus_at(cpus, position);
    node->scheduler_gpus = gpus_here();

    int64_t per_node = positive_count(getenv("SLURM_MEM_PER_NODE"), NULL),
            per_cpu = positive_count(getenv("SLURM_MEM_PER_CPU"), NULL);
    if (per_node != UNKNOWN)
        node->scheduler_memory_bytes = per_node * MIB;
    else if (per_cpu != UNKNOWN && node->scheduler_cpus != UNKNOWN
             && per_cpu * node->scheduler_cpus <= INT32_MAX)
        node->scheduler_memory_bytes = per_cpu * node->scheduler_cpus * MIB;
}

int64_t slurm_node_count(void)
{
    return positive_count(getenv("SLURM_JOB_NUM_NODES"), NULL);
}

/* Leaves the answer empty if squeue is missing, fails or is slow. */
static void ask_squeue(char *job, char *format, char *answer, size_t size)
{
    char *words[] = {
        "env", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader", "--states=all", format, "--jobs", job, NULL
    };

    scheduler_query(words, answer, size);
}

static int64_t time_at(const char *seconds_text, char **end)
{
    int64_t seconds = seconds_text ? strtoll(seconds_text, end, 10) : 0;

    return seconds > 0 && seconds < RUN_MAX_AMOUNT / NS_PER_S ? seconds * NS_PER_S : UNKNOWN;
}

void slurm_read_deadline(struct run *run, bool may_ask)
{
    enum { NO_LIMIT_S = 365 * 24 * 3600 }; /* Slurm ends an unlimited job a year after its start */
    char answer[128] = "", *job = getenv("SLURM_JOB_ID"), *rest = answer;
    int64_t start_at = time_at(getenv("SLURM_JOB_START_TIME"), NULL),
            end_at = time_at(getenv("SLURM_JOB_END_TIME"), NULL);

    if (end_at == UNKNOWN && may_ask && job) {
        ask_squeue(job, "--format=%S %e %T %r", answer, sizeof answer);
        start_at = time_at(rest, &rest);
        end_at = time_at(rest, &rest);
        /* Once a job is cancelled or has failed, its end is the time at which that happened. */
        if (!strstr(rest, "RUNNING") && !strstr(rest, "TimeLimit"))
            return;
    }
    run->deadline_at = end_at;
    if (start_at != UNKNOWN && end_at > start_at && end_at - start_at < NO_LIMIT_S * NS_PER_S)
        run->time_limit_ns = end_at - start_at;
}

bool slurm_lacks_memory(const struct node *node)
{
    enum { MOST_NODES_ASKING = 64 };

    return getenv("SLURM_JOB_ID") && node->scheduler_cpus != UNKNOWN
           && node->scheduler_memory_bytes == UNKNOWN && node->cgroup_memory_bytes == UNKNOWN
           && slurm_node_count() <= MOST_NODES_ASKING;
}

/* From a list such as "cpu=4,mem=1.50G,node=2". 0 if it is not there. */
static double resource_in(const char *list, const char *name)
{
    static const char units[] = "KMGTP";
    const char *at = strstr(list, name);
    char *end;

    if (!at || (at != list && at[-1] != ','))
        return 0;
    double amount = strtod(at + strlen(name), &end);
    const char *unit = *end ? strchr(units, *end) : NULL;

    return unit ? amount * (double)(INT64_C(1) << 10 * (unit - units + 1)) : amount;
}

void slurm_ask_memory(struct node *node)
{
    char answer[256] = "";

    ask_squeue(getenv("SLURM_JOB_ID"), "--Format=tres-alloc:200", answer, sizeof answer);
    const double nodes = resource_in(answer, "node="), bytes = resource_in(answer, "mem=");

    /* On unequal nodes it may be per node or per CPU. */
    if (nodes >= 1 && bytes >= (double)MIB && bytes < (double)RUN_MAX_AMOUNT
        && resource_in(answer, "cpu=") == nodes * (double)node->scheduler_cpus)
        node->scheduler_memory_bytes = (int64_t)(bytes / nodes);
}
