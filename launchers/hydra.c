/* Hydra, the mpiexec of MPICH and MVAPICH, and Intel MPI's version of it, from their -help. They forward the
 * whole environment unless they are told not to. */
#include "base/memory.h"
#include "launchers/common/cpu_lists.h"
#include "launchers/launcher.h"

#include <stdlib.h>
#include <string.h>

const struct launcher_signs intel_signs = {
    .name = "intel",
    .sign = "I_MPI_HYDRA_UUID",
    .rank = "PMI_RANK",
    .local_rank = "MPI_LOCALRANKID",
    .size = "PMI_SIZE",
    .keys = { "I_MPI_HYDRA_UUID" },
    .commands = { "mpirun", "mpiexec" },
};

/* Hydra puts nothing unique in the environment, but tells its proxy where mpirun listens. */
const struct launcher_signs hydra_signs = {
    .name = "hydra",
    .rank = "PMI_RANK",
    .local_rank = "MPI_LOCALRANKID",
    .size = "PMI_SIZE",
    .proxy = { "hydra_pmi_proxy", "flux-shell" }, /* a nearer one of Flux hides it, and gives no key */
    .proxy_keys = { "--control-port", "--pgid" },
    .commands = { "mpirun", "mpiexec" },
};

/* The value that `flag` gives the variable among these words, or NULL. */
static const char *assigned(const struct launch *launch, size_t from, size_t end, const char *flag,
                            const char *name)
{
    const char *value = NULL;

    for (size_t i = from; i + 1 < end; i++) {
        const char *word = launch->command.items[i], *entry = launch->command.items[i + 1];

        if (word_is_option(word, flag + 1) && word_names(entry, name))
            value = strchr(entry, '=') ? strchr(entry, '=') + 1 : launch->command.items[i + 2];
    }
    return value;
}

/* Puts `flag NAME VALUE` at `at` for each variable that the words from `from` to `end` leave out. */
static void name_variables(struct launch *launch, size_t at, size_t from, size_t end, const char *flag)
{
    for (char **name = launch->variables.items; *name; name++) {
        const char *global = assigned(launch, launch->launcher_at, launch->command.count, "-genv", *name);

        if (assigned(launch, from, end, flag, *name) || (!global && !getenv(*name)))
            continue;
        words_insert(&launch->command, at, global ? global : getenv(*name));
        words_insert(&launch->command, at, *name);
        words_insert(&launch->command, at, flag);
        end += 3;
    }
}

static bool restricts_by_default(void)
{
    const char *mpich = getenv("HYDRA_ENV"), *intel = getenv("I_MPI_HYDRA_ENV");

    return (mpich && strcmp(mpich, "all") != 0) || (intel && strcmp(intel, "all") != 0);
}

static size_t find_flag(const struct launch *launch, size_t from, size_t end, const char *flags)
{
    while (from < end && !word_is_option(launch->command.items[from], flags))
        from++;
    return from;
}

static void forward(struct launch *launch)
{
    size_t first = launch->launcher_at + 1;

    if (restricts_by_default()
        || find_flag(launch, first, launch->command.count, "genvnone genvlist genvexcl")
               < launch->command.count)
        name_variables(launch, first, first, launch->command.count, "-genv");
    /* Under Intel MPI, a program's own list hides even what -genv sets. */
    for (size_t from = first; from < launch->command.count; from = forward_program_end(launch, from) + 1) {
        size_t end = forward_program_end(launch, from),
               at = find_flag(launch, from, end, "envnone envlist envexcl");

        if (at < end)
            name_variables(launch, at, from, end, "-env");
    }
}

/* The other values may be the user's own. */
static void unforward(struct words *words)
{
    for (size_t i = 0; i + 2 < words->count; i++)
        if (word_is_option(words->items[i], "env genv")
            && strcmp(words->items[i + 1], "RANKSCOPE_RUN_ID") == 0)
            words_remove(words, i, 3);
}

/* Joins the pieces that follow a list, up to an option or a program. Returns the position after them. */
static size_t join_pieces(struct words *command, size_t list)
{
    size_t at = list + 1;

    for (; at < command->count; at++) {
        const char *piece = command->items[at];
        char *program = forward_find(piece);
        const bool ends = program || strchr("-:", piece[0]) || strchr(piece, '/');

        free(program);
        if (ends)
            break;
        list_append(&command->items[list], piece[strspn(piece, "0123456789")] ? ',' : ':', piece);
        words_remove(command, at, 1);
    }
    return at;
}

