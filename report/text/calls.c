/* The costliest MPI calls. */
#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/table.h"
#include "report/text/balance.h"

#include <sys/param.h>

static const size_t most_calls[] = { 3, 10, SIZE_MAX }; /* by enum detail */

static void add_call(struct table *table, const struct run *run, const struct call_total *call)
{
    table_text(table, call->name);
    table_text(table, as_percent(call->share).text);
    table_text(table, as_duration(call->mean_ns).text);
    table_text(table, as_duration(call->max_ns).text);
    table_text(table, as_process(&run->processes[call->max_process]).text);
    table_text(table, as_amount(call->count).text);
    table_text(table, as_duration(call->per_call_ns).text);
    table_text(table, as_bytes(call->bytes).text);
}

void text_calls(FILE *out, const struct analysis *analysis, enum detail detail)
{
    const struct balance *balance = analysis->balance;
    size_t shown = MIN(balance->call_count, most_calls[detail]);

    if (!shown)
        return;
    struct table *table = table_new("<Call|Share|Mean rank|Most|<|Calls|Each|Payload");

    if (shown < balance->call_count)
        text_heading(out, "Costliest MPI calls (%zu of %zu)", shown, balance->call_count);
    else
        text_heading(out, "MPI calls");
    for (size_t i = 0; i < shown; i++)
        add_call(table, analysis->run, &balance->calls[i]);
    table_print(table, out, 2);
}
