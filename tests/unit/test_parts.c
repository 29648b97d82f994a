/* Parts become runs: which are joined, when they are merged, and what rivals do to each other. */
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/synthetic_part.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARTS "run.db.parts/" SYNTHETIC_LAUNCH "/"
enum { RANKS = 4 };

static struct error err;
static int64_t now; /* one for all the parts of a test, so that a process has the same start in each */

static void begin(void)
{
    scratch_enter();
    now = wall_clock_ns();
}

/* Zeros give a final part of a rank that has just finalized on another host, after 10 s. */
struct record {
    int64_t rank, pid;
    double ended_ago_s, window_s, interval_s;
    bool unseen, ended, not_final;
    enum { ELSEWHERE, HERE_ALIVE, HERE_GONE, HERE_HIDDEN } place;
};

static struct run *make_part(struct record record)
{
    static char here[PID_SPACE_BYTES];
    struct run *run = synthetic_part(record.rank, RANKS, record.window_s > 0 ? record.window_s : 10,
                                     now - synthetic_ns(record.ended_ago_s));
    struct process *p = run->processes;

    pid_space_here(here);
    p->pid = record.place == ELSEWHERE ? record.pid : getpid();
    p->ending = record.unseen ? ENDING_UNSEEN : ENDING_FINALIZED;
    p->ended = record.ended;
    p->start_ticks =
        record.place == HERE_HIDDEN ? UNKNOWN : pid_start_ticks(getpid()) + (record.place == HERE_GONE);
    run->nodes->pid_space = record.place == ELSEWHERE ? "another boot" : here;
    if (record.interval_s > 0)
        run->nodes->write_interval_ns = synthetic_ns(record.interval_s);
    return run;
}

static void write_and_free(struct run *run, const char *writer, bool final)
{
    synthetic_write_part(run, writer, final);
    run_free(run);
}

static void write_part(const char *writer, struct record record)
{
    write_and_free(make_part(record), writer, !record.not_final);
}

static void write_ranks(const char *prefix, int64_t count, struct record record)
{
    for (record.rank = 0; record.rank < count; record.rank++, record.pid++) {
        char writer[32];
        snprintf(writer, sizeof writer, "%s%d", prefix, (int)record.rank);
        write_part(writer, record);
    }
}

static struct run *open_run(const char *path, unsigned flags)
{
    struct run *run = run_open(path, &(struct open_options){ .flags = flags }, &err);

    REQUIRE(run);
    return run;
}

static void check_opens(const char *row, const char *path, enum run_state state, size_t ranks,
                        int64_t first_pid)
{
    struct run *run = open_run(path, 0);

    CHECK_TEXT(row, run_state_names[run->state], run_state_names[state]);
    CHECK_NEAR(row, run->process_count, ranks, 0);
    for (size_t i = 0; i < run->process_count && first_pid != UNKNOWN; i++)
        CHECK_NEAR(row, run->processes[i].pid, first_pid + (int64_t)i, 0);
    run_free(run);
}

static void merge_as_the_job(const char *row, const char *files)
{
    CHECK(row, merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 0, &err) == 0);
    CHECK_TEXT(row, scratch_list(), files);
}

#define RUNNING .unseen = true, .not_final = true

