/* Open MPI's mpirun, from its manual and option tables in 4.1 and 5.0.
 *
 * It forwards to other hosts only what is named, by -x or by the parameter mca_base_env_list. Version 4
 * refuses to start a job that uses both, so whichever the user has is the one to extend. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIST "mca_base_env_list"
#define PARAMETERS "mca gmca omca gomca prtemca pmixmca gpmixmca"
#define BLANKS " \t\r\n"

const struct launcher_signs open_mpi_signs = {
    .name = "openmpi",
    .sign = "OMPI_COMM_WORLD_RANK",
    .rank = "OMPI_COMM_WORLD_RANK",
    .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
    .size = "OMPI_COMM_WORLD_SIZE",
    .keys = { "OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE" },
    .commands = { "mpirun", "mpiexec", "orterun", "prterun" },
    .becomes = "prterun",
    .typed_as = "mpirun",
};

/* The index of the parameter's value among the words, or 0. */
static size_t find_parameter(const struct words *words, size_t from, const char *name)
{
    for (size_t i = from; i + 2 < words->count; i++)
        if (word_is_option(words->items[i], PARAMETERS) && strcmp(words->items[i + 1], name) == 0)
            return i + 2;
    return 0;
}

static bool launches_version_5(const struct launch *launch)
{
    const char *version = strstr(launch->identified_by, "(Open MPI)");

    return version ? strtol(version + strlen("(Open MPI)"), NULL, 10) >= 5
                   : strcmp(launch->identified_by, "prterun") == 0;
}

/* The index of `OMPI_MCA_name=...` given to an env command before the launcher, or 0. */
static size_t parameter_before_launcher(const struct launch *launch, const char *variable)
{
    for (size_t i = 1; i < launch->launcher_at; i++)
        if (word_names(launch->command.items[i], variable) && strchr(launch->command.items[i], '='))
            return i;
    return 0;
}

static char *unquoted(char *value)
{
    size_t length = strlen(value += strspn(value, BLANKS));

    while (length > 0 && strchr(BLANKS, value[length - 1]))
        length--;
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return quoted ? must_format("%.*s", (int)length - 2, value + 1) : must_format("%.*s", (int)length, value);
}

static char *parameter_in_file(const char *directory, const char *file, const char *name)
{
    char *path = must_format("%s/%s", directory ? directory : "", file), *line = NULL, *value = NULL;
    FILE *in = directory ? fopen(path, "re") : NULL;
    size_t room = 0;

    while (in && getline(&line, &room, in) > 0) {
        char *at = line + strspn(line, BLANKS);

        if (strncmp(at, name, strlen(name)) != 0)
            continue;
        at += strlen(name);
        at += strspn(at, BLANKS);
        if (*at == '=') {
            free(value);
            value = unquoted(at + 1);
        }
    }
    if (in)
        fclose(in);
    free(line);
    free(path);
    return value;
}

/* From the environment, the user's file or the site's, in Open MPI's order. The caller frees it; may be NULL.
 */
static char *parameter_elsewhere(const struct launch *launch, const char *name)
{
    char *variable = must_format("OMPI_MCA_%s", name),
         *mpirun = forward_executable(launch->command.items[launch->launcher_at]);
    const char *prefix = mpirun ? dirname(dirname(mpirun)) : NULL, *set = getenv(variable);
    char *value =
        set ? must_format("%s", set) : parameter_in_file(getenv("HOME"), ".openmpi/mca-params.conf", name);

    if (!value && prefix && strcmp(prefix, "/usr") == 0)
        value = parameter_in_file("/etc/openmpi", "openmpi-mca-params.conf", name);
    else if (!value)
        value = parameter_in_file(prefix, "etc/openmpi-mca-params.conf", name);
    free(mpirun);
    free(variable);
    return value;
}

static char list_separator(const struct launch *launch)
{
    size_t at = find_parameter(&launch->command, launch->launcher_at, LIST "_delimiter");
    char *elsewhere = parameter_elsewhere(launch, LIST "_delimiter");
    const char *chosen = at ? launch->command.items[at] : elsewhere;
    char separator = (chosen && *chosen ? chosen : ";")[0];

    free(elsewhere);
    return separator;
}

