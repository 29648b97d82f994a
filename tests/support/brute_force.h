/* The allocation model as docs/allocation-model.md words it, by trying every placement. It shares no code
 * with the solver. Only for a few small hosts, and sizes far below 2^50. */
#ifndef TESTS_SUPPORT_BRUTE_FORCE_H
#define TESTS_SUPPORT_BRUTE_FORCE_H

#include "analyzer/model/plan.h"

#define BRUTE_MAX_HOSTS 6

struct brute_plan {
    enum plan_mode mode;
    int64_t procs, host_procs[BRUTE_MAX_HOSTS];
    int64_t master[RESOURCE_COUNT], worker[RESOURCE_COUNT], shared[RESOURCE_COUNT];
    enum resource missing_resource;
    double missing_bytes;
    size_t classes;
    size_t placements; /* of that many processes; above 1, the score had to choose */
};

struct brute_plan brute_force(const struct scenario *scenario);

int64_t brute_available(const struct scenario *scenario, enum resource resource, int64_t physical);
int64_t brute_overhead(const struct scenario *scenario, enum resource resource, bool master, bool sequential);

#endif
