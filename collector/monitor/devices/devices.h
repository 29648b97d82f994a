/* A node's GPUs, network cards and energy. Two threads of their own ask the drivers, and nothing ever waits
 * for them. They start at once for a job that may open a GPU, and otherwise only when it has lived for a
 * second. */
#ifndef COLLECTOR_MONITOR_DEVICES_DEVICES_H
#define COLLECTOR_MONITOR_DEVICES_DEVICES_H

#include "collector/monitor/probes/depth.h"
#include "collector/shared/gpus.h"
#include "schema/run/run.h"

enum { MAX_RENDER_DESCRIPTORS = 32 };

/* What a rank and its descendants have of the devices. Start it zeroed. Times are 0 for never. */
struct holdings {
    struct gpu_view *view; /* a checked copy of the rank's */

    /* From their open files. The sets have a bit for the number in a file's name. */
    int64_t scanned_ns, next_scan_ns;
    int64_t driverless_ns; /* the last scan before it had opened a GPU's driver */
    bool opened_nvidia, opened_kfd;
    uint64_t opened_render, opened_verbs, opened_cxi;
    size_t render_count;
    struct render_descriptor {
        int32_t pid, fd, file;
    } renders[MAX_RENDER_DESCRIPTORS];

    /* From the drivers. */
    int64_t listed_ns;      /* when they last told of every GPU that it could use */
    int64_t longest_gap_ns; /* for which they did not, since it opened one of them */
    uint64_t used;
    int64_t peak_bytes, peak_bytes_on[RUN_MAX_DEVICES];
};

/* From a watcher, with the member's lock. The view is taken as the rank joins, and as its window closes. */
void devices_take_view(struct member *member);
void devices_sample(struct member *member, enum depth depth);

void devices_hurry(void); /* has the drivers asked now */
void devices_stop(void);  /* when the node's last rank has gone */

/* For a write: first the node, with no lock, and then each process. False when memory runs out. */
bool devices_describe_node(struct run *run);
void devices_describe_process(struct run *run, struct process *p, const struct member *member);

#endif