/* Version 4 ignores -x on the line beside --app, and then the list serves unless the file has -x itself. */
static bool app_file_needs_list(const struct launch *launch)
{
    size_t at = launch->launcher_at + 1;
    char word[4];
    bool has_x = false;

    while (at + 1 < launch->command.count && !word_is_option(launch->command.items[at], "app"))
        at++;
    FILE *in = !launches_version_5(launch) && at + 1 < launch->command.count
                   ? fopen(launch->command.items[at + 1], "re")
                   : NULL;
    if (!in)
        return false;
    while (fscanf(in, "%3s%*[^" BLANKS "]", word) == 1)
        has_x |= word_is_option(word, "x");
    fclose(in);
    for (size_t i = launch->launcher_at + 1; i < launch->command.count; i++)
        has_x |= word_is_option(launch->command.items[i], "x");
    return !has_x;
}

static bool extend_list(struct launch *launch)
{
    size_t on_line = find_parameter(&launch->command, launch->launcher_at, LIST),
           before = parameter_before_launcher(launch, "OMPI_MCA_" LIST);
    char *elsewhere = parameter_elsewhere(launch, LIST);
    const char *list = on_line  ? launch->command.items[on_line]
                       : before ? strchr(launch->command.items[before], '=') + 1
                                : elsewhere;
    char *extended = list || app_file_needs_list(launch)
                         ? forward_list(launch, list ? list : "", list_separator(launch))
                         : NULL;

    if (on_line)
        words_replace(&launch->command, on_line, must_format("%s", extended));
    else if (before)
        words_replace(&launch->command, before, must_format("OMPI_MCA_" LIST "=%s", extended));
    else if (extended)
        setenv("OMPI_MCA_" LIST, extended, 1);

    bool used = extended != NULL;
    free(extended);
    free(elsewhere);
    return used;
}

/* Only NAME=VALUE counts if `with_value`. */
static bool exports(const struct launch *launch, size_t from, const char *name, bool with_value)
{
    for (size_t i = from, end = forward_program_end(launch, from); i + 1 < end; i++)
        if (word_is_option(launch->command.items[i], "x") && word_names(launch->command.items[i + 1], name)
            && (!with_value || strchr(launch->command.items[i + 1], '=')))
            return true;
    return false;
}

/* Each program has its own -x. In version 5 it also inherits the first program's values. */
static void forward(struct launch *launch)
{
    size_t first = launch->launcher_at + 1;

    if (extend_list(launch))
        return;
    for (size_t from = first; from < launch->command.count; from = forward_program_end(launch, from) + 1) {
        size_t at = from;

        for (char **name = launch->variables.items; *name; name++) {
            if (exports(launch, from, *name, false)
                || (launches_version_5(launch) && exports(launch, first, *name, true)))
                continue;
            words_insert(&launch->command, at++, "-x");
            words_insert(&launch->command, at++, *name);
        }
    }
}

static void unforward(struct words *words)
{
    for (size_t i = 0; i + 1 < words->count; i++)
        if (word_is_option(words->items[i], "x")
            && word_is_one_of(words->items[i + 1], FORWARDED_VARIABLES " " LINE_VARIABLE))
            words_remove(words, i, 2);
}

static char separator_on(const struct launch_line *line)
{
    size_t at = find_parameter(&line->options, 0, LIST "_delimiter");

    return (at && *line->options.items[at] ? line->options.items[at] : ";")[0];
}

static bool unlist(struct launch_line *line, const char *name)
{
    size_t at = find_parameter(&line->options, 0, LIST);
    char *kept = NULL, separator[] = { separator_on(line), '\0' };
    bool given = false;

    if (!at)
        return false;
    for (char *rest = line->options.items[at], *entry; (entry = strsep(&rest, separator));)
        if (word_names(entry, name))
            given |= strchr(entry, '=') != NULL;
        else
            list_append(&kept, *separator, entry);
    words_replace(&line->options, at, kept ? kept : must_calloc(1, 1));
    return given;
}

