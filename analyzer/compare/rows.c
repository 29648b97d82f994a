/* The figures of a comparison, a row each, and whether they differ. */
#include "analyzer/analysis.h"
#include "analyzer/binding.h"
#include "analyzer/compare/draft.h"
#include "analyzer/growth.h"
#include "analyzer/placement.h"
#include "analyzer/resources.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Smaller differences are noise. A time must also differ by NOISE_SHARE of the longest run. */
#define NOISE_RATIO 0.02
#define NOISE_SHARE 0.01

const char *const compare_section_keys[] = {
    "launch", "settings", "placement", "balance", "calls", "memory"
};
const char *const compare_section_titles[] = { "Launch",           "Settings",  "Placement",
                                               "Time and balance", "MPI calls", "Memory" };

struct row_entry {
    enum compare_section section;
    const char *key;
    size_t row;
};

static int compare_entries(const void *left, const void *right)
{
    const struct row_entry *a = left, *b = right;

    return a->section != b->section ? (int)a->section - (int)b->section : strcmp(a->key, b->key);
}

/* Where the rows that are being added go. */
struct section {
    struct draft *draft;
    enum compare_section section;
};

static struct compare_cell *cell_of(struct section in, const char *key, const char *label,
                                    enum compare_unit unit)
{
    struct comparison *c = &in.draft->result;
    struct row_entry wanted = { in.section, key, c->row_count },
                     **found = tfind(&wanted, &in.draft->row_index, compare_entries);

    if (found)
        return &c->rows[(*found)->row].cells[in.draft->added];

    struct compare_row row = { in.section,
                               must_format("%s", key),
                               must_format("%s", label),
                               unit,
                               false,
                               must_calloc(c->run_count, sizeof *row.cells) };
    struct row_entry *entry = must_calloc(1, sizeof *entry);

    for (size_t i = 0; i < c->run_count; i++)
        row.cells[i].value = row.cells[i].change = NAN;
    *entry = (struct row_entry){ in.section, row.key, c->row_count };
    tsearch(entry, &in.draft->row_index, compare_entries);
    c->rows = must_grow(c->rows, c->row_count, sizeof row);
    c->rows[c->row_count++] = row;
    return &row.cells[in.draft->added];
}

static void add_text(struct section in, const char *key, const char *label, const char *text)
{
    struct compare_cell *cell = cell_of(in, key, label, COMPARE_TEXT);

    if (text && !cell->text)
        cell->text = must_format("%s", text);
}

static void add_number(struct section in, const char *key, const char *label, enum compare_unit unit,
                       double value)
{
    cell_of(in, key, label, unit)->value = value;
}

/* A time is given in nanoseconds. */
static void add_whole(struct section in, const char *key, const char *label, enum compare_unit unit,
                      int64_t value)
{
    add_number(in, key, label, unit,
               value == UNKNOWN ? NAN : (double)value / (unit == COMPARE_SECONDS ? 1e9 : 1));
}

