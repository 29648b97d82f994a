/* What all of the collector shares. */
#ifndef COLLECTOR_SHARED_COMMON_H
#define COLLECTOR_SHARED_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 8, "arguments pass through as 64-bit words");

#define EXPORT __attribute__((visibility("default")))
#define INTERNAL extern __attribute__((visibility("hidden")))
#define HOT static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A preloaded library is there from the start, so its thread-local data is one load away. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For a field that one thread writes and the monitor reads. On x86 these are plain moves. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)
#define ADD(field, amount) STORE(field, (field) + (amount))
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define RELEASE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)

/* Any argument of a wrapped function: all are integers or pointers. An int's upper half is garbage. */
typedef void *word;

static inline int word_int(word value)
{
    return (int)(intptr_t)value;
}

static inline word int_word(intptr_t value)
{
    return (word)value; /* NOLINT(performance-no-int-to-ptr): a handle or a constant, never followed */
}

#endif
