#include "tests/support/brute_force.h"

#include <math.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define NEED(need) (s->needs[NEED_##need][r])

enum { M, W, G, S, ITEMS };
enum { SCORE_LENGTH = 1 + 2 * RESOURCE_COUNT + BRUTE_MAX_HOSTS };

struct model {
    const struct scenario *s;
    size_t hosts, master;
    int64_t workers;
    bool sequential;
    int64_t capacity[BRUTE_MAX_HOSTS], floor[BRUTE_MAX_HOSTS][RESOURCE_COUNT];
    size_t group[BRUTE_MAX_HOSTS]; /* named by its first host */
};

int64_t brute_available(const struct scenario *s, enum resource r, int64_t physical)
{
    int64_t x = MIN(physical, s->limit[r] - s->limit[r] % MIB);
    return r == RESOURCE_MEMORY ? (int64_t)ceil(s->model.logical_ratio * (double)x) : x;
}

int64_t brute_overhead(const struct scenario *s, enum resource r, bool master, bool sequential)
{
    int64_t startup = master ? NEED(MASTER_STARTUP).min : NEED(WORKER_STARTUP).min;
    int64_t reserve = master ? s->model.master_reserve : s->model.worker_reserve;

    if (sequential && !master)
        return 0;
    return r == RESOURCE_DISK ? startup : startup + reserve + (sequential ? 0 : s->model.message_buffers);
}

/* A - N, for mu masters and k workers. */
static int64_t spare(const struct model *model, enum resource r, int64_t physical, int64_t mu, int64_t k)
{
    const struct scenario *s = model->s;

    return brute_available(s, r, physical)
           - mu * (NEED(MASTER).min + brute_overhead(s, r, true, model->sequential))
           - k
                 * (NEED(WORKER).min + brute_overhead(s, r, false, model->sequential)
                    + NEED(GLOBAL).min / model->workers)
           - (model->sequential ? 1 : mu + k) * NEED(SHARED).min;
}

static bool fits(const struct model *model, size_t host, int64_t procs)
{
    const int64_t *size = model->s->hosts[host].size, mu = host == model->master;

    return procs == 0 ? !mu
                      : spare(model, RESOURCE_MEMORY, size[RESOURCE_MEMORY], mu, procs - mu) >= 0
                            && spare(model, RESOURCE_DISK, size[RESOURCE_DISK], mu, procs - mu) >= 0;
}

static void share(const struct model *model, enum resource r, int64_t physical, int64_t mu, int64_t k,
                  int64_t *got)
{
    const struct scenario *s = model->s;
    const int64_t a = brute_available(s, r, physical), count[] = { mu, k, k, model->sequential ? 1 : mu + k };
    struct amount_range whole[] = { NEED(MASTER), NEED(WORKER), NEED(GLOBAL), NEED(SHARED) };
    int64_t low[ITEMS], high[ITEMS], room = 0;

    for (int i = 0; i < ITEMS; i++) {
        if (whole[i].max == UNLIMITED)
            whole[i].max = a > whole[i].min ? a : whole[i].min;
        low[i] = whole[i].min / (i == G ? model->workers : 1);
        high[i] = whole[i].max / (i == G ? model->workers : 1);
        room += count[i] * (high[i] - low[i]);
    }
    int64_t surplus = MIN(spare(model, r, physical, mu, k), room);
    int first = (int[]){ [POLICY_WORKER_FIRST] = W,
                         [POLICY_MASTER_FIRST] = M,
                         [POLICY_GLOBAL_FIRST] = G,
                         [POLICY_BALANCED] = -1 }[s->surplus_policy[r]];

    if (first >= 0 && count[first]) {
        int64_t d = MIN(surplus / count[first], high[first] - low[first]);
        got[first] = low[first] + d;
        surplus -= count[first] * d;
        room -= count[first] * (high[first] - low[first]);
    } else {
        first = -1;
    }
    double t = room ? fmin(1, (double)surplus / (double)room) : 0;
    for (int i = 0; i < ITEMS; i++)
        if (i != first)
            got[i] = (whole[i].min + (int64_t)floor(t * (double)(whole[i].max - whole[i].min)))
                     / (i == G ? model->workers : 1);
}

static int band(const struct scenario *s, const struct scenario_host *host, enum resource r)
{
    int64_t n = host->slots, top = r == RESOURCE_MEMORY ? 512 * (MIB << 10) : 10 * (MIB << 20);
    int steps = 0;

    if (host->size[r] >= NEED(MASTER).min + NEED(SHARED).min + n * (NEED(WORKER).min + NEED(SHARED).min)
                             + NEED(GLOBAL).min / n)
        return -1;
    for (int64_t step = r == RESOURCE_MEMORY ? MIB / 2 : MIB << 10; step <= top;
         step = (int64_t)floor(sqrt(2) * (double)step))
        steps += step <= host->size[r];
    return steps;
}

