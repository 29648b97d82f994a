/* What was run: the report's first line, and the launch with its environment. */
#include "report/sections/shared.h"

void put_launch(struct doc *doc, const struct run *run)
{
    doc_put(doc, "command", "Run command", value_code(run->command));
    doc_put(doc, "launcher_command", "MPI command", value_code(run->launcher_command));
    doc_put(doc, "directory", "Run directory", value_code(run->directory));
    doc_put(doc, "launcher", "Launcher", value_text(run->launcher));
    doc_put(doc, "mpi_library", "MPI library", value_text(run->mpi_library));
    doc_put(doc, "started_at", "Started",
            value_text(run->started_at == UNKNOWN ? NULL : as_utc_time(run->started_at).text));
}

static void put_file(struct doc *doc, const struct run *run)
{
    doc_put(doc, "path", "Run file", value_code(run->path));
    doc_put(doc, "version", "Written by version", value_text(run->version));
    doc_put(doc, "id", NULL, value_text(run->id));
    doc_put(doc, "source", NULL, value_text(run_source_names[run->source]));
}

static void put_settings(struct doc *doc, const struct run *run)
{
    doc_object(doc, "settings", true);
    for (const struct setting *s = run->settings; s < run->settings + run->setting_count; s++)
        doc_put(doc, s->name, s->name, value_code(s->value));
    doc_close(doc);
}

static void put_title(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct tree *tree = analysis->tree;

    doc_title(doc, analysis->title);
    if (tree->ranks > (int64_t)run->process_count)
        doc_add(doc, "%zu of ", run->process_count);
    doc_add(doc, "%s on %s, ",
            as_count((size_t)tree->ranks, run->processes[0].rank == UNKNOWN ? "process" : "rank").text,
            as_count(run->node_count, "node").text);
    if (tree->elapsed_ns != UNKNOWN)
        doc_add(doc, "%s, ", as_duration(tree->elapsed_ns).text);
    doc_add(doc, "%s",
            run->source == SOURCE_TOPOLOGY_TABLE  ? "imported from a topology table"
            : run->source == SOURCE_PLACEMENT_LOG ? "imported from a job's output"
                                                  : state_words(analysis));
}

void run_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct tree *tree = analysis->tree;

    put_title(doc, analysis);
    if (doc_for(doc, IN_PAGE) && run->state == RUN_INCOMPLETE)
        doc_warn(doc, "This run is incomplete. The figures cover only what was recorded.");
    else if (run->state == RUN_RUNNING)
        doc_warn(doc, "This job was still running. The page shows its last snapshot and does not refresh.");

    doc_for(doc, FOR_SCRIPTS);
    doc_put(doc, "state", NULL, value_text(run_state_names[run->state]));
    put_ending(doc, analysis);
    doc_put(doc, "ranks", NULL, value_integer(tree->ranks));
    doc_put(doc, "nodes", NULL, value_count(run->node_count));
    doc_put(doc, "elapsed_s", NULL, value_duration(tree->elapsed_ns));
    doc_put(doc, "recorded_ranks", NULL, value_count(run->process_count));
    doc_put(doc, "threads", NULL, value_integer(tree->threads));
    doc_put(doc, "folded_threads", NULL,
            value_integer(tree->threads == UNKNOWN ? UNKNOWN : tree->folded_threads));
    doc_put(doc, "program", NULL, value_text(run->processes[0].program));
    doc_put(doc, "title", NULL, value_text(analysis->title));
    put_launch(doc, run);
    put_file(doc, run);
    put_settings(doc, run);
}

void configuration_section(struct doc *doc, const struct analysis *analysis)
{
    if (!doc_for(doc, FOR_PEOPLE) || doc->detail == DETAIL_BRIEF)
        return;
    doc_section(doc, "configuration", "Configuration");
    put_launch(doc, analysis->run);
    put_file(doc, analysis->run);
    if (analysis->run->setting_count)
        doc_heading(doc, "Environment");
    put_settings(doc, analysis->run);
}
