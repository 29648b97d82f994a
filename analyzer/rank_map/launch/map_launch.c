/* Each form was run on several hosts, except Cray's, which follows intro_mpi(3) and intro_pmi(3). */
#include "analyzer/rank_map/launch/map_launch.h"

#include "analyzer/findings/advice/recorded_line.h"
#include "base/memory.h"
#include "base/shell.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define FILE_CONTENTS "RANK_MAP_FILE_CONTENTS" /* stands for a substitution, which the line would quote */
#define MAX_ARGUMENT (128 * 1024)              /* bytes, under Linux */

/* One launch in the making. */
struct draft {
    const struct run *run;
    const struct map_request *request;
    struct launch_line line;
    struct map_launch *launch;
    bool own;                      /* the map is for the launcher that started the run */
    const char *launcher_variable; /* takes the file's path, and is for the launcher rather than the ranks */
};

static void add_option(struct draft *d, const char *option, const char *value)
{
    words_add(&d->line.added, "%s", option);
    words_add(&d->line.added, "%s", value);
}

/* What is dropped may have been all that gave the number of ranks. */
static void drop_placement(struct draft *d, const char *more)
{
    const struct option_table *table = &d->line.launcher->options;

    if (d->line.usable && !d->line.several_programs && !line_value(&d->line, table->ranks))
        line_add(&d->line, "-n %zu", d->run->process_count);
    line_drop(&d->line, table->per_node);
    line_drop(&d->line, more);
}

static void drop_hosts(struct draft *d)
{
    line_drop(&d->line, d->line.launcher->options.hosts);
    line_drop(&d->line, d->line.launcher->options.host_files);
}

static void add_open_mpi_5_options(struct draft *d)
{
    const struct seating *seating = &d->launch->seating;
    char *mapping =
        must_format("rankfile:file=%s%s", d->request->path, seating->hardware_threads ? ":HWTCPUS" : "");

    if (strchr(d->request->path, ':'))
        d->launch->refusal = "Open MPI 5 cannot read a file that has a colon in its path";
    add_option(d, "--map-by", mapping);
    if (seating->bound) /* not left to the default, which is none under --oversubscribe */
        line_add(&d->line, "--bind-to %s%s", seating->hardware_threads ? "hwthread" : "core",
                 seating->shared ? ":overload-allowed" : "");
    else
        line_add(&d->line, "--bind-to none");
    free(mapping);
}

/* The file also binds. Version 4 takes "+n0" for a host only from a scheduler. */
static void use_rankfile(struct draft *d)
{
    const char *old = line_value(&d->line, "map-by mapby");
    bool five = d->own && line_ran_open_mpi_5(&d->line),
         scheduled = d->line.job.scheduled || d->request->in_allocation;

    d->launch->file = MAP_RANKFILE;
    d->launch->names_hosts = d->request->hosts_given || (d->own && !five && !scheduled);
    if (!d->launch->seating.known)
        d->launch->refusal = "a rankfile must give each rank's cores, and those were not recorded";
    if (old && strcasestr(old, "OVERSUB") && !strcasestr(old, "NOOVERSUB"))
        line_add(&d->line, "--oversubscribe");
    drop_placement(d, d->line.launcher->options.binding);
    line_drop_pinning_wrapper(&d->line);
    for (const char *const *name =
             (const char *[]){ "rmaps_base_mapping_policy", "rmaps_default_mapping_policy",
                               "hwloc_base_binding_policy", "hwloc_default_binding_policy", NULL };
         *name; name++)
        line_unset(&d->line, *name);
    if (d->launch->names_hosts)
        drop_hosts(d);
    if (five) {
        add_open_mpi_5_options(d);
        return;
    }
    add_option(d, "--rankfile", d->request->path);
    if (d->launch->seating.hardware_threads)
        line_add(&d->line, "--use-hwthread-cpus");
    if (!d->own && !scheduled && !d->launch->names_hosts)
        words_add(&d->line.notes,
                  "Outside a scheduler, Open MPI 4 needs the hosts' names: give them with --hosts.");
}

