/* A quick 64-bit hash that tells changed or damaged bytes from the original. */
#ifndef SCHEMA_CATALOG_HASH_H
#define SCHEMA_CATALOG_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `hash` is that of what came before, or 0. */
static inline uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    hash += size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;

        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
    return hash;
}

#endif
