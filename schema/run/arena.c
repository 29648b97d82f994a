#include "schema/run/arena.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Each block is twice the last: a merge has an arena for each of 10,000 parts, and a report one of gigabytes.
 */
enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 32 << 20 };

struct arena {
    struct arena *next;
    size_t used, size;
    void (*release)(void *owned);
    void *owned;
    alignas(int64_t) char bytes[];
};

/* A block that is `aside` goes behind the one that is being filled. */
static struct arena *add_block(struct arena **arena, size_t size, bool aside)
{
    struct arena **link = aside && *arena ? &(*arena)->next : arena;
    struct arena *block = calloc(1, sizeof *block + size);

    if (!block)
        return NULL;
    memory_expect_use(block, sizeof *block + size);
    block->size = size;
    block->next = *link;
    return *link = block;
}

void *arena_alloc(struct arena **arena, size_t bytes)
{
    if (bytes > SIZE_MAX / 2 || (!*arena && !add_block(arena, FIRST_BLOCK_BYTES, false)))
        return NULL;
    bytes = (bytes + alignof(int64_t) - 1) & ~(alignof(int64_t) - 1);

    struct arena *block = *arena;
    if (block->size - block->used < bytes) {
        const size_t next = block->size < LARGEST_BLOCK_BYTES ? 2 * block->size : block->size;
        const bool is_large = bytes > next / 4;

        if (!(block = add_block(arena, is_large ? bytes : next, is_large)))
            return NULL;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

bool arena_on_free(struct arena **arena, void (*release)(void *owned), void *owned)
{
    struct arena *block = arena_alloc(arena, 0) ? add_block(arena, 0, true) : NULL;

    if (block) {
        block->release = release;
        block->owned = owned;
    }
    return block != NULL;
}

void arena_adopt(struct arena **arena, struct arena *from)
{
    struct arena **end = &from;

    while (*end)
        end = &(*end)->next;
    *end = *arena;
    *arena = from;
}

void arena_free(struct arena *arena)
{
    for (const struct arena *block = arena; block; block = block->next)
        if (block->release)
            block->release(block->owned);
    for (struct arena *next; arena; arena = next) {
        next = arena->next;
        free(arena);
    }
}

void arena_reuse(struct arena **arena)
{
    struct arena *kept = *arena;

    if (!kept)
        return;
    arena_free(kept->next);
    memset(kept->bytes, 0, kept->used);
    kept->next = NULL;
    kept->used = 0;
}
