/* What the monitor works out for itself: grants, limits and the timeline. */
#include "collector/monitor/host/cgroup.h"
#include "collector/monitor/host/command.h"
#include "collector/monitor/host/slurm.h"
#include "collector/monitor/rows/timeline.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB (INT64_C(1) << 20)

static void set(const char *name, const char *value)
{
    REQUIRE((value ? setenv(name, value, 1) : unsetenv(name)) == 0);
}

static void test_slurm_grants(void)
{
    static const struct {
        const char *host, *nodes, *cpus, *per_node, *per_cpu;
        int64_t want_cpus, want_bytes;
    } cases[] = {
        { "n2", "n[1-2]", "2(x2)", "3072", NULL, 2, 3072 * MIB },
        { "n09.site.org", "head,n[01-03,09]", "8,72(x3),36", NULL, "100", 36, 3600 * MIB },
        { "n03", "head,n[01-03,09]", "8,72(x3),36", NULL, NULL, 72, UNKNOWN },
        { "b2-ib", "a[1-2],b[1-2]-ib,c", "1,2,3,4,5", "0", NULL, 4, UNKNOWN },
        { "c", "a[1-2],b[1-2]-ib,c", "1,2,3,4,5", NULL, NULL, 5, UNKNOWN },
        { "login", "n[1-2]", "2(x2)", "3072", NULL, UNKNOWN, UNKNOWN },
        { "laptop", NULL, NULL, NULL, NULL, UNKNOWN, UNKNOWN },
    };

    set("SLURMD_NODENAME", NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct node node = blank_node;

        set("SLURM_JOB_NODELIST", cases[i].nodes);
        set("SLURM_JOB_CPUS_PER_NODE", cases[i].cpus);
        set("SLURM_MEM_PER_NODE", cases[i].per_node);
        set("SLURM_MEM_PER_CPU", cases[i].per_cpu);
        slurm_describe(&node, cases[i].host);
        CHECK_NEAR(cases[i].host, node.scheduler_cpus, cases[i].want_cpus, 0);
        CHECK_NEAR(cases[i].host, node.scheduler_memory_bytes, cases[i].want_bytes, 0);
    }
}

/* A script stands in for squeue. */
static void answer_with(const char *answer)
{
    char text[PATH_MAX + 32], *here = get_current_dir_name();

    snprintf(text, sizeof text, "#!/bin/sh\necho '%s'\n", answer);
    scratch_write("squeue", text);
    REQUIRE(here && chmod("squeue", 0700) == 0);
    snprintf(text, sizeof text, "%s:/usr/bin:/bin", here);
    set("PATH", text);
    set("SLURM_JOB_ID", "7");
    free(here);
}

static void test_squeue_tells_the_time_limit(void)
{
    static const struct {
        const char *answer;
        int64_t deadline_s, limit_s;
    } cases[] = {
        { "1000 1600 RUNNING None", 1600, 600 }, { "1000 1627 COMPLETING TimeLimit", 1627, 627 },
        { "1000 1010 COMPLETING None", 0, 0 }, /* cancelled */
        { "1000 NONE RUNNING None", 0, 0 },      { "", 0, 0 },
    };

    scratch_enter();
    set("SLURM_JOB_END_TIME", NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run run = blank_run;

        answer_with(cases[i].answer);
        slurm_read_deadline(&run, true);
        CHECK(cases[i].answer,
              run.deadline_at == (cases[i].deadline_s ? cases[i].deadline_s * NS_PER_S : UNKNOWN));
        CHECK(cases[i].answer,
              run.time_limit_ns == (cases[i].limit_s ? cases[i].limit_s * NS_PER_S : UNKNOWN));
    }
}

static void test_squeue_tells_the_memory(void)
{
    static const struct {
        const char *answer;
        int64_t bytes;
    } cases[] = {
        { "cpu=2,mem=256M,node=1,billing=2", 256 * MIB },
        { "cpu=4,mem=1.50G,node=2", 768 * MIB },
        { "cpu=3,mem=3G,node=2", UNKNOWN },
        { "cpu=2,node=1,gres/gpumem=8G", UNKNOWN },
    };

    scratch_enter();
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct node node = blank_node;

        node.scheduler_cpus = 2;
        answer_with(cases[i].answer);
        slurm_ask_memory(&node);
        CHECK_NEAR(cases[i].answer, node.scheduler_memory_bytes, cases[i].bytes, 0);
    }
}

/* Reads the limits under ./, with `stat` changing from the first text to the second during the run. */
static struct node limits(const char *stat, const char *before, const char *after)
{
    struct node node = blank_node;
    struct cgroup cgroup;

    node.memory_bytes = 65536 * MIB;
    scratch_write(stat, before);
    cgroup_open(&cgroup, ".", &node);
    scratch_write(stat, after);
    cgroup_read_events(&cgroup, &node);
    return node;
}

