#include "cli/launch/outcome.h"

#include "analyzer/analysis.h"
#include "base/memory.h"
#include "base/shell.h"
#include "cli/input.h"
#include "cli/launch/monitors.h"
#include "cli/launch/supervise.h"
#include "launchers/launcher.h"
#include "report/report.h"
#include "schema/file/amend.h"
#include "schema/parts/liveness.h"
#include "schema/parts/parts.h"
#include "schema/parts/spool.h"

#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUMBERED_RUNS_TRIED = 8, SHELL_SIGNAL_BASE = 128, LOOK_AGAIN_US = 50000 };
#define LAST_PART_NS (2 * NS_PER_S)

/* An ELF program that names no loader, and so has nothing to read LD_PRELOAD. */
static bool is_static(const char *path)
{
    FILE *in = fopen(path, "re");
    ElfW(Ehdr) file;
    ElfW(Phdr) segment;

    if (!in)
        return false;
    bool linked_statically =
        fread(&file, sizeof file, 1, in) == 1 && memcmp(file.e_ident, ELFMAG, SELFMAG) == 0
        && file.e_phentsize == sizeof segment && fseek(in, (long)file.e_phoff, SEEK_SET) == 0;
    for (unsigned i = 0; linked_statically && i < file.e_phnum; i++)
        linked_statically = fread(&segment, sizeof segment, 1, in) == 1 && segment.p_type != PT_INTERP;
    fclose(in);
    return linked_statically;
}

static void explain_silence(const struct launch *launch, int ending)
{
    const char *field = pattern_find(launch->output), *min_seconds = getenv("RANKSCOPE_MIN_SECONDS");
    char *copy = must_format("%.*s_", field ? (int)(field - launch->output) : INT_MAX, launch->output),
         *directory = dirname(copy);

    if (min_seconds_ns(min_seconds) > 0)
        cli_note("no run was kept: with RANKSCOPE_MIN_SECONDS=%s, a shorter job leaves none", min_seconds);
    else if (!field && access(directory, W_OK) < 0)
        cli_note("nothing was recorded: %s: %s", directory, strerror(errno));
    else if (strcmp(launch->command.items[0], "sbatch") == 0 || strcmp(launch->command.items[0], "qsub") == 0)
        cli_note("nothing was recorded: %s only queues the job; put 'rankscope run --' before the launcher "
                 "in the job script",
                 launch->command.items[0]);
    else if (launch->program && is_static(launch->program))
        cli_note(
            "nothing was recorded: %s is linked statically, so the collector cannot be preloaded into it",
            launch->program);
    else if (!WIFEXITED(ending) || WEXITSTATUS(ending) != 0)
        cli_note("nothing was recorded: the job %s %d, probably before any rank was through MPI_Init",
                 WIFEXITED(ending) ? "ended with status" : "was killed by signal",
                 WIFEXITED(ending) ? WEXITSTATUS(ending) : WTERMSIG(ending));
    else
        cli_note("nothing was recorded: no process that had the collector called MPI_Init. If this is an MPI "
                 "program, "
                 "check that it links MPI as a shared library, that no script or container drops LD_PRELOAD, "
                 "and that "
                 "its hosts can see %s and %s",
                 launch->collector, directory);
    free(copy);
}

static void print_verdict(const struct run *run)
{
    struct analysis *analysis = analysis_compute(run, NULL);
    char *here = get_current_dir_name();
    size_t length = here ? strlen(here) : 0;
    bool below = here && strncmp(run->path, here, length) == 0 && run->path[length] == '/'
                 && run->path[length + 1] != '-';
    char *path = shell_quote(below ? run->path + length + 1 : run->path);

    fputc('\n', stderr);
    text_verdict(stderr, analysis);
    fputc('\n', stderr);
    cli_note("for the whole report: rankscope report %s", path);
    free(path);
    free(here);
    analysis_free(analysis);
}

/* NULL unless this launch wrote it. Changes nothing, as the name may belong to a job that still runs. */
static struct run *open_if_ours(const struct launch *launch, const char *path, struct error *err)
{
    struct run *run = run_open(path, &(struct open_options){ .flags = RUN_READ_ONLY }, err);
    const char *id = run ? run_setting(run, "RANKSCOPE_RUN_ID") : NULL;

    if (run)
        err->text[0] = '\0';
    if (id && strcmp(id, launch->id) == 0)
        return run;
    run_free(run);
    return NULL;
}

