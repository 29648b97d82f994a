#include "analyzer/verdict.h"

#include "analyzer/findings/findings.h"
#include "analyzer/groups/groups.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *why_no_balance(const struct analysis *analysis)
{
    if (analysis->run->source != SOURCE_COLLECTOR)
        return "an imported run has no MPI times";
    if (analysis->balance->basis == BASIS_NO_TIMES)
        return "no rank had left MPI_Init";
    if (analysis->balance->basis == BASIS_NO_OVERLAP)
        return "the ranks were last seen too far apart to be compared";
    return isnan(analysis->balance->load_balance) ? "no rank spent any time outside MPI" : NULL;
}

struct label finding_cost_words(const struct finding *finding)
{
    if (!isnan(finding->cost_s))
        return as_label("costs about %s, %s of the run",
                        as_duration(llround(finding->cost_s * (double)NS_PER_S)).text,
                        as_percent(finding->cost_share).text);
    if (!isnan(finding->cost_share))
        return as_label("costs %s of the grant", as_percent(finding->cost_share).text);
    return as_label("%s", "");
}

static const char *direction(const char *call)
{
    bool sends = strcasestr(call, "send"), receives = strcasestr(call, "recv") || strcasestr(call, "probe");

    return sends == receives ? "with" : sends ? "to" : "from";
}

char *activity_words(const struct status_group *group)
{
    static const char *const phrases[] = {
        [ACTIVITY_UNKNOWN] = "imported, with no record of MPI calls",
        [ACTIVITY_STARTING] = "in MPI_Init",
        [ACTIVITY_COMPUTING] = "outside MPI",
        [ACTIVITY_FINALIZED] = "reached MPI_Finalize",
        [ACTIVITY_ABORTED] = "called MPI_Abort",
        [ACTIVITY_EXITED] = "exited without MPI_Finalize",
    };

    if (group->activity != ACTIVITY_IN_CALL)
        return must_format("%s", phrases[group->activity]);
    if (group->peer == UNKNOWN)
        return must_format("in %s", group->call);
    return must_format("in %s %s rank %s%s", group->call, direction(group->call),
                       as_integer(group->peer).text,
                       group->peer_is_world ? "" : " (of another communicator)");
}

/* Adds to `text`, and frees it. */
static char *__attribute__((format(printf, 2, 3))) extend(char *text, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *more = must_vformat(format, args), *whole = must_format("%s%s", text, more);
    va_end(args);
    free(more);
    free(text);
    return whole;
}

/* Adds "rank 0 was in MPI_Recv from rank 1", or "95 ranks called MPI_Abort". */
static char *extend_by_group(char *text, const struct run *run, const struct status_group *group)
{
    bool one = group->process_count == 1, ended = group->activity >= ACTIVITY_FINALIZED;
    struct label who =
        one ? as_process(&run->processes[group->processes[0]]) : as_count(group->process_count, "rank");
    char *activity = activity_words(group);

    text = extend(text, "%s %s%s", who.text, ended ? "" : one ? "was " : "were ", activity);
    free(activity);
    return text;
}

static char *hung_job(const struct analysis *analysis)
{
    if (!hang_is_certain(analysis->status->hang))
        return NULL;
    const struct finding *ending = findings_find(analysis->findings, "incomplete-run");
    char *text = hang_headline(analysis->status->hang, analysis->run);

    return ending && ending->headline ? extend(text, " %s", ending->headline) : text;
}

static char *unfinished_job(const struct analysis *analysis)
{
    const struct finding *ending = findings_find(analysis->findings, "incomplete-run");
    const struct status *status = analysis->status;

    if (!ending) {
        ending = findings_find(analysis->findings, "partial-record");
        return ending && ending->headline ? must_format("%s", ending->headline) : NULL;
    }
    if (ending->headline)
        return must_format("%s", ending->headline);
    /* The ranks to look at first, and then the largest group of the others. */
    const struct status_group *first = status->odd ? status->odd : status->groups;
    char *text = extend_by_group(must_format("The job did not finish: "), analysis->run, first);

    if (status->group_count > 1)
        text = extend_by_group(extend(text, status->group_count > 2 ? ", " : ", and "), analysis->run,
                               &status->groups[first == status->groups]);
    text = extend(text, status->group_count > 2 ? ", and the rest differed." : ".");
    if (ending->explained_by)
        text = extend(text, " %s.", findings_find(analysis->findings, ending->explained_by)->title);
    return text;
}

