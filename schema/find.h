#ifndef SCHEMA_FIND_H
#define SCHEMA_FIND_H

#include "schema/store.h"

bool is_directory(const char *path);

/* The name of the run's file, which need not exist yet. The caller frees it. NULL on failure. */
char *run_resolve_name(const char *path, struct error *err);

#endif