static void test_silence_decides_the_state_but_only_proof_merges(void)
{
    static const struct {
        const char *name;
        int64_t ranks;
        struct record record;
        enum run_state state;
        bool merged;
    } cases[] = {
        { "all final", 4, { 0 }, RUN_FINISHED, true },
        { "final after a crash", 4, { .unseen = true }, RUN_INCOMPLETE, true },
        { "two writes missed", 4, { RUNNING, .ended_ago_s = 4 }, RUN_RUNNING, false },
        { "three writes missed", 4, { RUNNING, .ended_ago_s = 7 }, RUN_INCOMPLETE, false },
        { "seen by its node to end", 4, { RUNNING, .ended = true }, RUN_INCOMPLETE, false },
        { "silent for a day", 4, { RUNNING, .ended_ago_s = 86400 }, RUN_INCOMPLETE, false },
        { "stopped, but seen", 4, { RUNNING, .ended_ago_s = 60, .place = HERE_ALIVE }, RUN_RUNNING, false },
        { "seen to be gone", 4, { RUNNING, .place = HERE_GONE }, RUN_INCOMPLETE, true },
        { "pids hidden from the writer", 4, { RUNNING, .place = HERE_HIDDEN }, RUN_RUNNING, false },
        { "living on after MPI_Finalize",
          4,
          { .not_final = true, .place = HERE_ALIVE },
          RUN_FINISHED,
          false },
        { "the same on another host", 4, { .not_final = true, .ended_ago_s = 60 }, RUN_FINISHED, false },
        { "gone after MPI_Finalize", 4, { .not_final = true, .place = HERE_GONE }, RUN_FINISHED, true },
        { "a rank missing", 3, { RUNNING }, RUN_INCOMPLETE, false },
        { "a rank may yet come", 3, { .ended_ago_s = 60 }, RUN_INCOMPLETE, false },
        { "2,000 nodes spread their first writes",
          1,
          { RUNNING, .window_s = 0.1, .ended_ago_s = 9, .interval_s = 10 },
          RUN_RUNNING,
          false },
        { "and have had time for them",
          1,
          { RUNNING, .window_s = 10, .ended_ago_s = 2, .interval_s = 10 },
          RUN_INCOMPLETE,
          false },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        write_ranks("n", cases[i].ranks, cases[i].record);
        check_opens(cases[i].name, "run.db", cases[i].state, (size_t)cases[i].ranks, UNKNOWN);
        CHECK_TEXT(cases[i].name, scratch_list(), cases[i].merged ? "run.db" : "run.db.parts");
        check_opens(cases[i].name, "run.db", cases[i].state, (size_t)cases[i].ranks, UNKNOWN);
    }
}

static void test_a_writers_clock_may_be_wrong(void)
{
    static const struct {
        const char *name;
        double behind_s, silent_s;
        enum run_state state;
    } cases[] = {
        { "slow, and just wrote", 200, 0, RUN_RUNNING },
        { "fast, and fell silent", -200, 7, RUN_INCOMPLETE },
        { "a fresh copy of an old part", 3600, 0, RUN_INCOMPLETE },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        struct timespec file_time = { now / NS_PER_S - (time_t)cases[i].silent_s, 0 };
        struct run *part = make_part((struct record){ RUNNING, .ended_ago_s = cases[i].behind_s });

        part->world_size = 1;
        write_and_free(part, "n", false);
        REQUIRE(utimensat(AT_FDCWD, PARTS "n.db", (struct timespec[]){ file_time, file_time }, 0) == 0);
        check_opens(cases[i].name, "run.db", cases[i].state, 1, 0);
        CHECK_TEXT(cases[i].name, scratch_list(), "run.db.parts");
    }
}

static void test_later_parts_are_joined_to_the_published_run(void)
{
    for (int by_reader = 0; by_reader < 2; by_reader++) {
        begin();
        write_ranks("n", RANKS, (struct record){ .not_final = true });
        run_free(open_run("run.db", RUN_JOB_ENDED));
        CHECK_TEXT("the launcher has returned", scratch_list(), "run.db");

        struct run *late = make_part((struct record){ .rank = 2, .pid = 2 });
        late->processes->peak_rss_bytes = 7 * SYNTHETIC_GIB;
        late->nodes->written_at++;
        late->nodes->oom_kills = 1;
        write_and_free(late, "n2", true);
        if (!by_reader)
            merge_as_the_job("a late part", "run.db");

        struct run *run = open_run("run.db", 0);
        REQUIRE(run->process_count == RANKS);
        CHECK("the later record", run->processes[2].peak_rss_bytes == 7 * SYNTHETIC_GIB);
        CHECK("the later node", run->nodes[2].oom_kills == 1);
        CHECK_TEXT("one run", scratch_list(), "run.db");
        run_free(run);
    }
}

static void test_a_late_part_follows_its_run_aside(void)
{
    begin();
    write_ranks("n", RANKS, (struct record){ RUNNING });
    run_free(open_run("run.db", RUN_JOB_ENDED));
    REQUIRE(move_aside("run.db", NULL, &err) == 0);
    write_ranks("n", RANKS, (struct record){ 0 });
    merge_as_the_job("the next job has started", "run.1.db");
    check_opens("the next job has started", "run.1.db", RUN_FINISHED, RANKS, 0);
}

