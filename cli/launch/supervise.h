/* Stands between a shell and a job, so that the shell sees no difference. An `ending` is a wait status. */
#ifndef CLI_LAUNCH_SUPERVISE_H
#define CLI_LAUNCH_SUPERVISE_H

#include "cli/launch/launch.h"

/* Runs the command to its end, passing signals on. Returns -1 if it could not start, with the ending that a
 * shell would report. */
int supervise_job(char *const *words, int *ending, struct error *err);

/* The last signal that told this process to stop the job, or 0. */
int supervise_interruption(void);

/* Replaces this process with the command. Returns only on failure, with the status that a shell would give.
 */
int supervise_become(char *const *words, struct error *err);

/* Calls `report` in a process of its own, so that nothing which befalls it can change the job's status. */
void supervise_afterwards(void (*report)(const struct launch *launch, int ending),
                          const struct launch *launch, int ending);

/* Returns the job's exit status, or dies by the signal that killed the job. */
int supervise_exit_as(int ending);

#endif
