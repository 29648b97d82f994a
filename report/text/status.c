#include "report/text/status.h"

#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BRIEF_GROUPS 8
#define BRIEF_SILENT_NODES 3

static void print_ranks(FILE *out, const struct run *run, const struct status_group *group, size_t limit)
{
    char *ranks = ranklist_of_processes(run, group->processes, group->process_count, limit);

    if (*ranks)
        text_styled(out, STYLE_BOLD, "%s %s", group->process_count == 1 ? "rank" : "ranks", ranks);
    else
        text_styled(out, STYLE_BOLD, "%s", as_count(group->process_count, "process").text);
    free(ranks);
}

static const char *direction(const char *call)
{
    bool sends = strcasestr(call, "send"), receives = strcasestr(call, "recv") || strcasestr(call, "probe");

    return sends == receives ? "with" : sends ? "to" : "from";
}

static void print_call(FILE *out, const struct status_group *group)
{
    struct label shortest = as_duration(group->shortest_ns), longest = as_duration(group->longest_ns);

    text_put(out, " in %s", group->call);
    if (group->peer != UNKNOWN)
        text_put(out, " %s %s%s", direction(group->call), as_integer(group->peer).text,
                 group->peer_is_world ? "" : " (of another communicator)");
    if (strcmp(shortest.text, longest.text) != 0)
        text_put(out, " for %s to %s", shortest.text, longest.text);
    else if (group->longest_ns != UNKNOWN)
        text_put(out, " for %s", longest.text);
}

static void print_group(FILE *out, const struct run *run, const struct status_group *group, size_t limit)
{
    static const char *const phrases[] = {
        [ACTIVITY_UNKNOWN] = "imported, with no record of MPI calls",
        [ACTIVITY_STARTING] = "in MPI_Init",
        [ACTIVITY_COMPUTING] = "outside MPI",
        [ACTIVITY_FINALIZED] = "reached MPI_Finalize",
        [ACTIVITY_ABORTED] = "called MPI_Abort",
        [ACTIVITY_EXITED] = "exited without MPI_Finalize",
    };

    text_put(out, "  ");
    print_ranks(out, run, group, limit);
    if (group->gone)
        text_put(out, " gone, last seen");
    if (group->activity == ACTIVITY_IN_CALL)
        print_call(out, group);
    else
        text_put(out, " %s", phrases[group->activity]);
    fputc('\n', out);
}

static void print_groups(FILE *out, const struct run *run, const struct status *status, bool full)
{
    size_t limit = full ? RANKLIST_WHOLE : RANKLIST_SHORT, left_out = 0;

    for (size_t i = 0; i < status->group_count; i++) {
        if (full || i < BRIEF_GROUPS || &status->groups[i] == status->odd)
            print_group(out, run, &status->groups[i], limit);
        else
            left_out += status->groups[i].process_count;
    }
    if (left_out)
        text_line(out, "  and %s in smaller groups; --all shows them", as_count(left_out, "rank").text);
    if (status->missing_ranks > 0) {
        char *ranks = ranklist_of_missing(run, limit);

        text_styled(out, STYLE_BOLD, "  %s %s", status->missing_ranks == 1 ? "rank" : "ranks", ranks);
        text_line(out, " left no record%s", run->state == RUN_RUNNING ? " yet" : "");
        free(ranks);
    }
}

static void print_odd(FILE *out, const struct run *run, const struct status_group *odd)
{
    const struct process *first = &run->processes[odd->processes[0]];

    text_styled(out, STYLE_WARNING, "  Odd %s out: ", odd->process_count == 1 ? "one" : "ones");
    print_ranks(out, run, odd, RANKLIST_SHORT);
    if (odd->process_count > 1)
        text_put(out, "; %s is", as_process(first).text);
    else
        text_put(out, ",");
    text_line(out, " pid %s on %s", as_integer(first->pid).text, run->nodes[first->node].host);
}

static void print_freshness(FILE *out, const struct run *run, const struct status *status, bool full)
{
    struct label newest = as_duration(status->newest_age_ns), oldest = as_duration(status->oldest_age_ns);
    size_t silent = 0;

    if (status->newest_age_ns == UNKNOWN)
        return;
    if (run->state != RUN_RUNNING)
        text_line(out, "  Last written %s ago.", newest.text);
    else if (strcmp(newest.text, oldest.text) == 0)
        text_line(out, "  This data is %s old.", newest.text);
    else
        text_line(out, "  This data is %s to %s old, depending on the node.", newest.text, oldest.text);
    for (size_t i = 0; i < run->node_count; i++)
        if (status->nodes[i].silent && (++silent <= BRIEF_SILENT_NODES || full))
            text_line(out, "  %s fell silent %s before the latest write of any node.", run->nodes[i].host,
                      as_duration(status->nodes[i].age_ns - status->newest_age_ns).text);
    if (silent > BRIEF_SILENT_NODES && !full)
        text_line(out, "  So did %s.", as_count(silent - BRIEF_SILENT_NODES, "other node").text);
}

static void print_memory(FILE *out, const struct run *run, const struct status *status)
{
    const struct node_status *node = &status->nodes[status->tightest_node];
    bool running = run->state == RUN_RUNNING;

    if (node->memory_bytes == UNKNOWN)
        return;
    text_put(out, "  Memory on %s%s: %s", run->nodes[status->tightest_node].host,
             run->node_count > 1 ? ", the tightest node" : "", as_bytes((double)node->memory_bytes).text);
    if (node->limit_bytes != UNKNOWN)
        text_put(out, " of %s", as_bytes((double)node->limit_bytes).text);
    if (node->climbing)
        text_styled(out, STYLE_WARNING, ", climbing by %s/s", as_bytes(node->growth_bytes_per_s).text);
    else if (!isnan(node->growth_bytes_per_s))
        text_put(out, ", not climbing");
    text_line(out, ".");
    if (node->full_in_ns > 0)
        text_line(out, "  At that rate it %s the limit in %s.", running ? "reaches" : "would have reached",
                  as_duration(node->full_in_ns).text);
}

void text_status(FILE *out, const struct run *run, const struct status *status, bool full)
{
    text_heading(out, "Status");
    print_groups(out, run, status, full);
    if (status->odd)
        print_odd(out, run, status->odd);
    print_freshness(out, run, status, full);
    print_memory(out, run, status);
}
