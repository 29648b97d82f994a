/* Which GPUs a rank could see and which the job was granted, by the rules of each vendor's runtime. It makes
 * no system call. A view is the copy that its member holds, whose bounds have been checked. */
#ifndef COLLECTOR_MONITOR_DEVICES_SIGHT_H
#define COLLECTOR_MONITOR_DEVICES_SIGHT_H

#include "collector/monitor/devices/inventory.h"

struct sight {
    uint64_t allowed; /* by its cgroup or container */
    uint64_t visible; /* of those, by its variables; all that may be, if it is not known */
    bool is_known;
    const char *selector; /* as the column gpu_selector */
};

struct grant {
    uint64_t decided, granted;
};

struct sight sight_of(const struct inventory *inventory, const struct gpu_view *view);

/* Sets the column `number` of the GPUs, as far as this view tells it. */
void sight_number_gpus(struct inventory *inventory, const struct gpu_view *view);

/* Adds what one rank shows of the job's grant. The GPUs must have been numbered. */
void grant_add(struct grant *grant, const struct inventory *inventory, const struct gpu_view *view);

#endif