/* Since Slurm 23.11, --nodes may not stand beside an arbitrary distribution. */
static void use_arbitrary_distribution(struct draft *d)
{
    const char *interface = line_setting(&d->line, "SLURM_MPI_TYPE"),
               *order = line_value(&d->line, "m distribution");

    order = order ? order : line_setting(&d->line, "SLURM_DISTRIBUTION");
    if (order && strchr(order, ':'))
        d->launch->drawback =
            "The job chose how ranks are dealt to a node's sockets, which this distribution cannot "
            "say. Check their CPUs with --cpu-bind=verbose.";
    if (d->line.next)
        d->launch->refusal = "each part of a heterogeneous step has nodes of its own";
    d->launch->file = MAP_HOSTS;
    d->launch->names_hosts = true;
    d->launcher_variable = "SLURM_HOSTFILE";
    drop_placement(d, "N nodes m distribution w nodelist F nodefile r relative");
    line_add(&d->line, "--distribution=arbitrary");
    if (!d->line.usable)
        words_add(&d->line.notes, "Leave out --nodes, --ntasks-per-node and any other --distribution.");
    if (strstr(d->line.job.mpi_library, "CRAY"))
        d->launch->drawback = "Cray MPICH has a map of its own, which `--emit-map cray` writes.";
    else if (!strstr(d->line.job.mpi_library, "Open MPI") && !(interface && strstr(interface, "pmix")))
        d->launch->drawback =
            "Under this distribution, Slurm's PMI2 tells the MPI library that each rank has a node "
            "of its own, so ranks do not share memory. Start the job with --mpi=pmix if its MPI "
            "can, or with that MPI's own mpiexec.";
}

/* -rankmap came with MPICH 4.1, and takes the map as one argument. */
static bool takes_node_numbers(const struct draft *d)
{
    const char *name = "MPICH Version:", *library = d->line.job.mpi_library;
    size_t each = strlen(as_integer((int64_t)d->run->node_count - 1).text) + 1;

    return d->own && strncmp(library, name, strlen(name)) == 0
           && strverscmp(library + strlen(name) + strspn(library + strlen(name), " \t"), "4.1") >= 0
           && each * d->run->process_count < MAX_ARGUMENT;
}

/* MPICH's Hydra starts a proxy for each block of lines, and each binds its ranks from the first core on. */
static void use_blocks_of_ranks(struct draft *d)
{
    add_option(d, "-f", d->request->path);
    if (d->own && d->launch->seating.bound) {
        d->launch->file = MAP_BOUND_BLOCKS;
        line_drop(&d->line, d->line.launcher->options.binding);
        line_drop_pinning_wrapper(&d->line);
    }
    d->launch->drawback =
        "With a host file, MPICH's mpiexec takes each block of consecutive ranks for a node of its "
        "own. Blocks on one host then share no memory, and each counts its local ranks from 0, "
        "which misleads -bind-to and a choice of GPU. A run under MPICH 4.1 or later gets a map "
        "without this fault.";
    if (line_setting(&d->line, "SLURM_JOB_ID") && !line_value(&d->line, "launcher bootstrap")) {
        line_add(&d->line, "-launcher ssh");
        words_add(&d->line.notes,
                  "The line needs ssh to the job's nodes, as srun refuses a host that is named twice.");
    }
}

static void use_hydra(struct draft *d)
{
    line_drop(&d->line, "rankmap");
    if (d->line.launcher == &hydra_launcher && takes_node_numbers(d)) {
        d->launch->file = MAP_NODE_NUMBERS;
        add_option(d, "-rankmap", FILE_CONTENTS);
        return;
    }
    d->launch->file = MAP_MACHINES;
    d->launch->names_hosts = true;
    drop_placement(d, NULL);
    drop_hosts(d);
    if (d->line.launcher == &hydra_launcher) {
        use_blocks_of_ranks(d);
        return;
    }
    add_option(d, "-machinefile", d->request->path);
    if (d->line.job.scheduled)
        words_add(&d->line.variables, "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0");
}

