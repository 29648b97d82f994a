/* What the ranks were doing when last seen, and whether memory was running out. */
#include "analyzer/verdict.h"
#include "report/sections/shared.h"

#include <string.h>

#define BRIEF_GROUPS 8
#define BRIEF_SILENT_NODES 3

static char *ranks_of(const struct run *run, const struct status_group *group, size_t limit)
{
    return ranklist_of_processes(run, group->processes, group->process_count, limit);
}

static void add_ranks(struct doc *doc, const struct run *run, const struct status_group *group, size_t limit)
{
    char *ranks = ranks_of(run, group, limit);

    if (*ranks)
        doc_add(doc, "%s %s", group->process_count == 1 ? "rank" : "ranks", ranks);
    else
        doc_add(doc, "%s", as_count(group->process_count, "process").text);
    free(ranks);
}

static void say_group(struct doc *doc, const struct run *run, const struct status_group *group)
{
    struct label shortest = as_duration(group->shortest_ns), longest = as_duration(group->longest_ns);
    char *activity = activity_words(group);

    doc_say(doc, "%s", "");
    add_ranks(doc, run, group, list_limit(doc));
    doc_add(doc, "%s %s", group->gone ? " gone, last seen" : "", activity);
    if (strcmp(shortest.text, longest.text) != 0)
        doc_add(doc, " for %s to %s", shortest.text, longest.text);
    else if (group->longest_ns != UNKNOWN)
        doc_add(doc, " for %s", longest.text);
    free(activity);
}

static void say_groups(struct doc *doc, const struct run *run, const struct status *status)
{
    size_t left_out = 0;

    for (size_t i = 0; i < status->group_count; i++) {
        if (doc->detail == DETAIL_ALL || i < BRIEF_GROUPS || &status->groups[i] == status->odd)
            say_group(doc, run, &status->groups[i]);
        else
            left_out += status->groups[i].process_count;
    }
    doc_left_out(doc, left_out, "rank");
}

static void put_groups(struct doc *doc, const struct run *run, const struct status *status)
{
    if (!doc_table(doc, "groups", IN_JSON))
        return;
    for (const struct status_group *g = status->groups; g < status->groups + status->group_count; g++) {
        doc_row(doc);
        doc_put(doc, "rank_list", NULL, value_taken(ranks_of(run, g, RANKLIST_WHOLE)));
        doc_put(doc, "count", NULL, value_count(g->process_count));
        doc_put(doc, "activity", NULL, value_text(activity_names[g->activity]));
        doc_put(doc, "gone", NULL, value_flag(g->gone));
        doc_put(doc, "in_call", NULL, value_text(g->call));
        doc_put(doc, "in_call_peer", NULL, value_rank(g->peer_is_world ? g->peer : UNKNOWN));
        doc_put(doc, "shortest_s", NULL, value_duration(g->shortest_ns));
        doc_put(doc, "longest_s", NULL, value_duration(g->longest_ns));
        doc_put(doc, "odd", NULL, value_flag(g == status->odd));
    }
    doc_close(doc);
}

static void put_missing(struct doc *doc, const struct run *run, const struct status *status)
{
    char *ranks = status->missing_ranks > 0 ? ranklist_of_missing(run, list_limit(doc)) : NULL;

    if (ranks)
        doc_say(doc, "%s %s left no record%s", status->missing_ranks == 1 ? "rank" : "ranks", ranks,
                run->state == RUN_RUNNING ? " yet" : "");
    doc_put(doc, "missing_ranks", NULL, value_integer(status->missing_ranks));
    doc_put(doc, "missing_rank_list", NULL, value_taken(ranks));
}

static void say_odd(struct doc *doc, const struct run *run, const struct status_group *odd)
{
    const struct process *first = &run->processes[odd->processes[0]];

    doc_warn(doc, "Odd %s out: ", odd->process_count == 1 ? "one" : "ones");
    add_ranks(doc, run, odd, RANKLIST_SHORT);
    if (odd->process_count > 1)
        doc_add(doc, "; %s is", as_process(first).text);
    else
        doc_add(doc, ",");
    doc_add(doc, " pid %s on %s", as_integer(first->pid).text, run->nodes[first->node].host);
}

