/* The loaded program and libraries.
 *
 * Listing them takes a lock that glibc does not release in a forked child, so a fork on another thread waits
 * until we are done. */
#ifndef COLLECTOR_RANK_LOADER_OBJECTS_H
#define COLLECTOR_RANK_LOADER_OBJECTS_H

#include "collector/shared/common.h"

#include <link.h>

struct object {
    const char *path; /* the loader's; empty for the program */
    uintptr_t start, end;
    unsigned order; /* of loading */
};

/* As dl_iterate_phdr(). */
int objects_visit(int (*visit)(struct dl_phdr_info *info, size_t size, void *data), void *data);

bool object_at(const void *address, struct object *found);
bool object_number(unsigned order, struct object *found);
bool object_is_ours(const void *address);

/* False in the child of a process with threads, one of which may have held that lock at the fork. */
bool objects_are_safe_to_list(void);
void objects_note_thread(void);

/* How many objects have been loaded, and unloaded, so far. Zeros where they are not safe to list. */
struct object_counts {
    unsigned long long loads, unloads;
};
struct object_counts objects_counts(void);

/* Whether the object was there when the process started. */
bool object_is_original(const struct object *object);

#endif
