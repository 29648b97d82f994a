/* What readers may take for granted about a run, beyond the range of each value. */
#include "schema/file/file.h"

/* False if either is unknown. */
static bool exceeds(int64_t part, int64_t whole)
{
    return part != UNKNOWN && whole != UNKNOWN && part > whole;
}

static bool timeline_is_whole(const struct process *p)
{
    const size_t steps = p->useful_permille.count;
    bool is_whole = p->memory_kib.count == steps && (!steps || p->step_ns > 0);

#define COUNT_OF(value) _Generic(value, struct series : (value), default : (struct series){ 0 }).count
#define AS_CHECK(name, ...) is_whole &= !COUNT_OF(p->name) || COUNT_OF(p->name) == steps;
    PROCESS_COLUMNS(AS_CHECK)
    return is_whole;
}

const char *check_thread(const struct thread *t, const struct process *p)
{
    return exceeds(t->start_ns, t->end_ns) || exceeds(t->end_ns, p->end_ns)
               ? "a thread ends before it starts, or after its process"
               : NULL;
}

const char *check_traffic(const struct traffic *traffic, int64_t world_size)
{
    return exceeds(traffic->to_rank + 1, world_size) ? "traffic goes to a rank outside its world" : NULL;
}

const char *check_profile(const struct profile *profile, size_t place_count)
{
    bool is_whole = profile->places.count == profile->times.count;

    for (size_t i = 0; i < profile->places.count; i++)
        is_whole &= profile->places.values[i] < place_count;
    return is_whole ? NULL : "a profile is malformed";
}

static const char *check_held_rows(const struct run *run, const struct process *p)
{
    const char *fault = NULL;

    for (size_t i = 0; p->traffic && i < p->traffic_count && !fault; i++)
        fault = check_traffic(&p->traffic[i], run->world_size);
    for (size_t i = 0; p->profiles && i < p->profile_count && !fault; i++)
        fault = check_profile(&p->profiles[i], run->code_place_count);
    for (size_t i = 0; p->threads && i < p->thread_count && !fault; i++)
        fault = check_thread(&p->threads[i], p);
    return fault;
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
    if (exceeds(p->poll_gap_ns, p->mpi_ns) || exceeds(p->recording_ns, p->mpi_ns)
        || exceeds(p->omp_region_mpi_ns, p->mpi_ns))
        return "a part of a process's MPI time exceeds the whole";
    return timeline_is_whole(p) ? check_held_rows(run, p) : "a timeline is malformed";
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
