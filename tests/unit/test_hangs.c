/* Which states of a job are hangs. Each case is staged row by row, and read from the headline. */
#include "analyzer/hangs/hang.h"
#include "tests/support/diagnosis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECONDS = 1000, ROOM = 4, SUB = 99, ANY = -1 };

static struct run *run;

static void job(int64_t nodes, int64_t ranks)
{
    run = synthetic_run(
        (struct synthetic){ .nodes = nodes, .ranks = ranks, .seconds = SECONDS, .useful = 0.1, .steps = 2 });
    for (int64_t rank = 0; rank < ranks; rank++) {
        struct process *p = synthetic_rank(run, rank);

        synthetic_hang(run, rank, NULL, 0, UNKNOWN);
        p->unlisted_sent_bytes = 0;
        p->alive = true;
    }
    run->state = RUN_RUNNING;
}

/* The rank has been in `call` for the last `seconds`, after one MPI_Bcast. */
static struct process *stall(int64_t rank, const char *call, double seconds)
{
    struct process *p = synthetic_rank(run, rank);

    p->in_call = call;
    p->stalls = synthetic_alloc(run, p->stall_count = 1, sizeof *p->stalls);
    *p->stalls = (struct stall){ .manner = strstr(call, "Test")  ? STALL_POLLING
                                           : strstr(call, "any") ? STALL_ANY
                                                                 : STALL_ALL,
                                 .from_ns = synthetic_ns(SECONDS - seconds),
                                 .to_ns = synthetic_ns(SECONDS) };
    p->waits = synthetic_alloc(run, ROOM, sizeof *p->waits);
    p->memberships = synthetic_alloc(run, ROOM, sizeof *p->memberships);
    p->memberships[p->membership_count++] = (struct membership){ 0, run->world_size, 1, "Bcast" };
    return p;
}

static struct wait *add(struct process *p, enum wait_kind kind, int64_t peer, int64_t tag)
{
    p->waits[p->wait_count] =
        (struct wait){ kind, true, peer, tag, 0, UNKNOWN, kind == WAIT_RECEIVE ? 1 : UNKNOWN };
    return &p->waits[p->wait_count++];
}

static struct process *receives(int64_t rank, int64_t from, double seconds)
{
    struct process *p = stall(rank, "MPI_Recv", seconds);

    add(p, from == ANY ? WAIT_RECEIVE_ANY : WAIT_RECEIVE, from, 7);
    return p;
}

/* `recent` starts with the call's own name. */
static struct process *joins(int64_t rank, const char *call, const char *recent, int64_t number,
                             double seconds)
{
    struct process *p = stall(rank, call, seconds);

    *p->memberships = (struct membership){ 0, run->world_size, number, recent };
    add(p, WAIT_COLLECTIVE, UNKNOWN, UNKNOWN)->number = number;
    return p;
}

static void finalizes(int64_t rank)
{
    struct process *p = stall(rank, "", 100);

    p->stalls->manner = STALL_FINALIZED;
    p->ending = ENDING_FINALIZED;
    p->in_call = NULL;
    p->end_ns -= 100 * NS_PER_S;
}

/* Frees the run. */
static const char *headline(void)
{
    static char text[256];
    struct hang *hang = hang_find(run);
    char *words = hang ? hang_headline(hang, run) : NULL;

    snprintf(text, sizeof text, "%s", words ? words : "alive");
    free(words);
    hang_free(hang);
    run_free(run);
    return text;
}

#define ALIVE(name) CHECK_TEXT(name, headline(), "alive")
#define SAYS(name, words) CHECK_CONTAINS(name, headline(), words)

static struct process *pair(int64_t nodes, double seconds)
{
    job(nodes, 2);
    receives(0, 1, seconds);
    return receives(1, 0, seconds);
}

static void test_a_cycle_takes_time_to_be_believed(void)
{
    pair(1, 2.1);
    SAYS("plain", "Deadlock: ranks 0 and 1 wait for each other, in MPI_Recv with tag 7.");
    pair(1, 1.9);
    ALIVE("too young");

    struct stall *earlier = pair(2, 50)->stalls;
    earlier->from_ns -= 49 * NS_PER_S;
    earlier->to_ns -= 49 * NS_PER_S;
    ALIVE("the nodes saw it at different times");

    pair(2, 5);
    SAYS("nothing was sent", "Deadlock");
    pair(2, 5);
    synthetic_send(run, 1, 0, 1, 8);
    ALIVE("a message may be in the network");
    pair(2, 11);
    synthetic_send(run, 1, 0, 1, 8);
    SAYS("but not for that long", "Deadlock");

    pair(1, 50);
    run->launcher_status = 0;
    ALIVE("the job went on after its monitor died");
}