static void test_cgroup_v2_takes_the_tightest_ancestor(void)
{
    scratch_enter();
    scratch_write("proc/self/cgroup", "0::/job/step/task\n");
    scratch_write("proc/self/mountinfo",
                  "20 1 0:5 / /proc rw - proc proc rw\n21 1 0:6 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
    scratch_write("cg/job/step/task/memory.max", "max\n");
    scratch_write("cg/job/step/task/cpu.max", "max 100000\n");
    scratch_write("cg/job/step/memory.max", "4194304\n");
    scratch_write("cg/job/memory.max", "3145728\n");
    scratch_write("cg/job/cpu.max", "150000 100000\n");

    struct node node =
        limits("cg/job/cpu.stat", "usage_usec 9\nnr_periods 10\nnr_throttled 1\nthrottled_usec 5\n",
               "usage_usec 9\nnr_periods 30\nnr_throttled 8\nthrottled_usec 7\n");
    CHECK_NEAR("memory", node.cgroup_memory_bytes, 3 * MIB, 0);
    CHECK_NEAR("quota", node.cgroup_millicpus, 1500, 0);
    CHECK("throttling", node.cgroup_periods == 20 && node.cgroup_throttled_periods == 7
                            && node.cgroup_throttled_ns == 2000);
}

static void test_cgroup_v1_in_a_container(void)
{
    scratch_enter();
    scratch_write("proc/self/cgroup", "5:cpuset:/box\n4:memory:/box\n3:cpu,cpuacct:/box/inner\n0::/\n");
    scratch_write("proc/self/mountinfo", "1 1 0:1 /box /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
                                         "2 1 0:2 /box /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                                         "3 1 0:3 /box /cg/memory rw - cgroup cgroup rw,memory\n");
    scratch_write("cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    scratch_write("cg/cpu/inner/cpu.cfs_quota_us", "-1\n");
    scratch_write("cg/cpu/inner/cpu.cfs_period_us", "100000\n");
    scratch_write("cg/cpu/cpu.cfs_quota_us", "25000\n");
    scratch_write("cg/cpu/cpu.cfs_period_us", "50000\n");

    struct node node = limits("cg/cpu/cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_time 0\n",
                              "nr_periods 4\nnr_throttled 3\nthrottled_time 900\n");
    CHECK_NEAR("no limit", node.cgroup_memory_bytes, UNKNOWN, 0);
    CHECK_NEAR("quota", node.cgroup_millicpus, 500, 0);
    CHECK_NEAR("throttling", node.cgroup_throttled_ns, 900, 0);
}

static void test_kills_in_each_tasks_cgroup_count(void)
{
    scratch_enter();
    scratch_write("proc/self/cgroup", "4:memory:/job/step/task_0\n");
    scratch_write("proc/self/mountinfo", "3 1 0:3 / /cg rw - cgroup cgroup rw,memory\n");
    scratch_write("cg/job/memory.limit_in_bytes", "4194304\n");
    scratch_write("cg/job/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 0\n");
    scratch_write("cg/job/step/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 0\n");
    scratch_write("cg/job/step/task_0/memory.oom_control", "oom_kill 0\n");

    CHECK_NEAR("kills",
               limits("cg/job/step/task_1/memory.oom_control", "oom_kill 1\n", "oom_kill 3\n").oom_kills, 2,
               0);
}

static void test_command_lines_are_quoted_and_keep_no_secret(void)
{
    static const struct {
        const char *words, *want; /* | ends a word */
    } cases[] = {
        { "app|it's|a b||N=5|", "app 'it'\\''s' 'a b' '' N=5" },
        { "mpirun|-x|TOKEN=abc|-x|HOME|-x|OMP_NUM_THREADS=2|app|",
          "mpirun -x 'TOKEN=***' -x HOME -x OMP_NUM_THREADS=2 app" },
        { "mpirun|-genv|TOKEN|a=b|-genv|LD_PRELOAD|c.so|-env|X=1|app|",
          "mpirun -genv TOKEN '***' -genv LD_PRELOAD c.so -env 'X=***' app" },
        { "mpirun|/bin/env|A=1|OMP_API_KEY=2|app|B=3|", "mpirun /bin/env 'A=***' 'OMP_API_KEY=***' app B=3" },
    };
    struct run *run = run_new();

    for (size_t i = 0; i < COUNT(cases); i++) {
        char words[200];
        size_t size = (size_t)snprintf(words, sizeof words, "%s", cases[i].words);
        for (size_t at = 0; at < size; at++)
            words[at] = (char)(words[at] == '|' ? 0 : words[at]);
        CHECK_TEXT(cases[i].words, command_text(run, words, size), cases[i].want);
    }
    run_free(run);
}

/* A rank works for 8 s and then waits, and is sampled 7 ms late each time. */
static void test_the_timeline_stays_bounded_and_true(void)
{
    struct timeline timeline = { 0 };
    uint32_t useful[TIMELINE_STEPS], memory[TIMELINE_STEPS];

    for (int64_t at = 0; at < 20 * NS_PER_S;) {
        at = timeline_due_ns(&timeline) + 7 * NS_PER_MS;
        timeline_extend(&timeline, at, at < 8 * NS_PER_S ? at : 8 * NS_PER_S, (uint32_t)(at / NS_PER_S));
    }
    REQUIRE(timeline_export(&timeline, useful, memory) == 50);
    CHECK_NEAR("step", timeline_step_ns(&timeline), 400 * NS_PER_MS, 0);
    for (size_t i = 0; i < 50; i++) {
        CHECK_NEAR("useful", useful[i], i < 20 ? 1000 : 0, 20);
        CHECK_NEAR("memory", memory[i], (int64_t)((i + 1) * 4 / 10), 0);
    }
    timeline_extend(&timeline, 86400 * NS_PER_S, 8 * NS_PER_S, 1);
    CHECK("after a day's suspension",
          timeline.count >= TIMELINE_STEPS / 2 && timeline.count <= TIMELINE_STEPS);
}

UNIT_MAIN(TEST(test_slurm_grants), TEST(test_squeue_tells_the_time_limit), TEST(test_squeue_tells_the_memory),
          TEST(test_kills_in_each_tasks_cgroup_count), TEST(test_cgroup_v2_takes_the_tightest_ancestor),
          TEST(test_cgroup_v1_in_a_container), TEST(test_command_lines_are_quoted_and_keep_no_secret),
          TEST(test_the_timeline_stays_bounded_and_true))
