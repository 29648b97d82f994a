#include "report/csv/topology.h"

#include "analyzer/balance/balance.h"
#include "analyzer/topology/tree.h"
#include "report/csv/process.h"

static void put_thread(struct csv *csv, const struct run *run, const struct process *p,
                       const struct thread *t)
{
    bool recorded = t != &blank_thread;

    csv_process(csv, run, p);
    csv_int(csv, t->tid);
    csv_text(csv, recorded ? thread_role_names[t->role] : NULL);
    csv_text(csv, t->name);
    csv_int(csv, recorded ? t->folded : UNKNOWN);
    csv_seconds(csv, t->cpu_ns);
    csv_seconds(csv, thread_elapsed_ns(t));
    csv_seconds(csv, t->start_ns);
    csv_seconds(csv, thread_end_before_ns(p, t));
    csv_text(csv, t->affinity);
    csv_text(csv, t->seen_cpus);
    csv_seconds(csv, t->cpu_wait_ns);
    csv_int(csv, t->migrations);
    csv_int(csv, t->voluntary_switches);
    csv_int(csv, t->forced_switches);
    csv_seconds(csv, t->mpi_ns);
    csv_seconds(csv, t->omp_work_ns);
    csv_seconds(csv, thread_omp_wait_ns(p, t));
    csv_end_row(csv);
}

void csv_topology(FILE *out, const struct run *run)
{
    struct csv csv =
        csv_begin(out, CSV_PROCESS ",tid,role,name,folded,cpu_s,elapsed_s,start_after_s,end_before_s,"
                                   "affinity,seen_cpus,cpu_wait_s,migrations,voluntary_switches,"
                                   "forced_switches,mpi_s,openmp_work_s,openmp_wait_s");

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        for (size_t i = 0; i < p->thread_count; i++)
            put_thread(&csv, run, p, &p->threads[i]);
        if (!p->thread_count)
            put_thread(&csv, run, p, &blank_thread);
    }
}
