/* At each step of writing, merging and publishing in turn, a call fails, the process dies, or a rival acts.
 * Then come seeded pairs of those; FAULT_SEED and FAULT_PAIRS choose others, and more.
 *
 * The steps are the C library's calls, which this program defines itself and passes on. */
#undef _FORTIFY_SOURCE
#include "schema/parts/liveness.h"
#include "schema/parts/merge.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic_part.h"
#include "tests/support/unit.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EARLIER "aaaaaaaaaaaa"
#define RIVAL "bbbbbbbbbbbb"
enum { RANKS = 2, VERSIONS = 3 };

enum fault {
    IO_ERROR,
    NO_SPACE,
    STALE,
    KEEP_FAILING,
    KILL,
    RIVAL_MERGER,
    RIVAL_JOB,
    LATER_PART,
    FAULT_COUNT
};
static const char *const fault_names[] = { "EIO",    "ENOSPC",         "ESTALE",      "EIO for good",
                                           "a kill", "a rival merger", "a rival job", "a later part" };

/* Shared with the child that suffers the faults. */
static struct trial {
    struct {
        enum fault fault;
        int step;
    } plan[2];
    bool armed, failing, no_links, rival_ran;
    int steps, page_reads;
    int64_t written[RANKS]; /* the latest version that part_replace() acknowledged */
} * trial;

/* A part's version is kept in its process's written_bytes. */
static struct bytes {
    void *data;
    size_t size;
} versions[RANKS][VERSIONS + 1], earlier, rival;
static struct part writers[RANKS];
static struct error err;

static void write_version(int rank, int version, bool final)
{
    const struct bytes *bytes = &versions[rank][version];

    if (version > trial->written[rank]
        && part_replace(&writers[rank], bytes->data, bytes->size, final, true, &err) == 0)
        trial->written[rank] = version;
}

static void run_other_job(const char *launch, struct bytes bytes)
{
    struct part part = { .output = "run.db", .launch = launch, .writer = "other" };

    REQUIRE(part_replace(&part, bytes.data, bytes.size, 1, false, &err) == 0);
    merge_if_complete("run.db", launch, 1, 0, &err);
}

static void let_rival_act(enum fault fault)
{
    trial->armed = false;
    if (fault == RIVAL_MERGER) {
        run_free(run_open("run.db", &(struct open_options){ .flags = RUN_JOB_ENDED }, &err));
    } else if (fault == LATER_PART) {
        write_version(0, 3, strstr(writers[0].name, ".done") != NULL);
    } else if (!trial->rival_ran) {
        run_other_job(RIVAL, rival);
        trial->rival_ran = true;
    }
    trial->armed = true;
}

/* True, with errno set, if this call is to fail. */
static bool step(void)
{
    int cause = 0;

    if (!trial || !trial->armed)
        return false;
    trial->steps++;
    for (size_t i = 0; i < COUNT(trial->plan); i++) {
        enum fault fault = trial->plan[i].fault;

        if (trial->plan[i].step != trial->steps)
            continue;
        if (fault == KILL)
            _exit(0);
        if (fault > KILL)
            let_rival_act(fault);
        else
            cause = fault == NO_SPACE ? ENOSPC : fault == STALE ? ESTALE : EIO;
        trial->failing = trial->failing || fault == KEEP_FAILING;
    }
    errno = trial->failing ? EIO : cause;
    return errno != 0;
}

static bool lacks_links(void)
{
    errno = EPERM;
    return trial->no_links;
}

