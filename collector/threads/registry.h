/* The program's threads, living and ended, in bounded memory. */
#ifndef COLLECTOR_THREADS_REGISTRY_H
#define COLLECTOR_THREADS_REGISTRY_H

#include "collector/threads/watched.h"

/* Ended threads keep their own rows up to the first number, and those that did real work up to the second. */
enum { ENDED_ROWS = 256, ENDED_BUSY_ROWS = 1024 };

/* Read and change it only between registry_lock() and registry_unlock(). */
struct registry {
    struct watched *living, *ended;
    size_t ended_count, discovered_count;
    struct watched folded[ROLE_COUNT]; /* the rest of the ended threads */
    struct meter *ended_calls;         /* of all ended threads; NULL if none made any */
    bool window_open;
    int64_t lately_ended[64]; /* tids that /proc may still show */
    size_t endings;
};

INTERNAL struct registry registry;
INTERNAL THREAD_LOCAL struct watched *this_thread;

/* The result goes to registry_unlock(). The thread cannot be cancelled in between. */
int registry_lock(void);
void registry_unlock(int state);

/* For a new thread, by its creator. NULL when memory runs out. */
struct watched *registry_prepare(enum thread_role role);
void registry_cancel(struct watched *unstarted);
/* By the thread itself. Its end is then noticed by itself. */
void registry_enter(struct watched *self);

/* The calling thread, which is entered if it is new to us; and its meter. NULL when memory runs out. */
struct watched *registry_self(void);
struct meter *registry_meter(void);

/* With the lock held. */
void registry_add(struct watched *thread);
void registry_retire(struct watched *thread);

#endif
