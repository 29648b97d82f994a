#include "collector/shared/meeting.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* A rank sends at once, so only one that is stopped or starved keeps the monitor this long. */
enum { SENDER_LIMIT_MS = 500 };

/* The link reads "pid:[4026531836]". */
static unsigned long namespace_number(const char *path)
{
    char link[64] = "";

    return readlink(path, link, sizeof link - 1) > 0 ? strtoul(link + strcspn(link, "0123456789"), NULL, 10)
                                                     : 0;
}

/* A monitor can only look into ranks of its own pid and user namespaces, so others get their own. */
static socklen_t address_of(uint64_t place, unsigned number, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    int length =
        snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "rankscope-%s-%u-%lx-%lx-%016llx-%u",
                 RANKSCOPE_VERSION, geteuid(), namespace_number("/proc/self/ns/pid"),
                 namespace_number("/proc/self/ns/user"), (unsigned long long)place, number);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static void set_limit(int fd, int option, int limit_ms)
{
    const struct timeval limit = { limit_ms / 1000, limit_ms % 1000 * 1000L };

    setsockopt(fd, SOL_SOCKET, option, &limit, sizeof limit);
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

int meeting_listen(uint64_t place, unsigned number)
{
    struct sockaddr_un address;
    socklen_t size = address_of(place, number, &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, SOMAXCONN) < 0))
        return give_up(fd, errno);
    return fd;
}

int meeting_connect(uint64_t place, unsigned number, int limit_ms)
{
    struct sockaddr_un address;
    socklen_t size = address_of(place, number, &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    set_limit(fd, SO_SNDTIMEO, limit_ms);
    return connect(fd, (struct sockaddr *)&address, size) < 0 ? give_up(fd, errno) : check_peer(fd, NULL);
}

int meeting_accept(int listener, int64_t *pid)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        return -1;
    set_limit(fd, SO_RCVTIMEO, SENDER_LIMIT_MS);
    return check_peer(fd, pid);
}

/* One byte, with room for one descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec vector;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *parcel_prepare(struct parcel *parcel)
{
    *parcel = (struct parcel){ .vector = { &parcel->byte, 1 },
                               .message = { .msg_iov = &parcel->vector,
                                            .msg_iovlen = 1,
                                            .msg_control = parcel->control,
                                            .msg_controllen = sizeof parcel->control } };
    return (struct cmsghdr *)parcel->control;
}

bool meeting_send(int connection, int fd)
{
    struct parcel parcel;
    struct cmsghdr *rights = parcel_prepare(&parcel);

    rights->cmsg_len = CMSG_LEN(sizeof fd);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    return sendmsg(connection, &parcel.message, MSG_NOSIGNAL) == 1;
}

int meeting_receive(int connection)
{
    struct parcel parcel;
    const struct cmsghdr *rights = parcel_prepare(&parcel);
    int fd = -1;

    if (recvmsg(connection, &parcel.message, MSG_CMSG_CLOEXEC) == 1 && rights->cmsg_type == SCM_RIGHTS
        && rights->cmsg_len == CMSG_LEN(sizeof fd))
        memcpy(&fd, CMSG_DATA(rights), sizeof fd);
    return fd;
}
