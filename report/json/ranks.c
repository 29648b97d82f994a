#include "report/json/ranks.h"

#include "base/decimal.h"

static void put_calls(struct json *json, const struct run *run, const struct process *p)
{
    if (!p->call_count && p->mpi_ns == UNKNOWN) {
        json_null(json, "calls");
        return;
    }
    json_object(json, "calls");
    for (const struct call *call = p->calls; call < p->calls + p->call_count; call++) {
        json_object(json, run->call_names[call->call].name);
        json_int(json, "count", call->count);
        json_seconds(json, "time_s", call->time_ns);
        json_int(json, "bytes", call->bytes);
        json_close(json);
    }
    json_close(json);
}

static void put_traffic(struct json *json, const struct process *p)
{
    json_int(json, "unlisted_sent_bytes", p->unlisted_sent_bytes);
    if (!p->traffic_count && p->unlisted_sent_bytes == UNKNOWN) {
        json_null(json, "sent_bytes");
        return;
    }
    json_object(json, "sent_bytes");
    for (size_t i = 0; i < p->traffic_count; i++) {
        char rank[DECIMAL_SIZE];

        rank[decimal_integer(rank, p->traffic[i].to_rank)] = '\0';
        json_int(json, rank, p->traffic[i].bytes);
    }
    json_close(json);
}

static void put_thread(struct json *json, const struct process *p, const struct thread *t)
{
    json_object(json, NULL);
    json_int(json, "tid", t->tid);
    json_text(json, "role", thread_role_names[t->role]);
    json_text(json, "name", t->name);
    json_int(json, "folded", t->folded);
    json_seconds(json, "cpu_s", t->cpu_ns);
    json_seconds(json, "elapsed_s", thread_elapsed_ns(t));
    json_seconds(json, "start_after_s", t->start_ns);
    json_seconds(json, "end_before_s", thread_end_before_ns(p, t));
    json_text(json, "affinity", t->affinity);
    json_text(json, "seen_cpus", t->seen_cpus);
    json_seconds(json, "cpu_wait_s", t->cpu_wait_ns);
    json_int(json, "migrations", t->migrations);
    json_int(json, "voluntary_switches", t->voluntary_switches);
    json_int(json, "forced_switches", t->forced_switches);
    json_seconds(json, "mpi_s", t->mpi_ns);
    json_seconds(json, "openmp_work_s", t->omp_work_ns);
    json_seconds(json, "openmp_wait_s", thread_omp_wait_ns(p, t));
    json_object(json, "counters");
    for (size_t i = 0; i < t->counter_count; i++)
        json_int(json, t->counters[i].event, t->counters[i].value);
    json_close(json);
    json_close(json);
}

static void put_activity(struct json *json, const struct run *run, const struct process *p)
{
    json_text(json, "activity", activity_names[process_activity(run, p)]);
    json_bool(json, "gone", process_is_gone(run, p));
    json_text(json, "in_call", p->in_call);
    json_seconds(json, "in_call_s", p->in_call ? p->in_call_ns : UNKNOWN);
    json_int(json, "in_call_peer", process_world_peer(p));
}

static void put_openmp(struct json *json, const struct openmp_balance *openmp, size_t index)
{
    if (!openmp->used || openmp->ranks[index].threads == UNKNOWN) {
        json_null(json, "openmp");
        return;
    }
    json_object(json, "openmp");
    json_int(json, "threads", openmp->ranks[index].threads);
    json_seconds(json, "serial_s", openmp->ranks[index].serial_ns);
    json_number(json, "load_balance", openmp->ranks[index].load_balance);
    json_close(json);
}

static void put_rank(struct json *json, const struct analysis *analysis, size_t index, bool detail)
{
    const struct run *run = analysis->run;
    const struct process *p = &run->processes[index];

    json_object(json, NULL);
    json_int(json, "rank", p->rank);
    json_text(json, "host", run->nodes[p->node].host);
    json_int(json, "pid", p->pid);
    json_text(json, "program", p->program);
    json_seconds(json, "elapsed_s", process_window_ns(p));
    json_seconds(json, "useful_s", process_useful_ns(p));
    json_seconds(json, "mpi_s", p->mpi_ns);
    json_seconds(json, "poll_gap_s", p->poll_gap_ns);
    json_seconds(json, "slow_gap_s", p->slow_gap_ns);
    json_seconds(json, "cpu_s", p->cpu_ns);
    json_seconds(json, "time_s", analysis->tree->processes[index].time_ns);
    json_int(json, "peak_rss_bytes", p->peak_rss_bytes);
    json_int(json, "written_bytes", p->written_bytes);
    json_text(json, "affinity", p->affinity);
    json_number(json, "ipc", analysis->counters->ranks[index].ipc);
    put_activity(json, run, p);
    put_openmp(json, &analysis->balance->openmp, index);
    if (detail) {
        put_calls(json, run, p);
        put_traffic(json, p);
        json_array(json, "threads");
        for (size_t i = 0; i < p->thread_count; i++)
            put_thread(json, p, &p->threads[i]);
        json_close(json);
    }
    json_close(json);
}

void json_ranks(struct json *json, const struct analysis *analysis, bool detail)
{
    json_array(json, "ranks");
    for (size_t i = 0; i < analysis->run->process_count; i++)
        put_rank(json, analysis, i, detail);
    json_close(json);
}
