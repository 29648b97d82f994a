/* The costliest MPI calls. */
#include "report/sections/shared.h"

#define BRIEF_CALLS 3
#define USUAL_CALLS 10

static void put_call(struct doc *doc, const struct run *run, const struct call_total *call)
{
    doc_row(doc);
    doc_put(doc, "name", "Call", value_text(call->name));
    doc_put(doc, "kind", NULL, value_text(call_kind_names[call->kind]));
    doc_put(doc, "count", "Calls", value_amount(call->count));
    doc_put(doc, "time_s", NULL, value_amount(call->time_ns / 1e9));
    doc_put(doc, "bytes", "Payload", value_byte_sum(call->bytes));
    doc_put(doc, "share", "Share", value_percent(call->share));
    doc_put(doc, "mean_s", "Per rank", value_duration(call->mean_ns));
    doc_put(doc, "min_s", doc->detail == DETAIL_BRIEF ? NULL : "Least", value_duration(call->min_ns));
    doc_put(doc, "max_s", "Most", value_duration(call->max_ns));
    doc_put(doc, "max_rank", "Most on", rank_at(run, call->max_process, true));
    doc_put(doc, "per_call_s", "Per call", value_duration(call->per_call_ns));
    doc_put(doc, "synchronizes", NULL, value_flag(call->synchronizes));
}

void calls_section(struct doc *doc, const struct analysis *analysis)
{
    const struct balance *balance = analysis->balance;
    size_t shown = doc_rows(doc, balance->call_count, BRIEF_CALLS, USUAL_CALLS);

    if (!shown && !doc_for(doc, FOR_SCRIPTS))
        return;
    doc_section(doc, "calls", "MPI calls");
    if (shown < balance->call_count)
        doc_add(doc, "the costliest %zu of %zu", shown, balance->call_count);
    if (doc_table(doc, "calls", EVERYWHERE)) {
        doc_columns(doc, (const char *[]){ "Call", "Share", "Per rank", "Least", "Most", "Most on", NULL });
        for (size_t i = 0; i < shown; i++)
            put_call(doc, analysis->run, &balance->calls[i]);
        if (doc_needs_header(doc))
            put_call(doc, analysis->run, &(struct call_total){ 0 });
        doc_close(doc);
    }
    doc_explain(doc,
                "A wide gap between least and most usually means waiting, not a slow network. A message's "
                "payload counts at its sender.");
}
