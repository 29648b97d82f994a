/* Reading an entry that is too large to hold in memory. */
#ifndef SCHEMA_CATALOG_SLICES_H
#define SCHEMA_CATALOG_SLICES_H

#include "schema/catalog/launches.h"

bool entry_is_huge(const struct entry *entry);

/* As entry_read(), but visits slices, as file_read_slices() makes them, with the name of their run as their
 * path. */
bool entry_read_slices(const struct entry *entry, const struct launch_visitor *visitor);

#endif
