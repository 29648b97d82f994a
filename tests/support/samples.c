#include "tests/support/samples.h"

#include "tests/support/synthetic.h"

#include <math.h>
#include <string.h>

enum { TAIL_FUNCTIONS = 36, FUNCTION_BYTES = 0x100 };

static void *grown(struct run *run, const void *items, size_t count, size_t size)
{
    void *more = synthetic_alloc(run, count + 1, size);

    return count ? memcpy(more, items, count * size) : more;
}

static int64_t module_index(struct run *run, const char *path)
{
    for (size_t i = 0; i < run->module_count; i++)
        if (strcmp(run->modules[i].path, path) == 0)
            return (int64_t)i;
    run->modules = grown(run, run->modules, run->module_count, sizeof *run->modules);
    run->modules[run->module_count] = blank_module;
    run->modules[run->module_count].path = path;
    return (int64_t)run->module_count++;
}

int64_t samples_function(struct run *run, const char *module, const char *name, const char *file,
                         int64_t line)
{
    const size_t index = run->code_place_count++;

    run->code_places = grown(run, run->code_places, index, sizeof *run->code_places);
    run->code_places[index] = (struct code_place){ .module = module_index(run, module),
                                                   .address = (int64_t)(index + 1) * FUNCTION_BYTES,
                                                   .kind = PLACE_FUNCTION,
                                                   .looked_up = true,
                                                   .function = name,
                                                   .file = file,
                                                   .line = file ? line : UNKNOWN };
    return (int64_t)index;
}

static struct profile *profile_of(struct run *run, struct process *p, enum profile_kind threads)
{
    for (size_t i = 0; i < p->profile_count; i++)
        if (p->profiles[i].threads == threads)
            return &p->profiles[i];
    p->profiles = grown(run, p->profiles, p->profile_count, sizeof *p->profiles);
    p->profiles[p->profile_count] =
        (struct profile){ .threads = threads,
                          .unit_ns = SAMPLES_UNIT_NS,
                          .places.values = synthetic_alloc(run, TIMELINE_STEPS, sizeof(uint32_t)),
                          .times.values = synthetic_alloc(run, TIMELINE_STEPS, sizeof(uint32_t)) };
    return &p->profiles[p->profile_count++];
}

static void add(struct profile *profile, int64_t function, double seconds)
{
    const int64_t samples = llround(seconds * 1e9 / (double)SAMPLES_UNIT_NS);

    profile->samples += samples;
    if (function == UNKNOWN) {
        profile->other_ns += samples * SAMPLES_UNIT_NS;
    } else if (samples) {
        profile->places.values[profile->places.count++] = (uint32_t)function;
        profile->times.values[profile->times.count++] = (uint32_t)samples;
    }
}

void samples_add(struct run *run, int64_t rank, enum profile_kind threads, int64_t function, double seconds)
{
    add(profile_of(run, synthetic_rank(run, rank), threads), function, seconds);
}

void samples_fill(struct run *run, const char *hottest)
{
    const char *app = "/home/user/stencil";
    const int64_t first = samples_function(run, app, hottest, "src/relax.c", 40);
    double least_s = INFINITY;

    samples_function(run, app, "residual", "src/norms.c", 12);
    samples_function(run, "/usr/lib/libblas.so.3", NULL, NULL, 0);
    for (int i = 0; i < TAIL_FUNCTIONS; i++)
        samples_function(run, app, synthetic_text(run, "boundary_%d", i), "src/boundary.c", 10 + 20 * i);
    for (size_t i = 0; i < run->process_count; i++)
        least_s = fmin(least_s, fmax(0, (double)process_useful_ns(&run->processes[i]) / 1e9));
    for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        struct profile *profile = profile_of(run, p, PROFILE_MAIN);

        add(profile, first, fmax(0, (double)process_useful_ns(p) / 1e9 - 0.5 * least_s));
        add(profile, first + 1, 0.2 * least_s);
        add(profile, first + 2, 0.1 * least_s);
        for (int i = 0; i < TAIL_FUNCTIONS; i++)
            add(profile, first + 3 + i, 0.005 * least_s);
        add(profile, UNKNOWN, 0.02 * least_s);
    }
}
