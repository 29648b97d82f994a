/* A record of every node, rank and thread. Scripts get all of it. People see the labelled columns: a thread's
 * in the topology, and a rank's in the page's panel. A CSV takes new columns only at its end. */
#include "analyzer/resources/grant.h"
#include "analyzer/verdict.h"
#include "base/decimal.h"
#include "report/sections/shared.h"
#include "report/sections/time/account.h"

#include <string.h>

const char *const role_words[] = { "main", "OpenMP", "MPI helper", "other" };

void put_process(struct doc *doc, const struct run *run, const struct process *p)
{
    doc_put(doc, "rank", NULL, value_rank(p->rank));
    doc_put(doc, "host", NULL, value_text(run->nodes[p->node].host));
    doc_put(doc, "pid", NULL, value_integer(p->pid));
}

void put_activity(struct doc *doc, const struct run *run, const struct process *p)
{
    doc_put(doc, "activity", NULL, value_text(activity_names[process_activity(run, p)]));
    doc_put(doc, "gone", NULL, value_flag(process_is_gone(run, p)));
    doc_put(doc, "in_call", NULL, value_text(p->in_call));
    doc_put(doc, "in_call_s", "In that call for", value_duration(p->in_call ? p->in_call_ns : UNKNOWN));
    doc_put(doc, "in_call_peer", NULL, value_rank(process_world_peer(p)));
}

void put_thread(struct doc *doc, const struct run *run, const struct process *p, const struct thread *t)
{
    bool recorded = t != &blank_thread;
    /* A thread that nobody named has the first 15 bytes of the program's name. */
    bool named = doc_is(doc, FOR_PEOPLE) && t->name && !(p->program && strncmp(t->name, p->program, 15) == 0);

    doc_put(doc, "tid", NULL, value_integer(t->tid));
    doc_put(doc, "role", "Role",
            shown_as(value_text(recorded ? thread_role_names[t->role] : NULL),
                     run->source == SOURCE_COLLECTOR ? role_words[t->role] : ""));
    doc_put(doc, "name", named ? "Name" : NULL, value_text(t->name));
    doc_put(doc, "folded", NULL, value_integer(recorded ? t->folded : UNKNOWN));
    doc_put(doc, "cpu_s", "Time (s)", value_seconds(t->cpu_ns));
    doc_put(doc, "elapsed_s", "Elapsed (s)", value_seconds(thread_elapsed_ns(t)));
    doc_put(doc, "start_after_s", "Start (s)", value_seconds(t->start_ns));
    doc_put(doc, "end_before_s", "End (s)", value_seconds(thread_end_before_ns(p, t)));
    doc_put(doc, "affinity", "CPUs", value_text(t->affinity));
    doc_put(doc, "seen_cpus", NULL, value_text(t->seen_cpus));
    doc_put(doc, "cpu_wait_s", NULL, value_seconds(t->cpu_wait_ns));
    doc_put(doc, "migrations", NULL, value_integer(t->migrations));
    doc_put(doc, "voluntary_switches", NULL, value_integer(t->voluntary_switches));
    doc_put(doc, "forced_switches", NULL, value_integer(t->forced_switches));
    doc_put(doc, "mpi_s", NULL, value_seconds(t->mpi_ns));
    doc_put(doc, "openmp_work_s", NULL, value_seconds(t->omp_work_ns));
    doc_put(doc, "openmp_wait_s", NULL, value_seconds(thread_omp_wait_ns(p, t)));
}

static void put_threads(struct doc *doc, const struct run *run, const struct process *p)
{
    doc_table(doc, "threads", IN_JSON);
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        doc_row(doc);
        put_thread(doc, run, p, t);
        doc_object(doc, "counters", true);
        for (size_t i = 0; i < t->counter_count; i++)
            doc_put(doc, t->counters[i].event, NULL, value_integer(t->counters[i].value));
        doc_close(doc);
    }
    doc_close(doc);
}

static void put_calls(struct doc *doc, const struct run *run, const struct process *p)
{
    if (!doc_object(doc, "calls", p->call_count || p->mpi_ns != UNKNOWN))
        return;
    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++) {
        doc_object(doc, run->call_names[call->call].name, true);
        doc_put(doc, "count", NULL, value_integer(call->count));
        doc_put(doc, "time_s", NULL, value_duration(call->time_ns));
        doc_put(doc, "bytes", NULL, value_bytes(call->bytes));
        doc_close(doc);
    }
    doc_close(doc);
}

static void put_traffic(struct doc *doc, const struct process *p)
{
    doc_put(doc, "unlisted_sent_bytes", NULL, value_bytes(p->unlisted_sent_bytes));
    if (!doc_object(doc, "sent_bytes", p->traffic_count || p->unlisted_sent_bytes != UNKNOWN))
        return;
    for (size_t i = 0; i < p->traffic_count; i++) {
        char rank[DECIMAL_SIZE];

        rank[decimal_integer(rank, p->traffic[i].to_rank)] = '\0';
        doc_put(doc, rank, NULL, value_bytes(p->traffic[i].bytes));
    }
    doc_close(doc);
}

