/* The regions that the program marked. */
#include "analyzer/code/regions.h"

#include "base/utf8.h"
#include "report/sections/shared.h"

#include <string.h>

enum { BRIEF_REGIONS = 3, USUAL_REGIONS = 15, NAMED_IN_SENTENCE = 3 };
/* So that a row fits a terminal. */
enum { SHORT_NAME_BYTES = 36 };

static const char *const source_words[REGION_SOURCE_COUNT] = {
    "rankscope.h", "MPI_Pcontrol", "NVTX", "Kokkos", "Kokkos kernel", "Kokkos launch"
};

/* Columns that would say the same in every row are left out for people. */
struct variety {
    bool sources, selves, ranks, threads, launches, untimed, partial;
};

static const char *name_of(const struct region_total *region)
{
    return region->plain_name ? region->plain_name : region->name ? region->name->name : "other";
}

/* Long names tend to differ at their ends. */
static struct label short_name(const struct region_total *region)
{
    const char *name = name_of(region), *head = name, *tail = name + strlen(name);
    uint32_t code;

    if (tail - name <= SHORT_NAME_BYTES)
        return as_label("%s", name);
    while (head - name < SHORT_NAME_BYTES / 2 - 2)
        head += utf8_read(head, &code);
    for (tail -= SHORT_NAME_BYTES / 2 - 1; (*tail & 0xc0) == 0x80;)
        tail++;
    return as_label("%.*s...%s", (int)(head - name), name, tail);
}

static struct variety variety_of(const struct region_total *items, size_t count)
{
    struct variety variety = { 0 };

    for (const struct region_total *region = items; region < items + count && region->name; region++) {
        variety.sources |= region->name->source != items->name->source;
        variety.selves |= region->mean_self_ns != UNKNOWN && region->mean_self_ns != region->mean_ns;
        variety.ranks |= region->ranks && (region->ranks < region->peers || region->peers != items->peers);
        variety.threads |= region->threads > 1;
        variety.launches |= region->name->source == MARKED_BY_LAUNCH;
        variety.untimed |= !region->ranks;
        variety.partial |= region->is_partial;
    }
    return variety;
}

static void put_region(struct doc *doc, const struct run *run, const struct region_total *region,
                       const struct variety *variety)
{
    const bool all = doc->detail == DETAIL_ALL, wide = all || !doc_is(doc, IN_TEXT),
               timed = region->ranks > 0;
    const bool marked = region->name, judged = !isnan(region->load_balance);
    const struct label name = short_name(region);

    doc_row(doc);
    if (!doc_is(doc, IN_TEXT))
        doc_put(doc, "name", "Region", value_text(name_of(region)));
    doc_put(doc, "source", wide && variety->sources ? "Marked by" : NULL,
            shown_as(value_text(marked ? region_source_names[region->name->source] : NULL),
                     marked ? source_words[region->name->source] : NULL));
    doc_put(doc, "share", "Share", value_percent(region->share));
    doc_put(doc, "mean_s", "Per rank", value_duration(region->mean_ns));
    doc_put(doc, "self_s", variety->selves ? "Self" : NULL, value_duration(region->mean_self_ns));
    doc_put(doc, "mpi_s", NULL, value_duration(region->mean_mpi_ns));
    doc_put(doc, "mpi_share", "In MPI", value_percent(region->mpi_share));
    doc_put(doc, "load_balance", "Balance", value_ratio(region->load_balance));
    doc_put(doc, "busiest_rank", "Busiest", rank_at(run, region->busiest, judged));
    doc_put(doc, "saving_s", wide ? "Saving" : NULL, value_duration(region->saving_ns));
    doc_put(doc, "min_s", all ? "Least" : NULL, value_duration(region->min_ns));
    doc_put(doc, "max_s", all ? "Most" : NULL, value_duration(region->max_ns));
    doc_put(doc, "max_rank", NULL, rank_at(run, region->max_process, timed));
    doc_put(doc, "count", "Entries", value_amount(timed ? region->count : NAN));
    doc_put(doc, "rank_count", variety->ranks ? "Ranks" : NULL,
            value_integer(timed ? (int64_t)region->ranks : UNKNOWN));
    doc_put(doc, "threads", variety->threads ? "Threads" : NULL, value_integer(region->threads));
    doc_put(doc, "thread_s", all && variety->threads ? "All threads" : NULL,
            value_duration(region->mean_thread_ns));
    doc_put(doc, "unended", NULL, value_amount(region->unended));
    doc_put(doc, "unbegun", NULL, value_amount(region->unbegun));
    doc_put(doc, "partial", NULL, value_flag(region->is_partial));
    if (doc_is(doc, IN_TEXT)) /* last, as it can be far longer than the rest */
        doc_put(doc, NULL, "Region", value_text(wide ? name_of(region) : name.text));
}

