/* Memory that is freed all at once. An empty arena is NULL. */
#ifndef SCHEMA_RUN_ARENA_H
#define SCHEMA_RUN_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena;

void *arena_alloc(struct arena **arena, size_t bytes); /* zeroed; NULL when memory runs out */
/* Has `release` called when the arena is freed, before any of its memory goes. False when memory runs out. */
bool arena_on_free(struct arena **arena, void (*release)(void *owned), void *owned);
void arena_adopt(struct arena **arena, struct arena *from);
void arena_free(struct arena *arena);
/* Forgets all allocations, but keeps a block for the next. */
void arena_reuse(struct arena **arena);

#endif
