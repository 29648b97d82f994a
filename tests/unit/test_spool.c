/* Patterns, and the job that the schedulers' variables describe. */
#include "base/pattern.h"
#include "collector/monitor/host/job.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const values[PATTERN_FIELDS] = {
    [PATTERN_USER] = "ann",     [PATTERN_JOB] = "12",           [PATTERN_ACCOUNT] = "../../etc",
    [PATTERN_PARTITION] = "..", [PATTERN_PROGRAM] = "-a b\n%u", [PATTERN_DATE] = "2026-01-31",
    [PATTERN_LAUNCH] = "",
};

static void test_fields_are_filled_in_as_plain_names(void)
{
    static const struct {
        const char *pattern, *name, *fixed;
    } cases[] = {
        { "/s/%u/%d/%j.db", "/s/ann/2026-01-31/12.db", "/s/" },
        { "/s/t/job%j_%u%j", "/s/t/job12_ann12", "/s/t/" },
        { "/s/%a/%q/%p", "/s/_._.._etc/_./_a_b__u", "/s/" },
        { "/s/%s-%l", "/s/none-none", "/s/" },
        { "/9%%/%%j/%j%", "/9%/%j/12%", "/9%/%j/" },
        { "/s/50%done/%%/%x/%20%.db", "/s/50%done/%%/%x/%20%.db", "/s/50%done/%%/%x/" },
    };
    char name[PATH_MAX], longest[PATH_MAX] = "";
    size_t fixed;

    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK(cases[i].pattern, pattern_expand(cases[i].pattern, values, name, &fixed));
        CHECK_TEXT(cases[i].pattern, name, cases[i].name);
        name[fixed] = '\0';
        CHECK_TEXT(cases[i].pattern, name, cases[i].fixed);
    }
    for (size_t at = 0; at + 2 < sizeof longest; at += 2)
        strcpy(longest + at, "%d");
    CHECK("too long", !pattern_expand(longest, values, name, &fixed));
}

static void test_a_directory_gains_no_fields(void)
{
    static const char *const cases[][3] = {
        { "/a%%b", "5%.db", "/a%%b/5%.db" },
        { "/a%%b", "%j%%.db", "/a%%b/12%.db" },
        { "/%u", "5%%.db", "/%u/5%%.db" },
        { "/%u", "%u.db", "/%u/ann.db" },
    };
    char name[PATH_MAX];
    size_t fixed;

    for (size_t i = 0; i < COUNT(cases); i++) {
        char *joined = pattern_join(cases[i][0], cases[i][1]);

        REQUIRE(joined && pattern_expand(joined, values, name, &fixed));
        CHECK_TEXT(joined, name, cases[i][2]);
        free(joined);
    }
}

static void test_the_shortest_job_is_a_number_of_seconds(void)
{
    static const struct {
        const char *text;
        int64_t ms;
    } cases[] = { { "", 0 },   { "60", 60000 }, { " 0.5 s\r", 500 }, { "1m", -1 },  { "1:00", -1 },
                  { "s", -1 }, { "-1", -1 },    { "nan", -1 },       { "1e30", -1 } };

    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_NEAR(cases[i].text, min_seconds_ns(cases[i].text),
                   cases[i].ms < 0 ? UNKNOWN : cases[i].ms * NS_PER_MS, 0);
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void test_each_scheduler_names_its_job(void)
{
    /* Scheduler, job, step, account and partition; then restarts, nodes, CPUs and the start. */
    static const char *const cases[][3] = {
        { "none", "", "- - - - - -1 -1 -1 -1" },
        { "srun",
          "SLURM_JOB_ID=9,SLURM_STEP_ID=2,SLURM_JOB_ACCOUNT=geo,SLURM_JOB_PARTITION=big,SLURM_JOB_NUM_NODES="
          "3,"
          "SLURM_RESTART_COUNT=1,SLURM_JOB_START_TIME=5,PBS_JOBID=9,PBS_QUEUE=other",
          "slurm 9 2 geo big 1 3 -1 5000000000" },
        { "openmpi", "SLURM_JOB_ID=9,SLURM_STEP_ID=2,RANKSCOPE_JOB_START=9.0 7",
          "slurm 9 - - - 0 -1 -1 7000000000" },
        { "srun", "SLURM_JOB_ID=9,RANKSCOPE_JOB_START=8.0 7", "slurm 9 - - - 0 -1 -1 -1" },
        { "hydra", "PBS_JOBID=4[1].srv,PBS_ACCOUNT=geo,PBS_QUEUE=workq,PBS_NODEFILE=nodes",
          "pbs 4[1].srv - geo workq -1 2 -1 -1" },
        { "hydra", "LSB_JOBID=6,LSB_JOBINDEX=3,LSB_PROJECT_NAME=geo,LSB_QUEUE=night,LSB_DJOB_NUMPROC=8",
          "lsf 6[3] - geo night -1 -1 8 -1" },
        { "flux", "FLUX_JOB_ID=ƒAb,FLUX_JOB_NNODES=2", "flux fAb - - - -1 2 -1 -1" },
        { "flux", "FLUX_JOB_ID=fC,FLUX_ENCLOSING_ID=ƒB,FLUX_JOB_ID_PATH=/ƒA/ƒB/ƒC,FLUX_JOB_NNODES=2",
          "flux fA fC - - -1 -1 -1 -1" },
    };

    scratch_enter();
    scratch_write("nodes", "a\nb\nb\na\n");
    char **const environment = environ;
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_new();
        char text[512], *entries[16] = { 0 }, *rest = text;

        snprintf(text, sizeof text, "%s", cases[i][1]);
        for (size_t count = 0; rest; count++)
            entries[count] = strsep(&rest, ",");
        run->launcher = cases[i][0];
        environ = entries;
        job_describe(run);
        environ = environment;
        snprintf(text, sizeof text, "%s %s %s %s %s %lld %lld %lld %lld", or_dash(run->scheduler),
                 or_dash(run->job), or_dash(run->step), or_dash(run->account), or_dash(run->partition),
                 (long long)run->job_restarts, (long long)run->job_nodes, (long long)run->job_cpus,
                 (long long)run->job_started_at);
        CHECK_TEXT(cases[i][1], text, cases[i][2]);
        CHECK(cases[i][1], run->uid == geteuid());
        run_free(run);
    }
}

static void test_slurms_cpus_are_summed(void)
{
    static const struct {
        const char *list;
        int64_t cpus;
    } cases[] = { { "4", 4 },        { "72(x2),36", 180 }, { "1,2(x3)", 7 },
                  { "4,", UNKNOWN }, { "4(x", UNKNOWN },   { "2000000000(x9)", UNKNOWN } };

    setenv("SLURM_JOB_ID", "1", 1);
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_new();

        setenv("SLURM_JOB_CPUS_PER_NODE", cases[i].list, 1);
        run->launcher = "srun";
        job_describe(run);
        CHECK_NEAR(cases[i].list, run->job_cpus, cases[i].cpus, 0);
        run_free(run);
    }
}

UNIT_MAIN(TEST(test_fields_are_filled_in_as_plain_names), TEST(test_a_directory_gains_no_fields),
          TEST(test_the_shortest_job_is_a_number_of_seconds), TEST(test_each_scheduler_names_its_job),
          TEST(test_slurms_cpus_are_summed))
