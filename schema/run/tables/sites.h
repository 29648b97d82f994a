/* MPI calls by call path. The rows are written as in tables.h. */
#ifndef SCHEMA_RUN_TABLES_SITES_H
#define SCHEMA_RUN_TABLES_SITES_H

#include "schema/run/types.h"

/* clang-format off */
#define SITE_LAUNCH_TABLES(X)

#define SITE_PROCESS_TABLES(X)
/* clang-format on */

#endif
