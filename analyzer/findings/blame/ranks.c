/* Blame for time that ranks lost waiting for others. */
#include "analyzer/findings/blame/evidence.h"
#include "analyzer/findings/rules/rank_times.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY_SHARE 0.5  /* of the excess, for a library to be blamed as a whole */
#define LIBRARY_RATIO 1.25 /* and so much more than its costliest function */
#define PHASE_MARGIN 1.25

/* Some ranks work longer than others, which wait for them. */
struct suspicion {
    struct process_set busy, waiting;
    bool compares;    /* the work of the waiting ranks counts against that of the busy ones */
    bool only_alone;  /* and must be next to none, because the busy ones also have more of the common work */
    double excess_ns; /* of a busy rank, to be explained */
    double waited_ns; /* by a waiting rank */
    double most_ns;   /* what is longer cannot be the cause */
    const char *spared;                      /* a function that another finding has blamed, or NULL */
    const char *who, *than, *waiters, *whom; /* "rank 1", " more than the mean", "the others", " for it" */
};

/* Leaves in `busy` what could explain the excess. */
static void keep_excess(const struct suspicion *s, struct code_times *busy, const struct code_times *usual)
{
    for (size_t i = 0; s->compares && i < busy->count; i++) {
        double own = busy->ns[i], others = usual->ns[i] - own / fmax((double)usual->members, 1);

        busy->ns[i] = own - usual->ns[i];
        if (!usual->members || busy->ns[i] > s->most_ns || (s->only_alone && others > IDLE_RANK_RATIO * own))
            busy->ns[i] = 0;
    }
}

/* The library that explains the excess far better than any one of its functions, or NULL. Leaves only its
 * functions in `excess`. */
static const char *blame_library(const struct rule_context *context, const struct suspicion *s,
                                 struct code_times *excess, double *library_ns)
{
    const struct functions *functions = context->functions;
    struct code_times modules = { .ns = must_calloc(functions->module_count, sizeof(double)),
                                  .count = functions->module_count };
    size_t top = longest_time(excess, 0);

    for (size_t i = 0; i < excess->count; i++)
        modules.ns[functions->items[i].module_index] += excess->ns[i];
    size_t module =
        top == SIZE_MAX
            ? top
            : longest_time(&modules, fmax(LIBRARY_SHARE * s->excess_ns, LIBRARY_RATIO * excess->ns[top]));

    *library_ns = module == SIZE_MAX ? 0 : modules.ns[module];
    free(modules.ns);
    if (module == SIZE_MAX || !strstr(functions->modules[module].name, ".so")
        || excess->ns[top] >= LIBRARY_SHARE * s->excess_ns)
        return NULL;
    for (size_t i = 0; i < excess->count; i++)
        excess->ns[i] = functions->items[i].module_index == module ? excess->ns[i] : 0;
    return functions->modules[module].name;
}

/* Of a rank that another thread led, the first thread did nothing. */
static unsigned leading_threads(const struct rule_context *context, const struct suspicion *s)
{
    const struct process *p = &context->run->processes[s->busy.processes[0]];

    return 2 * p->followed_ns > process_window_ns(p) ? ON_ALL : ON_MAIN;
}

static struct blame by_samples(struct rule_context *context, const struct suspicion *s)
{
    const struct hot_function *items = context->functions->items;
    struct code_times excess = function_times(context, s->busy, leading_threads(context, s));
    struct code_times usual = function_times(context, s->compares ? s->waiting : (struct process_set){ 0 },
                                             leading_threads(context, s));
    struct blame blame = { 0 };
    double library_ns;

    keep_excess(s, &excess, &usual);
    for (size_t i = 0; s->spared && i < excess.count; i++)
        excess.ns[i] = items[i].name && strcmp(items[i].name, s->spared) == 0 ? 0 : excess.ns[i];
    const char *library = blame_library(context, s, &excess, &library_ns);
    size_t top = longest_time(&excess, library ? 0 : BLAMED_SHARE * s->excess_ns);

