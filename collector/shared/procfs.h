/* Reading the kernel's small text files, without allocating. */
#ifndef COLLECTOR_SHARED_PROCFS_H
#define COLLECTOR_SHARED_PROCFS_H

#include "collector/shared/common.h"

/* Reads what fits and adds a NUL. Returns the length: 0 for a file that is missing or empty. */
size_t read_text(const char *path, char *text, size_t size);
size_t read_text_at(int directory, const char *path, char *text, size_t size);
size_t read_process_file(int64_t pid, const char *name, char *text, size_t size);

/* The first number on the line that starts with `label`, or UNKNOWN. */
int64_t labelled_number(const char *text, const char *label);

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_USER_TICKS = 14, /* then system ticks, then the same two for the children that it waited for */
    STAT_CHILDREN_USER_TICKS = 16,
    STAT_START_TICKS = 22,
    STAT_PENDING_SIGNALS = 31,
    STAT_EXIT_SIGNAL = 38,
    STAT_CPU = 39,
    STAT_EXIT_CODE = 52
};
int64_t stat_number(const char *stat, enum stat_field field);
int64_t stat_cpu_ns(const char *stat, enum stat_field user_ticks); /* with the system time that follows it */
void stat_name(const char *stat, char name[16]);

/* When a process or thread started, on CLOCK_MONOTONIC; up to 10 ms early. */
int64_t stat_started_ns(const char *stat);

/* From `pid` upwards, the first process whose name starts with one of `prefixes` (ended by NULL), or UNKNOWN.
 */
int64_t find_ancestor(int64_t pid, const char *const *prefixes);

#endif
