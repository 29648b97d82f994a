/* What the monitor and rankscope-names say to each other.
 *
 * Standard input is a file of requests, sorted by module and address. Each line of standard output is
 *     ID <tab> FUNCTION <tab> FILE <tab> LINE
 * with the last three repeated for each function into which the first was inlined. What is not known is
 * empty, or 0. A later line for an id replaces the earlier one. */
#ifndef COLLECTOR_MONITOR_CODE_NAMING_H
#define COLLECTOR_MONITOR_CODE_NAMING_H

#include <stdint.h>

#define NAMER_NAME "rankscope-names"
#define NAMER_WITH_LINES "--lines" /* without this argument, it reads symbol tables alone */

enum { MAX_NAME_BYTES = 240, MAX_SOURCE_BYTES = 400 };

struct name_request {
    uint64_t address;
    int32_t fd; /* of the module, which the program inherits */
    uint16_t id;
    uint16_t is_call; /* and not the start of a function */
};

#endif