static mode_t mode_of(int flags, va_list rest)
{
    return flags & O_CREAT ? va_arg(rest, mode_t) : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
int access(const char *path, int how) { return step() ? -1 : REAL(access)(path, how); }
int fdatasync(int fd) { return step() || fd < 0 ? -1 : 0; }
int link(const char *from, const char *to) { return step() || lacks_links() ? -1 : REAL(link)(from, to); }
int mkdirat(int at, const char *path, mode_t mode) { return step() ? -1 : REAL(mkdirat)(at, path, mode); }
int mkostemp(char *path, int flags) { return step() ? -1 : REAL(mkostemp)(path, flags); }
int mkostemps(char *path, int tail, int flags) { return step() ? -1 : REAL(mkostemps)(path, tail, flags); }
DIR *opendir(const char *path) { return step() ? NULL : REAL(opendir)(path); }
int rename(const char *from, const char *to) { return step() ? -1 : REAL(rename)(from, to); }
int renameat(int a, const char *from, int b, const char *to) { return step() ? -1 : REAL(renameat)(a, from, b, to); }
int rmdir(const char *path) { return step() ? -1 : REAL(rmdir)(path); }
int unlink(const char *path) { return step() ? -1 : REAL(unlink)(path); }
int unlinkat(int at, const char *path, int flags) { return step() ? -1 : REAL(unlinkat)(at, path, flags); }
ssize_t write(int fd, const void *from, size_t size) { return step() ? -1 : REAL(write)(fd, from, size); }
/* clang-format on */

/* The header and one page stand for the rest of a file. */
static bool step_at(off_t offset)
{
    return (offset == 0 || offset == 4096) && step();
}

ssize_t pread(int fd, void *to, size_t size, off_t at)
{
    if (trial && at >= 4096)
        trial->page_reads++;
    return step_at(at) ? -1 : REAL(pread)(fd, to, size, at);
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t at)
{
    return step_at(at) ? -1 : REAL(pwrite)(fd, from, size, at);
}

int openat(int at, const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    mode_t mode = mode_of(flags, rest);
    va_end(rest);
    return step() ? -1 : REAL(openat)(at, path, flags, mode);
}

int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    mode_t mode = mode_of(flags, rest);
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Each story arms the faults where its own part begins. Rank 0's writer is the rival that writes later. */
static void the_last_node_finishes(void)
{
    write_version(0, 2, true);
    trial->armed = true;
    write_version(1, 1, false);
    write_version(1, 2, true);
    merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 0, &err);
}

static void the_launcher_returns_early(void)
{
    write_version(0, 1, false);
    write_version(1, 1, false);
    run_free(run_open("run.db", &(struct open_options){ .flags = RUN_JOB_ENDED }, &err));
}

static void a_reader_merges(void)
{
    write_version(0, 1, false);
    write_version(1, 1, false);
    trial->armed = true;
    run_free(run_open("run.db", &(struct open_options){ .flags = RUN_JOB_ENDED }, &err));
}

static void a_part_comes_late(void)
{
    the_launcher_returns_early();
    write_version(1, 2, true);
    trial->armed = true;
    merge_if_complete("run.db", SYNTHETIC_LAUNCH, RANKS, 0, &err);
}

/* Its one part is published as it is. The part holds only rank 0, which is all that is then looked for. */
static void the_only_node_finishes(void)
{
    write_version(0, 2, true);
    trial->armed = true;
    merge_if_complete("run.db", SYNTHETIC_LAUNCH, 1, 0, &err);
}

static const struct story {
    const char *name;
    void (*play)(void);
    bool no_links;
} stories[] = {
    { "the last node finishes", the_last_node_finishes, false },
    { "a reader merges, without hard links", a_reader_merges, true },
    { "a part comes late", a_part_comes_late, false },
    { "the only node finishes", the_only_node_finishes, false },
};

static bool holds_rank(const struct run *run, int rank)
{
    const struct process *p = run && strcmp(run->id, SYNTHETIC_LAUNCH) == 0 ? run_rank(run, rank) : NULL;
    return !trial->written[rank] || (p && p->written_bytes >= trial->written[rank]);
}

static void check_files(const char *row)
{
    bool has_earlier = false, has_rival = false, has_rank[RANKS] = { 0 };
    glob_t found = { 0 };

    glob("*.db", 0, NULL, &found);
    glob("*.parts/*/*.db", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct run *run = file_read(found.gl_pathv[i], false, &err);

        CHECK_TEXT(row, run ? "" : err.text, "");
        has_earlier = has_earlier || (run && strcmp(run->id, EARLIER) == 0);
        has_rival = has_rival || (run && strcmp(run->id, RIVAL) == 0);
        for (int rank = 0; rank < RANKS; rank++)
            has_rank[rank] = has_rank[rank] || holds_rank(run, rank);
        run_free(run);
    }
    globfree(&found);
    CHECK(row, has_earlier && has_rival == trial->rival_ran);
    CHECK(row, has_rank[0] && has_rank[1]);
}

