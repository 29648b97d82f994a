/* The regions that a program marks. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_REGIONS_H
#define SCHEMA_RUN_TABLES_REGIONS_H

#include "schema/run/types.h"

/* clang-format off */
#define REGION_LAUNCH_TABLES(X)

#define REGION_PROCESS_TABLES(X)
/* clang-format on */

#endif
