#include "report/csv/balance.h"

#include "report/csv/process.h"

#include <math.h>
#include <string.h>

static void write_ranks(FILE *out, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct openmp_balance *openmp = &analysis->balance->openmp;
    struct csv csv =
        csv_begin(out, CSV_PROCESS ",elapsed_s,useful_s,mpi_s,judged_useful_s,cpu_s,peak_rss_bytes,"
                                   "ipc,openmp_load_balance,openmp_serial_s");

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        csv_process(&csv, run, p);
        csv_seconds(&csv, process_window_ns(p));
        csv_seconds(&csv, process_useful_ns(p));
        csv_seconds(&csv, p->mpi_ns);
        csv_seconds(&csv, analysis->balance->ranks[i].useful_ns);
        csv_seconds(&csv, p->cpu_ns);
        csv_int(&csv, p->peak_rss_bytes);
        csv_number(&csv, analysis->counters->ranks[i].ipc);
        csv_number(&csv, openmp->used ? openmp->ranks[i].load_balance : NAN);
        csv_seconds(&csv, openmp->used ? openmp->ranks[i].serial_ns : UNKNOWN);
        csv_end_row(&csv);
    }
}

static void write_nodes(FILE *out, const struct run *run, const struct balance *balance)
{
    struct csv csv = csv_begin(out, "host,processes,mean_useful_s,max_useful_s");

    for (size_t i = 0; i < run->node_count; i++) {
        csv_text(&csv, run->nodes[i].host);
        csv_int(&csv, (int64_t)run->nodes[i].process_count);
        csv_seconds(&csv, balance->nodes[i].mean_useful_ns);
        csv_seconds(&csv, balance->nodes[i].max_useful_ns);
        csv_end_row(&csv);
    }
}

static void write_calls(FILE *out, const struct run *run, const struct balance *balance)
{
    struct csv csv =
        csv_begin(out, "name,kind,count,time_s,bytes,share,mean_s,min_s,max_s,max_rank,per_call_s");

    for (const struct call_total *call = balance->calls; call < balance->calls + balance->call_count;
         call++) {
        csv_text(&csv, call->name);
        csv_text(&csv, call_kind_names[call->kind]);
        csv_number(&csv, call->count);
        csv_number(&csv, call->time_ns / 1e9);
        csv_number(&csv, call->bytes);
        csv_number(&csv, call->share);
        csv_seconds(&csv, call->mean_ns);
        csv_seconds(&csv, call->min_ns);
        csv_seconds(&csv, call->max_ns);
        csv_int(&csv, run->processes[call->max_process].rank);
        csv_seconds(&csv, call->per_call_ns);
        csv_end_row(&csv);
    }
}

static void write_timeline(FILE *out, const struct run *run, const struct balance_timeline *timeline)
{
    struct csv csv =
        csv_begin(out, "from_s,to_s,mean_useful,min_useful,max_useful,load_balance,busiest_rank");

    for (size_t i = 0; i < timeline->step_count; i++) {
        const struct balance_step *step = &timeline->steps[i];

        csv_seconds(&csv, (int64_t)i * timeline->step_ns);
        csv_seconds(&csv, (int64_t)(i + 1) * timeline->step_ns);
        csv_number(&csv, step->mean_useful);
        csv_number(&csv, step->min_useful);
        csv_number(&csv, step->max_useful);
        csv_number(&csv, step->load_balance);
        csv_int(&csv, step->max_useful > 0 ? run->processes[step->busiest].rank : UNKNOWN);
        csv_end_row(&csv);
    }
}

static void write_counters(FILE *out, const struct run *run)
{
    struct csv csv = csv_begin(out, CSV_PROCESS ",tid,role,event,value");

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++) {
            for (size_t i = 0; i < t->counter_count; i++) {
                csv_process(&csv, run, p);
                csv_int(&csv, t->tid);
                csv_text(&csv, thread_role_names[t->role]);
                csv_text(&csv, t->counters[i].event);
                csv_int(&csv, t->counters[i].value);
                csv_end_row(&csv);
            }
        }
    }
}

void csv_balance(FILE *out, const struct analysis *analysis, const char *table)
{
    if (strcmp(table, "nodes") == 0)
        write_nodes(out, analysis->run, analysis->balance);
    else if (strcmp(table, "calls") == 0)
        write_calls(out, analysis->run, analysis->balance);
    else if (strcmp(table, "timeline") == 0)
        write_timeline(out, analysis->run, &analysis->balance->timeline);
    else if (strcmp(table, "counters") == 0)
        write_counters(out, analysis->run);
    else
        write_ranks(out, analysis);
}
