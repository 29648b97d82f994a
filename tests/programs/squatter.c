/* squatter listen|bind|stuff NAME COUNT: holds the abstract sockets NAME0, NAME1... until it is killed, and
 * says "ready" once it does. With "stuff", it also fills their queues. It names any data that it is sent. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST = 2048 };

static int hold(const char *how, const char *name, int number)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    const int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s%d", name, number);
    const socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), stuffs = strcmp(how, "stuff") == 0;

    if (bind(fd, (struct sockaddr *)&address, size) < 0
        || (strcmp(how, "bind") != 0 && listen(fd, stuffs ? 0 : 16) < 0))
        exit(1);
    while (stuffs
           && connect(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), (struct sockaddr *)&address, size)
                  == 0)
        ;
    return fd;
}

int main(int argc, char **argv)
{
    static int held[MOST];
    const int count = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    struct rlimit files;
    char byte;

    if (count < 1 || count > MOST || getrlimit(RLIMIT_NOFILE, &files) < 0)
        return 2;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
    for (int i = 0; i < count; i++)
        held[i] = hold(argv[1], argv[2], i);
    puts("ready");
    for (fflush(stdout); strcmp(argv[1], "listen") == 0; usleep(20000)) {
        const int connection = accept(held[0], NULL, NULL);

        if (connection >= 0 && read(connection, &byte, 1) > 0 && puts("received") >= 0)
            fflush(stdout);
        close(connection);
    }
    return pause();
}
