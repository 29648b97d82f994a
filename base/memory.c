#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Of the whole pages within the memory. */
static void advise(char *memory, size_t bytes, size_t page, int advice)
{
    const size_t before = -(uintptr_t)memory % page;

    if (bytes >= before + page)
        madvise(memory + before, (bytes - before) / page * page, advice);
}

void memory_expect_use(void *memory, size_t bytes)
{
    advise(memory, bytes, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void memory_discard(void *memory, size_t bytes)
{
    advise(memory, bytes, (size_t)sysconf(_SC_PAGESIZE), MADV_DONTNEED);
}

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
    void *memory = must_have(calloc(count ? count : 1, size));

    memory_expect_use(memory, count * size);
    return memory;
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
