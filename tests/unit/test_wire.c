/* Ranks and their writer talk only to their own user. */
#include "collector/node/wire.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { STRANGER = 65534, SKIPPED = 77 };

static int listen_here(unsigned number)
{
    int listener = wire_listen((uint64_t)getpid(), number);

    REQUIRE(listener >= 0);
    return listener;
}

static void test_one_writer_hears_its_own_user(void)
{
    int listener = listen_here(0), rank = wire_connect((uint64_t)getpid(), 0, 1000);
    int64_t pid = 0;
    int writer = wire_accept(listener, &pid);
    char text[3] = "";

    CHECK("the rank's pid", pid == getpid());
    CHECK("a message", wire_send(rank, "hi", 2) && wire_receive(writer, text, 2));
    CHECK_TEXT("a message", text, "hi");
    CHECK("a second writer", wire_listen((uint64_t)getpid(), 0) < 0 && errno == EADDRINUSE);
    close(listener);
    CHECK("the writer is gone", wire_connect((uint64_t)getpid(), 0, 1000) < 0 && errno == ECONNREFUSED);
}

static void test_a_rank_sends_nothing_to_another_user(void)
{
    int listener = listen_here(1);

    REQUIRE(seteuid(STRANGER) == 0 && listen(listener, 1) == 0
            && seteuid(0) == 0); /* listen() sets the owner */
    CHECK("refused", wire_connect((uint64_t)getpid(), 1, 1000) < 0 && errno == EPERM);
}

static void test_a_writer_takes_nothing_from_another_user(void)
{
    struct sockaddr_un address;
    socklen_t size = sizeof address;
    int listener = listen_here(2), visitor = socket(AF_UNIX, SOCK_STREAM, 0);

    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    REQUIRE(seteuid(STRANGER) == 0 && connect(visitor, (struct sockaddr *)&address, size) == 0
            && seteuid(0) == 0);
    CHECK("refused", wire_accept(listener, NULL) < 0 && errno == EPERM);
}

int main(void)
{
    CU_TestInfo tests[] = { TEST(test_one_writer_hears_its_own_user),
                            TEST(test_a_rank_sends_nothing_to_another_user),
                            TEST(test_a_writer_takes_nothing_from_another_user), CU_TEST_INFO_NULL };

    if (geteuid() == 0)
        return unit_run(__FILE__, tests);
    puts("SKIP: acting as another user needs root");
    return SKIPPED;
}
