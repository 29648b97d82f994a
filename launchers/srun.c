/* Slurm's srun, from its manual and its option table. It forwards the whole environment, unless --export or
 * the variables that stand for it give a list. */
#include "base/memory.h"
#include "launchers/common/cpu_lists.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct launcher_signs srun_signs = {
    .name = "srun",
    .sign = "SLURM_STEP_ID",
    .rank = "SLURM_PROCID",
    .local_rank = "SLURM_LOCALID",
    .size = "SLURM_STEP_NUM_TASKS",
    .keys = { "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "PMIX_NAMESPACE" },
    .interactive = "SLURM_PTY_PORT",
};

static bool starts_with_keyword(const char *list, const char *keyword)
{
    return strncasecmp(list, keyword, strlen(keyword)) == 0 && strchr(",", list[strlen(keyword)]);
}

/* NONE cannot be joined with names, but names alone export nothing else either. */
static char *with_our_variables(struct launch *launch, const char *list)
{
    if (strcasecmp(list, "ALL") == 0)
        return must_format("%s", list);
    /* Beside ALL, the environment's value beats the list's, so ours must not hide the user's. */
    for (size_t i = 0; starts_with_keyword(list, "ALL") && i < launch->were_unset.count; i++) {
        char *entry = must_format(",%s=", launch->were_unset.items[i]);

        if (strstr(list, entry))
            unsetenv(launch->were_unset.items[i]);
        free(entry);
    }
    return forward_list(
        launch, starts_with_keyword(list, "NONE") || starts_with_keyword(list, "NIL") ? "" : list, ',');
}

/* Stops at the program, whose own arguments may well include an --export. */
static void extend_options(struct launch *launch, size_t at)
{
    struct words *command = &launch->command;

    while (at < command->count && command->items[at][0] == '-' && strcmp(command->items[at], "--") != 0) {
        struct launch_option option = option_read(&srun_launcher.options, command, at);

        at += option.word_count;
        if (!option_is(&option, "export") || !*option.value)
            continue;
        char *list = with_our_variables(launch, option.value);

        words_replace(command, at - 1, must_format("%s%s", option.word_count == 1 ? "--export=" : "", list));
        free(list);
    }
}

static void forward(struct launch *launch)
{
    /* sbatch --export leaves its list in the second of these. */
    const char *variable = getenv("SRUN_EXPORT_ENV") ? "SRUN_EXPORT_ENV" : "SLURM_EXPORT_ENV",
               *list = getenv(variable);

    if (list) {
        char *extended = with_our_variables(launch, list);
        setenv(variable, extended, 1);
        free(extended);
    }
    for (size_t from = launch->launcher_at + 1; from < launch->command.count;
         from = forward_program_end(launch, from) + 1)
        extend_options(launch, from);
}

static void unforward(struct words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        char *word = words->items[i], *kept = NULL;
        size_t start = word && strncmp(word, "--export=", strlen("--export=")) == 0 ? strlen("--export=") : 0;

        if (!word || (!start && !(i && word_is_option(words->items[i - 1], "export"))))
            continue;
        for (char *rest = word + start, *entry; (entry = strsep(&rest, ","));)
            if (!word_is_one_of(entry, FORWARDED_VARIABLES " " LINE_VARIABLE))
                list_append(&kept, ',', entry);
        words_replace(words, i, must_format("%s%s", start ? "--export=" : "", kept ? kept : "NONE"));
        free(kept);
    }
}

/* What follows a colon orders a node's CPUs, and stays. */
static void distribute(struct launch_line *line, const char *order)
{
    const char *old = line_value(line, "m distribution"), *within_node = old ? strchr(old, ':') : NULL;

    words_add(&line->added, "--distribution=%s%s", order, within_node ? within_node : "");
    line_drop(line, "m distribution");
    line_unset(line, "MPICH_RANK_REORDER_METHOD"); /* with it, Cray's MPI numbers the ranks anew */
}

static void place(struct launch_line *line, const struct layout *layout)
{
    if (layout->moves && line->job.nodes > 1) {
        line_drop(line, line->launcher->options.per_node);
        line_add(line, "--ntasks-per-node=%zu", layout->per_node);
    }
    if (layout->reorders)
        distribute(line, layout->cyclic ? "cyclic" : "block");
}

