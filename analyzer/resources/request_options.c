#include "analyzer/resources/request_options.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GIB (1024 * MIB)
#define ASK_SIZE (ASK_NODES | ASK_CPUS | ASK_GPUS | ASK_MEMORY)
#define PLAIN                                                                                    \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.=" /* safe in a job script \
                                                                          */

/* Whole MiB, with one of the scheduler's two suffixes. */
static struct label as_size(int64_t bytes, const char *mib, const char *gib)
{
    struct label size;

    snprintf(size.text, sizeof size.text, "%" PRId64 "%s", bytes / (bytes % GIB ? MIB : GIB),
             bytes % GIB ? mib : gib);
    return size;
}

static void add_time(struct words *options, const struct request *request, unsigned parts, const char *option,
                     const char *seconds)
{
    if (parts & ASK_TIME && request->minutes != UNKNOWN)
        words_add(options, "%s%02" PRId64 ":%02" PRId64 "%s", option, request->minutes / 60,
                  request->minutes % 60, seconds);
}

static bool asks_memory(const struct request *request)
{
    return request->memory_bytes != UNKNOWN && !request->needs_whole_node;
}

/* The job's own form stays, with its type of GPU: --gpus-per-task also decides which GPUs a rank sees. */
static void add_slurm_gpus(struct words *options, const struct request *request, const struct run *run)
{
    const char *per_task = run_setting(run, "SLURM_GPUS_PER_TASK"),
               *per_node = run_setting(run, "SLURM_GPUS_PER_NODE");
    const char *asked = per_task ? per_task : per_node ? per_node : run_setting(run, "SLURM_GPUS");
    const size_t type = asked && asked[strspn(asked, PLAIN)] == ':' ? strspn(asked, PLAIN) + 1 : 0;
    const int64_t sharers = per_task ? request->ranks_per_node : 1;

    words_add(options, "%s%.*s%" PRId64,
              per_task ? "--gpus-per-task="
              : asked  ? "--gpus-per-node="
                       : "--gres=gpu:",
              (int)type, asked ? asked : "", (request->gpus_per_node + sharers - 1) / sharers);
}

static void spell_slurm(struct words *options, const struct request *request, const struct run *run,
                        unsigned parts)
{
    const bool per_cpu = request->memory_per_cpu_bytes != UNKNOWN;

    if (parts & ASK_NODES)
        words_add(options, "--nodes=%" PRId64, request->nodes);
    if (parts & ASK_CPUS)
        words_add(options, "--ntasks=%" PRId64, request->ranks);
    if (parts == ASK_ALL)
        words_add(options, "--ntasks-per-node=%" PRId64, request->ranks_per_node);
    if (parts & ASK_CPUS)
        words_add(options, "--cpus-per-task=%" PRId64, request->cpus_per_rank);
    if (parts & ASK_CPUS && request->whole_cores)
        words_add(options, "--hint=nomultithread");
    if (parts & ASK_GPUS && request->gpus_per_node)
        add_slurm_gpus(options, request, run);
    if (parts & ASK_MEMORY) /* 0 is all that a node has */
        words_add(
            options, "--mem%s=%s", per_cpu ? "-per-cpu" : "",
            request->needs_whole_node
                ? "0"
                : as_size(per_cpu ? request->memory_per_cpu_bytes : request->memory_bytes, "M", "G").text);
    add_time(options, request, parts, "--time=", ":00");
}

/* As PBS or LSF counts them, which is in hardware threads only if it gave more than there were cores. */
static int64_t cpus_per_rank(const struct request *request, const struct run *run)
{
    const struct grant grant = grant_of_node(run, run->nodes);
    const bool in_threads = (double)grant.allotment.cpus > grant.cores;

    return request->cpus_per_rank * (request->whole_cores && in_threads ? grant.threads_per_core : 1);
}

/* What else the job's first chunk asked for, such as a model of node. */
static void keep_other_resources(char **chunk, const char *select)
{
    for (const char *at = select; at && *at && *at != '+'; at += *at == ':') {
        const size_t length = strcspn(at, ":+"), name = strcspn(at, "=");
        char *entry = must_format("%.*s", (int)length, at);

        if (name < length && strspn(at, PLAIN) == length
            && !word_is_listed(at, name, "mem mpiprocs ncpus ngpus ompthreads"))
            list_append(chunk, ':', entry);
        free(entry);
        at += length;
    }
}

/* PBS sets OMP_NUM_THREADS from ompthreads, so a smaller team than its CPUs stays as it was. */
static void add_chunk(char **select, const struct request *request, const struct run *run, int64_t nodes,
                      int64_t ranks)
{
    const char *setting = run_setting(run, "OMP_NUM_THREADS");
    const int64_t team = setting ? strtoll(setting, NULL, 10) : 0;
    char *memory = must_format(":mem=%s", as_size(request->memory_bytes, "mb", "gb").text);
    char *gpus = must_format(":ngpus=%" PRId64, request->gpus_per_node);
    char *chunk = must_format("%" PRId64 ":ncpus=%" PRId64 ":mpiprocs=%" PRId64 ":ompthreads=%" PRId64 "%s%s",
                              nodes, ranks * cpus_per_rank(request, run), ranks,
                              team > 0 ? smaller(team, request->cpus_per_rank) : request->cpus_per_rank,
                              asks_memory(request) ? memory : "", request->gpus_per_node ? gpus : "");

    keep_other_resources(&chunk, run->pbs_select);
    if (nodes)
        list_append(select, '+', chunk);
    free(chunk);
    free(gpus);
    free(memory);
}

