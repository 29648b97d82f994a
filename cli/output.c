#include "cli/output.h"

#include "base/memory.h"
#include "schema/parts/parts.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQLITE_MAGIC "SQLite format 3"

static struct {
    FILE *file;
    const char *name;         /* as typed */
    char *target, *temporary; /* NULL when writing straight to a device or pipe */
} output;

static bool names_file(const char *path, const struct stat *file)
{
    struct stat other;

    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_input(const struct invocation *call, const struct stat *file)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (names_file(call->operands[i], file))
            return true;
    for (size_t i = 0; i < MAX_FLAGS; i++)
        if (call->values[i] && call->command->flags[i].argument
            && strcmp(call->command->flags[i].argument, "FILE") == 0 && names_file(call->values[i], file))
            return true;
    return false;
}

static bool is_database(const char *path)
{
    char start[sizeof SQLITE_MAGIC];
    FILE *file = fopen(path, "re");

    if (!file)
        return false;
    bool found = fread(start, sizeof start, 1, file) == 1 && memcmp(start, SQLITE_MAGIC, sizeof start) == 0;
    fclose(file);
    return found;
}

/* A job that is running, or died, has only its parts so far. */
static bool has_parts(const char *path)
{
    char *parts = must_format("%s" PARTS_SUFFIX, path);
    bool found = access(parts, F_OK) == 0;

    free(parts);
    return found;
}

/* Such a name stands for a stream that the caller opened, whatever file is behind it. */
static bool is_descriptor(const char *path)
{
    return strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static void discard_and_die(int signal_number)
{
    unlink(output.temporary);
    raise(signal_number);
}

static void discard_on_signals(void)
{
    static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ };
    struct sigaction discard = { .sa_handler = discard_and_die, .sa_flags = (int)SA_RESETHAND }, before;

    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &discard, NULL);
}

/* `old` is the file to replace, if there is one: its mode is kept, and a link to it stays a link. */
static FILE *open_temporary(const struct stat *old)
{
    mode_t mask = umask(0);

    umask(mask);
    output.target = old ? realpath(output.name, NULL) : strdup(output.name);
    if (!output.target || (old && access(output.target, W_OK) < 0))
        return NULL;
    output.temporary = must_format("%s.XXXXXX", output.target);
    int descriptor = mkstemp(output.temporary);
    if (descriptor < 0)
        return NULL;
    discard_on_signals();
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "w");
}

FILE *output_open(const struct invocation *call)
{
    struct stat old;

    if (!call->output || strcmp(call->output, "-") == 0 || strcmp(call->output, "/dev/stdout") == 0)
        return stdout;
    output.name = call->output;
    bool exists = stat(output.name, &old) == 0, regular = exists && S_ISREG(old.st_mode);
    bool input = regular && is_input(call, &old);

    if (input || (regular && is_database(output.name)) || has_parts(output.name)) {
        cli_fail("%s: -o would overwrite %s; choose another name", output.name,
                 input ? "the input" : "a run or another database");
        return NULL;
    }
    output.file = (exists && !regular) || is_descriptor(output.name) ? fopen(output.name, "ae")
                                                                     : open_temporary(exists ? &old : NULL);
    if (!output.file)
        cli_fail("%s: cannot write: %s", output.name, strerror(errno));
    return output.file;
}

/* A reader that has seen enough, such as head, is no failure. */
static int check_written(FILE *file, const char *name, int status)
{
    if ((fflush(file) == 0 && !ferror(file)) || errno == EPIPE)
        return status;
    return cli_fail("%s: cannot write: %s", name, strerror(errno));
}

static int close_file(int status)
{
    status = check_written(output.file, output.name, status);
    bool closed = fclose(output.file) == 0;

    if (!output.temporary)
        return status;
    if (status != EXIT_BAD && (!closed || rename(output.temporary, output.target) < 0))
        status = cli_fail("%s: cannot write: %s", output.name, strerror(errno));
    if (status == EXIT_BAD)
        unlink(output.temporary);
    return status;
}

int output_finish(int status)
{
    return check_written(stdout, "standard output", output.file ? close_file(status) : status);
}