    if (top != SIZE_MAX && excess.ns[top] >= sampling_noise_ns(context, excess.ns[top] + usual.ns[top])) {
        struct label time = as_duration(llround(excess.ns[top]));
        const char *place = library && items[top].name ? keep(context, must_format("`%s`", items[top].name))
                                                       : function_phrase(context, top);
        double own = excess.ns[top] + usual.ns[top];

        blame = (struct blame){ .function = items[top].name,
                                .library = library,
                                .is_sampled = true,
                                .is_alone =
                                    usual.members > 1
                                    && usual.ns[top] * (double)usual.members < (1 + IDLE_RANK_RATIO) * own };
        blame.sentence =
            keep(context, library ? must_format("%s spent %s%s in %s, %s of it in %s", s->who,
                                                as_duration(llround(library_ns)).text, s->than, library,
                                                time.text, place)
                                  : must_format("%s spent %s%s in %s", s->who, time.text, s->than, place));
    }
    free(excess.ns);
    free(usual.ns);
    return blame;
}

/* Also gives the site. */
static struct blame by_sites(struct rule_context *context, const struct suspicion *s, size_t *site)
{
    struct code_times excess = site_times(context, s->busy, WORK_BEFORE_SITE);
    struct code_times usual =
        site_times(context, s->compares ? s->waiting : (struct process_set){ 0 }, WORK_BEFORE_SITE);
    struct blame blame = { 0 };

    keep_excess(s, &excess, &usual);
    *site = longest_time(&excess, 2 * BLAMED_SHARE * s->excess_ns);
    if (*site != SIZE_MAX) {
        blame.function = site_function(&context->sites->items[*site]);
        blame.sentence = keep(context, must_format("%s spent %s%s on the way to %s", s->who,
                                                   as_duration(llround(excess.ns[*site])).text, s->than,
                                                   site_phrase(context, *site)));
    }
    free(excess.ns);
    free(usual.ns);
    return blame;
}

/* Where the waiting ranks spent most beyond the busy ones, or SIZE_MAX. */
static size_t waiting_site(const struct rule_context *context, const struct suspicion *s)
{
    struct code_times waits = site_times(context, s->waiting, TIME_AT_SITE),
                      own = site_times(context, s->busy, TIME_AT_SITE);

    for (size_t i = 0; i < waits.count; i++) {
        waits.ns[i] -= own.ns[i];
        if (context->sites->items[i].kind == KIND_IO || (s->only_alone && waits.ns[i] > s->most_ns))
            waits.ns[i] = 0;
    }
    size_t site = longest_time(&waits, 2 * BLAMED_SHARE * s->waited_ns);

    free(waits.ns);
    free(own.ns);
    return site;
}

static struct blame blame_of(struct rule_context *context, const struct suspicion *s)
{
    size_t worked_before = SIZE_MAX, waited_at = waiting_site(context, s);
    struct blame blame = by_samples(context, s);

    if (!blame.sentence)
        blame = by_sites(context, s, &worked_before);
    const char *waits =
        waited_at == SIZE_MAX
            ? NULL
            : keep(context, waited_at == worked_before ? must_format("%s waited%s there", s->waiters, s->whom)
                                                       : must_format("%s waited%s in %s", s->waiters, s->whom,
                                                                     site_phrase(context, waited_at)));

    if (!blame.sentence && !waits)
        return blame;
    char *sentence = must_format("%s%s%s.", blame.sentence ? blame.sentence : "",
                                 blame.sentence && waits ? ", and " : "", waits ? waits : "");

    sentence[0] = (char)toupper((unsigned char)sentence[0]);
    blame.sentence = keep(context, sentence);
    return blame;
}

static struct process_set members_of(const struct rank_group *group)
{
    return (struct process_set){ group->processes, group->count };
}

