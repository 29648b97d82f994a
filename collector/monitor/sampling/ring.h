/* One thread's sampling event in the kernel, and the records that it writes. It sends no signal. */
#ifndef COLLECTOR_MONITOR_SAMPLING_RING_H
#define COLLECTOR_MONITOR_SAMPLING_RING_H

#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Of CPU time. It is far from any simple ratio to a round number of milliseconds, so that samples do not keep
 * in step with a program's loop or the kernel's tick. */
#define SAMPLE_PERIOD_NS INT64_C(4236068)

/* A sample interrupts the thread for up to 30 us in a virtual machine. So once it has given enough for a
 * short run's figures, its period grows this many times. */
enum { QUICK_SAMPLES = 2400, SLOW_PERIODS = 4 };

struct ring {
    int fd;
    unsigned periods; /* for which a sample stands */
    struct perf_event_mmap_page *page;
};

union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t address, at_ns;
    } sample;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t start, size, offset;
        uint32_t major, minor;
        uint64_t inode, generation;
        uint32_t protection, flags;
        char path[PATH_MAX + 16]; /* the record's last 8 bytes, after the path, are its time */
    } mapping;
};

/* Returns NULL, or why the thread cannot be sampled, as a sentence's end that lasts. `is_gone` tells a thread
 * that has ended from a refusal. */
const char *ring_open(struct ring *ring, int64_t tid, bool *is_gone);
void ring_slow_down(struct ring *ring);
void ring_close(struct ring *ring);

/* The first event of an idle node takes the kernel some milliseconds. This has them pass at a harmless time.
 */
void ring_warm_up(void);

/* Positions count the bytes ever written. Records lie from the tail up to the head. */
uint64_t ring_head(const struct ring *ring);
uint64_t ring_tail(const struct ring *ring);
void ring_free_up_to(struct ring *ring, uint64_t position);

/* Copies the record at `position`, and returns its size, or 0 if it makes no sense. */
uint64_t ring_read(const struct ring *ring, uint64_t position, union record *record);

/* The CPU time that the thread has used since the event was opened. */
int64_t ring_watched_ns(const struct ring *ring);

#endif
