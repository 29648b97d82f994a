/* A job's command line and environment, made ready to carry the collector to every rank. */
#ifndef CLI_LAUNCH_LAUNCH_H
#define CLI_LAUNCH_LAUNCH_H

#include "base/error.h"
#include "launchers/common/forward.h"

/* Sets the variables in this process's environment. `output` may be NULL. Call launch_clear() even on
 * failure. */
int launch_prepare(struct launch *launch, char *const *words, const char *collector, const char *output,
                   struct error *err);
void launch_clear(struct launch *launch);

#endif
