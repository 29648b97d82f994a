/* The stretches of the run in which the ranks behaved alike. People see them only if there are several. */
#include "analyzer/phases/phases.h"
#include "report/sections/shared.h"
#include "report/sections/time/brief.h"

static struct label remark_on(const struct analysis *analysis, const struct phase *phase)
{
    if (!phase->serial)
        return as_label("%s", "");
    if (phase->working == 1)
        return as_label("only %s worked", as_process(&analysis->run->processes[phase->busiest]).text);
    return as_label("only %zu ranks worked", phase->working);
}

static void put_phase(struct doc *doc, const struct analysis *analysis, const struct phase *phase)
{
    struct label remark = remark_on(analysis, phase);

    doc_row(doc);
    doc_put(doc, NULL, "Phase", value_integer(phase - analysis->phases->items + 1));
    doc_put(doc, "from_s", "From (s)", value_seconds(phase->from_ns));
    doc_put(doc, "to_s", "To (s)", value_seconds(phase->to_ns));
    doc_put(doc, "load_balance", "Load balance", value_ratio(phase->load_balance));
    doc_put(doc, "communication_efficiency", "Communication", value_ratio(phase->communication_efficiency));
    doc_put(doc, "parallel_efficiency", "Parallel efficiency", value_ratio(phase->parallel_efficiency));
    doc_put(doc, "busiest_rank", NULL, rank_at(analysis->run, phase->busiest, !isnan(phase->load_balance)));
    doc_put(doc, "serial", NULL, value_flag(phase->serial));
    doc_put(doc, NULL, "", value_text(remark.text));
}

void say_phases_in_brief(struct doc *doc, const struct analysis *analysis)
{
    const struct phases *phases = analysis->phases;

    if (phases->count < 2)
        return;
    doc_say(doc, "Parallel efficiency by phase:");
    for (size_t i = 0; i < phases->count; i++)
        doc_add(doc, " %s until %s%s", as_ratio(phases->items[i].parallel_efficiency).text,
                as_duration(phases->items[i].to_ns).text, i + 1 < phases->count ? "," : ".");
}

void phases_section(struct doc *doc, const struct analysis *analysis)
{
    const struct phases *phases = analysis->phases;
    bool shown = phases->count > 1 && doc->detail != DETAIL_BRIEF;

    if (shown)
        doc_section(doc, "phases", "Phases");
    if (!doc_table(doc, "phases", shown ? EVERYWHERE : FOR_SCRIPTS))
        return;
    for (size_t i = 0; i < phases->count || doc_needs_header(doc); i++)
        put_phase(doc, analysis, &phases->items[i]);
    doc_close(doc);
    if (shown)
        doc_explain(
            doc, "Times count from the end of MPI_Init. Each phase has the efficiencies of its own stretch.");
}
