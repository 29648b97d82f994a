/* How a rank talks to its node's writer: it connects to an abstract socket, sends one snapshot, reads one
 * reply and hangs up. So nothing is left in /tmp or /dev/shm, and the writer holds no descriptor a rank. */
#ifndef COLLECTOR_NODE_WIRE_H
#define COLLECTOR_NODE_WIRE_H

#include "collector/snapshot.h"

struct greeting {
    /* What the rank learnt from its previous writer, for one that has just taken over. */
    int64_t nodes;
    bool complained;
};

struct reply {
    enum {
        REPLY_TAKEN,
        REPLY_FOREIGN, /* another process already has this rank: try the next address */
        REPLY_STOP,    /* this node cannot be recorded, and the writer has said why */
    } verdict;
    int64_t due_in_ns; /* the next snapshot */
    struct greeting state;
};

/* Addresses of one meeting place are numbered. These return -1 with errno. */
int wire_listen(uint64_t meeting_place, unsigned number);
int wire_connect(uint64_t meeting_place, unsigned number, int limit_ms); /* EPERM: another user is there */
int wire_accept(int listener, int64_t *pid);                             /* likewise */

bool wire_send(int fd, const void *bytes, size_t size);
bool wire_receive(int fd, void *bytes, size_t size);

#endif
