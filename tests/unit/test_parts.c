/* Parts become runs: which are joined, when they are merged, and what rivals do to each other. */
#include "schema/file/file.h"
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <sys/wait.h>
#include <unistd.h>

#define LAUNCH "0123456789ab"
enum { RANKS = 4 };

static struct error err;
static int64_t now; /* one for all the parts of a test, so that a process has the same start in each */

static void begin(void)
{
    scratch_enter();
    now = wall_clock_ns();
}

/* A part of one rank, with a window of 10 s. */
struct sighting {
    int64_t rank, pid;
    double ended_ago_s, started_ago_s; /* the second only if the window is to have another length */
    bool running;
};

static void write_part(const char *writer, struct sighting seen)
{
    double length = seen.started_ago_s > 0 ? seen.started_ago_s - seen.ended_ago_s : 10;
    struct run *run = synthetic_run((struct synthetic){ .nodes = RANKS, .ranks = RANKS, .seconds = length });
    struct part part = { .output = "run.db", .launch = LAUNCH, .writer = writer };
    struct image *image = image_new(&err);
    size_t size;

    run->id = LAUNCH;
    run->processes += seen.rank;
    run->process_count = 1;
    run->processes->pid = seen.pid;
    run->processes->started_at = now - synthetic_ns(seen.ended_ago_s) - run->processes->end_ns;
    run->processes->ending = seen.running ? ENDING_UNSEEN : ENDING_FINALIZED;
    REQUIRE(image && run_index(run) == 0);
    run->nodes->pid_space = NULL;
    run->nodes->write_interval_ns = 2 * NS_PER_S;
    const void *bytes = image_of(image, run, &size, &err);
    REQUIRE(bytes && part_replace(&part, bytes, size, !seen.running, false, &err) == 0);
    image_free(image);
    run_free(run);
}

static void write_ranks(const char *prefix, int64_t count, struct sighting seen)
{
    for (seen.rank = 0; seen.rank < count; seen.rank++, seen.pid++) {
        char writer[32];
        snprintf(writer, sizeof writer, "%s%d", prefix, (int)seen.rank);
        write_part(writer, seen);
    }
}

static void check_opens(const char *row, const char *path, enum run_state state, size_t ranks,
                        int64_t first_pid)
{
    struct run *run = run_open(path, NULL, &err);

    REQUIRE(run);
    CHECK_TEXT(row, run_state_names[run->state], run_state_names[state]);
    CHECK_NEAR(row, run->process_count, ranks, 0);
    for (size_t i = 0; i < run->process_count; i++)
        CHECK_NEAR(row, run->processes[i].pid, first_pid + (int64_t)i, 0);
    run_free(run);
}

static void test_state_decides_whether_parts_are_merged(void)
{
    static const struct {
        const char *name;
        int64_t ranks;
        struct sighting seen;
        enum run_state state;
        const char *files;
    } cases[] = {
        { "all final", 4, { 0 }, RUN_FINISHED, "run.db" },
        { "two writes missed", 4, { .running = true, .ended_ago_s = 4 }, RUN_RUNNING, "run.db.parts" },
        { "three writes missed", 4, { .running = true, .ended_ago_s = 7 }, RUN_INCOMPLETE, "run.db" },
        { "a rank missing", 3, { .running = true }, RUN_INCOMPLETE, "run.db.parts" },
        { "a rank may yet come", 3, { 0 }, RUN_INCOMPLETE, "run.db.parts" },
        { "it never came", 3, { .ended_ago_s = 7 }, RUN_INCOMPLETE, "run.db" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        write_ranks("n", cases[i].ranks, cases[i].seen);
        check_opens(cases[i].name, "run.db", cases[i].state, (size_t)cases[i].ranks, 0);
        CHECK_TEXT(cases[i].name, scratch_list(), cases[i].files);
    }
}

static void test_a_job_taken_for_dead_can_come_back(void)
{
    begin();
    write_ranks("old", 4, (struct sighting){ .running = true, .ended_ago_s = 20, .started_ago_s = 30 });
    check_opens("suspended", "run.db", RUN_INCOMPLETE, 4, 0);
    write_ranks("new", 4, (struct sighting){ .started_ago_s = 30 });
    check_opens("resumed", "run.db.parts/", RUN_FINISHED, 4, 0);
    CHECK_TEXT("resumed", scratch_list(), "run.db");
}

static void test_launches_with_one_id_stay_apart(void)
{
    begin();
    write_ranks("old", 4, (struct sighting){ .pid = 100, .running = true, .ended_ago_s = 40 });
    write_ranks("new", 2, (struct sighting){ .pid = 200, .ended_ago_s = 20 });
    check_opens("the later, whose other ranks wrote nothing", "run.db", RUN_INCOMPLETE, 2, 200);
    check_opens("the earlier", "run.1.db", RUN_INCOMPLETE, 4, 100);

    begin();
    write_part("old", (struct sighting){ .rank = 1, .pid = 100, .ended_ago_s = 86400 });
    write_part("new", (struct sighting){ .rank = 0, .pid = 200 });
    check_opens("no rank in common, but a day apart", "run.db", RUN_INCOMPLETE, 1, 200);
}

static void test_an_unreadable_part_is_kept_and_left_out(void)
{
    begin();
    write_ranks("n", 3, (struct sighting){ .ended_ago_s = 60 });
    scratch_write("run.db.parts/" LAUNCH "/n3.db", "");
    check_opens("empty part", "run.db", RUN_INCOMPLETE, 3, 0);
    CHECK_TEXT("empty part", scratch_list(), "run.db.parts");
}

static void test_the_job_merges_only_a_whole_world(void)
{
    begin();
    write_ranks("n", 3, (struct sighting){ 0 });
    write_part("again", (struct sighting){ .rank = 2, .pid = 2 });
    CHECK("a rank counted twice", merge_if_complete("run.db", LAUNCH, RANKS, &err) == 0);
    CHECK_TEXT("a rank counted twice", scratch_list(), "run.db.parts");
    write_part("last", (struct sighting){ .rank = 3, .pid = 3 });
    CHECK("whole", merge_if_complete("run.db", LAUNCH, RANKS, &err) == 0);
    CHECK_TEXT("whole", scratch_list(), "run.db");
}

static _Noreturn void be_a_rival(int number)
{
    usleep((unsigned)number * 700);
    if (number % 2)
        _exit(merge_if_complete("run.db", LAUNCH, RANKS, &err) != 0);
    struct run *run = run_open("run.db", NULL, &err);
    _exit(!run || run->state != RUN_FINISHED);
}

static void test_rivals_all_see_the_whole_run_and_leave_one_file(void)
{
    for (int round = 0; round < 25; round++) {
        begin();
        write_ranks("n", RANKS, (struct sighting){ 0 });
        for (int number = 0; number < 8; number++)
            if (fork() == 0)
                be_a_rival(number);
        for (int status; wait(&status) > 0;)
            CHECK("a rival", status == 0);
        CHECK_TEXT("after the race", scratch_list(), "run.db");
    }
}

UNIT_MAIN(TEST(test_state_decides_whether_parts_are_merged), TEST(test_a_job_taken_for_dead_can_come_back),
          TEST(test_launches_with_one_id_stay_apart), TEST(test_an_unreadable_part_is_kept_and_left_out),
          TEST(test_the_job_merges_only_a_whole_world),
          TEST(test_rivals_all_see_the_whole_run_and_leave_one_file))