static void say_stopped(struct doc *doc, const struct run *run)
{
    size_t *processes = must_calloc(run->process_count, sizeof *processes), count = 0;

    for (size_t i = 0; i < run->process_count; i++)
        if (process_is_stopped(&run->processes[i]))
            processes[count++] = i;
    char *ranks = ranklist_of_processes(run, processes, count, list_limit(doc));

    if (count)
        doc_warn(doc, "A signal or a debugger %s stopped %s %s.", run->state == RUN_RUNNING ? "has" : "had",
                 count == 1 ? "rank" : "ranks", ranks);
    free(ranks);
    free(processes);
}

/* `link` is NULL for a rank that has none. */
static void put_link(struct doc *doc, const struct hang_link *link)
{
    const struct wait *wait = link ? link->wait : &blank_wait;

    doc_put(doc, "waits_for", NULL, value_rank(link ? link->next->rank : UNKNOWN));
    doc_put(doc, "operation", NULL, value_text(link ? wait_kind_names[wait->kind] : NULL));
    doc_put(doc, "tag", NULL, value_integer(wait->tag));
}

static void put_hang(struct doc *doc, const struct run *run, const struct hang *hang)
{
    if (!doc_object(doc, "hang", hang_is_certain(hang)))
        return;
    doc_put(doc, "kind", NULL, value_text(hang_kind_names[hang->kind]));
    doc_put(doc, "for_s", NULL, value_duration(hang->for_ns));
    doc_put(doc, "rank_list", NULL,
            value_taken(ranklist_of_processes(run, hang->processes, hang->process_count, RANKLIST_WHOLE)));
    doc_put(doc, "is_cycle", NULL, value_flag(hang->is_cycle));
    if (doc_table(doc, "links", IN_JSON)) {
        for (const struct hang_link *link = hang->links; link < hang->links + hang->link_count; link++) {
            doc_row(doc);
            doc_put(doc, "rank", NULL, value_rank(link->process->rank));
            doc_put(doc, "in_call", NULL, value_text(link->process->in_call));
            put_link(doc, link);
        }
        doc_close(doc);
    }
    doc_close(doc);
}

/* A report has said it already, in the verdict and the finding. */
static void say_hang(struct doc *doc, const struct analysis *analysis)
{
    const struct hang *hang = analysis->status->hang;
    const bool in_full = doc->detail == DETAIL_ALL;

    if (!hang || (analysis->verdict && hang_is_certain(hang) && !doc_is(doc, IN_PAGE) && !in_full))
        return;
    char *headline = hang_headline(hang, analysis->run);
    const size_t links = hang->link_count;
    const size_t shown = doc_rows(doc, links, BRIEF_GROUPS, BRIEF_GROUPS);

    doc_warn(doc, "%s", headline);
    for (size_t i = 0; i < shown; i++) {
        char *sentence = hang_link_sentence(&hang->links[i], analysis->run, analysis->sites);

        doc_say(doc, "%s", sentence);
        free(sentence);
    }
    doc_left_out(doc, links - shown, "rank");
    free(headline);
}

static void put_freshness(struct doc *doc, const struct run *run, const struct status *status)
{
    struct label newest = as_duration(status->newest_age_ns), oldest = as_duration(status->oldest_age_ns);
    size_t silent = 0, most = doc->detail == DETAIL_ALL ? SIZE_MAX : BRIEF_SILENT_NODES;
    const char *then = doc_is(doc, IN_PAGE) ? ", when this page was made" : "";

    doc_put(doc, "newest_age_s", NULL, value_duration(status->newest_age_ns));
    doc_put(doc, "oldest_age_s", NULL, value_duration(status->oldest_age_ns));
    if (status->newest_age_ns == UNKNOWN)
        return;
    if (run->state != RUN_RUNNING || *then)
        doc_say(doc, "Last written %s ago%s.", newest.text, then);
    else if (strcmp(newest.text, oldest.text) == 0)
        doc_say(doc, "This data is %s old.", newest.text);
    else
        doc_say(doc, "This data is %s to %s old, depending on the node.", newest.text, oldest.text);
    for (size_t i = 0; i < run->node_count; i++)
        if (status->nodes[i].silent && ++silent <= most)
            doc_say(doc, "%s fell silent %s before the latest write of any node.", run->nodes[i].host,
                    as_duration(status->nodes[i].age_ns - status->newest_age_ns).text);
    if (silent > most)
        doc_say(doc, "So did %s.", as_count(silent - most, "other node").text);
}

