/* Addresses in a rank, as rows of the run's `code_places`, which have function, file and line.
 *
 * 1. In a probe, with the member's lock held, call place_of_call() for each return address when you first see
 *    it, and keep the id. Do not put it off: the rank may unload the library, or die. The same instruction
 * has the same id in all ranks of the node, wherever they loaded it.
 * 2. In rows/, store place_index() in a column of type `INDEX, code_places`. The join renumbers every such
 * column, and gives the same instruction the same index in all ranks of the run.
 * 3. In the analyzer, read run->code_places[index]: function, file and line, each of which may be unknown,
 * its `inliners`, and run->modules[place->module].
 *
 * Names are looked up in the background, by another process, and reach the rows by themselves. */
#ifndef COLLECTOR_MONITOR_CODE_PLACES_H
#define COLLECTOR_MONITOR_CODE_PLACES_H

#include "schema/run/run.h"

struct mapping;
struct member;

typedef uint16_t place_id;
enum { NO_PLACE = 0, MAX_PLACES = 16384 };

/* The call instruction that returns to `return_address`. NO_PLACE if no module of the rank holds it for
 * certain, or the node has MAX_PLACES. It may read the rank's mappings, at most once per look. */
place_id place_of_call(struct member *member, uint64_t return_address);

/* The function that holds `address` in that mapping, which may be NULL. NO_PLACE as above. */
place_id place_of_function(struct member *member, const struct mapping *mapping, uint64_t address);

/* Has a function named before it is in a run. Calls need no asking. */
void place_want_name(place_id id);

/* For the writer: makes room in a new run for the places that are known. False when memory runs out. */
bool places_begin_run(struct run *run);

/* Its index in that run's places, to which it is added if need be. UNKNOWN for NO_PLACE, and for a place that
 * there is no room for. It makes no system call. */
int64_t place_index(struct run *run, place_id id);

#endif
