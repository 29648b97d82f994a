/* Where the calling thread's own stack lies. */
#ifndef COLLECTOR_RANK_SITES_STACK_H
#define COLLECTOR_RANK_SITES_STACK_H

#include <stdint.h>

/* From any frame between the two, all memory up to `top` is mapped. Both are 0 if they are not known. */
struct stack_bounds {
    uintptr_t bottom, top;
};

struct stack_bounds stack_of_this_thread(void);

#endif