static bool same_class(const struct model *model, size_t i, size_t j)
{
    const struct scenario_host *a = &model->s->hosts[i], *b = &model->s->hosts[j];

    return i == j
           || (i != model->master && j != model->master && a->slots == b->slots
               && band(model->s, a, RESOURCE_MEMORY) == band(model->s, b, RESOURCE_MEMORY)
               && band(model->s, a, RESOURCE_DISK) == band(model->s, b, RESOURCE_DISK));
}

static void form_groups(struct model *model)
{
    const struct scenario_host *hosts = model->s->hosts;

    for (size_t i = 0; i < model->hosts; i++)
        for (model->capacity[i] = hosts[i].slots; model->capacity[i] && !fits(model, i, model->capacity[i]);)
            model->capacity[i]--;
    for (size_t i = 0; i < model->hosts; i++) {
        memcpy(model->floor[i], hosts[i].size, sizeof hosts[i].size);
        for (size_t j = model->hosts; j-- > 0;) {
            bool alike = model->s->model.host_classes
                             ? model->capacity[i] == model->capacity[j]
                             : memcmp(hosts[i].size, hosts[j].size, sizeof hosts[i].size) == 0;
            if (!alike || !same_class(model, i, j))
                continue;
            model->group[i] = j;
            for (int r = 0; r < RESOURCE_COUNT; r++)
                model->floor[i][r] = MIN(model->floor[i][r], hosts[j].size[r]);
        }
    }
}

static int compare_lists(const int64_t *a, const int64_t *b, size_t length)
{
    while (length > 1 && *a == *b)
        a++, b++, length--;
    return (*a > *b) - (*a < *b);
}

/* Sorts the hosts by their keys, keeping input order on a tie. */
static void sort_hosts(size_t *hosts, size_t count, int64_t keys[][5])
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0; j--) {
            int order = compare_lists(keys[hosts[j - 1]], keys[hosts[j]], 5);
            size_t held = hosts[j];

            if (order > 0 || (order == 0 && hosts[j - 1] > held)) {
                hosts[j] = hosts[j - 1];
                hosts[j - 1] = held;
            }
        }
}

static void score_resource(const struct model *model, enum resource r, const int64_t *procs, int64_t *lead,
                           int64_t *total)
{
    int64_t m = UNLIMITED, w = UNLIMITED, g = UNLIMITED, u = UNLIMITED, got[ITEMS];

    for (size_t i = 0; i < model->hosts; i++) {
        int64_t mu = i == model->master;

        for (int64_t k = mu && procs[i] == 1 ? 0 : 1; k <= procs[i] - mu; k++) {
            share(model, r, model->floor[i][r], mu, k, got);
            m = mu ? MIN(m, got[M]) : m;
            w = k ? MIN(w, got[W]) : w;
            g = k ? MIN(g, got[G]) : g;
            u = k ? MIN(u, got[W] + got[G]) : u;
        }
    }
    *total = m + u;
    *lead = (int64_t[]){ [POLICY_WORKER_FIRST] = w,
                         [POLICY_MASTER_FIRST] = m,
                         [POLICY_GLOBAL_FIRST] = g,
                         [POLICY_BALANCED] = m + u }[model->s->surplus_policy[r]];
}

/* Greater is better. False if a horizontal placement is uneven inside a group. */
static bool score(const struct model *model, const int64_t *procs, int64_t *out)
{
    bool vertical = model->s->parallel_policy == POLICY_VERTICAL;
    int64_t keys[BRUTE_MAX_HOSTS][5], *tail = out + 1 + 2 * RESOURCE_COUNT;
    size_t order[BRUTE_MAX_HOSTS];

    memset(out, 0, SCORE_LENGTH * sizeof *out);
    for (size_t i = 0; i < model->hosts; i++) {
        const int64_t key[] = { i != model->master, model->s->hosts[i].slots, model->floor[i][0],
                                model->floor[i][1], -procs[i] };

        memcpy(keys[i], key, sizeof key);
        order[i] = i;
        out[0] += procs[i] ? (vertical ? -1 : 1) : 0;
    }
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        score_resource(model, r, procs, &out[1 + r], &out[1 + RESOURCE_COUNT + r]);
    sort_hosts(order, model->hosts, keys);
    for (size_t i = 0, first = 0; i < model->hosts; i++) {
        if (model->group[order[i]] != model->group[order[first]])
            first = i;
        if (!vertical && procs[order[first]] - procs[order[i]] > 1)
            return false;
        tail[vertical ? i : first] += procs[order[i]];
    }
    return true;
}

static void counts_to_hosts(const struct model *model, size_t group, const int64_t *counts, int64_t *procs)
{
    int64_t largest[BRUTE_MAX_HOSTS][5] = { { 0 } }, smallest[BRUTE_MAX_HOSTS][5] = { { 0 } },
            fewest[BRUTE_MAX_HOSTS][5] = { { 0 } };
    size_t members[BRUTE_MAX_HOSTS], counted[BRUTE_MAX_HOSTS], size = 0, used = 0;

    for (size_t i = 0; i < model->hosts; i++) {
        for (int r = 0; r < RESOURCE_COUNT; r++) {
            smallest[i][r] = model->s->hosts[i].size[r] / (100 * MIB);
            largest[i][r] = -smallest[i][r];
        }
        fewest[i][0] = counts[i];
        if (model->group[i] == group)
            members[size++] = i;
        if (model->group[i] == group && counts[i])
            counted[used++] = i;
    }
    sort_hosts(members, size, largest);
    sort_hosts(members, used, smallest);
    sort_hosts(counted, used, fewest);
    for (size_t i = 0; i < used; i++)
        procs[members[i]] = counts[counted[i]];
}

