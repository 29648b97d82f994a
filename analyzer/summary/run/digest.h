/* The little that a summary keeps of one run. Unknown is UNKNOWN, NAN or NULL. */
#ifndef ANALYZER_SUMMARY_RUN_DIGEST_H
#define ANALYZER_SUMMARY_RUN_DIGEST_H

#include "analyzer/analysis.h"
#include "analyzer/summary/run/hours.h"

/* Of several launches, a job takes the ending that comes last here. */
/* clang-format off */
#define OUTCOMES(X) /* name, what people read after a number, what happened to one job */ \
    X(finished,      "finished",          NULL) \
    X(unknown,       "not seen to end",   NULL) \
    X(exit,          "exited badly", "It exited early or with an error.") \
    X(abort,         "aborted",           "It called MPI_Abort.") \
    X(signal,        "killed by a signal", "It was killed by a signal.") \
    X(out_of_memory, "out of memory",     "It ran out of memory.") \
    X(time_limit,    "out of time",       "It reached its time limit.") \
    X(running,       "running",           "It is still running.")
/* clang-format on */

#define AS_ENDED(name, ...) ENDED_##name,
enum ended { OUTCOMES(AS_ENDED) ENDED_COUNT };

/* A run's most costly finding of one kind. */
struct advice {
    const char *id, *message, *fix, *launch_line; /* all NULL if there is none */
    double core_hours;
};

struct digest {
    const char *path;    /* to open it by */
    const char *problem; /* why the file was skipped; then only the path and the owner are set */
    const char *launch, *program;
    const char *user, *account, *partition, *cluster, *job, *job_name;
    int64_t owner, uid; /* of the file, and as recorded */

    int64_t world_size, ranks; /* the second are those that left a record */
    int64_t started_at, ended_at;
    enum ended ended;
    bool is_partial;     /* a later or fuller record of this launch may exist */
    bool is_coarse;      /* of format 1: its useful hours may hide file I/O, sleep and idle threads */
    bool is_unexplained; /* too large to be analysed for findings */

    /* Of the job's whole allocation. Outside one, the cores are those that the ranks occupied. */
    int64_t job_started_at, job_restarts, time_limit_ns;
    double held_cores, held_gpus, asked_bytes;
    double peak_bytes;

    struct hours cores, gpus;
    double lost[PART_COUNT]; /* cores.lost, by cause */
    struct advice on_ranks;
    struct advice on_allocation; /* holds only if no other launch ran in the job at the same time */

    size_t job_number; /* set by jobs_settle() */
};

/* Its texts, by number. */
enum { DIGEST_TEXT_COUNT = 18 };
const char **digest_text(struct digest *digest, size_t number);

/* The text is borrowed from the analysis and its run. `owner` is left to the caller. */
struct digest digest_of(const struct analysis *analysis);

/* Two of its steps, for a run that is read in slices. */
struct digest digest_of_names(const struct run *run);
void digest_add_ending(struct digest *digest, const struct job_ending *ending);

/* Whether that part of the time account counts as waste. */
bool is_waste(size_t part);

/* The costlier of its two, or NULL. */
const struct advice *digest_advice(const struct digest *digest);

/* As strcmp(), with NULL first. */
int compare_names(const char *a, const char *b);
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
