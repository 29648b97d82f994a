/* Which figures of a run are compared. Their keys are part of the JSON. */
#include "analyzer/analysis.h"
#include "analyzer/compare/draft.h"
#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "analyzer/resources/resources.h"
#include "base/memory.h"
#include "base/units.h"
#include "launchers/launcher.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_text(struct row_place in, const char *key, const char *label, const char *text)
{
    struct compare_cell *cell = rows_cell(in, key, label, COMPARE_TEXT);

    if (text && !cell->text)
        cell->text = must_format("%s", text);
}

static void add_number(struct row_place in, const char *key, const char *label, enum compare_unit unit,
                       double value)
{
    rows_cell(in, key, label, unit)->value = value;
}

/* A time is given in nanoseconds. */
static void add_whole(struct row_place in, const char *key, const char *label, enum compare_unit unit,
                      int64_t value)
{
    add_number(in, key, label, unit,
               value == UNKNOWN ? NAN : (double)value / (unit == COMPARE_SECONDS ? 1e9 : 1));
}

/* Without what `rankscope run` adds to it, which the user did not type and cannot change. */
static void add_launch_line(struct row_place in, const struct run *run)
{
    const struct launcher *launcher = launcher_named(run->launcher);
    struct words words = { 0 };
    char *line = NULL;

    if (run->launcher_command && run_setting(run, "RANKSCOPE_RUN_ID") && launcher->unforward
        && words_split(&words, run->launcher_command)) {
        launcher->unforward(&words);
        words_append(&line, &words);
    }
    add_text(in, "launcher_command", "Launch line", line ? line : run->launcher_command);
    words_free(&words);
    free(line);
}

static void add_launch(struct row_place in, const struct analysis *a)
{
    const struct openmp_balance *openmp = &a->balance->openmp;

    add_text(in, "command", "Command", a->run->command);
    add_text(in, "launcher", "Launcher", a->run->launcher);
    add_launch_line(in, a->run);
    add_text(in, "mpi_library", "MPI library", a->run->mpi_library);
    add_text(in, "directory", "Directory", a->run->directory);
    add_whole(in, "ranks", "Ranks", COMPARE_COUNT, a->tree->ranks);
    add_whole(in, "nodes", "Nodes", COMPARE_COUNT, (int64_t)a->run->node_count);
    add_whole(in, "threads_per_rank", "OpenMP threads per rank", COMPARE_COUNT,
              openmp->used                         ? openmp->most_threads
              : a->run->source == SOURCE_COLLECTOR ? 1
                                                   : UNKNOWN);
}

