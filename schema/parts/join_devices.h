#ifndef SCHEMA_PARTS_JOIN_DEVICES_H
#define SCHEMA_PARTS_JOIN_DEVICES_H

#include "schema/run/run.h"

/* Adds what another monitor of the same host knew of its devices: each can ask only of its own ranks' GPUs.
 */
void join_devices(struct node *kept, const struct node *other);

#endif