/* `process` must outlive the result. */
static struct suspicion against_mean(struct rule_context *context, const size_t *process,
                                     struct process_set all, double mean_ns)
{
    double excess = useful_of(context, *process) - mean_ns;

    return (struct suspicion){ .busy = { process, 1 },
                               .waiting = all,
                               .compares = true,
                               .excess_ns = excess,
                               .waited_ns = excess,
                               .most_ns = INFINITY,
                               .who = keep(context, must_format("%s", name_of(context, *process).text)),
                               .than = " more than the mean",
                               .waiters = "the others",
                               .whom = " for it" };
}

struct blame blame_rank(struct rule_context *context, size_t process)
{
    const struct rank_group *group = group_of(context, process);
    const struct finding *serial = context->by_row[ROW_serial_phase];
    struct suspicion s = against_mean(context, &process, members_of(group), (double)group->mean_useful_ns);

    if (serial) { /* whose own evidence is mixed with this */
        s.spared = serial->where;
        s.waited_ns = INFINITY;
        if (!s.spared)
            return (struct blame){ 0 };
    }
    struct blame blame = s.excess_ns > 0 ? blame_of(context, &s) : (struct blame){ 0 };

    return serial && !blame.is_sampled ? (struct blame){ 0 } : blame;
}

/* Samples and sites cover the whole run, so what does not fit into the phase is passed over. */
struct blame blame_serial_phase(struct rule_context *context, const struct phase *phase)
{
    struct process_set all = { NULL, context->run->process_count };
    struct suspicion s =
        against_mean(context, &phase->busiest, all, (double)context->balance->mean_useful_ns);
    double saving = (double)phase->saving_ns;

    s.only_alone = s.excess_ns > PHASE_MARGIN * saving;
    s.excess_ns = s.waited_ns = saving;
    s.most_ns = PHASE_MARGIN * saving;
    return blame_of(context, &s);
}

struct blame blame_group(struct rule_context *context, const struct rank_group *busy,
                         const struct rank_group *idle)
{
    struct suspicion s = { .busy = members_of(busy),
                           .waiting = members_of(idle),
                           .excess_ns = (double)busy->mean_useful_ns,
                           .waited_ns = (double)(busy->mean_useful_ns - idle->mean_useful_ns),
                           .most_ns = INFINITY,
                           .who = busy->count == 1 ? "the busier rank" : "the busier ranks",
                           .than = busy->count == 1 ? "" : " each",
                           .waiters = idle->count == 1 ? "the other" : "the others",
                           .whom = "" };

    return blame_of(context, &s);
}

struct blame blame_call(struct rule_context *context, const char *call)
{
    const struct sites *sites = context->sites;
    double in_mpi = (double)(context->balance->elapsed_ns - context->balance->mean_useful_ns);

    for (size_t i = 0; i < sites->count && (double)sites->items[i].mean_ns >= BLAMED_SHARE * in_mpi; i++)
        if (strcmp(sites->items[i].call, call) == 0 && site_function(&sites->items[i]))
            return (struct blame){ .function = site_function(&sites->items[i]),
                                   .sentence =
                                       keep(context, must_format("The mean rank spent %s in %s.",
                                                                 as_duration(sites->items[i].mean_ns).text,
                                                                 site_phrase(context, i))) };
    return (struct blame){ 0 };
}

struct blame blame_waiting(struct rule_context *context)
{
    const struct sites *sites = context->sites;
    size_t top = 0;

    for (size_t i = 1; i < sites->count; i++)
        top = sites->items[i].wait_ns > sites->items[top].wait_ns ? i : top;
    if (!sites->count || sites->wait_ns <= 0
        || (double)sites->items[top].wait_ns < 2 * BLAMED_SHARE * (double)sites->wait_ns)
        return (struct blame){ 0 };
    return (struct blame){ .sentence = keep(context, must_format("Most of the waiting was in %s.",
                                                                 site_phrase(context, top))) };
}
