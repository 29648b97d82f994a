/* What the threads that ask the drivers share with the rest of the folder. */
#ifndef COLLECTOR_MONITOR_DEVICES_SURVEY_H
#define COLLECTOR_MONITOR_DEVICES_SURVEY_H

#include "collector/monitor/devices/devices.h"
#include "collector/monitor/devices/drivers/counters.h"
#include "collector/monitor/devices/drivers/reading.h"
#include "collector/monitor/devices/sight.h"

#include <pthread.h>

/* The lock is never held in a driver's call. It is taken after a member's, and never before. */
INTERNAL struct survey {
    pthread_mutex_t lock;
    struct inventory *inventory; /* NULL until it has been read */
    struct energy energy;
    int64_t scheduler_gpus; /* the column, from the first write on */
    int64_t asked_ns;       /* when the question began that a GPU's driver has yet to answer, or 0 */
    int64_t stopped_ns;     /* when the last rank left, or 0 */
} survey;

void survey_start(void); /* any number of times */

struct job_gpus {
    struct grant grant;
    uint64_t allowed; /* to any rank */
    uint64_t reached; /* to one that has opened their driver, less those of other jobs that it cannot see */
};

/* Call it with no lock, once there is an inventory. */
struct job_gpus survey_job(void);

/* users.c: gives the readings' processes to the ranks. `asked` are the GPUs that have one, from `began_ns`
 * on. */
void users_match(struct gpu_reading *readings, uint64_t asked, int64_t began_ns);

/* The GPUs of those vendors whose drivers the rank has opened. */
uint64_t holdings_reach(const struct holdings *holdings, const struct inventory *inventory);

#endif
