#include "launchers/signs.h"

#include <string.h>

const struct launcher_signs none_signs = {
    .name = "none",
    .rank = "PMI_RANK",
    .size = "PMI_SIZE",
    .keys = { "PMIX_NAMESPACE", "PMI_JOBID" },
    .commands = { "mpirun", "mpiexec", "prterun" },
};

#define AS_ENTRY(name) &name##_signs,
const struct launcher_signs *const all_signs[] = { LAUNCHERS(AS_ENTRY) NULL };

const struct launcher_signs *signs_find(char *const *environment, const struct launcher_signs *proxied)
{
    for (const struct launcher_signs *const *signs = all_signs; *signs; signs++)
        if (*signs == proxied || ((*signs)->sign && signs_variable(environment, (*signs)->sign)))
            return *signs;
    return &none_signs;
}

const char *signs_variable(char *const *environment, const char *name)
{
    size_t length = strlen(name);

    for (char *const *entry = environment; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=' && (*entry)[length + 1])
            return *entry + length + 1;
    return NULL;
}
