/* Finding the definition that a caller would have reached without us.
 *
 * RTLD_NEXT is not enough: it does not see a library that was loaded with RTLD_LOCAL, and a process may hold
 * two private copies of one runtime. So the answer depends on which library asks. */
#ifndef COLLECTOR_RANK_LOADER_RESOLVE_H
#define COLLECTOR_RANK_LOADER_RESOLVE_H

#include "collector/rank/loader/objects.h"

/* The C library's dlsym(), which we wrap. */
typedef void *(*dlsym_function)(void *handle, const char *name);
dlsym_function real_dlsym(void);

/* The same, but a failure leaves no message for the program's next dlerror(). */
void *resolve_quietly(void *handle, const char *name);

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
