/* The command that started a run, edited into the one that should have. Edits work even if the command is
 * unknown or cannot be corrected: then there is no line, but there are still changes to name. */
#ifndef LAUNCHERS_COMMON_LINE_H
#define LAUNCHERS_COMMON_LINE_H

#include "launchers/common/words.h"

#include <stdint.h>

/* The job as it ran. */
struct job_facts {
    size_t ranks, nodes;
    bool scheduled;           /* inside an allocation */
    size_t node_cpus;         /* that a step can ask of the allocation on each node; 0 if unknown */
    bool shares_nodes;        /* it has only part of a node, so the next one may have other CPUs */
    bool one_thread_per_core; /* it asked Slurm for that */
    const char *mpi_library;  /* or "" */
    const void *run;
    const char *(*setting)(const void *run, const char *name); /* a variable of the ranks, or NULL */
};

/* The job as it should run. */
struct layout {
    size_t ranks, threads; /* in all, and per rank */
    size_t had_threads;    /* the most that a rank worked with */
    bool openmp;           /* that rank's further threads were all OpenMP's */
    bool has_team;         /* or at least some of them */
    /* Each rank's threads, if the job has several programs with different numbers; or NULL. Those stay. */
    const uint32_t *teams;

    size_t per_node; /* the most ranks on a node */
    bool regular;    /* every node but the last has that many */
    bool moves;      /* nodes get other numbers of ranks than they had */
    bool cyclic;     /* ranks go round-robin across the nodes */
    bool reorders;   /* in another order than they had */

    bool binds;            /* if not, the rest is unused */
    bool hardware_threads; /* a thread gets one of those, as there are too few cores */
    size_t smt;            /* hardware threads per core, if there are several; or 0 */
    size_t stride;         /* cores, or hardware threads, that there are for each rank */
    size_t per_numa;       /* ranks per NUMA domain, if there are several and ranks divide among them; or 0 */
};

struct launch_line {
    const struct launcher *launcher;
    struct job_facts job;
    bool seen, usable, several_programs;
    /* In the order of the text. `command` ends with the launcher, and may start with `salloc` or the like.
     * New options go first, where they cannot part another from its value. */
    struct words unset, variables, command, added, options, wrapper, program;
    struct launch_line *next; /* what follows a colon: only its `added`, `options` and `program` are used */
    bool follows_colon;
    struct words were_set; /* the names given to line_set() */
    bool variables_last;   /* the launcher would not pass them on, so they stand before the program */
    struct words notes;    /* sentences on what the line alone cannot do */
};

/* Fills a line that has its launcher and job. `program` is what rank 0 ran, and may be empty. */
void line_read(struct launch_line *line, const char *command, const char *program);
void line_close(struct launch_line *line);

const char *line_setting(const struct launch_line *line, const char *name);
bool line_ran_open_mpi_5(const struct launch_line *line);

/* `names` is one of the option table's lists, or like one. The value is that of the first program's
 * last such option, or NULL, and holds until the option is dropped. Every program's are dropped. */
const char *line_value(const struct launch_line *line, const char *names);
void line_drop(struct launch_line *line, const char *names);
void line_drop_with(struct launch_line *line, const char *names, const char *text); /* if the value has it */
/* Adds options: words separated by spaces. */
void line_add(struct launch_line *line, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Variables of the ranks, wherever they were given. */
void line_set(struct launch_line *line, const char *name, const char *value);
void line_unset(struct launch_line *line, const char *name);
/* Takes it off the line alone. Returns whether the line gave it its value. */
bool line_forget(struct launch_line *line, const char *name);
/* Whether the launcher is told to pass the variable on. */
bool line_forwards(const struct launch_line *line, const char *name);

/* Gives the line the layout's ranks, their nodes and, if it binds, their CPUs. That is not always possible
 * with several programs, so ask first. */
bool line_can_lay_out(const struct launch_line *line, const struct layout *layout);
void line_lay_out(struct launch_line *line, const struct layout *layout);

/* Each list has an entry for each of a node's ranks, in their order, and holds for every node. */
void line_set_per_rank(struct launch_line *line, const char *name, const struct words *values);
void line_give_gpus(struct launch_line *line, const char *variable, const struct words *gpus);
void line_pin_ranks(struct launch_line *line, const struct words *cpus); /* the kernel's lists, as "0-3" */
void line_pin_by_taskset(struct launch_line *line, const struct words *cpus); /* what any launcher can do */
void line_drop_pinning_wrapper(struct launch_line *line);
void line_unwrap(struct launch_line *line, const char *start); /* what they added to an earlier line */

/* The caller frees these. Each is NULL if there is none. */
char *line_pinning(const struct launch_line *line); /* the wrapper or options that bind ranks to given CPUs */
char *line_additions(const struct launch_line *line); /* the new variables and options */
char *line_wrapper(const struct launch_line *line);   /* what is new before the program */
char *line_finish(struct launch_line *line);          /* the whole command; make no edit after it */

#endif
