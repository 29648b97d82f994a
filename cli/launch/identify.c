#include "cli/launch/identify.h"

#include "base/memory.h"
#include "base/shell.h"
#include "cli/launch/forward.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Commands that run the rest of their line. After any other, a word such as "mpirun" is only an argument. */
#define PREFIX_COMMANDS \
    "chrt env ionice nice nohup numactl perf salloc setsid stdbuf strace taskset time timeout"

static bool is_executable(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static char *find_executable(const char *word)
{
    const char *rest = getenv("PATH");

    if (strchr(word, '/'))
        return is_executable(word) ? must_format("%s", word) : NULL;
    while (rest && *rest) {
        size_t length = strcspn(rest, ":");
        char *path = must_format("%.*s%s%s", (int)length, rest, length ? "/" : "", word);

        if (is_executable(path))
            return path;
        free(path);
        rest += length + (rest[length] == ':');
    }
    return is_executable(word) ? must_format("%s", word) : NULL; /* launchers also look here */
}

char *identify_executable(const char *word)
{
    char *path = find_executable(word), *real = path ? realpath(path, NULL) : NULL;

    free(path);
    return real;
}

/* Open MPI 5's mpirun is a program of that name, and sites put scripts of that name before any MPI's. */
static enum launcher ask_version(const char *word)
{
    char *quoted = shell_quote(word), *command = must_format("%s --version 2>&1 </dev/null", quoted);
    enum launcher launcher = LAUNCHER_OTHER;
    FILE *answer = popen(command, "re");
    char line[256];

    while (answer && fgets(line, sizeof line, answer)) {
        const char *name = strstr(line, "(Open MPI)");

        if (strstr(line, "HYDRA") || strstr(line, "Intel(R) MPI"))
            launcher = LAUNCHER_HYDRA;
        if (name || strstr(line, "(OpenRTE)"))
            launcher = name && strtol(name + strlen("(Open MPI)"), NULL, 10) >= 5 ? LAUNCHER_OPEN_MPI_5
                                                                                  : LAUNCHER_OPEN_MPI_4;
    }
    if (answer)
        pclose(answer);
    free(command);
    free(quoted);
    return launcher;
}

static enum launcher launcher_named(const char *word)
{
    const char *name = basename(word);

    if (strcmp(name, "srun") == 0)
        return LAUNCHER_SRUN;
    if (forward_is_one_of(name, "mpiexec.hydra mpirun.mpich mpiexec.mpich"))
        return LAUNCHER_HYDRA;
    if (strcmp(name, "prterun") == 0)
        return LAUNCHER_OPEN_MPI_5;
    if (!forward_is_one_of(name, "mpirun mpiexec mpirun.openmpi mpiexec.openmpi orterun oshrun"))
        return LAUNCHER_NONE;

    char *path = identify_executable(word);
    const char *real = path ? basename(path) : "";
    enum launcher launcher = strcmp(real, "orterun") == 0         ? LAUNCHER_OPEN_MPI_4
                             : strcmp(real, "mpiexec.hydra") == 0 ? LAUNCHER_HYDRA
                                                                  : ask_version(word);
    free(path);
    return launcher;
}

/* Only names the run and explains a failure, so a guess will do: the first word that could be run. */
static char *guess_program(const struct launch *launch)
{
    static const char value_flags[] = "-H -J -p -w --host -host -hosts --job-name --partition --hostfile -f "
                                      "-launcher -bootstrap -genv -env -x";

    for (size_t i = launch->launcher == LAUNCHER_NONE ? 0 : launch->launcher_at + 1; i < launch->count; i++) {
        const char *word = launch->words[i];
        bool is_value = i > 0 && forward_is_one_of(launch->words[i - 1], value_flags);
        char *path =
            is_value || forward_is_one_of(basename(word), PREFIX_COMMANDS) ? NULL : find_executable(word);

        if (path)
            return path;
    }
    return NULL;
}

static bool is_one_of_many(void)
{
    /* In a shell from `srun --pty`, the step's size is not that of what the user types. */
    const char *const sizes[] = { getenv("OMPI_COMM_WORLD_SIZE"), getenv("PMI_SIZE"),
                                  getenv("SLURM_PTY_PORT") ? NULL : getenv("SLURM_STEP_NUM_TASKS") };

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i] && strtol(sizes[i], NULL, 10) > 1)
            return true;
    return false;
}

void identify_launch(struct launch *launch)
{
    size_t candidates = forward_is_one_of(basename(launch->words[0]), PREFIX_COMMANDS) ? launch->count : 1;

    for (size_t i = 0; i < candidates && launch->launcher == LAUNCHER_NONE; i++) {
        launch->launcher = launcher_named(launch->words[i]);
        launch->launcher_at = launch->launcher == LAUNCHER_NONE ? 0 : i;
    }
    launch->program = guess_program(launch);
    launch->is_a_rank = launch->launcher == LAUNCHER_NONE && is_one_of_many();
}
