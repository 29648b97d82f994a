/* faults JOB LIBRARY FIRST_SEED COUNT: runs tests/programs/stub_job.c with the collector, in the working
 * directory, under one seeded fault after another. It stops at the first that harms the job or loses data. */
#include "collector/shared/procfs.h"
#include "schema/file/file.h"
#include "schema/store.h"
#include "tests/support/saboteur.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT "runs/run.db"
#define EARLIER "earlier.db"
enum { CALLS = 8, LONG_PAUSE_US = 20000 }; /* with long pauses, the job also writes a part while it runs */

static const char *const fault_names[] = { "none",        "failed call",    "full disk",
                                           "rank killed", "monitor killed", "both killed" };
static const char *job, *library, *problem;
static long seed, pause_us;
static char earlier_id[32];
static bool earlier_is_there;

static void redirect(int fd, const char *name, int rank, int flags)
{
    char path[32];

    snprintf(path, sizeof path, "%s%.0d", name, rank + 1);
    dup2(open(path, flags | O_CLOEXEC, 0600), fd);
}

static void start_rank(int rank)
{
    char number[16], calls[16], pause[24], id[24];

    snprintf(number, sizeof number, "%d", rank);
    snprintf(calls, sizeof calls, "%d", CALLS);
    snprintf(pause, sizeof pause, "%ld", pause_us);
    snprintf(id, sizeof id, "%d.%ld", getppid(), seed);
    redirect(STDIN_FILENO, "counts", -1, O_RDWR);
    redirect(STDOUT_FILENO, "out", rank, O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, "err", rank, O_WRONLY | O_CREAT | O_TRUNC);
    setenv("PMI_RANK", number, 1);
    setenv("PMI_SIZE", "2", 1);
    setenv("RANKSCOPE_RUN_ID", id, 1);
    setenv("RANKSCOPE_OUTPUT", OUTPUT, 1);
    setenv("LD_PRELOAD", library, 1);
    execl(job, job, number, calls, pause, NULL);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return place->level ? remove(path) : 0;
}

/* An empty file only reserves a numbered name, and is no run. */
static int check_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    static struct error err;
    const char *dot = strrchr(path, '.');

    (void)place;
    if (type != FTW_F || !dot || strcmp(dot, ".db") != 0
        || (status->st_size == 0 && strcmp(path, OUTPUT) != 0))
        return 0;
    struct run *run = file_read(path, true, &err);
    problem = run ? problem : err.text;
    earlier_is_there |= run && strcmp(run->id, earlier_id) == 0;
    run_free(run);
    return 0;
}

static bool was_killed(const struct sabotage *sabotage, int rank)
{
    return (sabotage->fault == FAULT_KILL_RANK || sabotage->fault == FAULT_KILL_BOTH)
           && rank == sabotage->victim && sabotage->statuses[rank] == SIGKILL;
}

/* Returns whether the collector said anything. */
static bool check_job(const struct sabotage *sabotage)
{
    char out[64], err[4096];
    bool spoke = false;

    for (int rank = 0; rank < SABOTEUR_RANKS; rank++) {
        read_text(rank ? "out2" : "out1", out, sizeof out);
        size_t length = read_text(rank ? "err2" : "err1", err, sizeof err);

        if (!was_killed(sabotage, rank) && (sabotage->statuses[rank] != 0 || strcmp(out, "worked\n") != 0))
            problem = "a rank was harmed";
        if (length && (strncmp(err, "rankscope: ", 11) != 0 || strchr(err, '\n') != err + length - 1))
            problem = "a rank printed more than one line of ours";
        spoke |= length > 0;
    }
    return spoke;
}

/* Whether the run holds each rank that made a call, with exactly its calls. One may have been under way. */
static bool is_whole(const struct sabotage *sabotage)
{
    struct error err;
    struct run *run = run_open(OUTPUT, NULL, &err);
    int counts[1 + SABOTEUR_RANKS] = { 0 }, fd = open("counts", O_RDONLY);
    bool whole = read(fd, counts, sizeof counts) > 0;

    close(fd);
    for (int rank = 0; rank < SABOTEUR_RANKS; rank++) {
        const struct process *p = run && strcmp(run->id, earlier_id) != 0 ? run_rank(run, rank) : NULL;
        int64_t extra = (p && p->call_count ? p->calls->count : 0) - counts[1 + rank];

        whole &= was_killed(sabotage, rank) ? extra == 0 || extra == 1
                                            : extra == 0 && p && p->ending == ENDING_FINALIZED;
    }
    run_free(run);
    return whole;
}

