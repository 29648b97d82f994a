#include "collector/node/wire.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* A rank sends at once, so only one that is stopped or starved keeps the writer this long. */
enum { SENDER_LIMIT_MS = 500 };

static socklen_t address_of(uint64_t meeting_place, unsigned number, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "rankscope-%s-%u-%016llx-%u",
                          RANKSCOPE_VERSION, geteuid(), (unsigned long long)meeting_place, number);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static void set_limit(int fd, int limit_ms)
{
    const struct timeval limit = { limit_ms / 1000, limit_ms % 1000 * 1000L };

    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

/* Anyone on the node can reach an abstract socket, so both ends check who the other is. */
static int check_peer(int fd, int64_t *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid())
        return give_up(fd, EPERM);
    if (pid)
        *pid = peer.pid;
    return fd;
}

int wire_listen(uint64_t meeting_place, unsigned number)
{
    struct sockaddr_un address;
    socklen_t size = address_of(meeting_place, number, &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, SOMAXCONN) < 0))
        return give_up(fd, errno);
    return fd;
}

int wire_connect(uint64_t meeting_place, unsigned number, int limit_ms)
{
    struct sockaddr_un address;
    socklen_t size = address_of(meeting_place, number, &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    set_limit(fd, limit_ms);
    return connect(fd, (struct sockaddr *)&address, size) < 0 ? give_up(fd, errno) : check_peer(fd, NULL);
}

int wire_accept(int listener, int64_t *pid)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        return -1;
    set_limit(fd, SENDER_LIMIT_MS);
    return check_peer(fd, pid);
}

/* With a time limit set, a stop and continue interrupts a socket call even though signals are blocked. */
bool wire_send(int fd, const void *bytes, size_t size)
{
    for (const char *at = bytes, *end = at + size; at < end;) {
        ssize_t sent = send(fd, at, (size_t)(end - at), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += sent > 0 ? sent : 0;
    }
    return true;
}

bool wire_receive(int fd, void *bytes, size_t size)
{
    for (char *at = bytes, *end = at + size; at < end;) {
        ssize_t got = recv(fd, at, (size_t)(end - at), 0);
        if (got == 0)
            errno = ECONNRESET;
        if (got <= 0 && errno != EINTR)
            return false;
        at += got > 0 ? got : 0;
    }
    return true;
}
