/* Marks regions of a program for rankscope. There is nothing to link, and without rankscope the calls do
 * nothing.
 *
 *     rankscope_region_begin("solve");
 *     ...
 *     rankscope_region_end("solve");
 *
 * Regions may nest, overlap and recurse. A region ends on the thread that began it. The name is copied.
 * This file may be copied into a project: it works with every later rankscope. */
#ifndef RANKSCOPE_H
#define RANKSCOPE_H

#include <stdlib.h>

#ifdef __cplusplus
#define RANKSCOPE_CAST_(type, value) static_cast<type>(value)
extern "C" {
#else
#define RANKSCOPE_CAST_(type, value) ((type)(value))
#endif

/* No variable can have this name, so getenv() gives NULL unless the collector is there to answer. Unlike
 * dlsym() or a weak symbol, that works with every linker and glibc. */
#define RANKSCOPE_CALLS_NAME_ "=rankscope regions 1"

struct rankscope_calls_ {
    void (*begin)(const char *name);
    void (*end)(const char *name);
};

static __inline__ const struct rankscope_calls_ *rankscope_find_calls_(void)
{
    static struct rankscope_calls_ none;
    static const void *known;
    const void *calls = __atomic_load_n(&known, __ATOMIC_RELAXED);

    if (!calls) {
        calls = getenv(RANKSCOPE_CALLS_NAME_);
        if (!calls)
            calls = &none;
        __atomic_store_n(&known, calls, __ATOMIC_RELAXED);
    }
    return RANKSCOPE_CAST_(const struct rankscope_calls_ *, calls);
}

static __inline__ void rankscope_region_begin(const char *name)
{
    const struct rankscope_calls_ *calls = rankscope_find_calls_();

    if (calls->begin)
        calls->begin(name);
}

static __inline__ void rankscope_region_end(const char *name)
{
    const struct rankscope_calls_ *calls = rankscope_find_calls_();

    if (calls->end)
        calls->end(name);
}

#ifdef __cplusplus
}
#endif

#endif
