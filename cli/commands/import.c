#include "analyzer/import/import.h"
#include "base/units.h"
#include "cli/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(FILE *in, const char *path)
{
    struct stat a, b;

    return fstat(fileno(in), &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int import_from(FILE *in, const char *name, const char *path)
{
    struct open_options options = input_options(0);
    struct error err;

    if (is_same_file(in, path))
        return cli_fail("%s: -o names the file to import; choose another name", path);

    struct run *run = import_read(in, name, options.notice, &err);
    if (!run || run_save(run, path, &options, &err) < 0) {
        run_free(run);
        return cli_fail("%s", err.text);
    }
    bool table = run->source == SOURCE_TOPOLOGY_TABLE;
    cli_note("imported %s on %s into %s; 'rankscope %s' shows them",
             as_count(run->process_count, table ? "process" : "rank").text,
             as_count(run->node_count, "host").text, path, table ? "topology" : "placement");
    run_free(run);
    return EXIT_DONE;
}

static int import(const struct invocation *call)
{
    const char *name = call->operands[0];

    if (!call->output)
        return cli_misuse(call, "import needs -o RUN, the run to create");
    if (strcmp(name, "-") == 0)
        return import_from(stdin, "standard input", call->output);

    FILE *in = fopen(name, "re");
    if (!in)
        return cli_fail("%s: %s", name, strerror(errno));
    int status = import_from(in, name, call->output);
    fclose(in);
    return status;
}

const struct command import_command = {
    .name = "import",
    .summary = "make a run from a topology table or a job's output",
    .operands = "FILE -o RUN",
    .description =
        "Reads MAQAO ONE View's software-topology table, or job output that says which rank ran on "
        "which host, and on which CPUs and GPUs: the binding reports of Open MPI, Intel MPI, Cray MPICH and "
        "srun, "
        "MPI hello-world lines, xthi, hello_jobstep, acheck and their like, in any order and among other "
        "lines. FILE may be - for standard input.\n"
        "What the text does not say stays unknown: neither kind has MPI time, and a table has no ranks.",
    .min_operands = 1,
    .max_operands = 1,
    .output_run = "the run to create",
    .run = import,
};
