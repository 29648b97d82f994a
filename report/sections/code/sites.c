/* MPI time by call site, and how much of it was waiting. */
#include "analyzer/code/sites.h"
#include "report/sections/shared.h"

#include <string.h>

#define USUAL_SITES 15
#define SHOWN_CALLERS 3
#define ROOM_FOR_CALLERS 30 /* on a terminal, none is added to a longer text */
#define WORTH_A_LINE 0.02   /* of the run, in MPI */

/* Frees `text`, which may be NULL. */
static char *joined(char *text, const char *between, const char *more)
{
    char *longer = must_format("%s%s%s", text ? text : "", text ? between : "", more);

    free(text);
    return longer;
}

static char *with_name(char *text, const char *between, const struct code_frame *frame)
{
    if (frame->function)
        return joined(text, between, frame->function);
    text = joined(text, between, frame->module);
    return frame->address == UNKNOWN ? text
                                     : joined(text, "+", as_label("%#llx", (long long)frame->address).text);
}

/* On a terminal, "ns::Grid<double>::exchange" is "Grid::exchange". */
static char *with_short_name(const struct doc *doc, char *text, const char *between,
                             const struct code_frame *frame)
{
    if (!frame->function || !doc_is(doc, IN_TEXT) || doc->detail == DETAIL_ALL
        || strstr(frame->function, "operator"))
        return with_name(text, between, frame);

    char *name = must_format("%s", frame->function), *end = name, *parts[2] = { name, name };
    int depth = 0;
    for (const char *at = frame->function; *at; at++) {
        depth += *at == '<';
        if (!depth)
            *end++ = *at;
        if (!depth && at > frame->function && at[-1] == ':' && *at == ':') {
            parts[0] = parts[1];
            parts[1] = end;
        }
        depth -= depth && *at == '>';
    }
    *end = '\0';
    text = joined(text, between, parts[0]);
    free(name);
    return text;
}

/* Such as "step (app.c:30) < solve < main". */
static char *origin_words(const struct doc *doc, const struct call_site *site, size_t callers)
{
    if (!site->frame_count)
        return must_format("%s", site->is_scripted ? "the script" : "an unknown place");

    const struct code_frame *origin = &site->frames[site->origin];
    char *text = with_short_name(doc, NULL, "", origin);
    if (origin->file && origin->line != UNKNOWN)
        text = joined(joined(text, " (", basename(origin->file)), ":",
                      as_label("%lld)", (long long)origin->line).text);
    for (const struct code_frame *frame = origin + 1; frame < site->frames + site->frame_count && callers;
         frame++) {
        if (doc_is(doc, IN_TEXT) && doc->detail != DETAIL_ALL && strlen(text) > ROOM_FOR_CALLERS)
            break;
        if (frame->function || !origin->function) {
            text = with_short_name(doc, text, " < ", frame);
            callers--;
        }
    }
    return text;
}

/* Adds what the origin called, unless that is MPI itself or has no name. */
static char *with_way(const struct doc *doc, char *text, const struct call_site *site)
{
    if (site->origin && site->frames[site->origin - 1].function)
        return with_short_name(doc, text, ", via ", &site->frames[site->origin - 1]);
    return site->library ? joined(text, ", via ", site->entry ? site->entry : site->library) : text;
}

static char *path_words(const struct call_site *site)
{
    char *text = NULL;

    for (size_t i = site->frame_count; i--;)
        text = with_name(text, " > ", &site->frames[i]);
    return text;
}

static struct value late_ranks(const struct doc *doc, const struct run *run, struct lateness late)
{
    return value_taken(ranklist_of_processes(run, late.processes, late.count, list_limit(doc)));
}