/* Causes outrank efficiencies: ranks that share a CPU look perfectly balanced. */
static char *main_cause(const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    const struct finding *first = NULL;
    size_t others = 0;

    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        if (f->severity == SEVERITY_NOTE)
            continue;
        if (!first)
            first = f;
        else if (!f->explained_by)
            others++;
    }
    if (!first)
        return NULL;
    struct label cost = finding_cost_words(first);
    char *text = first->headline
                     ? must_format("%s", first->headline)
                     : must_format("%s%s%s.", first->title, *cost.text ? ", which " : "", cost.text);

    return others ? extend(text, " See also %s.", as_count(others, "other finding").text) : text;
}

static char *not_judged(const struct analysis *analysis)
{
    if (why_no_balance(analysis))
        return must_format("There is too little to judge: %s.", why_no_balance(analysis));
    return analysis->balance->too_short ? must_format("The run is too short to judge: under one second.")
                                        : NULL;
}

/* The first that has something to say gives the headline. A run about which none has is healthy. */
static char *(*const headlines[])(const struct analysis *) = { hung_job, unfinished_job, main_cause,
                                                               not_judged };

static char *balance_words(const struct analysis *analysis)
{
    const struct rank_groups *groups = analysis->groups;

    if (groups->count < 2 || isnan(groups->within))
        return must_format("Load balance %s", as_ratio(analysis->balance->load_balance).text);
    if (groups->has_master_standing_by)
        return must_format("A master and %s: load balance %s among the workers",
                           as_count(analysis->run->process_count - 1, "worker").text,
                           as_ratio(groups->within * groups->between).text);
    return must_format("Load balance %s within %zu groups and %s between them", as_ratio(groups->within).text,
                       groups->count, as_ratio(groups->between).text);
}

static char *efficiencies(const struct analysis *analysis)
{
    const struct balance *b = analysis->balance;

    if (why_no_balance(analysis) || b->too_short)
        return NULL;
    char *text = extend(balance_words(analysis), ", parallel efficiency %s%s",
                        as_ratio(b->parallel_efficiency).text, b->uncertain ? " (uncertain)" : "");

    if (!isnan(b->openmp.hybrid_efficiency))
        text = extend(text, ", with OpenMP %s", as_ratio(b->openmp.hybrid_efficiency).text);
    char *caveat = account_gpu_caveat(analysis->account);

    text = extend(text, ".%s%s", caveat ? " " : "", caveat ? caveat : "");
    free(caveat);
    return text;
}

struct verdict *verdict_compute(const struct analysis *analysis)
{
    struct verdict *verdict = must_calloc(1, sizeof *verdict);

    verdict->efficiencies = efficiencies(analysis);
    for (size_t i = 0; !verdict->headline && i < sizeof headlines / sizeof *headlines; i++)
        verdict->headline = headlines[i](analysis);
    verdict->outcome = findings_at_least(analysis->findings, SEVERITY_CRITICAL)  ? OUTCOME_CRITICAL
                       : findings_at_least(analysis->findings, SEVERITY_WARNING) ? OUTCOME_WARNING
                       : verdict->headline                                       ? OUTCOME_UNKNOWN
                                                                                 : OUTCOME_HEALTHY;
    if (!verdict->headline)
        verdict->headline =
            must_format("There are no warnings%s. %s",
                        analysis->run->state == RUN_FINISHED && !analysis->ending.running ? "" : " so far",
                        verdict->efficiencies);
    return verdict;
}

void verdict_free(struct verdict *verdict)
{
    if (!verdict)
        return;
    free(verdict->headline);
    free(verdict->efficiencies);
    free(verdict);
}
