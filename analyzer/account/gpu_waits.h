#ifndef ANALYZER_ACCOUNT_GPU_WAITS_H
#define ANALYZER_ACCOUNT_GPU_WAITS_H

#include "analyzer/account/account.h"

/* An account in which only the members about GPUs are set. The caller frees it. */
struct account *account_with_gpu_waits(const struct run *run);

#endif
