/* What we know of a launcher. Each has a file in this folder, and a place in LAUNCHERS. */
#ifndef LAUNCHERS_LAUNCHER_H
#define LAUNCHERS_LAUNCHER_H

#include "launchers/common/forward.h"
#include "launchers/common/line.h"
#include "launchers/common/options.h"
#include "launchers/signs.h"

/* Any member but `signs` may be NULL. */
struct launcher {
    const struct launcher_signs *signs;
    const char *commands;         /* file names that are surely this launcher, with spaces between */
    const char *version_marks[3]; /* in its answer to --version, for one that goes by a common name */
    struct option_table options;

    /* Makes the launch carry our variables to every rank, and takes out of a recorded line what that added.
     */
    void (*forward)(struct launch *launch);
    void (*unforward)(struct words *words);
    void (*mend)(struct words *command); /* undoes what the launcher did to its own words in memory */

    /* Correcting a line. A launcher that has `place` also has `bind`. */
    const char *subcommands; /* one of these follows its name */
    const char *host_option; /* takes HOST:SLOTS,...; NULL if its hosts have no slots */
    bool binds_each_program; /* `bind` is called for each program of an MPMD line */
    void (*place)(struct launch_line *line, const struct layout *layout); /* ranks on nodes */
    void (*bind)(struct launch_line *line, const struct layout *layout);  /* ranks on CPUs */
    bool (*can_map_programs)(const struct launch_line *line, const struct layout *layout); /* else it can */
    void (*pin)(struct launch_line *line, const struct words *cpus); /* else taskset does */
    void (*show_all_gpus)(struct launch_line *line); /* if it can hide some of the job's from a rank */
    void (*set)(struct launch_line *line, const char *name, const char *value); /* else it is inherited */
    /* Takes a variable out of the launcher's list of them. Returns whether it had its value there. */
    bool (*unlist)(struct launch_line *line, const char *name);
    void (*pass_on)(struct launch_line *line, const char *name); /* if other hosts get only what is named */
    void (*offer_pmi)(struct launch_line *line);                 /* if it can start the programs of any MPI */
};

#define AS_LAUNCHER(name) extern const struct launcher name##_launcher;
LAUNCHERS(AS_LAUNCHER)
extern const struct launcher unknown_launcher;

extern const struct launcher *const all_launchers[]; /* ended by NULL */

const struct launcher *
launcher_named(const char *name); /* by the name that a run stores, which may be NULL */

/* Commands that run the rest of their line. After any other, a word such as "mpirun" is only an argument. */
#define PREFIX_COMMANDS \
    "chrt env ionice nice nohup numactl perf salloc setsid stdbuf strace taskset time timeout"
/* Names that do not settle which launcher it is, or which version. */
#define COMMON_NAMES "mpirun mpiexec mpirun.openmpi mpiexec.openmpi oshrun"

/* The position of the launcher's name in a command, or the count of its words. */
size_t launcher_position(const struct launcher *launcher, const struct words *command);

/* What an option or parameter does to the ranks' variables, under any launcher. `name` has no dashes. */
enum setter { SETS_NOTHING, SETS_ONE, SETS_PAIR, SETS_LIST, SETS_PARAMETER };
enum setter launchers_setter(const char *name, size_t length);

#endif
