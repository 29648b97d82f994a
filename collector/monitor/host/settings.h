/* The environment variables that explain a run. It is an allow-list: the environment holds secrets. */
#ifndef COLLECTOR_MONITOR_HOST_SETTINGS_H
#define COLLECTOR_MONITOR_HOST_SETTINGS_H

#include "schema/run/run.h"

bool settings_allow(const char *name, size_t length);

/* Fills run->settings, sorted by name. Returns -1 when memory runs out. */
int settings_describe(struct run *run, char *const *environment);

#endif
