/* Reading the kernel's small text files, without allocating. */
#ifndef COLLECTOR_BASE_PROCFS_H
#define COLLECTOR_BASE_PROCFS_H

#include "collector/base/common.h"

/* Reads what fits and adds a NUL. Returns the length: 0 for a file that is missing or empty. */
size_t read_text(const char *path, char *text, size_t size);
size_t read_process_file(int64_t pid, const char *name, char *text, size_t size);

/* The first number on the line that starts with `label`, or UNKNOWN. */
int64_t labelled_number(const char *text, const char *label);

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field { STAT_PARENT = 4, STAT_START_TICKS = 22, STAT_CPU = 39 };
int64_t stat_number(const char *stat, enum stat_field field);
void stat_name(const char *stat, char name[16]);

/* When a process or thread started, on CLOCK_MONOTONIC; up to 10 ms early. */
int64_t stat_started_ns(const char *stat);

/* The nearest ancestor whose name starts with one of `prefixes` (ended by NULL), or UNKNOWN. */
int64_t find_ancestor(const char *const *prefixes);

#endif
