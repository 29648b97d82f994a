/* A row for every process, and the details of those in the excerpt. */
#include "report/charts/charts.h"
#include "report/charts/packed.h"

static void put_all(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    struct packed table = packed_begin(json, "processes");

    for (size_t i = 0; i < analysis->run->process_count; i++) {
        const struct process *p = &analysis->run->processes[i];

        PACKED_ROW(&table, packed_int("rank", p->rank), packed_int("node", p->node),
                   packed_int("pid", p->pid), packed_int("threads", analysis->tree->processes[i].threads),
                   packed_seconds("time_s", analysis->tree->processes[i].time_ns),
                   packed_seconds("useful_s", process_useful_ns(p)), packed_seconds("mpi_s", p->mpi_ns),
                   packed_kibibytes("peak_rss_bytes", p->peak_rss_bytes),
                   packed_int("outlier", excerpt->outliers[i]));
    }
    packed_end(&table);
}

static void add_details(struct packed *table, const struct analysis *analysis, size_t index)
{
    PACKED_ROW(table, packed_index("process", index),
               packed_index("peers", analysis->run->processes[index].traffic_count));
}

static void add_threads(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct process *p = &analysis->run->processes[index];

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
        PACKED_ROW(
            table, packed_index("process", index), packed_int("tid", t->tid), packed_int("folded", t->folded),
            packed_text("role",
                        analysis->run->source == SOURCE_COLLECTOR ? thread_role_names[t->role] : NULL),
            packed_text("name", t->name), packed_text("affinity", t->affinity),
            packed_seconds("time_s", t->cpu_ns), packed_seconds("elapsed_s", thread_elapsed_ns(t)),
            packed_seconds("start_s", t->start_ns), packed_seconds("end_s", thread_end_before_ns(p, t)),
            packed_seconds("cpu_wait_s", t->cpu_wait_ns), packed_seconds("omp_work_s", t->omp_work_ns));
}

static void add_counters(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct process *p = &analysis->run->processes[index];

    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
        for (size_t i = 0; i < t->counter_count; i++)
            PACKED_ROW(table, packed_index("process", index), packed_int("tid", t->tid),
                       packed_text("event", t->counters[i].event), packed_int("value", t->counters[i].value));
}

static void add_calls(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct process *p = &analysis->run->processes[index];

    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        PACKED_ROW(table, packed_index("process", index), packed_int("call", call->call),
                   packed_int("count", call->count), packed_seconds("time_s", call->time_ns),
                   packed_int("bytes", call->bytes));
}

static void add_peers(struct packed *table, const struct analysis *analysis, size_t index)
{
    struct traffic peers[EXCERPT_PEERS];
    size_t count = excerpt_peers(&analysis->run->processes[index], peers);

    for (size_t i = 0; i < count; i++)
        PACKED_ROW(table, packed_index("process", index), packed_int("rank", peers[i].to_rank),
                   packed_int("messages", peers[i].messages), packed_int("bytes", peers[i].bytes));
}

void charts_of_processes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    const struct run *run = analysis->run;

    put_all(json, analysis, excerpt);
    packed_table(json, "details", add_details, analysis, excerpt->processes, run->process_count);
    packed_table(json, "threads", add_threads, analysis, excerpt->processes, run->process_count);
    packed_table(json, "thread_counters", add_counters, analysis, excerpt->processes, run->process_count);
    packed_table(json, "calls", add_calls, analysis, excerpt->processes, run->process_count);
    packed_table(json, "peers", add_peers, analysis, excerpt->processes, run->process_count);
    json_array(json, "call_names");
    for (size_t i = 0; i < run->call_name_count; i++)
        json_text(json, NULL, run->call_names[i].name);
    json_close(json);
}
