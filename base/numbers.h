/* Numbers that every layer agrees on. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stdint.h>

#define UNKNOWN INT64_C(-1) /* an integer that was not measured; a double is NAN, and text is NULL */
#define NS_PER_S INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)
#define MAX_CPUS 8192 /* per node; every number in a CPU list is below it */

#endif
