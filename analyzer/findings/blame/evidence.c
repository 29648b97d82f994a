#include "analyzer/findings/blame/evidence.h"

#include "analyzer/devices/gpu_time.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

#define LEAST_SAMPLES 10
#define NOISE_DEVIATIONS 3

static size_t member(struct process_set set, size_t i)
{
    return set.processes ? set.processes[i] : i;
}

static struct code_times mean_of(struct code_times sums)
{
    double members = fmax((double)sums.members, 1);

    for (size_t i = 0; i < sums.count; i++)
        sums.ns[i] /= members;
    sums.total_ns /= members;
    return sums;
}

/* Spares a large run a second visit to all its samples. */
static struct code_times all_main_times(const struct functions *functions, struct code_times sums)
{
    for (size_t i = 0; i < sums.count; i++)
        sums.ns[i] = functions->items[i].all_main_ns;
    sums.total_ns = functions->all_main_ns;
    sums.members = functions->sampled;
    return sums;
}

struct code_times function_times(const struct rule_context *context, struct process_set set, unsigned threads)
{
    size_t count = context->functions->count;
    struct code_times sums = { .ns = must_calloc(count, sizeof *sums.ns), .count = count };

    if (count && threads == ON_MAIN && set.count == context->run->process_count)
        return mean_of(all_main_times(context->functions, sums));
    for (size_t i = 0; count && i < set.count; i++) {
        const struct process *p = &context->run->processes[member(set, i)];

        if (!process_is_sampled(p))
            continue;
        sums.total_ns += functions_add_process(context->functions, p, threads, sums.ns);
        sums.members++;
    }
    return mean_of(sums);
}

struct code_times site_times(const struct rule_context *context, struct process_set set,
                             enum site_measure measure)
{
    const struct sites *sites = context->sites;
    struct code_times sums = { .ns = must_calloc(sites->count, sizeof *sums.ns), .count = sites->count };

    for (size_t i = 0; sites->count && i < set.count; i++) {
        const size_t *first = &sites->first_use[member(set, i)];

        for (const struct site_use *use = sites->uses + first[0]; use < sites->uses + first[1]; use++) {
            double ns = fmax((double)(measure == TIME_AT_SITE ? use->time_ns : use->before_ns), 0);

            if (use->site != OTHER_SITE)
                sums.ns[use->site] += ns;
            sums.total_ns += ns;
        }
        sums.members += first[1] > first[0];
    }
    return mean_of(sums);
}

size_t longest_time(const struct code_times *times, double least_ns)
{
    size_t longest = SIZE_MAX;

    for (size_t i = 0; i < times->count; i++)
        if (times->ns[i] > 0 && times->ns[i] >= least_ns
            && (longest == SIZE_MAX || times->ns[i] > times->ns[longest]))
            longest = i;
    return longest;
}

double sampling_noise_ns(const struct rule_context *context, double ns)
{
    double period = fmax((double)context->functions->period_ns, 1);

    return period * fmax(LEAST_SAMPLES, NOISE_DEVIATIONS * sqrt(fmax(ns, 0) / period));
}

static const char *place_phrase(struct rule_context *context, const char *function, const char *file,
                                int64_t line)
{
    const char *slash = file ? strrchr(file, '/') : NULL;

    return keep(context, file && line > 0
                             ? must_format("`%s` (%s:%" PRId64 ")", function, slash ? slash + 1 : file, line)
                             : must_format("`%s`", function));
}

const char *function_phrase(struct rule_context *context, size_t function)
{
    const struct hot_function *f = &context->functions->items[function];

    if (!f->name && is_gpu_driver(f->module))
        return "the GPU's driver, most likely waiting for the GPU";
    if (!f->name && is_kernel_clock(f->module))
        return "reading the clock, as `clock_gettime` and `MPI_Wtime` do";
    if (!f->name)
        return keep(context, must_format("unnamed code at %s", keep(context, function_label(f))));
    if (f->file && f->line > 0)
        return place_phrase(context, f->name, f->file, f->line);
    return keep(context, must_format("`%s` (%s)", f->name, f->module));
}

const char *site_phrase(struct rule_context *context, size_t site)
{
    const struct call_site *s = &context->sites->items[site];
    const char *function = site_function(s),
               *from = function ? place_phrase(context, function, NULL, 0) : NULL;

    if (function && s->origin < s->frame_count && s->frames[s->origin].function == function)
        from = place_phrase(context, function, s->frames[s->origin].file, s->frames[s->origin].line);
    return keep(context, must_format("`%s`%s%s", s->call, from ? ", called from " : "", from ? from : ""));
}

const char *blame_clause(struct rule_context *context, const struct blame *blame)
{
    if (blame->library)
        return keep(context, must_format(", above all in %s", blame->library));
    return blame->function && blame->is_sampled
               ? keep(context, must_format(", above all in `%s`", blame->function))
               : "";
}

void finding_blame(struct finding *finding, const struct blame *blame)
{
    if (blame->sentence)
        finding_say(finding, "%s", blame->sentence);
    if (blame->function)
        finding->where = must_format("%s", blame->function);
}
