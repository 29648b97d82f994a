#include "report/csv/status.h"

#include "report/csv/process.h"

void csv_status(FILE *out, const struct run *run, const struct status *status)
{
    struct csv csv =
        csv_begin(out, CSV_PROCESS ",activity,gone,in_call,in_call_s,in_call_peer,elapsed_s,age_s");

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        csv_process(&csv, run, p);
        csv_text(&csv, activity_names[process_activity(run, p)]);
        csv_int(&csv, process_is_gone(run, p));
        csv_text(&csv, p->in_call);
        csv_seconds(&csv, p->in_call ? p->in_call_ns : UNKNOWN);
        csv_int(&csv, process_world_peer(p));
        csv_seconds(&csv, process_window_ns(p));
        csv_seconds(&csv, status->nodes[p->node].age_ns);
        csv_end_row(&csv);
    }
}
