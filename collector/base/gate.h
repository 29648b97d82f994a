/* A number that threads set and wait for. Safe in a signal handler, from which programs do call exit(). */
#ifndef COLLECTOR_BASE_GATE_H
#define COLLECTOR_BASE_GATE_H

#include "collector/base/common.h"

struct gate {
    uint32_t value;
};

void gate_set(struct gate *gate, uint32_t value);
uint32_t gate_raise(struct gate *gate); /* by one; returns the new value */

/* Waits until the gate has reached `value`, or until a time on CLOCK_MONOTONIC. Returns whether it has. */
bool gate_wait(struct gate *gate, uint32_t value, int64_t deadline_ns);

#endif