/* Another job with the same output name may have moved ours aside. */
static struct run *open_numbered(const struct launch *launch)
{
    struct run *run = NULL;
    struct error ignored;
    char path[PATH_MAX];
    int unused = 1;

    while (access(run_numbered_name(launch->output, unused, path), F_OK) == 0)
        unused++;
    for (int number = unused - 1; !run && number > 0 && number >= unused - NUMBERED_RUNS_TRIED; number--)
        run = open_if_ours(launch, run_numbered_name(launch->output, number, path), &ignored);
    return run;
}

static bool is_still_written(const struct run *run)
{
    for (size_t i = 0; i < run->node_count; i++)
        if (run->nodes[i].write_interval_ns != UNKNOWN)
            return true;
    return false;
}

/* Only the ranks can fill in a pattern. The name that they tell replaces it. */
static void learn_name(struct launch *launch, const char *pattern)
{
    const struct passwd *user = getpwuid(geteuid());
    char *uid = must_format("%u", geteuid());
    const char *const values[PATTERN_FIELDS] = { [PATTERN_USER] = user ? user->pw_name : uid };
    struct spool spool;
    struct error ignored;

    if (spool_start(&spool, pattern, values, &ignored) == 0 && spool_take_receipt(&spool, launch->id)) {
        free(launch->output);
        launch->output = must_format("%s", spool.path);
    }
    free(uid);
}

/* A launcher does not wait for the monitors of ranks that it has killed, which may not have written yet. */
static struct run *open_when_written(struct launch *launch, const char *pattern, bool failed,
                                     struct error *err)
{
    const int64_t until = wall_clock_ns() + LAST_PART_NS;

    for (;; usleep(LOOK_AGAIN_US)) {
        const bool is_watched = failed && launch_has_monitor(launch);

        if (pattern)
            learn_name(launch, pattern);
        struct run *run = open_if_ours(launch, launch->output, err);
        if (!(is_watched || (run && is_still_written(run))) || wall_clock_ns() > until)
            return run;
        run_free(run);
    }
}

/* Parts that could not be merged, as on a full disk, pass it on to the run that they are joined to. */
static bool store_launcher_status(const struct run *run)
{
    struct paths parts = { 0 };
    bool stored = file_amend_launcher(run->path, run);

    if (!stored)
        parts_of(&parts, run->path, NULL);
    for (size_t i = 0; i < parts.count && !stored; i++)
        stored = file_amend_launcher(parts.items[i], run);
    paths_free(&parts);
    return stored;
}

/* A script's status says nothing about a launch within it. A run that explains itself is left as it is. */
static void add_launcher_status(struct run *run, const struct launch *launch, int ending)
{
    const char *program = run->processes[0].program;
    bool direct = launch->launcher != &none_launcher
                  || (launch->program && program && strcmp(basename(launch->program), program) == 0);

    if (job_ending_of(run).cause == END_FINISHED || !(direct || supervise_interruption()))
        return;
    if (direct)
        run->launcher_status = WIFEXITED(ending) ? WEXITSTATUS(ending) : SHELL_SIGNAL_BASE + WTERMSIG(ending);
    if (supervise_interruption())
        run->launcher_signal = supervise_interruption();
    if (!store_launcher_status(run))
        cli_note("the launcher's status could not be stored in %s, so later reports will not know it",
                 run->path);
}

static void print_outcome(struct launch *launch, const char *pattern, int ending)
{
    struct error err;
    struct run *run = open_when_written(launch, pattern, ending != 0, &err);
    char *parts = must_format("%s" PARTS_SUFFIX, launch->output);
    bool has_parts = access(parts, F_OK) == 0;

    if (run && has_parts) {
        run_free(run);
        run = input_open(launch->output, RUN_JOB_ENDED | RUN_FOR_REPORT);
    } else if (!run && !(run = open_numbered(launch))) {
        if (has_parts && err.text[0])
            cli_note("nothing was recorded: %s", err.text);
        else if (has_parts)
            cli_note(
                "%s holds another job's parts, and this job's may be among them; give each job its own name",
                parts);
        else
            explain_silence(launch, ending);
    }
    if (run) {
        add_launcher_status(run, launch, ending);
        print_verdict(run);
    }
    run_free(run);
    free(parts);
}

void outcome_print(const struct launch *launch, int ending)
{
    struct launch named = *launch;

    named.output = must_format("%s", launch->output);
    print_outcome(&named, getenv("RANKSCOPE_RECEIPT") ? launch->output : NULL, ending);
    free(named.output);
}