/* Returns the number of steps that the story took. */
static int try(const struct story *story, struct trial planned)
{
    char row[256];
    int status;

    snprintf(row, sizeof row, "%s: %s at %d, %s at %d", story->name, fault_names[planned.plan[0].fault],
             planned.plan[0].step, fault_names[planned.plan[1].fault], planned.plan[1].step);
    scratch_enter();
    *trial = planned;
    trial->no_links = story->no_links;
    FILE *file = fopen("run.db", "we");
    REQUIRE(file && fwrite(earlier.data, earlier.size, 1, file) == 1 && fclose(file) == 0);
    fflush(stdout);
    if (fork() == 0) {
        alarm(60);
        story->play();
        _exit(0);
    }
    REQUIRE(wait(&status) > 0);
    trial->armed = false;
    CHECK(row, status == 0);
    check_files(row);

    /* Unless a newer job has taken the name, or a second fault spoilt the clean-up, the name gives it all. */
    if (!trial->rival_ran && !planned.plan[1].step) {
        struct run *run = run_open("run.db", &(struct open_options){ .flags = RUN_READ_ONLY }, &err);
        CHECK(row, holds_rank(run, 0) && holds_rank(run, 1));
        run_free(run);
    }
    return trial->steps;
}

static struct bytes bytes_of(struct image *image, struct run *run, const char *launch, int version)
{
    struct bytes bytes;

    run->id = launch;
    run->processes->written_bytes = version;
    run->nodes->written_at += version;
    const void *lent = image_of(image, run, &bytes.size, &err);
    REQUIRE(lent && (bytes.data = malloc(bytes.size)));
    memcpy(bytes.data, lent, bytes.size);
    run_free(run);
    return bytes;
}

static void prepare(void)
{
    if (trial)
        return;
    struct image *image = image_new(&err);
    int64_t now = wall_clock_ns();

    trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(image && trial != MAP_FAILED);
    earlier = bytes_of(image, synthetic_part(0, 1, 10, now - 60 * NS_PER_S), EARLIER, 0);
    rival = bytes_of(image, synthetic_part(0, 1, 1, now), RIVAL, 0);
    for (int rank = 0; rank < RANKS; rank++) {
        writers[rank] =
            (struct part){ .output = "run.db", .launch = SYNTHETIC_LAUNCH, .writer = rank ? "a" : "b" };
        for (int version = 1; version <= VERSIONS; version++)
            versions[rank][version] =
                bytes_of(image, synthetic_part(rank, RANKS, 10, now), SYNTHETIC_LAUNCH, version);
    }
    image_free(image);
}

static long number_in(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static int pages_read_to_open(bool opens)
{
    *trial = (struct trial){ .armed = true };
    struct run *run = run_open("run.db", NULL, &err);
    trial->armed = false;
    REQUIRE((run != NULL) == opens);
    run_free(run);
    return trial->page_reads;
}

static void test_a_damaged_run_is_read_once(void)
{
    prepare();
    scratch_enter();
    struct run *run = synthetic_part(0, 1, 10, wall_clock_ns());

    REQUIRE(run_save(run, "run.db", NULL, &err) == 0);
    int sound = pages_read_to_open(true);
    run->processes->mpi_ns = run->processes->end_ns + 1;
    REQUIRE(run_save(run, "run.db", NULL, &err) == 0);
    CHECK("as many pages as a sound one", sound > 0 && pages_read_to_open(false) == sound);
    run_free(run);
}

static void test_no_fault_loses_a_rank_or_a_run(void)
{
    unsigned seed = (unsigned)number_in("FAULT_SEED", 1);

    prepare();
    for (const struct story *story = stories; story < stories + COUNT(stories); story++) {
        int steps = try(story, (struct trial){ 0 });

        CHECK_TEXT(story->name, scratch_list(), "run.1.db run.db");
        CHECK(story->name, steps > 15);
        for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
            for (int at = 1; at <= steps; at++)
                try(story, (struct trial){ .plan = { { fault, at } } });
        for (long pair = number_in("FAULT_PAIRS", 60); pair > 0; pair--) {
            struct trial planned = { 0 };

            for (size_t i = 0; i < COUNT(planned.plan); i++) {
                planned.plan[i].fault = (enum fault)(rand_r(&seed) % FAULT_COUNT);
                planned.plan[i].step = 1 + rand_r(&seed) % steps;
            }
            try(story, planned);
        }
        printf("\n    %s: %d steps", story->name, steps);
    }
}

UNIT_MAIN(TEST(test_a_damaged_run_is_read_once), TEST(test_no_fault_loses_a_rank_or_a_run))