static void test_other_threads(void)
{
    pair(1, 50)->stalls->others = OTHERS_IDLE;
    SAYS("idle", "Only another thread");
    pair(1, 700)->stalls->others = OTHERS_IDLE;
    SAYS("for long", "No progress");
    pair(1, 700)->stalls->others = OTHERS_WORKING;
    ALIVE("working");
}

static void test_transfers(void)
{
    static const struct {
        const char *name;
        int64_t tag, comm, bytes;
        double seconds;
        const char *want;
    } cases[] = {
        { "a blocking send", 7, 0, UNKNOWN, 500, "alive" },
        { "for very long", 7, 0, UNKNOWN, 700, "No progress" },
        { "a large request", 7, 0, 1 << 30, 500, "alive" },
        { "another tag", 8, 0, 1 << 30, 5,
          "Deadlock: ranks 0 and 1 wait for each other, in MPI_Recv and MPI_Wait." },
        { "another communicator", 7, SUB, UNKNOWN, 5, "Deadlock" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        job(1, 2);
        receives(0, 1, cases[i].seconds);
        struct wait *send = add(stall(1, "MPI_Wait", cases[i].seconds), WAIT_SEND, 0, cases[i].tag);

        send->comm = cases[i].comm;
        if ((send->bytes = cases[i].bytes) != UNKNOWN)
            synthetic_send(run, 1, 0, 1, send->bytes);
        SAYS(cases[i].name, cases[i].want);
    }
    pair(1, 50)->stalls->detached_bytes = 1 << 30;
    synthetic_send(run, 1, 0, 1, 1 << 29);
    ALIVE("a buffered send");
    pair(1, 50)->stalls->unlisted = true;
    synthetic_send(run, 1, 0, 1, 8);
    ALIVE("a send with no row");
}

/* Rank 0 waits for ranks 1 and 2, rank 1 for rank 0, and rank 2 computes. */
static struct process *two_requests(const char *call)
{
    job(1, 3);
    struct process *p = stall(0, call, 50);

    add(p, WAIT_RECEIVE, 1, 7);
    add(p, WAIT_RECEIVE, 2, 7);
    receives(1, 0, 50);
    return p;
}

static void test_several_requests(void)
{
    two_requests("MPI_Waitall");
    SAYS("rank 1 has sent nothing", "Deadlock: ranks 0 and 1");
    two_requests("MPI_Waitall");
    synthetic_send(run, 1, 0, 1, 8);
    ALIVE("its message has come");

    struct process *p = two_requests("MPI_Waitall");
    add(p, WAIT_RECEIVE, 1, 9)->awaited = false;
    p->waits[0].number = p->waits[2].number = 2;
    synthetic_send(run, 1, 0, 1, 8);
    ALIVE("the unmet receive is for later");

    two_requests("MPI_Waitany");
    ALIVE("either will do");
    two_requests("MPI_Waitany");
    finalizes(2);
    SAYS("neither can come", "Deadlock");
}

static void test_any_source(void)
{
    job(1, 3);
    receives(0, ANY, 50);
    receives(1, 0, 50);
    ALIVE("rank 2 may send");

    job(1, 3);
    receives(0, ANY, 50)->waits->comm = SUB;
    receives(1, 0, 50);
    for (struct process *p = run->processes; p < run->processes + 2; p++)
        p->memberships[p->membership_count++] = (struct membership){ SUB, 2, 0, NULL };
    SAYS("it is no member", "Deadlock: ranks 0 and 1");

    job(1, 3);
    struct process *p = receives(0, ANY, 50);
    p->waits->comm = SUB;
    p->memberships[1] = p->memberships[2] = (struct membership){ SUB, 2, 0, NULL };
    p->membership_count = 3;
    ALIVE("two communicators have one id");

    job(1, 2);
    finalizes(0);
    receives(1, ANY, 50);
    SAYS("none is left",
         "rank 1 waits in MPI_Recv for a message from any rank with tag 7, but every other rank has");
}

static void test_collectives(void)
{
    static const struct {
        const char *name, *call, *recent;
        int64_t number;
        double seconds;
        const char *want;
    } cases[] = {
        { "all are in it", "MPI_Alltoall", "Alltoall Bcast", 2, 500, "alive" },
        { "one made a call more before", "MPI_Alltoall", "Alltoall Bcast Bcast", 3, 500, "alive" },
        { "another", "MPI_Barrier", "Barrier Bcast", 2, 5, "Deadlock: ranks 0 and 1 wait for each other" },
        { "one is past it", "MPI_Barrier", "Barrier Alltoall Bcast", 3, 500, "alive" },
        { "one is past another", "MPI_Barrier", "Barrier Reduce Bcast", 3, 5, "Deadlock" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        job(1, 2);
        joins(0, "MPI_Alltoall", "Alltoall Bcast", 2, cases[i].seconds);
        joins(1, cases[i].call, cases[i].recent, cases[i].number, cases[i].seconds);
        SAYS(cases[i].name, cases[i].want);
    }
    job(1, 2);
    for (int rank = 0; rank < 2; rank++)
        joins(rank, "MPI_Barrier", "Barrier", 1, 100);
    SAYS("a barrier that all have reached", "No progress");
    job(1, 2);
    for (int rank = 0; rank < 2; rank++)
        joins(rank, "MPI_File_write_all", "File_write_all", 1, 900);
    ALIVE("a long write");
}

static void pollers(double seconds)
{
    job(1, 2);
    for (int rank = 0; rank < 2; rank++)
        add(stall(rank, "MPI_Test", seconds), WAIT_RECEIVE, 1 - rank, 7);
}

static void test_polling(void)
{
    pollers(70);
    SAYS("all poll", "No progress: every rank is waiting, and no message has completed for 70.0 s.");
    pollers(50);
    ALIVE("not long for so old a job");
    pollers(70);
    run->processes->stall_count = 0;
    ALIVE("one works");
    pollers(70);
    run->world_size = 3;
    ALIVE("one left no record");
    pollers(900);
    run->processes->waits->peer = UNKNOWN;
    ALIVE("one waits for another world");
}

static void test_a_hung_job_gets_no_tuning_advice(void)
{
    pair(1, 800)->stalls->manner = STALL_NONE;
    const size_t findings = diagnose(run)->count;

    CHECK("such times draw advice", findings && !was_found("deadlock"));
    pair(1, 800);
    diagnose(run);
    CHECK_TEXT("but not in a hang", found_ids(), "deadlock");
    CHECK_CONTAINS("message", found("deadlock")->message,
                   "Rank 1 waits in MPI_Recv for a message from rank 0 with tag 7.");
}

static int64_t pick(int64_t below)
{
    return random() % (below + 1) - 1;
}

static void stall_at_random(int64_t rank)
{
    static const char *const recent[] = { NULL, "", "Barrier", "Bcast Barrier", " x  " };
    struct process *p = stall(rank, "MPI_Wait", (double)(random() % SECONDS));

    p->stalls->manner = (enum stall_manner)(random() % 3 ? STALL_ALL : random() % (STALL_FINALIZED + 1));
    p->in_call = random() % 8 ? p->in_call : NULL;
    p->stall_count = random() % 16 != 0;
    p->wait_count = (size_t)random() % ROOM;
    p->membership_count = (size_t)random() % ROOM;
    for (int i = 0; i < ROOM; i++) {
        p->waits[i] = (struct wait){ (enum wait_kind)(random() % (WAIT_COLLECTIVE + 1)),
                                     random() % 4 != 0,
                                     pick(5),
                                     pick(2),
                                     pick(2),
                                     pick(9),
                                     pick(4) };
        p->memberships[i] = (struct membership){ random() % 2, random() % 5, random() % 4,
                                                 recent[(size_t)random() % COUNT(recent)] };
    }
}

/* A damaged file can hold any rows. */
static void test_any_rows_give_a_chain_of_links(void)
{
    size_t deadlocks = 0;

    for (unsigned seed = 1; seed <= 500; seed++) {
        srandom(seed);
        job(1, 1 + seed % 4);
        for (int64_t rank = 0; rank < run->world_size; rank++)
            stall_at_random(rank);
        struct hang *hang = hang_find(run);

        for (size_t i = 0; hang && i < hang->link_count; i++) {
            CHECK("joined",
                  !hang->is_cycle || hang->links[i].next == hang->links[(i + 1) % hang->link_count].process);
            free(hang_link_sentence(&hang->links[i], run, NULL));
        }
        hang_free(hang);
        deadlocks += strncmp(headline(), "Deadlock", strlen("Deadlock")) == 0;
    }
    CHECK("some were", deadlocks > 10);
}

/* Anything quadratic would not finish within the test's time limit. */
static void test_many_ranks(void)
{
    enum { RANKS = 100000 };

    job(1000, RANKS);
    for (int rank = 0; rank < RANKS; rank++)
        receives(rank, (rank + 1) % RANKS, 50);
    SAYS("a ring", "ranks 0-99999 wait for each other in a cycle");
    job(1000, RANKS);
    for (int rank = 0; rank < RANKS; rank++)
        if (rank % 2)
            receives(rank, ANY, 50);
        else
            joins(rank, "MPI_Bcast", "Bcast Bcast", 2, 50)->waits->peer = rank;
    SAYS("any source, and a root each", "Deadlock");
}

UNIT_MAIN(TEST(test_a_cycle_takes_time_to_be_believed), TEST(test_other_threads), TEST(test_transfers),
          TEST(test_several_requests), TEST(test_any_source), TEST(test_collectives), TEST(test_polling),
          TEST(test_a_hung_job_gets_no_tuning_advice), TEST(test_any_rows_give_a_chain_of_links),
          TEST(test_many_ranks))
