/* Command lines, quoted for a shell. The results are owned by `run`; NULL if unknown. */
#ifndef COLLECTOR_MONITOR_HOST_COMMAND_H
#define COLLECTOR_MONITOR_HOST_COMMAND_H

#include "schema/run/run.h"

/* `words` each end in a NUL. Secrets are hidden, and so is any variable that is not an allowed setting. */
const char *command_text(struct run *run, const char *words, size_t size);

const char *command_of(struct run *run, int64_t pid);

/* On the host where the launcher runs, or under `rankscope run`. */
const char *command_of_launcher(struct run *run, int64_t rank_pid, const char *name);

#endif
