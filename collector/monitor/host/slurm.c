#include "collector/monitor/host/slurm.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (INT64_C(1) << 20)

/* UNKNOWN for 0 too, which in a request for memory means all of it. */
static int64_t positive(const char *text, char **end)
{
    int64_t value = text ? strtoll(text, end, 10) : 0;
    return value > 0 && value <= INT32_MAX ? value : UNKNOWN;
}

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
        return positive(list, NULL);
    while (position != UNKNOWN && at) {
        int64_t cpus = positive(at, &at), nodes = strncmp(at, "(x", 2) == 0 ? positive(at + 2, &at) : 1;

        if (position < nodes || nodes == UNKNOWN)
            return cpus;
        position -= nodes;
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    return UNKNOWN;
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

    int64_t per_node = positive(getenv("SLURM_MEM_PER_NODE"), NULL),
            per_cpu = positive(getenv("SLURM_MEM_PER_CPU"), NULL);
    if (per_node != UNKNOWN)
        node->scheduler_memory_bytes = per_node * MIB;
    else if (per_cpu != UNKNOWN && node->scheduler_cpus != UNKNOWN
             && per_cpu * node->scheduler_cpus <= INT32_MAX)
        node->scheduler_memory_bytes = per_cpu * node->scheduler_cpus * MIB;
}

int64_t slurm_node_count(void)
{
    return positive(getenv("SLURM_JOB_NUM_NODES"), NULL);
}

/* Leaves the answer empty if squeue is missing, fails or is slow. */
static void ask_squeue(char *job, char *format, char *answer, size_t size)
{
    enum { SQUEUE_LIMIT_MS = 2000 };
    char *words[] = {
        "env", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader", "--states=all", format, "--jobs", job, NULL
    };
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool started = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (started) {
        if (poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, SQUEUE_LIMIT_MS) != 1
            || read(ends[0], answer, size - 1) < 0)
            answer[0] = '\0';
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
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