static void test_a_copy_of_a_live_job_at_its_name_takes_nothing_from_it(void)
{
    begin();
    write_ranks("n", RANKS, (struct record){ RUNNING, .ended_ago_s = 60 });
    struct run *run = open_run("run.db", 0);
    REQUIRE(run_save(run, "run.db", NULL, &err) == 0);
    run_free(run);
    run_free(open_run("run.db", 0));
    CHECK_TEXT("both stay", scratch_list(), "run.db run.db.parts");
}

static void test_what_one_part_knows_of_the_launch_survives(void)
{
    begin();
    struct run *first = make_part((struct record){ .unseen = true }),
               *second = make_part((struct record){ .rank = 1 });

    first->world_size = first->launcher_size = UNKNOWN;
    first->directory = NULL;
    first->command = "first";
    second->launcher_size = 9;
    second->directory = "/second";
    second->command = "second";
    synthetic_setting(second, "OMP_PLACES", "cores");
    first->setting_count = 0;
    write_and_free(first, "n0", true);
    write_and_free(second, "n1", true);

    struct run *run = open_run("run.db", 0);
    CHECK("numbers", run->process_count == 2 && run->world_size == RANKS && run->launcher_size == 9);
    CHECK_TEXT("text", run->directory, "/second");
    CHECK_TEXT("a table", run_setting(run, "OMP_PLACES"), "cores");
    CHECK_TEXT("the lowest rank comes first", run->command, "first");
    run_free(run);
}

static void test_a_process_without_a_rank_is_counted_once(void)
{
    begin();
    for (int i = 0; i < 3; i++) {
        struct run *part = make_part((struct record){ .pid = i % 2, .unseen = true });

        part->processes->rank = UNKNOWN;
        write_and_free(part, (const char[]){ (char)('a' + i), '\0' }, true);
    }
    check_opens("in MPI_Init", "run.db", RUN_INCOMPLETE, 2, 0);
}

static void test_launches_with_one_id_stay_apart(void)
{
    begin();
    write_ranks("old", 4, (struct record){ .pid = 100, .unseen = true, .ended_ago_s = 40 });
    write_ranks("new", 2, (struct record){ .pid = 200, .ended_ago_s = 20 });
    check_opens("the later, whose other ranks wrote nothing", "run.db", RUN_INCOMPLETE, 2, 200);
    check_opens("the earlier", "run.1.db", RUN_INCOMPLETE, 4, 100);

    begin();
    write_part("old", (struct record){ .rank = 1, .pid = 100, .ended_ago_s = 86400 });
    write_part("new", (struct record){ .rank = 0, .pid = 200 });
    check_opens("no rank in common, but a day apart", "run.db", RUN_INCOMPLETE, 1, 200);
}

static void test_an_unreadable_part_is_kept_and_named(void)
{
    begin();
    write_ranks("n", RANKS, (struct record){ 0 });
    REQUIRE(truncate(PARTS "n3.done1.db", 9000) == 0);
    scratch_write("run.db.parts/another-launch/n0.db", "");

    struct run *run = open_run("run.db", RUN_JOB_ENDED);
    REQUIRE(run->process_count == 3 && run->unreadable_count == 1);
    CHECK_TEXT("path", run->unreadable->path, PARTS "n3.done1.db");
    CHECK("cause", strncmp(run->unreadable->cause, "the file is truncated: 9000 of", 30) == 0);
    CHECK_TEXT("kept", scratch_list(), "run.db.parts");
    run_free(run);
}

static void test_the_job_merges_only_a_whole_world(void)
{
    begin();
    write_ranks("n", 3, (struct record){ .unseen = true });
    write_part("again", (struct record){ .rank = 2, .pid = 2 });
    write_part("replaced", (struct record){ .rank = 3, .pid = 3, RUNNING });
    merge_as_the_job("a rank counted twice", "run.db.parts");
    write_part("last", (struct record){ .rank = 3, .pid = 3 });
    merge_as_the_job("whole, though it crashed", "run.db");
}

static void test_a_claim_holds_until_it_is_old(void)
{
    begin();
    write_ranks("n", RANKS, (struct record){ 0 });
    scratch_write(PARTS "claim.tmp", "1 another boot 5");
    run_free(open_run("run.db", RUN_JOB_ENDED));
    CHECK_TEXT("another host is merging", scratch_list(), "run.db.parts");
    REQUIRE(utimensat(AT_FDCWD, PARTS "claim.tmp", (struct timespec[2]){ 0 }, 0) == 0);
    merge_as_the_job("it died long ago", "run.db");
}

