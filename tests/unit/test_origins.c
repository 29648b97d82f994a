/* Advice about crowded CPUs names the option or variable behind it, and does not contradict the program. */
#include "tests/support/diagnosis.h"

#include <string.h>

/* Two ranks, each with two threads on its one core. */
static const struct finding *teams_of(const char *command, const char *started_by, const char *variable)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = 2, .threads = 2, .hardware = "pack:1 core:2 pu:1" });

    run->command = command;
    run->launcher_command = synthetic_text(run, "mpirun -n 2 %s", started_by ? started_by : command);
    run->setting_count = 0;
    if (variable)
        synthetic_setting(run, "OMP_NUM_THREADS", variable);
    stage_crowd(run, 0, 0, "0", 0.5);
    stage_crowd(run, 1, 1, "1", 0.5);
    diagnose(run);
    return found("threads-share-cpu");
}

static void test_threads_are_changed_where_they_come_from(void)
{
    static const struct {
        const char *command, *variable, *origin, *line_end;
    } cases[] = {
        { "gmx_mpi mdrun -ntomp 2 -v", NULL, "own option `-ntomp 2`", "core -n 2 gmx_mpi mdrun -ntomp 1 -v" },
        { "gmx_mpi mdrun -ntomp 2", "2", "own option `-ntomp 2`",
          "OMP_NUM_THREADS=1 -n 2 gmx_mpi mdrun -ntomp 1" },
        { "./app --num-threads=2", NULL, "own option `--num-threads=2`", "core -n 2 ./app --num-threads=1" },
        { "lmp -sf omp -pk omp 2", NULL, "own option `omp 2`", "core -n 2 lmp -sf omp -pk omp 1" },
        { "./app --steps 2", "2", "`OMP_NUM_THREADS=2`", "OMP_NUM_THREADS=1 -n 2 ./app --steps 2" },
        { "pw.x -nt 2", "2", "`OMP_NUM_THREADS=2`", "OMP_NUM_THREADS=1 -n 2 pw.x -nt 2" },
        { "./app --thread-level 2", "2", "`OMP_NUM_THREADS=2`",
          "OMP_NUM_THREADS=1 -n 2 ./app --thread-level 2" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct finding *finding = teams_of(cases[i].command, NULL, cases[i].variable);

        CHECK_CONTAINS(cases[i].command, finding->message, cases[i].origin);
        CHECK_CONTAINS(cases[i].command, finding->launch_line, cases[i].line_end);
    }
}

static void test_there_is_no_line_that_would_not_work(void)
{
    const struct finding *finding = teams_of("gmx_mpi mdrun -ntomp 2", "./job.sh", NULL);

    CHECK("a script hides the option", !finding->launch_line && !strstr(finding->fix, "OMP_NUM_THREADS"));
    CHECK_CONTAINS("the option", finding->fix, "`-ntomp 2` to 1");
    finding = teams_of("./app", NULL, "1");
    CHECK("the program ignores the variable", !finding->launch_line);
    CHECK_CONTAINS("its input", finding->fix, "does not go by OMP_NUM_THREADS");
}

static void test_the_cause_of_stacked_ranks_is_named(void)
{
    static const struct {
        const char *options, *name, *value, *cause;
    } cases[] = {
        { "--bind-to none", "OMP_PROC_BIND", "true", "`OMP_PROC_BIND=true`" },
        { "--bind-to none", "OMP_PLACES", "cores", "`OMP_PLACES=cores`" },
        { "--bind-to none", "GOMP_CPU_AFFINITY", "0", "`GOMP_CPU_AFFINITY=0` put them there" },
        { "--cpu-set 0", "OMP_PROC_BIND", "true", "`--cpu-set 0`" },
        { "--bind-to none", "OMP_PROC_BIND", "false", "for a turn. The job had" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });

        run->launcher_command = synthetic_text(run, "mpirun -n 2 %s ./app", cases[i].options);
        synthetic_setting(run, cases[i].name, cases[i].value);
        stage_crowd(run, 0, 1, "0", 0.5);
        diagnose(run);
        CHECK_CONTAINS(cases[i].cause, found("ranks-share-cpu")->message, cases[i].cause);
    }
}

UNIT_MAIN(TEST(test_threads_are_changed_where_they_come_from),
          TEST(test_there_is_no_line_that_would_not_work), TEST(test_the_cause_of_stacked_ranks_is_named))
