#include "analyzer/findings/rule_context.h"

#include "analyzer/findings/rules/ending.h"
#include "analyzer/ranklist.h"
#include "analyzer/verdict.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct finding *finding_add(struct rule_context *context, double cost_share)
{
    struct finding *finding = &context->found->items[context->found->count++];
    double share = cost_share < 0 ? 0 : cost_share > 1 ? 1 : cost_share;

    if (share > context->most_saved)
        share = context->most_saved;
    finding->severity = share >= CRITICAL_COST  ? SEVERITY_CRITICAL
                        : share >= WARNING_COST ? SEVERITY_WARNING
                                                : SEVERITY_NOTE;
    finding->cost_share = share;
    finding->cost_s = share * context->seconds;
    finding->cost_core_hours = share * context->resources->window_core_hours;
    return finding;
}

static __attribute__((format(printf, 2, 0))) void add_sentences(char **text, const char *format, va_list args)
{
    char *before = *text, *more = must_vformat(format, args);

    *text = must_format("%s%s%s", before ? before : "", before ? " " : "", more);
    free(before);
    free(more);
}

void finding_say(struct finding *finding, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_sentences(&finding->message, format, args);
    va_end(args);
}

void finding_advise(struct finding *finding, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_sentences(&finding->fix, format, args);
    va_end(args);
}

void finding_lead(struct finding *finding, const char *format, ...)
{
    struct label cost = finding_cost_words(finding);
    va_list args;

    va_start(args, format);
    char *clause = must_vformat(format, args);
    va_end(args);
    clause[0] = (char)toupper((unsigned char)clause[0]);
    finding->headline =
        must_format("%s.%s%s%s", clause, *cost.text ? " That " : "", cost.text, *cost.text ? "." : "");
    free(clause);
}

/* A job's failure has no cost, but accounts only for the time that its ranks spent waiting at the end. */
static double share_explained(const struct rule_context *context, size_t row)
{
    return row == ROW_incomplete_run ? share_of_last_waits(context) : context->by_row[row]->cost_share;
}

const char *finding_cause(const struct rule_context *context, const struct finding *finding)
{
    for (size_t row = 0; row < RULE_COUNT; row++)
        if ((context->causes >> row & 1) && context->by_row[row]
            && !(share_explained(context, row) < context->explaining_ratio * finding->cost_share))
            return rules[row].id;
    return NULL;
}

bool advise_cause_first(const struct rule_context *context, struct finding *finding)
{
    const char *cause = finding_cause(context, finding);

    if (cause)
        finding_advise(finding, "Fix `%s` first, and measure again: the program itself may be sound.", cause);
    return cause != NULL;
}

const char *keep(struct rule_context *context, char *text)
{
    context->kept = must_resize(context->kept, context->kept_count + 1, sizeof *context->kept);
    return context->kept[context->kept_count++] = text;
}

const char *ranks_phrase(struct rule_context *context, size_t count, char *list)
{
    return keep(context, must_format("%s %s", count == 1 ? "rank" : "ranks", keep(context, list)));
}

const char *other_nodes_phrase(struct rule_context *context, size_t nodes)
{
    return nodes > 1 ? keep(context, must_format(" and %s", as_count(nodes - 1, "other node").text)) : "";
}

const char *seat_phrase(struct rule_context *context, const struct seat *seat)
{
    return ranks_phrase(context, seat->rank_count, seat_ranks(context->run, seat, RANKLIST_SHORT));
}
