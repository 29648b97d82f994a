/* The corrected launch line, for each launcher and for commands as people type them. */
#include "launchers/launcher.h"
#include "tests/support/diagnosis.h"

#include <stdlib.h>

#define FOUR_CORES "pack:1 core:4 pu:1"

/* Two ranks of two threads, each rank on one CPU. */
static struct run *cramped(const char *launcher, const char *command, const char *hardware)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .ranks = 2, .threads = 2, .launcher = launcher, .hardware = hardware });

    run->launcher_command = command;
    run->setting_count = 0;
    stage_crowd(run, 0, 0, "0", 0.5);
    stage_crowd(run, 1, 1, "1", 0.5);
    return run;
}

static const char *line_for(struct run *run)
{
    diagnose(run);
    return found("threads-share-cpu")->launch_line;
}

static void test_commands_are_corrected(void)
{
    static const struct {
        const char *launcher, *command, *line;
    } cases[] = {
        { "openmpi", "mpirun -np 2 --bind-to core -map-by socket -x A=1 ./app --bind-to x",
          "mpirun --map-by slot:PE=2 --bind-to core -np 2 -x A=1 ./app --bind-to x" },
        { "openmpi", "mpirun --mca hwloc_base_binding_policy core --mca pml ob1 --oversubscribe -n 2 ./app",
          "mpirun --map-by slot:PE=2 --bind-to core --mca pml ob1 --oversubscribe -n 2 ./app" },
        { "openmpi", "mpirun --map-by ppr:2:node ./app",
          "mpirun -n 2 --map-by slot:PE=2 --bind-to core ./app" },
        { "openmpi", "mpirun -n 2 '/my dir/app' 'it'\\''s' '$(x)' ''",
          "mpirun --map-by slot:PE=2 --bind-to core -n 2 '/my dir/app' 'it'\\''s' '$(x)' ''" },
        { "openmpi", "mpirun -n 2 /bin/taskset -c 0 ./app",
          "mpirun --map-by slot:PE=2 --bind-to core -n 2 ./app" },
        { "openmpi", "mpirun -n 2 numactl -m 0 -C 0 --physcpubind=0 ./app",
          "mpirun --map-by slot:PE=2 --bind-to core -n 2 numactl -m 0 ./app" },
        { "openmpi", "mpirun --output-directory D --bind-to none -n 2 ./app",
          "mpirun --map-by slot:PE=2 --bind-to core --output-directory D -n 2 ./app" },
        { "srun", "srun --whole --newer-switch -c1 ./app",
          "srun --cpus-per-task=2 --cpu-bind=cores --whole --newer-switch ./app" },
        { "openmpi", "mpirun --mca rmaps_base_mapping_policy node -n 2 ./app",
          "mpirun --map-by slot:PE=2 --bind-to core -n 2 ./app" },
        { "srun", "srun --gpus-per-task=1 ./select_gpu apptainer exec image ./app",
          "srun --cpus-per-task=2 --cpu-bind=cores --gpus-per-task=1 ./select_gpu apptainer exec image "
          "./app" },
        { "srun", "srun --whole --export=NONE --cpus-per-gpu=1 --mem-bind=map_mem:0,0 ./app",
          "srun --cpus-per-task=2 --cpu-bind=cores --whole --export=NONE ./app" },
        { "srun", "salloc -N1 -n 2 taskset -c 0 srun --mem-bind=local ./gpu.sh taskset -c 1 ./app",
          "salloc -N1 -n 2 srun --cpus-per-task=2 --cpu-bind=cores --mem-bind=local ./gpu.sh ./app" },
        { "pals", "mpiexec -n 2 --ppn 2 -d 1 --cpu-bind=list:0:1 --env A=1 --no-vni ./gpu.sh ./app",
          "mpiexec --depth 2 --cpu-bind depth -n 2 --ppn 2 --env A=1 --no-vni ./gpu.sh ./app" },
        { "flux", "flux run -N1 -n2 -c1 -g1 -o cpu-affinity=off -opmi=simple -l ./app : x",
          "flux run --cores-per-task=2 -o cpu-affinity=per-task -N1 -n2 -g1 -opmi=simple -l ./app : x" },
        { "flux", "flux submit -N1 --tasks-per-node=2 --gpus-per-node=2 ./app",
          "flux submit -o cpu-affinity=per-task -N1 --tasks-per-node=2 --gpus-per-node=2 ./app" },
        { "flux", "flux run --cores=2 --tasks-per-core=1 ./app",
          "flux run -n 2 --cores-per-task=2 -o cpu-affinity=per-task ./app" },
        { "hydra", "mpiexec -genv A=1 -genv B 2 -bind-to user:0,1 -n 2 ./app",
          "mpiexec -bind-to core:2 -genv A=1 -genv B 2 -n 2 ./app" },
        { "intel", "mpiexec.hydra -genv I_MPI_PIN_PROCESSOR_LIST 0,1 -n 2 ./app",
          "mpiexec.hydra -genv I_MPI_PIN_DOMAIN auto -n 2 ./app" },
        { "srun", "srun -l -n2 -c1 --mpi pmix --cpu-bind map_cpu:0,1 -O --exclusive ./app -c 3",
          "srun --cpus-per-task=2 --cpu-bind=cores -l -n2 --mpi pmix --exclusive ./app -c 3" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_TEXT(cases[i].line, line_for(cramped(cases[i].launcher, cases[i].command, FOUR_CORES)),
                   cases[i].line);
}

static void test_no_line_is_guessed(void)
{
    static const char *const commands[] = { NULL,
                                            "mpirun -n 1 ./a :",
                                            "mpirun --app jobs.txt",
                                            "mpirun --newer-option D --bind-to none -n 2 ./app",
                                            "mpirun -n 2 './app",
                                            "mpirun -n",
                                            "mpirun --mca a",
                                            "" };

    for (size_t i = 0; i < COUNT(commands); i++) {
        const char *name = commands[i] ? commands[i] : "not seen";

        CHECK(name, !line_for(cramped("openmpi", commands[i], FOUR_CORES)));
        CHECK_CONTAINS(name, found("threads-share-cpu")->fix, "--map-by slot:PE=2 --bind-to core");
    }
    CHECK("a switch that took the program",
          !line_for(cramped("srun", "srun --newer-switch ./app -c 3 in", FOUR_CORES)));
    CHECK("an unknown launcher", !line_for(cramped("mpirun_rsh", "mpirun_rsh -np 2 ./app", FOUR_CORES)));
    CHECK_CONTAINS("plain words", found("threads-share-cpu")->fix, "2 cores of its own");
    CHECK("PALS's aprun", !line_for(cramped("pals", "aprun -n 2 -N 2 ./app", FOUR_CORES)));
    CHECK("a script of Flux's", !line_for(cramped("flux", "flux alloc -n2 ./job.sh", FOUR_CORES)));
    CHECK("CPUs counted another way",
          !line_for(cramped("srun", "srun --tres-per-task=cpu=1 ./app", FOUR_CORES)));
}

static void test_the_lists_that_hydra_split_are_joined(void)
{
    static const char *const cases[][2] = {
        { "mpiexec -hosts a 2 10.0.0.2 2 -n 4 ./app -hosts x y",
          "mpiexec -hosts a:2,10.0.0.2:2 -n 4 ./app -hosts x y" },
        { "mpiexec -genvlist A B -host a b sh x : -host c 1 ./b",
          "mpiexec -genvlist A,B -host a,b sh x : -host c:1 ./b" },
        { "mpiexec -hosts", "mpiexec -hosts" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct words command = { 0 };
        char *text = NULL;

        words_split(&command, cases[i][0]);
        hydra_launcher.mend(&command);
        words_append(&text, &command);
        CHECK_TEXT(cases[i][0], text, cases[i][1]);
        free(text);
        words_free(&command);
    }
    CHECK("as format 1 has it", !line_for(cramped("hydra", "mpiexec -n 2 -hosts a b ./app", FOUR_CORES)));
}

static void test_hardware_threads_differ_between_open_mpi_4_and_5(void)
{
    struct run *run = cramped("openmpi", "mpirun -n 2 ./app", "pack:1 core:2 pu:2");

    CHECK_TEXT("4", line_for(run),
               "mpirun --map-by slot:PE=2 --bind-to hwthread --use-hwthread-cpus -n 2 ./app");
    run = cramped("openmpi", "mpirun -n 2 ./app", "pack:1 core:2 pu:2");
    run->mpi_library = "Open MPI v5.0.3, package: Open MPI";
    CHECK_TEXT("5", line_for(run), "mpirun --map-by slot:PE=2:HWTCPUS --bind-to hwthread -n 2 ./app");
}

static void test_hardware_shapes_the_options(void)
{
    CHECK_TEXT("SMT", line_for(cramped("srun", "srun -n2 ./app", "pack:1 core:4 pu:2")),
               "srun --cpus-per-task=2 --cpu-bind=cores --threads-per-core=1 -n2 ./app");
    CHECK_TEXT("NUMA", line_for(cramped("hydra", "mpiexec -n 2 ./app", "pack:2 numa:1 core:4 pu:1")),
               "mpiexec -map-by core:4 -bind-to core:2 -n 2 ./app");
}

static void test_a_job_too_large_for_its_cpus_is_cut_down(void)
{
    static const char *const two_cores = "pack:1 core:2 pu:1";

    CHECK_TEXT("wrapper",
               line_for(cramped("hydra", "mpiexec -n 2 env A=1 OMP_NUM_THREADS=2 ./app", two_cores)),
               "mpiexec -bind-to core -genv OMP_NUM_THREADS 1 -n 2 env A=1 ./app");
    CHECK_TEXT("srun", line_for(cramped("srun", "srun -n2 ./app", two_cores)),
               "env OMP_NUM_THREADS=1 srun --cpus-per-task=1 --cpu-bind=cores -n2 ./app");
    CHECK_TEXT("nothing exported", line_for(cramped("srun", "srun --export=NONE ./app", two_cores)),
               "srun --cpus-per-task=1 --cpu-bind=cores --export=NONE /usr/bin/env OMP_NUM_THREADS=1 ./app");

    struct run *run = synthetic_run((struct synthetic){ .ranks = 4, .hardware = two_cores });

    stage_crowd(run, 0, 3, "0-1", 0.5);
    diagnose(run);
    CHECK_TEXT("ranks", found("ranks-share-cpu")->launch_line,
               "mpirun -n 2 --map-by slot:PE=1 --bind-to core ./app");
}

static void test_the_shells_settings_are_carried_or_undone(void)
{
    struct run *run = cramped("openmpi", "mpirun -n 2 ./app", FOUR_CORES);

    synthetic_setting(run, "OMP_NUM_THREADS", "2");
    synthetic_setting(run, "GOMP_CPU_AFFINITY", "0");
    synthetic_setting(run, "OMP_PROC_BIND", "MASTER");
    CHECK_TEXT("line", line_for(run),
               "env -u GOMP_CPU_AFFINITY mpirun --map-by slot:PE=2 --bind-to core -x OMP_PROC_BIND=close -x "
               "OMP_NUM_THREADS=2 -n 2 ./app");
}

static void test_rankscope_run_is_put_back(void)
{
    struct run *run = cramped(
        "openmpi", "mpirun -x LD_PRELOAD -x RANKSCOPE_OUTPUT -x RANKSCOPE_RUN_ID -n 2 ./app", FOUR_CORES);

    synthetic_setting(run, "RANKSCOPE_RUN_ID", "1");
    CHECK_TEXT("line", line_for(run), "rankscope run -- mpirun --map-by slot:PE=2 --bind-to core -n 2 ./app");
    run =
        cramped("srun", "env A=1 srun --export=LD_PRELOAD,RANKSCOPE_RUN_ID,RANKSCOPE_LINE ./app", FOUR_CORES);
    synthetic_setting(run, "RANKSCOPE_RUN_ID", "1");
    CHECK_TEXT("srun", line_for(run),
               "rankscope run -- env A=1 srun --cpus-per-task=2 --cpu-bind=cores --export=NONE ./app");
}

static void test_a_new_order_leaves_size_and_binding_alone(void)
{
    static const struct {
        const char *launcher, *command, *line;
    } cases[] = {
        { "openmpi", "mpirun --map-by node:OVERSUBSCRIBE --bind-to none -n 8 ./app",
          "mpirun --map-by ppr:4:node:OVERSUBSCRIBE --bind-to none -n 8 ./app" },
        { "openmpi", "mpirun --map-by ppr:4:node:PE=2 --rank-by node ./app",
          "mpirun -n 8 --map-by ppr:4:node:PE=2 ./app" },
        { "hydra", "mpiexec -ppn 1 -n 8 ./app", "mpiexec -ppn 4 -n 8 ./app" },
        { "srun", "srun -m cyclic -c2 ./app", "srun --distribution=block -c2 ./app" },
        { "srun", "srun -m cyclic:block --hint=nomultithread ./app",
          "srun --distribution=block:block --hint=nomultithread ./app" },
        { "hydra", "mpiexec -rankmap '(vector,0,1)' -n 8 ./app", "mpiexec -ppn 4 -n 8 ./app" },
        { "pals", "mpiexec -n 8 --env MPICH_RANK_REORDER_METHOD=0 ./app", "mpiexec --ppn 4 -n 8 ./app" },
        { "flux", "flux run -N2 -n8 --taskmap=cyclic ./app", "flux run --taskmap=block -N2 -n8 ./app" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .nodes = 2,
                                                            .ranks = 8,
                                                            .placement = SYNTHETIC_CYCLIC,
                                                            .launcher = cases[i].launcher,
                                                            .hardware = "pack:1 core:2 pu:1" });

        run->launcher_command = cases[i].command;
        synthetic_send(run, 0, 1, 1, 1000);
        diagnose(run);
        CHECK_TEXT(cases[i].line, found("off-node-traffic")->launch_line, cases[i].line);
    }
}

static void test_an_unseen_line_gets_only_the_options_to_change(void)
{
    struct run *run = cramped("srun", NULL, FOUR_CORES);

    run->mpi_library = "MVAPICH2 Version: 2.3.7";
    CHECK("no line", !line_for(run));
    CHECK_CONTAINS("options", found("threads-share-cpu")->fix,
                   "Launch with `MV2_ENABLE_AFFINITY=0 --cpus-per-task=2 --cpu-bind=cores`. Take out any "
                   "option that says otherwise");
}

static void test_open_mpi_4_parts_modifiers_by_commas_and_5_by_colons(void)
{
    static const struct {
        const char *library, *command, *mapping;
    } cases[] = {
        { "Open MPI v4.1.4", "mpirun --map-by slot:PE=1,OVERSUBSCRIBE -n 2 ./app",
          " slot:PE=2,OVERSUBSCRIBE " },
        { "Open MPI v4.1.4", "mpirun --map-by ppr:2:node:nooversubscribe,SPAN -n 2 ./app",
          " slot:PE=2,nooversubscribe " },
        { "Open MPI v5.0.3", "mpirun --map-by :OVERSUBSCRIBE:PE=1 -n 2 ./app", " slot:PE=2:OVERSUBSCRIBE " },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = cramped("openmpi", cases[i].command, FOUR_CORES);

        run->mpi_library = cases[i].library;
        CHECK_CONTAINS(cases[i].command, line_for(run), cases[i].mapping);
    }
}

static void test_open_mpi_maps_by_slot_only_where_there_is_no_other_host(void)
{
    struct run *run = cramped("openmpi", "mpirun -n 2 ./app", FOUR_CORES);

    synthetic_setting(run, "SLURM_JOB_ID", "7");
    CHECK_CONTAINS("an allocation", line_for(run), " ppr:2:node:PE=2 ");
    CHECK_CONTAINS("hosts", line_for(cramped("openmpi", "mpirun -H a:2,b:2 -n 2 ./app", FOUR_CORES)),
                   " ppr:2:node:PE=2 ");
    CHECK_CONTAINS("a file", line_for(cramped("openmpi", "mpirun --hostfile f -n 2 ./app", FOUR_CORES)),
                   " ppr:2:node:PE=2 ");
    run = synthetic_run(
        (struct synthetic){ .nodes = 2, .ranks = 4, .threads = 2, .hardware = "pack:1 core:8 pu:1" });
    stage_move(run, 1, 1);
    stage_crowd(run, 0, 0, "0", 0.5);
    CHECK_CONTAINS("unequal nodes", line_for(run), "--map-by node:PE=2 ");
}

static void test_open_mpi_4_is_never_given_both_its_list_and_x(void)
{
    struct run *run = cramped(
        "openmpi", "mpirun --mca mca_base_env_list 'OMP_NUM_THREADS=2;PATH;GOMP_CPU_AFFINITY=0' -n 2 ./app",
        "pack:1 core:2 pu:1");

    synthetic_setting(run, "OMP_NUM_THREADS", "2");
    synthetic_setting(run, "GOMP_CPU_AFFINITY", "0");
    CHECK_TEXT("line", line_for(run),
               "mpirun --map-by slot:PE=1 --bind-to core --mca mca_base_env_list 'PATH;OMP_NUM_THREADS=1' -n "
               "2 ./app");
}

static void test_intel_mpi_is_told_to_overrule_the_scheduler(void)
{
    for (int scheduled = 0; scheduled < 2; scheduled++) {
        struct run *run = synthetic_run(
            (struct synthetic){ .nodes = 2, .ranks = 8, .placement = SYNTHETIC_CYCLIC, .launcher = "intel" });

        run->launcher_command = "mpiexec -n 8 ./app";
        run->setting_count = 0;
        if (scheduled)
            synthetic_setting(run, "PBS_JOBID", "7");
        synthetic_send(run, 0, 1, 1, 1000);
        diagnose(run);
        CHECK_TEXT("line", found("off-node-traffic")->launch_line,
                   scheduled ? "env I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpiexec -ppn 4 -n 8 ./app"
                             : "mpiexec -ppn 4 -n 8 ./app");
    }
}

static void test_what_the_line_lacks_is_pointed_out(void)
{
    CHECK_CONTAINS("quoted", line_for(cramped("openmpi", "mpirun -x TOKEN=*** -n 2 ./app", FOUR_CORES)),
                   "'TOKEN=***'");
    CHECK_CONTAINS("fix", found("threads-share-cpu")->fix, "will not work until you put back");

    struct run *run = cramped("openmpi", "mpirun -n 2 ./app", FOUR_CORES);

    synthetic_setting(run, "APPTAINER_NAME", "a.sif");
    line_for(run);
    CHECK_CONTAINS("a container", found("threads-share-cpu")->fix, "the container a.sif");
}

static void test_ranks_move_between_nodes(void)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 8, .launcher = "hydra" });

    run->launcher_command = "mpiexec -ppn 4 -n 8 ./app";
    run->setting_count = 0;
    synthetic_send(run, 0, 4, 1, 1000);
    diagnose(run);
    CHECK_TEXT("round-robin", found("off-node-traffic")->launch_line, "mpiexec -ppn 1 -n 8 ./app");

    run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 4, .launcher = "srun" });
    run->launcher_command = "srun --ntasks-per-node 3 -n4 ./app";
    run->setting_count = 0;
    stage_move(run, 2, 0);
    diagnose(run);
    CHECK_TEXT("evened out", found("uneven-nodes")->launch_line, "srun --ntasks-per-node=2 -n4 ./app");
}

UNIT_MAIN(TEST(test_the_lists_that_hydra_split_are_joined), TEST(test_ranks_move_between_nodes),
          TEST(test_open_mpi_4_parts_modifiers_by_commas_and_5_by_colons),
          TEST(test_open_mpi_maps_by_slot_only_where_there_is_no_other_host),
          TEST(test_open_mpi_4_is_never_given_both_its_list_and_x),
          TEST(test_intel_mpi_is_told_to_overrule_the_scheduler), TEST(test_commands_are_corrected),
          TEST(test_no_line_is_guessed), TEST(test_hardware_threads_differ_between_open_mpi_4_and_5),
          TEST(test_hardware_shapes_the_options), TEST(test_a_job_too_large_for_its_cpus_is_cut_down),
          TEST(test_the_shells_settings_are_carried_or_undone), TEST(test_rankscope_run_is_put_back),
          TEST(test_a_new_order_leaves_size_and_binding_alone),
          TEST(test_an_unseen_line_gets_only_the_options_to_change),
          TEST(test_what_the_line_lacks_is_pointed_out))
