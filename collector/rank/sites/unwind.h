/* Walks the calling thread's stack by the .eh_frame tables.
 *
 * libgcc's unwinder would not do. Loading it can shadow a newer copy that the program loads later, it aborts
 * or faults on a wrong table, and it does not tell where on the stack each return address is kept. This one
 * allocates nothing, reads no stack outside the given bounds, and stops at whatever it does not understand:
 * generated code, a signal's frame, or a processor other than x86-64 and AArch64. */
#ifndef COLLECTOR_RANK_SITES_UNWIND_H
#define COLLECTOR_RANK_SITES_UNWIND_H

#include "collector/shared/sites.h"

/* Finds up to MAX_PATH_FRAMES return addresses that are kept from `frame` up to `top`, innermost first, and
 * returns how many. All from the caller's own frame up to `top` must be one stack. */
unsigned unwind_above(const void *frame, uintptr_t top, struct site_frame *found);

#endif
