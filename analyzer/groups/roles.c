/* Roles within one program. The edge of a stencil makes fewer calls than its middle, and a root that writes
 * the output makes more, but all of them meet in the same collectives. Ranks have different roles only if
 * each keeps making a call that the other does not, and one stays out of the other's collectives. */
#include "analyzer/groups/roles.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define ABSENT_RATIO 0.25 /* of the other rank's count */
#define MAX_HABITS 64     /* with more, the ranks have no roles that are worth naming */

/* Ranks that regularly make the same calls, and about as many collectives. */
struct habit {
    uint64_t calls;
    int collectives_log2;
    const struct process *example;
    size_t role;
};

static double count_of(const struct process *p, int64_t index)
{
    for (const struct call *call = process_calls(p), *end = call + p->call_count; call < end; call++)
        if (call->call == index)
            return (double)call->count;
    return 0;
}

/* What one rank does and another does not. */
struct difference {
    bool any;        /* regular call */
    bool collective; /* made often, if not regularly */
    double messages; /* its count of such point-to-point calls */
    bool shares;     /* both make some regular point-to-point call */
};

static struct difference difference_of(const struct run *run, const struct process *p,
                                       const struct process *other)
{
    struct difference found = { 0 };
    double regular = calls_regular_from(run, p);
    struct call *calls = must_calloc(p->call_count, sizeof *calls); /* as the other's will take their place */

    for (size_t i = 0; i < p->call_count; i++)
        calls[i] = process_calls(p)[i];
    for (const struct call *call = calls; call < calls + p->call_count; call++) {
        enum call_kind kind = run->call_names[call->call].kind;
        double count = (double)call->count;
        bool absent = count_of(other, call->call) < ABSENT_RATIO * count;

        found.collective |= absent && kind == KIND_COLLECTIVE && count >= REGULAR_COUNT;
        if (!call_tells_role(run, call) || count < regular)
            continue;
        found.any |= absent;
        found.messages += absent && kind == KIND_POINT ? count : 0;
        found.shares |= !absent && kind == KIND_POINT;
    }
    free(calls);
    return found;
}

static bool differ(const struct run *run, const struct process *a, const struct process *b)
{
    struct difference of_a = difference_of(run, a, b), of_b = difference_of(run, b, a);

    return of_a.any && of_b.any && (of_a.collective || of_b.collective);
}

/* A role of one rank needs no collectives. Two ranks that do the same job mirror each other: what one sends
 * beyond the other accounts for the calls that only one of them makes. */
static bool pair_differs(const struct run *run, const struct process *a, const struct process *b)
{
    struct difference of_a = difference_of(run, a, b), of_b = difference_of(run, b, a);

    if (a->traffic_count != 1 || b->traffic_count != 1 || !of_a.shares || !of_b.shares)
        return false;
    double surplus = fabs((double)a->traffic->messages - (double)b->traffic->messages);

    return fmax(of_a.messages, of_b.messages) > 2 * surplus;
}

/* Habits that do not differ are one role, also by way of a third. */
static size_t join_habits(const struct run *run, struct habit *habits, size_t count)
{
    size_t roles = 0, queue[MAX_HABITS];

    for (size_t i = 0; i < count; i++)
        habits[i].role = SIZE_MAX;
    for (size_t first = 0; first < count; first++) {
        size_t queued = 0;

        if (habits[first].role != SIZE_MAX)
            continue;
        habits[queue[queued++] = first].role = roles;
        for (size_t at = 0; at < queued; at++)
            for (size_t i = first + 1; i < count; i++)
                if (habits[i].role == SIZE_MAX && !differ(run, habits[queue[at]].example, habits[i].example))
                    habits[queue[queued++] = i].role = roles;
        roles++;
    }
    return roles;
}

/* Puts each process's habit into `indexes`. Returns how many there are, or 0 if too many. */
static size_t collect_habits(const struct run *run, const struct rank_calls *calls, const size_t *processes,
                             size_t count, size_t *indexes, struct habit *habits)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        const struct rank_calls *made = &calls[processes[i]];
        const struct habit own = { made->regular_calls, made->collectives_log2, &run->processes[processes[i]],
                                   0 };
        size_t at = 0;

        while (at < found
               && (habits[at].calls != own.calls || habits[at].collectives_log2 != own.collectives_log2))
            at++;
        if (at == MAX_HABITS)
            return 0;
        if (at == found)
            habits[found++] = own;
        indexes[i] = at;
    }
    return found;
}

size_t number_roles(const struct run *run, const struct rank_calls *calls, const size_t *processes,
                    size_t count, size_t *roles)
{
    struct habit habits[MAX_HABITS];

    if (run->process_count == 2 && count == 2 && pair_differs(run, run->processes, run->processes + 1)) {
        roles[0] = 0;
        roles[1] = 1;
        return 2;
    }
    size_t found = join_habits(run, habits, collect_habits(run, calls, processes, count, roles, habits));

    for (size_t i = 0; i < count; i++)
        roles[i] = found ? habits[roles[i]].role : 0;
    return found ? found : 1;
}