/* `entry` is NAME or NAME=VALUE. */
static void pass_on(struct launch_line *line, const char *entry)
{
    size_t at = find_parameter(&line->options, 0, LIST);

    if (at) {
        list_append(&line->options.items[at], separator_on(line), entry);
        words_add(&line->notes, "Put `%s` in " LIST ".", entry);
        return;
    }
    for (struct launch_line *part = line; part; part = part->next) {
        words_add(&part->added, "-x");
        words_add(&part->added, "%s", entry);
    }
}

static void set(struct launch_line *line, const char *name, const char *value)
{
    char *entry = must_format("%s=%s", name, value);

    pass_on(line, entry);
    free(entry);
}

bool line_ran_open_mpi_5(const struct launch_line *line)
{
    const char *version = strstr(line->job.mpi_library, "Open MPI v");

    return version && strtol(version + strlen("Open MPI v"), NULL, 10) >= 5;
}

static bool has_one_host(const struct launch_line *line)
{
    const char *hosts = line_value(line, line->launcher->options.hosts);

    return line->job.nodes == 1 && !line->job.scheduled && !(hosts && strchr(hosts, ','))
           && !line_value(line, line->launcher->options.host_files);
}

/* `ppr` and `node` start anew with each program, which overfills a node or stops the launch. So where there
 * are several hosts the mapping stays, and that leaves one core per rank. */
static bool can_map_programs(const struct launch_line *line, const struct layout *layout)
{
    return layout->binds && !layout->moves && !layout->reorders
           && (has_one_host(line)
               || (layout->threads == 1 && !layout->hardware_threads
                   && !line_value(line, "bynode rankfile rf")));
}

static void keep_mapping(struct launch_line *line)
{
    const char *mapping = line_value(line, "map-by mapby"), *order = line_value(line, "rank-by rankby");

    if (mapping)
        line_add(line, "--map-by %s", mapping);
    if (order)
        line_add(line, "--rank-by %s", order);
}

/* Under `slot:PE=N` a rank takes N slots, so ranks spill onto any further hosts, and version 4 then loses its
 * daemons. It is safe only where there is no further host. */
static char *new_mapping(struct launch_line *line, const struct layout *layout)
{
    const bool one_host = has_one_host(line);

    if (line->several_programs)
        return must_format("slot");
    if (layout->cyclic)
        return must_format("node");
    if (layout->per_numa)
        return must_format("ppr:%zu:numa", layout->per_numa);
    if (layout->regular && !one_host)
        return must_format("ppr:%zu:node", layout->per_node);
    if (one_host || !layout->binds || layout->threads == 1)
        return must_format("slot");
    words_add(&line->notes, "The nodes have unequal numbers of ranks, so this places them round-robin.");
    return must_format("node");
}

/* Version 4 parts modifiers by commas, and version 5 by colons. Each refuses or misreads the other's. */
static char *new_modifiers(const struct launch_line *line, const struct layout *layout,
                           const char *old_mapping)
{
    char separator = line_ran_open_mpi_5(line) ? ':' : ',', *copy = must_format("%s", old_mapping),
         *rest = copy;
    char *modifiers = layout->binds ? must_format("PE=%zu", layout->threads) : NULL;

    if (layout->binds && layout->hardware_threads && line_ran_open_mpi_5(line))
        list_append(&modifiers, separator, "HWTCPUS");
    for (int fields = strncasecmp(copy, "ppr:", 4) == 0 ? 3 : 1; fields > 0; fields--)
        strsep(&rest, ":");
    for (const char *old; (old = strsep(&rest, ":,"));)
        if (layout->binds ? strcasestr(old, "OVERSUB") || strcasestr(old, "NOLOCAL")
                          : strncasecmp(old, "file=", 5) != 0)
            list_append(&modifiers, separator, old);
    free(copy);
    return modifiers;
}

