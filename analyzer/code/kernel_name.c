#include "analyzer/code/kernel_name.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A short name can stand for an enormous one, so only what the collector could have kept is tried. */
enum { LONGEST_TYPE = 256, LONGEST_RESULT = 2048 };

static char *demangle(const char *type, size_t length)
{
    static char *(*demangler)(const char *symbol, char *buffer, size_t *size, int *status);
    static bool was_sought;
    int status;

    /* Single letters are types too, such as "i" for int, but no functor is one of those. */
    if (!length || length > LONGEST_TYPE || !strchr("123456789NZ", type[0]))
        return NULL;
    if (!was_sought) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

        demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
        was_sought = true;
    }
    char *alone = must_format("%.*s", (int)length, type);
    char *plain = demangler ? demangler(alone, NULL, NULL, &status) : NULL;
    free(alone);
    return plain;
}

char *kernel_name(const char *recorded)
{
    const char *slash = strchrnul(recorded, '/');
    char *functor = demangle(recorded, (size_t)(slash - recorded));
    char *tag = functor && *slash ? demangle(slash + 1, strlen(slash + 1)) : NULL;
    char *name = functor && (tag || !*slash) && strlen(functor) <= LONGEST_RESULT
                     ? must_format("%s%s%s", functor, tag ? "/" : "", tag ? tag : "")
                     : NULL;

    free(functor);
    free(tag);
    return name;
}
