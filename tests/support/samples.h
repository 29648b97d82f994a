/* Samples for the runs of synthetic.h. */
#ifndef TESTS_SUPPORT_SAMPLES_H
#define TESTS_SUPPORT_SAMPLES_H

#include "schema/run/run.h"

#define SAMPLES_UNIT_NS (4 * NS_PER_MS)

/* A new function at an address of its own, as an index into run->code_places. `name` and `file` may be NULL.
 */
int64_t samples_function(struct run *run, const char *module, const char *name, const char *file,
                         int64_t line);

/* Gives those threads of the rank that much time in the function, or with UNKNOWN in other ones. */
void samples_add(struct run *run, int64_t rank, enum profile_kind threads, int64_t function, double seconds);

/* Divides each rank's useful time among the functions of a stencil code. What a rank has beyond the least
 * busy one is in the hottest function, which is called `hottest`. */
void samples_fill(struct run *run, const char *hottest);

#endif
