/* From mpirun(1) of Open MPI 4.1 and 5.0, Hydra's and Intel MPI's -help, and srun(1) of Slurm 22.05. */
#include "analyzer/findings/advice/dialect.h"

#include "analyzer/srun_switches.h"

#include <string.h>

static const struct dialect open_mpi = {
    .launcher = LAUNCHER_OPEN_MPI,
    .program = "mpirun",
    .one_value = "am app bind-to c cartofile cf cpu-list cpu-set cpus-per-proc cpus-per-rank debugger "
                 "default-hostfile display H hnp host hostfile launch-agent machinefile map-by max-restarts "
                 "max-vm-size N n np npernode npersocket ompi-server output output-filename path personality "
                 "ppr prefix preload-files rank-by rankfile report-events report-pid report-uri rf "
                 "runtime-options stdin timeout tmpdir tune wd wdir x xml-file xterm",
    .two_values = "mca gmca omca gomca prtemca pmixmca gpmixmca",
    .variables = "x mca gmca omca gomca prtemca",
    .other_files = "app",
    .ranks = "c n np",
    .per_node = "N npernode npersocket pernode ppr",
    .binding = "bind-to bind-to-core bind-to-socket bycore bynode byslot cpu-list cpu-set cpus-per-proc "
               "cpus-per-rank map-by rank-by rankfile rf use-hwthread-cpus",
    .hosts = "H host",
    .host_files = "hostfile machinefile default-hostfile",
};

#define HYDRA_OPTIONS                                                                                  \
    .program = "mpiexec",                                                                              \
    .one_value =                                                                                       \
        "bind-to binding bootstrap bootstrap-exec configfile cpu-bind demux envlist errfile-pattern "  \
        "f genvlist gpus-per-proc grr gtool gtoolfile host hostfile hostlist hosts hosts-group iface " \
        "launcher launcher-exec localhost machine machinefile map-by membind n nameserver np "         \
        "order-nodes outfile-pattern path perhost ppn prepend-pattern rmk s topolib usize wdir",       \
    .two_values = "env genv", .variables = "env genv", .other_files = "configfile", .ranks = "n np",   \
    .per_node = "grr perhost ppn rr", .binding = "bind-to binding cpu-bind map-by",                    \
    .hosts = "host hostlist hosts", .host_files = "f hostfile machine machinefile"

static const struct dialect hydra = { .launcher = LAUNCHER_HYDRA, HYDRA_OPTIONS };
static const struct dialect intel = { .launcher = LAUNCHER_INTEL, HYDRA_OPTIONS };

static const struct dialect srun = {
    .launcher = LAUNCHER_SRUN,
    .program = "srun",
    .no_value = SRUN_SWITCHES,
    .two_values = "",
    .variables = "",
    .other_files = "multi-prog",
    .ranks = "n ntasks",
    .per_node = "ntasks-per-node tasks-per-node",
    .binding = "B c cpu-bind cpu_bind cpus-per-task extra-node-info hint ntasks-per-core O overcommit "
               "threads-per-core",
    .hosts = "",
    .host_files = "",
};

static const struct dialect none = { .launcher = LAUNCHER_NONE };
static const struct dialect other = { .launcher = LAUNCHER_OTHER };

const struct dialect *dialect_of(const struct run *run)
{
    static const struct {
        const char *name;
        const struct dialect *dialect;
    } known[] = { { "openmpi", &open_mpi },
                  { "hydra", &hydra },
                  { "intel", &intel },
                  { "srun", &srun },
                  { "none", &none } };

    for (size_t i = 0; run->launcher && i < sizeof known / sizeof *known; i++)
        if (strcmp(run->launcher, known[i].name) == 0)
            return known[i].dialect;
    return &other;
}

static size_t values_of(const struct dialect *dialect, const char *name, size_t length, const char *next)
{
    if (word_is_listed(name, length, dialect->two_values))
        return strchr(next, '=') ? 1 : 2; /* Hydra also takes -genv NAME=VALUE */
    return dialect->one_value ? word_is_listed(name, length, dialect->one_value)
                              : !word_is_listed(name, length, dialect->no_value);
}

struct launch_option dialect_read(const struct dialect *dialect, const struct words *words, size_t at)
{
    const char *word = words->items[at], *name = word + strspn(word, "-");
    const char *next = at + 1 < words->count && words->items[at + 1] ? words->items[at + 1] : "";
    size_t length = strcspn(name, "="), left = words->count - at - 1;

    if (dialect->launcher == LAUNCHER_SRUN && name == word + 1 && length > 1) /* -n4 */
        return (struct launch_option){ name, 1, name + 1, 1 };
    if (name[length])
        return (struct launch_option){ name, length, name + length + 1, 1 };
    size_t values = length ? values_of(dialect, name, length, next) : 0;

    return (struct launch_option){ name, length, values ? next : "", 1 + (values < left ? values : left) };
}
