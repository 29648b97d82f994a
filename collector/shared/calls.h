/* The wrapped MPI calls. A row is X(name, arguments, kind, rule, form); tests compare the argument counts
 * with the installed headers. MPI_Init, MPI_Finalize and MPI_Abort are in rank/mpi/lifecycle.c. */
#ifndef COLLECTOR_SHARED_CALLS_H
#define COLLECTOR_SHARED_CALLS_H

#include "collector/shared/words.h"
#include "schema/run/run.h"

/* What a call's arguments tell. A digit is the position, from 0, of a poll's flag or a buffer's count. */
enum call_rule {
    RULE_NONE,
    RULE_SEND,
    RULE_SENDRECV,
    RULE_REPLACE,
    RULE_PARTITIONED,
    RULE_RECV,
    RULE_PROBE,
    RULE_IPROBE,
    RULE_FLAG_1,
    RULE_FLAG_2,
    RULE_FLAG_3,
    RULE_START,
    RULE_STARTALL,
    RULE_FREE_REQUEST,
    RULE_FREE_COMM,
    RULE_NEW_COMM,
    RULE_NEW_WINDOW,
    RULE_BUFFER_1,
    RULE_BUFFER_2,
    RULE_BUFFER_3,
    RULE_BCAST,
    RULE_REDUCE,
    RULE_REDUCE_SCATTER,
    RULE_REDUCE_SCATTER_BLOCK,
    RULE_GATHER,
    RULE_GATHERV,
    RULE_ALLGATHER,
    RULE_ALLGATHERV,
    RULE_SCATTER,
    RULE_SCATTERV,
    RULE_ALLTOALL,
    RULE_ALLTOALLV,
    RULE_ALLTOALLW,
    RULE_NEIGHBORS,
    RULE_NEIGHBORSV,
    RULE_NEIGHBORSW,
    RULE_REMOTE,
    RULE_GET_ACCUMULATE,
    RULE_FETCH_AND_OP,
    RULE_COMPARE_AND_SWAP,
};

enum call_form {
    PLAIN = 0,
    WIDE = 1,        /* counts are MPI_Count */
    PERSISTENT = 2,  /* the last argument receives a request, whose every start sends the payload */
    NONBLOCKING = 4, /* the last argument receives the request of a point-to-point operation */
    TOGETHER = 8, /* it blocks, and all ranks of its communicator, window or file make it in the same order */
    ONE_REQUEST = 16,  /* it completes the request that is its first argument */
    ALL_REQUESTS = 32, /* it completes an array of them, which follows their count */
    ANY_REQUEST = 64,  /* or only some of that array */
    IN_ORDER = 128,    /* as TOGETHER, but its last argument receives a request */
};

