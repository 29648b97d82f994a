#include "report/json/balance.h"

#include <math.h>

static void put_rank(struct json *json, const char *key, const struct run *run, size_t process, bool known)
{
    json_int(json, key, known ? run->processes[process].rank : UNKNOWN);
}

static void put_calls(struct json *json, const struct run *run, const struct balance *balance)
{
    json_array(json, "calls");
    for (size_t i = 0; i < balance->call_count; i++) {
        const struct call_total *call = &balance->calls[i];

        json_object(json, NULL);
        json_text(json, "name", call->name);
        json_text(json, "kind", call_kind_names[call->kind]);
        json_number(json, "count", call->count);
        json_number(json, "time_s", call->time_ns / 1e9);
        json_number(json, "bytes", call->bytes);
        json_number(json, "share", call->share);
        json_seconds(json, "mean_s", call->mean_ns);
        json_seconds(json, "min_s", call->min_ns);
        json_seconds(json, "max_s", call->max_ns);
        put_rank(json, "max_rank", run, call->max_process, true);
        json_seconds(json, "per_call_s", call->per_call_ns);
        json_bool(json, "synchronizes", call->synchronizes);
        json_close(json);
    }
    json_close(json);
}

static void put_timeline(struct json *json, const struct run *run, const struct balance_timeline *timeline)
{
    if (!timeline->step_count) {
        json_null(json, "timeline");
        return;
    }
    json_object(json, "timeline");
    json_seconds(json, "step_s", timeline->step_ns);
    json_number(json, "load_balance", timeline->load_balance);
    json_seconds(json, "moving_s", timeline->moving_ns);
    json_bool(json, "moves", timeline->moves);
    json_array(json, "steps");
    for (const struct balance_step *step = timeline->steps; step < timeline->steps + timeline->step_count;
         step++) {
        json_object(json, NULL);
        json_number(json, "mean_useful", step->mean_useful);
        json_number(json, "min_useful", step->min_useful);
        json_number(json, "max_useful", step->max_useful);
        json_number(json, "load_balance", step->load_balance);
        put_rank(json, "busiest_rank", run, step->busiest, step->max_useful > 0);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void put_openmp(struct json *json, const struct run *run, const struct openmp_balance *openmp)
{
    json_number(json, "openmp_load_balance", openmp->load_balance);
    if (!openmp->used) {
        json_null(json, "openmp");
        return;
    }
    json_object(json, "openmp");
    json_int(json, "threads", openmp->most_threads);
    json_bool(json, "irregular", openmp->irregular);
    put_rank(json, "worst_rank", run, openmp->worst, openmp->saving_ns != UNKNOWN);
    json_seconds(json, "saving_s", openmp->saving_ns);
    json_seconds(json, "serial_s", openmp->serial_ns);
    json_number(json, "hybrid_efficiency", openmp->hybrid_efficiency);
    json_number(json, "mpi_efficiency", openmp->mpi_efficiency);
    json_number(json, "efficiency", openmp->efficiency);
    json_number(json, "serial_efficiency", openmp->serial_efficiency);
    json_number(json, "imbalance_efficiency", openmp->imbalance_efficiency);
    json_number(json, "sync_efficiency", openmp->sync_efficiency);
    json_close(json);
}

void json_balance(struct json *json, const struct run *run, const struct balance *balance)
{
    json_object(json, "balance");
    json_number(json, "load_balance", balance->load_balance);
    json_number(json, "communication_efficiency", balance->communication_efficiency);
    json_number(json, "parallel_efficiency", balance->parallel_efficiency);
    json_number(json, "between_nodes", balance->between_nodes);
    json_number(json, "within_nodes", balance->within_nodes);
    json_text(json, "basis", balance_basis_names[balance->basis]);
    json_count(json, "measured_ranks", balance->measured);
    json_seconds(json, "elapsed_s", balance->elapsed_ns);
    json_bool(json, "too_short", balance->too_short);
    json_seconds(json, "mean_useful_s", balance->mean_useful_ns);
    json_seconds(json, "median_useful_s", balance->median_useful_ns);
    json_seconds(json, "min_useful_s", balance->min_useful_ns);
    json_seconds(json, "max_useful_s", balance->max_useful_ns);
    json_seconds(json, "saving_s", balance->saving_ns);
    put_rank(json, "slowest_rank", run, balance->slowest, balance->measured);
    put_rank(json, "fastest_rank", run, balance->fastest, balance->measured);
    json_bool(json, "uncertain", balance->uncertain);
    json_number(json, "polling_load_balance", balance->polling_load_balance);
    json_number(json, "polling_parallel_efficiency", balance->polling_parallel_efficiency);
    json_seconds(json, "mean_sync_wait_s", balance->mean_sync_wait_ns);
    json_seconds(json, "least_sync_wait_s", balance->least_sync_wait_ns);
    json_number(json, "cpu_wait_share", balance->cpu_wait_share);
    json_number(json, "cpu_evenness", balance->cpu_evenness);
    put_openmp(json, run, &balance->openmp);
    put_calls(json, run, balance);
    put_timeline(json, run, &balance->timeline);
    json_close(json);
}

static void put_event(struct json *json, const struct run *run, const struct event_total *event)
{
    json_object(json, NULL);
    json_text(json, "name", event->name);
    json_bool(json, "requested", event->requested);
    json_text(json, "refusal", event->refusal);
    json_count(json, "counted_ranks", event->processes);
    json_number(json, "total", event->total);
    json_number(json, "mean", event->mean);
    json_number(json, "min", event->min);
    json_number(json, "max", event->max);
    put_rank(json, "max_rank", run, event->max_process, event->processes);
    json_close(json);
}

void json_counters(struct json *json, const struct run *run, const struct counters *counters)
{
    json_object(json, "counters");
    json_number(json, "ipc", counters->ipc);
    json_number(json, "min_ipc", counters->min_ipc);
    json_number(json, "max_ipc", counters->max_ipc);
    json_text(json, "slow_cause", slow_cause_names[counters->slow_cause]);
    put_rank(json, "typical_rank", run, counters->typical, !isnan(counters->time_ratio));
    json_number(json, "time_ratio", counters->time_ratio);
    json_number(json, "work_ratio", counters->work_ratio);
    json_number(json, "speed_ratio", counters->speed_ratio);
    json_array(json, "events");
    for (size_t i = 0; i < counters->event_count; i++)
        put_event(json, run, &counters->events[i]);
    json_close(json);
    json_close(json);
}
