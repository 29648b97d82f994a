#include "analyzer/groups/groups.h"

#include "analyzer/groups/loops.h"
#include "analyzer/groups/programs.h"
#include "analyzer/groups/roles.h"
#include "analyzer/thresholds.h"
#include "analyzer/title.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TURN_LEAST_SHARE 0.15
#define TURN_TOLERANCE 0.05

const char *const group_kind_names[] = { "program", "master", "workers", "role", "pp", "pme", NULL };

/* Makes a group of each of `count` numbers in of_process, and renumbers them by lowest rank. */
static void gather(struct rank_groups *groups, size_t processes, size_t count)
{
    size_t *places = must_calloc(count, sizeof *places), *next = must_calloc(count, sizeof *next);

    free(groups->items);
    groups->items = must_calloc(count, sizeof *groups->items);
    groups->count = 0;
    for (size_t i = 0; i < processes; i++) {
        size_t *place = &places[groups->of_process[i]]; /* counted from 1 */

        *place = *place ? *place : ++groups->count;
        groups->of_process[i] = *place - 1;
        groups->items[*place - 1].count++;
    }
    for (size_t i = 0, start = 0; i < groups->count; start += groups->items[i++].count)
        groups->items[i].processes = &groups->members[next[i] = start];
    for (size_t i = 0; i < processes; i++)
        groups->members[next[groups->of_process[i]]++] = i;
    free(places);
    free(next);
}

/* Splits each program's group by role. `loop_of` is as run.processes, and gets the functions that tell roles.
 */
static void split_by_role(struct rank_groups *groups, const struct run *run, const struct balance *balance,
                          const struct sites *sites, const char **loop_of)
{
    size_t *roles = must_calloc(run->process_count, sizeof *roles), count = 0;

    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++) {
        const char *loops[MAX_LOOPS];
        size_t found = number_loops(sites, g->processes, g->count, roles, loops);

        for (size_t i = 0; found && i < g->count; i++)
            loop_of[g->processes[i]] = loops[roles[i]];
        found = found ? found : number_roles(run, balance->rank_calls, g->processes, g->count, roles);
        for (size_t i = 0; i < g->count; i++)
            groups->of_process[g->processes[i]] = count + roles[i];
        count += found;
    }
    gather(groups, run->process_count, count);
    free(roles);
}

static bool is_gromacs(const char *program)
{
    return program && (strncmp(program, "gmx", 3) == 0 || strncmp(program, "mdrun", 5) == 0);
}

/* Takes over `program`. `role` counts from 1 among the program's `roles`, and `loop` may be NULL. */
static void name_role(struct rank_group *group, char *program, const char *loop, size_t role, size_t roles)
{
    if (roles == 1) {
        group->name = program;
        return;
    }
    if (roles == 2 && is_gromacs(program)) { /* whose first rank is never a PME rank */
        group->kind = role == 1 ? GROUP_PP : GROUP_PME;
        group->name = must_format(role == 1 ? "PP" : "PME");
    } else {
        group->kind = GROUP_ROLE;
        group->name = loop ? must_format("%s", loop)
                           : must_format("%s%srole %zu", program ? program : "", program ? " " : "", role);
    }
    free(program);
}

static void name_groups(struct rank_groups *groups, const struct run *run, const struct process *master,
                        const size_t *programs, size_t program_count, const char **loop_of)
{
    size_t *roles = must_calloc(program_count, sizeof *roles),
           *seen = must_calloc(program_count, sizeof *seen);

    for (size_t i = 0; i < groups->count; i++)
        roles[programs[groups->items[i].processes[0]]]++;
    for (struct rank_group *g = groups->items; g < groups->items + groups->count; g++) {
        size_t first = g->processes[0], program = programs[first];

        if (master)
            g->kind = &run->processes[first] == master ? GROUP_MASTER : GROUP_WORKERS;
        if (master && roles[program] > 1)
            g->name = must_format("%s", group_kind_names[g->kind]);
        else
            name_role(g, title_of_process(run, first), loop_of[first], ++seen[program], roles[program]);
    }
    free(roles);
    free(seen);
}

static void measure(struct rank_group *group, const struct balance *balance)
{
    double sum = 0;

    group->max_useful_ns = UNKNOWN;
    for (size_t i = 0; i < group->count; i++) {
        int64_t useful = balance->ranks[group->processes[i]].useful_ns;

        if (useful == UNKNOWN)
            continue;
        group->measured++;
        sum += (double)useful;
        if (useful > group->max_useful_ns) {
            group->max_useful_ns = useful;
            group->busiest = group->processes[i];
        }
    }
    double mean = group->measured ? sum / (double)group->measured : NAN;

    group->mean_useful_ns = group->measured ? llround(mean) : UNKNOWN;
    group->load_balance = group->max_useful_ns > 0 ? mean / (double)group->max_useful_ns : NAN;
    group->parallel_efficiency = balance->elapsed_ns > 0 ? mean / (double)balance->elapsed_ns : NAN;
}

static bool is_compared(const struct rank_group *group)
{
    return group->measured && !group->stands_by;
}

