/* Sets of a node's GPUs, or of its network cards. */
#ifndef ANALYZER_DEVICES_DEVICE_SET_H
#define ANALYZER_DEVICES_DEVICE_SET_H

#include "schema/run/run.h"

typedef uint64_t device_set; /* bit i is the node's device i */
_Static_assert(RUN_MAX_DEVICES <= 64, "a set of devices needs more bits");

static inline device_set set_of(size_t device)
{
    return UINT64_C(1) << device;
}

static inline device_set set_of_all(size_t count)
{
    return count < 64 ? set_of(count) - 1 : UINT64_MAX;
}

static inline bool set_has(device_set set, size_t device)
{
    return set >> device & 1;
}

static inline size_t set_count(device_set set)
{
    return (size_t)__builtin_popcountll(set);
}

/* The set must not be empty. */
static inline size_t set_first(device_set set)
{
    return (size_t)__builtin_ctzll(set);
}

#define EACH_DEVICE(device, set) \
    for (size_t left_ = (set), device = 0; left_ && (device = set_first(left_), true); left_ &= left_ - 1)

/* Reads a list such as "0-1,3" of a node that has `count` devices. Returns false, and leaves `set` alone, if
 * the list is NULL, malformed or names a device that the node lacks. */
bool set_read(const char *list, size_t count, device_set *set);

#endif
