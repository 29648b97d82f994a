#include "analyzer/code/functions.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MINOR_SHARE 0.02

/* The time of one function or module while the ranks are summed. */
struct sum {
    double all_ns, main_ns, own_ns; /* the last is of the rank at hand */
    double min_ns, max_ns;
    size_t max_process, ranks;
};

struct sums {
    struct sum *items;
    size_t *touched, touched_count; /* those of the rank at hand */
};

static struct sums sums_new(size_t count)
{
    return (struct sums){ must_calloc(count, sizeof(struct sum)), must_calloc(count, sizeof(size_t)), 0 };
}

static void sums_add(struct sums *sums, size_t index, double ns, bool on_main)
{
    struct sum *sum = &sums->items[index];

    if (sum->own_ns == 0 && ns > 0)
        sums->touched[sums->touched_count++] = index;
    sum->own_ns += ns;
    sum->main_ns += on_main ? ns : 0;
}

static void sums_end_process(struct sums *sums, size_t process)
{
    while (sums->touched_count) {
        struct sum *sum = &sums->items[sums->touched[--sums->touched_count]];

        sum->min_ns = sum->ranks++ && sum->min_ns < sum->own_ns ? sum->min_ns : sum->own_ns;
        if (sum->own_ns > sum->max_ns) {
            sum->max_ns = sum->own_ns;
            sum->max_process = process;
        }
        sum->all_ns += sum->own_ns;
        sum->own_ns = 0;
    }
}

static void sums_free(struct sums *sums)
{
    free(sums->items);
    free(sums->touched);
}

static int64_t whole_ns(double ns)
{
    return (int64_t)fmin(ns, (double)RUN_MAX_AMOUNT);
}

static int64_t mean_ns(const struct functions *functions, double ns)
{
    return whole_ns(ns / (double)functions->sampled);
}

static struct code_time time_of(const struct functions *functions, const struct sum *sum, double total_ns)
{
    return (struct code_time){ .mean_ns = mean_ns(functions, sum->all_ns),
                               .min_ns = sum->ranks == functions->sampled ? whole_ns(sum->min_ns) : 0,
                               .max_ns = whole_ns(sum->max_ns),
                               .max_process = sum->max_process,
                               .share = sum->all_ns / total_ns };
}

