/* What readers may take for granted about a run, beyond the range of each value. */
#include "schema/file/file.h"
#include "schema/run/columns.h"

/* False if either is unknown. */
static bool exceeds(int64_t part, int64_t whole)
{
    return part != UNKNOWN && whole != UNKNOWN && part > whole;
}

static bool timeline_is_whole(const struct process *p)
{
    size_t steps = p->useful_permille.count;

    for (const struct column *column = tables[TABLE_processes].columns(); column->name; column++) {
        const struct series *series = (const void *)((const char *)p + column->offset);

        if (column->type == COLUMN_SERIES && series->count && series->count != steps)
            return false;
    }
    return p->memory_kib.count == steps && (!steps || p->step_ns > 0);
}

static const char *check_threads(const struct process *p)
{
    for (size_t i = 0; i < p->thread_count; i++) {
        const struct thread *t = &p->threads[i];

        if (exceeds(t->start_ns, t->end_ns) || exceeds(t->end_ns, p->end_ns))
            return "a thread ends before it starts, or after its process";
    }
    return NULL;
}

static bool profile_is_whole(const struct run *run, const struct profile *profile)
{
    for (size_t i = 0; i < profile->places.count; i++)
        if (profile->places.values[i] >= run->code_place_count)
            return false;
    return profile->places.count == profile->times.count;
}

static const char *check_process(const struct run *run, const struct process *p)
{
    int64_t last_rank = run->world_size == UNKNOWN ? UNKNOWN : run->world_size - 1;

    if (exceeds(p->rank, last_rank))
        return "a rank lies outside its world";
    if (exceeds(p->init_end_ns, p->end_ns))
        return "a process ends before its MPI_Init does";
    if (exceeds(p->mpi_ns, process_window_ns(p)) || exceeds(p->omp_region_ns, process_window_ns(p)))
        return "a process has more MPI or OpenMP time than elapsed time";
    if (exceeds(p->poll_gap_ns, p->mpi_ns) || exceeds(p->omp_region_mpi_ns, p->mpi_ns))
        return "a part of a process's MPI time exceeds the whole";
    if (!timeline_is_whole(p))
        return "a timeline is malformed";
    for (size_t i = 0; i < p->traffic_count; i++)
        if (exceeds(p->traffic[i].to_rank, last_rank))
            return "traffic goes to a rank outside its world";
    for (size_t i = 0; i < p->profile_count; i++)
        if (!profile_is_whole(run, &p->profiles[i]))
            return "a profile is malformed";
    return check_threads(p);
}

const char *run_check(const struct run *run)
{
    const char *fault = NULL;

    if (run->process_count == 0)
        return "it holds no process";
    if (run->world_size == 0)
        return "its world has no rank";
    for (size_t i = 0; i < run->topology_count; i++)
        if (run->topologies[i].cpu_count == 0)
            return "a topology has no CPU";
    for (size_t i = 0; i < run->call_path_count; i++)
        for (size_t at = 0; at < run->call_paths[i].places.count; at++)
            if (run->call_paths[i].places.values[at] >= run->code_place_count)
                return "a call path is malformed";
    for (size_t i = 0; i < run->process_count && !fault; i++) {
        const struct process *p = &run->processes[i];
        fault =
            i && p->rank != UNKNOWN && p->rank == p[-1].rank ? "a rank appears twice" : check_process(run, p);
    }
    return fault;
}
