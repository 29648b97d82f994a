/* The scaling study, and what cost each run its speed-up. */
#include "report/sections/compare/parts.h"

#define SMALLEST_SHARE_OF_LOSS 0.01

static void put_scaling_parts(struct doc *doc, const struct scaling_point *point)
{
    doc_put(doc, "lost_speedup", NULL, value_ratio(point->lost_speedup));
    doc_put(doc, "grew_most", NULL,
            value_text(point->grew_most == PART_COUNT ? NULL : time_part_keys[point->grew_most]));
    if (!doc_is(doc, IN_JSON))
        return;
    doc_table(doc, "parts", IN_JSON);
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        const struct scaling_part *own = &point->parts[part];

        doc_row(doc);
        doc_put(doc, "name", NULL, value_text(time_part_keys[part]));
        doc_put(doc, "core_hours", NULL, value_amount(own->core_hours));
        doc_put(doc, "added_core_hours", NULL, value_amount(own->added_core_hours));
        doc_put(doc, "share_of_loss", NULL, value_percent(own->share_of_loss));
        doc_put(doc, "lost_speedup", NULL, value_ratio(own->share_of_loss * point->lost_speedup));
    }
    doc_close(doc);
}

static bool explains_a_loss(const struct comparison *c, enum time_part part)
{
    for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++)
        if (fabs(p->parts[part].share_of_loss) >= SMALLEST_SHARE_OF_LOSS)
            return true;
    return false;
}

static void put_losses(struct doc *doc, const struct comparison *c)
{
    if (!c->scaling_loss || !doc_table(doc, "losses", FOR_PEOPLE))
        return;
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        if (!explains_a_loss(c, part))
            continue;
        doc_row(doc);
        doc_put(doc, NULL, "Speed-up lost to", value_text(time_part_words[part]));
        for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++) {
            const double share = p->parts[part].share_of_loss;
            const struct label words = as_label("%.2f (%.0f%%)", share * p->lost_speedup, 100 * share);

            doc_put(doc, NULL, number_of(p->run).text,
                    shown_as(value_ratio(share), isnan(share) ? NULL : words.text));
        }
    }
    doc_close(doc);
    doc_explain(doc, "A part costs speed-up when its core time grows. Computing grows if every rank repeats "
                     "some work, or if ranks slow each other down, as over memory.");
}

void put_scaling(struct doc *doc, const struct comparison *c)
{
    if (!c->scaling) {
        doc_list(doc, "scaling", false);
        return;
    }
    if (!has_study(c) && doc_is(doc, FOR_PEOPLE))
        return;
    doc_section(doc, "scaling", "Scaling");
    doc_table(doc, "scaling", EVERYWHERE);
    for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++) {
        struct label hours = as_label(p->core_hours < 100 ? "%#.3g" : "%.0f", p->core_hours);

        doc_row(doc);
        doc_put(doc, "run", "Run", shown_as(value_count(p->run), number_of(p->run).text));
        doc_put(doc, "nodes", "Nodes", value_integer(p->nodes));
        doc_put(doc, "ranks", "Ranks", value_integer(p->ranks));
        doc_put(doc, "cores", "Cores", value_integer(p->cores));
        doc_put(doc, "elapsed_s", "Elapsed", elapsed(p->elapsed_s));
        doc_put(doc, "speedup", as_label("Speed-up over %s", number_of(c->smallest).text).text,
                value_ratio(p->speedup));
        doc_put(doc, "step_speedup", c->timed_sizes > 2 ? "Over the size before" : NULL,
                value_ratio(p->step_speedup));
        doc_put(doc, "efficiency", "Efficiency", value_ratio(p->efficiency));
        doc_put(doc, "core_hours", "Core-hours",
                shown_as(value_amount(p->core_hours), isnan(p->core_hours) ? NULL : hours.text));
        put_scaling_parts(doc, p);
    }
    doc_close(doc);
    doc_explain(doc,
                "%s is the smallest finished run. The figures hold for the same total work. A core is a rank "
                "or OpenMP thread.",
                number_of(c->smallest).text);
    put_losses(doc, c);
    doc_chart(doc, "scaling");
}
