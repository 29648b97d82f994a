/* Finding the definition that a caller would have reached without us.
 *
 * RTLD_NEXT is not enough: it does not see a library that was loaded with RTLD_LOCAL, and a process may hold
 * two private copies of one runtime. So the answer depends on which library asks. */
#ifndef COLLECTOR_BASE_RESOLVE_H
#define COLLECTOR_BASE_RESOLVE_H

#include "collector/base/common.h"

/* A loaded program or library. */
struct object {
    const char *path; /* the loader's; empty for the program */
    uintptr_t start, end;
    unsigned order; /* of loading */
};

bool object_at(const void *address, struct object *found);

/* The next definition of `name` if it has been there since the process started: then it is everyone's. */
void *resolve_for_all(const char *name);

/* The definition for the library at `caller`, or failing that any but ours; NULL if there is none.
 * Its library stays loaded from then on. This is slow, and takes the loader's lock. */
void *resolve_for(const void *caller, const char *name);

/* A symbol as the library at `inside` sees it, unless that would be one of ours. */
void *resolve_beside(const void *inside, const char *name);

/* Remembers something for each calling library until any library is unloaded. Zero is a valid empty memo. */
struct memo {
    struct memo_entry {
        uintptr_t start, end;
        size_t key;
        void *value;
    } entries[256];
    unsigned long long unloads;
    bool busy;
};

void *memo_get(struct memo *memo, const void *caller, size_t key); /* NULL if not remembered */
void memo_put(struct memo *memo, const void *caller, size_t key, void *value);

#endif
