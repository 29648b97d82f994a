/* Allocation for our own programs, which exit with status 2 when memory runs out.
 * Never link this into libcollect.so. The caller frees every result with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

/* Passes on the result of another allocator. */
void *must_have(void *memory) __attribute__((returns_nonnull));
/* Zeroed, and valid even for a count of 0. */
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *must_vformat(const char *format, va_list args) __attribute__((format(printf, 1, 0), returns_nonnull));

/* Advice to the kernel, about memory from calloc(). The first: all of it will be written, so huge pages save
 * time. The second: its content is no longer needed. */
void memory_expect_use(void *memory, size_t bytes);
void memory_discard(void *memory, size_t bytes);

/* Makes room for one more item in an array that holds `count` and has only ever grown by this call. */
static inline void *must_grow(void *items, size_t count, size_t size)
{
    return (count & (count - 1)) == 0 ? must_resize(items, count ? 2 * count : 1, size) : items;
}

#endif
