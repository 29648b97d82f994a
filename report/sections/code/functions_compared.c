/* The functions whose time changed between runs. */
#include "analyzer/code/functions_compared.h"
#include "base/memory.h"
#include "report/sections/code/functions.h"

#include <math.h>

enum { USUAL_FUNCTIONS = 8 };

static struct value duration(double ns)
{
    return value_duration(isnan(ns) ? UNKNOWN : llround(fmin(ns, (double)RUN_MAX_AMOUNT)));
}

static void put_for_scripts(struct doc *doc, const struct function_changes *changes)
{
    if (!doc_table(doc, "functions", IN_JSON))
        return;
    for (const struct function_change *f = changes->items; f < changes->items + changes->count; f++) {
        doc_row(doc);
        doc_put(doc, "name", NULL, value_text(f->name));
        doc_put(doc, "module", NULL, value_text(f->module));
        doc_list(doc, "mean_s", true);
        for (size_t run = 0; run < changes->run_count; run++)
            doc_element(doc, duration(f->mean_ns[run]));
        doc_close(doc);
        doc_put(doc, "change_s", NULL, value_amount(f->change_ns / 1e9));
        doc_put(doc, "differs", NULL, value_flag(f->differs));
    }
    doc_close(doc);
}

static void put_row(struct doc *doc, const struct function_changes *changes, const struct function_change *f)
{
    const struct label change = as_label("%c%s", f->change_ns < 0 ? '-' : '+',
                                         as_duration(duration(fabs(f->change_ns)).integer).text);

    doc_row(doc);
    doc_put(doc, NULL, "Function",
            value_function(doc,
                           f->name ? must_format("%s", f->name) : must_format("(unnamed in %s)", f->module)));
    for (size_t run = 0; run < changes->run_count; run++)
        doc_put(doc, NULL, as_label("#%zu", run + 1).text, duration(f->mean_ns[run]));
    if (f->differs && !isnan(f->change_ns))
        doc_put(doc, NULL, "Change", shown_as(value_amount(f->change_ns), change.text));
}

void put_function_changes(struct doc *doc, const struct function_changes *changes)
{
    size_t wanted = 0, whole = 0;

    put_for_scripts(doc, changes);
    if (!changes->count || !doc_is(doc, FOR_PEOPLE))
        return;
    for (size_t i = 0; i < changes->count; i++)
        wanted += changes->items[i].differs || doc->detail == DETAIL_ALL;
    for (size_t run = 0; run < changes->run_count; run++)
        whole += changes->runs[run].is_whole;
    doc_section(doc, "functions", "Functions that changed");
    doc_add(doc, "useful time per rank");
    if (whole < 2)
        doc_say(doc, "Unknown: this takes two runs that finished and were sampled in full.");
    else if (!wanted)
        doc_say(doc, "None changed by more than sampling can tell from noise.");

    const size_t shown = doc_rows(doc, wanted, 0, USUAL_FUNCTIONS);
    doc_table(doc, "functions", FOR_PEOPLE);
    for (size_t i = 0, put = 0; put < shown; i++)
        if (changes->items[i].differs || doc->detail == DETAIL_ALL) {
            put_row(doc, changes, &changes->items[i]);
            put++;
        }
    doc_close(doc);
    doc_left_out(doc, wanted - shown, "function");
}