/* The launcher places processes as before, and the library numbers them afresh. */
static void use_rank_order(struct draft *d)
{
    d->launch->file = MAP_RANK_ORDER;
    if (d->line.several_programs)
        d->launch->refusal = "the job has several programs, and this map would change which ranks run which";
    line_set(&d->line, "MPICH_RANK_REORDER_METHOD", "3");
    line_set(&d->line, "MPICH_RANK_REORDER_FILE", d->request->path);
    if (!d->own)
        d->launch->drawback = "Only Cray MPICH reads this map, and the run was not recorded under it.";
}

static const struct format {
    const char *name;
    const struct launcher *launcher; /* for a run that another one started */
    void (*use)(struct draft *d);
} formats[] = {
    { "openmpi", &open_mpi_launcher, use_rankfile },
    { "srun", &srun_launcher, use_arbitrary_distribution },
    { "hydra", &hydra_launcher, use_hydra },
    { "cray", &srun_launcher, use_rank_order },
};

const char *map_format_of(const struct run *run)
{
    const struct launcher *launcher = launcher_named(run->launcher);

    if (run->mpi_library && strstr(run->mpi_library, "CRAY"))
        return "cray";
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (launcher == formats[i].launcher)
            return formats[i].name;
    return launcher == &intel_launcher ? "hydra" : NULL;
}

char *map_command(const struct run *run, const char *format, const char *path)
{
    struct words words = { 0 };
    char *text = NULL;

    words_split(&words, "rankscope placement");
    words_add(&words, "%s%s", run->path && *run->path == '-' ? "./" : "", run->path ? run->path : "RUN");
    words_add(&words, "--emit-map");
    words_add(&words, "%s", format);
    words_add(&words, "-o");
    words_add(&words, "%s", path);
    words_append(&text, &words);
    words_free(&words);
    return text;
}

/* Replaces `*text`, which the arguments may name. */
static __attribute__((format(printf, 2, 3))) void rewrite(char **text, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *changed = must_vformat(format, args);
    va_end(args);
    free(*text);
    *text = changed;
}

static char *outline(const struct launch_line *line)
{
    struct words words = { 0 };
    char *text = NULL;

    if (line->variables.count)
        words_add(&words, "env");
    words_copy(&words, &line->variables, 0, line->variables.count);
    words_add(&words, "%s",
              line->launcher == &srun_launcher       ? "srun"
              : line->launcher == &open_mpi_launcher ? "mpirun"
                                                     : "mpiexec");
    words_copy(&words, &line->added, 0, line->added.count);
    words_append(&text, &words);
    words_free(&words);
    rewrite(&text, "%s ...", text);
    return text;
}

static void finish_line(struct draft *d)
{
    char **text = &d->launch->line, *path = shell_quote(d->request->path), *contents;

    *text = line_finish(&d->line);
    d->launch->whole = *text != NULL;
    if (!*text)
        *text = outline(&d->line);
    if ((contents = strstr(*text, FILE_CONTENTS)))
        rewrite(text, "%.*s\"$(cat <%s)\"%s", (int)(contents - *text), *text, path,
                contents + strlen(FILE_CONTENTS));
    if (d->launcher_variable) {
        bool sets_others = strncmp(*text, "env ", 4) == 0 && (*text)[4] != '-';

        rewrite(text, "env %s=%s %s", d->launcher_variable, path, *text + (sets_others ? 4 : 0));
    }
    words_copy(&d->launch->notes, &d->line.notes, 0, d->line.notes.count);
    free(path);
}

struct map_launch map_launch_of(const struct run *run, const struct map_request *request)
{
    const struct format *format = formats;
    const char *own_format = map_format_of(run);
    struct map_launch launch = { .seating = seating_of(run) };
    struct draft d = { .run = run, .request = request, .line = line_open(run), .launch = &launch };

    while (strcmp(format->name, request->format) != 0)
        format++;
    d.own = own_format && strcmp(own_format, format->name) == 0;
    if (!d.own && d.line.launcher != format->launcher) {
        struct launch_line other = { .launcher = format->launcher,
                                     .job = d.line.job,
                                     .several_programs = d.line.several_programs };

        line_close(&d.line);
        d.line = other;
    }
    format->use(&d);
    if (!launch.refusal)
        finish_line(&d);
    line_close(&d.line);
    return launch;
}

void map_launch_clear(struct map_launch *launch)
{
    free(launch->line);
    words_free(&launch->notes);
}
