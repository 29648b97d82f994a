/* Useful time by function and module, from the samples. It is time on a CPU in the program's own code: not in
 * the kernel, in MPI or in the waiting loops of an OpenMP runtime. A rank's time is summed over its threads.
 * Text is borrowed from the run. */
#ifndef ANALYZER_CODE_FUNCTIONS_H
#define ANALYZER_CODE_FUNCTIONS_H

#include "schema/run/run.h"

/* Over the sampled ranks, with 0 for a rank in which no sample fell there. */
struct code_time {
    int64_t mean_ns, min_ns, max_ns;
    size_t max_process; /* an index into run.processes */
    double share;       /* of all sampled useful time */
};

/* The copies that a compiler makes of a function count as that function. */
struct hot_function {
    const char *name;   /* NULL if it is not known */
    const char *module; /* without its directory */
    const char *file;   /* as the compiler recorded it, or NULL */
    int64_t line;
    int64_t address; /* in the module; UNKNOWN if that could not be read */
    size_t module_index;
    struct code_time time;
    int64_t main_ns;    /* of time.mean_ns: on the main thread */
    double all_main_ns; /* that, summed over the ranks */
};

struct hot_module {
    const char *name, *path;
    struct code_time time; /* of its functions that are listed */
};

struct functions {
    struct hot_function *items; /* the largest mean first */
    size_t count;
    struct hot_module *modules; /* likewise; hot_function.module_index names one */
    size_t module_count;
    size_t *of_place; /* for each of run.code_places, an index into items, or NO_FUNCTION */

    size_t sampled;     /* processes; the rest holds nothing if this is 0 */
    size_t incomplete;  /* processes of which some or all threads were not sampled */
    const char *reason; /* why, for the first of those */
    int64_t period_ns;  /* the mean time that a sample stands for; UNKNOWN with none */
    bool has_threads;   /* other threads than the main ones did a share of the work */
    bool lacks_lookups; /* the search for the name of a hot function was not finished */
    double all_main_ns; /* the main threads' useful time, listed or not, summed over the ranks */

    /* Means per sampled rank. */
    int64_t total_ns;   /* in all functions, listed or not */
    int64_t other_ns;   /* of that: in functions that are not listed */
    int64_t openmp_ns;  /* not useful: in an OpenMP runtime, or yielding the CPU */
    int64_t outside_ns; /* main threads' useful time that was not sampled: in the kernel, or off the CPU */
};
#define NO_FUNCTION SIZE_MAX

struct functions *functions_compute(const struct run *run);
void functions_free(struct functions *functions); /* NULL is fine */

/* Sets of a rank's threads. */
enum {
    ON_MAIN_ALONE = 1 << PROFILE_MAIN, /* the main thread outside parallel regions */
    ON_MAIN = ON_MAIN_ALONE | 1 << PROFILE_MAIN_IN_TEAM,
    ON_OTHERS = 1 << PROFILE_OTHERS,
    ON_ALL = ON_MAIN | ON_OTHERS,
};

/* Whether it has samples of its main thread, or is known to have had none. */
static inline bool process_is_sampled(const struct process *p)
{
    return p->profile_count > 0;
}

/* Adds the time of those threads of `p` to ns[i], for each functions->items[i]. It takes a step for each of
 * the process's own functions, of which there are 200 at most. Returns all their useful time, listed or not.
 */
double functions_add_process(const struct functions *functions, const struct process *p, unsigned threads,
                             double *ns);

/* The code that the kernel maps into every process. It has no file to name its functions. */
bool is_kernel_clock(const char *module);

/* The caller frees these. A label is "dense", or with no name "libblas.so.3+0x1f40". */
char *function_label(const struct hot_function *function);
char *function_source(const struct hot_function *function);     /* "solver.c:40", or NULL */
char *function_with_place(const struct hot_function *function); /* "dense (solver.c:40)", "f (libf.so)" */

#endif
