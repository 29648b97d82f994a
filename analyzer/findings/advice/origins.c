#include "analyzer/findings/advice/origins.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Besides any that ends in "threads". `-nt` is not here: it counts Quantum ESPRESSO's task groups. */
#define THREAD_OPTIONS "ntomp ntomp_pme omp nomp nthread thread-count threads-per-rank"

static bool names_threads(const char *word, size_t length)
{
    size_t dashes = strspn(word, "-"), ending = strlen("threads");

    if (!dashes) /* LAMMPS's `-pk omp N` */
        return strcmp(word, "omp") == 0;
    return word_is_listed(word + dashes, length - dashes, THREAD_OPTIONS)
           || (length > ending && strncasecmp(word + length - ending, "threads", ending) == 0);
}

/* The first word from `at` on that is an option for threads with this count, as `-ntomp 2` or
 * `--threads=2`. Returns 0 if there is none. */
static size_t find_thread_option(const struct words *command, size_t at, size_t threads)
{
    struct label count = as_integer((int64_t)threads);

    for (; at < command->count; at++) {
        const char *word = command->items[at];
        size_t length = word ? strcspn(word, "=") : 0;
        const char *value = !word ? NULL : word[length] ? word + length + 1 : command->items[at + 1];

        if (value && names_threads(word, length) && strcmp(value, count.text) == 0)
            return at;
    }
    return 0;
}

/* The option as the ranks got it, or NULL. */
static const char *thread_option(struct rule_context *context, size_t threads)
{
    struct words command = { 0 };
    const char *text = context->run->command, *option = NULL;
    size_t at = text && words_split(&command, text) ? find_thread_option(&command, 1, threads) : 0;

    if (at)
        option =
            keep(context, strchr(command.items[at], '=') ? must_format("%s", command.items[at])
                                                         : must_format("%s %zu", command.items[at], threads));
    words_free(&command);
    return option;
}

/* Returns whether the line had the option: a script that starts the program may hide it. */
static bool rewrite_thread_options(struct words *program, const struct layout *layout)
{
    bool found = false;

    for (size_t at = 0; (at = find_thread_option(program, at + 1, layout->had_threads)); found = true) {
        const char *word = program->items[at], *equals = strchr(word, '=');

        if (equals)
            words_replace(program, at, must_format("%.*s=%zu", (int)(equals - word), word, layout->threads));
        else
            words_replace(program, at + 1, must_format("%zu", layout->threads));
    }
    return found;
}

/* OpenMP's team was larger than the variable asks for, so the program did not go by it. */
static bool overrides_variable(const struct run *run, const struct layout *layout)
{
    const char *asked = run_setting(run, "OMP_NUM_THREADS");
    long count = asked && !strchr(asked, ',') ? strtol(asked, NULL, 10) : 0; /* a list is for nested teams */

    return layout->openmp && count > 0 && (size_t)count < layout->had_threads;
}

static void set_variables(struct launch_line *line, const struct layout *layout)
{
    struct label threads = as_integer((int64_t)layout->threads);

    line_set(line, "OMP_NUM_THREADS", threads.text);
    if (!layout->openmp || line_setting(line, "OPENBLAS_NUM_THREADS"))
        line_set(line, "OPENBLAS_NUM_THREADS", layout->has_team ? "1" : threads.text);
    if ((!layout->openmp && !layout->has_team) || line_setting(line, "MKL_NUM_THREADS"))
        line_set(line, "MKL_NUM_THREADS", threads.text);
}

/* OpenBLAS starts a thread for each CPU of the mask, which would compete with OpenMP's. Its build for OpenMP
 * ignores the variable. */
void hold_back_blas(const struct run *run, struct launch_line *line, const struct layout *layout)
{
    if (!layout->openmp || !layout->has_team || layout->threads < 2
        || line_setting(line, "OPENBLAS_NUM_THREADS"))
        return;
    for (size_t i = 0; i < run->module_count; i++)
        if (strstr(basename(run->modules[i].path), "openblas")) {
            line_set(line, "OPENBLAS_NUM_THREADS", "1");
            return;
        }
}

