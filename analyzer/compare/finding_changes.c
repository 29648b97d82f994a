/* Which findings went away between the first run and the last, and which came. */
#include "analyzer/analysis.h"
#include "analyzer/compare/draft.h"
#include "analyzer/findings/findings.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const finding_fate_names[] = { "gone", "new", "kept", "between", "unknown" };

static size_t index_of(struct draft *draft, const char *id)
{
    struct comparison *c = &draft->result;

    for (size_t i = 0; i < c->finding_count; i++)
        if (strcmp(c->findings[i].id, id) == 0)
            return i;
    c->findings = must_grow(c->findings, c->finding_count, sizeof *c->findings);
    draft->rests_on_time = must_grow(draft->rests_on_time, c->finding_count, sizeof *draft->rests_on_time);
    c->findings[c->finding_count] =
        (struct compared_finding){ .id = must_format("%s", id),
                                   .severities = must_calloc(c->run_count, sizeof(char *)) };
    return c->finding_count++;
}

static void note_odd_hosts(struct comparison *c, const struct run *run, const struct finding *found)
{
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        if (strchr(node->host, '`')
            && (strstr(found->message, node->host) || strstr(found->fix, node->host))) {
            c->odd_hosts = must_grow(c->odd_hosts, c->odd_host_count, sizeof *c->odd_hosts);
            c->odd_hosts[c->odd_host_count++] = must_format("%s", node->host);
        }
}

void finding_changes_add(struct draft *draft, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct finding *found = &analysis->findings->items[i];
        size_t at = index_of(draft, found->id);
        struct compared_finding *kept = &draft->result.findings[at];

        free(kept->message);
        free(kept->fix);
        kept->title = found->title;
        kept->severity = found->severity;
        kept->message = must_format("%s", found->message);
        kept->fix = must_format("%s", found->fix);
        kept->severities[draft->added] = severity_names[found->severity];
        draft->rests_on_time[at] = !isnan(found->cost_share) || !isnan(found->cost_s);
        note_odd_hosts(&draft->result, analysis->run, found);
    }
}

/* What the run did not record, if the finding rests on that. Or NULL. */
static const char *lack_of(const struct draft_run *run, const char *id)
{
    static const char *const of_account[] = { "io-bound", "blocked-outside-mpi", "slow-start",
                                              "slow-finish" };

    for (size_t i = 0; i < sizeof of_account / sizeof *of_account; i++)
        if (!run->has_account && strcmp(id, of_account[i]) == 0)
            return "has no account of its time outside MPI";
    if (!run->has_gpus && strncmp(id, "gpu-", strlen("gpu-")) == 0)
        return "recorded no GPUs";
    if (!run->has_nics && strncmp(id, "nic-", strlen("nic-")) == 0)
        return "recorded no network cards";
    return !run->asked_counters && strcmp(id, "counters-refused") == 0 ? "asked for no counters" : NULL;
}

/* Why a run could not have shown a finding, or NULL if it could. One that crashed early or was imported lacks
 * most findings, and has cured none. */
static const char *silence_of(const struct draft *draft, size_t finding, size_t run, size_t run_with_it)
{
    const struct compared_run *runs = draft->result.runs;
    const char *id = draft->result.findings[finding].id;

    if (runs[run].source != SOURCE_COLLECTOR && runs[run].source == runs[run_with_it].source)
        return runs[run].state == RUN_FINISHED ? NULL : "is incomplete";
    if (!runs[run].timed)
        return why_not_timed(&runs[run]);
    if (strcmp(id, "imported-run") == 0) /* no fault of the job, so nothing to cure */
        return "was not imported";
    if (draft->runs[run].too_short && draft->rests_on_time[finding])
        return "lasted under a second";
    return lack_of(&draft->runs[run], id);
}

static void settle_fate(struct draft *draft, size_t index)
{
    struct compared_finding *finding = &draft->result.findings[index];
    size_t last = draft->result.run_count - 1;
    bool at_first = finding->severities[0], at_last = finding->severities[last];

    if (at_first == at_last) {
        finding->fate = at_first ? FATE_KEPT : FATE_BETWEEN;
        return;
    }
    finding->silent_run = at_first ? last : 0;
    finding->silence = silence_of(draft, index, finding->silent_run, last - finding->silent_run);
    finding->fate = finding->silence ? FATE_UNKNOWN : at_first ? FATE_GONE : FATE_NEW;
}

/* Within a fate, findings keep the order of the reports. */
void finding_changes_finish(struct draft *draft)
{
    struct comparison *c = &draft->result;
    struct compared_finding *sorted = must_calloc(c->finding_count, sizeof *sorted);
    size_t placed = 0;

    for (size_t i = 0; i < c->finding_count; i++)
        settle_fate(draft, i);
    for (enum finding_fate fate = FATE_GONE; fate <= FATE_UNKNOWN; fate++)
        for (size_t i = 0; i < c->finding_count; i++)
            if (c->findings[i].fate == fate)
                sorted[placed++] = c->findings[i];
    free(c->findings);
    c->findings = sorted;
}

void finding_changes_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->result.finding_count; i++) {
        struct compared_finding *finding = &draft->result.findings[i];

        free(finding->id);
        free(finding->severities);
        free(finding->message);
        free(finding->fix);
    }
    for (size_t i = 0; i < draft->result.odd_host_count; i++)
        free(draft->result.odd_hosts[i]);
    free(draft->result.odd_hosts);
    free(draft->result.findings);
    free(draft->rests_on_time);
}
