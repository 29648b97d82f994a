/* mpirun is an ancestor of the ranks on its host. srun and PALS's mpiexec have a daemon start them, so those
 * are looked for among the user's processes. */
#include "collector/monitor/host/command_search.h"

#include "base/numbers.h"
#include "collector/shared/procfs.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *open_process_file(int64_t pid, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%lld/%s", (long long)pid, name);
    return fopen(path, "re");
}

/* Whether the process has our value for the variable; `if_unset` if it has none. */
static bool shares_variable(int64_t pid, const char *name, bool if_unset)
{
    const char *ours = getenv(name);
    FILE *in = ours ? open_process_file(pid, "environ") : NULL;
    char *entry = NULL;
    size_t room = 0;
    bool shares = if_unset;

    while (in && getdelim(&entry, &room, '\0', in) > 0)
        if (word_names(entry, name) && entry[strlen(name)])
            shares = strcmp(entry + strlen(name) + 1, ours) == 0;
    if (in)
        fclose(in);
    free(entry);
    return shares;
}

static bool holds_socket(int64_t pid, const char *inode)
{
    char path[64], wanted[64], target[64];
    bool holds = false;

    snprintf(path, sizeof path, "/proc/%lld/fd", (long long)pid);
    const int length = snprintf(wanted, sizeof wanted, "socket:[%s]", inode);
    DIR *descriptors = opendir(path);

    for (const struct dirent *entry; descriptors && !holds && (entry = readdir(descriptors));)
        holds = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target) == length
                && memcmp(target, wanted, (size_t)length) == 0;
    if (descriptors)
        closedir(descriptors);
    return holds;
}

/* The kernel lists listening sockets first, so the rest of a long table is not read. */
static bool listens_on(int64_t pid, const char *table, unsigned long port)
{
    FILE *in = open_process_file(pid, table);
    char row[512], local[64], state[8], inode[32];
    bool listens = false;

    for (bool is_heading = true; in && !listens && fgets(row, sizeof row, in); is_heading = false) {
        if (is_heading)
            continue;
        if (sscanf(row, "%*s %*[^:]:%63s %*s %7s %*s %*s %*s %*s %*s %31s", local, state, inode) != 3
            || strcmp(state, "0A") != 0)
            break;
        listens = strtoul(local, NULL, 16) == port && holds_socket(pid, inode);
    }
    if (in)
        fclose(in);
    return listens;
}

/* srun tells its tasks the port on which it hears from them. Outside an allocation it has no job id. */
static bool is_our_srun(int64_t pid)
{
    const char *text = getenv("SLURM_STEP_LAUNCHER_PORT");
    const unsigned long port = text ? strtoul(text, NULL, 10) : 0;

    return port && shares_variable(pid, "SLURM_JOB_ID", true)
           && (listens_on(pid, "net/tcp", port) || listens_on(pid, "net/tcp6", port));
}

static bool is_of_our_pbs_job(int64_t pid)
{
    return shares_variable(pid, "PBS_JOBID", false);
}

/* The one process of this user that has one of these names and passes the test. */
static int64_t find_only(const char *names, bool (*is_ours)(int64_t pid))
{
    DIR *processes = opendir("/proc");
    int64_t found = UNKNOWN;
    size_t count = 0;

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const int64_t pid = strtoll(entry->d_name, NULL, 10);
        struct stat status;
        char name[32];

        if (pid > 0 && fstatat(dirfd(processes), entry->d_name, &status, 0) == 0 && status.st_uid == geteuid()
            && read_process_file(pid, "comm", name, sizeof name)
            && word_is_listed(name, strcspn(name, "\n"), names) && is_ours(pid)) {
            found = pid;
            count++;
        }
    }
    if (processes)
        closedir(processes);
    return count == 1 ? found : UNKNOWN;
}

int64_t search_launcher(const struct launcher *launcher, int64_t rank_pid)
{
    const int64_t ancestor = find_ancestor(rank_pid, launcher->signs->commands);

    if (launcher == &srun_launcher)
        return find_only("srun", is_our_srun);
    return ancestor == UNKNOWN && launcher == &pals_launcher
               ? find_only("aprun mpiexec mpirun", is_of_our_pbs_job)
               : ancestor;
}
