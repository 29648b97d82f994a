/* The sentences of hang.h. */
#include "analyzer/code/sites.h"
#include "analyzer/hangs/members.h"
#include "analyzer/hangs/stalls.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINKS_TOLD = 4 };

static struct label tag_words(const struct wait *wait)
{
    return wait->tag == UNKNOWN ? as_label("any tag") : as_label("tag %s", as_integer(wait->tag).text);
}

static struct label comm_words(const struct process *p, const struct wait *wait)
{
    for (size_t i = 0; wait->comm != 0 && i < p->membership_count; i++)
        if (p->memberships[i].comm == wait->comm)
            return as_label(" on a communicator of %s",
                            as_count((size_t)p->memberships[i].size, "rank").text);
    return as_label("%s", wait->comm == 0 && wait->kind == WAIT_COLLECTIVE ? " on MPI_COMM_WORLD" : "");
}

static const char *call_of(const struct process *p)
{
    return p->in_call ? p->in_call : "MPI";
}

static char *collective_words(const struct hang_link *link)
{
    const struct wait *wait = link->wait;
    const struct label name = collective_name(link->process, wait->comm, wait->number);
    const bool is_behind = *name.text && strncmp(call_of(link->process), name.text, strlen(name.text)) != 0;
    const struct label root = as_label(" with root %s", as_integer(wait->peer).text);
    char *reason =
        *link->instead.text           ? must_format("called %s in its place", link->instead.text)
        : link->other_root != UNKNOWN ? must_format("named root %s", as_integer(link->other_root).text)
        : manner_of(link->next) == STALL_FINALIZED ? must_format("reached MPI_Finalize without calling it")
                                                   : must_format("has not called it");
    char *text = must_format(
        "in %s%s%s%s%s for %s, which %s", call_of(link->process), is_behind ? " on an " : "",
        is_behind ? name.text : "", link->other_root == UNKNOWN ? "" : root.text,
        strstr(name.text, "_File_") || strstr(name.text, "_Win_") ? "" : comm_words(link->process, wait).text,
        as_process(link->next).text, reason);

    free(reason);
    return text;
}

/* "in MPI_Recv for a message from rank 1 with tag 7" */
static char *link_words(const struct hang_link *link)
{
    const struct wait *wait = link->wait;
    const char *call = call_of(link->process);
    const struct label comm = comm_words(link->process, wait), next = as_process(link->next);
    const bool finalized = manner_of(link->next) == STALL_FINALIZED;
    const struct label fate = as_label(", but %s has reached MPI_Finalize",
                                       wait->kind == WAIT_RECEIVE_ANY ? "every other rank" : next.text);

    if (wait->kind == WAIT_COLLECTIVE)
        return collective_words(link);
    if (wait->kind == WAIT_SEND)
        return must_format("in %s for %s to receive a message with %s%s%s", call, next.text,
                           tag_words(wait).text, comm.text, finalized ? fate.text : "");
    return must_format("in %s for a message from %s with %s%s%s", call,
                       wait->kind == WAIT_RECEIVE_ANY ? "any rank" : next.text, tag_words(wait).text,
                       comm.text, finalized ? fate.text : "");
}

static char *append(char *text, char *more)
{
    char *whole = must_format("%s%s%s", text, *text ? " " : "", more);

    free(text);
    free(more);
    return whole;
}

const struct call_site *hang_site(const struct process *p, const struct run *run, const struct sites *sites)
{
    const size_t index = (size_t)(p - run->processes);
    const struct call_site *found = NULL;

    if (!sites || !sites->count || !p->in_call)
        return NULL;
    for (size_t i = sites->first_use[index]; i < sites->first_use[index + 1]; i++) {
        const struct site_use *use = &sites->uses[i];

        /* The call's time counts at its site, and so do the calls there that did not complete. */
        if (use->site == OTHER_SITE || strcmp(sites->items[use->site].call, p->in_call) != 0
            || use->time_ns < p->in_call_ns / 2 || (double)use->count <= use->completed)
            continue;
        if (found)
            return NULL;
        found = &sites->items[use->site];
    }
    return found && site_function(found) ? found : NULL;
}

