/* A run knows the share of each step that was useful, but not the order of calls within it. So the shares
 * are counters, and only what has a known start and end is a slice. */
#include "report/exports/trace.h"

#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "base/units.h"
#include "report/formats/json_writer.h"

#include <stdlib.h>

#define NS_PER_US 1e3

/* The trace numbers processes and tracks itself, as real ids repeat between hosts. */
struct track {
    struct json *json;
    size_t pid, tid;
    double origin_ns; /* the process's start, after the run's */
};

static void begin_event(const struct track *track, const char *phase, const char *name, int64_t at_ns)
{
    json_object(track->json, NULL);
    json_text(track->json, "ph", phase);
    json_text(track->json, "name", name);
    json_count(track->json, "pid", track->pid);
    json_count(track->json, "tid", track->tid);
    json_number(track->json, "ts", (track->origin_ns + (double)at_ns) / NS_PER_US);
}

static void end_event(const struct track *track)
{
    json_close(track->json); /* args */
    json_close(track->json);
}

static void write_name(const struct track *track, const char *kind, const char *name)
{
    begin_event(track, "M", kind, 0);
    json_object(track->json, "args");
    json_text(track->json, "name", name);
    end_event(track);
}

/* Leaves the slice's args open. */
static void begin_slice(const struct track *track, const char *name, int64_t from_ns, int64_t to_ns)
{
    begin_event(track, "X", name, from_ns);
    json_number(track->json, "dur", (double)(to_ns - from_ns) / NS_PER_US);
    json_object(track->json, "args");
}

static void write_phases(const struct track *track, const struct process *p)
{
    int64_t window_ns = process_window_ns(p);

    if (window_ns == UNKNOWN)
        return;
    write_name(track, "thread_name", "phases");
    begin_slice(track, "start-up and MPI_Init", 0, p->init_end_ns);
    end_event(track);
    begin_slice(track, p->ending == ENDING_FINALIZED ? "until MPI_Finalize" : "until last seen",
                p->init_end_ns, p->end_ns);
    json_seconds(track->json, "useful_s", process_useful_ns(p));
    json_seconds(track->json, "mpi_s", p->mpi_ns);
    json_text(track->json, "ending", ending_names[p->ending]);
    end_event(track);
    if (p->in_call && p->in_call_ns != UNKNOWN && p->in_call_ns <= window_ns) {
        begin_slice(track, p->in_call, p->end_ns - p->in_call_ns, p->end_ns);
        end_event(track);
    }
}

/* A value holds from `start_ns` + a step for each before it, and the viewer draws it until the next. */
static void write_counter(const struct track *track, const struct process *p, const struct series *series,
                          const char *name, const char *unit, double per_unit, int64_t start_ns)
{
    for (size_t i = 0; i < series->count; i++) {
        begin_event(track, "C", name, start_ns + (int64_t)i * p->step_ns);
        json_object(track->json, "args");
        json_number(track->json, unit, series->values[i] / per_unit);
        end_event(track);
    }
}

static void write_thread(const struct track *track, const struct thread *t)
{
    const char *role = thread_role_names[t->role];
    char *name = t->tid == UNKNOWN ? must_format("%s, folded", as_count((size_t)t->folded, "thread").text)
                                   : must_format("%s %s", role, as_integer(t->tid).text);

    write_name(track, "thread_name", name);
    begin_slice(track, t->name ? t->name : role, t->start_ns, t->end_ns);
    json_seconds(track->json, "cpu_s", t->cpu_ns);
    json_seconds(track->json, "cpu_wait_s", t->cpu_wait_ns);
    json_text(track->json, "affinity", t->affinity);
    end_event(track);
    free(name);
}

static void write_process(struct track *track, const struct run *run, const struct process *p)
{
    char *name = must_format("%s on %s", as_process(p).text, run->nodes[p->node].host);

    track->pid = ++track->tid;
    track->origin_ns = p->started_at > run->started_at && run->started_at != UNKNOWN
                           ? (double)(p->started_at - run->started_at)
                           : 0;
    write_name(track, "process_name", name);
    write_phases(track, p);
    if (p->init_end_ns != UNKNOWN && p->step_ns != UNKNOWN) {
        write_counter(track, p, &p->useful_permille, "useful time", "%", 10, p->init_end_ns);
        write_counter(track, p, &p->memory_kib, "memory", "MiB", 1024, p->init_end_ns + p->step_ns);
    }
    for (size_t i = 0; i < p->thread_count; i++) {
        const struct thread *t = &p->threads[i];

        track->tid++;
        if (t->start_ns != UNKNOWN && t->end_ns != UNKNOWN)
            write_thread(track, t);
    }
    free(name);
}

void trace_write(FILE *out, const struct run *run, const struct node *only)
{
    struct track track = { .json = json_begin(out) };

    json_array(track.json, "traceEvents");
    for (size_t i = 0; i < run->process_count; i++)
        if (!only || &run->nodes[run->processes[i].node] == only)
            write_process(&track, run, &run->processes[i]);
    json_close(track.json);
    json_text(track.json, "displayTimeUnit", "ms");
    json_object(track.json, "otherData");
    json_text(track.json, "command", run->command);
    json_text(track.json, "state", run_state_names[run->state]);
    json_close(track.json);
    json_end(track.json);
}