/* The columns that the balance's CSV shares. */
static void put_times(struct doc *doc, const struct analysis *analysis, size_t index)
{
    const struct process *p = &analysis->run->processes[index];

    put_process(doc, analysis->run, p);
    doc_put(doc, "elapsed_s", NULL, value_duration(process_window_ns(p)));
    doc_put(doc, "useful_s", NULL, value_duration(process_useful_ns(p)));
    doc_put(doc, "mpi_s", NULL, value_duration(p->mpi_ns));
    doc_put(doc, "judged_useful_s", NULL, value_duration(analysis->balance->ranks[index].useful_ns));
    doc_put(doc, "cpu_s", NULL, value_duration(p->cpu_ns));
    doc_put(doc, "peak_rss_bytes", NULL, value_bytes(p->peak_rss_bytes));
    doc_put(doc, "ipc", "Instructions per cycle", value_ratio(analysis->counters->ranks[index].ipc));
}

static void put_rank(struct doc *doc, const struct analysis *analysis, size_t index)
{
    const struct process *p = &analysis->run->processes[index];
    const struct openmp_balance *openmp = &analysis->balance->openmp;

    put_times(doc, analysis, index);
    doc_put(doc, "program", "Program", value_text(p->program));
    doc_put(doc, "poll_gap_s", NULL, value_duration(p->poll_gap_ns));
    doc_put(doc, "slow_gap_s", NULL, value_duration(p->slow_gap_ns));
    doc_put(doc, "time_s", NULL, value_duration(analysis->tree->processes[index].time_ns));
    doc_put(doc, "written_bytes", "Written", value_bytes(p->written_bytes));
    doc_put(doc, "affinity", "CPU mask", value_text(p->affinity));
    put_activity(doc, analysis->run, p);
    if (doc_is(doc, IN_JSON))
        put_rank_ending(doc, p);
    put_rank_account(doc, analysis, p);
    if (doc_object(doc, "openmp", openmp->used && openmp->ranks[index].threads != UNKNOWN)) {
        doc_put(doc, "threads", NULL, value_integer(openmp->ranks[index].threads));
        doc_put(doc, "serial_s", NULL, value_duration(openmp->ranks[index].serial_ns));
        doc_put(doc, "load_balance", NULL, value_ratio(openmp->ranks[index].load_balance));
        doc_close(doc);
    }
}

void put_rank_panels(struct doc *doc, const struct analysis *analysis, const bool *wanted)
{
    const struct run *run = analysis->run;

    doc_for(doc, IN_PAGE);
    doc_table(doc, "rank-panels", IN_PAGE);
    doc_columns(doc, (const char *[]){ "Program", "Last seen", "In that call for", NULL });
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        struct status_group alone = { .activity = process_activity(run, p),
                                      .call = p->in_call,
                                      .peer = process_world_peer(p),
                                      .peer_is_world = true };

        if (!wanted[i])
            continue;
        doc_row(doc);
        put_rank(doc, analysis, i);
        if (alone.activity != ACTIVITY_FINALIZED && alone.activity != ACTIVITY_UNKNOWN)
            doc_put(doc, NULL, "Last seen", value_taken(activity_words(&alone)));
    }
    doc_close(doc);
}

static void put_flat_rank(struct doc *doc, const struct analysis *analysis, size_t index)
{
    const struct openmp_balance *openmp = &analysis->balance->openmp;

    put_times(doc, analysis, index);
    doc_put(doc, "openmp_load_balance", NULL,
            value_ratio(openmp->used ? openmp->ranks[index].load_balance : NAN));
    doc_put(doc, "openmp_serial_s", NULL,
            value_duration(openmp->used ? openmp->ranks[index].serial_ns : UNKNOWN));
    put_rank_account(doc, analysis, &analysis->run->processes[index]);
}

void ranks_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;

    if (!doc_table(doc, "ranks", FOR_SCRIPTS))
        return;
    for (size_t i = 0; i < run->process_count; i++) {
        doc_row(doc);
        if (doc_is(doc, IN_CSV)) {
            put_flat_rank(doc, analysis, i);
            continue;
        }
        put_rank(doc, analysis, i);
        if (doc->depth == DEPTH_THREAD) {
            put_calls(doc, run, &run->processes[i]);
            put_traffic(doc, &run->processes[i]);
            put_threads(doc, run, &run->processes[i]);
        }
    }
    doc_close(doc);
}

void nodes_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;

    if (!doc_table(doc, "nodes", IN_JSON))
        return;
    for (size_t i = 0; i < run->node_count; i++) {
        const struct node *node = &run->nodes[i];
        const struct node_status *status = &analysis->status->nodes[i];
        struct grant grant = grant_of_node(run, node);

        doc_row(doc);
        put_node_balance(doc, analysis, i);
        put_cpu_grant(doc, &grant);
        put_memory_grant(doc, &grant);
        doc_put(
            doc, "rank_list", NULL,
            value_taken(ranklist_of_processes(run, node->processes, node->process_count, RANKLIST_WHOLE)));
        doc_put(doc, "threads", NULL, value_integer(analysis->tree->nodes[i].threads));
        doc_put(doc, "time_s", NULL, value_duration(analysis->tree->nodes[i].time_ns));
        doc_put(doc, "age_s", NULL, value_duration(status->age_ns));
        doc_put(doc, "silent", NULL, value_flag(status->silent));
        doc_put(doc, "last_memory_bytes", NULL, value_bytes(status->memory_bytes));
        doc_put(doc, "memory_growth_bytes_per_s", NULL, value_byte_sum(status->growth_bytes_per_s));
        doc_put(doc, "memory_full_in_s", NULL, value_duration(status->full_in_ns));
    }
    doc_close(doc);
}