static void compare_groups(struct rank_groups *groups)
{
    const struct rank_group *busiest = NULL, *idlest = NULL;
    double work = 0, ranks = 0, most = 0;

    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++) {
        if (!is_compared(g))
            continue;
        busiest = !busiest || g->mean_useful_ns > busiest->mean_useful_ns ? g : busiest;
        idlest = !idlest || g->mean_useful_ns < idlest->mean_useful_ns ? g : idlest;
        work += (double)g->mean_useful_ns * (double)g->measured;
        ranks += (double)g->measured;
        most = fmax(most, (double)g->max_useful_ns);
    }
    groups->within = groups->between = NAN;
    groups->between_saving_ns = groups->fair_useful_ns = UNKNOWN;
    if (!busiest || busiest->mean_useful_ns <= 0)
        return;
    groups->busiest = (size_t)(busiest - groups->items);
    groups->idlest = (size_t)(idlest - groups->items);
    groups->within = (double)busiest->mean_useful_ns / most;
    groups->between = work / ranks / (double)busiest->mean_useful_ns;
    groups->between_saving_ns = llround(fmax((double)busiest->mean_useful_ns - work / ranks, 0));
}

static double work_of(const struct rank_group *group)
{
    return (double)group->mean_useful_ns * (double)group->count;
}

static size_t ranks_for(const struct rank_group *group, double time_ns)
{
    return (size_t)fmax(ceil(work_of(group) / time_ns), 1);
}

/* Finds by halving the shortest time in which the job's ranks could do every group's work, if that divides
 * freely. The busiest group gets any ranks that are left. */
static void deal_ranks(struct rank_groups *groups, size_t ranks)
{
    double too_short = 0, enough = (double)groups->items[groups->busiest].mean_useful_ns + 1;
    size_t dealt = 0;

    for (size_t i = 0; i < groups->count; i++)
        if (!groups->items[i].measured || groups->items[i].kind == GROUP_MASTER)
            return;
    for (int round = 0; round < 30; round++) {
        double time = (too_short + enough) / 2;
        size_t needed = 0;

        for (size_t i = 0; i < groups->count; i++)
            needed += ranks_for(&groups->items[i], time);
        *(needed <= ranks ? &enough : &too_short) = time;
    }
    for (size_t i = 0; i < groups->count; i++)
        dealt += groups->items[i].fair_count = ranks_for(&groups->items[i], enough);
    groups->items[groups->busiest].fair_count += ranks > dealt ? ranks - dealt : 0;
    for (const struct rank_group *g = groups->items; g < groups->items + groups->count; g++)
        groups->fair_useful_ns = MAX(groups->fair_useful_ns, llround(work_of(g) / (double)g->fair_count));
}

/* Masters and PME ranks are known to work at the same time as the rest. */
static bool take_turns(const struct rank_groups *groups)
{
    const struct rank_group *a = &groups->items[0], *b = &groups->items[1];

    return groups->count == 2 && (a->kind == GROUP_PROGRAM || a->kind == GROUP_ROLE)
           && fmin(a->parallel_efficiency, b->parallel_efficiency) >= TURN_LEAST_SHARE
           && fabs(a->parallel_efficiency + b->parallel_efficiency - 1) <= TURN_TOLERANCE;
}

/* A master holds the workers up only if it is clearly busier than even the busiest of them. */
static void excuse_master(struct rank_groups *groups, const struct balance *balance, size_t master)
{
    struct rank_group *group = &groups->items[groups->of_process[master]];

    group->stands_by = balance->slowest != master
                       || (balance->measured > 1
                           && balance->ranks[balance->order[1]].useful_ns > group->max_useful_ns / 10 * 9);
    groups->has_master_standing_by = group->stands_by;
}

/* One rank with a role of its own and no work is a master too, whose workers talk among themselves. */
static void excuse_coordinator(struct rank_groups *groups)
{
    if (groups->count != 2)
        return;
    struct rank_group *one = &groups->items[groups->items[0].count > 1],
                      *rest = &groups->items[groups->items[0].count == 1];

    if (one->kind == GROUP_ROLE && one->count == 1 && rest->count > 1 && one->measured
        && (double)one->mean_useful_ns < IDLE_RANK_RATIO * (double)rest->mean_useful_ns) {
        one->kind = GROUP_MASTER;
        groups->has_master_standing_by = one->stands_by = true;
    }
}

struct rank_groups *rank_groups_compute(const struct run *run, const struct balance *balance,
                                        const struct sites *sites)
{
    struct rank_groups *groups = must_calloc(1, sizeof *groups);
    size_t count = run->process_count, *programs = must_calloc(count, sizeof *programs);
    size_t program_count = number_programs(run, programs);
    const struct process *master = find_master(run);
    const char **loop_of = must_calloc(count, sizeof *loop_of);

    groups->members = must_calloc(count, sizeof *groups->members);
    groups->of_process = memcpy(must_calloc(count, sizeof *programs), programs, count * sizeof *programs);
    if (master)
        groups->of_process[master - run->processes] = program_count;
    gather(groups, count, program_count + 1);
    if (!master)
        split_by_role(groups, run, balance, sites, loop_of);
    name_groups(groups, run, master, programs, program_count, loop_of);
    free(programs);
    free(loop_of);

    for (size_t i = 0; i < groups->count; i++)
        measure(&groups->items[i], balance);
    if (master)
        excuse_master(groups, balance, (size_t)(master - run->processes));
    else
        excuse_coordinator(groups);
    compare_groups(groups);
    groups->take_turns = take_turns(groups);
    if (groups->count > 1 && groups->between_saving_ns != UNKNOWN && !groups->take_turns)
        deal_ranks(groups, count);
    return groups;
}

void rank_groups_free(struct rank_groups *groups)
{
    if (!groups)
        return;
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].name);
    free(groups->items);
    free(groups->of_process);
    free(groups->members);
    free(groups);
}