static void put_place(struct doc *doc, const struct call_site *site)
{
    const struct code_frame unknown = { .line = UNKNOWN },
                            *frame = site->frame_count ? site->frames : &unknown;

    doc_put(doc, "function", NULL, value_text(frame->function));
    doc_put(doc, "file", NULL, value_text(frame->file));
    doc_put(doc, "line", NULL, value_integer(frame->line));
    doc_put(doc, "module", NULL, value_text(frame->module));
    if (doc_list(doc, "callers", true)) {
        for (size_t i = 1; i < site->frame_count; i++)
            doc_element(doc, value_text(site->frames[i].function));
        doc_close(doc);
    }
    doc_put(doc, "origin", NULL, value_text(site_function(site)));
    doc_put(doc, "path", NULL, value_taken(path_words(site)));
    doc_put(doc, "library", NULL, value_text(site->library));
    doc_put(doc, "library_function", NULL, value_text(site->entry));
}

static void put_site(struct doc *doc, const struct run *run, const struct call_site *site)
{
    const struct lateness late = site_lateness(run, site);
    const struct label rough = as_label("%s?", as_duration(site->wait_ns).text);
    const bool wide = !doc_is(doc, IN_TEXT);

    doc_row(doc);
    doc_put(doc, "call", "Call", value_text(site->call));
    if (doc_is(doc, FOR_SCRIPTS))
        put_place(doc, site);
    doc_put(doc, "count", wide ? "Calls" : NULL, value_amount(site->count));
    doc_put(doc, "mean_s", "Per rank", value_duration(site->mean_ns));
    doc_put(doc, "max_s", wide ? "Most" : NULL, value_duration(site->max_ns));
    doc_put(doc, "max_rank", wide ? "Most on" : NULL, rank_at(run, site->max_process, site->use_count));
    doc_put(doc, "wait_s", "Waiting",
            shown_as(value_duration(site->wait_ns), site->is_rough ? rough.text : NULL));
    doc_put(doc, "wait_uncertain", NULL, value_flag(site->is_rough));
    doc_put(doc, "late_ranks", "Late ranks",
            shown_as(late_ranks(doc, run, late), late.in_turn ? "in turn" : NULL));
    doc_put(doc, "late_in_turn", NULL, value_flag(late.in_turn));
    doc_put(doc, "useful_before_s", "Work before", value_duration(site->before_ns));
    if (doc_is(doc, FOR_PEOPLE))
        doc_put(doc, NULL, "Called from",
                value_taken(with_way(doc, origin_words(doc, site, SHOWN_CALLERS), site)));
    free(late.processes);
}

static void say_doubts(struct doc *doc, const struct sites *sites, size_t shown)
{
    bool rough = false, scripted = false, unnamed = false;

    for (const struct call_site *site = sites->items; site < sites->items + shown; site++) {
        rough |= site->is_rough;
        scripted |= site->is_scripted;
        unnamed |= site->frame_count && !site_function(site);
    }
    if (rough)
        doc_say(doc, "A wait with a question mark may be longer: those calls were never quick, and no other "
                     "rank's work explains that.");
    if (scripted)
        doc_say(doc, "A script's own functions and lines cannot be seen. Mark its parts as regions.");
    if (unnamed)
        doc_say(
            doc,
            "Code without symbols is given by its module and offset. Build with -g, and do not strip it.");
}

static void put_other(struct doc *doc, const struct sites *sites)
{
    doc_row(doc);
    doc_put(doc, NULL, "Call", value_text("other"));
    doc_put(doc, NULL, doc_is(doc, IN_TEXT) ? NULL : "Calls", value_amount(sites->other_count));
    doc_put(doc, NULL, "Per rank", value_duration(sites->other_ns));
    doc_put(doc, NULL, "Waiting", value_duration(sites->other_wait_ns));
    doc_put(doc, NULL, "Called from", value_text("paths that were too many to list"));
}

static void say_split(struct doc *doc, const struct analysis *analysis)
{
    const struct sites *sites = analysis->sites;

    if (isnan(sites->transfer_efficiency))
        return;
    doc_put(doc, NULL, "Serialization efficiency", value_ratio(sites->serialization_efficiency));
    doc_add(doc, "the mean rank waited for others for %s", as_duration(sites->wait_ns).text);
    doc_put(doc, NULL, "Transfer efficiency", value_ratio(sites->transfer_efficiency));
    doc_add(doc, "and its transfers took %s", as_duration(sites->transfer_ns).text);
    if (sites->is_rough)
        doc_say(doc, "This split is uncertain: %s.",
                sites->lacked_cpus
                    ? "ranks were at times without a CPU, which makes a transfer look like waiting"
                    : "much of the time that counts as transfer may be waiting");
}

