#include "schema/run/tables/waits.h"

const char *const wait_kind_names[] = { "other", "send", "receive", "receive-any", "collective", NULL };
const char *const stall_manner_names[] = { "none", "all", "any", "polling", "finalized", NULL };
const char *const other_threads_names[] = { "none", "idle", "working", NULL };
