/* Giving each of a node's ranks its own GPU, CPUs or value. Where the launcher has no option for that, a
 * shell before the program picks by the rank's number on its node. */
#include "base/memory.h"
#include "launchers/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER_WORDS 4 /* sh -c SCRIPT sh */

/* Whether entry i is the number i / run % period. */
static bool counts_up(const struct words *values, size_t run, size_t period)
{
    char number[24];

    for (size_t i = 0; i < values->count; i++) {
        snprintf(number, sizeof number, "%zu", i / run % period);
        if (strcmp(values->items[i], number) != 0)
            return false;
    }
    return true;
}

static bool are_alike(const struct words *values)
{
    for (size_t i = 1; i < values->count; i++)
        if (strcmp(values->items[i], values->items[0]) != 0)
            return false;
    return true;
}

/* Shell text that gives a rank its entry. The caller frees it. */
static char *pick(const char *local_rank, const struct words *values)
{
    char *list = NULL;

    if (counts_up(values, 1, values->count))
        return must_format("$%s", local_rank);
    for (size_t n = 2; n < values->count; n++)
        if (counts_up(values, 1, n) || counts_up(values, n, values->count))
            return must_format("$((%s %c %zu))", local_rank, counts_up(values, 1, n) ? '%' : '/', n);
    words_append(&list, values);
    char *text = must_format("$(echo %s | cut -d\" \" -f$((%s + 1)))", list, local_rank);

    free(list);
    return text;
}

/* `before` and `after` stand around the rank's entry. Returns whether ranks are told their number. */
static bool wrap(struct launch_line *line, const char *before, const struct words *values, const char *after)
{
    const char *local_rank = line->launcher->signs->local_rank;

    if (!local_rank) {
        line->usable = false;
        return false;
    }
    char *entry = pick(local_rank, values);

    words_split(&line->wrapper, "/bin/sh -c"); /* a rank may have no PATH */
    words_add(&line->wrapper, "%s%s%s \"$@\"", before, entry, after);
    words_add(&line->wrapper, "sh");
    free(entry);
    return true;
}

static bool is_our_wrapper(char *const *word, const char *start, const char *local_rank)
{
    return word_names(word[0], "/bin/sh") && word_names(word[1], "-c") && word_names(word[3], "sh") && word[2]
           && strncmp(word[2], start, strlen(start)) == 0 && local_rank && strstr(word[2], local_rank)
           && strchr(word[2], ';') == strrchr(word[2], ';');
}

void line_unwrap(struct launch_line *line, const char *start)
{
    for (struct launch_line *part = line; part; part = part->next)
        for (size_t i = 0; i + WRAPPER_WORDS < part->program.count; i++)
            if (is_our_wrapper(part->program.items + i, start, line->launcher->signs->local_rank))
                words_remove(&part->program, i, WRAPPER_WORDS);
}

void line_set_per_rank(struct launch_line *line, const char *name, const struct words *values)
{
    char *start = must_format("export %s=", name);

    line_unwrap(line, start);
    if (are_alike(values)) {
        line_set(line, name, values->items[0]);
    } else if (wrap(line, start, values, "; exec")) {
        line_forget(line, name);
        words_add(&line->notes, "If a script of yours sets %s, change it there instead.", name);
    }
    free(start);
}

/* Slurm's and Flux's own options for this hide the other GPUs from a rank, which can stop MPI from copying
 * between them, and need a matching allocation. */
void line_give_gpus(struct launch_line *line, const char *variable, const struct words *gpus)
{
    if (line->launcher->show_all_gpus)
        line->launcher->show_all_gpus(line);
    line_set_per_rank(line, variable, gpus);
}

void line_pin_by_taskset(struct launch_line *line, const struct words *cpus)
{
    if (cpus->count > 1) {
        wrap(line, "exec taskset -c ", cpus, "");
        return;
    }
    words_split(&line->wrapper, "taskset -c");
    words_copy(&line->wrapper, cpus, 0, 1);
}

void line_pin_ranks(struct launch_line *line, const struct words *cpus)
{
    line_drop_pinning_wrapper(line);
    if (line->job.shares_nodes)
        words_add(&line->notes, "These CPUs are the job's again only if it asks for whole nodes.");
    if (line->launcher->pin)
        line->launcher->pin(line, cpus);
    else
        line_pin_by_taskset(line, cpus);
}
