/* The groups of ranks that do the same job. People see them only if there are several. */
#include "analyzer/groups/groups.h"
#include "report/sections/shared.h"
#include "report/sections/time/brief.h"

#define BRIEF_GROUPS 3
#define USUAL_GROUPS 32

static char *ranks_of(const struct doc *doc, const struct run *run, const struct rank_group *group)
{
    return ranklist_of_processes(run, group->processes, group->count, list_limit(doc));
}

static void put_group(struct doc *doc, const struct analysis *analysis, const struct rank_group *group)
{
    doc_row(doc);
    doc_put(doc, "name", "Group", value_text(group->name));
    doc_put(doc, "kind", NULL, value_text(group_kind_names[group->kind]));
    doc_put(doc, "ranks", "Ranks", value_taken(ranks_of(doc, analysis->run, group)));
    doc_put(doc, "rank_count", NULL, value_count(group->count));
    doc_put(doc, "mean_useful_s", "Mean useful (s)", value_seconds(group->mean_useful_ns));
    doc_put(doc, "max_useful_s", "Most (s)", value_seconds(group->max_useful_ns));
    doc_put(doc, "load_balance", "Load balance", value_ratio(group->load_balance));
    doc_put(doc, "parallel_efficiency", "Parallel efficiency", value_ratio(group->parallel_efficiency));
    doc_put(doc, "busiest_rank", NULL, rank_at(analysis->run, group->busiest, group->measured));
    doc_put(doc, "fair_rank_count", NULL,
            value_integer(group->fair_count ? (int64_t)group->fair_count : UNKNOWN));
}

void say_groups_in_brief(struct doc *doc, const struct analysis *analysis)
{
    const struct rank_groups *groups = analysis->groups;

    if (groups->count < 2)
        return;
    doc_say(doc, "Groups:");
    for (size_t i = 0; i < groups->count && i < BRIEF_GROUPS; i++) {
        const struct rank_group *group = &groups->items[i];
        char *ranks = ranks_of(doc, analysis->run, group);

        doc_add(doc, "%s %s (%s)", i ? "," : "", group->name ? group->name : "unnamed", ranks);
        if (!isnan(group->parallel_efficiency))
            doc_add(doc, " %s busy", as_percent(group->parallel_efficiency).text);
        free(ranks);
    }
    if (groups->count > BRIEF_GROUPS)
        doc_add(doc, " and %zu more", groups->count - BRIEF_GROUPS);
    doc_add(doc, ".");
}

void groups_section(struct doc *doc, const struct analysis *analysis)
{
    const struct rank_groups *groups = analysis->groups;
    bool shown = groups->count > 1 && doc->detail != DETAIL_BRIEF;
    size_t rows = doc_rows(doc, groups->count, 0, USUAL_GROUPS);

    if (shown)
        doc_section(doc, "groups", "Groups");
    if (!doc_table(doc, "groups", shown ? EVERYWHERE : FOR_SCRIPTS))
        return;
    for (size_t i = 0; i < rows; i++)
        put_group(doc, analysis, &groups->items[i]);
    doc_close(doc);
    if (!shown)
        return;
    doc_left_out(doc, groups->count - rows, "group");
    if (!isnan(groups->between))
        doc_say(doc, "Load balance is %s within groups and %s between them%s.", as_ratio(groups->within).text,
                as_ratio(groups->between).text,
                groups->has_master_standing_by ? ", without the master, whose job is to wait" : "");
}