/* These name a launch and do not shape it. */
static bool changes_every_time(const char *name)
{
    static const char *const names[] = { "RANKSCOPE_RUN_ID", "RANKSCOPE_OUTPUT", "SLURM_JOB_ID",
                                         "SLURM_STEP_ID" };

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void add_settings(struct row_place in, const struct run *run)
{
    for (const struct setting *s = run->settings; s < run->settings + run->setting_count; s++)
        if (!changes_every_time(s->name))
            add_text(in, s->name, s->name, s->value);
}

static int64_t count_cpus(const struct binding *binding, enum cpu_use use)
{
    int64_t count = 0;

    for (const struct node_binding *node = binding->nodes; node < binding->nodes + binding->node_count;
         node++) {
        if (!node->cpus || node->seat_count == 0)
            return UNKNOWN;
        for (size_t i = 0; i < node->hardware->cpu_count; i++)
            count += node->cpus[i].use == use;
    }
    return count;
}

/* Those with no hardware thread in use, as the finding idle-cpus counts cores and not threads. */
static int64_t count_idle_cores(const struct binding *binding)
{
    int64_t count = 0;

    for (const struct node_binding *node = binding->nodes; node < binding->nodes + binding->node_count;
         node++) {
        bool idle = false, used = false;

        if (!node->cpus || node->seat_count == 0)
            return UNKNOWN;
        for (size_t i = 0, end = node->hardware->cpu_count; i < end; i++) {
            idle |= node->cpus[i].use == CPU_IDLE;
            used |= node->cpus[i].seat != UNKNOWN;
            if (i + 1 == end || node->hardware->cpus[i + 1].core != node->hardware->cpus[i].core) {
                count += idle && !used;
                idle = used = false;
            }
        }
    }
    return count;
}

static void add_placement(struct row_place in, const struct analysis *a)
{
    const struct process *first = run_rank(a->run, 0);
    const struct off_node *off_node = &a->placement->off_node;

    add_text(in, "pattern", "Pattern", pattern_names[a->placement->pattern]);
    add_whole(in, "ranks_per_node", "Ranks on the fullest node", COMPARE_COUNT,
              (int64_t)a->tree->most_per_node);
    add_text(in, "rank_0_cpus", "CPUs of rank 0", first ? first->affinity : NULL);
    add_whole(in, "shared_cpus", "Crowded CPUs", COMPARE_COUNT, count_cpus(a->binding, CPU_SHARED));
    add_whole(in, "idle_cpus", "Idle hardware threads", COMPARE_COUNT, count_cpus(a->binding, CPU_IDLE));
    add_whole(in, "idle_cores", "Cores in no rank's mask", COMPARE_COUNT, count_idle_cores(a->binding));
    add_number(in, "off_node_share", "Traffic that left its node", COMPARE_SHARE,
               off_node->total > 0 ? off_node->observed / off_node->total : NAN);
}

static void add_balance(struct row_place in, const struct analysis *a)
{
    const struct balance *b = a->balance;

    add_whole(in, "elapsed_s", "Elapsed", COMPARE_SECONDS, a->tree->elapsed_ns);
    add_whole(in, "mean_useful_s", "Useful time, mean rank", COMPARE_SECONDS, b->mean_useful_ns);
    add_whole(in, "max_useful_s", "Useful time, busiest rank", COMPARE_SECONDS, b->max_useful_ns);
    add_number(in, "load_balance", "Load balance", COMPARE_SHARE, b->load_balance);
    add_number(in, "communication_efficiency", "Communication efficiency", COMPARE_SHARE,
               b->communication_efficiency);
    add_number(in, "parallel_efficiency", "Parallel efficiency", COMPARE_SHARE, b->parallel_efficiency);
    add_number(in, "openmp_load_balance", "OpenMP load balance", COMPARE_SHARE, b->openmp.load_balance);
}

static void add_account(struct row_place in, const struct account *account)
{
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        struct label label = as_label("%s", time_part_words[part]);

        label.text[0] = (char)toupper((unsigned char)label.text[0]);
        add_number(in, as_label("%s_s", time_part_keys[part]).text, label.text, COMPARE_SECONDS,
                   account_part_ns(account, part) / 1e9);
    }
}

static void add_memory(struct row_place in, const struct analysis *a)
{
    int64_t largest = UNKNOWN;

    for (size_t i = 0; i < a->run->process_count; i++)
        if (a->run->processes[i].peak_rss_bytes > largest)
            largest = a->run->processes[i].peak_rss_bytes;
    add_whole(in, "peak_rss_bytes", "Resident peak of the largest rank", COMPARE_BYTES, largest);
    add_whole(in, "used_memory_bytes", "All ranks, shared pages counted once", COMPARE_BYTES,
              a->resources->total.used_memory_bytes);
    add_whole(in, "granted_memory_bytes", "Granted", COMPARE_BYTES, a->resources->total.grant.memory_bytes);
}

void figures_add(struct draft *draft, const struct analysis *analysis)
{
    const struct balance *b = analysis->balance;

    add_launch((struct row_place){ draft, COMPARE_LAUNCH }, analysis);
    add_settings((struct row_place){ draft, COMPARE_SETTINGS }, analysis->run);
    add_placement((struct row_place){ draft, COMPARE_PLACEMENT }, analysis);
    add_balance((struct row_place){ draft, COMPARE_BALANCE }, analysis);
    add_account((struct row_place){ draft, COMPARE_ACCOUNT }, analysis->account);
    for (const struct call_total *call = b->calls; call < b->calls + b->call_count; call++)
        add_whole((struct row_place){ draft, COMPARE_CALLS }, call->name, call->name, COMPARE_SECONDS,
                  call->mean_ns);
    add_memory((struct row_place){ draft, COMPARE_MEMORY }, analysis);
}
