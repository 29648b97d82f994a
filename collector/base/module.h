/* Loading our modules. Each gets a loader namespace of its own, with its own libc, so that the program's
 * copies of hwloc, SQLite and PAPI share no state with ours. Only one thread at a time may call a module. */
#ifndef COLLECTOR_BASE_MODULE_H
#define COLLECTOR_BASE_MODULE_H

#include "base/error.h"

/* Loads rankscope/<name>.so from beside this library, and returns its symbol `rankscope_<name>`. */
const void *module_load(const char *name, struct error *err);

/* A module calls this first on any thread: its libc has not seen the thread start. It takes a copy of
 * the environment, which the program may change at any time. */
void module_enter(char **environment);

/* After its start-up, a module gives back the read-only pages that its libraries touched: about 2 MiB.
 * Those that it needs again come back from the page cache. */
void module_shed_pages(void);

#endif
