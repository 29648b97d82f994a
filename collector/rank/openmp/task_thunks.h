/* libgomp runs tasks while a thread waits in a barrier, and that is work. It copies a task's data, so the
 * data cannot carry the function for us: each task function gets a small stand-in of its own. */
#ifndef COLLECTOR_RANK_OPENMP_TASK_THUNKS_H
#define COLLECTOR_RANK_OPENMP_TASK_THUNKS_H

/* A function that runs `function` as work. When none is left: `function`, and OpenMP goes unreported. */
void *task_thunk(void *function);

#endif