/* Steps through every vector of counts, and returns false after the last. */
static bool next_vector(const struct model *model, int64_t *procs)
{
    for (size_t i = 0; i < model->hosts; i++) {
        if (procs[i]++ < model->s->hosts[i].slots)
            return true;
        procs[i] = 0;
    }
    return false;
}

/* Its number of processes if the vector is a placement, and otherwise 0. */
static int64_t placed(struct model model, const int64_t *procs)
{
    int64_t sum = 0;

    for (size_t i = 0; i < model.hosts; i++)
        sum += procs[i];
    model.workers = sum - 1;
    if (sum < 2 || sum > model.s->max_procs || model.workers > model.s->max_workers)
        return 0;
    for (size_t i = 0; i < model.hosts; i++)
        if (!fits(&model, i, procs[i]))
            return 0;
    return sum;
}

static void spread(struct model *model, struct brute_plan *plan)
{
    int64_t procs[BRUTE_MAX_HOSTS] = { 0 }, best[BRUTE_MAX_HOSTS] = { 0 };
    int64_t best_score[SCORE_LENGTH] = { INT64_MIN }, this_score[SCORE_LENGTH];

    form_groups(model);
    while (next_vector(model, procs)) {
        if (placed(*model, procs) != plan->procs)
            continue;
        plan->placements++;
        if (score(model, procs, this_score) && compare_lists(this_score, best_score, SCORE_LENGTH) > 0) {
            memcpy(best_score, this_score, sizeof this_score);
            memcpy(best, procs, sizeof procs);
        }
    }
    for (size_t group = 0; group < model->hosts; group++)
        counts_to_hosts(model, group, best, plan->host_procs);
}

static void grant(const struct model *model, enum resource r, struct brute_plan *plan)
{
    int64_t w = UNLIMITED, g = UNLIMITED, got[ITEMS];

    plan->shared[r] = UNLIMITED;
    for (size_t i = 0; i < model->hosts; i++) {
        int64_t mu = i == model->master, k = model->sequential ? 1 : plan->host_procs[i] - mu;

        if (!plan->host_procs[i])
            continue;
        share(model, r, model->s->hosts[i].size[r], mu, k, got);
        plan->master[r] = mu ? got[M] : plan->master[r];
        plan->shared[r] = MIN(plan->shared[r], got[S]);
        w = k ? MIN(w, got[W]) : w;
        g = k ? MIN(g, got[G]) : g;
    }
    plan->worker[r] = w + g;
}

struct brute_plan brute_force(const struct scenario *s)
{
    struct model model = { .s = s, .hosts = s->host_count, .workers = 1 };
    struct brute_plan plan = { .mode = PLAN_PARALLEL };
    int64_t procs[BRUTE_MAX_HOSTS] = { 0 }, deficit[RESOURCE_COUNT];

    while (s->hosts[model.master].ranks[0].first != 0)
        model.master++;
    for (size_t i = 0, first; i < model.hosts; plan.classes += first == i, i++)
        for (first = 0; !same_class(&model, first, i);)
            first++;
    while (next_vector(&model, procs))
        if (placed(model, procs) > plan.procs)
            plan.procs = placed(model, procs);

    model.sequential = true;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        deficit[r] = -spare(&model, r, s->hosts[model.master].size[r], 1, 1);
    bool alone = deficit[RESOURCE_MEMORY] <= 0 && deficit[RESOURCE_DISK] <= 0;

    if (plan.procs >= 3 || (plan.procs == 2 && (!s->model.prefer_sequential || !alone))) {
        model.sequential = false;
        model.workers = plan.procs - 1;
        spread(&model, &plan);
    } else if (alone) {
        plan.mode = PLAN_SEQUENTIAL;
        plan.procs = plan.host_procs[model.master] = 1;
    } else {
        plan.mode = PLAN_REFUSED;
        plan.missing_resource = deficit[RESOURCE_MEMORY] > 0 ? RESOURCE_MEMORY : RESOURCE_DISK;
        plan.missing_bytes =
            deficit[RESOURCE_MEMORY] > 0
                ? ceil(s->model.memory_margin * (double)deficit[RESOURCE_MEMORY] / s->model.logical_ratio)
                      + (double)s->model.memory_margin_extra
                : floor(s->model.disk_margin * (double)deficit[RESOURCE_DISK]);
    }
    for (enum resource r = 0; r < RESOURCE_COUNT && plan.mode != PLAN_REFUSED; r++)
        grant(&model, r, &plan);
    return plan;
}
