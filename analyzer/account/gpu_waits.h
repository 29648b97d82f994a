#ifndef ANALYZER_ACCOUNT_GPU_WAITS_H
#define ANALYZER_ACCOUNT_GPU_WAITS_H

#include "analyzer/account/account.h"
#include "analyzer/devices/gpu_time.h"

/* Sets the members about GPUs. `gpu_waits` must have room for each process. */
void account_add_gpu_waits(struct account *account, const struct run *run, const struct gpu_time *times);

#endif
