/* This process's memory and writing. */
#ifndef COLLECTOR_MEMORY_H
#define COLLECTOR_MEMORY_H

#include "schema/run/run.h"

/* What the node's writer has written from this process, which is not the job's doing. */
extern int64_t own_written_bytes;

/* Resident, with shared pages divided among their users. */
uint32_t memory_now_kib(void);

/* Fills the peaks and written_bytes. */
void memory_describe(struct process *process, int64_t now_ns);

#endif