/* Returns whether the run is whole. */
static bool try_fault(struct sabotage *sabotage)
{
    int fd = open("counts", O_WRONLY | O_CREAT | O_TRUNC, 0600);

    if (ftruncate(fd, 4096) < 0 || close(fd) < 0 || nftw("runs", remove_entry, 8, FTW_DEPTH | FTW_PHYS) < 0
        || (earlier_id[0] && link(EARLIER, OUTPUT) < 0))
        exit(2);
    if (!sabotage_run(sabotage, start_rank))
        exit(77);
    problem = sabotage->hung ? "a process hung" : NULL;
    bool spoke = check_job(sabotage), whole = is_whole(sabotage);
    earlier_is_there = !earlier_id[0];
    nftw("runs", check_file, 8, FTW_PHYS);
    if (!earlier_is_there)
        problem = "the earlier run was lost";
    if (!whole && (!sabotage->struck || sabotage->fault == FAULT_KILL_RANK))
        problem = "calls were lost, although the monitor was not harmed";
    if (!whole && !spoke && sabotage->fault != FAULT_KILL_BOTH)
        problem = problem ? problem : "calls were lost in silence";
    if (problem) {
        printf("seed %ld, %s at call %ld of class %d: %s\n", seed, fault_names[sabotage->fault], sabotage->at,
               sabotage->among, problem);
        exit(1);
    }
    return whole;
}

static struct sabotage draw_fault(const struct sabotage *clean)
{
    static const int causes[] = { EIO, ENOMEM, EMFILE, EACCES, ENOSPC, EAGAIN, EINTR, ESTALE };
    struct sabotage sabotage = { .fault = (enum fault)(1 + random() % (FAULT_COUNT - 1)),
                                 .cause = causes[random() % (long)(sizeof causes / sizeof *causes)],
                                 .victim = (int)(random() % SABOTEUR_RANKS) };

    sabotage.among =
        sabotage.fault == FAULT_FULL_DISK ? CALLS_THAT_WRITE : (enum call_class)(random() % CALL_CLASSES);
    sabotage.at = 1 + random() % clean->seen[sabotage.among];
    return sabotage;
}

/* Runs without a fault count the calls, and leave the earlier run. */
static void calibrate(struct sabotage clean[2])
{
    struct error err;

    for (int slow = 0; slow < 2; slow++) {
        seed = -1 - slow;
        pause_us = slow * LONG_PAUSE_US;
        try_fault(&clean[slow]);
    }
    unlink(EARLIER);
    struct run *run = rename(OUTPUT, EARLIER) == 0 ? file_read(EARLIER, false, &err) : NULL;
    if (!run)
        exit(2);
    snprintf(earlier_id, sizeof earlier_id, "%s", run->id);
    run_free(run);
}

int main(int argc, char **argv)
{
    struct sabotage clean[2] = { 0 };
    long struck[FAULT_COUNT] = { 0 }, whole[FAULT_COUNT] = { 0 }, total = 0;

    if (argc != 5 || (mkdir("runs", 0700) < 0 && errno != EEXIST))
        return 2;
    job = argv[1];
    library = argv[2];
    calibrate(clean);
    for (seed = strtol(argv[3], NULL, 10); total < strtol(argv[4], NULL, 10); seed++) {
        srandom((unsigned)seed);
        const bool slow = random() % 4 == 0;
        struct sabotage sabotage = draw_fault(&clean[slow]);

        pause_us = slow * LONG_PAUSE_US;
        whole[sabotage.fault] += try_fault(&sabotage) && sabotage.struck;
        struck[sabotage.fault] += sabotage.struck;
        total += sabotage.struck;
    }
    for (int fault = 1; fault < FAULT_COUNT; fault++)
        printf("%s: %ld faults, %ld runs whole\n", fault_names[fault], struck[fault], whole[fault]);
    return 0;
}