/* GROMACS, for one, refuses to start if its option and OMP_NUM_THREADS disagree. */
void change_threads(struct rule_context *context, struct finding *finding, struct launch_line *line,
                    const struct layout *layout)
{
    const char *option = thread_option(context, layout->had_threads);

    if (option) {
        finding_advise(finding, "Change the program's own option `%s` to %zu.", option, layout->threads);
        line->usable &= rewrite_thread_options(&line->program, layout);
        for (struct launch_line *part = line->next; part; part = part->next)
            line->usable &= rewrite_thread_options(&part->program, layout);
        if (line->usable && line_setting(line, "OMP_NUM_THREADS"))
            line_set(line, "OMP_NUM_THREADS", as_integer((int64_t)layout->threads).text);
        else if (line_setting(line, "OMP_NUM_THREADS"))
            finding_advise(finding, "Give OMP_NUM_THREADS the same value.");
    } else if (overrides_variable(context->run, layout)) {
        finding_advise(finding,
                       "The program does not go by OMP_NUM_THREADS, so change its own option or input.");
        line->usable = false;
    } else {
        set_variables(line, layout);
    }
}

static void say_thread_origin(struct rule_context *context, struct finding *finding,
                              const struct layout *layout)
{
    const char *option = thread_option(context, layout->had_threads);
    const char *asked = run_setting(context->run, "OMP_NUM_THREADS");

    if (option)
        finding_say(finding, "The threads come from the program's own option `%s`.", option);
    else if (layout->openmp && asked && strtol(asked, NULL, 10) == (long)layout->had_threads)
        finding_say(finding, "The threads come from `OMP_NUM_THREADS=%s`.", asked);
}

/* Whether the variable is set, and its value holds `text`. */
static bool is_set_to(const struct run *run, const char *name, const char *text)
{
    const char *value = run_setting(run, name);

    return value && strcasestr(value, text);
}

/* A variable that names CPUs itself, or stacks a team on its first thread's. NULL if none does. */
static const char *pinning_variable(const struct run *run, bool of_ranks)
{
    if (run_setting(run, "GOMP_CPU_AFFINITY"))
        return "GOMP_CPU_AFFINITY";
    if (is_set_to(run, "KMP_AFFINITY", "explicit"))
        return "KMP_AFFINITY";
    if (is_set_to(run, "OMP_PLACES", "{"))
        return "OMP_PLACES";
    bool stacks = is_set_to(run, "OMP_PROC_BIND", "master") || is_set_to(run, "OMP_PROC_BIND", "primary");

    return stacks && !of_ranks ? "OMP_PROC_BIND" : NULL;
}

/* A variable that makes OpenMP bind threads, starting at the first CPU of the rank's mask. */
static const char *binding_variable(const struct run *run)
{
    if (is_set_to(run, "KMP_AFFINITY", "compact") || is_set_to(run, "KMP_AFFINITY", "scatter"))
        return "KMP_AFFINITY";
    if (run_setting(run, "OMP_PROC_BIND"))
        return is_set_to(run, "OMP_PROC_BIND", "false") ? NULL : "OMP_PROC_BIND";
    return run_setting(run, "OMP_PLACES") ? "OMP_PLACES" : NULL;
}

void say_origins(struct rule_context *context, struct finding *finding, const struct layout *layout,
                 bool of_ranks)
{
    const struct run *run = context->run;

    if (!of_ranks)
        say_thread_origin(context, finding, layout);
    /* With too few CPUs for the job, no binding is to blame. */
    if (layout->ranks != run->process_count || layout->moves
        || (!of_ranks && layout->threads < layout->had_threads))
        return;
    struct launch_line line = line_open(run);
    const char *variable = pinning_variable(run, of_ranks), *pinning = keep(context, line_pinning(&line));

    line_close(&line);
    if (variable)
        finding_say(finding, "`%s=%s` put them there.", variable, run_setting(run, variable));
    else if (pinning)
        finding_say(finding, "The launch bound them with `%s`.", pinning);
    else if (of_ranks && (variable = binding_variable(run)) != NULL)
        finding_say(
            finding,
            "The likely cause is `%s=%s`: where the launcher gives ranks no CPUs of their own, OpenMP "
            "binds each of them to the same first CPU.",
            variable, run_setting(run, variable));
}