static void put_memory(struct doc *doc, const struct run *run, const struct status *status)
{
    const struct node_status *node = &status->nodes[status->tightest_node];
    const char *host = run->nodes[status->tightest_node].host;

    if (!doc_object(doc, "memory", node->memory_bytes != UNKNOWN))
        return;
    doc_put(doc, "host", NULL, value_text(host));
    doc_put(doc, "used_bytes", NULL, value_bytes(node->memory_bytes));
    doc_put(doc, "limit_bytes", NULL, value_bytes(node->limit_bytes));
    doc_put(doc, "growth_bytes_per_s", NULL, value_byte_sum(node->growth_bytes_per_s));
    doc_put(doc, "climbing", NULL, value_flag(node->climbing));
    doc_put(doc, "full_in_s", NULL, value_duration(node->full_in_ns));
    doc_close(doc);

    doc_say(doc, "Memory on %s%s: %s", host, run->node_count > 1 ? ", the tightest node" : "",
            as_bytes((double)node->memory_bytes).text);
    if (node->limit_bytes != UNKNOWN)
        doc_add(doc, " of %s", as_bytes((double)node->limit_bytes).text);
    if (node->climbing)
        doc_add(doc, ", climbing by %s/s.", as_bytes(node->growth_bytes_per_s).text);
    else
        doc_add(doc, "%s.", isnan(node->growth_bytes_per_s) ? "" : ", not climbing");
    if (node->full_in_ns > 0)
        doc_say(doc, "At that rate it %s the limit in %s.",
                run->state == RUN_RUNNING ? "reaches" : "would have reached",
                as_duration(node->full_in_ns).text);
}

static void put_each_rank(struct doc *doc, const struct run *run, const struct status *status)
{
    const struct hang *hang = hang_is_certain(status->hang) ? status->hang : NULL;

    if (!doc_table(doc, "status", IN_CSV))
        return;
    const struct hang_link **links = must_calloc(run->process_count, sizeof(const struct hang_link *));
    size_t stuck = 0;

    for (size_t i = 0; hang && i < hang->link_count; i++)
        links[hang->links[i].process - run->processes] = &hang->links[i];
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        const bool is_stuck =
            hang && stuck < hang->process_count && p == &run->processes[hang->processes[stuck]];

        stuck += is_stuck;
        doc_row(doc);
        put_process(doc, run, p);
        put_activity(doc, run, p);
        doc_put(doc, "elapsed_s", NULL, value_duration(process_window_ns(p)));
        doc_put(doc, "age_s", NULL, value_duration(status->nodes[p->node].age_ns));
        doc_put(doc, "hang", NULL, value_text(is_stuck ? hang_kind_names[hang->kind] : NULL));
        put_link(doc, links[p - run->processes]);
    }
    doc_close(doc);
    free(links);
}

void status_section(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct status *status = analysis->status;

    /* That a finished run's ranks have finished is told only to those who ask. */
    if (run->state == RUN_FINISHED && (doc->detail == DETAIL_BRIEF || doc_is(doc, IN_PAGE)))
        return;
    doc_section(doc, "status", "Status");
    if (doc_is(doc, FOR_PEOPLE)) {
        say_groups(doc, run, status);
        say_stopped(doc, run);
        say_hang(doc, analysis);
    }
    put_groups(doc, run, status);
    put_hang(doc, run, status->hang);
    put_missing(doc, run, status);
    if (status->odd && !hang_is_certain(status->hang))
        say_odd(doc, run, status->odd);
    put_freshness(doc, run, status);
    put_memory(doc, run, status);
    put_each_rank(doc, run, status);
}
