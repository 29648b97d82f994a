/* Which rank was the first to fail, told apart from those that the launcher then killed. */
#ifndef ANALYZER_STATUS_FIRST_FAILURE_H
#define ANALYZER_STATUS_FIRST_FAILURE_H

#include "schema/run/run.h"

enum fate {
    FATE_NONE,    /* it ended well, or has not been seen to end */
    FATE_CRASHED, /* by a signal that launchers do not send */
    FATE_QUIT,    /* by MPI_Abort or exit */
    FATE_STOPPED, /* by a signal that they do send, or one that is not known */
};

enum fate process_fate(const struct process *p);
int64_t process_signal(const struct process *p); /* that ended it, or UNKNOWN */
/* It ended with no known status or signal: an older kernel may keep none, and exec leaves none. */
bool process_fate_is_lost(const struct process *p);
/* Open MPI makes a rank exit when its launcher is gone. */
bool process_lost_its_launcher(const struct process *p);

struct failure {
    const struct process *process; /* NULL if no rank was seen to fail */
    enum fate fate;
    bool alone;          /* it was not stopped together with the others */
    int64_t at;          /* by its host's clock */
    int64_t outlived_ns; /* for how long after that some rank was still seen */
};

struct failure first_failure(const struct run *run);

#endif
