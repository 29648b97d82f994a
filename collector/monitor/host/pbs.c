#include "collector/monitor/host/pbs.h"

#include "collector/monitor/host/scheduler_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_ANSWER_BYTES (4 << 20) /* qstat names every node several times */

/* A node file has a line per rank under PBS, and per CPU under Torque, whose GPU file has "HOST-gpuN". */
static int64_t lines_for(const char *path, const char *host, bool of_gpus)
{
    FILE *in = path ? fopen(path, "re") : NULL;
    char name[256];
    int64_t count = 0;

    while (in && fscanf(in, "%255s", name) == 1) {
        const char *end = of_gpus ? strrchr(name, '-') : NULL;

        count += names_host(name, end ? (size_t)(end - name) : strlen(name), host);
    }
    if (in)
        fclose(in);
    return count > 0 && count <= MAX_CPUS ? count : UNKNOWN;
}

/* NCPUS is `ompthreads`, or without that the whole chunk's CPUs. So the product is the grant only if one of
 * the two is 1. */
void pbs_describe(struct run *run)
{
    struct node *node = run->nodes;
    const char *version = getenv("PBS_VERSION");
    const int64_t lines = lines_for(getenv("PBS_NODEFILE"), node->host, false),
                  threads = positive_count(getenv("NCPUS"), NULL);

    if (version && strstr(version, "TORQUE")) {
        node->scheduler_cpus = lines;
        node->scheduler_gpus = lines_for(getenv("PBS_GPUFILE"), node->host, true);
    } else if (lines != UNKNOWN && threads != UNKNOWN && (lines == 1 || threads == 1)) {
        node->scheduler_cpus = lines * threads;
    }
}

/* qstat folds a long value with a newline and a tab. Afterwards each attribute is a text of its own, and an
 * empty one follows the last. */
static void unfold(char *answer)
{
    char *to = answer;

    for (const char *from = answer; *from; from++)
        if (from[0] == '\n' && from[1] == '\t')
            from++;
        else if (*from != '\n' || (to > answer && to[-1]))
            *to++ = (char)(*from == '\n' ? '\0' : *from);
    to[0] = to[1] = '\0';
}

/* From "    NAME = VALUE"; or NULL. */
static const char *attribute(const char *answer, const char *name)
{
    for (const char *line = answer; *line; line += strlen(line) + 1) {
        const char *at = line + strspn(line, " ");

        if (strncmp(at, name, strlen(name)) == 0 && strncmp(at + strlen(name), " = ", 3) == 0)
            return at + strlen(name) + 3;
    }
    return NULL;
}

/* The sum of ":NAME=" over a chunk, which may lie on several vnodes. Sizes have a suffix such as "kb". */
static double amount_in(const char *chunk, size_t length, const char *key)
{
    static const char units[] = "kmgtp";
    double sum = 0;

    for (char *at = (char *)chunk; (at = memmem(at, length - (size_t)(at - chunk), key, strlen(key)));) {
        const double amount = (double)strtoll(at + strlen(key), &at, 10);
        const char *unit = *at ? strchr(units, *at | ' ') : NULL;

        sum += unit ? amount * (double)(INT64_C(1) << 10 * (unit - units + 1)) : amount;
    }
    return sum;
}

static int64_t if_sane(double amount, int64_t most)
{
    return amount >= 1 && amount <= (double)most ? (int64_t)amount : UNKNOWN;
}

/* exec_host is "a/0*4+b/0*4", and exec_vnode has the same chunks as "(a:ncpus=4:mem=8gb)+(b:ncpus=4)". */
static void read_chunks(struct run *run, const char *hosts, const char *chunks)
{
    double cpus = 0, memory = 0, gpus = 0, all_cpus = 0, nodes = 0;
    const char *last_host = "";

    for (; hosts && (chunks = strchr(chunks, '('));
         hosts = strchr(hosts, '+') ? strchr(hosts, '+') + 1 : NULL) {
        const size_t length = strcspn(chunks, ")");

        nodes += strncmp(hosts, last_host, strcspn(hosts, "/") + 1) != 0;
        last_host = hosts;
        all_cpus += amount_in(chunks, length, ":ncpus=");
        if (names_host(hosts, strcspn(hosts, "/+"), run->nodes->host)) {
            cpus += amount_in(chunks, length, ":ncpus=");
            memory += amount_in(chunks, length, ":mem=");
            gpus += amount_in(chunks, length, ":ngpus=");
        }
        chunks += length;
    }
    run->nodes->scheduler_cpus = if_sane(cpus, MAX_CPUS);
    run->nodes->scheduler_memory_bytes = if_sane(memory, RUN_MAX_AMOUNT);
    run->nodes->scheduler_gpus = if_sane(gpus, INT32_MAX);
    run->job_nodes = run->job_nodes == UNKNOWN ? if_sane(nodes, INT32_MAX) : run->job_nodes;
    run->job_cpus = if_sane(all_cpus, INT32_MAX);
}

/* An exclusive job has all of a node, however small its chunks are. A site may count only the cores. */
static void take_whole_node(struct run *run)
{
    run->nodes->scheduler_memory_bytes = UNKNOWN;
    if (!run->topology_count || 2 * run->nodes->scheduler_cpus < (int64_t)run->topologies->cpu_count)
        run->nodes->scheduler_cpus = UNKNOWN;
}

/* qstat gives the start in local time, as ctime() does. */
static void read_deadline(struct run *run, const char *limit, const char *start)
{
    struct tm time = { .tm_isdst = -1 };
    double seconds = 0;

    for (char *at = (char *)limit; at; at = *at == ':' ? at + 1 : NULL)
        seconds = 60 * seconds + (double)strtoll(at, &at, 10);
    run->time_limit_ns = if_sane(seconds * NS_PER_S, RUN_MAX_NS);
    if (run->time_limit_ns != UNKNOWN && start && strptime(start, "%a %b %d %H:%M:%S %Y", &time))
        run->deadline_at = if_sane(((double)mktime(&time) + seconds) * NS_PER_S, RUN_MAX_AMOUNT);
}

bool pbs_ask(struct run *run)
{
    char *answer = malloc(MOST_ANSWER_BYTES + 1), *words[] = { "qstat", "-f", getenv("PBS_JOBID"), NULL };

    if (!answer)
        return false;
    scheduler_query(words, answer, MOST_ANSWER_BYTES);
    unfold(answer);

    const char *hosts = attribute(answer, "exec_host"), *chunks = attribute(answer, "exec_vnode");
    const char *select = attribute(answer, "Resource_List.select"),
               *place = attribute(answer, "Resource_List.place");
    const char *start = attribute(answer, "stime");

    if (hosts && chunks && select && strlen(select) < RUN_MAX_TEXT) { /* Torque has no chunks */
        read_chunks(run, hosts, chunks);
        run->pbs_select = run_text(run, select);
        if (place && strstr(place, "excl"))
            take_whole_node(run);
    }
    read_deadline(run, attribute(answer, "Resource_List.walltime"),
                  start ? start : attribute(answer, "start_time"));
    free(answer);
    return hosts != NULL;
}
