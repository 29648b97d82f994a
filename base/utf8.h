/* Users' text is any bytes. Every format reads it through this. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

#define UTF8_INVALID UINT32_MAX

/* Reads the character at `text`, which is not the closing NUL, and returns its length in bytes.
 * A byte that starts no valid character gives UTF8_INVALID and 1. */
size_t utf8_read(const char *text, uint32_t *code);

#endif
