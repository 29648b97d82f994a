/* The POSIX calls on files. The runtimes of Fortran, C++ and Python come through these too. */
#include "collector/rank/io/files.h"
#include "collector/rank/io/next.h"

enum action { READS, WRITES, USES, CLOSES, OPENS, NAMES };

__attribute__((noinline)) static word timed(PARAMETERS(5), libc_function next, enum action action)
{
    const int fd = word_int(a0);
    const uint64_t began = action >= OPENS    ? file_call_begin(BY_NAME)
                           : action == CLOSES ? file_close_begin(fd)
                           : fd >= 0          ? file_call_begin(fd)
                                              : 0;
    word result = next(ARGUMENTS(5));
    const uint64_t bytes = (intptr_t)result > 0 ? (uint64_t)result : 0;

    if (action == OPENS)
        file_open_end(began, word_int(result));
    else if (began)
        file_call_end(began, action == READS ? bytes : 0, action == WRITES ? bytes : 0);
    return result;
}

#define WRAPPER(name, count, action)                              \
    LIBC_WRAPPER(word, name, PARAMETERS(count))                   \
    {                                                             \
        const libc_function next = libc_next(LIBC_##name);        \
        const word a[5] = { ARGUMENTS(count) };                   \
                                                                  \
        if (!files_are_watched())                                 \
            return next(ARGUMENTS(count));                        \
        return timed(a[0], a[1], a[2], a[3], a[4], next, action); \
    }
DESCRIPTOR_CALLS(WRAPPER)
