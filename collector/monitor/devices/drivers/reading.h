/* One look at a GPU through its vendor's driver. Each of these may block for good. */
#ifndef COLLECTOR_MONITOR_DEVICES_READING_H
#define COLLECTOR_MONITOR_DEVICES_READING_H

#include "collector/monitor/devices/inventory.h"

enum { MAX_GPU_USERS = 512 };

/* Any number may be UNKNOWN. */
struct gpu_reading {
    int64_t taken_ns;
    int64_t busy_percent, memory_bytes, used_bytes, energy_mj, power_mw, partitioned;
    bool lists_users,
        lists_mps_clients; /* `users` has all with a context of their own; all that share MPS's */
    size_t user_count;
    struct gpu_user {
        int64_t pid, bytes; /* the pid may be of the host's namespace, or of ours */
    } users[MAX_GPU_USERS];
    char uuid[UUID_BYTES], instances[MAX_INSTANCES][UUID_BYTES];
    char reason[REASON_BYTES]; /* why a figure is missing, or empty */
};

void reading_clear(struct gpu_reading *reading);
/* Keeps the first reason. */
__attribute__((format(printf, 2, 3))) void reading_explain(struct gpu_reading *reading, const char *format,
                                                           ...);
void reading_add_user(struct gpu_reading *reading, int64_t pid, int64_t bytes);

/* Through a child that runs nvml_serve(), and that ends with the calling thread or after nvml_hang_up(). */
void nvml_ask(const struct gpu_device *gpu, struct gpu_reading *reading);
void nvml_hang_up(void); /* from any thread; it does not wait */

/* An AMD or Intel GPU. */
void drm_read(const struct gpu_device *gpu, struct gpu_reading *reading);

/* Adds to each reading the processes that have a queue on that node of AMD's driver. */
struct kfd_listing {
    uint32_t gpu_id;
    struct gpu_reading *reading;
};
void drm_list_users(const struct kfd_listing *listings, size_t count);

/* Whether work was ever run through this descriptor of a render node: 1, 0 or UNKNOWN. */
int64_t drm_was_used(int64_t pid, int fd);

#endif
