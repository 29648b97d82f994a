/* Damages a valid input step by step, and reads and analyses it after each step.
 *
 *     fuzz import|scenario|bytes|sql SEED STEPS FILE
 *
 * Damage that the reader accepts stays, so it piles up: at the end FILE is the strangest input that still
 * reads, for every command to be run on. FILE.try is the last one tried, and so the one that crashed. */
#include "analyzer/analysis.h"
#include "analyzer/import/import.h"
#include "analyzer/model/plan.h"
#include "base/memory.h"
#include "schema/store.h"
#include "tests/support/damage.h"

#include <stdlib.h>
#include <string.h>

_Noreturn static void give_up(const char *path, const char *cause)
{
    fprintf(stderr, "fuzz: %s: %s\n", path, cause);
    exit(1);
}

static void ignore(const char *notice)
{
    (void)notice;
}

static bool read_run(const char *path, struct error *err)
{
    struct run *run = run_open(path, &(struct open_options){ .flags = RUN_WITH_XML }, err);

    if (!run)
        return false;
    analysis_free(analysis_compute(run, NULL));
    run_free(run);
    return true;
}

/* Whatever the importer accepts must make a run that the reader accepts. */
static bool read_import(const char *path, struct error *err)
{
    FILE *in = fopen(path, "re");

    if (!in)
        give_up(path, "cannot open it");
    struct run *run = import_read(in, path, ignore, err);
    fclose(in);
    if (!run)
        return false;

    char *saved = must_format("%s.db", path);
    if (run_save(run, saved, NULL, err) < 0 || !read_run(saved, err))
        give_up(path, err->text);
    remove(saved);
    free(saved);
    run_free(run);
    return true;
}

static bool read_scenario(const char *path, struct error *err)
{
    scenario_free(scenario_read(path, SCENARIO_REQUIREMENTS, err));

    struct scenario *scenario = scenario_read(path, SCENARIO_WITH_HOSTS, err);
    if (!scenario)
        return false;
    plan_free(plan_compute(scenario));
    scenario_free(scenario);
    return true;
}

static const struct target {
    const char *name;
    void (*damage)(const char *from, const char *to, unsigned *seed);
    bool (*read)(const char *path, struct error *err);
} targets[] = {
    { "import", damage_text, read_import },
    { "scenario", damage_text, read_scenario },
    { "bytes", damage_bytes, read_run },
    { "sql", damage_rows, read_run },
};

static void fuzz(const struct target *target, unsigned seed, long steps, const char *path)
{
    char *attempt = must_format("%s.try", path);
    struct error err;
    long accepted = 0;

    if (!target->read(path, &err))
        give_up("the first input must be valid", err.text);
    for (long step = 0; step < steps; step++) {
        target->damage(path, attempt, &seed);
        if (target->read(attempt, &err))
            accepted += rename(attempt, path) == 0;
        else if (!strstr(err.text, attempt))
            give_up("the message does not name the file", err.text);
    }
    printf("%ld accepted, %ld refused\n", accepted, steps - accepted);
    free(attempt);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 5 && i < sizeof targets / sizeof *targets; i++)
        if (strcmp(argv[1], targets[i].name) == 0) {
            fuzz(&targets[i], (unsigned)strtoul(argv[2], NULL, 10), strtol(argv[3], NULL, 10), argv[4]);
            return 0;
        }
    fputs("usage: fuzz import|scenario|bytes|sql SEED STEPS FILE\n", stderr);
    return 2;
}
