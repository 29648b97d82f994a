#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *must_have(void *memory)
{
    if (!memory) {
        fputs("rankscope: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

void *must_calloc(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

void *must_resize(void *items, size_t count, size_t size)
{
    return must_have(reallocarray(items, count ? count : 1, size));
}

char *must_vformat(const char *format, va_list args)
{
    char *text = NULL;

    return must_have(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = must_vformat(format, args);
    va_end(args);
    return text;
}
