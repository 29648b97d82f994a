/* How a job ended, and which rank was the first to fail. docs/failures.md gives the rules. */
#ifndef ANALYZER_STATUS_ENDING_H
#define ANALYZER_STATUS_ENDING_H

#include "base/units.h"
#include "schema/run/run.h"

enum end_cause {
    END_UNKNOWN,
    END_FINISHED,
    END_EXIT,
    END_ABORT,
    END_SIGNAL,
    END_OUT_OF_MEMORY,
    END_TIME_LIMIT
};
extern const char *const end_cause_names[]; /* NULL for END_UNKNOWN */

enum end_progress { END_PROGRESS_UNKNOWN, END_PROGRESSING, END_STALLED };

struct job_ending {
    enum end_cause cause; /* a failure is known while other ranks may still be running */
    bool running;         /* some rank is still there */
    bool failed;          /* known to have gone wrong, even if the cause is not */
    bool cut_short;       /* the record of some rank stops before its end */
    bool lost_launcher;   /* it ended first, and the ranks then exited */
    bool after_finalize;  /* every rank had reached MPI_Finalize */

    const struct process *process; /* the first to fail, or the one that grew; NULL if none stands out */
    int64_t status;                /* of END_EXIT, or the code of END_ABORT; or UNKNOWN */
    int64_t signal;                /* or UNKNOWN */
    bool from_outside;             /* END_SIGNAL was sent to the whole job */
    int64_t time_left_ns;          /* until the time limit, for a signal from outside; or UNKNOWN */

    const struct node *full_node; /* of END_OUT_OF_MEMORY */
    bool by_kernel;               /* it counted a kill there; otherwise the job was over Slurm's grant */

    enum end_progress progress; /* of END_TIME_LIMIT */
    int64_t quiet_ns;           /* since any MPI call last returned, or UNKNOWN */
};

struct job_ending job_ending_of(const struct run *run);

/* A rank of format 2 that is gone, although the monitor did not see it end. */
bool process_is_cut_short(const struct process *p);

/* The part of job_ending_of() that tells whether a failure was for lack of memory. Returns whether it was. */
bool ending_find_full_node(struct job_ending *ending, const struct run *run);

struct label as_signal(int64_t signal); /* "SIGSEGV", "signal 40" */

/* One or two sentences on a job that failed. NULL if there is no known cause. The caller frees it. */
char *job_ending_words(const struct job_ending *ending, const struct run *run);

#endif