/* The rival read the parts before the last was final, and publishes them while that node wants to merge. */
static void test_a_final_part_waits_for_a_rivals_claim(void)
{
    int status;

    begin();
    write_ranks("n", RANKS, (struct record){ RUNNING });
    struct run *early = open_run("run.db", RUN_READ_ONLY);
    REQUIRE(run_save(early, "run.db", NULL, &err) == 0);
    run_free(early);
    scratch_write(PARTS "claim.tmp", "1 another boot 5");
    write_ranks("n", RANKS, (struct record){ 0 });
    if (fork() == 0)
        _exit(merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 0, &err) != 0);
    const int64_t forked_at = wall_clock_ns();
    usleep(50000);
    REQUIRE(unlink(PARTS "claim.tmp") == 0);
    const bool in_time = wall_clock_ns() - forked_at < NS_PER_S;
    CHECK("the node", wait(&status) > 0 && status == 0);
    if (in_time)
        CHECK_TEXT("whole when the node ends", scratch_list(), "run.db");
    check_opens("with the final parts", "run.db", RUN_FINISHED, RANKS, 0);
}

static void test_a_short_launch_is_removed_by_its_last_node(void)
{
    for (int64_t life_s = 59; life_s <= 60; life_s++) {
        begin();
        write_ranks("n", RANKS - 1, (struct record){ 0 });
        struct run *longest = make_part((struct record){ .rank = RANKS - 1 });
        longest->processes->life_ns = life_s * NS_PER_S;
        write_and_free(longest, "last", true);
        REQUIRE(merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 60 * NS_PER_S, &err) == 0);
        CHECK_TEXT("a minute at least", scratch_list(), life_s < 60 ? "" : "run.db");
    }
}

static void test_parts_in_groups_are_merged_with_those_in_none(void)
{
    for (int by_reader = 0; by_reader < 2; by_reader++) {
        begin();
        write_ranks("n", 2, (struct record){ 0 });
        REQUIRE(rename(PARTS, "run.db.parts/" SYNTHETIC_LAUNCH ".7") == 0);
        write_part("n2", (struct record){ .rank = 2, .pid = 2 });
        write_part("n3", (struct record){ .rank = 3, .pid = 3 });
        if (!by_reader)
            merge_as_the_job("two directories", "run.db");
        check_opens("two directories", "run.db", RUN_FINISHED, RANKS, 0);
        CHECK_TEXT("two directories", scratch_list(), "run.db");
    }
}

static _Noreturn void be_a_rival(int number)
{
    usleep((unsigned)number * 700);
    if (number % 2)
        _exit(merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 0, &err) != 0);
    struct run *run = run_open("run.db", NULL, &err);
    _exit(!run || run->state != RUN_FINISHED);
}

static void test_rivals_all_see_the_whole_run_and_leave_one_file(void)
{
    for (int round = 0; round < 25; round++) {
        begin();
        write_ranks("n", RANKS, (struct record){ 0 });
        for (int number = 0; number < 8; number++)
            if (fork() == 0)
                be_a_rival(number);
        for (int status; wait(&status) > 0;)
            CHECK("a rival", status == 0);
        CHECK_TEXT("after the race", scratch_list(), "run.db");
    }
}

UNIT_MAIN(TEST(test_silence_decides_the_state_but_only_proof_merges), TEST(test_a_writers_clock_may_be_wrong),
          TEST(test_later_parts_are_joined_to_the_published_run),
          TEST(test_a_late_part_follows_its_run_aside),
          TEST(test_a_copy_of_a_live_job_at_its_name_takes_nothing_from_it),
          TEST(test_what_one_part_knows_of_the_launch_survives),
          TEST(test_a_process_without_a_rank_is_counted_once), TEST(test_launches_with_one_id_stay_apart),
          TEST(test_an_unreadable_part_is_kept_and_named), TEST(test_the_job_merges_only_a_whole_world),
          TEST(test_a_claim_holds_until_it_is_old), TEST(test_a_final_part_waits_for_a_rivals_claim),
          TEST(test_a_short_launch_is_removed_by_its_last_node),
          TEST(test_parts_in_groups_are_merged_with_those_in_none),
          TEST(test_rivals_all_see_the_whole_run_and_leave_one_file))
