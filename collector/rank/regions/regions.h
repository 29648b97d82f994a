/* Times the regions of each thread. All of this keeps errno, and may be called before MPI_Init, after
 * MPI_Finalize and in a process that is not recorded. */
#ifndef COLLECTOR_RANK_REGIONS_REGIONS_H
#define COLLECTOR_RANK_REGIONS_REGIONS_H

#include "collector/rank/regions/labels.h"

/* Regions of one scope nest in each other, and a pop ends the innermost. NVTX's domains follow these. */
enum region_scope { SCOPE_BY_NAME, SCOPE_KOKKOS, SCOPE_KERNEL, SCOPE_NVTX };

void regions_push(unsigned region, unsigned scope);
void regions_pop(unsigned scope);
void regions_end(unsigned region); /* of SCOPE_BY_NAME, in any order */

/* These stand apart from the nesting, so they have no self time and take none from others. */
void regions_start(unsigned region);
bool regions_stop(unsigned region); /* false, and nothing is noted, unless it was open */
bool regions_is_open(unsigned region);

/* The same for a region that any thread may stop. Its MPI time is that of the main thread. */
void regions_start_shared(unsigned region);
void regions_stop_shared(unsigned region);

/* On the main thread, once the window is open. Other threads catch up at their next mark. */
void regions_open_window(void);

/* On a thread that ends, while it still has its meter. */
void regions_end_thread(void);

#endif
