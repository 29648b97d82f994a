/* Writes a month of a small cluster's jobs from a seed: several users, programs, mistakes and endings. */
#include "schema/file/file.h"
#include "schema/parts/liveness.h"
#include "tests/support/samples.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] = "usage: make_spool DIRECTORY RUNS [USERS [hostile]]\n";

#define MONTH_S (30 * 24 * 3600.0)
#define HOSTILE                \
    "=1+1</script><img src=x " \
    "onerror=alert(1)>\"',;@`\\\x1b[31m\xff\n_a_very_long_name_without_any_space_to_break_at"

enum mistake { NO_MISTAKE, SLOW_RANK, IDLE_CORES, MUCH_MPI, CRASH, TIME_LIMIT, MISTAKE_COUNT };

static const char *const users[] = { "ana", "ben", "cho", "dev", "eli", "fay" };
static const char *const programs[] = { "lmp", "gmx_mpi", "pw.x", "icoFoam", "wrf.exe" };
static const char *const accounts[] = { "chemistry", "climate", "materials" };

static void move_to(struct run *run, int64_t started_at)
{
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].written_at += started_at - run->started_at;
    for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        p->started_at = started_at;
        p->life_ns = p->end_ns;
        p->life_cpu_ns = p->cpu_ns;
        p->ended = 1;
        p->exit_status = 0;
    }
    run->started_at = started_at;
}

static void kill_ranks(struct run *run, int first_signal)
{
    for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        p->ending = ENDING_UNSEEN;
        p->exit_status = UNKNOWN;
        p->exit_signal = p->rank == 0 ? first_signal : SIGTERM;
        p->progress_ns = p->end_ns;
    }
}

static void make_mistake(struct run *run, enum mistake mistake, double seconds)
{
    for (int64_t rank = 0; rank < run->world_size; rank++) {
        const double useful = mistake == MUCH_MPI ? 0.5 : mistake == SLOW_RANK && rank != 1 ? 0.4 : 0.94;

        synthetic_set_useful(run, rank, seconds * (useful + 0.02 * drand48()));
    }
    if (mistake == CRASH || mistake == TIME_LIMIT)
        kill_ranks(run, mistake == CRASH ? SIGSEGV : SIGTERM);
    run->time_limit_ns = synthetic_ns(mistake == TIME_LIMIT ? seconds + 5 : 12 * 3600);
    run->deadline_at = run->job_started_at + run->time_limit_ns;
}

/* Each user keeps to one program, and to one mistake in half of their jobs. */
static struct run *make_job(long number, long user, const char *suffix)
{
    const enum mistake mistake = drand48() < 0.5 ? NO_MISTAKE : (enum mistake)((user + 1) % MISTAKE_COUNT);
    const int64_t nodes = 1 + lrand48() % 2, ranks_per_node = mistake == IDLE_CORES ? 2 : 8;
    const double seconds = 600 + floor(20000 * drand48() * drand48());
    struct run *run = synthetic_run((struct synthetic){ .nodes = nodes,
                                                        .ranks = nodes * ranks_per_node,
                                                        .seconds = seconds,
                                                        .hardware = "pack:1 core:8 pu:1",
                                                        .launcher = "srun" });
    const size_t round = (size_t)user / COUNT(users);

    move_to(run, wall_clock_ns() - synthetic_ns(seconds + drand48() * (MONTH_S - seconds - 3600)));
    synthetic_slurm(run, 8, 16 * SYNTHETIC_GIB);
    run->id = synthetic_text(run, "%012lx", number);
    run->job = synthetic_text(run, "%ld", 1000 + number);
    run->user =
        synthetic_text(run, "%s%.0zu%s", users[(size_t)user % COUNT(users)], round, user ? "" : suffix);
    run->account = synthetic_text(run, "%s%s", accounts[(size_t)user % COUNT(accounts)], user ? "" : suffix);
    run->job_started_at = run->started_at - 5 * NS_PER_S;
    run->job_nodes = nodes;
    run->job_cpus = 8 * nodes;
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].program =
            synthetic_text(run, "%s%s", user ? "" : suffix, programs[(size_t)user % COUNT(programs)]);
    make_mistake(run, mistake, seconds);
    samples_fill(run, "relax");
    return run;
}

/* This is several times as quick as run_save(). */
static int save(struct image *image, struct run *run, const char *spool, long user, struct error *err)
{
    const char *directory = synthetic_text(run, "%s/%ld", spool, user);
    const char *path = synthetic_text(run, "%s/%s.db", directory, run->job);

    mkdir(spool, 0755);
    mkdir(directory, 0755);
    size_t size;
    const void *bytes = image_of(image, run, &size, err);
    FILE *file = bytes ? fopen(path, "we") : NULL;

    if (!file)
        return bytes ? error_set(err, "%s: %s", path, strerror(errno)) : -1;
    const bool written = fwrite(bytes, size, 1, file) == 1;

    return fclose(file) == 0 && written ? 0 : error_set(err, "%s: %s", path, strerror(errno));
}

int main(int argc, char **argv)
{
    const long runs = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    const long user_count = argc > 3 ? strtol(argv[3], NULL, 10) : (long)COUNT(users);
    struct error err;
    int rc = 0;

    if (runs < 1 || user_count < 1) {
        fputs(usage, stderr);
        return 2;
    }
    struct image *image = image_new(&err);

    REQUIRE(image);
    srand48(1);
    for (long number = 0; number < runs && rc == 0; number++) {
        struct run *run = make_job(number, number % user_count, argc > 4 ? HOSTILE : "");

        rc = save(image, run, argv[1], number % user_count, &err);
        run_free(run);
    }
    image_free(image);
    if (rc < 0)
        fprintf(stderr, "make_spool: %s\n", err.text);
    return rc < 0 ? 2 : 0;
}
