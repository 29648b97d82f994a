/* The process's regions by name. They are kept in its own memory, as marks may come before there is a block,
 * and are copied there when the monitor needs them. Any thread may call these at any time. */
#ifndef COLLECTOR_RANK_REGIONS_LABELS_H
#define COLLECTOR_RANK_REGIONS_LABELS_H

#include "collector/shared/regions.h"

/* Names that differ only past this are one. */
enum { LONGEST_REGION_NAME = 4096 };

/* Never 0. */
uint64_t label_hash(const char *name, size_t length);

/* The region's index, which is that of `source` if there is no room. A new one starts in `state`. */
unsigned label_find(enum region_source source, const char *name, enum label_state state);

unsigned label_overflow(enum region_source source, enum label_state state); /* that index */
void label_set_state(unsigned region, enum label_state state);
void label_publish(unsigned region);
void labels_note_gap(enum region_gap gap);

/* Copies what came before the window. */
void labels_open_window(void);

#endif