/* Hydra splits some lists in place, so /proc shows `-hosts a:2,b` as `-hosts a 2 b`. */
static void mend(struct words *command)
{
    for (size_t at = 1; at < command->count; at++) {
        while (at < command->count && command->items[at][0] == '-') {
            const struct launch_option option = option_read(&hydra_launcher.options, command, at);
            const bool is_list = option_is(&option, "envexcl envlist genvexcl genvlist host hostlist hosts");

            at = is_list && option.word_count == 2 ? join_pieces(command, at + 1) : at + option.word_count;
        }
        while (at < command->count && strcmp(command->items[at], ":") != 0)
            at++;
    }
}

static void set(struct launch_line *line, const char *name, const char *value)
{
    line_add(line, "-genv %s", name);
    words_add(&line->added, "%s", value);
}

/* Intel MPI lets the scheduler's placement outrank the line's. This variable is for mpiexec itself. */
static void overrule_scheduler(struct launch_line *line)
{
    const char *name = "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT";

    if (line->launcher != &intel_launcher || !line->job.scheduled)
        return;
    line_forget(line, name);
    words_add(&line->variables, "%s=0", name);
}

static void place(struct launch_line *line, const struct layout *layout)
{
    if (line->job.nodes < 2 || (!layout->moves && !layout->reorders))
        return;
    line_drop(line, line->launcher->options.per_node);
    line_add(line, "-ppn %zu", layout->cyclic ? 1 : layout->per_node);
    overrule_scheduler(line);
}

static void pin_hydra(struct launch_line *line, const struct words *cpus)
{
    char *list = cpus_each_named(cpus);

    line_drop(line, line->launcher->options.binding);
    line_add(line, "-bind-to");
    words_add(&line->added, "user:%s", list);
    free(list);
}

static void bind_hydra(struct launch_line *line, const struct layout *layout)
{
    const char *unit = layout->hardware_threads ? "hwthread" : "core";

    if (layout->per_numa && layout->stride > layout->threads)
        line_add(line, "-map-by %s:%zu", unit, layout->stride);
    if (layout->threads > 1)
        line_add(line, "-bind-to %s:%zu", unit, layout->threads);
    else
        line_add(line, "-bind-to %s", unit);
}

static void forget_intel_lists(struct launch_line *line)
{
    line_unset(line, "I_MPI_PIN");
    line_unset(line, "I_MPI_PIN_PROCESSOR_LIST");
    line_unset(line, "I_MPI_PIN_PROCESSOR_EXCLUDE_LIST");
}

/* "auto" divides a node's CPUs equally among its ranks. */
static void bind_intel(struct launch_line *line, const struct layout *layout)
{
    (void)layout;
    forget_intel_lists(line);
    line_set(line, "I_MPI_PIN_DOMAIN", "auto");
}

static void pin_intel(struct launch_line *line, const struct words *cpus)
{
    char *masks = cpus_as_masks(cpus), *domains = must_format("[%s]", masks);

    line_drop(line, line->launcher->options.binding);
    forget_intel_lists(line);
    line_unset(line, "I_MPI_PIN_ORDER");
    line_set(line, "I_MPI_PIN_DOMAIN", domains);
    free(domains);
    free(masks);
}

/* clang-format off */
#define HYDRA_FAMILY \
    .options = { \
        .one_value = "bind-to binding bootstrap bootstrap-exec bootstrap-exec-args branch-count configfile " \
                     "cpu-bind demux envexcl envlist errfile-pattern f gdb-args genvexcl genvlist " \
                     "gpus-per-proc grr gtool gtoolfile gwdir host hostfile hostlist hosts hosts-group iface " \
                     "launcher launcher-exec localhost machine machinefile map-by membind " \
                     "memory-alloc-kinds n nameserver np order-nodes outfile-pattern path perhost ppn " \
                     "prepend-pattern rankmap rmk s topolib usize wdir", \
        .two_values = "env genv", \
        .variables = "env genv", \
        .program_files = "configfile", \
        .ranks = "n np", \
        .per_node = "grr perhost ppn rankmap rr", \
        .binding = "bind-to binding cpu-bind map-by", \
        .hosts = "host hostlist hosts", \
        .host_files = "f hostfile machine machinefile", \
    }, \
    .forward = forward, .unforward = unforward, .mend = mend, \
    .host_option = "-hosts", .place = place, .set = set
/* clang-format on */

const struct launcher hydra_launcher = {
    .signs = &hydra_signs,
    .commands = "mpiexec.hydra mpirun.mpich mpiexec.mpich",
    .version_marks = { "HYDRA" },
    .bind = bind_hydra,
    .pin = pin_hydra,
    HYDRA_FAMILY,
};

const struct launcher intel_launcher = {
    .signs = &intel_signs,
    .version_marks = { "Intel(R) MPI" },
    .bind = bind_intel,
    .pin = pin_intel,
    HYDRA_FAMILY,
};