/* Lists of NUMA domains were meant for the old CPUs, and srun refuses two ways to count CPUs. */
static void drop_old_cpus(struct launch_line *line)
{
    const char *resources = line_value(line, "tres-per-task");

    line_drop_with(line, "mem-bind", ":");
    line->usable &= !resources || !strstr(resources, "cpu");
}

/* The hint binds by itself, and beside --cpu-bind it would be ignored. */
static void bind_ranks(struct launch_line *line, const struct layout *layout)
{
    drop_old_cpus(line);
    line_add(line, "--cpus-per-task=%zu", layout->threads);
    if (line->job.one_thread_per_core)
        line_add(line, "--hint=nomultithread");
    else if (layout->hardware_threads)
        line_add(line, "--cpu-bind=threads");
    else
        line_add(line, "--cpu-bind=cores %s", layout->smt ? "--threads-per-core=1" : "");
}

/* srun refuses a mask with a CPU that is not the step's, so the step must take all that the job has. */
static void pin(struct launch_line *line, const struct words *cpus)
{
    size_t each = line->job.node_cpus / cpus->count;
    char *masks = cpus_as_masks(cpus);

    line->usable &= !line->next;
    line_drop(line, each ? line->launcher->options.binding : "cpu-bind cpu_bind hint");
    drop_old_cpus(line);
    if (each)
        line_add(line, "--cpus-per-task=%zu", each);
    if (line->job.one_thread_per_core && !line_value(line, "threads-per-core"))
        line_add(line, "--threads-per-core=1");
    if (each && each * cpus->count == line->job.node_cpus) {
        words_add(&line->added, "--cpu-bind=mask_cpu:%s", masks);
    } else {
        line_add(line, "--cpu-bind=none");
        line_pin_by_taskset(line, cpus);
    }
    free(masks);
}

/* --gpus-per-task and --ntasks-per-gpu bind unless they are told not to. */
static void show_all_gpus(struct launch_line *line)
{
    if (!line_setting(line, "SLURM_GPUS_ON_NODE"))
        return;
    line_drop(line, "gpu-bind");
    line_drop_with(line, "tres-bind", "gpu");
    for (struct launch_line *part = line; part; part = part->next)
        line_add(part, "--gpu-bind=none");
}

static void set(struct launch_line *line, const char *name, const char *value)
{
    const char *exported = line_value(line, "export");

    line->variables_last = exported && !starts_with_keyword(exported, "ALL");
    words_add(&line->variables, "%s=%s", name, value);
}

static void offer_pmi(struct launch_line *line)
{
    const char *library = line->job.mpi_library;

    words_add(
        &line->notes,
        "Have srun offer the interface that this MPI starts through; `srun --mpi=list` shows the choices.");
    line_drop(line, "mpi");
    line_add(line, "--mpi=%s",
             strstr(library, "Open MPI") ? "pmix"
             : strstr(library, "CRAY")   ? "cray_shasta"
                                         : "pmi2");
    if (strstr(library, "Intel"))
        words_add(&line->notes, "Set I_MPI_PMI_LIBRARY to the path of Slurm's libpmi2.so.");
}

const struct launcher srun_launcher = {
    .signs = &srun_signs,
    .commands = "srun",
    .options = {
        .switches = "E H I K O Q V X Z h k l s u v async bcast compress consolidate-segments contiguous "
                    "debugger-test disable-status exact exclusive external-launcher help hold immediate "
                    "interactive kill-on-bad-exit label multi-prog nice no-allocate no-kill oom-kill-step "
                    "overcommit overlap oversubscribe parsable preserve-env propagate pty quiet quit-on-interrupt "
                    "reboot resv-ports send-libs spread-job spread-segments stepmgr test-only unbuffered usage "
                    "use-min-nodes verbose version wait-for-children whole x11",
        .variable_lists = "export",
        .ranks = "n ntasks",
        .per_node = "ntasks-per-node tasks-per-node",
        .binding = "B c cpu-bind cpu_bind cpus-per-gpu cpus-per-task extra-node-info hint ntasks-per-core O "
                   "overcommit threads-per-core",
    },
    .forward = forward,
    .unforward = unforward,
    .binds_each_program = true,
    .place = place,
    .bind = bind_ranks,
    .pin = pin,
    .show_all_gpus = show_all_gpus,
    .set = set,
    .offer_pmi = offer_pmi,
};
