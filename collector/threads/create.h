/* The wrapper of pthread_create, and our own threads, which it does not list. */
#ifndef COLLECTOR_THREADS_CREATE_H
#define COLLECTOR_THREADS_CREATE_H

#include "collector/base/common.h"

#include <pthread.h>

/* /proc shows our threads under this name, which is how a search for the program's passes them over. */
#define OWN_THREAD_NAME "rankscope"

struct own_thread {
    pthread_t id;
    bool running;
};

/* All signals are blocked in it, so the program's handlers never run there. Returns 0 or an errno. */
int own_thread_start(struct own_thread *thread, void *(*routine)(void *unused));

/* Waits for it to end. If it does not in time, as when a file system hangs, it is left behind. */
bool own_thread_join(struct own_thread *thread, int limit_s);

#endif
