/* A list of jobs, shared among a few threads. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_THREADS = 4, MOST_JOBS = 64 };

struct jobs {
    uint64_t wanted;       /* a bit per job. The lowest that is ready starts first. */
    const uint64_t *needs; /* by job: the wanted ones that must end before it. NULL if none must. */
    void (*run)(void *context, unsigned job);
    void *context;
};

/* Returns when all have ended. The caller takes part, and works alone unless `shared`, or if no thread
 * starts.
 */
void parallel_run(const struct jobs *jobs, bool shared);
/* Tells apart the threads of one parallel_run(): 0 in the caller, and below MOST_THREADS in the others. */
unsigned parallel_thread(void);

#endif
