/* The table of nodes, processes and threads. */
#include "report/sections/shared.h"

#include <string.h>

#define BRIEF_NODES 3
#define BRIEF_PROCESSES 4

static void put_branch(struct doc *doc, struct branch branch)
{
    doc_put(doc, NULL, "Threads", value_integer(branch.threads));
    doc_put(doc, NULL, "Time (s)", value_seconds(branch.time_ns));
}

static void put_threads(struct doc *doc, const struct run *run, const struct process *p)
{
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        struct label id = t->folded > 1
                              ? as_label("    %s folded", as_count((size_t)t->folded, "thread").text)
                              : as_label("    Thread %s", as_integer(t->tid).text);

        doc_row(doc);
        doc_put(doc, NULL, "ID", styled(value_text(id.text), t->role == ROLE_MPI ? STYLE_DIM : STYLE_PLAIN));
        put_thread(doc, run, p, t);
    }
}

static void put_node(struct doc *doc, const struct analysis *analysis, size_t index, enum depth depth)
{
    const struct run *run = analysis->run;
    const struct node *node = &run->nodes[index];

    doc_row(doc);
    doc_put(doc, NULL, "ID", styled(value_taken(must_format("Node %s", node->host)), STYLE_BOLD));
    doc_put(doc, NULL, "Processes", value_count(node->process_count));
    put_branch(doc, analysis->tree->nodes[index]);
    doc_put(
        doc, NULL, "Rank",
        value_taken(ranklist_of_processes(run, node->processes, node->process_count, RANKLIST_SHORT / 2)));
    doc_put(doc, NULL, "CPUs", value_text(node->cpuset));
    for (size_t i = 0; depth != DEPTH_NODE && i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        doc_row(doc);
        doc_put(doc, NULL, "ID", value_text(as_label("  Process %s", as_integer(p->pid).text).text));
        put_branch(doc, analysis->tree->processes[node->processes[i]]);
        doc_put(doc, NULL, "Rank", value_text(as_integer(p->rank).text));
        doc_put(doc, NULL, "CPUs", value_text(p->affinity));
        if (depth == DEPTH_THREAD)
            put_threads(doc, run, p);
    }
}

static void put_tree(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    bool brief = doc->detail == DETAIL_BRIEF;
    size_t shown = brief && run->node_count > BRIEF_NODES ? BRIEF_NODES - 1 : run->node_count;
    enum depth depth = !brief                                  ? doc->depth
                       : run->process_count <= BRIEF_PROCESSES ? DEPTH_PROCESS
                                                               : DEPTH_NODE;

    doc_chart(doc, "tree");
    if (!doc_table(doc, "tree", IN_TEXT))
        return;
    doc_columns(doc, (const char *[]){ "ID", "Processes", "Threads", "Time (s)", "Elapsed (s)", "Start (s)",
                                       "End (s)", "Rank", "CPUs", "Role", "Name", NULL });
    for (size_t i = 0; i < shown; i++)
        put_node(doc, analysis, i, depth);
    doc_close(doc);
    doc_left_out(doc, run->node_count - shown, "node");
}

static void add_roles(struct doc *doc, const struct run *run, const struct tree *tree)
{
    const char *separator = " (";

    for (size_t role = 0; run->source == SOURCE_COLLECTOR && role < ROLE_COUNT; role++) {
        if (!tree->threads_by_role[role])
            continue;
        doc_add(doc, "%s%s %s", separator, as_integer(tree->threads_by_role[role]).text, role_words[role]);
        separator = ", ";
    }
    doc_add(doc, "%s", *separator == ',' ? ")" : "");
}

static void put_facts(struct doc *doc, const struct run *run, const struct tree *tree)
{
    doc_fact(doc, "Processes", "%zu", run->process_count);
    doc_fact(doc, "Nodes", "%zu", run->node_count);
    doc_fact(doc, "Processes per node", "%zu", tree->fewest_per_node);
    if (tree->most_per_node > tree->fewest_per_node)
        doc_add(doc, " to %zu", tree->most_per_node);
    doc_fact(doc, "Threads", "%s", as_integer(tree->threads).text);
    add_roles(doc, run, tree);
    if (doc_is(doc, IN_TEXT)) /* the page has it under Configuration */
        put_launch(doc, run);
    if (run->source == SOURCE_COLLECTOR && !run_setting(run, "OMP_NUM_THREADS"))
        doc_fact(doc, "OMP_NUM_THREADS", "not set");
    for (const struct setting *s = run->settings; s < run->settings + run->setting_count; s++)
        if (strncmp(s->name, "OMP_", strlen("OMP_")) == 0)
            doc_put(doc, NULL, s->name, value_code(s->value));
}

/* A process with no recorded thread has a row too. */
static void put_each_thread(struct doc *doc, const struct run *run)
{
    if (!doc_table(doc, "threads", IN_CSV))
        return;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        for (size_t i = 0; i < p->thread_count || !i; i++) {
            doc_row(doc);
            put_process(doc, run, p);
            put_thread(doc, run, p, p->thread_count ? &p->threads[i] : &blank_thread);
        }
    }
    doc_close(doc);
}

void topology_section(struct doc *doc, const struct analysis *analysis)
{
    const struct tree *tree = analysis->tree;

    doc_section(doc, "topology", "Software topology");
    if (doc->detail != DETAIL_BRIEF) {
        put_facts(doc, analysis->run, tree);
    } else if (tree->threads != UNKNOWN) {
        doc_add(doc, "%s", as_count((size_t)tree->threads, "thread").text);
        add_roles(doc, analysis->run, tree);
        doc_add(doc, "; Time is CPU time");
    }
    put_tree(doc, analysis);
    if (tree->threads != UNKNOWN) {
        doc_explain(doc,
                    "Time is a thread's CPU time, not wall time, and includes spinning while it waits. A "
                    "process or node shows the largest below it.");
        if (doc->depth == DEPTH_THREAD)
            doc_add(doc, " Elapsed is the thread's lifetime. Start is how long after its process it started, "
                         "and End how long before its process it ended.");
    }
    if (tree->folded_threads)
        doc_say(doc, "%s, too many to list, are folded into rows that hold their summed times.",
                as_count((size_t)tree->folded_threads, "thread").text);
    put_each_thread(doc, analysis->run);
}
