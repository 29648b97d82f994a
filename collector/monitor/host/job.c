#include "collector/monitor/host/job.h"

#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static const char *kept(struct run *run, const char *value)
{
    char text[RUN_MAX_JOB_TEXT + 1];

    if (!value)
        return NULL;
    snprintf(text, sizeof text, "%s", value);
    return run_text(run, text);
}

static const char *text_of(struct run *run, const char *name)
{
    return kept(run, variable(name));
}

static int64_t number_in(const char *text, int64_t most)
{
    char *end;
    const int64_t value = text ? strtoll(text, &end, 10) : UNKNOWN;

    return value >= 0 && value <= most && end > text && !*end ? value : UNKNOWN;
}

/* The sum of a list such as "72(x2),36". */
static int64_t slurm_cpus(const char *list)
{
    int64_t sum = 0;

    for (char *at = (char *)list; at; at++) {
        const int64_t cpus = strtoll(at, &at, 10),
                      nodes = strncmp(at, "(x", 2) ? 1 : strtoll(at + 2, &at, 10);

        if (cpus < 1 || cpus > INT32_MAX || nodes < 1 || nodes > INT32_MAX
            || (sum += cpus * nodes) > INT32_MAX)
            break;
        at += *at == ')';
        if (*at != ',')
            return *at ? UNKNOWN : sum;
    }
    return UNKNOWN;
}

/* Slurm gives it from 23.02 on. Before that our task prolog does, as "JOB.RESTARTS SECONDS": a job that is
 * submitted by another inherits the variable. */
static int64_t slurm_started_at(const struct run *run)
{
    const char *start = variable("SLURM_JOB_START_TIME"), *noted = variable("RANKSCOPE_JOB_START");
    char owner[RUN_MAX_JOB_TEXT + 32];
    const size_t length =
        (size_t)snprintf(owner, sizeof owner, "%s.%lld ", run->job, (long long)run->job_restarts);

    if (!start && noted && strncmp(noted, owner, length) == 0)
        start = noted + length;
    const int64_t seconds = number_in(start, RUN_MAX_AMOUNT / NS_PER_S);
    return seconds > 0 ? seconds * NS_PER_S : UNKNOWN;
}

static void describe_slurm(struct run *run)
{
    const char *restarts = variable("SLURM_RESTART_COUNT");

    run->cluster = text_of(run, "SLURM_CLUSTER_NAME");
    run->job_name = text_of(run, "SLURM_JOB_NAME");
    run->account = text_of(run, "SLURM_JOB_ACCOUNT");
    run->partition = text_of(run, "SLURM_JOB_PARTITION");
    if (strcmp(run->launcher, "srun") == 0) /* under mpirun, the step is that of its daemons */
        run->step = text_of(run, "SLURM_STEP_ID");
    run->job_restarts = restarts ? number_in(restarts, INT32_MAX) : 0;
    run->job_started_at = slurm_started_at(run);
    run->job_nodes = number_in(variable("SLURM_JOB_NUM_NODES"), INT32_MAX);
    run->job_cpus = slurm_cpus(variable("SLURM_JOB_CPUS_PER_NODE"));
}

static int compare_hosts(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The file has a line per rank, and is there only on the job's first node. */
static int64_t count_hosts(const char *path)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    void *seen = NULL;
    int64_t count = 0;
    char host[RUN_MAX_JOB_TEXT];

    while (file && fscanf(file, "%255s", host) == 1)
        if (!tfind(host, &seen, compare_hosts)) {
            char *copy = strdup(host);
            count += copy && tsearch(copy, &seen, compare_hosts);
        }
    tdestroy(seen, free);
    if (file)
        fclose(file);
    return count ? count : UNKNOWN;
}

static void describe_pbs(struct run *run)
{
    run->job_name = text_of(run, "PBS_JOBNAME");
    run->account = text_of(run, "PBS_ACCOUNT");
    run->partition = text_of(run, "PBS_QUEUE");
    run->job_nodes = count_hosts(variable("PBS_NODEFILE"));
    run->job_cpus = number_in(variable("PBS_NP"), INT32_MAX); /* Torque's alone */
}

/* The tasks of an array share LSB_JOBID. */
static void describe_lsf(struct run *run)
{
    const int64_t index = number_in(variable("LSB_JOBINDEX"), INT32_MAX);
    char job[RUN_MAX_JOB_TEXT];

    snprintf(job, sizeof job, "%.200s[%lld]", run->job, (long long)index);
    run->job = index > 0 ? kept(run, job) : run->job;
    run->job_name = text_of(run, "LSB_JOBNAME");
    run->account = text_of(run, "LSB_PROJECT_NAME");
    run->partition = text_of(run, "LSB_QUEUE");
    run->job_cpus = number_in(variable("LSB_DJOB_NUMPROC"), INT32_MAX);
}

/* Flux writes an id with a hooked f or a plain one, as the locale allows. */
static const char *flux_id(struct run *run, const char *id)
{
    static const char hooked[] = "\xc6\x92";
    char plain[RUN_MAX_JOB_TEXT];

    id += *id == '/';
    const bool is_hooked = strncmp(id, hooked, strlen(hooked)) == 0;
    id += is_hooked ? strlen(hooked) : 0;
    snprintf(plain, sizeof plain, "%s%.*s", is_hooked ? "f" : "", (int)strcspn(id, "/"), id);
    return kept(run, plain);
}

/* A batch job is a Flux instance, whose own jobs are its steps. No variable holds its queue or bank. */
static void describe_flux(struct run *run)
{
    const char *path = variable("FLUX_JOB_ID_PATH"), *outer = variable("FLUX_ENCLOSING_ID"), *own = run->job;

    run->job = flux_id(run, path ? path : outer ? outer : own);
    if (outer)
        run->step = flux_id(run, own);
    else
        run->job_nodes = number_in(variable("FLUX_JOB_NNODES"), INT32_MAX);
}

void job_describe(struct run *run)
{
    /* Slurm can imitate PBS's variables, and Flux can run inside any of the others. */
    static const struct {
        const char *name, *job;
        void (*describe)(struct run *run);
    } schedulers[] = {
        { "slurm", "SLURM_JOB_ID", describe_slurm },
        { "pbs", "PBS_JOBID", describe_pbs },
        { "lsf", "LSB_JOBID", describe_lsf },
        { "flux", "FLUX_JOB_ID", describe_flux },
    };
    const struct passwd *user = getpwuid(geteuid());

    run->uid = geteuid();
    run->user = kept(run, user ? user->pw_name : NULL);
    for (size_t i = 0; i < sizeof schedulers / sizeof *schedulers && !run->job; i++) {
        run->job = text_of(run, schedulers[i].job);
        if (run->job) {
            run->scheduler = schedulers[i].name;
            schedulers[i].describe(run);
        }
    }
}
