#include "analyzer/ranklist.h"

#include <inttypes.h>

struct label as_process(const struct process *p)
{
    if (p->rank != UNKNOWN)
        return as_label("rank %" PRId64, p->rank);
    return p->pid == UNKNOWN ? as_label("a process") : as_label("process %" PRId64, p->pid);
}

char *ranklist_of_processes(const struct run *run, const size_t *processes, size_t count, size_t limit)
{
    struct ranges list = { .limit = limit };

    for (size_t i = 0; i < count; i++)
        ranges_add(&list, run->processes[processes[i]].rank, run->processes[processes[i]].rank + 1);
    return ranges_finish(&list);
}

char *ranklist_of_missing(const struct run *run, size_t limit)
{
    struct ranges list = { .limit = limit };
    int64_t next = 0;

    for (size_t i = 0; i < run->process_count && run->processes[i].rank != UNKNOWN; i++) {
        ranges_add(&list, next, run->processes[i].rank);
        next = run->processes[i].rank + 1;
    }
    ranges_add(&list, next, run->world_size);
    return ranges_finish(&list);
}
