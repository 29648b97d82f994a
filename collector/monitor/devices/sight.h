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

/* The GPUs of a vendor for which the view can say whether they may be opened, and those that may. */
struct grant grant_of_files(const struct inventory *inventory, const struct gpu_view *view,
                            enum gpu_vendor vendor);

/* Adds what one rank shows of the job's grant. The GPUs must have been numbered. */
void grant_add(struct grant *grant, const struct inventory *inventory, const struct gpu_view *view);

/* PBS and LSF may give only a count. That is enough if it is of all GPUs, or of those that the ranks see. */
void grant_by_count(struct grant *grant, uint64_t allowed, uint64_t visible, int64_t count);

#endif
