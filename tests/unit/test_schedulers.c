/* What the monitor learns of a grant from PBS, Torque, LSF and Slurm's variables for GPUs. */
#include "collector/monitor/host/scheduler.h"
#include "collector/monitor/host/slurm.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define GIB (INT64_C(1) << 30)

static struct node node;

/* A run on the host n1.site.org, with only these variables, which are parted by semicolons. */
static struct run *run_with(const char *variables)
{
    static struct topology hardware = { .cpu_count = 16 };
    struct run *run = run_new();
    char *copy = strdup(variables), *rest = copy;

    REQUIRE(run && copy && clearenv() == 0);
    for (char *value; (value = strsep(&rest, ";"));) {
        const char *name = strsep(&value, "=");

        REQUIRE(setenv(name, value, 1) == 0);
    }
    free(copy);
    node = blank_node;
    node.host = "n1.site.org";
    run->nodes = &node;
    run->topologies = &hardware;
    run->node_count = run->topology_count = 1;
    return run;
}

static void test_variables_and_files(void)
{
    static const struct {
        const char *variables, *file;
        int64_t cpus, gpus;
    } cases[] = {
        { "PBS_JOBID=7.a;PBS_NODEFILE=f;NCPUS=64", "n1.hsn.site.org\nn10.hsn.site.org\n", 64, UNKNOWN },
        { "PBS_JOBID=7.a;PBS_NODEFILE=f;NCPUS=1", "N1\r\n\r\nn1\r\nn2\r\n n1", 3, UNKNOWN },
        { "PBS_JOBID=7.a;PBS_NODEFILE=f;NCPUS=2", "n1\nn1\n", UNKNOWN, UNKNOWN }, /* 2 or 4 */
        { "PBS_JOBID=7.a;PBS_NODEFILE=f;NCPUS=2", "n2\n", UNKNOWN, UNKNOWN },
        { "PBS_JOBID=7.a;PBS_NODEFILE=gone;NCPUS=2", "", UNKNOWN, UNKNOWN },
        { "PBS_JOBID=7.a;PBS_NODEFILE=f;PBS_GPUFILE=g;PBS_VERSION=TORQUE-6", "n1\nn1\nn2\nn2\n", 2, 2 },
        { "LSB_JOBID=7;LSB_MCPU_HOSTS=n10 1 n1 4 n2 8 ", "", 4, UNKNOWN },
        { "LSB_JOBID=7;LSB_MCPU_HOSTS=n1 x", "", UNKNOWN, UNKNOWN },
        { "LSB_JOBID=7;LSB_MCPU_HOSTS=n1 2;LSB_AFFINITY_HOSTFILE=f", "n1 0,1,2 0 2\nn1 3,4,5\nn2 0\n", 6,
          UNKNOWN },
        { "LSB_JOBID=7;LSB_MCPU_HOSTS=n1 2;LSB_EFFECTIVE_RSRCREQ=affinity[core(3)*1]", "", UNKNOWN, UNKNOWN },
        { "LSB_JOBID=7;LSB_MCPU_HOSTS=n1 2;LSB_EFFECTIVE_RSRCREQ=affinity[core(1)*1]", "", 2, UNKNOWN },
        { "SLURM_JOB_ID=7;SLURM_JOB_CPUS_PER_NODE=8;PBS_JOBID=7;PBS_NODEFILE=f;NCPUS=1", "n1\n", 8, UNKNOWN },
        { "SLURM_JOB_ID=7;SLURM_JOB_CPUS_PER_NODE=8;SLURM_GPUS_ON_NODE=1;SLURM_GPUS_PER_NODE=a100:4", "", 8,
          4 },
        { "SLURM_JOB_ID=7;SLURM_JOB_CPUS_PER_NODE=8;SLURM_GPUS=5;SLURM_JOB_NUM_NODES=2", "", 8, 3 },
    };

    scratch_enter();
    scratch_write("g", "n1-gpu0\nn1-gpu3\nn2-gpu0\n");
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_with(cases[i].variables);

        scratch_write("f", cases[i].file);
        slurm_describe(&node, node.host);
        scheduler_describe(run);
        CHECK_NEAR(cases[i].variables, node.scheduler_cpus, cases[i].cpus, 0);
        CHECK_NEAR(cases[i].variables, node.scheduler_gpus, cases[i].gpus, 0);
        run_free(run);
    }
}

/* A script stands in for qstat. It folds its lines as qstat does, and answers in two pieces. */
static struct run *asked(const char *place)
{
    struct run *run = run_with("PBS_JOBID=7.a;PATH=.:/usr/bin:/bin;TZ=UTC0");
    char script[1024];

    snprintf(script, sizeof script,
             "#!/bin/sh\n[ \"$*\" = '-f 7.a' ] || exit 1\necho 'Job Id: 7.a'\nsleep 0.01\ncat <<END\n"
             "    exec_host = n1/0*4+n1/1*2+n\n\t10/0*8\n"
             "    exec_vnode = (n1[0]:ncpus=3:mem=1048576kb:ngpus=1+n1[1]:ncpus=1:vmem=9gb:me\n"
             "\tm=1gb)+(n1[1]:ncpus=2:mem=2GB:ngpus=1)+(n10:ncpus=8:mem=64gb)\n\n"
             "    Resource_List.place = %s\n    Resource_List.select = 1:ncpus=4+1:ncpus=2+1:ncpus=8\n"
             "    Resource_List.walltime = 100:30:00\n    stime = Thu Jan  1 00:10:00 1970\nEND\n",
             place);
    scratch_write("qstat", script);
    REQUIRE(chmod("qstat", 0700) == 0);
    tzset();
    CHECK("it answered", scheduler_knows_more(run) && scheduler_ask(run));
    return run;
}

static void test_qstat(void)
{
    scratch_enter();
    struct run *run = asked("free");

    CHECK("this host's chunks",
          node.scheduler_cpus == 6 && node.scheduler_memory_bytes == 4 * GIB && node.scheduler_gpus == 2);
    CHECK("the whole job", run->job_cpus == 14 && run->job_nodes == 2);
    CHECK("time", run->time_limit_ns == 361800 * NS_PER_S && run->deadline_at == 362400 * NS_PER_S);
    CHECK_TEXT("select", run->pbs_select, "1:ncpus=4+1:ncpus=2+1:ncpus=8");
    run_free(run);

    run = asked("scatter:excl");
    CHECK("a whole node", node.scheduler_cpus == UNKNOWN && node.scheduler_memory_bytes == UNKNOWN
                              && node.scheduler_gpus == 2);
    run_free(run);

    run = run_with("PBS_JOBID=7.a;PATH=/nowhere");
    node.scheduler_cpus = 3;
    CHECK("no qstat", !scheduler_ask(run) && node.scheduler_cpus == 3 && run->deadline_at == UNKNOWN);
    run_free(run);
}

UNIT_MAIN(TEST(test_variables_and_files), TEST(test_qstat))
