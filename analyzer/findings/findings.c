/* Runs the rules and orders what they found. */
#include "analyzer/findings/findings.h"

#include "analyzer/findings/rule_context.h"
#include "analyzer/findings/rules/devices/gpu_bound.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const severity_names[] = { "note", "warning", "critical", NULL };

#define AS_ROW(name, ...) { rule_##name, __VA_ARGS__ },
const struct rule rules[RULE_COUNT] = { RULES(AS_ROW) };

#define AS_CHECK(name, id, title, kind, causes) \
    _Static_assert((causes) < CAUSE(name), id " must stand below its causes");
RULES(AS_CHECK)

/* Faults of the record outweigh severity, and severity outweighs cost. */
static double weight_of(const struct finding *finding, enum rule_kind kind)
{
    return (kind == RULE_DATA ? 8 : 0) + 2 * (int)finding->severity + fmax(finding->cost_share, 0);
}

/* A finding's place: the weights of its chain of causes, from the first cause down to itself. */
struct place {
    const struct finding *finding;
    double weights[RULE_COUNT];
    size_t causes[RULE_COUNT], depth;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;

    for (size_t i = 0; i < a->depth && i < b->depth; i++) {
        if (a->weights[i] != b->weights[i])
            return a->weights[i] > b->weights[i] ? -1 : 1;
        if (a->causes[i] != b->causes[i])
            return a->causes[i] < b->causes[i] ? -1 : 1;
    }
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static size_t cause_of(const struct findings *found, size_t symptom)
{
    return (size_t)(findings_find(found, found->items[symptom].explained_by) - found->items);
}

/* A cause, which was found before its symptoms, weighs as much as the worst of them. */
static void put_in_order(struct findings *found, double *weights)
{
    struct place places[RULE_COUNT] = { 0 };
    struct finding *ordered = must_calloc(found->count, sizeof *ordered);

    for (size_t i = found->count; i-- > 0;)
        if (found->items[i].explained_by)
            weights[cause_of(found, i)] = fmax(weights[cause_of(found, i)], weights[i]);
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i].explained_by)
            places[i] = places[cause_of(found, i)];
        places[i].finding = &found->items[i];
        places[i].weights[places[i].depth] = weights[i];
        places[i].causes[places[i].depth++] = i;
    }
    qsort(places, found->count, sizeof *places, compare_places);
    for (size_t i = 0; i < found->count; i++)
        ordered[i] = *places[i].finding;
    free(found->items);
    found->items = ordered;
}

struct findings *findings_compute(const struct analysis *analysis)
{
    struct findings *found = must_calloc(1, sizeof *found);
    int64_t elapsed_ns = analysis->balance->elapsed_ns;
    double weights[RULE_COUNT] = { 0 };
    struct rule_context context = {
        .run = analysis->run,
        .balance = analysis->balance,
        .account = analysis->account,
        .functions = analysis->functions,
        .sites = analysis->sites,
        .groups = analysis->groups,
        .phases = analysis->phases,
        .status = analysis->status,
        .ending = &analysis->ending,
        .counters = analysis->counters,
        .placement = analysis->placement,
        .binding = analysis->binding,
        .resources = analysis->resources,
        .seconds = elapsed_ns > 0 ? (double)elapsed_ns / (double)NS_PER_S : NAN,
        .found = found,
    };

    found->items = must_calloc(RULE_COUNT, sizeof *found->items);
    for (size_t row = 0; row < RULE_COUNT; row++) {
        struct finding *next = &found->items[found->count];

        /* The times of a hung job say nothing of how to tune it. */
        if (row > ROW_partial_record && hang_is_certain(analysis->status->hang))
            break;
        context.causes = rules[row].causes;
        context.explaining_ratio = EXPLAINING_RATIO;
        context.most_saved = gpu_bound_saving(&context, row);
        if (rules[row].kind != RULE_TIMED || elapsed_ns >= SHORTEST_JUDGED_NS)
            rules[row].apply(&context);
        if (next == &found->items[found->count])
            continue;
        say_gpu_bound(&context, next);
        next->id = rules[row].id;
        next->title = rules[row].title;
        next->explained_by = finding_cause(&context, next);
        context.by_row[row] = next;
        weights[found->count - 1] = weight_of(next, rules[row].kind);
    }
    put_in_order(found, weights);
    for (size_t i = 0; i < context.kept_count; i++)
        free(context.kept[i]);
    free(context.kept);
    return found;
}

void findings_free(struct findings *findings)
{
    if (!findings)
        return;
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].headline);
        free(findings->items[i].message);
        free(findings->items[i].fix);
        free(findings->items[i].where);
        free(findings->items[i].launch_line);
    }
    free(findings->items);
    free(findings);
}

const struct finding *findings_find(const struct findings *findings, const char *id)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].id, id) == 0)
            return &findings->items[i];
    return NULL;
}

size_t findings_at_least(const struct findings *findings, enum severity severity)
{
    size_t count = 0;

    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].severity >= severity;
    return count;
}
