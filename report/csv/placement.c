#include "report/csv/placement.h"

#include "report/csv/process.h"

void csv_placement(FILE *out, const struct run *run, const struct placement *placement,
                   const struct binding *binding)
{
    struct csv csv = csv_begin(out, CSV_PROCESS ",model_host,affinity,working_threads");

    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        int64_t model = placement_model_node(placement, run, p->rank);
        bool measured = p->thread_count && p->threads[0].window_cpu_ns != UNKNOWN;

        csv_process(&csv, run, p);
        csv_text(&csv, model == UNKNOWN ? NULL : run->nodes[model].host);
        csv_text(&csv, p->affinity);
        csv_int(&csv, measured ? (int64_t)binding->widths[i] : UNKNOWN);
        csv_end_row(&csv);
    }
}
