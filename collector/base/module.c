#include "collector/base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char library[PATH_MAX];

/* The loader may have been given a relative path, and the program may change directory before MPI_Init. */
__attribute__((constructor)) static void find_library(void)
{
    Dl_info self;

    if (dladdr(library, &self) && !realpath(self.dli_fname, library))
        library[0] = '\0';
}

const void *module_load(const char *name, struct error *err)
{
    char path[PATH_MAX + 64], symbol[64];

    if (!library[0])
        find_library();
    snprintf(path, sizeof path, "%.*srankscope/%s.so", (int)(basename(library) - library), library, name);
    snprintf(symbol, sizeof symbol, "rankscope_%s", name);

    void *handle = library[0] ? dlmopen(LM_ID_NEWLM, path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    const void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        error_set(err, "%s", library[0] ? dlerror() : "libcollect.so cannot find its own path");
    return found;
}
