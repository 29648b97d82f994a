/* Runs processes under a seccomp filter, and turns one of their system calls, or their monitor's, into a
 * fault. */
#ifndef TESTS_SUPPORT_SABOTEUR_H
#define TESTS_SUPPORT_SABOTEUR_H

#include <stdbool.h>
#include <sys/types.h>

enum { SABOTEUR_RANKS = 2 };
enum fault {
    FAULT_NONE,
    FAULT_FAIL,
    FAULT_FULL_DISK,
    FAULT_KILL_RANK,
    FAULT_KILL_MONITOR,
    FAULT_KILL_BOTH,
    FAULT_COUNT
};
enum call_class { CALLS_OF_RANKS, CALLS_OF_MONITOR, CALLS_THAT_WRITE, CALL_CLASSES };

struct sabotage {
    enum fault fault;
    enum call_class among; /* it strikes at this one's call number `at`, from 1 */
    long at;
    int cause, victim; /* the errno of FAULT_FAIL, and the rank to kill */

    /* What happened. */
    long seen[CALL_CLASSES];
    bool struck, hung;
    int statuses[SABOTEUR_RANKS]; /* as waitpid() gives them */
};

/* Calls start(rank) in a new process for each rank, and returns when those and all their descendants have
 * ended. A rank's calls count once it has called getpgid(). False if seccomp cannot do this here. */
bool sabotage_run(struct sabotage *sabotage, void (*start)(int rank));

#endif
