/* What a stalled process waits for. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_WAITS_H
#define SCHEMA_RUN_TABLES_WAITS_H

#include "schema/run/types.h"

enum wait_kind { WAIT_OTHER, WAIT_SEND, WAIT_RECEIVE, WAIT_RECEIVE_ANY, WAIT_COLLECTIVE, WAIT_MEMBER };
extern const char *const wait_kind_names[];

/* clang-format off */
#define WAIT_PROCESS_TABLES(X)                                                                               \
    X(waits, wait, WAIT_COLUMNS, NO_ID, 512, 2,                                                              \
      "what an unfinished process had open when last seen, if none of its calls had returned for a second")

#define WAIT_COLUMNS(X)                                                                                      \
    X(kind, WORD, wait_kind, 2, "'member' only says that the process belongs to the communicator")           \
    X(awaited, REQUIRED_NUMBER, 1, 2, "1 if in_call waits for it; it may be complete if there are several")  \
    X(peer, NUMBER, RUN_MAX_RANKS - 1, 2, "in MPI_COMM_WORLD")                                               \
    X(tag, NUMBER, INT32_MAX, 2, "NULL if none or any")                                                      \
    X(comm, NUMBER, UINT32_MAX, 2, "the same for communicators of the same ranks; 0 for all ranks")          \
    X(comm_size, NUMBER, RUN_MAX_RANKS, 2, "the number of those ranks")                                      \
    X(begun, NUMBER, RUN_MAX_AMOUNT, 2,                                                                      \
      "so far: at least this many receives from the peer, or the blocking collectives on the communicator")

struct wait { WAIT_COLUMNS(AS_FIELD) };
/* clang-format on */

#endif