/* clang-format off */
#define AND_WIDE(X, name, count, kind, rule, form) \
    X(name, count, kind, rule, form) X(name##_c, count, kind, rule, form | WIDE)
#define SENDS(X, name, nonblocking) \
    AND_WIDE(X, name, 6, POINT, SEND, PLAIN) AND_WIDE(X, nonblocking, 7, POINT, SEND, NONBLOCKING) \
    AND_WIDE(X, name##_init, 7, POINT, SEND, PERSISTENT)
#define COLLECTIVES(X, ...) THREE_FORMS(X, TOGETHER, IN_ORDER, __VA_ARGS__)
#define NEIGHBORLY(X, ...) THREE_FORMS(X, PLAIN, PLAIN, __VA_ARGS__)
#define MAKES_COMM(X, name, count) X(name, count, SETUP, NEW_COMM, TOGETHER)
#define JOINS_COMM(X, name, count) X(name, count, SETUP, NEW_COMM, PLAIN)
#define WHOLE_FILE(X, name, count) X(name, count, IO, NONE, TOGETHER)
#define THREE_FORMS(X, form, nonblocking_form, name, nonblocking, count, rule) \
    AND_WIDE(X, name, count, COLLECTIVE, rule, form) \
    AND_WIDE(X, nonblocking, PLUS_1(count), COLLECTIVE, rule, nonblocking_form) \
    AND_WIDE(X, name##_init, PLUS_2(count), COLLECTIVE, rule, PERSISTENT)
#define TRANSFERS(X, verb) \
    AND_WIDE(X, File_##verb,                  5, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_##verb##_all,            5, IO, BUFFER_2, TOGETHER) \
    AND_WIDE(X, File_##verb##_shared,         5, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_##verb##_ordered,        5, IO, BUFFER_2, TOGETHER) \
    AND_WIDE(X, File_##verb##_at,             6, IO, BUFFER_3, PLAIN) \
    AND_WIDE(X, File_##verb##_at_all,         6, IO, BUFFER_3, TOGETHER) \
    AND_WIDE(X, File_i##verb,                 5, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_i##verb##_all,           5, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_i##verb##_shared,        5, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_i##verb##_at,            6, IO, BUFFER_3, PLAIN) \
    AND_WIDE(X, File_i##verb##_at_all,        6, IO, BUFFER_3, PLAIN) \
    AND_WIDE(X, File_##verb##_all_begin,      4, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_##verb##_ordered_begin,  4, IO, BUFFER_2, PLAIN) \
    AND_WIDE(X, File_##verb##_at_all_begin,   5, IO, BUFFER_3, PLAIN) \
    TIMED(X, File_##verb##_all_end, 3, IO) TIMED(X, File_##verb##_ordered_end, 3, IO) \
    TIMED(X, File_##verb##_at_all_end, 3, IO)
#define TIMED(X, name, count, kind) X(name, count, kind, NONE, PLAIN)

#define POINT_CALLS(X) \
    SENDS(X, Send, Isend) SENDS(X, Bsend, Ibsend) SENDS(X, Ssend, Issend) SENDS(X, Rsend, Irsend) \
    AND_WIDE(X, Recv,               7, POINT, RECV,     PLAIN) \
    AND_WIDE(X, Irecv,              7, POINT, RECV,     NONBLOCKING) \
    AND_WIDE(X, Recv_init,          7, POINT, RECV,     PERSISTENT) \
    AND_WIDE(X, Mrecv,              5, POINT, NONE,     PLAIN) \
    AND_WIDE(X, Imrecv,             5, POINT, NONE,     NONBLOCKING) \
    AND_WIDE(X, Sendrecv,          12, POINT, SENDRECV, PLAIN) \
    AND_WIDE(X, Isendrecv,         12, POINT, SENDRECV, NONBLOCKING) \
    AND_WIDE(X, Sendrecv_replace,   9, POINT, REPLACE,  PLAIN) \
    AND_WIDE(X, Isendrecv_replace,  9, POINT, REPLACE,  NONBLOCKING) \
    X(Psend_init,   9, POINT, PARTITIONED,  PERSISTENT) \
    X(Start,        1, POINT, START,        PLAIN) \
    X(Startall,     2, POINT, STARTALL,     PLAIN) \
    X(Request_free, 1, POINT, FREE_REQUEST, ONE_REQUEST) \
    TIMED(X, Precv_init, 9, POINT) TIMED(X, Pready, 2, POINT) TIMED(X, Pready_range, 3, POINT) \
    TIMED(X, Pready_list, 3, POINT) TIMED(X, Cancel, 1, POINT)

#define WAITING_CALLS(X) \
    X(Wait,    2, WAIT, NONE, ONE_REQUEST) X(Waitall,  3, WAIT, NONE, ALL_REQUESTS) \
    X(Waitany, 4, WAIT, NONE, ANY_REQUEST) X(Waitsome, 5, WAIT, NONE, ANY_REQUEST) \
    AND_WIDE(X, Buffer_detach,         2, WAIT, NONE, PLAIN) \
    AND_WIDE(X, Comm_detach_buffer,    3, WAIT, NONE, PLAIN) \
    AND_WIDE(X, Session_detach_buffer, 3, WAIT, NONE, PLAIN) \
    TIMED(X, Comm_flush_buffer, 1, WAIT) TIMED(X, Session_flush_buffer, 1, WAIT) \
    X(Probe,                   4, WAIT, PROBE,  PLAIN) \
    X(Mprobe,                  5, WAIT, PROBE,  PLAIN) \
    X(Iprobe,                  5, POLL, IPROBE, PLAIN) \
    X(Improbe,                 6, POLL, IPROBE, PLAIN) \
    X(Test,                    3, POLL, FLAG_1, ONE_REQUEST) \
    X(Testall,                 4, POLL, FLAG_2, ALL_REQUESTS) \
    X(Testany,                 5, POLL, FLAG_3, ANY_REQUEST) \
    X(Testsome,                5, POLL, FLAG_2, ANY_REQUEST) \
    X(Request_get_status,      3, POLL, FLAG_1, PLAIN) \
    X(Request_get_status_all,  4, POLL, FLAG_2, PLAIN) \
    X(Request_get_status_any,  5, POLL, FLAG_3, PLAIN) \
    X(Request_get_status_some, 5, POLL, FLAG_2, PLAIN) \
    X(Parrived,                3, POLL, FLAG_2, PLAIN) \
    X(Win_test,                2, POLL, FLAG_1, PLAIN)

#define COLLECTIVE_CALLS(X) \
    X(Barrier, 1, COLLECTIVE, NONE, TOGETHER) \
    X(Ibarrier, 2, COLLECTIVE, NONE, IN_ORDER) TIMED(X, Barrier_init, 3, COLLECTIVE) \
    COLLECTIVES(X, Bcast,                Ibcast,                5, BCAST) \
    COLLECTIVES(X, Reduce,               Ireduce,               7, REDUCE) \
    COLLECTIVES(X, Allreduce,            Iallreduce,            6, BUFFER_2) \
    COLLECTIVES(X, Scan,                 Iscan,                 6, BUFFER_2) \
    COLLECTIVES(X, Exscan,               Iexscan,               6, BUFFER_2) \
    COLLECTIVES(X, Reduce_scatter,       Ireduce_scatter,       6, REDUCE_SCATTER) \
    COLLECTIVES(X, Reduce_scatter_block, Ireduce_scatter_block, 6, REDUCE_SCATTER_BLOCK) \
    COLLECTIVES(X, Gather,               Igather,               8, GATHER) \
    COLLECTIVES(X, Gatherv,              Igatherv,              9, GATHERV) \
    COLLECTIVES(X, Allgather,            Iallgather,            7, ALLGATHER) \
    COLLECTIVES(X, Allgatherv,           Iallgatherv,           8, ALLGATHERV) \
    COLLECTIVES(X, Scatter,              Iscatter,              8, SCATTER) \
    COLLECTIVES(X, Scatterv,             Iscatterv,             9, SCATTERV) \
    COLLECTIVES(X, Alltoall,             Ialltoall,             7, ALLTOALL) \
    COLLECTIVES(X, Alltoallv,            Ialltoallv,            9, ALLTOALLV) \
    COLLECTIVES(X, Alltoallw,            Ialltoallw,            9, ALLTOALLW) \
    NEIGHBORLY(X,  Neighbor_allgather,   Ineighbor_allgather,   7, BUFFER_1) \
    NEIGHBORLY(X,  Neighbor_allgatherv,  Ineighbor_allgatherv,  8, BUFFER_1) \
    NEIGHBORLY(X,  Neighbor_alltoall,    Ineighbor_alltoall,    7, NEIGHBORS) \
    NEIGHBORLY(X,  Neighbor_alltoallv,   Ineighbor_alltoallv,   9, NEIGHBORSV) \
    NEIGHBORLY(X,  Neighbor_alltoallw,   Ineighbor_alltoallw,   9, NEIGHBORSW)

#define ONE_SIDED_CALLS(X) \
    AND_WIDE(X, Put,              8, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Rput,             9, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Get,              8, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Rget,             9, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Accumulate,       9, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Raccumulate,     10, ONE_SIDED, REMOTE,         PLAIN) \
    AND_WIDE(X, Get_accumulate,  12, ONE_SIDED, GET_ACCUMULATE, PLAIN) \
    AND_WIDE(X, Rget_accumulate, 13, ONE_SIDED, GET_ACCUMULATE, PLAIN) \
    X(Fetch_and_op,     7, ONE_SIDED, FETCH_AND_OP,     PLAIN) \
    X(Compare_and_swap, 7, ONE_SIDED, COMPARE_AND_SWAP, PLAIN) \
    X(Win_fence, 2, ONE_SIDED, NONE, TOGETHER) TIMED(X, Win_sync, 1, ONE_SIDED) \
    TIMED(X, Win_start, 3, ONE_SIDED)       TIMED(X, Win_complete, 1, ONE_SIDED) \
    TIMED(X, Win_post, 3, ONE_SIDED)        TIMED(X, Win_wait, 1, ONE_SIDED) \
    TIMED(X, Win_lock, 4, ONE_SIDED)        TIMED(X, Win_unlock, 2, ONE_SIDED) \
    TIMED(X, Win_lock_all, 2, ONE_SIDED)    TIMED(X, Win_unlock_all, 1, ONE_SIDED) \
    TIMED(X, Win_flush, 2, ONE_SIDED)       TIMED(X, Win_flush_all, 1, ONE_SIDED) \
    TIMED(X, Win_flush_local, 2, ONE_SIDED) TIMED(X, Win_flush_local_all, 1, ONE_SIDED)

#define SETUP_CALLS(X) \
    X(Comm_free,       1, SETUP, FREE_COMM, PLAIN) \
    X(Comm_disconnect, 1, SETUP, FREE_COMM, PLAIN) \
    MAKES_COMM(X, Comm_dup, 2)            MAKES_COMM(X, Comm_dup_with_info, 3) \
    TIMED(X, Comm_idup, 3, SETUP)         TIMED(X, Comm_idup_with_info, 4, SETUP) \
    MAKES_COMM(X, Comm_create, 3)         JOINS_COMM(X, Comm_create_group, 4) \
    MAKES_COMM(X, Comm_split, 4)          MAKES_COMM(X, Comm_split_type, 5) \
    TIMED(X, Comm_set_info, 2, SETUP)     JOINS_COMM(X, Comm_create_from_group, 5) \
    JOINS_COMM(X, Intercomm_create, 6)    JOINS_COMM(X, Intercomm_create_from_groups, 8) \
    MAKES_COMM(X, Intercomm_merge, 3)     TIMED(X, Comm_join, 2, SETUP) \
    TIMED(X, Comm_spawn, 8, SETUP)        TIMED(X, Comm_spawn_multiple, 9, SETUP) \
    TIMED(X, Comm_accept, 5, SETUP)       TIMED(X, Comm_connect, 5, SETUP) \
    TIMED(X, Publish_name, 3, SETUP)      TIMED(X, Unpublish_name, 3, SETUP) \
    TIMED(X, Lookup_name, 3, SETUP)       MAKES_COMM(X, Graph_create, 6) \
    MAKES_COMM(X, Cart_create, 6)         MAKES_COMM(X, Cart_sub, 3) \
    MAKES_COMM(X, Dist_graph_create, 9)   MAKES_COMM(X, Dist_graph_create_adjacent, 10) \
    AND_WIDE(X, Win_create,          6, SETUP, NEW_WINDOW, TOGETHER) \
    AND_WIDE(X, Win_allocate,        6, SETUP, NEW_WINDOW, TOGETHER) \
    AND_WIDE(X, Win_allocate_shared, 6, SETUP, NEW_WINDOW, TOGETHER) \
    X(Win_create_dynamic, 3, SETUP, NEW_WINDOW, TOGETHER) \
    X(Win_free, 1, SETUP, NONE, TOGETHER)  TIMED(X, Win_set_info, 2, SETUP) \
    TIMED(X, Win_attach, 3, SETUP)         TIMED(X, Win_detach, 2, SETUP)

#define IO_CALLS(X) \
    TRANSFERS(X, read) TRANSFERS(X, write) \
    WHOLE_FILE(X, File_open, 5)         WHOLE_FILE(X, File_close, 1)      TIMED(X, File_delete, 2, IO) \
    WHOLE_FILE(X, File_set_size, 2)     TIMED(X, File_get_size, 2, IO)    TIMED(X, File_preallocate, 2, IO) \
    WHOLE_FILE(X, File_set_view, 6)     TIMED(X, File_set_info, 2, IO)    WHOLE_FILE(X, File_sync, 1) \
    TIMED(X, File_set_atomicity, 2, IO) TIMED(X, File_seek, 3, IO)        TIMED(X, File_seek_shared, 3, IO) \
    TIMED(X, File_get_position_shared, 2, IO)

#define WRAPPED_CALLS(X) \
    POINT_CALLS(X) WAITING_CALLS(X) COLLECTIVE_CALLS(X) ONE_SIDED_CALLS(X) SETUP_CALLS(X) IO_CALLS(X)

/* These are not timed, but a rank can be seen in them. */
#define LIFECYCLE_CALLS(X) \
    TIMED(X, Init, 2, SETUP) TIMED(X, Init_thread, 4, SETUP) TIMED(X, Finalize, 0, SETUP) TIMED(X, Abort, 2, SETUP)

#define AS_ID(name, ...) CALL_##name,
enum call_id { CALL_NONE, WRAPPED_CALLS(AS_ID) LIFECYCLE_CALLS(AS_ID) CALL_COUNT };
/* clang-format on */

/* Holds no pointers: every process that we are preloaded into would have to relocate them. */
struct call_row {
    char profiling_name[36]; /* "PMPI_Send"; the plain name starts one further */
    uint8_t arguments, kind, rule, form;
};

INTERNAL const struct call_row call_rows[CALL_COUNT];

HOT bool rule_names_peer(enum call_rule rule)
{
    return rule >= RULE_SEND && rule <= RULE_IPROBE && rule != RULE_PARTITIONED;
}

HOT bool call_names_peer(const struct call_row *row)
{
    return rule_names_peer(row->rule) && !(row->form & (NONBLOCKING | PERSISTENT));
}

/* The root is the argument before the communicator. */
HOT bool rule_has_root(enum call_rule rule)
{
    return rule == RULE_BCAST || rule == RULE_REDUCE || rule == RULE_GATHER || rule == RULE_GATHERV
           || rule == RULE_SCATTER || rule == RULE_SCATTERV;
}

/* Such a send completes at once, while its message may stay in the buffer. */
HOT bool call_is_buffered(enum call_id id)
{
    return id >= CALL_Bsend && id <= CALL_Bsend_init_c;
}

/* Positions among the arguments, for a rule that names a peer. The tag follows the peer. */
HOT int rule_peer_at(enum call_rule rule)
{
    return rule == RULE_SENDRECV ? 8 : rule == RULE_REPLACE ? 5 : rule >= RULE_PROBE ? 0 : 3;
}

HOT int rule_comm_at(enum call_rule rule)
{
    return rule_peer_at(rule) + 2;
}

static inline const char *call_name(enum call_id id)
{
    return call_rows[id].profiling_name + 1;
}

#endif
