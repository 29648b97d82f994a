#include "cli/launch/monitors.h"

#include "base/memory.h"
#include "schema/parts/liveness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_variable(int64_t pid, const char *assignment)
{
    char *path = must_format("/proc/%lld/environ", (long long)pid), *entry = NULL;
    FILE *environment = fopen(path, "re");
    size_t size = 0;
    bool found = false;

    while (environment && !found && getdelim(&entry, &size, '\0', environment) > 0)
        found = strcmp(entry, assignment) == 0;
    if (environment)
        fclose(environment);
    free(entry);
    free(path);
    return found;
}

bool launch_has_monitor(const struct launch *launch)
{
    char *assignment = must_format("RANKSCOPE_RUN_ID=%s", launch->id);
    DIR *processes = opendir("/proc");
    bool found = false;

    for (const struct dirent *entry; processes && !found && (entry = readdir(processes)) != NULL;) {
        const int64_t pid = strtoll(entry->d_name, NULL, 10);

        found = pid > 0 && pid_is_monitor(pid) && has_variable(pid, assignment);
    }
    if (processes)
        closedir(processes);
    free(assignment);
    return found;
}