/* A launcher starts as many ranks as the chunks have in all, so the last ones may have one fewer. */
static void spell_pbs(struct words *options, const struct request *request, const struct run *run,
                      unsigned parts)
{
    const int64_t each = request->ranks / request->nodes, fuller = request->ranks % request->nodes;
    char *select = NULL;

    add_chunk(&select, request, run, fuller, each + 1);
    add_chunk(&select, request, run, request->nodes - fuller, each);
    if (parts & ASK_SIZE)
        words_add(options, "-l select=%s", select);
    if (parts & ASK_MEMORY && request->needs_whole_node)
        words_add(options, "-l place=scatter:excl");
    else if (parts == ASK_ALL && request->nodes > 1)
        words_add(options, "-l place=scatter");
    add_time(options, request, parts, "-l walltime=", ":00");
    free(select);
}

/* Its `mem` is the whole job's. `pmem` would limit each process. */
static void spell_torque(struct words *options, const struct request *request, const struct run *run,
                         unsigned parts)
{
    if (parts & (ASK_NODES | ASK_CPUS | ASK_GPUS))
        words_add(options, "-l nodes=%" PRId64 ":ppn=%" PRId64 "%s%s", request->nodes,
                  request->ranks_per_node * cpus_per_rank(request, run),
                  request->gpus_per_node ? ":gpus=" : "",
                  request->gpus_per_node ? as_integer(request->gpus_per_node).text : "");
    if (parts & ASK_MEMORY && asks_memory(request))
        words_add(options, "-l mem=%" PRId64 "mb", request->memory_bytes / MIB * request->nodes);
    else if (parts & ASK_MEMORY)
        words_add(options, "-n");
    add_time(options, request, parts, "-l walltime=", ":00");
}

/* A job that asks for affinity waits for ever at a site that has not set it up, so others get a slot per CPU.
 */
static void spell_lsf(struct words *options, const struct request *request, const struct run *run,
                      unsigned parts)
{
    const char *asked = run_setting(run, "LSB_EFFECTIVE_RSRCREQ"),
               *affinity = asked ? strstr(asked, "affinity[") : NULL;
    const int64_t slots = affinity ? 1 : cpus_per_rank(request, run);
    const struct label memory = as_size(request->memory_bytes, "MB", "GB");

    if (parts & (ASK_NODES | ASK_CPUS)) {
        words_add(options, "-n %" PRId64, request->ranks * slots);
        words_add(options, "-R \"span[ptile=%" PRId64 "]\"", request->ranks_per_node * slots);
    }
    if (parts & ASK_CPUS && affinity) {
        const bool in_threads = strstr(affinity, "affinity[thread") == affinity && !request->whole_cores;

        words_add(options, "-R \"affinity[%s(%" PRId64 ")]\"", in_threads ? "thread" : "core",
                  request->cpus_per_rank);
    }
    if (parts & ASK_GPUS && request->gpus_per_node)
        words_add(options, "-gpu \"num=%" PRId64 "/host\"", request->gpus_per_node);
    if (parts & ASK_MEMORY && asks_memory(request)) {
        words_add(options, "-R \"rusage[mem=%s/host]\"", memory.text);
        words_add(options, "-M %s", memory.text);
    } else if (parts & ASK_MEMORY) {
        words_add(options, "-x");
    }
    add_time(options, request, parts, "-W ", "");
}

const struct scheduler *scheduler_of(const struct run *run)
{
    static const struct scheduler slurm = { "slurm", "Slurm", "#SBATCH", "--exclusive", spell_slurm };
    static const struct scheduler pbs = { "pbs", "PBS", "#PBS", "-l place=excl", spell_pbs };
    static const struct scheduler torque = { "torque", "Torque", "#PBS", "-n", spell_torque };
    static const struct scheduler lsf = { "lsf", "LSF", "#BSUB", "-x", spell_lsf };
    const char *version = run_setting(run, "PBS_VERSION");

    switch (run_scheduler(run)) {
    case GRANT_SLURM:
        return &slurm;
    case GRANT_PBS:
        return version && strstr(version, "TORQUE") ? &torque : &pbs;
    case GRANT_LSF:
        return &lsf;
    default:
        return NULL;
    }
}

static char *spelled(const struct request *request, const struct run *run, unsigned parts, bool as_lines)
{
    struct words options = { 0 };
    char *text = NULL;

    if (request->scheduler)
        request->scheduler->spell(&options, request, run, parts);
    for (size_t i = 0; i < options.count; i++) {
        char *before = text;

        text = as_lines ? must_format("%s%s %s\n", i ? before : "", request->scheduler->directive,
                                      options.items[i])
                        : must_format("%s%s%s", i ? before : "", i ? " " : "", options.items[i]);
        free(before);
    }
    words_free(&options);
    return text;
}

char *request_options(const struct request *request, const struct run *run, unsigned parts)
{
    return spelled(request, run, parts, false);
}

char *request_directives(const struct request *request, const struct run *run)
{
    return spelled(request, run, ASK_ALL, true);
}
