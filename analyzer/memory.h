/* Allocation for the command: it has nothing to save, so it exits with status 2 when memory runs out.
 * Never link this into the collector. The caller frees every result with free(). */
#ifndef ANALYZER_MEMORY_H
#define ANALYZER_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

/* Passes on the result of another allocator. */
void *must_have(void *memory) __attribute__((returns_nonnull));
/* Zeroed, and valid even for a count of 0. */
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *must_vformat(const char *format, va_list args) __attribute__((format(printf, 1, 0), returns_nonnull));

#endif
