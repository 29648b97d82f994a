#include "cli/launch/collector_path.h"

#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

char *collector_path(struct error *err)
{
    char *program = realpath("/proc/self/exe", NULL);

    if (!program) {
        error_set(err, "/proc/self/exe: %s", strerror(errno));
        return NULL;
    }
    char *expected = must_format("%s/" RANKSCOPE_LIBDIR "/libcollect.so", dirname(dirname(program)));
    char *path = realpath(expected, NULL);

    if (!path)
        error_set(err, "%s: %s; the collector was not built or installed", expected, strerror(errno));
    free(expected);
    free(program);
    return path;
}
