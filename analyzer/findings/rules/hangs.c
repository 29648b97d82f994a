/* Jobs that hang. */
#include "analyzer/code/sites.h"
#include "analyzer/findings/rule_context.h"
#include "analyzer/hangs/stalls.h"
#include "analyzer/ranklist.h"
#include "base/memory.h"

static struct finding *add_hang(struct rule_context *context, const struct hang *hang)
{
    struct finding *finding = finding_add(context, NAN);
    const char *links = keep(context, hang_links_text(hang, context->run, context->sites));
    const struct call_site *site =
        hang->link_count ? hang_site(hang->links->process, context->run, context->sites) : NULL;

    finding->severity = SEVERITY_CRITICAL;
    finding->headline = hang_headline(hang, context->run);
    finding->where = site ? must_format("%s", site_function(site)) : NULL;
    if (*links)
        finding_say(finding, "%s", links);
    return finding;
}

static size_t count_links(const struct hang *hang, enum wait_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < hang->link_count; i++)
        count += hang->links[i].wait->kind == kind;
    return count;
}

static const struct hang_link *link_with_stray_message(const struct hang *hang)
{
    for (size_t i = 0; i < hang->link_count; i++)
        if (hang->links[i].was_sent_to)
            return &hang->links[i];
    return NULL;
}

static void advise_on_links(struct finding *finding, const struct hang *hang)
{
    const struct hang_link *stray = link_with_stray_message(hang);
    const size_t sends = count_links(hang, WAIT_SEND);

    if (stray)
        finding_advise(
            finding,
            "Compare tags and communicators first: %s may have sent %s a message that does not match.",
            as_process(stray->next).text, as_process(stray->process).text);
    else if (count_links(hang, WAIT_COLLECTIVE))
        finding_advise(
            finding, "Have every rank of the communicator make the same collective calls, in the same order "
                     "and with the same root. Look for a branch or a loop count that depends on the rank.");
    else if (!hang->is_cycle)
        finding_advise(
            finding, "Find why %s never %s: look for an early return or a loop that ends too soon.",
            hang->links->wait->kind == WAIT_RECEIVE_ANY ? "the sender" : as_process(hang->links->next).text,
            sends ? "received the message" : "sent the message");
    else if (sends == hang->link_count)
        finding_advise(finding,
                       "Post the receives first with MPI_Irecv, or use MPI_Sendrecv. A send may wait for its "
                       "receive, and a large one does.");
    else if (sends)
        finding_advise(finding, "Compare the peers, tags and communicators of these sends and receives.");
    else
        finding_advise(
            finding, "Have these ranks send before they wait, with MPI_Isend or MPI_Sendrecv, and check the "
                     "peer of each message.");
}

static void advise_debugger(struct rule_context *context, struct finding *finding, const struct hang *hang)
{
    const struct process *p =
        hang->link_count ? hang->links->process : &context->run->processes[hang->processes[0]];

    if (p->alive && p->pid != UNKNOWN)
        finding_advise(finding, "Before you stop the job, `gdb -p %s` on %s shows where %s is.",
                       as_integer(p->pid).text, context->run->nodes[p->node].host, as_process(p).text);
}

void rule_deadlock(struct rule_context *context)
{
    const struct hang *hang = context->status->hang;

    if (!hang || hang->kind != HANG_DEADLOCK)
        return;
    struct finding *finding = add_hang(context, hang);

    finding_say(finding, "That has lasted for at least %s.", as_duration(hang->for_ns).text);
    if (hang->process_count > hang->link_count)
        finding_say(finding, "In all, %s cannot go on.",
                    ranks_phrase(context, hang->process_count,
                                 ranklist_of_processes(context->run, hang->processes, hang->process_count,
                                                       RANKLIST_SHORT)));
    advise_on_links(finding, hang);
    advise_debugger(context, finding, hang);
}

void rule_no_progress(struct rule_context *context)
{
    const struct hang *hang = context->status->hang;

    if (!hang || hang->kind != HANG_NO_PROGRESS)
        return;
    struct finding *finding = add_hang(context, hang);

    finding_say(finding,
                "For %s, no rank has worked and no MPI call has returned, but for polls that failed.",
                as_duration(hang->for_ns).text);
    if (hang->is_doubtful)
        finding_say(finding,
                    "A very slow transfer, or a thread that has yet to call MPI, cannot be ruled out.");
    if (hang->is_cycle || (hang->link_count && manner_of(hang->links->next) == STALL_FINALIZED))
        advise_on_links(finding, hang);
    else
        finding_advise(finding,
                       "Check that the ranks use the same communicator and counts, and that the nodes can "
                       "reach each other.");
    advise_debugger(context, finding, hang);
}
