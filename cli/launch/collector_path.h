#ifndef CLI_LAUNCH_COLLECTOR_PATH_H
#define CLI_LAUNCH_COLLECTOR_PATH_H

#include "base/error.h"

/* The absolute path of the libcollect.so that was built or installed with this program. The caller frees
 * it. NULL if it is not there. */
char *collector_path(struct error *err);

#endif