void sites_section(struct doc *doc, const struct analysis *analysis)
{
    const struct sites *sites = analysis->sites;
    const size_t shown = doc_rows(doc, sites->count, 0, USUAL_SITES);

    if (!shown && !doc_for(doc, FOR_SCRIPTS))
        return;
    doc_section(doc, "sites", "MPI call sites");
    if (shown < sites->count)
        doc_add(doc, "the costliest %zu of %zu", shown, sites->count);
    say_split(doc, analysis);
    if (doc_table(doc, "sites", EVERYWHERE)) {
        if (doc_is(doc, IN_PAGE)) /* a phone shows only the first few columns */
            doc_columns(doc, (const char *[]){ "Call", "Per rank", "Called from", "Waiting", NULL });
        for (size_t i = 0; i < shown; i++)
            put_site(doc, analysis->run, &sites->items[i]);
        if (sites->other_count > 0 && doc_is(doc, FOR_PEOPLE))
            put_other(doc, sites);
        if (doc_needs_header(doc))
            put_site(doc, analysis->run, &(struct call_site){ 0 });
        doc_close(doc);
    }
    doc_put(doc, "other_sites_s", NULL, value_duration(sites->count ? sites->other_ns : UNKNOWN));
    say_doubts(doc, sites, shown);
    doc_explain(
        doc, "Waiting is an estimate: the time beyond what the quickest such calls took. Work before is the "
             "useful time since the previous MPI call. Both are means over all ranks.");
}

static void say_longest_wait(struct doc *doc, const struct analysis *analysis)
{
    const struct sites *sites = analysis->sites;
    const struct call_site *longest = sites->items;
    const bool waits = sites->wait_ns > sites->transfer_ns;

    for (const struct call_site *site = sites->items; waits && site < sites->items + sites->count; site++)
        longest = site->wait_ns > longest->wait_ns ? site : longest;

    const struct lateness late = site_lateness(analysis->run, longest);
    char *origin = origin_words(doc, longest, 0);
    doc_add(doc, "%s %s from %s", waits ? ", longest in" : ". The costliest site is", longest->call, origin);
    if (waits && late.count) {
        char *ranks = ranklist_of_processes(analysis->run, late.processes, late.count, RANKLIST_SHORT);

        doc_add(doc, ", for rank%s %s", late.count > 1 ? "s" : "", ranks);
        free(ranks);
    }
    doc_add(doc, ".");
    free(origin);
    free(late.processes);
}

/* The split of communication efficiency for scripts, and all that the brief report says of sites. */
void waiting_section(struct doc *doc, const struct analysis *analysis)
{
    const struct sites *sites = analysis->sites;
    const struct balance *balance = analysis->balance;
    const double all_ns = (double)sites->wait_ns + (double)sites->transfer_ns;

    doc_put(doc, "serialization_efficiency", NULL, value_ratio(sites->serialization_efficiency));
    doc_put(doc, "transfer_efficiency", NULL, value_ratio(sites->transfer_efficiency));
    doc_put(doc, "mean_wait_s", NULL, value_duration(sites->wait_ns));
    doc_put(doc, "mean_transfer_s", NULL, value_duration(sites->transfer_ns));
    doc_put(doc, "wait_uncertain", NULL,
            isnan(sites->transfer_efficiency) ? value_text(NULL) : value_flag(sites->is_rough));
    if (doc->detail != DETAIL_BRIEF || !sites->count || isnan(sites->transfer_efficiency)
        || balance->too_short || all_ns < WORTH_A_LINE * (double)balance->elapsed_ns)
        return;
    doc_say(doc, "%s of MPI time is waiting%s", as_percent((double)sites->wait_ns / all_ns).text,
            sites->is_rough ? " (uncertain)" : "");
    say_longest_wait(doc, analysis);
}