static void say_in_brief(struct doc *doc, const struct region_totals *regions)
{
    size_t said = 0;

    for (; said < BRIEF_REGIONS && said < regions->count; said++) {
        const struct region_total *region = &regions->items[said];

        if (!region->ranks || !region->name)
            break;
        if (!said)
            doc_say(doc, "Regions, per rank:");
        doc_add(doc, "%s %s %s", said ? "," : "", short_name(region).text, as_duration(region->mean_ns).text);
        if (region->peers > 1 && !isnan(region->load_balance))
            doc_add(doc, " (load balance %s)", as_ratio(region->load_balance).text);
    }
    if (said)
        doc_add(doc, "%s.", said < regions->count ? "; `rankscope code` has the rest" : "");
}

/* `what` ends the sentence, and `unended` chooses the fault. */
static void say_unmatched(struct doc *doc, const struct region_totals *regions, bool unended,
                          const char *what)
{
    size_t found = 0;

    for (const struct region_total *region = regions->items; region < regions->items + regions->count;
         region++) {
        if (!(unended ? region->unended > 0 : region->unbegun > 0) || found++ >= NAMED_IN_SENTENCE)
            continue;
        if (found == 1)
            doc_say(doc, "%s: %s", what, short_name(region).text);
        else
            doc_add(doc, ", %s", short_name(region).text);
    }
    if (found > NAMED_IN_SENTENCE)
        doc_add(doc, " and %zu more", found - NAMED_IN_SENTENCE);
    if (found)
        doc_add(doc, ".");
}

static void explain(struct doc *doc, const struct region_totals *regions, const struct variety *variety)
{
    say_unmatched(doc, regions, true, "Still open at the end, and counted up to there");
    say_unmatched(doc, regions, false, "Ended on a thread that had not begun them, which was ignored");
    if (regions->seen_apart)
        doc_say(doc, "The ranks were last seen too far apart for the regions' balance to be judged.");
    doc_explain(doc, "Balance is a region's mean time outside MPI, over that of its busiest rank.");
    if (variety->selves)
        doc_add(doc, " Self time leaves out the regions inside it.");
    if (variety->threads)
        doc_add(doc, " A rank's time is that of the thread that spent most there.");
    if (variety->untimed)
        doc_add(doc, " A region without a time lay before MPI_Init or after MPI_Finalize.");
    if (!regions->items[regions->count - 1].name)
        doc_add(doc, " A rank lists up to %d regions, and sums the self time of the rest as \"other\".",
                RUN_MAX_REGIONS - 1);
    if (variety->partial)
        doc_add(doc,
                " A region that may be in some ranks' sums has no balance, and may be longer than shown.");
    if (variety->launches)
        doc_say(doc,
                "A Kokkos kernel that runs on a GPU counts only for as long as the host was in its launch.");
}

static void put_notes(struct doc *doc, const struct run *run)
{
    if (doc_list(doc, "region_notes", true)) {
        for (size_t i = 0; i < run->region_note_count; i++)
            doc_element(doc, value_text(run->region_notes[i].note));
        doc_close(doc);
    }
    for (size_t i = 0; i < run->region_note_count && doc->detail != DETAIL_BRIEF; i++)
        doc_say(doc, "%s", run->region_notes[i].note);
}

void regions_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct region_totals regions = regions_compute(run);
    const size_t shown = doc_rows(doc, regions.count, 0, USUAL_REGIONS);
    const struct variety variety = variety_of(regions.items, shown);

    if (doc->detail == DETAIL_BRIEF)
        say_in_brief(doc, &regions);
    else if (shown || run->region_note_count)
        doc_section(doc, "regions", "Regions");
    if (shown && shown < regions.count)
        doc_add(doc, "the longest %zu of %zu", shown, regions.count);
    if (doc_table(doc, "regions", shown ? EVERYWHERE : FOR_SCRIPTS)) {
        for (size_t i = 0; i < shown; i++)
            put_region(doc, run, &regions.items[i], &variety);
        if (shown && shown < regions.count && !regions.items[regions.count - 1].name)
            put_region(doc, run, &regions.items[regions.count - 1], &variety);
        if (doc_needs_header(doc))
            put_region(doc, run, &(struct region_total){ 0 }, &variety);
        doc_close(doc);
    }
    if (shown)
        explain(doc, &regions, &variety);
    put_notes(doc, run);
    regions_free(&regions);
}