/* One option both places ranks on nodes and gives them CPUs. */
static void place(struct launch_line *line, const struct layout *layout)
{
    if (line->several_programs && !has_one_host(line)) {
        keep_mapping(line);
        return;
    }
    const struct option_table *table = &line->launcher->options;
    const char *old = line_value(line, "map-by mapby");
    char *mapping = new_mapping(line, layout), *modifiers = new_modifiers(line, layout, old ? old : "");

    /* The old options may be all that says how many ranks there are. */
    if (!line_value(line, table->ranks) && !line->several_programs && layout->ranks == line->job.ranks)
        line_add(line, "-n %zu", layout->ranks);
    if (modifiers)
        list_append(&mapping, ':', modifiers);
    words_add(&line->added, "--map-by");
    words_add(&line->added, "%s", mapping);
    line_drop(line, table->per_node);
    line_drop(line, "bycore bynode byslot map-by mapby rank-by rankby rankfile rf");
    line_unset(line, "rmaps_base_mapping_policy");
    line_unset(line, "rmaps_default_mapping_policy");
    free(modifiers);
    free(mapping);
}

static void drop_binding(struct launch_line *line)
{
    line_drop(line, "bind-to bindto bind-to-core bind-to-socket cpu-list cpu-set");
    line_unset(line, "hwloc_base_binding_policy");
    line_unset(line, "hwloc_base_cpu_list");
    line_unset(line, "hwloc_base_cpu_set");
    line_unset(line, "hwloc_default_binding_policy");
}

/* Only a rank file gives each rank its own list of CPUs. A mapping with PE=N must bind, and taskset then
 * overrules it. */
static void pin(struct launch_line *line, const struct words *cpus)
{
    const char *mapping = line_value(line, "map-by mapby");

    if (line->seen && !(mapping && strchr(mapping, '='))
        && !line_value(line, "cpus-per-proc cpus-per-rank rankfile rf")) {
        drop_binding(line);
        line_add(line, "--bind-to none");
    }
    line_pin_by_taskset(line, cpus);
}

static void bind_ranks(struct launch_line *line, const struct layout *layout)
{
    drop_binding(line);
    line_add(line, "--bind-to %s", layout->hardware_threads ? "hwthread" : "core");
    if (layout->hardware_threads && !line_ran_open_mpi_5(line))
        line_add(line, "--use-hwthread-cpus");
}

const struct launcher open_mpi_launcher = {
    .signs = &open_mpi_signs,
    .commands = "orterun prterun",
    .version_marks = { "(Open MPI)", "(OpenRTE)" },
    .options = {
        .one_value = "add-host add-hostfile am amca app app-pmix-prefix arch bind-to bindto c cartofile cf cpu-list "
                     "cpu-set cpus-per-proc cpus-per-rank debugger default-hostfile display display-topo dvm file "
                     "forward-signals gpu-support H hnp host hostfile initial-errhandler launch-agent machinefile "
                     "map-by mapby max-restarts max-vm-size memory-alloc-kinds N n np npernode npersocket "
                     "ompi-server output output-directory output-filename path personality pmix-prefix ppr prefix "
                     "preload-files pset rank-by rankby rankfile report-events report-pid report-uri rf rtos "
                     "runtime-options set-env spawn-timeout stdin stream-buffering timeout tmpdir tune unset-env "
                     "wd wdir with-ft x xml-file xterm",
        .two_values = PARAMETERS " append-env prepend-env",
        .variables = "x set-env append-env prepend-env",
        .variable_lists = LIST,
        .parameters = PARAMETERS,
        .program_files = "app",
        .ranks = "c n np",
        .per_node = "N npernode npersocket pernode ppr",
        .binding = "bind-to bindto bind-to-core bind-to-socket bycore bynode byslot cpu-list cpu-set cpus-per-proc "
                   "cpus-per-rank map-by mapby rank-by rankby rankfile rf use-hwthread-cpus",
        .hosts = "H host",
        .host_files = "hostfile machinefile default-hostfile",
    },
    .forward = forward,
    .unforward = unforward,
    .host_option = "--host",
    .place = place,
    .bind = bind_ranks,
    .set = set,
    .can_map_programs = can_map_programs,
    .pin = pin,
    .unlist = unlist,
    .pass_on = pass_on,
};
