#include "report/csv/process.h"

void csv_process(struct csv *csv, const struct run *run, const struct process *p)
{
    csv_int(csv, p->rank);
    csv_text(csv, run->nodes[p->node].host);
    csv_int(csv, p->pid);
}
