#include "schema/run/tables/devices.h"

const char *const gpu_vendor_names[] = { "nvidia", "amd", "intel", "unknown", NULL };
const char *const nic_kind_names[] = { "ethernet", "infiniband", "slingshot", "other", NULL };
