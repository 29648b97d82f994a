#include "report/text/topology.h"

#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/table.h"

#include <stdlib.h>
#include <string.h>

#define BRIEF_NODES 3
#define BRIEF_PROCESSES 4
#define COLUMNS "<ID|Processes|Threads|Time (s)|?Elapsed (s)|?Start (s)|?End (s)|?<Rank|?<CPUs|?<Role|?<Name"

static const char *const roles[] = { "main", "OpenMP", "MPI helper", "other" };

static void skip_cells(struct table *table, int count)
{
    while (count--)
        table_text(table, "");
}

static void add_thread(struct table *table, const struct run *run, const struct process *p,
                       const struct thread *t)
{
    if (t->folded > 1)
        table_cell(table, "    %s folded", as_count((size_t)t->folded, "thread").text);
    else
        table_cell(table, "    Thread %s", as_integer(t->tid).text);
    table_style(table, t->role == ROLE_MPI ? STYLE_DIM : STYLE_PLAIN);
    skip_cells(table, 2);
    table_text(table, as_seconds(t->cpu_ns).text);
    table_text(table, as_seconds(thread_elapsed_ns(t)).text);
    table_text(table, as_seconds(t->start_ns).text);
    table_text(table, as_seconds(thread_end_before_ns(p, t)).text);
    skip_cells(table, 1);
    table_text(table, t->affinity);
    table_text(table, run->source == SOURCE_COLLECTOR ? roles[t->role] : NULL);
    /* A thread that nobody named has the first 15 bytes of the program's name. */
    table_text(table, !t->name || (p->program && strncmp(t->name, p->program, 15) == 0) ? "" : t->name);
}

static void add_branch(struct table *table, struct branch branch)
{
    table_text(table, as_integer(branch.threads).text);
    table_text(table, as_seconds(branch.time_ns).text);
    skip_cells(table, 3);
}

static void add_process(struct table *table, const struct process *p, struct branch branch)
{
    table_cell(table, "  Process %s", as_integer(p->pid).text);
    skip_cells(table, 1);
    add_branch(table, branch);
    table_text(table, as_integer(p->rank).text);
    table_text(table, p->affinity);
    table_end_row(table);
}

static void add_node(struct table *table, const struct run *run, const struct tree *tree, size_t index,
                     enum depth depth)
{
    const struct node *node = &run->nodes[index];
    char *ranks = ranklist_of_processes(run, node->processes, node->process_count, RANKLIST_SHORT / 2);

    table_cell(table, "Node %s", node->host);
    table_style(table, STYLE_BOLD);
    table_cell(table, "%zu", node->process_count);
    add_branch(table, tree->nodes[index]);
    table_text(table, ranks);
    table_text(table, node->cpuset);
    table_end_row(table);
    free(ranks);
    for (size_t i = 0; depth > DEPTH_NODE && i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        add_process(table, p, tree->processes[node->processes[i]]);
        for (size_t k = 0; depth > DEPTH_PROCESS && k < p->thread_count; k++)
            add_thread(table, run, p, &p->threads[k]);
    }
}

/* Ends the line. */
static void print_roles(FILE *out, const struct run *run, const struct tree *tree)
{
    const char *separator = " (";

    for (size_t role = 0; run->source == SOURCE_COLLECTOR && role < ROLE_COUNT; role++) {
        if (!tree->threads_by_role[role])
            continue;
        text_put(out, "%s%s %s", separator, as_integer(tree->threads_by_role[role]).text, roles[role]);
        separator = ", ";
    }
    text_line(out, "%s", *separator == ',' ? ")" : "");
}

static void print_folding(FILE *out, const struct tree *tree)
{
    if (tree->folded_threads)
        text_wrap(out, "  ", "%s, too many to list, are folded into rows that hold their summed times.",
                  as_count((size_t)tree->folded_threads, "thread").text);
}

static void print_fact(FILE *out, const char *name, const char *value)
{
    if (value)
        text_line(out, "  %s: %s", name, value);
}

static void print_facts(FILE *out, const struct run *run, const struct tree *tree)
{
    text_put(out, "  Processes: %zu   Nodes: %zu   Processes per node: %zu", run->process_count,
             run->node_count, tree->fewest_per_node);
    if (tree->most_per_node > tree->fewest_per_node)
        text_put(out, " to %zu", tree->most_per_node);
    text_put(out, "   Threads: %s", as_integer(tree->threads).text);
    print_roles(out, run, tree);
    print_fact(out, "Run command", run->command);
    print_fact(out, "MPI command", run->launcher_command);
    print_fact(out, "Run directory", run->directory);
    print_fact(out, "MPI library", run->mpi_library);
    print_fact(out, "Started", run->started_at == UNKNOWN ? NULL : as_utc_time(run->started_at).text);
    if (run->source == SOURCE_COLLECTOR && !run_setting(run, "OMP_NUM_THREADS"))
        print_fact(out, "OMP_NUM_THREADS", "not set");
    for (size_t i = 0; i < run->setting_count; i++)
        if (strncmp(run->settings[i].name, "OMP_", strlen("OMP_")) == 0)
            print_fact(out, run->settings[i].name, run->settings[i].value);
}

void text_topology(FILE *out, const struct run *run, const struct tree *tree, enum depth depth)
{
    struct table *table = table_new(COLUMNS);

    text_heading(out, "Software topology");
    print_facts(out, run, tree);
    fputc('\n', out);
    for (size_t i = 0; i < run->node_count; i++)
        add_node(table, run, tree, i, depth);
    table_print(table, out, 2);
    fputc('\n', out);
    text_wrap(out, "  ", "Time is a thread's CPU time; a process or node shows the largest below it.%s",
              depth == DEPTH_THREAD
                  ? " Elapsed is the thread's lifetime. Start is how long after its process it "
                    "started, and End how long before its process it ended."
                  : "");
    print_folding(out, tree);
}

void text_topology_brief(FILE *out, const struct run *run, const struct tree *tree)
{
    struct table *table = table_new(COLUMNS);
    size_t shown = run->node_count > BRIEF_NODES ? BRIEF_NODES - 1 : run->node_count;

    fputc('\n', out);
    text_styled(out, STYLE_BOLD, "Software topology");
    if (tree->threads != UNKNOWN)
        text_put(out, ": %s", as_count((size_t)tree->threads, "thread").text);
    print_roles(out, run, tree);
    for (size_t i = 0; i < shown; i++)
        add_node(table, run, tree, i, run->process_count <= BRIEF_PROCESSES ? DEPTH_PROCESS : DEPTH_NODE);
    if (shown < run->node_count)
        table_cell(table, "and %zu more nodes", run->node_count - shown);
    table_print(table, out, 2);
    print_folding(out, tree);
}