static void add_launch(struct section in, const struct analysis *a)
{
    const struct openmp_balance *openmp = &a->balance->openmp;

    add_text(in, "command", "Command", a->run->command);
    add_text(in, "launcher", "Launcher", a->run->launcher);
    add_text(in, "launcher_command", "Launch line", a->run->launcher_command);
    add_text(in, "mpi_library", "MPI library", a->run->mpi_library);
    add_text(in, "directory", "Directory", a->run->directory);
    add_whole(in, "ranks", "Ranks", COMPARE_COUNT, a->tree->ranks);
    add_whole(in, "nodes", "Nodes", COMPARE_COUNT, (int64_t)a->run->node_count);
    add_whole(in, "threads_per_rank", "OpenMP threads a rank", COMPARE_COUNT,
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

static void add_settings(struct section in, const struct run *run)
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

static void add_placement(struct section in, const struct analysis *a)
{
    const struct process *first = run_rank(a->run, 0);
    const struct off_node *off_node = &a->placement->off_node;

    add_text(in, "pattern", "Pattern", pattern_names[a->placement->pattern]);
    add_whole(in, "ranks_per_node", "Ranks on the fullest node", COMPARE_COUNT,
              (int64_t)a->tree->most_per_node);
    add_text(in, "rank_0_cpus", "CPUs of rank 0", first ? first->affinity : NULL);
    add_whole(in, "shared_cpus", "Crowded CPUs", COMPARE_COUNT, count_cpus(a->binding, CPU_SHARED));
    add_whole(in, "idle_cpus", "Idle CPUs", COMPARE_COUNT, count_cpus(a->binding, CPU_IDLE));
    add_number(in, "off_node_share", "Traffic that left its node", COMPARE_SHARE,
               off_node->total > 0 ? off_node->observed / off_node->total : NAN);
}

static void add_balance(struct section in, const struct analysis *a)
{
    const struct balance *b = a->balance;

    add_whole(in, "elapsed_s", "Elapsed", COMPARE_SECONDS, a->tree->elapsed_ns);
    add_whole(in, "mean_useful_s", "Useful time, mean rank", COMPARE_SECONDS, b->mean_useful_ns);
    add_whole(in, "max_useful_s", "Useful time, slowest rank", COMPARE_SECONDS, b->max_useful_ns);
    add_number(in, "load_balance", "Load balance", COMPARE_SHARE, b->load_balance);
    add_number(in, "communication_efficiency", "Communication efficiency", COMPARE_SHARE,
               b->communication_efficiency);
    add_number(in, "parallel_efficiency", "Parallel efficiency", COMPARE_SHARE, b->parallel_efficiency);
    add_number(in, "openmp_load_balance", "OpenMP load balance", COMPARE_SHARE, b->openmp.load_balance);
}

static void add_memory(struct section in, const struct analysis *a)
{
    int64_t largest = UNKNOWN;

    for (size_t i = 0; i < a->run->process_count; i++)
        if (a->run->processes[i].peak_rss_bytes > largest)
            largest = a->run->processes[i].peak_rss_bytes;
    add_whole(in, "peak_rss_bytes", "Peak of the largest rank", COMPARE_BYTES, largest);
    add_whole(in, "used_memory_bytes", "Peak of all ranks", COMPARE_BYTES,
              a->resources->total.used_memory_bytes);
    add_whole(in, "granted_memory_bytes", "Granted", COMPARE_BYTES, a->resources->total.grant.memory_bytes);
}

void rows_add(struct draft *draft, const struct analysis *analysis)
{
    const struct balance *b = analysis->balance;

    add_launch((struct section){ draft, COMPARE_LAUNCH }, analysis);
    add_settings((struct section){ draft, COMPARE_SETTINGS }, analysis->run);
    add_placement((struct section){ draft, COMPARE_PLACEMENT }, analysis);
    add_balance((struct section){ draft, COMPARE_BALANCE }, analysis);
    for (const struct call_total *call = b->calls; call < b->calls + b->call_count; call++)
        add_whole((struct section){ draft, COMPARE_CALLS }, call->name, call->name, COMPARE_SECONDS,
                  call->mean_ns);
    add_memory((struct section){ draft, COMPARE_MEMORY }, analysis);
}

static double largest_value(const struct compare_row *row, size_t runs)
{
    double largest = NAN;

    for (size_t i = 0; i < runs; i++)
        largest = fmax(largest, row->cells[i].value);
    return largest;
}

/* An unknown figure is no change, but a variable that one run set and another did not is. */
static bool texts_differ(const struct compare_row *row, const struct comparison *c)
{
    const char *first = NULL;
    bool unset = false;

    for (size_t i = 0; i < c->run_count; i++) {
        const char *text = row->cells[i].text;

        if (first && text && strcmp(first, text) != 0)
            return true;
        first = first ? first : text;
        unset |= !text && row->section == COMPARE_SETTINGS && c->runs[i].source == SOURCE_COLLECTOR;
    }
    return first && unset;
}

static bool numbers_differ(const struct compare_row *row, size_t runs, double longest_s)
{
    double high = largest_value(row, runs), noise = 0;

    if (row->unit != COMPARE_COUNT)
        noise = row->unit == COMPARE_SHARE ? NOISE_SHARE : high * NOISE_RATIO;
    if (row->unit == COMPARE_SECONDS)
        noise = fmax(noise, longest_s * NOISE_SHARE);
    for (size_t i = 0; i < runs; i++)
        if (high - row->cells[i].value > noise)
            return true;
    return false;
}

static void judge_row(struct compare_row *row, const struct draft *draft, double longest_s)
{
    const struct comparison *c = &draft->result;
    struct compare_cell *cells = row->cells;

    for (size_t i = 0; i < c->run_count; i++) {
        if (row->section == COMPARE_CALLS && isnan(cells[i].value) && draft->runs[i].lists_calls)
            cells[i].value = 0;
        if (i > 0 && c->runs[0].timed && c->runs[i].timed && cells[0].value > 0)
            cells[i].change = cells[i].value / cells[0].value - 1;
    }
    row->differs =
        row->unit == COMPARE_TEXT ? texts_differ(row, c) : numbers_differ(row, c->run_count, longest_s);
}

/* Sorts indexes, as the fixed rows keep the order they were added in. */
static int compare_rows(const void *left, const void *right, void *comparison)
{
    const struct comparison *c = comparison;
    const struct compare_row *a = c->rows + *(const size_t *)left, *b = c->rows + *(const size_t *)right;

    if (a->section != b->section)
        return (int)a->section - (int)b->section;
    if (a->section == COMPARE_SETTINGS)
        return strcmp(a->key, b->key);
    if (a->section == COMPARE_CALLS && largest_value(a, c->run_count) != largest_value(b, c->run_count))
        return largest_value(a, c->run_count) > largest_value(b, c->run_count) ? -1 : 1;
    return (a > b) - (a < b);
}

void rows_finish(struct draft *draft)
{
    struct comparison *c = &draft->result;
    double longest_s = largest_value(rows_find(c, "elapsed_s"), c->run_count);
    size_t *order = must_calloc(c->row_count, sizeof *order);
    struct compare_row *sorted = must_calloc(c->row_count, sizeof *sorted);

    for (size_t i = 0; i < c->row_count; i++) {
        judge_row(&c->rows[i], draft, longest_s);
        order[i] = i;
    }
    qsort_r(order, c->row_count, sizeof *order, compare_rows, c);
    for (size_t i = 0; i < c->row_count; i++)
        sorted[i] = c->rows[order[i]];
    free(c->rows);
    free(order);
    c->rows = sorted;
}

const struct compare_row *rows_find(const struct comparison *comparison, const char *key)
{
    const struct compare_row *row = comparison->rows;

    while (row->section == COMPARE_SETTINGS || row->section == COMPARE_CALLS || strcmp(row->key, key) != 0)
        row++;
    return row;
}

void rows_free(struct draft *draft)
{
    struct comparison *c = &draft->result;

    for (size_t i = 0; i < c->row_count; i++) {
        for (size_t run = 0; run < c->run_count; run++)
            free(c->rows[i].cells[run].text);
        free(c->rows[i].cells);
        free(c->rows[i].key);
        free(c->rows[i].label);
    }
    free(c->rows);
    tdestroy(draft->row_index, free);
}
