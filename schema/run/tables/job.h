/* Whose job a launch belongs to. These are columns of the launch's row, written as in tables.h.
 *
 * All of it comes from the user's own process, so it is a claim. The owner of the file is the witness.
 * An allocation is known by that owner, `cluster`, `job` and `job_restarts`. */
#ifndef SCHEMA_RUN_TABLES_JOB_H
#define SCHEMA_RUN_TABLES_JOB_H

#include "schema/run/types.h"

#define RUN_MAX_JOB_TEXT 256 /* bytes */

/* clang-format off */
#define JOB_COLUMNS(X)                                                                                       \
    X(user, TEXT, RUN_MAX_JOB_TEXT, 2, "the login name of the user who ran it")                              \
    X(uid, NUMBER, UINT32_MAX, 2, "that user's id, as the ranks had it")                                     \
    X(scheduler, TEXT, RUN_MAX_JOB_TEXT, 2, "'slurm', 'pbs', 'lsf' or 'flux'; NULL outside a job")           \
    X(cluster, TEXT, RUN_MAX_JOB_TEXT, 2, "the scheduler's name for the cluster")                            \
    X(job, TEXT, RUN_MAX_JOB_TEXT, 2, "the scheduler's id; each task of an array has its own")               \
    X(job_name, TEXT, RUN_MAX_JOB_TEXT, 2, "the name that the job was submitted under")                      \
    X(step, TEXT, RUN_MAX_JOB_TEXT, 2, "the scheduler's id for the step, if it started the ranks itself")    \
    X(account, TEXT, RUN_MAX_JOB_TEXT, 2, "the account or project that is charged")                          \
    X(partition, TEXT, RUN_MAX_JOB_TEXT, 2, "the partition or queue")                                        \
    X(job_restarts, NUMBER, INT32_MAX, 2, "how often the job had been requeued")                             \
    X(job_started_at, NUMBER, RUN_MAX_AMOUNT, 2, "when the scheduler started the job, or last restarted it") \
    X(job_nodes, NUMBER, INT32_MAX, 2, "nodes in the whole allocation, used by this launch or not")          \
    X(job_cpus, NUMBER, INT32_MAX, 2, "CPUs in the whole allocation, as the scheduler counts them")
/* clang-format on */

#endif
