#include "tests/support/call_paths.h"

#include "tests/support/samples.h"
#include "tests/support/synthetic.h"

#include <string.h>
#include <sys/param.h>

static void *with_room(struct run *run, const void *items, size_t count, size_t size)
{
    void *grown = synthetic_alloc(run, count + 1, size);

    return count ? memcpy(grown, items, count * size) : grown;
}

static uint32_t add_frame(struct run *run, const char *frame, int64_t line)
{
    const int name = (int)strcspn(frame, "@ "), all = (int)strcspn(frame, " ");
    const char *module =
        name < all ? synthetic_text(run, "/lib/%.*s", all - name - 1, frame + name + 1) : "/bin/app";
    const bool named = *frame != '?';
    const int64_t place =
        samples_function(run, module, named ? synthetic_text(run, "%.*s", name, frame) : NULL,
                         named ? "src/app.c" : NULL, named ? line : UNKNOWN);

    run->code_places[place].kind = PLACE_CALL;
    return (uint32_t)place;
}

int64_t paths_add(struct run *run, const char *call, enum call_kind kind, const char *frames)
{
    struct call_path path = { call, { synthetic_alloc(run, TIMELINE_STEPS, sizeof(uint32_t)), 0 } };

    synthetic_call_index(run, call, kind);
    for (; *(frames += strspn(frames, " ")); frames += strcspn(frames, " "))
        path.places.values[path.places.count++] = add_frame(run, frames, 10 + *frames % 32);
    run->call_paths = with_room(run, run->call_paths, run->call_path_count, sizeof path);
    run->call_paths[run->call_path_count] = path;
    return (int64_t)run->call_path_count++;
}

struct path_time *paths_add_time(struct run *run, int64_t rank, int64_t path, int64_t count, double seconds,
                                 double unhindered_s)
{
    struct process *p = synthetic_rank(run, rank);

    p->path_times = with_room(run, p->path_times, p->path_time_count, sizeof *p->path_times);
    struct path_time *row = &p->path_times[p->path_time_count++];
    *row = blank_path_time;
    row->path = path;
    row->count = count;
    row->time_ns = synthetic_ns(seconds);
    row->unhindered_ns = synthetic_ns(unhindered_s);
    return row;
}

static struct path_time row_of(const struct run *run, const struct process *p, size_t i,
                               const int64_t *least_ns)
{
    const struct call *call = &p->calls[i / 2];
    const bool together = run->call_names[call->call].kind >= KIND_COLLECTIVE;
    const int64_t quarters = i % 2 ? 1 : 3;

    return (struct path_time){
        .path = 2 * call->call + (int64_t)(i % 2),
        .count = MAX(call->count * quarters / 4, 1),
        .time_ns = call->time_ns * quarters / 4,
        .before_ns = process_useful_ns(p) / (i ? 4 * (int64_t)p->call_count - 2 : 2),
        .unhindered_ns = least_ns[call->call] * quarters / 4,
        .bytes = call->bytes * quarters / 4,
        .peer = UNKNOWN,
        .members = together ? run->world_size : UNKNOWN,
        .comm = together ? 0 : UNKNOWN,
    };
}

static void fill_rank(struct run *run, struct process *p, const int64_t *least_ns)
{
    const size_t listed = MIN(2 * p->call_count, paths_listed(run->world_size));

    p->path_time_count = listed + (listed < 2 * p->call_count);
    p->path_times = synthetic_alloc(run, p->path_time_count, sizeof *p->path_times);
    for (size_t i = 0; i < 2 * p->call_count; i++) {
        const struct path_time row = row_of(run, p, i, least_ns);
        struct path_time *kept = &p->path_times[MIN(i, listed)];

        if (i <= listed) {
            *kept = row;
            kept->path = i < listed ? row.path : UNKNOWN;
        } else {
            kept->time_ns += row.time_ns;
            kept->unhindered_ns += row.unhindered_ns;
        }
    }
}

void paths_fill(struct run *run)
{
    int64_t *least_ns = synthetic_alloc(run, run->call_name_count, sizeof *least_ns);

    for (size_t i = 0; i < run->call_name_count; i++) {
        paths_add(run, run->call_names[i].name, run->call_names[i].kind, "exchange step main");
        paths_add(run, run->call_names[i].name, run->call_names[i].kind, "VecNorm@libpetsc.so residual main");
        least_ns[i] = RUN_MAX_NS;
    }
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        for (const struct call *call = p->calls; call < p->calls + p->call_count; call++)
            least_ns[call->call] = MIN(least_ns[call->call], call->time_ns);
    for (size_t i = 0; i < run->process_count; i++)
        fill_rank(run, &run->processes[i], least_ns);
}