/* A runtime that is linked statically is known by its names. Waiting threads also yield, through libc. */
static bool is_waiting_loop(const char *name)
{
    static const char *const starts[] = { "gomp_",    "GOMP_",       "__kmp",
                                          "kmp_flag", "sched_yield", "__sched_yield" };

    for (size_t i = 0; name && i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int compare_texts(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Equal places are one function. */
static int compare_places(const void *left, const void *right, void *places)
{
    const struct code_place *a = (struct code_place *)places + *(const size_t *)left;
    const struct code_place *b = (struct code_place *)places + *(const size_t *)right;
    int order = compare_numbers(a->module, b->module);

    order = order ? order : compare_texts(a->function, b->function);
    order = order ? order : compare_texts(a->file, b->file);
    order = order ? order : compare_numbers(a->line, b->line);
    return order || a->function ? order : compare_numbers(a->address, b->address);
}

/* Fills of_place with, for each place, the first that is the same function. */
static void unite_places(struct functions *functions, const struct run *run)
{
    size_t *order = must_calloc(run->code_place_count, sizeof *order), count = 0;

    for (size_t i = 0; i < run->code_place_count; i++) {
        functions->of_place[i] = NO_FUNCTION;
        if (!is_waiting_loop(run->code_places[i].function))
            order[count++] = i;
    }
    qsort_r(order, count, sizeof *order, compare_places, run->code_places);
    for (size_t i = 0; i < count; i++)
        functions->of_place[order[i]] = i && compare_places(order + i - 1, order + i, run->code_places) == 0
                                            ? functions->of_place[order[i - 1]]
                                            : order[i];
    free(order);
}

struct totals {
    struct sums places, modules;
    double useful_ns, other_ns, openmp_ns, main_ns, outside_ns, samples;
};

static void add_process(struct totals *totals, const struct functions *functions, const struct run *run,
                        size_t index)
{
    const struct process *p = &run->processes[index];
    double seen_ns = 0; /* on the main thread */

    for (const struct profile *profile = process_profiles(p), *end = profile + p->profile_count;
         profile < end; profile++) {
        const bool on_main = profile->threads != PROFILE_OTHERS;
        double useful_ns = (double)profile->other_ns, waiting_ns = (double)profile->openmp_ns;

        for (size_t i = 0; i < profile->places.count; i++) {
            const size_t place = functions->of_place[profile->places.values[i]];
            const double ns = (double)profile->unit_ns * profile->times.values[i];

            *(place == NO_FUNCTION ? &waiting_ns : &useful_ns) += ns;
            if (place == NO_FUNCTION)
                continue;
            sums_add(&totals->places, place, ns, on_main);
            sums_add(&totals->modules, (size_t)run->code_places[place].module, ns, on_main);
        }
        totals->samples += (double)profile->samples;
        totals->useful_ns += useful_ns;
        totals->main_ns += on_main ? useful_ns : 0;
        totals->other_ns += (double)profile->other_ns;
        totals->openmp_ns += waiting_ns;
        seen_ns += on_main ? useful_ns + waiting_ns : 0;
    }
    sums_end_process(&totals->places, index);
    sums_end_process(&totals->modules, index);
    if (process_useful_ns(p) != UNKNOWN && p->followed_ns <= 0)
        totals->outside_ns += (double)process_useful_ns(p) - seen_ns;
}

static int by_time(const void *left, const void *right, void *sums)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double a_ns = ((struct sum *)sums)[a].all_ns, b_ns = ((struct sum *)sums)[b].all_ns;

    return a_ns != b_ns ? (a_ns < b_ns) - (a_ns > b_ns) : (a > b) - (a < b);
}

/* Leaves in `touched` the indexes of those that have time, most first, and returns the place of each of the
 * `count` in that order, or NO_FUNCTION. */
static size_t *sums_rank(struct sums *sums, size_t count)
{
    size_t *places = must_calloc(count, sizeof *places);

    for (size_t i = 0; i < count; i++) {
        places[i] = NO_FUNCTION;
        if (sums->items[i].ranks)
            sums->touched[sums->touched_count++] = i;
    }
    qsort_r(sums->touched, sums->touched_count, sizeof *sums->touched, by_time, sums->items);
    for (size_t i = 0; i < sums->touched_count; i++)
        places[sums->touched[i]] = i;
    return places;
}

static void list_modules(struct functions *functions, const struct run *run, const struct totals *totals)
{
    const struct sums *sums = &totals->modules;

    functions->module_count = sums->touched_count;
    functions->modules = must_calloc(functions->module_count, sizeof *functions->modules);
    for (size_t i = 0; i < functions->module_count; i++) {
        const char *path = run->modules[sums->touched[i]].path;

        functions->modules[i] =
            (struct hot_module){ basename(path), path,
                                 time_of(functions, &sums->items[sums->touched[i]], totals->useful_ns) };
    }
}

static void list(struct functions *functions, const struct run *run, struct totals *totals)
{
    size_t *of_module = sums_rank(&totals->modules, run->module_count);
    size_t *of_first_place = sums_rank(&totals->places, run->code_place_count);

    list_modules(functions, run, totals);
    functions->count = totals->places.touched_count;
    functions->items = must_calloc(functions->count, sizeof *functions->items);
    for (size_t i = 0; i < functions->count; i++) {
        const struct code_place *place = &run->code_places[totals->places.touched[i]];
        const struct sum *sum = &totals->places.items[totals->places.touched[i]];
        struct hot_function *function = &functions->items[i];

        *function = (struct hot_function){ .name = place->function,
                                           .module = functions->modules[of_module[place->module]].name,
                                           .file = place->file,
                                           .line = place->line,
                                           .address = place->address,
                                           .module_index = of_module[place->module],
                                           .time = time_of(functions, sum, totals->useful_ns),
                                           .main_ns = mean_ns(functions, sum->main_ns),
                                           .all_main_ns = sum->main_ns };
        functions->lacks_lookups |=
            !place->function && !place->looked_up && function->time.share >= MINOR_SHARE;
    }
    for (size_t i = 0; i < run->code_place_count; i++)
        if (functions->of_place[i] != NO_FUNCTION)
            functions->of_place[i] = of_first_place[functions->of_place[i]];
    free(of_module);
    free(of_first_place);
}

static void sum_up(struct functions *functions, const struct run *run)
{
    struct totals totals = { .places = sums_new(run->code_place_count),
                             .modules = sums_new(run->module_count) };

    for (size_t i = 0; i < run->process_count; i++)
        if (process_is_sampled(&run->processes[i]))
            add_process(&totals, functions, run, i);
    list(functions, run, &totals);
    if (totals.samples > 0)
        functions->period_ns = whole_ns((totals.useful_ns + totals.openmp_ns) / totals.samples);
    functions->all_main_ns = totals.main_ns;
    functions->total_ns = mean_ns(functions, totals.useful_ns);
    functions->other_ns = mean_ns(functions, totals.other_ns);
    functions->openmp_ns = mean_ns(functions, totals.openmp_ns);
    functions->outside_ns = mean_ns(functions, fmax(0, totals.outside_ns));
    functions->has_threads = totals.useful_ns - totals.main_ns > MINOR_SHARE * totals.useful_ns;
    sums_free(&totals.places);
    sums_free(&totals.modules);
}

struct functions *functions_compute(const struct run *run)
{
    struct functions *functions = must_calloc(1, sizeof *functions);

    functions->period_ns = functions->total_ns = functions->other_ns = UNKNOWN;
    functions->openmp_ns = functions->outside_ns = UNKNOWN;
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (p->unsampled && !functions->incomplete++)
            functions->reason = p->unsampled;
        functions->sampled += process_is_sampled(p);
    }
    functions->of_place = must_calloc(run->code_place_count, sizeof *functions->of_place);
    unite_places(functions, run);
    if (functions->sampled)
        sum_up(functions, run);
    return functions;
}

void functions_free(struct functions *functions)
{
    if (!functions)
        return;
    free(functions->items);
    free(functions->modules);
    free(functions->of_place);
    free(functions);
}

double functions_add_process(const struct functions *functions, const struct process *p, unsigned threads,
                             double *ns)
{
    double all_ns = 0;

    for (const struct profile *profile = process_profiles(p), *end = profile + p->profile_count;
         profile < end; profile++) {
        if (!(threads >> profile->threads & 1))
            continue;
        all_ns += (double)profile->other_ns;
        for (size_t i = 0; i < profile->places.count; i++) {
            const size_t function = functions->of_place[profile->places.values[i]];
            const double own_ns = (double)profile->unit_ns * profile->times.values[i];

            if (function == NO_FUNCTION)
                continue;
            ns[function] += own_ns;
            all_ns += own_ns;
        }
    }
    return all_ns;
}

bool is_kernel_clock(const char *module)
{
    return strcmp(module, "[vdso]") == 0;
}

char *function_label(const struct hot_function *function)
{
    if (!function->name && is_kernel_clock(function->module))
        return must_format("(reading the clock)");
    if (function->name || function->address == UNKNOWN)
        return must_format("%s", function->name ? function->name : function->module);
    return must_format("%s+0x%llx", function->module, (unsigned long long)function->address);
}

char *function_source(const struct hot_function *function)
{
    if (!function->file)
        return NULL;
    return function->line > 0 ? must_format("%s:%lld", basename(function->file), (long long)function->line)
                              : must_format("%s", basename(function->file));
}

char *function_with_place(const struct hot_function *function)
{
    char *source = function_source(function);
    char *words = function->name ? must_format("%s (%s)", function->name, source ? source : function->module)
                                 : function_label(function);

    free(source);
    return words;
}
