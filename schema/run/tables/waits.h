/* What a stalled process waits for. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_WAITS_H
#define SCHEMA_RUN_TABLES_WAITS_H

#include "schema/run/types.h"

enum wait_kind { WAIT_OTHER, WAIT_SEND, WAIT_RECEIVE, WAIT_RECEIVE_ANY, WAIT_COLLECTIVE };
enum stall_manner { STALL_NONE, STALL_ALL, STALL_ANY, STALL_POLLING, STALL_FINALIZED };
enum other_threads { OTHERS_NONE, OTHERS_IDLE, OTHERS_WORKING };

/* The stored words, as in tables.h. They are in waits.c. */
extern const char *const wait_kind_names[];
extern const char *const stall_manner_names[];
extern const char *const other_threads_names[];

#define RUN_MAX_WAITS 512

/* clang-format off */
#define WAIT_PROCESS_TABLES(X)                                                                               \
    X(stalls, stall, STALL_COLUMNS, NO_ID, 1, 2,                                                             \
      "a process that was stopped when last seen, or had waited in MPI for a second with no call returning") \
    X(waits, wait, WAIT_COLUMNS, NO_ID, RUN_MAX_WAITS, 2, "the operations that such a process had open")     \
    X(memberships, membership, MEMBERSHIP_COLUMNS, NO_ID, RUN_MAX_WAITS, 2,                                  \
      "the communicators, windows and files of such a process, and some that it had freed")

#define STALL_COLUMNS(X)                                                                                     \
    X(manner, WORD, stall_manner, 2, "its call returns when 'all' or 'any' awaited operations complete")     \
    X(from_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "since when it had waited, after the start of its window")    \
    X(to_ns, REQUIRED_NUMBER, RUN_MAX_NS, 2, "likewise, when it was last seen to wait while able to run")    \
    X(stopped, REQUIRED_NUMBER, 1, 2, "1 if a signal or a debugger had stopped it")                          \
    X(others, WORD, other_threads, 2, "the state of its threads or children that could end the wait")        \
    X(unlisted, REQUIRED_NUMBER, 1, 2, "1 if it had sends or receives open whose peer is not in waits")      \
    X(detached_bytes, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2,                                                    \
      "a bound on each send that it had buffered, or whose request it had freed")

#define WAIT_COLUMNS(X)                                                                                      \
    X(kind, WORD, wait_kind, 2, "a probe counts as a receive")                                               \
    X(awaited, REQUIRED_NUMBER, 1, 2, "1 if in_call waits for it; it may be complete if there are several")  \
    X(peer, NUMBER, RUN_MAX_RANKS - 1, 2, "in MPI_COMM_WORLD; of a collective, its root in the communicator")\
    X(tag, NUMBER, INT32_MAX, 2, "NULL if none or any")                                                      \
    X(comm, NUMBER, UINT32_MAX, 2, "as in memberships")                                                      \
    X(bytes, NUMBER, RUN_MAX_AMOUNT, 2, "a bound on a send's payload; NULL for a blocking one")              \
    X(number, NUMBER, RUN_MAX_AMOUNT, 2,                                                                     \
      "a collective's place in its communicator, from 1; or at least how many receives named the peer")

#define MEMBERSHIP_COLUMNS(X)                                                                                \
    X(comm, REQUIRED_NUMBER, UINT32_MAX, 2, "the same in all its ranks; 0 is MPI_COMM_WORLD")                \
    X(size, REQUIRED_NUMBER, RUN_MAX_RANKS, 2, "the number of those ranks")                                  \
    X(collectives, REQUIRED_NUMBER, RUN_MAX_AMOUNT, 2, "how many the process had begun on it")               \
    X(recent, TEXT, 256, 2, "the latest of them, newest first, as in 'Barrier Bcast'")

struct stall { STALL_COLUMNS(AS_FIELD) };
struct wait { WAIT_COLUMNS(AS_FIELD) };
struct membership { MEMBERSHIP_COLUMNS(AS_FIELD) };
/* clang-format on */

#endif
