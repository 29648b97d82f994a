/* How a rank knows its launcher. This is all that libcollect.so links, so it needs libc alone, never
 * allocates or exits, and never refers to a `struct launcher`. */
#ifndef LAUNCHERS_SIGNS_H
#define LAUNCHERS_SIGNS_H

#include <stdbool.h>

/* The innermost launcher comes first: the variables of one around it describe its daemons, not the rank. */
#define LAUNCHERS(X) X(open_mpi) X(intel) X(hydra) X(mpirun_rsh) X(pals) X(flux) X(srun) X(none)

/* Each list is ended by NULL. */
struct launcher_signs {
    const char *name; /* as a run stores it */

    /* Variables of a rank. */
    const char *sign;                     /* set by this launcher alone; NULL if its proxy is the sign */
    const char *rank, *size, *local_rank; /* the last counts the ranks of one node, and may be NULL */
    const char *keys[5];                  /* together they tell one launch from another */
    const char *interactive; /* set in a shell, where `size` is not that of what the user types */
    /* The launcher that has set this one's variables in imitation, or NULL. */
    const struct launcher_signs *(*imitator)(char *const *environment);

    /* Ancestors of a rank, by how their names start. */
    const char *proxy[3], *proxy_keys[3]; /* a daemon, and its options that serve as keys */
    const char *commands[5];              /* the process that holds the launch line */
    const char *becomes, *typed_as;       /* a longer name that this process takes, and what the user typed */
};

#define AS_SIGNS(name) extern const struct launcher_signs name##_signs;
LAUNCHERS(AS_SIGNS)

extern const struct launcher_signs *const all_signs[]; /* in that order, ended by NULL */

/* `proxied` is the launcher whose proxy is an ancestor, or NULL. Without any sign, the result is "none". */
const struct launcher_signs *signs_find(char *const *environment, const struct launcher_signs *proxied);
const char *signs_variable(char *const *environment, const char *name); /* NULL if unset or empty */

#endif