/* ", in solve (app.c:17)," */
static char *place_words(const struct call_site *site)
{
    const struct code_frame *frame = site ? &site->frames[site->origin] : NULL;

    if (frame && frame->file && frame->line != UNKNOWN)
        return must_format(", in %s (%s:%s),", frame->function, basename(frame->file),
                           as_integer(frame->line).text);
    return frame ? must_format(", in %s,", frame->function) : must_format("%s", "");
}

char *hang_link_sentence(const struct hang_link *link, const struct run *run, const struct sites *sites)
{
    char *words = link_words(link), *place = place_words(hang_site(link->process, run, sites));
    char *sentence = must_format("%s%s %s %s.", as_process(link->process).text, place,
                                 manner_of(link->process) == STALL_POLLING ? "polls" : "waits", words);

    sentence[0] = (char)toupper((unsigned char)sentence[0]);
    free(place);
    free(words);
    return sentence;
}

char *hang_links_text(const struct hang *hang, const struct run *run, const struct sites *sites)
{
    const size_t count = hang->link_count;
    char *text = must_format("%s", "");

    for (size_t i = 0; i < count && i < (count > LINKS_TOLD ? LINKS_TOLD - 2 : LINKS_TOLD); i++)
        text = append(text, hang_link_sentence(&hang->links[i], run, sites));
    if (count <= LINKS_TOLD)
        return text;
    text = append(text, must_format("The cycle goes on through %s.",
                                    as_count(count - LINKS_TOLD + 1, "more rank").text));
    return append(text, hang_link_sentence(&hang->links[count - 1], run, sites));
}

static int compare_indexes(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return (a > b) - (a < b);
}

static char *cycle_ranks(const struct hang *hang, const struct run *run)
{
    size_t *processes = must_calloc(hang->link_count, sizeof *processes);

    for (size_t i = 0; i < hang->link_count; i++)
        processes[i] = (size_t)(hang->links[i].process - run->processes);
    qsort(processes, hang->link_count, sizeof *processes, compare_indexes);
    char *list = hang->link_count == 2
                     ? must_format("%s and %s", as_integer(run->processes[processes[0]].rank).text,
                                   as_integer(run->processes[processes[1]].rank).text)
                     : ranklist_of_processes(run, processes, hang->link_count, RANKLIST_SHORT);

    free(processes);
    return list;
}

/* ", in MPI_Recv with tag 7", or as much of that as the links have in common. */
static char *common_words(const struct hang *hang)
{
    const struct hang_link *first = hang->links;
    bool same_call = true, same_tag = first->wait->tag != UNKNOWN;

    for (const struct hang_link *link = first; link < first + hang->link_count; link++) {
        same_call &= strcmp(call_of(link->process), call_of(first->process)) == 0;
        same_tag &= link->wait->tag == first->wait->tag;
    }
    if (!same_call)
        return hang->link_count == 2
                   ? must_format(", in %s and %s", call_of(first->process), call_of(first->next))
                   : must_format("%s", "");
    return must_format(", in %s%s%s", call_of(first->process), same_tag ? " with " : "",
                       same_tag ? tag_words(first->wait).text : "");
}

/* "ranks 0 and 1 wait for each other, in MPI_Recv with tag 7" */
static char *deadlock_clause(const struct hang *hang, const struct run *run)
{
    const struct hang_link *first = hang->links;

    if (!hang->is_cycle || hang->link_count == 1) {
        char *words = link_words(first),
             *text = must_format("%s waits %s", as_process(first->process).text, words);

        free(words);
        return text;
    }
    char *ranks = cycle_ranks(hang, run), *common = common_words(hang);
    char *text = must_format("ranks %s wait for each other%s%s", ranks,
                             hang->link_count > 2 ? " in a cycle" : "", common);

    free(common);
    free(ranks);
    return text;
}

char *hang_headline(const struct hang *hang, const struct run *run)
{
    if (hang->kind == HANG_NO_PROGRESS)
        return must_format("No progress: every rank is waiting, and no message has completed for %s.",
                           as_duration(hang->for_ns).text);
    char *clause = deadlock_clause(hang, run);
    char *text = hang->kind == HANG_DEADLOCK
                     ? must_format("Deadlock: %s.", clause)
                     : must_format("Only another thread can end this wait: %s.", clause);

    free(clause);
    return text;
}
